"""Small inputs that could take the kernel or the search for a model a long time, each with its outcome."""

import symcausal as sc


def g_formula(periods, dropped=None):
    """The claim and its assumptions. The covariate of the period `dropped` ignores the first treatment."""
    every = range(periods)
    outcome = f"Y^{{{','.join(f'a{t}' for t in every)}}}"

    def history(end, dropped=False):
        return [f"a{t}" for t in range(dropped, end)] + [f"l{t}" for t in range(end)]

    assume = [
        f"{outcome} _||_ A{t} | "
        + ", ".join([*(f"A{s}=a{s}" for s in range(t)), *(f"L{s}" for s in range(t + 1))])
        for t in every
    ]
    factors = " ".join(f"P(l{t}{'|' * bool(t)}{','.join(history(t, t == dropped))})" for t in every)
    formula = f"sum_<{','.join(f'l{t}' for t in every)}> E[Y|{','.join(history(periods))}] {factors}"
    return f"E[{outcome}]", formula, assume


def _periods(*arguments):
    left, right, assume = g_formula(*arguments)
    return sc.equal(left, right, assume=assume).verdict


def _checked(*lines):
    steps = sc.check("\n".join(lines), keep_going=True).steps
    return " ".join(sorted({step["verdict"] for step in steps}))


def _pairs(declaration, claim):
    return _checked(*(line.format(n=n) for n in range(200) for line in (declaration, claim)))


_THOUSAND = [f"values {name}: {', '.join(map(str, range(1000)))}" for name in "XY"]
_SUMS = " ".join(f"(P(a{n}) + P(b{n}) + P(c{n}))" for n in range(9))
_INPUTS = [f"U{n}" for n in range(17)]
_MECHANISMS = [f"let P({name}=1) = 1/2" for name in _INPUTS]
_MECHANISMS += [f"X{n} := {' + '.join(_INPUTS)} > {n}" for n in range(10)]

HARD_STEPS = {
    "the g-formula, 12 periods": (lambda: _periods(12), "proved"),
    "a slip in the g-formula, 4 periods": (lambda: _periods(4, 2), "refuted"),
    "a slip in the g-formula, 6 periods": (lambda: _periods(6, 3), "refuted"),
    "a power of a power of a sum": (lambda: _checked("((P(x)+P(y)+P(z))^64)^64 = 1"), "undecided"),
    "a fact with a large polynomial": (
        lambda: _checked("let P(X=1) = (a+b+c+d+e+f)^40", "P(X=1) = 1/2"),
        "polynomial",
    ),
    "two variables of 1,000 values": (lambda: _checked(*_THOUSAND, "P(x,y) = P(x) P(y)"), "undecided"),
    "the kernel's whole budget": (
        lambda: (
            sc.equal(
                f"sum_<z> P(z) ({_SUMS} + P(z|x))^2", f"sum_<z> P(z) ({_SUMS} + P(z,x)/P(x))^3", binary=True
            ).verdict
        ),
        "refuted",
    ),
    "30 structural equations that square": (
        lambda: (
            sc.equal("Var[X30]", "Var[X0]", assume=[f"X{n + 1} = X{n}^2 + U{n}" for n in range(30)]).verdict
        ),
        "undecided",
    ),
    "ten unused mechanisms of 17 inputs": (
        lambda: _checked(*_MECHANISMS, "P(U0=1) = 1/2"),
        "mechanisms need",
    ),
    "200 facts, each with a claim": (lambda: _pairs("let P(A{n}=1) = 0.3", "2 P(A{n}=1) = 0.6"), "proved"),
    "200 independencies, each with a claim": (
        lambda: _pairs("assume: A{n} _||_ B{n}", "P(a{n}|b{n}) = P(a{n})"),
        "proved",
    ),
    "200 independencies, each with a false claim": (
        lambda: _pairs("assume: A{n} _||_ B{n}", "P(a{n}|c{n}) = P(a{n})"),
        "refuted",
    ),
    "200 equations, each with a claim": (
        lambda: _pairs("assume: E[Y{n}|A{n}=1] = E[Y{n}]", "2 E[Y{n}|A{n}=1] = 2 E[Y{n}]"),
        "proved",
    ),
}


def outcome(name):
    try:
        return HARD_STEPS[name][0]()
    except sc.InputError as error:
        return error.message
