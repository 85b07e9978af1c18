"""Checked files typeset, for LaTeX and Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link, Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.expr.names import Names
from symcausal.expr.nodes import variables_in
from symcausal.rules.catalog import title
from symcausal.write.checked import (
    captioned,
    file_notes,
    finding,
    hint_lines,
    repair_lines,
    sides_text,
    sign_of,
)
from symcausal.write.grades import grade_sentence, shown_path
from symcausal.write.latex import LatexPrinter
from symcausal.write.models import (
    counterexample_page,
)
from symcausal.write.page import Aligned, Math, Page, Paragraph, Row, chain, words
from symcausal.write.steps import latex_justification

_SIGNS = {"!=": r"\neq", "≈": r"\approx", "<=": r"\leq", ">=": r"\geq", "propto": r"\propto"}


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
    return Row(_SIGNS.get(sign_of(link), sign_of(link)), link.right, reason)


def evidence_page(step: CheckedStep, link: Link, names: Names) -> Page:
    if step.sides and step.sides.differs and not step.is_rounded:
        return [Paragraph([f"{link.place.where.capitalize()}: {sides_text(step.sides, names)}."])]
    found = step.decision.counterexample
    return counterexample_page(found, variables_in(link.left, link.right), names) if found else []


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
        own, at = step.link, step.link.place.where.capitalize()
        if isinstance(own, Unreadable):
            page.append(Paragraph([f"{at}, unreadable: {own.error.message}."]))
            continue
        if step.is_wrong or step.decision.verdict == "undecided":
            headline, notes = finding(step, own)
            page.append(Paragraph([f"{at}, {'; '.join([headline, *notes, *repair_lines(step, names)])}."]))
        page += evidence_page(step, own, names)
    if checked.missing:
        terms = ", ".join(map(LatexPrinter(names), checked.missing))
        page.append(
            Paragraph(
                ["The chain does not end in the given distributions: they don't provide ", Math(terms), "."]
            )
        )
    return page + _sentences(hint_lines(checked))


def file_page(file: CheckedFile) -> Page:
    page: list[Paragraph | Aligned | Math] = []
    for included, caption, checked in captioned(file):
        page += [*_sentences(filter(None, [included, caption])), *chain_page(checked)]
    outcome = file.error.message if file.error else grade_sentence(file)
    return [*page, *_sentences(file_notes(file)), Paragraph([f"{shown_path(file.path)}: {outcome}."])]


def _sentences(notes: Iterable[str]) -> list[Paragraph]:
    return [Paragraph([f"{note[0].upper()}{note[1:]}."]) for note in notes]
