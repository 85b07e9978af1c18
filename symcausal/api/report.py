"""`check` and `check_file`."""

import re
from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple

from symcausal.api.graph import GraphLike
from symcausal.api.options import ModelLike, Texts, options_of
from symcausal.api.result import BAD_INPUT, OK, UNDECIDED, WRONG, Result
from symcausal.checker.chains import CheckedChain, check_chain
from symcausal.checker.claims import Unreadable
from symcausal.errors import InputError, printable
from symcausal.read.files import read_claims
from symcausal.read.problem import Options
from symcausal.read.source import Source
from symcausal.write.checked import chain_page, chain_record, chain_text, summary, tally
from symcausal.write.page import Aligned, Math, Page, Paragraph


class CheckedFile(NamedTuple):
    path: str
    chains: Sequence[CheckedChain] = ()
    error: InputError | None = None  # what kept the whole file from being checked

    @property
    def errors(self) -> list[InputError]:
        links = (link for checked in self.chains for link in checked.chain.links)
        return [self.error] if self.error else [link.error for link in links if isinstance(link, Unreadable)]


class Report(Result):
    """The verdict on every step of some worksheets."""

    def __init__(self, files: Sequence[CheckedFile]) -> None:
        self.files = files

    @property
    def steps(self) -> list[dict[str, Any]]:
        """Every checked step, as in `to_dict()`."""
        return [
            step for file in self.files for checked in file.chains for step in chain_record(checked)["steps"]
        ]

    @property
    def exit_status(self) -> int:
        counts = tally(checked for file in self.files for checked in file.chains)
        if any(file.errors for file in self.files):
            return BAD_INPUT
        if counts["refuted"] or counts["wrong reason"] or counts["unfinished chain"]:
            return WRONG
        return UNDECIDED if counts["undecided"] or not counts["proved"] else OK

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        files = [
            {"path": path, "derivations": list(map(chain_record, chains)), "error": error and error.to_dict()}
            for path, chains, error in self.files
        ]
        return {"files": files}

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        blocks = []
        for path, chains, error in self.files:
            blocks += (
                [f"error: {error}"]
                if error
                else [*map(chain_text, chains), f"{path}: {summary(tally(chains))}"]
            )
        return printable(re.sub(r"\n{3,}", "\n\n", "\n\n".join(blocks)).strip())

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        page: list[Paragraph | Aligned | Math] = []
        for path, chains, error in self.files:
            page += [block for checked in chains for block in chain_page(checked)]
            page.append(Paragraph([f"{path}: {error.message if error else summary(tally(chains))}."]))
        return page


def _check_source(source: Source, options: Options, keep_going: bool, hint: bool) -> CheckedFile:
    chains = read_claims(source, options).chains
    if not keep_going:
        for link in (link for chain in chains for link in chain.links if isinstance(link, Unreadable)):
            if not (hint and link.alone):
                raise link.error
    if hint:
        from symcausal.checker.hints import check_with_hints  # loads all of identification

        return CheckedFile(source.path, list(map(check_with_hints, chains)))
    return CheckedFile(source.path, list(map(check_chain, chains)))


def check_paths(paths: Sequence[str], options: Options, hint: bool = False) -> Report:
    """What the command does: a bad file or a bad line is reported, and the rest is still checked."""
    files = []
    for path in paths:
        try:
            files.append(_check_source(Source.read(path), options, keep_going=True, hint=hint))
        except InputError as error:
            files.append(CheckedFile(path, error=error))
    return Report(files)


def check(
    text: str,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
    keep_going: bool = False,
    hint: bool = False,
) -> Report:
    """Judge every step and claim of a worksheet.

    A line that can't be read raises `InputError`. With `keep_going` its steps are `unreadable` instead.
    `hint` adds a next step to each unfinished chain, and the nearest true line to each false step.

    >>> step = check("P(y|do(x)) = P(y|x)  by rule 3", graph="X -> Y").steps[0]
    >>> step["verdict"], step["reason"], step["rules"]
    ('proved', 'wrong', ['rule2'])
    """
    return Report(
        [_check_source(Source(text), options_of(graph, assume, let, binary, model), keep_going, hint)]
    )


def check_file(
    path: str | PathLike[str],
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
    keep_going: bool = False,
    hint: bool = False,
) -> Report:
    """`check`, on a file."""
    return Report(
        [_check_source(Source.read(path), options_of(graph, assume, let, binary, model), keep_going, hint)]
    )
