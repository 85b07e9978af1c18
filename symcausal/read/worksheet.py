"""Worksheets: declarations, and the chains that are claimed under them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.checker.claims import Chain, Link, Reason, Unreadable
from symcausal.expr.names import Names
from symcausal.read.expression import Side
from symcausal.read.independence import SIGN, read_claim
from symcausal.read.lines import Statement, read_statements
from symcausal.read.problem import Options, Problem
from symcausal.read.reasons import IN_WORDS, read_reason, with_signs
from symcausal.read.scene import Scene

ReasonReader = Callable[[Excerpt, Names], Reason]


def read_worksheet(source: Source, options: Options) -> list[Chain]:
    return worksheet_chains(source, Scene(options))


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
            chains += (read_chain(rows, scene) for rows in chains_in(list(run)))
    if not chains:
        raise InputError(
            "there is no equation or independence to check", whole.place(len(whole.text.rstrip()))
        )
    return chains


def read_chain(rows: list[Statement], scene: Scene, reasons: ReasonReader = read_reason) -> Chain:
    problem = scene.problem
    return replace(_chain(rows, problem, reasons), graph_origin=scene.origin, query=problem.query)


def chains_in(rows: list[Statement]) -> Iterator[list[Statement]]:
    starts = [position for position, row in enumerate(rows) if not position or not row.continues_chain]
    return (rows[start:end] for start, end in pairwise([*starts, len(rows)]))


def _chain(rows: list[Statement], problem: Problem, reasons: ReasonReader) -> Chain:
    first = rows[0]
    if IN_WORDS.match(first.text.text):
        first.text = with_signs(first.text, problem.names).replaced(r"\.$", "")
    line = first.text.place().line
    if SIGN.search(first.text.text):
        return Chain(
            line, (_independence(rows, problem),), problem.setting, problem.names, (), problem.knowledge
        )
    read: list[tuple[Side, Reason | None] | Unreadable] = []
    problem.reader.read_with = [row.text.text for row in rows]
    problem.reader.laws.notice(problem.reader.read_with)
    for row in rows:
        try:
            if row.error:
                raise row.error
            sides = problem.reader.row(row.text)
            if row is first and sides[0].relation:
                raise InputError("there is no expression before this sign", row.text.place(0, 1))
            reason = reasons(row.reason, problem.names) if row.reason else None
            read += [(side, reason if side is sides[-1] else None) for side in sides]
        except InputError as error:
            read.append(Unreadable(row.text.place(), error))
    expressions, setting = problem.together([own[0].expr for own in read if isinstance(own, tuple)])
    written = " ".join(row.text.text for row in rows)
    if problem.numbers:
        expressions = problem.numbers.beside_numbers(expressions, written)
    final = iter(expressions)
    read = [(own[0]._replace(expr=next(final)), own[1]) if isinstance(own, tuple) else own for own in read]
    links: list[Link | Unreadable] = []
    for before, after in pairwise(read):
        if isinstance(after, Unreadable):
            links += [before, after] if isinstance(before, Unreadable) and not links else [after]
        elif isinstance(before, Unreadable):
            links.append(Unreadable(after[0].text.place(), before.error))
        else:
            (left, leading_reason), (right, reason) = before, after
            named = left.uses_definition or right.uses_definition
            reason = reason or (None if links else leading_reason)
            link = Link(
                left.expr, right.expr, right.text.place(), right.relation != "!=", reason, None, named
            )
            links.append(replace(link, is_approximate=right.relation == "≈", is_first=not links))
    if not links:
        alone = InputError(
            "an expression alone claims nothing", first.text.place(), "follow it with = and another"
        )
        links.append(
            read[0]
            if isinstance(read[0], Unreadable)
            else Unreadable(first.text.place(), alone, read[0][0].expr)
        )
    return Chain(line, tuple(links), setting, problem.names, problem.given, problem.knowledge, written)


def _independence(rows: list[Statement], problem: Problem) -> Link | Unreadable:
    text = rows[0].text
    try:
        if len(rows) > 1:
            raise InputError("an independence can't be the start of a chain", rows[1].text.place())
        claim, affirmed = read_claim(text, problem.names, problem.reader.treatments)
        if (claim.cut_into or claim.cut_out_of) and problem.setting.graph is None:
            raise InputError("a claim about a cut graph needs a graph", text.place())
        reason = read_reason(rows[0].reason, problem.names) if rows[0].reason else None
    except InputError as error:
        return Unreadable(text.place(), error)
    return Link(*claim.equation(), text.place(), affirmed, reason, claim)
