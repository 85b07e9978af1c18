"""One checked step: what was found, in words and with its evidence."""

from typing import TYPE_CHECKING

from symcausal.base import limits
from symcausal.base.errors import Diagnostic
from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.decide import Need
from symcausal.checker.scope import is_the_step
from symcausal.expr.names import Names
from symcausal.expr.nodes import variables_in
from symcausal.expr.printer import describe
from symcausal.model.numbers import with_decimal
from symcausal.rules.catalog import title
from symcausal.write.document import (
    Block,
    ChainRow,
    Equations,
    Figure,
    Line,
    Math,
    Remarks,
    StepEntry,
    formula,
    joined,
    statement,
)
from symcausal.write.latex import LatexPrinter
from symcausal.write.views.declared import assumed
from symcausal.write.views.models import at_values, counterexample_blocks
from symcausal.write.views.proofs import cut_graph, justification

if TYPE_CHECKING:
    from symcausal.numeric.knowledge import SideValues

_FAILURES = {
    "=": "does not equal the expression before it",
    "propto": "is not proportional to the expression before it",
}


def sign_of(link: Link) -> str:
    if link.relation != "=":
        return link.relation if link.affirmed else f"not {link.relation}"
    return "≈" if link.is_approximate else "=" if link.affirmed else "!="


def link_claim(link: Link, names: Names, reason: Line = "") -> Equations | Math:
    """The relation as it was written: between two sides, or an independence."""
    if claim := link.independence:
        affirmed, sign = statement(claim, names), LatexPrinter.independent
        denied = Math(
            lambda: describe(claim).replace(" _||_ ", " not _||_ ", 1),
            lambda: affirmed.latex().replace(sign, rf" \not{sign.lstrip()}", 1),
        )
        return affirmed if link.affirmed else denied
    left, right = link.shown or (link.left, link.right)
    return Equations(left, [ChainRow(sign_of(link), right, reason)], names)


def unstated_needs(step: CheckedStep) -> list[Need]:
    needs = step.decision.needs if step.decision.verdict == "conditional" else ()
    return [need for need in needs if not need.stated]


def is_likely_slip(step: CheckedStep) -> bool:
    return any(need.is_likely_slip for need in unstated_needs(step))


def need_remarks(step: CheckedStep, names: Names) -> list[Line]:
    needs, obstacle = step.decision.needs, step.obstacle
    is_lowered = isinstance(step.link, Link) and step.link.shown
    claims = [
        "this very equation"
        if is_lowered and is_the_step(need, step.link)
        else assumed(need.assumption, need.claim, names)
        for need in needs
    ]
    if step.decision.verdict == "conditional":
        path = step.link.place.path
        sources = (f"stated on {need.stated.within(path)}" if need.stated else "not stated" for need in needs)
        return [["needs: ", claim, f"  ({source})"] for claim, source in zip(claims, sources, strict=True)]
    is_claim = isinstance(step.link, Link) and step.link.independence
    is_said = is_claim or (obstacle and (obstacle.lacks_values or (obstacle.condition and obstacle.headline)))
    return (
        [["it would hold with: ", *joined("; ", [[claim] for claim in claims])]]
        if needs and not is_said
        else []
    )


def sides_line(sides: "SideValues", names: Names) -> list[str | Math]:
    left, right = with_decimal(sides.left), with_decimal(sides.right)
    values = (
        f"the left side is {left} and the right side is {right}"
        if sides.differs
        else f"both sides are {left}"
    )
    return [*at_values(sides.at, names), values]


def _justifications(step: CheckedStep, names: Names) -> list[list[str | Math]]:
    named = step.moves if step.decision.verdict == "proved" else ()  # or else the needs say the same
    moves = dict.fromkeys((move.rule, move.condition) for move in named if move.rule in step.rules)
    return [justification(*move, names) for move in moves or [(rule, None) for rule in step.rules]]


def _refutation(step: CheckedStep, link: Link) -> tuple[str, str]:
    """The code and the wording of a refutation with no known cause."""
    if link.independence:
        fails = "does not hold" if step.sides else "does not follow"
        return "false-independence", f"this independence {fails if link.affirmed else 'holds'}"
    if not link.affirmed:
        return "false-denial", f"the two sides are equal{'' if step.sides else ' in every model'}"
    return "false-relation", f"this {_FAILURES.get(link.relation, 'inequality does not hold')}"


def diagnose(step: CheckedStep) -> Diagnostic | None:
    """What is wrong with a step or keeps it from being proved. None if there is nothing to say."""
    link, verdict, obstacle = step.link, step.decision.verdict, step.obstacle
    if isinstance(link, Unreadable):
        return link.error.diagnostic()
    cause, facts, advice = obstacle[:3] if obstacle else ("", [], None)
    if verdict == "undecided":
        return Diagnostic("undecided", f"undecided: {step.decision.limit}", link.place, facts, advice)
    if verdict == "refuted":
        code, message = _refutation(step, link)
        is_caused = cause and link.affirmed and not link.independence
        label = (
            "refuted, and wrong reason" if is_caused and step.reason == "wrong" and link.reason else "refuted"
        )
        message = f"{label}: {cause if is_caused else message}"
        return Diagnostic(obstacle.code if obstacle else code, message, link.place, facts, advice)
    if step.reason == "wrong":
        return Diagnostic("wrong-reason", f"wrong reason: {cause}", link.place, facts, advice)
    if is_likely_slip(step):
        claims = " and ".join(need.claim for need in unstated_needs(step) if need.is_likely_slip)
        message = f"likely slip: this step needs {claims}"
        return Diagnostic("likely-slip", message, link.place, facts, advice)
    if unstated := unstated_needs(step):
        message = f"assumed and not stated: {'; '.join(need.claim for need in unstated)}"
        return Diagnostic("unstated-need", message, link.place, facts, advice)
    return None


