"""What an editor shows of a checked text: a mark on each step, and what a pointer over it reveals."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from symcausal.base.allowance import file_allowance
from symcausal.base.errors import Diagnostic, Place
from symcausal.base.source import Source
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Unreadable
from symcausal.checker.explain import explain_link
from symcausal.checker.scope import assuming
from symcausal.rules.catalog import title
from symcausal.syntax.spans import typed_span
from symcausal.write.document import Display, Math, Remarks, Stack
from symcausal.write.text import as_text, plain_line
from symcausal.write.views.findings import unfinished
from symcausal.write.views.steps import diagnose, link_claim, need_remarks, step_entry


class Finding(NamedTuple):
    """A step, or a fault of a whole chain or file. Offsets count characters of `Source.text`."""

    start: int
    end: int
    diagnostic: Diagnostic | None  # None if there is nothing against the step
    step: CheckedStep | None = None
    checked: CheckedChain | None = None
    chain_start: int = 0  # of the chain's first line

    def moved(self, by: int) -> "Finding":
        start, end, diagnostic, step, checked, chain_start = self
        return Finding(start + by, end + by, diagnostic, step, checked, chain_start + by)


def span_of(place: Place, source: Source) -> tuple[int, int]:
    start = source.offset(place.line, place.column)
    return typed_span(source.text, start, min(start + place.length, len(source.text)))


def findings_of(chains: Iterable[CheckedChain], source: Source) -> Iterator[Finding]:
    """Those in the text itself, and not in the files that it includes."""
    for checked in chains:
        first = source.offset(checked.chain.line, 1)
        for position, step in enumerate(checked.steps):
            place = step.link.place
            diagnostic = None if checked.repeats_error(position) else diagnose(step)
            if diagnostic and diagnostic.place and diagnostic.place.path == place.path:
                place = diagnostic.place  # of the very sign that can't be read
            if place.path == source.path:
                yield Finding(*span_of(place, source), diagnostic, step, checked, first)
        for notice in unfinished(checked):
            if (last := notice.diagnostic.place) and last.path == source.path:
                yield Finding(*span_of(last, source), notice.diagnostic, None, checked, first)


def description(finding: Finding) -> tuple[str, str]:
    """A headline with the verdict, and plain text with the step as read, its rules, needs and evidence."""
    step, checked, diagnostic = finding.step, finding.checked, finding.diagnostic
    headline = diagnostic.message if diagnostic else "unreadable"
    lines = diagnostic.lines if diagnostic else []
    if step is None or checked is None or isinstance(step.link, Unreadable):
        return headline, "\n".join(lines)
    chain = checked.chain
    entry = step_entry(step, chain, chain.is_open, is_brief=True)
    claim = link_claim(step.link, chain.names)
    remarks = [*(entry.diagnostic.lines if entry.diagnostic else ()), *map(plain_line, entry.remarks)]
    if step.decision.verdict == "conditional":  # a report leaves these out, since its needs say much the same
        setting = assuming(
            replace(chain.setting, shared={}), [need.assumption for need in step.decision.needs]
        )
        with file_allowance():
            rules = step.rules or explain_link(step.link, setting).rules
        remarks = [f"by {title(rule)}" for rule in rules] + remarks
    remarks += map(plain_line, need_remarks(step, chain.names))
    remarks += [f"using {chain.graph_origin}"] * bool(chain.graph_origin)
    body = as_text(
        [
            Stack(
                [
                    Display(claim) if isinstance(claim, Math) else claim,
                    Remarks(list(dict.fromkeys(remarks))),
                    *entry.evidence,
                ]
            )
        ]
    )
    return (entry.diagnostic.message if entry.diagnostic else entry.mark), body
