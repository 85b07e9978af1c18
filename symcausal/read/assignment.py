"""A problem file: its questions, their points, and how a teacher wants them marked."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from symcausal.base.errors import InputError, Place, listing
from symcausal.base.source import Excerpt, Source
from symcausal.expr.names import fold
from symcausal.graph.mixed import MixedGraph
from symcausal.read.declarations import graph_of
from symcausal.read.lines import read_statements
from symcausal.read.statement import Statement


class Tolerance(NamedTuple):
    size: Fraction
    unit: str  # "digit", "%", or empty for an absolute difference


class Scheme(NamedTuple):
    """A problem file sets a field with a line such as `wrong reason: 20%`. Fractions are of the points."""

    skipped_rules: int = 2
    false_step: Fraction = Fraction(1, 4)
    wrong_reason: Fraction = Fraction(1, 10)
    missing_reason: Fraction = Fraction(0)
    missing_hedge: Fraction = Fraction(0)
    bare_answer: Fraction = Fraction(1, 4)
    partial_credit: bool = True
    tolerance: Tolerance = Tolerance(Fraction(2), "digit")


class WrittenQuestion(NamedTuple):
    """`statements` include those that stand before the first question."""

    name: str
    points: Fraction
    scheme: Scheme
    statements: Sequence[Statement]
    graph: MixedGraph | None
    place: Place


_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,20})?"
_QUESTION = re.compile(r"(?im)^[ \t]*question\b[ \t:]*([^#\n]*)")
POINTS = re.compile(rf"(?i)[,:(\[ \t]({_NUMBER}) ?(?:point|pt|mark)s?[)\].]?$")
_SETTING = re.compile(rf"(?im)^[ \t]*({'|'.join(Scheme._fields).replace('_', '[ _]')})[ \t]*:([^#\n]*)")
_AMOUNT = re.compile(rf"({_NUMBER}) ?(?:significant )?(%|point|digit|)s?")
_EXAMPLES = {
    "skipped_rules": "2",
    "partial_credit": "yes, or no",
    "tolerance": "3 digits, or 0.01, or 5%",
}


@lru_cache(maxsize=1)  # a whole class is checked against one file
def read_assignment(source: Source) -> list[WrittenQuestion]:
    """A file with no `question` line is one question, named 1 and worth a point."""
    whole = _whole(source)
    headings = list(_QUESTION.finditer(whole.text))
    ends = [*(heading.start() for heading in headings), len(source.text)]
    preamble = whole.part(0, ends[0])
    shared = _declarations(preamble)
    shared_graph = cache(lambda: graph_of(shared))  # not read if each question has its own
    questions: dict[str, WrittenQuestion] = {}
    for heading, end in zip(headings, ends[1:], strict=True):
        title, body = whole.part(*heading.span(1)).stripped(), whole.part(heading.end(), end)
        name, points = _name_and_points(title, is_alone=len(headings) == 1)
        if fold(name) in questions:
            raise InputError(f"two questions are named {name}", title.place())
        statements = _declarations(body)
        replaced = {statement.keyword for statement in statements} & {"graph", "given", "query"}
        statements[:0] = (statement for statement in shared if statement.keyword not in replaced)
        scheme = _scheme([preamble, body], points)
        graph = graph_of(statements) if "graph" in replaced else shared_graph()
        questions[fold(name)] = WrittenQuestion(name, points, scheme, statements, graph, title.place())
    if not headings:
        scheme = _scheme([whole], Fraction(1))
        questions["1"] = WrittenQuestion("1", Fraction(1), scheme, shared, graph_of(shared), whole.place())
    for question in (question for question in questions.values() if not question.statements):
        subject = f"question {question.name}" if headings else f"the problem file {source.path}"
        raise InputError(f"{subject} declares nothing", question.place)
    return list(questions.values())


def _name_and_points(title: Excerpt, is_alone: bool) -> tuple[str, Fraction]:
    points = POINTS.search(title.text)
    name = title.text[: points.start() if points else None].strip(" \t,:.")
    if not is_alone and ("," in name or not any(map(str.isalnum, name))):
        advice = "write it like question backdoor, 4 points"
        raise InputError("can't read this question's name and points", title.place(), advice)
    return name or "1", Fraction(points[1] if points else 1)


def _declarations(text: Excerpt) -> list[Statement]:
    text = _blanked(text, _SETTING)
    statements = read_statements(text)
    for statement in (statement for statement in statements if not statement.keyword):
        advice = "start the line with question, graph:, assume:, values, let, given: or query:"
        raise InputError("a problem file holds only declarations", statement.text.place(), advice)
    for line in text.text.split("\n")[1:]:  # a misspelt setting would pass for a sentence
        name, colon, value = line.partition("#")[0].partition(":")
        if colon and _AMOUNT.fullmatch(value.strip()) and name.replace(" ", "").isalpha():
            known = listing([field.replace("_", " ") for field in Scheme._fields])
            at = text.text.index(line)
            place = text.place(at, at + len(name))
            raise InputError(f"unknown setting {name.strip()}", place, f"the settings are {known}")
    graphs = [at for at, statement in enumerate(statements) if statement.keyword == "graph"]
    for above, below in pairwise(graphs):
        between = text.source.text[statements[above].text.offsets[-1] : statements[below].text.offsets[0]]
        has_query = any(statement.keyword in ("query", "given") for statement in statements[above:below])
        if has_query or _QUESTION.search(between.replace("#", "")):
            advice = "start each question with a line such as: question backdoor, 4 points"
            raise InputError("a problem has one graph", statements[below].text.place(), advice)
    return statements


def _scheme(texts: Sequence[Excerpt], points: Fraction) -> Scheme:
    settings: dict[str, Any] = {}
    for text in texts:
        for line in _SETTING.finditer(text.text):
            field = line[1].lower().replace(" ", "_")
            settings[field] = _setting(field, line[2].strip().lower(), points)
            if settings[field] is None:
                advice = f"write {line[1]}: {_EXAMPLES.get(field, '25%, or 1 point')}"
                raise InputError(f"can't use this value of {line[1]}", text.place(*line.span()), advice)
    return Scheme(**settings)


def _setting(field: str, value: str, points: Fraction) -> object:
    if field == "partial_credit":
        return {"yes": True, "no": False}.get(value)
    if not (amount := _AMOUNT.fullmatch(value)):
        return None
    size, unit = Fraction(amount[1]), amount[2]
    if field == "skipped_rules":
        return int(size) if size.denominator == 1 and not unit else None
    if field == "tolerance":
        return (
            Tolerance(size, unit) if unit in ("", "%") or (unit == "digit" and size in range(1, 21)) else None
        )
    if unit == "point" or not size:
        return min(size / (points or 1), Fraction(1))
    return size / 100 if unit == "%" and size <= 100 else None


def has_questions(source: Source) -> bool:
    return _QUESTION.search(source.text) is not None


def is_problem_file(source: Source) -> bool:
    """Whether a worksheet asks for something, and claims nothing."""
    try:
        statements = read_statements(_blanked(_blanked(_whole(source), _QUESTION), _SETTING))
    except InputError:
        return False
    keywords = {statement.keyword for statement in statements}
    return "query" in keywords and "" not in keywords


def _whole(source: Source) -> Excerpt:
    return source.whole().replaced("\xa0", " ")


def _blanked(text: Excerpt, lines: re.Pattern[str]) -> Excerpt:
    return text.replaced(lines, lambda line: " " * len(line[0]))
