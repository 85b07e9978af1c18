"""The claims in a file of any kind that `check` reads."""

import re
from pathlib import PurePath
from typing import TYPE_CHECKING

from symcausal.base.source import Source
from symcausal.checker.claims import Reading
from symcausal.read.allowance import reading_allowance
from symcausal.read.problem import Options
from symcausal.read.scene import Scene
from symcausal.read.worksheet import worksheet_chains

if TYPE_CHECKING:
    from symcausal.read.documents.chains import Watcher

_KINDS = {
    ".causal": "worksheet",
    **dict.fromkeys((".tex", ".ltx"), "latex"),
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd"), "markdown"),
    ".ipynb": "notebook",
}
SUFFIXES = (*_KINDS, ".Rmd")

_LATEX = re.compile(r"(?m)^[ \t]*(\\(documentclass|begin\{document\}|(sub)*section)|%+[ \t]*symcausal)")
_DISPLAY = re.compile(
    r"(?m)^[^#\n]*?(\$\$|\\\[|\\begin\{(align|equation|eqnarray|gather|multline)|<!--\s*symcausal"
    r"|[a-zA-Z]{2}[:,]? (\$[^$\n]+\$|\\\())|^```(math|causal)"
)
_WORKSHEET = re.compile(
    r"(?mi)^[ \t]*((graph|assume|given|query)[ \t]*:|(let|values) [^$\n]*[=:][^$\n]*$|=.*\sby )"
)


def kind_of(source: Source) -> str:
    """The suffix decides. Text with no known suffix is a worksheet, unless it is plainly a document."""
    if kind := _KINDS.get(PurePath(source.path).suffix.lower()):
        return kind
    if _LATEX.search(source.text):
        return "latex"
    if "$" not in source.text and "\\" not in source.text and "```" not in source.text:
        return "worksheet"
    is_marked = "symcausal" in source.text or "```" in source.text
    return (
        "markdown"
        if _DISPLAY.search(source.text) and (is_marked or not _WORKSHEET.search(source.text))
        else "worksheet"
    )


def read_claims(source: Source, options: Options, watcher: "Watcher | None" = None) -> Reading:
    with reading_allowance([source], "split it into files") as allowance:
        reading = _read(source, options, watcher)
        if reading.is_document:
            allowance.add_for_document(sum(len(chain.links) for chain in reading.chains))
        return reading._replace(work_left=allowance.left)


def _read(source: Source, options: Options, watcher: "Watcher | None") -> Reading:
    kind = kind_of(source)
    if kind == "worksheet":
        scene = Scene(options)
        chains = worksheet_chains(source, scene)
        taken = (note for chain in chains if chain.knowledge for note in chain.knowledge.notes)
        return Reading(chains, notes=list(dict.fromkeys([*scene.notes, *taken])))
    from symcausal.read.documents.chains import read_document  # a worksheet needs none of it

    return read_document(source, options, kind, watcher)