def _remarks(step: CheckedStep, link: Link, names: Names, is_flagged: bool) -> list[Line]:
    reasons = [] if link.independence else _justifications(step, names)
    remarks: list[Line] = [f"read so that {step.reading}"] if step.reading else []
    if not is_flagged:
        remarks += [["by ", *reason] for reason in reasons]
    elif step.reason == "wrong" and step.decision.verdict != "refuted":
        remarks += [["the step is true, by ", *reason] for reason in reasons] or ["the step is true"]
    # A likely slip's message already names its one need.
    remarks += [] if is_likely_slip(step) and len(step.decision.needs) == 1 else need_remarks(step, names)
    if not is_flagged:
        has_own_list = step.decision.verdict == "conditional"
        remarks += [f"assuming: {'; '.join(step.assumptions)}"] * bool(step.assumptions and not has_own_list)
        if link.reason:
            remarks.append(f"reason {'ok' if step.reason == 'ok' else 'not judged'}: {link.reason.text}")
        if obstacle := step.obstacle:
            remarks += Diagnostic(obstacle.code, "", None, obstacle.facts, obstacle.advice).lines
    if repair := step.repair:
        remarks.append([f"hint: with {repair.change} it is true:  = ", formula(repair.expr, names)])
    if step.is_rounded and step.sides and step.sides.differs:
        remarks.append(["rounded: ", *sides_line(step.sides, names)])
    return remarks


def evidence(step: CheckedStep, link: Link, names: Names, is_brief: bool = False) -> list[Block]:
    """In brief, a uniform variable with no edge gets no table even if the step is about it."""
    if step.sides:
        return [Remarks([sides_line(step.sides, names)])]
    found, mentioned = step.decision.counterexample, [] if is_brief else variables_in(link.left, link.right)
    return counterexample_blocks(found, mentioned, names) if found else []


def _evidence(step: CheckedStep, link: Link, names: Names, is_brief: bool) -> list[Block]:
    if step.is_rounded or not (step.decision.counterexample or (step.sides and step.sides.differs)):
        return []
    sides: Line = ["the sides: ", formula(link.left, names), " and ", formula(link.right, names)]
    return [Remarks([sides] if link.independence else []), *evidence(step, link, names, is_brief)]


def _figures(step: CheckedStep, link: Link, chain: Chain) -> list[Figure]:
    graph, obstacle = chain.setting.graph, step.obstacle
    if obstacle and obstacle.path:
        return cut_graph(graph, obstacle.condition, f"open path: {obstacle.path}", obstacle.path)
    if step.decision.verdict != "proved":
        return []
    rules = {move.condition: move.rule for move in step.moves if move.condition}
    if link.independence and link.affirmed:
        rules[link.independence] = "independence"
    figures = (
        cut_graph(graph, claim, justification(rule, claim, chain.names)) for claim, rule in rules.items()
    )
    return [figure for drawn in figures for figure in drawn][: limits.STEP_FIGURES]


def _label(step: CheckedStep, names: Names) -> Line:
    """What stands beside the step in a typeset chain."""
    if step.decision.verdict == "conditional":  # among the rules, that word would pass for one of them
        return "needs an assumption" if unstated_needs(step) else "from what is stated"
    if step.decision.verdict != "proved":
        return step.decision.verdict
    conditions = {move.condition for move in step.moves if move.condition}
    if len(step.rules) == 1 and len(conditions) == 1:
        return justification(step.rules[0], conditions.pop(), names)
    return ", ".join([*map(title, step.rules), *["rounded"] * step.is_rounded])


def step_entry(step: CheckedStep, chain: Chain, is_document: bool, is_brief: bool = False) -> StepEntry:
    link, names, verdict = step.link, chain.names, step.decision.verdict
    if isinstance(link, Unreadable):
        label = "unreadable: " if is_document else "error: "
        return StepEntry(verdict, link.place, diagnostic=link.error.diagnostic(label))
    found = diagnose(step)
    found = None if found and found.code == "unstated-need" else found  # each is listed once for the file
    mark: str = verdict
    if found and verdict in ("proved", "conditional"):
        mark = "wrong reason" if step.reason == "wrong" else "likely slip"
    return StepEntry(
        mark,
        link.place,
        link_claim(link, names, _label(step, names)),
        found,
        _remarks(step, link, names, bool(found)),
        _evidence(step, link, names, is_brief),
        _figures(step, link, chain),
        link.reason.text if link.reason else None,
    )
