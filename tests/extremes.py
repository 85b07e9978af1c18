"""Inputs at and past the limits, each with words of its answer or its refusal."""

from random import Random

import symcausal as sc

CHAIN = " -> ".join(f"V{number}" for number in range(5000))
COPIES = ["x" + "'" * primes for primes in range(30)]
SUMS = [f"(P(a{number}) + P(b{number}))" for number in range(40)]


def _checked(text, graph=None):
    return " ".join(sorted({step["verdict"] for step in sc.check(text, graph).steps}))


def _over_copies(shift):
    factors = (f"P(y|{own}) P({COPIES[(place + shift) % 30]})" for place, own in enumerate(COPIES))
    return f"sum_<{','.join(COPIES)}> {' '.join(factors)}"


def _long_chain(steps):
    """No step is like another."""
    lines = [f"= P(y|x{f',W={n}' * (n % 2)})  by independence" for n in range(1, steps + 1)]
    return "\n".join(["graph: W -> X -> Y", "P(y|x)", *lines])


EXTREMES = {
    "200,000 nested brackets": (
        lambda: _checked("(" * 200_000 + "P(x)" + ")" * 200_000 + " = P(x)"),
        "proved",
    ),
    "200,000 nested braces": (lambda: sc.parse("{" * 200_000 + r"\Pr(x)" + "}" * 200_000), "nested more"),
    "5,000 nested fractions": (lambda: sc.parse(r"\frac{1}{" * 5000 + "P(x)" + "}" * 5000), "nested more"),
    "70 nested expectations": (lambda: _checked("E[" * 70 + "Y" + "]" * 70 + " = E[Y]"), "proved"),
    "40 two-term sums, true": (lambda: _checked(f"{' '.join(SUMS)} = {' '.join(SUMS[::-1])}"), "proved"),
    "40 two-term sums, false": (lambda: _checked(f"{' '.join(SUMS)} = 1"), "refuted"),
    "a sum over 30 copies": (lambda: _checked(f"{_over_copies(1)} = {_over_copies(0)}"), "proved"),
    "a 10,000-step chain": (lambda: _checked(_long_chain(10_000)), "proved"),
    "5,000 variables, identify": (lambda: sc.identify("P(v4999|do(v0))", CHAIN).verdict, "identified"),
    "5,000 variables, a hedge": (
        lambda: sc.identify("P(v4999|do(v0))", CHAIN + "; V0 <-> V1").verdict,
        "not_",
    ),
    "5,000 variables, refute": (lambda: _checked("P(v4999|do(v0)) = P(v4999)", CHAIN), "refuted"),
    "5,000 variables, separate": (lambda: _checked("V0 _||_ V4999 | V2500", CHAIN), "proved"),
    "3,000 variables, no graph": (
        lambda: _checked(f"P({','.join(f'a{number}' for number in range(3000))}) = P(a0)"),
        "undecided",
    ),
    "a tower of powers": (lambda: sc.equal("((9^64)^64)^20", "1"), "expands to more"),
    "60 doubling names": (
        lambda: _checked("".join(["let A0 = P(x)\n", *(f"let A{n + 1} = A{n} A{n}\n" for n in range(60))])),
        "expands to more",
    ),
    "a query of 3,000 terms": (
        lambda: sc.identify(" + ".join(["P(y|do(x))"] * 3000), "X -> Y"),
        "the query has more than",
    ),
    "140 nested sums, simplify": (
        lambda: sc.simplify(" ".join(f"sum_<z{at}> P(z{at}|z{at + 1})" for at in range(140))),
        "nested more",
    ),
    "an event of 10,000 equal values": (lambda: sc.parse("P(X" + "=1" * 10_000 + ")"), "chains more than"),
    "an independence in 1,000 cut graphs": (
        lambda: _checked(r"(Y \perp X" + r")_{G_{\overline{X}}}" * 1000, "X -> Y"),
        "nested more",
    ),
    "a table above 20,000 empty rows": (
        lambda: sc.Model("S\\C,1,0\n1,18,42\n0,12,28" + "\n" * 20_000).text().splitlines()[0],
        "0.18",
    ),
    "a name with 10,000 subscripts": (
        lambda: _checked("_".join(f"X{number}" for number in range(10_000)) + " _||_ Y"),
        "nested more",
    ),
    "a document's step with 10,000 conditions": (
        lambda: _checked(f"We get $$P(y|x) = P(y|{','.join(f'x{number}' for number in range(10_000))})$$"),
        "undecided",
    ),
    "a product of 2,000 means, simplify": (
        lambda: str(sc.simplify("E[Y|z] " * 2000 + "+ P(x)"))[-13:],
        "E[Y|z] + P(x)",
    ),
    "140 quotients in a row, eval": (
        lambda: sc.Model(let="P(X=1) = 0.5").query("P(X=1) / P(X=0) " * 140),
        "nested more",
    ),
    "10,000 factors, simplify": (lambda: sc.simplify("P(x) " * 10_000), "has more than"),
    "a world of 10,000 settings": (
        lambda: str(sc.parse("P(Y_{x" + ",Z_x" * 10_000 + "}=1)")),
        "more work to read",
    ),
    "a term with 140 values of one variable": (
        lambda: (
            sc.equal("P(y|x)", f"P(y|{','.join('x' + chr(39) * primes for primes in range(140))})").verdict
        ),
        "undecided",
    ),
    "a district of 1,000 variables, identify": (
        lambda: (
            sc.identify(
                "P(y|do(x))",
                "X -> M -> Y; X <-> Y; C0 -> X;"
                + "".join(f"C{at} <-> C{at + 1}; C{at} -> M; C{at} -> Y; C{at} -> X;" for at in range(1000)),
            ).limit
        ),
        "events",
    ),
    "binary junk": (lambda: _checked(Random(0).randbytes(100_000).decode("latin-1")), "no equation"),
}


def outcome(name):
    try:
        return EXTREMES[name][0]()
    except sc.InputError as error:
        return error.message
