"""A text with its verdicts, and the same for the next version of it with as little work as can be."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from threading import Lock

from symcausal.base.allowance import AllowanceSpent, file_allowance, limited
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError, NothingToCheck
from symcausal.base.source import Source
from symcausal.base.workers import as_input_error
from symcausal.checker.chains import CheckedChain
from symcausal.checker.claims import Chain
from symcausal.checker.files import CheckedFile, check_reading, work_for
from symcausal.checker.scope import StepScope
from symcausal.checker.sections import Section
from symcausal.editor.findings import Finding, findings_of, span_of
from symcausal.editor.memory import Memory
from symcausal.editor.paragraphs import Paragraphs, forked
from symcausal.formats.documents.project import Workspace, workspace
from symcausal.grading.problem_files import explaining_problem_files
from symcausal.read.files import read_claims
from symcausal.read.problem import Options

SHORT_TEXT = 15_000  # characters. So few are read again as a whole in about the time of a keystroke
_previewing = Lock()  # previews share the objects of one reading


class Superseded(BaseException):
    """For `poll` to raise, when a later version of the text has made a check pointless."""


class _RememberingSection(Section):
    def __init__(self, memory: Memory, reached: "_Reached | None", work: int, hint: bool) -> None:
        super().__init__(work, hint)
        self.memory, self.reached = memory, reached

    def _judge(self, chain: Chain, scope: StepScope) -> CheckedChain:
        return self.memory.checked(chain, scope, super()._judge)

    def check(self, chain: Chain) -> None:
        super().check(chain)
        if self.reached:
            self.reached(chain, self)


_Reached = Callable[[Chain, _RememberingSection], None]


class Analysis:
    """What `check` finds in a text. Chains that an `earlier` analysis judged alike are not judged again.

    `poll` is called often while the work goes on. A fault of the whole text is in `file.error`.
    """

    @seldom_collecting
    def __init__(
        self,
        source: Source,
        earlier: "Analysis | None" = None,
        hint: bool = False,
        files: Workspace | None = None,
        poll: Callable[[], None] = lambda: None,
    ) -> None:
        self.source, self.hint, self.files, self._poll = source, hint, files or Workspace(), poll
        self.memory: Memory = earlier.memory if earlier and earlier.hint == hint else Memory()
        self._paragraphs = Paragraphs(source, poll)
        self._sections: list[tuple[int, int, _RememberingSection]] = []  # after each chain, by its offset
        self._work = 0
        token = workspace.set(self.files)
        try:
            with explaining_problem_files(source, Options()):
                reading = read_claims(source, Options(), self._paragraphs)
            self.memory, self._work = Memory(self.memory, reading.chains), work_for(reading)
            self.file = check_reading(
                source.path, reading, hint, partial(_RememberingSection, self.memory, self._reached)
            )
            self.findings = list(findings_of(self.file.chains, source))
        except Exception as failure:
            error = as_input_error(failure)
            self.file = CheckedFile(source.path, error=error)
            is_here = error.place and error.place.path == source.path
            span = span_of(error.place, source) if error.place and is_here else (0, 0)
            is_blank = isinstance(error, NothingToCheck) or not source.text.strip()
            self.findings = [] if is_blank else [Finding(*span, error.diagnostic())]
        finally:
            workspace.reset(token)
        self._starts = [*self._paragraphs.starts, len(source.text)]  # of the paragraphs, in the present text
        self._separate: frozenset[int] = frozenset()  # those that are known to read alone as in the whole

    def _reached(self, chain: Chain, section: _RememberingSection) -> None:
        self._poll()
        if self._paragraphs.all and chain.links and chain.links[0].place.path == self.source.path:
            fork = forked(section)
            fork.reached = None
            self._sections.append((self.source.offset(chain.line, 1), chain.section, fork))

    def preview(self, source: Source) -> "Analysis | None":
        """The findings after an edit within one paragraph of a long document, or None for any other edit.

        Only that paragraph is read and judged, so a whole analysis must follow: the edit may bear on others.
        """
        old, new = self.source.text, source.text
        if len(old) <= SHORT_TEXT or self.file.error:
            return None
        first = _shared_length(old, new)
        last = len(old) - _shared_length(old[first:][::-1], new[first:][::-1])
        # What is typed between two paragraphs may belong to either.
        numbers = range(bisect_left(self._starts, last) - 1, bisect_right(self._starts, first))
        previews = (self._with_paragraph(n, source) for n in numbers if 0 <= n < len(self._starts) - 1)
        return next(filter(None, previews), None)

    def _with_paragraph(self, number: int, source: Source) -> "Analysis | None":
        start, end, growth = *self._starts[number : number + 2], len(source.text) - len(self.source.text)
        inside = [finding for finding in self.findings if start <= finding.start < end]
        if number not in self._separate:
            alone = self._paragraph(number, self.source, start, end)
            if alone is None or _outline(alone) != _outline(inside):
                return None
        if (found := self._paragraph(number, source, start, end + growth)) is None:
            return None
        later = copy(self)
        later.source, later._separate = source, self._separate | {number}
        later._starts = [*self._starts[: number + 1], *(at + growth for at in self._starts[number + 1 :])]
        later.findings = [finding for finding in self.findings if finding.start < start] + found
        later.findings += [finding.moved(growth) for finding in self.findings if finding.start >= end]
        return later

    def _paragraph(self, number: int, source: Source, start: int, end: int) -> list[Finding] | None:
        with _previewing, file_allowance(), suppress(InputError, AllowanceSpent, RecursionError):
            with limited():
                chains = self._paragraphs.chains_in(number, source.whole().part(start, end))
            if chains is None:
                return None
            above = bisect_left(self._sections, self._paragraphs.starts[number], key=lambda entry: entry[0])
            section = _RememberingSection(self.memory, None, self._work, self.hint)
            if above and chains and self._sections[above - 1][1] == chains[0].section:
                section = forked(self._sections[above - 1][2])
            section.memory = Memory(self.memory, chains)
            for chain in chains:
                section.check(chain)
            return list(findings_of(section.chains, source))
        return None


def _outline(findings: Sequence[Finding]) -> list[object]:
    return [
        (start, end, diagnostic and diagnostic.code, step and step.decision.verdict)
        for start, end, diagnostic, step, *_ in findings
    ]


def _shared_length(first: str, second: str) -> int:
    """Of their common start."""
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: not first.startswith(second[:length]))
