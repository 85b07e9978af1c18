"""The wording and the records that every account of a verdict shares."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need
from symcausal.checker.files import CheckedFile
from symcausal.expr.names import Names
from symcausal.expr.printer import Printer
from symcausal.model.numbers import exact_text, with_decimal
from symcausal.rules.catalog import title
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step
from symcausal.write.grades import shown_path
from symcausal.write.graph_formats import graph_text
from symcausal.write.models import (
    at_record,
    counterexample_record,
    where,
)
from symcausal.write.steps import condition_record, justification

if TYPE_CHECKING:
    from symcausal.numeric.knowledge import Comparison

NOT_CHECKED = "not checked, since the expression before it can't be read"
_LONGEST_GRAPH = 200  # characters


def decision_record(decision: Decision, names: Names, sides: "Comparison | None" = None) -> dict[str, Any]:
    """Where stated numbers fix both sides, a counterexample needs no model, and may have none."""
    found = decision.counterexample
    record = found and counterexample_record(found, names)
    values = sides and {
        "at": at_record(sides.at, names),
        "left": exact_text(sides.left),
        "right": exact_text(sides.right),
    }
    if values and not record and sides and sides.differs and decision.verdict == "refuted":
        record = {"model": None, **values}
    needs = list(map(need_record, decision.needs))
    return {
        "verdict": decision.verdict,
        "counterexample": record,
        "limit": decision.limit,
        "needs": needs,
    } | ({"values": values} if values else {})


def need_record(need: Need) -> dict[str, Any]:
    place = need.stated
    stated = place and {"path": place.path, "cell": place.cell, "line": place.line}
    return {"claim": need.claim, "stated": stated, "likely_slip": need.is_likely_slip}


def need_notes(decision: Decision) -> list[str]:
    if decision.verdict != "conditional":
        return [f"it would hold with: {'; '.join(need.claim for need in decision.needs)}"] * bool(
            decision.needs
        )
    return [
        f"needs: {need.claim}  ({f'stated on {need.stated.where}' if need.stated else 'not stated'})"
        for need in decision.needs
    ]


def sides_text(sides: "Comparison", names: Names) -> str:
    at = f"at {where(sides.at, Printer(names))} " if sides.at else ""
    if not sides.differs:
        return f"{at}both sides are {with_decimal(sides.left)}"
    return (
        f"{at}the left side is {with_decimal(sides.left)} and the right side is {with_decimal(sides.right)}"
    )


def sign_of(link: Link) -> str:
    if link.relation != "=":
        return link.relation if link.affirmed else f"not {link.relation}"
    return "≈" if link.is_approximate else "=" if link.affirmed else "!="


def obstacle_record(obstacle: Obstacle | None) -> dict[str, Any] | None:
    return obstacle and {
        "code": obstacle.code,
        "message": obstacle.headline or None,
        "needs": condition_record(obstacle.condition),
        "open_path": obstacle.path and str(obstacle.path),
        "help": obstacle.advice,
    }


def obstacle_notes(obstacle: Obstacle | None) -> list[str]:
    if obstacle is None:
        return []
    return [*obstacle.facts, *([f"help: {obstacle.advice}"] if obstacle.advice else [])]


def hint_lines(checked: CheckedChain) -> list[str]:
    hint = checked.hint
    if not isinstance(hint, Step):
        return [f"hint: {hint}"] if hint else []
    lead = (
        "a next step"
        if all(step.decision.verdict == "proved" for step in checked.steps)
        else "after the last true line"
    )
    line = Printer(checked.chain.names)(hint.expr)
    return [f"hint: {lead}:  = {line}   by {justification(hint.rule, hint.condition)}"]


def repair_lines(step: CheckedStep, names: Names) -> list[str]:
    return (
        [f"hint: with {step.repair.change} it is true:  = {Printer(names)(step.repair.expr)}"]
        if step.repair
        else []
    )


def justifications(step: CheckedStep) -> list[str]:
    named = [justification(move.rule, move.condition) for move in step.moves if move.rule in step.rules]
    return list(dict.fromkeys(named)) or list(map(title, step.rules))


def finding(step: CheckedStep, link: Link) -> tuple[str, list[str]]:
    """The headline and notes for a step that isn't simply right."""
    verdict, obstacle = step.decision.verdict, step.obstacle
    cause, notes = obstacle.headline if obstacle else "", obstacle_notes(obstacle)
    if verdict == "undecided":
        return f"undecided: {step.decision.limit}", notes
    if verdict in ("proved", "conditional"):
        truly = [f"the step is true, by {reason}" for reason in justifications(step)]
        return f"wrong reason: {cause}", notes + (truly or ["the step is true"])
    if link.independence:
        fails = "does not hold" if step.sides else "does not follow"
        return f"refuted: this independence {fails if link.affirmed else 'holds'}", notes
    if not link.affirmed:
        return f"refuted: the two sides are equal{'' if step.sides else ' in every model'}", notes
    if not cause:
        return "refuted: this does not equal the expression before it", notes
    return f"refuted{', and wrong reason' if step.reason == 'wrong' and link.reason else ''}: {cause}", notes


def proved_notes(step: CheckedStep, link: Link) -> list[str]:
    notes = [f"by {reason}" for reason in justifications(step) if not link.independence]
    notes += need_notes(step.decision)
    if step.assumptions:
        notes.append(f"assuming: {'; '.join(step.assumptions)}")
    if link.reason:
        notes.append(f"reason {'ok' if step.reason == 'ok' else 'not judged'}: {link.reason.text}")
    return notes + obstacle_notes(step.obstacle)


def unfinished(checked: CheckedChain) -> tuple[str, list[str]]:
    printer = Printer(checked.chain.names)
    terms, given = (", ".join(map(printer, own)) for own in (checked.missing or (), checked.chain.given))
    headline = "unfinished: the chain does not end in the given distributions"
    return headline, [f"not given: {terms}", f"given: {given}"]


def _with_graphs(file: CheckedFile) -> Iterator[tuple[str | None, CheckedChain]]:
    before = None
    for checked in file.chains:
        graph, origin = checked.chain.setting.graph, checked.chain.graph_origin
        caption = None
        if (graph, origin) != before:
            if graph and (origin or file.is_document):
                edges = textwrap.shorten(graph_text(graph), _LONGEST_GRAPH, placeholder=" ...")
                caption = f"using {origin or 'the graph'}: {edges}"
            elif not graph and (before or file.is_document):
                caption = "using no graph"
        before = graph, origin
        yield caption, checked


def captioned(file: CheckedFile) -> Iterator[tuple[str | None, str | None, CheckedChain]]:
    """Each chain, after words that name its file and its graph wherever these change."""
    before = file.path
    for caption, checked in _with_graphs(file):
        path = checked.start.path or before
        yield f"in {shown_path(path)}" if file.is_document and path != before else None, caption, checked
        before = path


def file_notes(file: CheckedFile) -> list[str]:
    count = file.passed_over
    passed = f"passed over {count:,} piece{'s' * (count > 1)} of mathematics with no probability to check"
    notes = [*file.notes, *[passed] * bool(count)]
    goal = [f"goal not reached: {file.goal.cause}"] if file.goal and file.goal.cause else []
    return [f"note: {note}" for note in notes] + goal
