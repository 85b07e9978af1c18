"""What the typeset formats share: a document reduced to a few simple blocks, with mathematics as LaTeX."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, assert_never

from symcausal.base.errors import Diagnostic
from symcausal.write.abbreviations import abbreviated, defined_names
from symcausal.write.breaking import INDENT, broken
from symcausal.write.document import (
    Banner,
    Block,
    Bullet,
    ByMedium,
    ChainEntry,
    ChainRow,
    Display,
    Document,
    Equations,
    Figure,
    FileTable,
    Fold,
    Formulas,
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
    definition,
    formula,
    joined,
    parts_of,
)
from symcausal.write.latex import relation
from symcausal.write.latex_names import latex_text
from symcausal.write.widths import DEFAULT_WIDTH, TEXT, math_width

_ROWS_OF_AN_ARRAY = 40  # which can't break across pages
AFTER_DEFINITIONS = "we have"  # which goes on from the display before it
_GAP = 10.0  # points that LaTeX leaves between the columns of an alignment or an array

_SIGNS = {" _||_ ": r"\perp\!\!\!\perp", " -> ": r"\to", " <- ": r"\leftarrow", " <-> ": r"\leftrightarrow"}
_SIGN = re.compile(f"({'|'.join(map(re.escape, _SIGNS))})")


class Aligned(NamedTuple):
    """Rows of `align*`, and by the number of a row the reason that is too wide for a column of reasons."""

    rows: Sequence[str]
    tags: Mapping[int, Line] = {}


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


def continued(opening: str, lines: Sequence[str]) -> list[str]:
    return [opening + lines[0], *(f"&{INDENT} {line}" for line in lines[1:])]


def _aligned(block: Equations, width: float | None, verdict: str = "proved") -> Aligned:
    """The first side opens the first row, and reasons have a column, if the width allows."""
    room, on_paper = width or DEFAULT_WIDTH, width is not None
    first = formula(block.start, block.names).latex()
    signs = [relation(row.sign, verdict) for row in block.rows]
    sign_width = max((math_width(sign) + 6 for sign in signs), default=0)
    sides = [
        broken(formula(row.side, block.names).latex(), room - sign_width, on_paper) for row in block.rows
    ]
    reasons = [in_math_mode(row.reason) for row in block.rows]
    widest = sign_width + max((math_width(side[0]) if len(side) == 1 else room for side in sides), default=0)
    column = max((math_width(reason) + 2 * _GAP for reason in reasons if reason), default=0)
    is_inline = bool(sides) and math_width(first) + widest + column <= room
    has_column = not on_paper or max(widest, math_width(first) * (not is_inline)) + column <= room
    rows = [] if is_inline else continued("& ", broken(first, room, on_paper))
    tags = {}
    for sign, side, reason, row in zip(signs, sides, reasons, block.rows, strict=True):
        rows += continued(f"{'' if rows else first + ' '}&{sign} ", side)
        if reason and has_column:
            rows[-1] += f" && {reason}"
        elif reason:
            tags[len(rows) - 1] = row.reason
    return Aligned(rows, tags)


def _with_definitions(block: Equations, width: float | None, verdict: str = "proved") -> Iterator[Simple]:
    """A display, after the names that it uses."""
    parts, shorter = abbreviated(block, width) if width else ([], block)
    if named := [[definition(each, block.names)] for each in defined_names(block)]:
        yield Paragraph(["With ", *joined(" and ", named), " and" if parts else ","])
    elif parts:
        yield Paragraph("With")
    for each in parts:
        yield _aligned(Equations(each.call, [ChainRow("=", each.body)], block.names), width)
    yield from [Paragraph(AFTER_DEFINITIONS)] if parts else []
    yield _aligned(shorter, width, verdict)


def _listed(block: Formulas, width: float | None) -> Aligned:
    """One display, in which a comma ends each formula and a further row of one is indented."""
    rows = []
    for left, member in zip(reversed(range(len(block.members))), block.members, strict=True):
        latex = formula(member, block.names).latex() + ("," if left else ".")
        first, *others = broken(latex, width or DEFAULT_WIDTH, width is not None)
        # After the alignment's & a minus would be spaced as a subtraction.
        rows += continued("& ", ["{-}" + first[1:] if first.startswith("-") else first, *others])
    return Aligned(rows)


def _arrays(grid: Grid, width: float | None) -> Iterator[Simple]:
    """A table in pieces that fit the page. If not even one column of values fits, a list."""
    cells = [[cell.latex() for cell in row] for row in (grid.heading, *grid.rows)]
    widths = [max(math_width(cell, TEXT) for cell in column) + _GAP for column in zip(*cells, strict=True)]
    labels, room = list(range(grid.labels)), (width or float("inf")) - sum(widths[: grid.labels]) - 1
    if max(widths[grid.labels :], default=0) > room:
        for row in (grid.heading, *grid.rows):
            label, values = ([[cell] for cell in part] for part in (row[: grid.labels], row[grid.labels :]))
            yield Paragraph([*joined(", ", label), ": ", *joined(", ", values)])
        return
    groups: list[list[int]] = [[]]
    for column in range(grid.labels, len(widths)):
        groups += [[]] * (sum(widths[each] for each in (*groups[-1], column)) > room)
        groups[-1].append(column)
    for group in groups:
        heading, *rows = (" & ".join(row[column] for column in labels + group) for row in cells)
        for start in range(0, len(rows), _ROWS_OF_AN_ARRAY):
            yield Array(
                f"{'l' * grid.labels}|{'c' * len(group)}", [heading, *rows[start:][:_ROWS_OF_AN_ARRAY]]
            )


def simplified(document: Document, width: float | None = None) -> Iterator[Simple]:
    """`width` is a page's, in points. A screen has none, and scrolls where it must."""
    for block in document:
        yield from _simple(block, width)


