"""The checker's findings as JSON, as messages and typeset."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link, Unreadable
from symcausal.checker.decide import Decision
from symcausal.errors import diagnostic, printable
from symcausal.expr.names import Names
from symcausal.expr.nodes import variables_in
from symcausal.expr.printer import Printer, describe
from symcausal.model.numbers import exact_text, with_decimal
from symcausal.rules.catalog import title
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step
from symcausal.write.latex import LatexPrinter
from symcausal.write.models import (
    at_record,
    counterexample_lines,
    counterexample_page,
    counterexample_record,
    where,
)
from symcausal.write.page import Aligned, Math, Page, Paragraph, Row, chain, words
from symcausal.write.steps import condition_record, justification, latex_justification, step_record

if TYPE_CHECKING:
    from symcausal.checker.knowledge import Comparison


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
    return {"verdict": decision.verdict, "counterexample": record, "limit": decision.limit} | (
        {"values": values} if values else {}
    )


def sides_text(sides: "Comparison", names: Names) -> str:
    at = f"at {where(sides.at, Printer(names))} " if sides.at else ""
    if not sides.differs:
        return f"{at}both sides are {with_decimal(sides.left)}"
    return (
        f"{at}the left side is {with_decimal(sides.left)} and the right side is {with_decimal(sides.right)}"
    )


def _sign(link: Link) -> str:
    return "≈" if link.is_approximate else "=" if link.affirmed else "!="


def obstacle_record(obstacle: Obstacle | None) -> dict[str, Any] | None:
    return obstacle and {
        "message": obstacle.headline or None,
        "needs": condition_record(obstacle.condition),
        "open_path": obstacle.path and str(obstacle.path),
        "help": obstacle.advice,
    }


def obstacle_notes(obstacle: Obstacle | None) -> list[str]:
    if obstacle is None:
        return []
    return [*obstacle.facts, *([f"help: {obstacle.advice}"] if obstacle.advice else [])]


def _step_record(step: CheckedStep, names: Names) -> dict[str, Any]:
    link, printer = step.link, Printer(names)
    record: dict[str, Any] = {"line": link.place.line, "column": link.place.column}
    if isinstance(link, Unreadable):
        record |= {"left": None, "right": None, "error": link.error.to_dict()}
    else:
        record |= {
            "left": printer(link.left),
            "relation": _sign(link),
            "right": printer(link.right),
        }
        record |= {
            "independence": condition_record(link.independence),
            "cited": link.reason and link.reason.text,
        }
    moves = [
        {
            "rule": move.rule,
            "from": printer(move.old),
            "to": printer(move.new),
            "condition": condition_record(move.condition),
        }
        for move in step.moves
    ]
    judged = {
        "rules": list(step.rules),
        "moves": moves,
        "reason": step.reason,
        "assumptions": list(step.assumptions),
        "rounded": step.is_rounded,
        "problem": obstacle_record(step.obstacle),
    }
    if step.repair:
        judged["hint"] = {"expression": printer(step.repair.expr), "change": step.repair.change}
    return record | decision_record(step.decision, names, step.sides) | judged


def chain_record(checked: CheckedChain) -> dict[str, Any]:
    names, missing = checked.chain.names, checked.missing
    goal = (
        None if missing is None else {"reached": not missing, "missing": list(map(Printer(names), missing))}
    )
    return {
        "line": checked.chain.line,
        "steps": [_step_record(step, names) for step in checked.steps],
        "goal": goal,
    } | _hint_record(checked)


def _hint_record(checked: CheckedChain) -> dict[str, Any]:
    hint = checked.hint
    if isinstance(hint, Step):
        return {"hint": step_record(hint, checked.chain.names)}
    return {"hint": {"expression": None, "message": hint}} if hint else {}


def _hint_text(checked: CheckedChain) -> list[str]:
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


def _repair_text(step: CheckedStep, names: Names) -> list[str]:
    return (
        [f"hint: with {step.repair.change} it is true:  = {Printer(names)(step.repair.expr)}"]
        if step.repair
        else []
    )


def _claim(link: Link, printer: Printer) -> str:
    if link.independence:
        return describe(link.independence).replace(" _||_ ", " _||_ " if link.affirmed else " not _||_ ", 1)
    return f"{printer(link.left)} {_sign(link)} {printer(link.right)}"


def _justifications(step: CheckedStep) -> list[str]:
    named = [justification(move.rule, move.condition) for move in step.moves if move.rule in step.rules]
    return list(dict.fromkeys(named)) or list(map(title, step.rules))


def _finding(step: CheckedStep, link: Link) -> tuple[str, list[str]]:
    """The headline and notes for a step that isn't simply right."""
    verdict, obstacle = step.decision.verdict, step.obstacle
    cause, notes = obstacle.headline if obstacle else "", obstacle_notes(obstacle)
    if verdict == "undecided":
        return f"undecided: {step.decision.limit}", notes
    if verdict == "proved":
        truly = [f"the step is true, by {reason}" for reason in _justifications(step)]
        return f"wrong reason: {cause}", notes + (truly or ["the step is true"])
    if link.independence:
        fails = "does not hold" if step.sides else "does not follow"
        return f"refuted: this independence {fails if link.affirmed else 'holds'}", notes
    if not link.affirmed:
        return f"refuted: the two sides are equal{'' if step.sides else ' in every model'}", notes
    if not cause:
        return "refuted: this does not equal the expression before it", notes
    return f"refuted{', and wrong reason' if step.reason == 'wrong' and link.reason else ''}: {cause}", notes


