"""Random cases at the seams between steps, definitions, facts and arithmetic."""

import re
from decimal import Context, Decimal
from fractions import Fraction

import symcausal as sc
from tests.oracle import generate
from tests.oracle.brute import Diagram, built, holds
from tests.oracle.witnesses import confirm_witness, uses_only
from tests.soundness.sheets import Sheet, slipped, steps_of, surrounded, text_of, worst


def with_chains(random):
    """Each step may hold while the ends differ, since two values leave no room for three symbols."""
    size = random.choice([2, 2, 3])
    model = Diagram("A -> B").random_model(random, (size,), denominator=101)
    shape = random.choice(
        ["P({})", "P({}|b)", "P({},b) / P(b)", "P({}|B=1)", "P(b|{0}) * P({0}) / P(b)", "(sum_<b> P({},b))"]
    )
    symbols, lines = ["a", "a'", "a''", "a'''"][: size + random.randrange(2)], []
    for at in range(random.randint(3, 6)):
        chosen = random.sample(symbols, size - 1 if at % 2 else 1)
        terms = [shape.format(symbol) for symbol in chosen]
        lines.append(" - ".join(["1", *terms]) if at % 2 else terms[0])
    is_crowded = len(set(re.findall(r"a'*", "".join(lines)))) > size
    return Sheet(lines, [model], values={"A": range(size)}, is_vacuous=is_crowded)


def with_vanishing_quotients(random):
    """Chains through quotients whose parts are zero by the declared values, an assumption or the graph."""
    two, apart, graph = random.random() < 0.8, random.random() < 0.8, random.choice([None, "A -> C; B"])
    zeros = ["(P(C=0) + P(C=1) - 1)", "(P(a|b) - P(a))", "(P(a,b) - P(a) * P(b))", "(sum_<b> P(b|c) - P(b))"]
    zeros += ["(P(c|do(a)) - P(c|a))", "(P(c|b) - P(c))"] if graph else ["(E[C^2] - E[C])", "(P(c|a) - P(c))"]
    v, w = random.sample(zeros, 2)
    x, y = random.sample(["1", "0", "P(a)", "P(c|a)", "2", "P(b)", "P(C=1)"], 2)
    middle = random.choice(
        [
            f"({x} * {v} + {y} * {w}) / ({v} + {w})",
            f"{x} * {v} / ({v} + {w})",
            f"{x} * {v} / {v} + {w}",
            f"({x} + {v}) / (1 + {w})",
        ]
    )
    values = {"A": [0, 1, 2], "B": [0, 1], "C": [0, 1] if two else [0, 1, 2]}
    parents = {"A": "", "B": "" if apart or graph else "A", "C": "A" if graph else "AB"}
    tables = {n: (parents[n], lambda *_, n=n: random.sample(range(1, 999), len(values[n]))) for n in values}
    declared = {"assume": ["A _||_ B"] * apart, "values": {"C": [0, 1]} if two else {}, "graph": graph}
    return Sheet(
        [x, middle, y][: random.choice([2, 3, 3])], [built(values, tables)], must_be_defined=True, **declared
    )


def with_zeros_among_the_facts(random):
    graph = random.choice(["A -> B -> C; A -> C", "A -> B -> C", "B <- A -> C"])
    chances = [Fraction(0), Fraction(1), *(Fraction(tenths, 10) for tenths in random.sample(range(1, 10), 4))]
    facts, tables = [], {}
    for name in "ABC":
        parents = sorted(parent for parent, child in Diagram(graph).directed if child == name)

        def row(*setting, name=name, parents=parents):
            chance = random.choice(chances[0 if parents else 2 :])
            given = ",".join(f"{parent}={value}" for parent, value in zip(parents, setting, strict=True))
            facts.append(f"P({name}=1{'|' * bool(given)}{given}) = {chance}")
            return [1 - chance, chance]

        tables[name] = (parents, row)
    values = {name: [0, 1] for name in "ABC"}
    model = built(values, tables)

    def is_defined(text):
        return any(model.pairs(text, "0"))

    is_complete = random.random() < 0.4 and all(is_defined(fact.split(" = ")[0]) for fact in facts)
    facts = [
        fact
        for fact in facts
        if is_defined(fact.split(" = ")[0])
        and (is_complete or random.random() < 0.7 or fact[-2:] in (" 0", " 1"))
    ]
    claims = (generate.random_independence(random, generate.letters(3)) for _ in range(6))
    assume = [] if is_complete else list(dict.fromkeys(filter(model.satisfies, claims)))[:2]
    x, y, z = random.sample("ABC", 3)
    event, given, other = (f"{name}={random.randrange(2)}" for name in (x, y, z))
    left = random.choice([f"P({event}|{given})", f"P({event}|{given},{other})", f"P({event})"])
    rights = [
        f"P({event}|{y}=0)",
        f"P({event})",
        f"P({event},{given}) / P({given})",
        f"P({event}|{given},{other})",
    ]
    rights += [
        f"sum_<{z.lower()}> P({event}|{given},{z.lower()}) * P({z.lower()}{more})"
        for more in ("", f"|{given}")
    ]
    rights += [str(model.evaluate(left, {}))] * 3 if is_defined(left) else ["0"]
    declared = {"graph": graph if is_complete else None, "assume": assume, "facts": facts, "values": values}
    positive = not any(fact[-2:] in (" 0", " 1") for fact in facts)
    return Sheet([left, random.choice(rights)], [model], positive=positive, **declared)


