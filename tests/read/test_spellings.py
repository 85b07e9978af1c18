"""Random claims, each written in many spellings, read back as the claim that was meant.

The claims are nested tuples, and the spellings are written here, so nothing is shared with the printer.
"""

from random import Random

import pytest

import symcausal as sc
from tests.read.reports import check, readings

VARIABLES = ["X", "Y", "Z1", "W", "Dose"]
GRAPH = "W -> X -> Z1 -> Y; Dose -> Y"

# The first spelling of each thing is the plain syntax.
PLAIN = {
    "name": ["{0}{1}"],
    "indexed": ["{0}{1}", "{0}_{1}"],
    "word": ["{0}"],
    "prime": ["'", "′"],
    "probability": ["P({})", "p({})", "Pr({})", "P[{}]", "Pr[ {} ]"],
    "mean": ["E[{}]", "E({})"],
    "bar": ["|", " | ", " ∣ "],
    "comma": [",", ", "],
    "do": ["do({})", "do( {} )"],
    "world": ["{0}_{{{1}}}", "{0}({1})", "{0}^{{{1}}}"],
    "sum": ["sum_<{}> ", "sum_{{{}}} ", "Σ_{{{}}} ", "∑_{{{}}} "],
    "times": [" * ", " ", " × ", " · "],
    "minus": [" - ", " − ", "-"],
    "quotient": ["(({}) / ({}))", "([{}]/[{}])"],
    "bracket": ["({})", "[{}]"],
    "=": [" = ", "="],
    "<=": [" <= ", " ≤ "],
    ">=": [" >= ", " ≥ "],
}
LATEX = {
    "name": ["{0}{1}"],
    "indexed": ["{0}_{1}", "{0}_{{{1}}}"],
    "word": [r"\text{{{0}}}", r"\mathrm{{{0}}}", r"\mathit{{{0}}}"],
    "prime": ["'", r"^{\prime}", r"^\prime "],
    "probability": [
        *("P({})", r"\Pr[{}]", r"\mathbb{{P}}\left({}\right)", r"p\big({}\big)", r"\mathrm{{P}}({})"),
        *(r"\operatorname{{Pr}}\bigl({}\bigr)", r"\text{{Pr}}({})", r"P\{{{}\}}", r"{{\color{{red}} P({})}}"),
    ],
    "mean": [r"\mathbb{{E}}[{}]", r"E\left[{}\right]", r"\mathrm{{E}}\big({}\big)", r"\mathbb E\{{{}\}}"],
    "bar": [r" \mid ", "|", r" \vert ", r"\,|\,", r"\ |\ ", r"\;\big|\;"],
    "comma": [", ", r",\, ", r",\ "],
    "do": [r"\mathrm{{do}}({})", r"\text{{do}}({})", r"\operatorname{{do}}\left({}\right)", "do({})"],
    "world": ["{0}_{{{1}}}", "{0}({1})", "{0}^{{{1}}}"],
    "sum": [r"\sum_{{{}}} ", r"\sum\limits_{{{}}}", r"\displaystyle\sum_{{{}}}\, ", r"\Sigma_{{{}}} "],
    "times": [r" \cdot ", r" \times ", r"\, ", " "],
    "minus": [" - ", "-"],
    "quotient": [r"\frac{{{}}}{{{}}}", r"\dfrac{{{}}}{{{}}}", r"{{{} \over {}}}"],
    "bracket": [
        r"\left({}\right)",
        r"\Big[{}\Big]",
        r"\left\{{{}\right\}}",
        r"\underbrace{{({})}}_{{\text{{a}}}}",
    ],
    "=": [" = ", r" \;=\; "],
    "<=": [r" \le ", r" \leq "],
    ">=": [r" \ge ", r" \geqslant "],
}


def random_expression(random, depth):
    if not depth:
        names = random.sample(VARIABLES, random.randint(1, 4))
        first, *events = [(name, random.choice(["", "", "", "'", "0", "1"])) for name in names]
        kind = random.choice(["probability", "probability", "mean"])
        cut = random.randint(0, len(events))
        if first[0] == "Y" and "X" not in names and random.random() < 0.7:
            return kind, first, events, [], ("X", random.choice("01"))
        return kind, first, events[:cut], events[cut:], None
    kind = random.choice(["+", "minus", "times", "times", "quotient", "sum"])
    left, right = (random_expression(random, random.randrange(depth)) for _ in range(2))
    if kind == "sum":
        name = random.choice(VARIABLES)
        return "sum", name, ("times", left, ("probability", (name, ""), [], [], None))
    return kind, left, right


