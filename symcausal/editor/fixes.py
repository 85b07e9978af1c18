"""Edits that mend a step. Each is tried on the text, and offered only if the step then checks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from symcausal.base.allowance import file_allowance
from symcausal.base.source import Source
from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Chain, Link
from symcausal.checker.hints import check_with_hints, nearest_true_line
from symcausal.checker.scope import is_the_step
from symcausal.checker.status import is_established
from symcausal.editor.analysis import Analysis
from symcausal.editor.findings import Finding
from symcausal.expr.nodes import Expr
from symcausal.expr.printer import Printer
from symcausal.formats.documents.delimiters import OPENS
from symcausal.read.files import kind_of
from symcausal.rules.catalog import title
from symcausal.rules.steps import Step
from symcausal.write.latex import LatexPrinter
from symcausal.write.views.assumptions import declaring_statements

_COMMENTS = {"latex": "% symcausal {}", "markdown": "<!-- symcausal {} -->"}
_REASON_REACH = 300  # characters after a step in which its reason is sought


class Fix(NamedTuple):
    title: str
    start: int
    end: int
    text: str


def fixes_for(analysis: Analysis, finding: Finding) -> list[Fix]:
    step, checked, source = finding.step, finding.checked, analysis.source
    if checked is None or finding.diagnostic is None:
        return []
    chain = replace(checked.chain, setting=replace(checked.chain.setting, shared={}))
    with file_allowance():
        if step is None:
            kinds = [_next_step(source, finding, chain)]
        elif isinstance(link := step.link, Link):
            kinds = [
                _true_line(source, finding, step, link, chain),
                _declarations(source, finding, step, link),
                _right_reason(source, finding, step, link),
            ]
        else:
            return []
        working = (next((fix for fix in kind if _mends(analysis, finding, fix)), None) for kind in kinds)
        return [fix for fix in working if fix]


def _mends(analysis: Analysis, finding: Finding, fix: Fix) -> bool:
    text = analysis.source.text
    source = Source(text[: fix.start] + fix.text + text[fix.end :], analysis.source.path)
    after = analysis.preview(source) or Analysis(source, analysis, files=analysis.files)
    start, end = finding.start, finding.end
    if fix.end <= start:
        start, end = start + len(fix.text), end + len(fix.text)
    elif fix.start == start or finding.step is None:
        start, end = fix.start, fix.start + len(fix.text)
    steps = [each.step for each in after.findings if each.step and each.start < end and start < each.end]
    is_declared = fix.end <= finding.start  # a wrong reason is a fault apart from what the step needs
    return bool(steps) and all(is_established(s.decision) and (is_declared or not s.is_wrong) for s in steps)


def _typed(expr: Expr, chain: Chain, source: Source, finding: Finding) -> str:
    """In LaTeX, unless the step is in plain text."""
    around = source.text[max(0, source.text.rfind("\n\n", 0, finding.start)) : finding.end]
    is_latex = kind_of(source) != "worksheet" and ("$" in around or "\\" in around or "```math" in around)
    return (LatexPrinter if is_latex and not chain.written else Printer)(chain.names)(expr)


def _true_line(
    source: Source, finding: Finding, step: CheckedStep, link: Link, chain: Chain
) -> Iterator[Fix]:
    is_equation = link.affirmed and link.relation == "=" and not (link.independence or link.shown)
    if not is_equation or is_established(step.decision):
        return
    if repair := nearest_true_line(link.left, link.right, chain.setting):
        yield Fix(
            f"Rewrite with {repair.change}",
            finding.start,
            finding.end,
            _typed(repair.expr, chain, source, finding),
        )


def _declarations(source: Source, finding: Finding, step: CheckedStep, link: Link) -> Iterator[Fix]:
    needs = [need for need in step.decision.needs if not need.stated]
    is_circular = any(need.is_special and is_the_step(need, link) for need in needs)
    if is_circular or not (statements := declaring_statements(needs, link)) or finding.checked is None:
        return
    # A worksheet's chain keeps its own text. In a document it stands in a fence, or else in a comment.
    kind, text = kind_of(source), source.text
    forms = ["{}"] * bool(finding.checked.chain.written) + [_COMMENTS.get(kind, "{}")]
    lines = [finding.chain_start]  # the starts of the lines from the chain's up to its paragraph's first
    while lines[-1] and (above := text[text.rfind("\n", 0, lines[-1] - 1) + 1 : lines[-1]]).strip():
        if "symcausal" in above or above.lstrip().startswith(("#", r"\section", r"\subsection")):
            break
        lines.append(lines[-1] - len(above))
    opening = next(
        (at for at in lines if OPENS.search(text, at, text.find("\n", at) % (len(text) + 1))), lines[0]
    )
    is_inline = "$" in text[lines[0] : finding.start] or finding.checked.chain.written
    # A comment on a line of its own would cut a paragraph or a table of Markdown in two.
    places = [lines[-1]] * (kind == "markdown" and forms[0] != "{}") + [
        lines[0] if is_inline else opening,
        lines[0],
    ]
    for form, at in dict.fromkeys((form, at) for form in forms for at in places):
        new = "".join(form.format(statement) + "\n" for statement in statements)
        yield Fix(f"Declare {'; '.join(each.removeprefix('assume: ') for each in statements)}", at, at, new)


def _right_reason(source: Source, finding: Finding, step: CheckedStep, link: Link) -> Iterator[Fix]:
    if step.reason == "wrong" and link.reason and step.rules:
        at = source.text.find(link.reason.text, finding.end, finding.end + _REASON_REACH)
        rules = ", ".join(map(title, step.rules))
        by = "by " * link.reason.text.startswith("by ")
        yield from [Fix(f"Cite {rules}", at, at + len(link.reason.text), by + rules)] * (at >= 0)


def _next_step(source: Source, finding: Finding, chain: Chain) -> Iterator[Fix]:
    """A line more for a worksheet's chain that stops short of the given distributions."""
    hint = check_with_hints(chain).hint if chain.written else None
    if isinstance(hint, Step):
        end = source.text.find("\n", finding.end) % (len(source.text) + 1)
        line = f"\n  = {Printer(chain.names)(hint.expr)}  by {title(hint.rule)}"
        yield Fix(f"Add a next step, by {title(hint.rule)}", end, end, line)