def _evidence(step: CheckedStep, link: Link, names: Names) -> list[str]:
    found = step.decision.counterexample
    if found is None and not (step.sides and step.sides.differs):
        return []
    sides = (
        [f"the sides: {Printer(names)(link.left)} and {Printer(names)(link.right)}"]
        if link.independence
        else []
    )
    if step.sides:
        return [*sides, "rounded: " * step.is_rounded + sides_text(step.sides, names)]
    return sides + (counterexample_lines(found, variables_in(link.left, link.right), names) if found else [])


def _step_text(step: CheckedStep, names: Names, is_alone: bool) -> str:
    link, printer = step.link, Printer(names)
    if isinstance(link, Unreadable):
        if link.error.place and link.error.place.line < link.place.line:
            return f"line {link.place.line}: not checked, since the expression before it can't be read"
        return f"\nerror: {link.error}\n"
    if step.is_wrong or step.decision.verdict == "undecided":
        headline, notes = _finding(step, link)
        notes += _repair_text(step, names) + _evidence(step, link, names)
        return f"\n{diagnostic(headline, link.place, notes)}\n"
    notes = [f"by {reason}" for reason in _justifications(step) if not link.independence]
    if step.assumptions:
        notes.append(f"assuming: {'; '.join(step.assumptions)}")
    if link.reason:
        notes.append(f"reason {'ok' if step.reason == 'ok' else 'not judged'}: {link.reason.text}")
    notes += obstacle_notes(step.obstacle) + _evidence(step, link, names)
    claim = _claim(link, printer) if is_alone else f"{_sign(link)} {printer(link.right)}"
    return diagnostic(f"line {link.place.line}: proved  {claim}", None, (f"  {note}" for note in notes))


def chain_text(checked: CheckedChain) -> str:
    if not checked.steps:
        return printable("\n".join(f"line {checked.chain.line}: {hint}" for hint in _hint_text(checked)))
    names, first, last = checked.chain.names, checked.chain.links[0], checked.chain.links[-1]
    printer, is_alone = Printer(names), len(checked.steps) == 1
    blocks = (
        [f"line {checked.chain.line}: {printer(first.left)}"]
        if isinstance(first, Link) and not is_alone
        else []
    )
    blocks += [_step_text(step, names, is_alone) for step in checked.steps]
    if checked.missing:
        terms, given = (", ".join(map(printer, own)) for own in (checked.missing, checked.chain.given))
        headline = "unfinished: the chain does not end in the given distributions"
        blocks.append(f"\n{diagnostic(headline, last.place, [f'not given: {terms}', f'given: {given}'])}\n")
    elif checked.missing is not None:
        blocks.append("the chain ends in the given distributions")
    return printable("\n".join(blocks + _hint_text(checked)))