class Identification:
    def __init__(self, random, query, graph, given):
        self.random, self.left, self.graph, self.right = random, query, graph, given

    def __str__(self):
        return f"identify {self.left} on {self.graph} from {self.right}"

    def verdict(self):
        result = sc.identify(self.left, graph=self.graph, given=self.right)
        try:
            if result.verdict == "identified":
                assert holds(self.left, str(result.formula), self.graph, self.random, ((3,),))
                assert uses_only(str(result.formula), self.right, Diagram(self.graph).variables)
            elif result.witness:
                confirm_witness(result.witness, self.left, self.graph, self.right)
        except AssertionError:
            return "wrong"
        return {"identified": "proved", "not_identifiable": "refuted"}.get(result.verdict, result.verdict)


def with_fixed_values_in_sources(random):
    names, fixed = generate.letters(3), random.choice("abc")

    def term(chance):
        text = str(generate.random_term(random, names, random.random() < 0.4))
        return re.sub(rf"\b{fixed}\b", f"{fixed.upper()}=1", text) if random.random() < chance else text

    query, given = (
        term(0.7),
        [term(0.8), *random.choice([[], [term(0.3)], ["P(a,b,c)".replace(fixed, f"{fixed.upper()}=1")]])],
    )
    return Identification(random, query, generate.random_graph(random, 3, 0.5, 0.1), given)


def with_definitions(random):
    """A name means what it would if it were written out where it stands."""
    given = random.choice(["A", "A", "A,C"])
    bodies = {"e": f"P(B=1|{given})", "mu": "E[C|B=1,A]", "w": "E[C]"}
    preamble = [f"let e = {bodies['e']}", "let mu(a) = E[C|B=1,a]", "let w = E[C]"]
    x = random.choice(["C", "B * C", "A", "C^2", "mu(A)", "A * C", "(A + C)", "(C - w)", "(C - mu(A))", "e"])
    groups = (
        [f"E[{x} / e]", f"E[{x}] / e", f"E[{x}] / E[e]", f"E[{x} / P(B=1|{given})]"],
        [f"E[I(B=1) * {x} / e]", f"E[E[{x}|B=1,{given}]]", f"E[{x}|B=1]"],
        [
            "E[mu(A)]",
            "sum_<a> mu(a) * P(a)",
            "mu(a)",
            "E[I(B=1) * C / e]",
            "E[I(B=1) * (C - mu(A)) / e + mu(A)]",
        ],
        ["E[e]", "P(B=1)", "e", "E[e|a]", "P(B=1|a)"],
        [f"E[{x} * w]", f"E[{x}] * w", f"E[{x} * w|B=1]", f"E[{x}|B=1] * w", f"E[{x}|B=1] * E[C|B=1]"],
        ["sum_<a> mu(a) * P(a|B=1)", "E[C|B=1]", "E[mu(A)|B=1]", "sum_<a> mu(a') * P(a|B=1)"],
    )

    def meaning(line, _):
        line = re.sub(r"mu\((\w'?)\)", r"E[C|B=1,\1]", line)
        return re.sub(r"\b[ew]\b", lambda match: bodies[match[0]], line)

    first, second = random.sample(random.choice(groups), 2)
    model = Diagram("A -> B -> C; A -> C").random_model(random, (3,), denominator=101)
    terms = ["w", "mu(a)", "mu(a')", "E[e]", "P(B=1)", "E[mu(A)]", "2"]
    lines = surrounded(random, [first, slipped(random, second, 0.2)], terms)
    return Sheet(lines, [model], preamble=preamble, meaning=meaning)