def _simple(block: Block, width: float | None) -> Iterator[Simple]:
    match block:
        case Paragraph() | Title() | Display() | Verbatim() | Bullet():
            yield block
        case Remarks(lines):
            yield from [Paragraph(joined(" ", list(map(_sentence, lines))))] if lines else []
        case Equations():
            yield from _with_definitions(block, width)
        case Formulas():
            yield _listed(block, width)
        case Grid():
            yield from _arrays(block, width)
        case Grids(caption, grids):
            yield from simplified([Paragraph(_sentence(caption, ":" if grids else ".")), *grids], width)
        case Ruling():
            yield from _ruling(block, width)
        case Notice(_, found):
            yield _finding(found.place.where if found.place else None, found, ())
        case ChainEntry():
            yield from _chain(block, width)
        case Stack(blocks) | ByMedium(_, blocks):
            yield from simplified(blocks, width)
        case Banner() | FileTable() | Figure() | Fold():
            pass
        case _:
            assert_never(block)


def _ruling(block: Ruling, width: float | None) -> Iterator[Simple]:
    verdict, claim, remarks, evidence, proof, sequel = block
    if not claim.rows:
        yield Paragraph([formula(claim.start, claim.names), f" is {verdict}."])
    else:
        # A formula is wanted bare, to be pasted into a paper.
        yield from [] if verdict in ("identified", "also") else [Paragraph(f"{verdict.capitalize()}:")]
        if proof and proof.rows:
            yield from _with_definitions(proof, width)
        else:
            yield from _with_definitions(claim, width, verdict)
    yield from simplified([Remarks(remarks), *evidence, *sequel], width)


def _finding(where: str | None, found: Diagnostic, remarks: Sequence[Line]) -> Paragraph:
    headline = f"{where}, {found.message}" if where else found.message
    return Paragraph(_sentence(joined("; ", [headline, *found.lines, *remarks])))


def _chain(chain: ChainEntry, width: float | None) -> Iterator[Simple]:
    """Each stretch that could be read is one display, and what was found in it follows."""
    for _, run in groupby(chain.steps, lambda step: type(step.claim)):
        steps = list(run)
        links = [step.claim for step in steps if isinstance(step.claim, Equations)]
        if links:
            yield _aligned(links[0]._replace(rows=[row for link in links for row in link.rows]), width)
        for step in steps:
            if isinstance(step.claim, Math):
                yield Display(remarked(step.claim, f"({step.mark})"))
            if step.diagnostic:
                yield _finding(step.place.where, step.diagnostic, step.remarks)
            elif step.mark == "conditional" or step.claim is None:
                yield Paragraph(_sentence([f"{step.place.where}: ", *joined("; ", step.remarks)]))
            yield from simplified(step.evidence, width)


def remarked(claim: Math, remark: Line) -> Math:
    return Math(claim.plain, lambda: rf"{claim.latex()} \qquad {in_math_mode(remark)}") if remark else claim