def tally(chains: Iterable[CheckedChain]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for checked in chains:
        counts.update(step.decision.verdict for step in checked.steps)
        counts.update("wrong reason" for step in checked.steps if step.reason == "wrong")
        counts["unfinished chain"] += bool(checked.missing)
    return counts


def summary(counts: Counter[str]) -> str:
    verdicts = ("proved", "refuted", "undecided", "unreadable")
    steps = sum(counts[verdict] for verdict in verdicts)
    parts = [f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict]]
    parts += [
        f"{counts[kind]} {kind}{'s' * (counts[kind] > 1)}"
        for kind in ("wrong reason", "unfinished chain")
        if counts[kind]
    ]
    return f"{steps} step{'s' * (steps != 1)}: {', '.join(parts) or 'nothing to check'}"


def _latex_reason(step: CheckedStep, names: Names) -> str:
    if step.decision.verdict != "proved":
        return words(step.decision.verdict)
    conditions = {move.condition for move in step.moves if move.condition}
    if len(step.rules) == 1 and len(conditions) == 1:
        return latex_justification(step.rules[0], conditions.pop(), names)
    named = [*map(title, step.rules), *["rounded"] * step.is_rounded]
    return words(", ".join(named)) if named else ""


def _runs(steps: Sequence[CheckedStep]) -> Iterator[list[tuple[CheckedStep, Link]]]:
    """The stretches of a chain that could be read."""
    run: list[tuple[CheckedStep, Link]] = []
    for step in steps:
        if isinstance(step.link, Link):
            run.append((step, step.link))
        elif run:
            yield run
            run = []
    if run:
        yield run


def claim_display(link: Link, names: Names, remark: str = "") -> Math:
    printer = LatexPrinter(names)
    text = printer.condition(link.independence) if link.independence else ""
    text = text if link.affirmed else text.replace(printer.independent, r" \not\perp\!\!\!\perp ", 1)
    return Math(rf"{text} \qquad {remark}" if remark else text)


def link_row(link: Link, reason: str) -> Row:
    return Row({"=": "=", "!=": r"\neq", "≈": r"\approx"}[_sign(link)], link.right, reason)


def chain_page(checked: CheckedChain) -> Page:
    names = checked.chain.names
    page: list[Paragraph | Aligned | Math] = []
    for run in _runs(checked.steps):
        step, link = run[0]
        if link.independence:
            page.append(claim_display(link, names, words(f"({step.decision.verdict})")))
        else:
            page.append(
                chain(link.left, [link_row(own, _latex_reason(step, names)) for step, own in run], names)
            )
    for step in checked.steps:
        own, at = step.link, f"Line {step.link.place.line}"
        if isinstance(own, Unreadable):
            page.append(Paragraph([f"{at}, unreadable: {own.error.message}."]))
            continue
        if step.is_wrong or step.decision.verdict == "undecided":
            headline, notes = _finding(step, own)
            page.append(Paragraph([f"{at}, {'; '.join([headline, *notes, *_repair_text(step, names)])}."]))
        if step.sides and step.sides.differs and not step.is_rounded:
            page.append(Paragraph([f"{at}: {sides_text(step.sides, names)}."]))
        elif found := step.decision.counterexample:
            page += counterexample_page(found, variables_in(own.left, own.right), names)
    if checked.missing:
        terms = ", ".join(map(LatexPrinter(names), checked.missing))
        page.append(
            Paragraph(
                ["The chain does not end in the given distributions: they don't provide ", Math(terms), "."]
            )
        )
    return page + [Paragraph([f"H{hint[1:]}."]) for hint in _hint_text(checked)]
