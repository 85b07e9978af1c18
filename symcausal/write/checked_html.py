"""Checked files as HTML: each step marked, beside its rules' cut graphs or the evidence against it."""

from collections.abc import Iterable, Sequence

from symcausal.base import limits
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr
from symcausal.rules.catalog import title
from symcausal.write.checked import (
    NOT_CHECKED,
    captioned,
    file_notes,
    finding,
    hint_lines,
    proved_notes,
    repair_lines,
    unfinished,
)
from symcausal.write.checked_page import claim_display, evidence_page, link_row
from symcausal.write.grades import HEADINGS, grade_row, grade_sentence, shown_path
from symcausal.write.html import as_html, condition_figure, display, figure, prose, side_by_side, text
from symcausal.write.latex import LatexPrinter
from symcausal.write.mathml import mathml
from symcausal.write.page import wrapped

_LINE_WIDTH = 64  # characters of mathematics
_MARKS = {
    "proved": "✓ proved",
    "conditional": "◐ conditional",
    "refuted": "✗ refuted",
    "wrong": "✗ wrong reason",
    "undecided": "? undecided",
    "unreadable": "? unreadable",
}


def report_html(files: Sequence[CheckedFile], sections: Iterable[str], notes: Sequence[str]) -> str:
    """`sections` has the `file_html` of each file."""
    table = [_grades(files)] if len(files) > 1 else []
    linked = (f'<section id="file-{number}">\n{own}\n</section>' for number, own in enumerate(sections, 1))
    return "\n".join([*table, _remarks(notes), *linked])


def _grades(files: Sequence[CheckedFile]) -> str:
    rows = ["".join(f"<th>{heading}</th>" for heading in HEADINGS)]
    for number, file in enumerate(files, 1):
        name, *cells = map(text, grade_row(file))
        rows.append("".join(f"<td>{cell}</td>" for cell in (f'<a href="#file-{number}">{name}</a>', *cells)))
    return f'<div class="wide"><table class="grades"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'


def _remarks(notes: Iterable[str]) -> str:
    return "".join(f'<p class="remark">{prose(note)}</p>' for note in notes)


def file_html(file: CheckedFile) -> str:
    parts = [f"<h2>{text(shown_path(file.path))}</h2>"]
    if file.error:
        parts.append(_row("error", "", f"<pre>{text(str(file.error))}</pre>", "✗ error"))
    else:
        parts += [f"<p>{text(grade_sentence(file))}</p>", _remarks(file_notes(file))]
    for included, caption, checked in captioned(file):
        parts += [f"<h3>{text(included)}</h3>"] if included else []
        if caption:
            parts.append(figure(checked.chain.setting.graph, prose(caption)) or _remarks([caption]))
        parts.append(f'<div class="chain">{_chain(checked)}</div>')
    return "\n".join(parts)


def _row(kind: str, place: str, body: str, mark: str = "", figures: str = "") -> str:
    label = f'<span class="mark">{mark}</span>' if mark else ""
    cells = f'<div class="place">{label}{place}</div><div class="body">{body}</div>'
    return f'<div class="step {kind}">{cells}{figures}</div>'


def _lines(expr: Expr, names: Names, relation: str = "") -> str:
    first, *others = wrapped(expr, names, _LINE_WIDTH)
    opening = f"{{}}{relation} {first}" if relation else first
    return "".join(map(display, [opening, *(rf"\qquad {line}" for line in others)]))


def _chain(checked: CheckedChain) -> str:
    rows: list[str] = []
    follows = False
    for position, step in enumerate(checked.steps):
        link = step.link
        if isinstance(link, Link) and not (follows or link.independence):
            place = link.place.where if rows else checked.start.where
            rows.append(_row("start", place, _lines(link.left, checked.chain.names)))
        follows = isinstance(link, Link)
        if checked.repeats_error(position):
            rows.append(_row("unreadable", link.place.where, _remarks([NOT_CHECKED]), _MARKS["unreadable"]))
        else:
            rows.append(_step(step, checked.chain))
    if checked.missing:
        rows.append(_row("wrong", "", _finding(*unfinished(checked)), "✗ unfinished"))
    return "\n".join(rows) + _remarks(hint_lines(checked))


def _finding(headline: str, notes: Iterable[str]) -> str:
    items = "".join(f"<li>{prose(note)}</li>" for note in notes)
    return f"<p><strong>{prose(headline)}</strong></p>" + (f"<ul>{items}</ul>" if items else "")


def _step(step: CheckedStep, chain: Chain) -> str:
    link, names, verdict = step.link, chain.names, step.decision.verdict
    if isinstance(link, Unreadable):
        return _row(verdict, link.place.where, f"<pre>{text(str(link.error))}</pre>", _MARKS[verdict])
    if link.independence:
        body = display(claim_display(link, names).latex)
    else:
        body = _lines(link.right, names, link_row(link, "").relation)
    if step.is_wrong or verdict == "undecided":
        headline, notes = finding(step, link)
        cited = [f"cited: {link.reason.text}"] if link.reason else []
        body += _finding(headline, cited + notes + repair_lines(step, names))
    else:
        body += _remarks(proved_notes(step, link))
    evidence = as_html(evidence_page(step, link, names))
    if evidence and link.independence:
        left, right = (mathml(LatexPrinter(names)(side)) for side in (link.left, link.right))
        body += f"<p>The sides are {left} and {right}.</p>"
    body += evidence
    kind = "wrong" if verdict == "proved" and step.is_wrong else verdict
    return _row(kind, link.place.where, body, _MARKS[kind], side_by_side(_figures(step, link, chain)))


def _figures(step: CheckedStep, link: Link, chain: Chain) -> list[str]:
    graph, obstacle, printer = chain.setting.graph, step.obstacle, LatexPrinter(chain.names)
    if obstacle and obstacle.path:
        return [
            condition_figure(graph, obstacle.condition, prose(f"open path: {obstacle.path}"), obstacle.path)
        ]
    conditions = {move.condition: move.rule for move in step.moves if move.condition}
    if link.independence and link.affirmed and step.decision.verdict == "proved":
        conditions[link.independence] = "independence"
    return [
        condition_figure(graph, condition, f"{title(rule)}: {mathml(printer.condition(condition))}")
        for condition, rule in list(conditions.items())[: limits.STEP_FIGURES]
    ]
