"""Worksheets: declarations, and the chains that are claimed under them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from symcausal.base.allowance import within_share
from symcausal.base.errors import InputError, NothingToCheck
from symcausal.base.source import Source
from symcausal.checker.claims import Chain, Link, Reason, Unreadable
from symcausal.elaborate.chains.sides import ReadSide
from symcausal.elaborate.survey.usage import Usage
from symcausal.kernel.setting import Setting
from symcausal.read.allowance import too_costly
from symcausal.read.declarations import row_of, written_of
from symcausal.read.independence import as_equation, as_symbols, written_claim
from symcausal.read.lines import read_statements
from symcausal.read.links import links_of
from symcausal.read.problem import Problem
from symcausal.read.reasons import read_reason
from symcausal.read.scene import Scene
from symcausal.read.statement import Statement
from symcausal.syntax.derivations import Side

Row = tuple[Statement, list[Side]]


def worksheet_chains(source: Source, scene: Scene) -> list[Chain]:
    """A bad declaration raises `InputError`. A bad line of a chain makes its links `Unreadable`."""
    whole = source.whole()
    if not source.text.strip():
        raise InputError(f"{source.path} is empty", whole.place())
    chains: list[Chain] = []
    for declares, run in groupby(read_statements(whole), key=lambda statement: bool(statement.keyword)):
        if declares:
            scene.declare(list(run))
        else:
            chains += read_chains(list(run), scene.problem, scene.origin)
    if not chains:
        end = whole.place(len(whole.text.rstrip()))
        raise NothingToCheck("there is no equation or independence to check", end, code="nothing-to-check")
    return chains


def read_chains(statements: Sequence[Statement], problem: Problem, origin: str) -> Iterator[Chain]:
    """The chains of claims that stand together, and so show how each other's names are meant."""
    rows = [(statement, _sides(statement)) for statement in statements]
    section = Usage(side.tree for _, sides in rows for side in sides if side.tree)
    starts = [position for position, row in enumerate(statements) if not position or not row.continues_chain]
    for start, end in pairwise([*starts, len(rows)]):
        first, place = statements[start], statements[start].text.place()
        if first.is_independence:
            found = within_share(None, _independence, statements[start:end], problem)
        else:
            found = within_share(None, _links, rows[start:end], problem, section)
        links, setting = found or ([Unreadable(place, too_costly(place))], problem.setting)
        yield Chain(
            place.line,
            tuple(links),
            setting,
            problem.names,
            () if first.is_independence else problem.given,
            problem.knowledge,
            " ".join(statement.text.text for statement in statements[start:end]),
            origin,
            problem.query,
        )


def _sides(row: Statement) -> list[Side]:
    try:
        if row.error:
            raise row.error
        if row.is_independence:
            return []
        sides = row_of(row.text, row.formula, is_first=not row.continues_chain)
        for side in sides:
            side.doubt = row.doubt
        return sides
    except InputError as error:
        return [Side("=" * row.continues_chain, [], row.text.source, row.text.offsets[0], error=error)]


def _links(rows: Sequence[Row], problem: Problem, section: Usage) -> tuple[list[Link | Unreadable], Setting]:
    first = rows[0][0].text
    sides = [side for _, each in rows for side in each]
    reasons: list[Reason | None] = []
    if not sides or sides[0].sign:
        error = InputError("there is no expression before this sign", first.place(0, 1), code="missing-side")
        sides.insert(0, Side("", [], first.source, first.offsets[0], error=error))
        reasons.append(None)
    found = problem.elaborate(written_of(sides), section, any(side.sign == "propto" for side in sides))
    for statement, row in rows:
        reasons += [None] * len(row)
        try:
            reasons[-1] = read_reason(statement.reason, problem.context) if statement.reason and row else None
        except InputError as error:
            found.sides[len(reasons) - 1] = error
    links = links_of(sides, found, reasons)
    if not links:
        alone = InputError(
            "an expression alone claims nothing", first.place(), "follow it with = and another"
        )
        (read,) = found.sides
        links = [
            Unreadable(first.place(), alone, read.expr)
            if isinstance(read, ReadSide)
            else Unreadable(first.place(), read)
        ]
    return links, problem.setting_of(found)


def _independence(rows: Sequence[Statement], problem: Problem) -> tuple[list[Link | Unreadable], Setting]:
    text = rows[0].text
    try:
        if len(rows) > 1:
            raise InputError("an independence can't be the start of a chain", rows[1].text.place())
        written = written_claim(as_symbols(text, problem.names) or text)
        reason = read_reason(rows[0].reason, problem.context) if rows[0].reason else None
        if sides := as_equation(written, problem.context):
            found = problem.elaborate(written_of(sides))
            return links_of(sides, found, [None, reason]), problem.setting_of(found)
        link, setting = problem.independence(written)
        if (claim := link.independence) and (claim.cut_into or claim.cut_out_of) and setting.graph is None:
            raise InputError("a claim about a cut graph needs a graph", text.place())
    except InputError as error:
        return [Unreadable(text.place(), error)], problem.setting
    return [replace(link, place=text.place(), reason=reason)], setting