class Speller:
    """With no source of chance, it writes the plain syntax."""

    def __init__(self, spellings, random=None):
        self.pick = lambda thing: random.choice(spellings[thing]) if random else spellings[thing][0]
        self.sometimes = lambda: bool(random) and random.random() < 0.3

    def name(self, name):
        thing = "word" if len(name) > 2 else "indexed" if name[1:] else "name"
        return self.pick(thing).format(*([name] if thing == "word" else [name[0], name[1:]]))

    def event(self, name, value):
        if value.isdigit():
            return f"{self.name(name)}={value}"
        symbol = self.name(name.lower()) + (self.pick("prime") if value else "")
        return f"{self.name(name)}={symbol}" if self.sometimes() else symbol

    def term(self, kind, first, seen, set_, world):
        outcome = self.name(first[0]) if kind == "mean" else self.event(*first)
        if world:
            outcome = self.pick("world").format("Y", self.event(*world))
            outcome += "" if kind == "mean" else f"={first[1] if first[1].isdigit() else 'y' + first[1]}"
        settings = [self.event(*event) for event in set_]
        groups = settings if self.sometimes() or not settings else [self.pick("comma").join(settings)]
        actions, observed = map(self.pick("do").format, groups), [self.event(*event) for event in seen]
        conditions = self.pick("comma").join(
            [*observed, *actions] if self.sometimes() else [*actions, *observed]
        )
        return self.pick(kind).format(outcome + (self.pick("bar") + conditions if conditions else ""))

    def expression(self, tree):
        kind, *parts = tree
        if kind in ("probability", "mean"):
            return self.term(*tree)
        if kind == "sum":
            inside = self.pick("sum").format(self.name(parts[0].lower())) + self.expression(parts[1])
            return self.pick("bracket").format(inside)
        left, right = map(self.expression, parts)
        if kind == "quotient":
            return self.pick(kind).format(left, right)
        return self.pick("bracket").format(left + (" + " if kind == "+" else self.pick(kind)) + right)


@pytest.mark.parametrize("spellings", [PLAIN, LATEX], ids=["plain", "latex"])
@pytest.mark.parametrize("graph", [GRAPH, None], ids=["graph", "none"])
def test_every_spelling_of_an_expression_is_the_same_expression(spellings, graph):
    for seed in range(100):
        random = Random(seed)
        tree = random_expression(random, 2)
        meant = str(sc.parse(Speller(PLAIN).expression(tree), graph))
        for written in (Speller(spellings, random).expression(tree) for _ in range(3)):
            assert str(sc.parse(written, graph)) == meant, written


@pytest.mark.parametrize(
    ("suffix", "spellings", "layout"),
    [
        (".causal", PLAIN, "{}\n  {}{}"),
        (".causal", LATEX, "{}{}{}"),
        (".md", LATEX, "We get\n$${}{}{}.$$"),
        (".tex", LATEX, "\\begin{{align*}}\n& {} \\\\\n&{}{} \\label{{a}}\n\\end{{align*}}"),
    ],
    ids=["worksheet", "latex in a worksheet", "markdown", "latex"],
)
def test_every_spelling_of_a_claim_is_the_same_claim(suffix, spellings, layout, tmp_path):
    for seed in range(30):
        random = Random(seed)
        tree, sign = random_expression(random, 2), random.choice(["=", "=", "<=", ">="])
        side = str(sc.parse(Speller(PLAIN).expression(tree), GRAPH))
        speller = Speller(spellings, random)
        written = layout.format(speller.expression(tree), speller.pick(sign), speller.expression(tree))
        assert readings(check(tmp_path, written, suffix, GRAPH)) == [f"{side} {sign} {side}"], written


@pytest.mark.parametrize(
    ("bare", "braced"),
    [
        (r"e^\frac{P(x)}{P(y)} P(z)", r"e^{\frac{P(x)}{P(y)}} P(z)"),
        (r"P(x)^\frac12 P(z)", r"P(x)^{\frac{1}{2}} P(z)"),
        (r"P(x)^\tfrac 1 {3}", r"P(x)^{\frac{1}{3}}"),
        (r"e^\sqrt{P(x)} P(z)", r"e^{\sqrt{P(x)}} P(z)"),
    ],
)
def test_a_command_in_a_script_keeps_its_arguments(bare, braced):
    assert sc.parse(bare).tree == sc.parse(braced).tree