def with_limits_on_sums(random):
    domain = sorted(random.sample(range(8), random.randint(2, 5)))
    low, high = sorted(random.sample(domain, 2))
    wholes = {"P(A=a)": "1", "a P(A=a)": "E[A]", "P(A=a|B=1)": "1", "P(B=1|A=a) P(A=a)": "P(B=1)"}
    wholes |= {"P(A=a,B=0)": "P(B=0)", "a P(A=a|B=0)": "E[A|B=0]", "a^2 P(A=a)": "E[A^2]"}
    body, whole = random.choice([*wholes.items()])
    limits = random.choice(
        [
            (f"_{{a={low}}}^{{{high}}}", low, high),
            (f"_{{a={low}}}^{{\\infty}}", low, 9),
            (f"_{{a > {low}}}", low + 1, 9),
            (f"_{{a \\le {high}}}", 0, high),
            (f"_{{a < {high}}}", 0, high - 1),
            (f"_{{a \\ge {high}}}", high, 9),
        ]
    )

    def terms(values):
        return [re.sub(r"\ba\b", str(value), body) for value in values]

    inside = [value for value in domain if limits[1] <= value <= limits[2]]
    rights = [whole, " - ".join([whole, *terms(sorted({*domain} - {*inside}))]), " + ".join(terms(inside))]
    rights += [
        " + ".join(terms(value for value in domain if low <= value <= high)),
        " - ".join([whole, *terms(domain[:1])]),
    ]
    left, values = f"\\sum{limits[0]} {body}", {"A": domain, "B": [0, 1]}
    tables = {
        n: (p, lambda *_, n=n: random.sample(range(1, 999), len(values[n])))
        for n, p in (("A", ""), ("B", "A"))
    }

    def meaning(line, _):
        return " + ".join(terms(inside)) if line == left else line

    return Sheet(
        [left, random.choice(rights)], [built(values, tables)], values={"A": domain}, meaning=meaning
    )


class Calculation:
    """An honest calculation has no step refuted. One with a slip has a step that isn't proved."""

    def __init__(self, declarations, lines, is_honest):
        self.declarations, self.lines, self.is_honest = declarations, lines, is_honest
        self.left, self.right = lines[0], lines[1:]

    def __str__(self):
        text = text_of(self.declarations, self.lines)
        return f"{'honest' if self.is_honest else 'a slip in'} {text!r}"

    def verdict(self):
        steps = steps_of(text_of(self.declarations, self.lines))
        verdicts = {step["verdict"] for step in steps}
        if "refuted" in verdicts if self.is_honest else verdicts == {"proved"}:
            return "wrong"
        if len(steps) == 1 and {
            worst(steps),
            worst(steps_of(text_of(self.declarations, self.lines, "!="))),
        } == {"proved"}:
            return "wrong"
        return worst(steps)


def _rounded(value, digits):
    near = Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator))
    return near.quantize(Decimal(1).scaleb(near.adjusted() - digits + 1))


def _calculation(random, is_honest):
    has_facts = random.random() < 0.6
    lengths = [1, 2, 2, 3 if has_facts or is_honest else 2]  # three digits that no fact states have slack
    texts = [
        f"{Decimal(random.randrange(1, 10**places)).scaleb(-places):f}"
        for places in random.choices(lengths, k=3)
    ]
    (p, s, f), (prior, hit, alarm) = texts, map(Fraction, texts)
    top, rest, digits = hit * prior, alarm * (1 - prior), random.randint(3, 4)
    first, second, total = (f"{_rounded(value, digits):f}" for value in (top, rest, top + rest))
    formula = f"{s} * {p} + {f} * (1 - {p})"
    term, value, lines = random.choice(
        [
            ("P(B=1)", top + rest, [formula, f"{first} + {second}"]),
            (
                "P(A=1|B=1)",
                top / (top + rest),
                [f"{s} * {p} / ({formula})", f"{first} / ({first} + {second})", f"{first} / {total}"],
            ),
            ("P(A=1,B=1)", top, [f"{s} * {p}"]),
        ]
    )
    result = _rounded(value, random.randint(2, digits))
    lines = [lines[0], *(line for line in lines[1:] if random.random() < 0.6)]
    if not is_honest:
        result += random.choice([2, -2, 3, 9]) * Decimal(1).scaleb(result.as_tuple().exponent)
        # Slack that is multiplied up must not cover the slip.
        lines += [f"{result:f} + 9 * ({total} - {total})"] * (random.random() < 0.3)
    lines.append(f"{result:f}")
    if not has_facts:
        return Calculation([], lines, is_honest)
    facts = ["values A: 0, 1", f"let P(A=1) = {p}", f"let P(B=1|A=1) = {s}", f"let P(B=1|A=0) = {f}"]
    return Calculation(facts, [term, *lines[random.random() < 0.2 and len(lines) - 1 :]], is_honest)


def with_honest_rounding(random):
    return _calculation(random, True)


def with_slips_in_arithmetic(random):
    return _calculation(random, False)


SEAMS = (
    with_chains,
    with_vanishing_quotients,
    with_zeros_among_the_facts,
    with_fixed_values_in_sources,
    with_definitions,
    with_limits_on_sums,
    with_honest_rounding,
    with_slips_in_arithmetic,
)
