"""A worksheet with one chain, and what the brute-force evaluator makes of its verdicts."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import symcausal as sc
from tests.oracle.brute import confirm_counterexample, confirm_model

# A chain is counted under the first of these that any of its steps has.
SEVERITY = ("wrong", "unreadable", "undecided", "refuted", "conditional", "proved")


def text_of(declarations, lines, relation="="):
    return "\n".join([*declarations, f" {relation} ".join(lines)])


def steps_of(text):
    return sc.check(text, keep_going=True).steps


def worst(steps):
    return min((step["verdict"] for step in steps), key=SEVERITY.index, default="unreadable")


@dataclass
class Sheet:
    """`models` are models of the declarations.

    The evaluator reads the `lines` as they are, unless `meaning` spells a line out for a model. Where its
    counterexamples are in other variables, `are_generic` says that a false step fails in one of the models.
    """

    lines: list
    models: list
    relation: str = "="
    graph: str | None = None
    assume: list = field(default_factory=list)
    facts: list = field(default_factory=list)
    values: dict = field(default_factory=dict)
    preamble: list = field(default_factory=list)  # declarations that the evaluator has no need of
    meaning: object = lambda line, model: line
    varying: tuple = ()
    positive: bool = True
    are_generic: bool = False
    must_be_defined: bool = False
    is_document: bool = False
    is_vacuous: bool = False  # the chain has more symbols than their variable has values

    @property
    def left(self):
        return self.lines[0]

    @property
    def right(self):
        return " ".join(self.lines[1:])

    @property
    def declarations(self):
        return [
            *([f"graph: {self.graph}"] if self.graph else []),
            *(f"values {name}: {', '.join(map(str, values))}" for name, values in self.values.items()),
            *self.preamble,
            *(f"assume: {claim}" for claim in self.assume),
            *(f"let {fact}" for fact in self.facts),
        ]

    def __str__(self):
        return repr(self.text)

    @property
    def text(self):
        text = text_of(self.declarations, self.lines, self.relation)
        return re.sub("sum_<(.*?)>", r"\\sum_{\1}", f"$${text}$$") if self.is_document else text

    def verdict(self):
        steps = steps_of(self.text)
        if worst(steps) == "unreadable":
            return "unreadable"
        try:
            for step, sides in zip(steps, pairwise(self.lines), strict=True):
                if step["verdict"] == "proved":
                    self._confirm_proved(*sides)
                elif step["verdict"] == "refuted":
                    self._confirm_refuted(step["counterexample"], *sides)
            if worst(steps) == "proved" and len(steps) > 1:
                self._confirm_proved(self.lines[0], self.lines[-1])
        except (AssertionError, ZeroDivisionError):
            return "wrong"
        defined = (self._is_ever_defined(*sides) for sides in pairwise(self.lines))
        if worst(steps) == "undecided" and (self.is_vacuous or not all(defined)):
            return "undefined"
        return worst(steps)

    def _is_ever_defined(self, left, right):
        return any(self._is_defined(model, left, right) for model in self.models)

    def _holds(self, model, left, right):
        sides = self.meaning(left, model), self.meaning(right, model)
        return model.bears_out(sides[0], self.relation, sides[1], self.varying)

    def _is_defined(self, model, left, right):
        return any(model.pairs(self.meaning(left, model), self.meaning(right, model)))

    def _confirm_proved(self, left, right):
        assert all(self._holds(model, left, right) for model in self.models)
        assert not self.must_be_defined or self._is_ever_defined(left, right)

    def _confirm_refuted(self, found, left, right):
        # Arithmetic is refuted by its values, with a model that has none of the assumptions' variables.
        if self.are_generic or not (found and found["model"] and found["model"]["tables"]):
            assert not all(
                self._holds(m, left, right) and self._is_defined(m, left, right) for m in self.models
            )
            return
        setting = {"graph": self.graph, "assume": self.assume + self.facts, "positive": self.positive}
        model = confirm_model(found, **setting)
        for name, values in self.values.items():
            assert model.values.get(name) in (None, list(map(str, values)))
        if self.relation == "propto":
            assert not self._holds(model, left, right)
        else:
            sides = self.meaning(left, model), self.meaning(right, model)
            confirm_counterexample(found, *sides, sign=self.relation, positive=False)


_SLIPS = (
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r" \* ", " + "),
    (r" / ", " * "),
    (r"\^2", ""),
    (r"\|\w(=\d)?(?=[\])])", ""),
    (r"(?<=\w),\w(=\d)?(?=\])", ""),
    (r"(?<![\^/=])\b2 \* ", ""),
    (r"(?<!mu\()\bA\b(?![=_])(?![^\[(]*,)(?<![|,]A)", "B"),
    (r"=1\b", "=0"),
    (r" <= ", " < "),
    (r" > ", " >= "),
)


def slipped(random, text, chance=0.4):
    """The text, now and then with one small change, which may leave its value as it was."""
    places = [(match, new) for old, new in _SLIPS for match in re.finditer(old, text)]
    if not places or random.random() > chance:
        return text
    match, new = random.choice(places)
    return text[: match.start()] + new + text[match.end() :]


def surrounded(random, lines, terms):
    """The lines, most often as parts of larger ones. The terms are never zero."""
    if random.random() < 0.15:
        return lines
    first, second = random.sample(terms, 2)
    shape = random.choice(["{a} + ({x})", "{a} - ({x})", "{a} * ({x})", "({x}) / {a}", "{a} * ({x}) + {b}"])
    return [shape.format(a=first, b=second, x=line) for line in lines]
