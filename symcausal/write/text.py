"""Documents as plain text."""

from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from typing import assert_never

from symcausal.base.errors import diagnostic, printable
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
    StepEntry,
    Title,
    Verbatim,
    formula,
    parts_of,
)

_REASON_COLUMN = 64  # a longer row doesn't push the other rows' reasons out


def as_text(document: Document) -> str:
    lines = "\n".join(_spaced(document)).split("\n")
    once = (line for is_filled, run in groupby(lines, bool) for line in (run if is_filled else [""]))
    return printable("\n".join(once).strip("\n"))


def plain_line(line: Line) -> str:
    return "".join(part if isinstance(part, str) else part.plain() for part in parts_of(line))


def _spaced(blocks: Document) -> list[str]:
    return [line for block in blocks for line in (*_lines(block), "")][:-1]


def _stacked(blocks: Document) -> list[str]:
    return [line for block in blocks for line in _lines(block)]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}".rstrip() for line in lines]


def _lines(block: Block) -> list[str]:
    match block:
        case Paragraph(line):
            return [plain_line(line)]
        case Remarks(lines) | Verbatim(lines):
            return list(map(plain_line, lines))
        case Title(text):
            return [text, "-" * len(text)]
        case Display(math):
            return [math.plain()]
        case Equations():
            return _equations(block)
        case Formulas(members, names):
            return _indented(formula(member, names).plain() for member in members)
        case Grid(heading, rows):
            return _columns([[cell.plain() for cell in row] for row in (heading, *rows)], "   ")
        case Grids(caption, grids):
            return [plain_line(caption) + ":" * bool(grids), *_indented(_grids(grids))]
        case FileTable(heading, rows):
            return _columns([heading, *rows], "  ")
        case Ruling(verdict, claim, remarks, evidence, proof, sequel):
            notes = _indented([*map(plain_line, remarks), *_stacked(evidence)]) + _stacked(sequel)
            return [
                f"{verdict}: {_equations(claim)[0]}",
                *notes,
                *(["", *_equations(proof)] if proof else []),
            ]
        case Notice():
            return ["", str(block.diagnostic), ""]
        case ChainEntry():
            return _chain(block)
        case Bullet(line, details, declarations):
            declared = [f"{'to declare it:' * (not at):14} {text}" for at, text in enumerate(declarations)]
            return [plain_line(line), *_indented([*map(plain_line, details), *declared])]
        case Stack(blocks) | ByMedium(blocks):
            return _stacked(blocks)
        case Banner() | Figure() | Fold():
            return []
        case _:
            assert_never(block)


def _columns(rows: Sequence[Sequence[str]], gap: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return [gap.join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _grids(grids: Sequence[Grid]) -> list[str]:
    """The tables of a model share their columns, and each heading stands out to the left."""
    rows = [
        ["  " * bool(position) + label.plain() + "  " * (not position), *(cell.plain() for cell in cells)]
        for grid in grids
        for position, (label, *cells) in enumerate((grid.heading, *grid.rows))
    ]
    return _columns(rows, "   ")


def _equations(block: Equations) -> list[str]:
    start = formula(block.start, block.names).plain()
    rows = [f"{row.sign} {formula(row.side, block.names).plain()}" for row in block.rows]
    if block.layout == "inline":
        return [" ".join([start, *rows])]
    widths = (len(row) for row in rows if block.layout == "columns" and len(row) + 2 <= _REASON_COLUMN)
    column = max(widths, default=0)
    reasons = (f"   by {plain_line(row.reason)}" if row.reason else "" for row in block.rows)
    return [start, *_indented(row.ljust(column) + reason for row, reason in zip(rows, reasons, strict=True))]


def _claim(claim: Equations | Math, is_whole: bool) -> str:
    if isinstance(claim, Math):
        return claim.plain()
    (row,) = claim.rows
    return _equations(claim)[0] if is_whole else f"{row.sign} {formula(row.side, claim.names).plain()}"


def _chain(chain: ChainEntry) -> list[str]:
    first, is_alone = chain.steps[0].claim, len(chain.steps) == 1
    lines = []
    if isinstance(first, Equations) and not is_alone:
        lines.append(f"{chain.start.where}: {formula(first.start, first.names).plain()}")
    return lines + [line for step in chain.steps for line in _step(step, is_alone, chain.is_excerpt)]


def _step(step: StepEntry, is_alone: bool, is_excerpt: bool) -> list[str]:
    notes = [*map(plain_line, step.remarks), *_stacked(step.evidence)]
    notes += [f"if that is meant: {declaration}" for declaration in step.declarations]
    if found := step.diagnostic:
        reading = [f"read as: {_claim(step.claim, True)}"] if step.claim and is_excerpt else []
        return ["", diagnostic(found.message, found.place, [*reading, *found.lines, *notes]), ""]
    if step.claim is None:
        return [f"{step.place.where}: {note}" for note in notes]
    return [f"{step.place.where}: {step.mark}  {_claim(step.claim, is_alone)}", *_indented(_indented(notes))]
