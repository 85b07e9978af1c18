"""Bounds on a query."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypedDict

from symcausal.bounding.question import FoundBounds
from symcausal.checker.claims import Shown
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, number, variables_in
from symcausal.expr.printer import Printer
from symcausal.expr.values import rounded
from symcausal.model.numbers import exact_text
from symcausal.write.document import (
    Block,
    ByMedium,
    ChainRow,
    Display,
    Equations,
    Formulas,
    Line,
    Math,
    Member,
    Paragraph,
    Remarks,
    Stack,
    formula,
)
from symcausal.write.latex import relation
from symcausal.write.records import ModelRecord
from symcausal.write.views.models import model_record, model_tables

Side = str | list[str] | None


class IntervalRecord(TypedDict):
    lower: Side
    upper: Side


class BoundsRecord(IntervalRecord):
    verdict: str
    query: str
    sharp: bool
    linear: bool | None
    models: list[ModelRecord | None] | None
    outer: IntervalRecord | None
    inequality: str | None
    observed: str | None
    limit: str | None
    notes: list[str]


def _interval(answer: FoundBounds, names: Names) -> IntervalRecord | None:
    if answer.formulas:
        lower, upper = (list(map(Printer(names), side)) for side in answer.formulas)
        return {"lower": lower, "upper": upper}
    if answer.ends is None:
        return None
    low, high = answer.ends
    return {
        "lower": "-inf" if low is None else exact_text(low),
        "upper": "inf" if high is None else exact_text(high),
    }


def bounds_record(query: Expr, answer: FoundBounds, names: Names) -> BoundsRecord:
    printer, interval, broken = Printer(names), _interval(answer, names), answer.inequality
    is_sharp = answer.verdict == "bounded"
    return {
        "verdict": answer.verdict,
        "query": printer(query),
        "lower": interval["lower"] if interval and is_sharp else None,
        "upper": interval["upper"] if interval and is_sharp else None,
        "sharp": is_sharp,
        "linear": answer.is_linear,
        "models": [model_record(model) if model else None for model in answer.models]
        if is_sharp and answer.ends
        else None,
        "outer": None if is_sharp else interval,
        "inequality": f"{printer(broken.left)} {broken.sign} {printer(broken.right)}" if broken else None,
        "observed": None if answer.observed is None else exact_text(answer.observed),
        "limit": None if broken else answer.reason,
        "notes": answer.notes,
    }


def _between(low: Expr | None, query: Member, high: Expr | None, names: Names) -> Equations:
    if low is not None and low == high:
        return Equations(query, [ChainRow("=", low)], names)
    above = [] if high is None else [ChainRow("<=", high)]
    return Equations(low, [ChainRow("<=", query), *above], names) if low else Equations(query, above, names)


def _in_one_row(chain: Equations) -> Display:
    """A query between two numbers reads as an interval only if they share its row."""
    start = formula(chain.start, chain.names)
    rows = [(row.sign, formula(row.side, chain.names)) for row in chain.rows]
    return Display(
        Math(
            lambda: start.plain() + "".join(f" {sign} {side.plain()}" for sign, side in rows),
            lambda: start.latex() + "".join(f" {relation(sign)} {side.latex()}" for sign, side in rows),
        )
    )


def _decimals(ends: Sequence[Fraction | None]) -> list[Line]:
    remarks: list[Line] = [
        f"there is no {side} bound" for side, end in zip(("lower", "upper"), ends, strict=True) if end is None
    ]
    known = [end for end in dict.fromkeys(ends) if end is not None]
    if any(end.denominator > 1 for end in known):
        about = "about " * any(rounded(end) != end for end in known)
        remarks.append(f"that is {about}{' to '.join(f'{rounded(end):f}' for end in known)}")
    return remarks


def _listed(query: Member, side: Sequence[Expr], sign: str, word: str, names: Names) -> list[Block]:
    if len(side) == 1:
        return [Equations(query, [ChainRow(sign, side[0])], names)]
    heading: list[str | Math] = [formula(query, names), f" is at {word} each of"]
    return [Paragraph(heading), Formulas(side, names)]


def _indented(lines: Sequence[Line]) -> ByMedium:
    plain = [["  ", *([line] if isinstance(line, str) else line)] for line in lines]
    return ByMedium([Remarks(plain)], [Remarks(lines)] if lines else [])


def bounds_document(
    query: Expr, answer: FoundBounds, names: Names, with_models: bool, shown: Shown | None
) -> list[Block]:
    asked = shown or query
    notes: list[Line] = [f"note: {note}" for note in answer.notes]
    if answer.verdict == "infeasible":
        blocks: list[Block] = [Remarks(["infeasible: no model fits all that is given"])]
        if (broken := answer.inequality) and answer.observed is not None:
            inequality = Equations(broken.left, [ChainRow(broken.sign, broken.right)], names)
            seen: Line = ["but in the data the left side is ", formula(number(answer.observed), names)]
            reason = answer.reason or ""
            lead = ByMedium([Paragraph(reason)], [Paragraph(reason[:1].upper() + reason[1:])])
            return [Stack([*blocks, lead, inequality, Remarks([seen]), _indented(notes)])]
        return [Stack([*blocks, _indented([answer.reason or "", *notes])])]
    if answer.verdict == "bounded":
        blocks = [Remarks(["bounded: these bounds are sharp"])]
    else:
        caveat = ["these bounds hold, and may not be sharp"] * bool(answer.ends or answer.formulas)
        blocks = [Remarks([f"undecided: {answer.reason}", *caveat])]
    if answer.ends:
        low, high = (None if end is None else number(end) for end in answer.ends)
        blocks.append(_in_one_row(_between(low, asked, high, names)))
        notes[:0] = _decimals(answer.ends)
    elif answer.formulas:
        lower, upper = answer.formulas
        if len(lower) == len(upper) == 1:
            blocks.append(_between(lower[0], asked, upper[0], names))
        else:
            blocks += [
                *_listed(asked, lower, ">=", "least", names),
                *_listed(asked, upper, "<=", "most", names),
            ]
    blocks.append(_indented(notes))
    for side, model in zip(("lower", "upper"), answer.models, strict=True):
        if model and with_models:
            blocks.append(model_tables(model, variables_in(query), names, f"a model at the {side} bound"))
    return [Stack(blocks)]
