"""What the typeset formats share: a document reduced to a few simple blocks, with mathematics as LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, assert_never

from symcausal.base.errors import Diagnostic
from symcausal.write.breaking import aligned_rows
from symcausal.write.document import (
    Banner,
    Block,
    Bullet,
    ByMedium,
    ChainEntry,
    Display,
    Document,
    Equations,
    Figure,
    FileTable,
    Fold,
    Grid,
    Grids,
    Line,
    Math,
    Notice,
    Paragraph,
    Remarks,
    Ruling,
    Stack,
    Title,
    Verbatim,
    formula,
    joined,
    parts_of,
)
from symcausal.write.latex import relation
from symcausal.write.latex_names import latex_text

_ROWS_OF_AN_ARRAY = 40  # which can't break across pages

_SIGNS = {" _||_ ": r"\perp\!\!\!\perp", " -> ": r"\to", " <- ": r"\leftarrow", " <-> ": r"\leftrightarrow"}
_SIGN = re.compile(f"({'|'.join(map(re.escape, _SIGNS))})")


class Aligned(NamedTuple):
    """Rows of `align*`."""

    rows: Sequence[str]


class Array(NamedTuple):
    columns: str
    rows: Sequence[str]  # the first is the heading

    def latex(self, row_break: str = r" \\ ") -> str:
        heading, *rows = self.rows
        body = f"{heading}{row_break}\\hline {row_break.join(rows)}"
        return rf"\begin{{array}}{{{self.columns}}} {body} \end{{array}}"


Simple = Paragraph | Title | Display | Verbatim | Aligned | Array | Bullet


def spelled_out(line: Line, escape: Callable[[str], str], inline: Callable[[str], str]) -> str:
    """Words escaped, with the signs that messages spell in ASCII set as mathematics."""
    pieces = []
    for part in parts_of(line):
        if isinstance(part, Math):
            pieces.append(inline(part.latex()))
        else:
            words = _SIGN.split(part)
            pieces += [f" {inline(_SIGNS[word])} " if word in _SIGNS else escape(word) for word in words]
    return "".join(pieces)


def in_math_mode(line: Line) -> str:
    parts = (part for part in parts_of(line) if part)
    return "".join(
        rf"\text{{{latex_text(part)}}}" if isinstance(part, str) else part.latex() for part in parts
    )


def _sentence(line: Line, end: str = ".") -> list[str | Math]:
    first, *rest = parts_of(line)
    return [first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest, end]


def _aligned(block: Equations, verdict: str = "proved") -> Aligned:
    rows = [(relation(row.sign, verdict), row.side, in_math_mode(row.reason)) for row in block.rows]
    return Aligned(aligned_rows(block.start, rows, block.names))


def simplified(document: Document) -> Iterator[Simple]:
    for block in document:
        yield from _simple(block)


def _simple(block: Block) -> Iterator[Simple]:
    match block:
        case Paragraph() | Title() | Display() | Verbatim() | Bullet():
            yield block
        case Remarks(lines):
            yield from [Paragraph(joined(" ", list(map(_sentence, lines))))] if lines else []
        case Equations():
            yield _aligned(block)
        case Grid(heading, rows, labels):
            cells = [" & ".join(cell.latex() for cell in row) for row in (heading, *rows)]
            for start in range(1, len(cells), _ROWS_OF_AN_ARRAY):
                columns = f"{'l' * labels}|{'c' * (len(heading) - labels)}"
                yield Array(columns, [cells[0], *cells[start : start + _ROWS_OF_AN_ARRAY]])
        case Grids(caption, grids):
            yield from simplified([Paragraph(_sentence(caption, ":" if grids else ".")), *grids])
        case Ruling():
            yield from _ruling(block)
        case Notice(_, found):
            yield _finding(found.place.where if found.place else None, found, ())
        case ChainEntry():
            yield from _chain(block)
        case Stack(blocks) | ByMedium(_, blocks):
            yield from simplified(blocks)
        case Banner() | FileTable() | Figure() | Fold():
            pass
        case _:
            assert_never(block)


def _ruling(block: Ruling) -> Iterator[Simple]:
    verdict, claim, remarks, evidence, proof, sequel = block
    if not claim.rows:
        yield Paragraph([formula(claim.start, claim.names), f" is {verdict}."])
    else:
        # A formula is wanted bare, to be pasted into a paper.
        yield from [] if verdict in ("identified", "also") else [Paragraph(f"{verdict.capitalize()}:")]
        yield _aligned(proof) if proof else _aligned(claim, verdict)
    yield from simplified([Remarks(remarks), *evidence, *sequel])


def _finding(where: str | None, found: Diagnostic, remarks: Sequence[Line]) -> Paragraph:
    headline = f"{where}, {found.message}" if where else found.message
    return Paragraph(_sentence(joined("; ", [headline, *found.lines, *remarks])))


def _chain(chain: ChainEntry) -> Iterator[Simple]:
    """Each stretch that could be read is one display, and what was found in it follows."""
    for _, run in groupby(chain.steps, lambda step: type(step.claim)):
        steps = list(run)
        links = [step.claim for step in steps if isinstance(step.claim, Equations)]
        if links:
            yield _aligned(links[0]._replace(rows=[row for link in links for row in link.rows]))
        for step in steps:
            if isinstance(step.claim, Math):
                yield Display(remarked(step.claim, f"({step.mark})"))
            if step.diagnostic:
                yield _finding(step.place.where, step.diagnostic, step.remarks)
            elif step.mark == "conditional" or step.claim is None:
                yield Paragraph(_sentence([f"{step.place.where}: ", *joined("; ", step.remarks)]))
            yield from simplified(step.evidence)


def remarked(claim: Math, remark: Line) -> Math:
    return Math(claim.plain, lambda: rf"{claim.latex()} \qquad {in_math_mode(remark)}") if remark else claim
