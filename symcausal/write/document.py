"""The document model. A view turns a result into these blocks, and a back end writes them in its format."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from symcausal.base.errors import Diagnostic, Place, listing
from symcausal.checker.claims import Shown
from symcausal.expr.definitions import NamedExpression
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, Independence
from symcausal.expr.printer import Printer, describe
from symcausal.graph.mixed import MixedGraph
from symcausal.write.latex import LatexPrinter
from symcausal.write.latex_names import latex_name
from symcausal.write.pictures.marks import NO_MARKS, Marks


class Extras(NamedTuple):
    """What a result writes only on request."""

    steps: bool = False
    witness: bool = False
    alternatives: bool = False


class Math(NamedTuple):
    """Mathematics that is printed only in the notation that the back end asks for."""

    plain: Callable[[], str]
    latex: Callable[[], str]


Line = str | Sequence[str | Math]
Member = Expr | Shown  # one side of a relation


def math(names: Names, write: Callable[[Printer], str]) -> Math:
    """The LaTeX is kept, since it is measured before it is set."""
    kept: list[str] = []

    def latex() -> str:
        if not kept:
            kept.append(write(LatexPrinter(names)))
        return kept[0]

    return Math(lambda: write(Printer(names)), latex)


def literal(text: str) -> Math:
    """A numeral, or other text that is its own LaTeX."""
    return Math(lambda: text, lambda: text)


def formula(side: Member, names: Names) -> Math:
    if isinstance(side, Shown):
        return Math(lambda: side.text, lambda: side.latex)
    return math(names, lambda printer: printer(side))


def variables(listed: Sequence[str]) -> str | Math:
    """Variables that a sentence names. A list that is cut short ends in words, and so stays text."""
    text = listing(listed)
    is_whole = text == ", ".join(listed)
    return Math(lambda: text, lambda: ", ".join(map(latex_name, listed))) if is_whole else text


def definition(named: NamedExpression, names: Names) -> Math:
    return math(
        names.changed(definitions=()), lambda printer: f"{printer(named.call)} = {printer(named.body)}"
    )


def statement(claim: Independence, names: Names) -> Math:
    return Math(lambda: describe(claim), lambda: LatexPrinter(names).condition(claim))


def parts_of(line: Line) -> Sequence[str | Math]:
    return [line] if isinstance(line, str) else line


def joined(separator: str, lines: Sequence[Line]) -> list[str | Math]:
    return [part for line in lines for part in (separator, *parts_of(line))][1:]


class Paragraph(NamedTuple):
    line: Line


class Remarks(NamedTuple):
    """Plain text gives each a line, and typeset formats make each a sentence."""

    lines: Sequence[Line]


class Title(NamedTuple):
    """Of one part of a report."""

    text: str


class Banner(NamedTuple):
    """What opens a file's report in HTML. Other formats close with its summary instead."""

    path: str
    summary: str
    anchor: str


class Display(NamedTuple):
    math: Math


class Verbatim(NamedTuple):
    """Lines whose breaks and indentation matter."""

    lines: Sequence[str]


class ChainRow(NamedTuple):
    sign: str  # in the plain syntax
    side: Member
    reason: Line = ""


class Equations(NamedTuple):
    """A chain. Plain text puts it on one line, or on a line a row with the reasons beside or in a column."""

    start: Member
    rows: Sequence[ChainRow]
    names: Names
    layout: Literal["inline", "rows", "columns"] = "inline"


class Formulas(NamedTuple):
    """A list of expressions, one under another."""

    members: Sequence[Member]
    names: Names


class Grid(NamedTuple):
    """Cells of mathematics under a heading. The first `labels` columns say what each row is about."""

    heading: Sequence[Math]
    rows: Sequence[Sequence[Math]]
    labels: int = 1


class Grids(NamedTuple):
    caption: Line
    grids: Sequence[Grid]


class FileTable(NamedTuple):
    """A table of words, with a row for each file. In HTML its first cell leads to that anchor."""

    heading: Sequence[str]
    rows: Sequence[Sequence[str]]
    anchors: Sequence[str]


class Figure(NamedTuple):
    """Only HTML draws it."""

    graph: MixedGraph
    caption: Line = ""
    marks: Marks = NO_MARKS


class Ruling(NamedTuple):
    """The answer to one question, with its remarks and evidence."""

    verdict: str
    claim: Equations
    remarks: Sequence[Line] = ()
    evidence: Sequence["Block"] = ()
    proof: Equations | None = None
    sequel: Sequence["Block"] = ()  # further answers, which plain text puts before a long proof


class Notice(NamedTuple):
    """A diagnostic that belongs to no single step. `mark` is its kind, as for a step."""

    mark: str
    diagnostic: Diagnostic


class StepEntry(NamedTuple):
    mark: str  # its verdict, or "wrong reason", "likely slip" or "error"
    place: Place
    claim: Equations | Math | None = None  # one row, or an independence
    diagnostic: Diagnostic | None = None
    remarks: Sequence[Line] = ()
    evidence: Sequence["Block"] = ()
    figures: Sequence[Figure] = ()
    cited: str | None = None
    declarations: Sequence[str] = ()  # of what it needs, for the reader to copy


class ChainEntry(NamedTuple):
    """Checked steps that follow each other. An excerpt is a step taken out of its chain."""

    start: Place
    steps: Sequence[StepEntry]
    is_excerpt: bool = False


class Bullet(NamedTuple):
    """One item of a list, with details under it, and lines for the reader to copy."""

    line: Line
    details: Sequence[Line] = ()
    declarations: Sequence[str] = ()


class Stack(NamedTuple):
    """Blocks that plain text sets with no blank line between them."""

    blocks: Sequence["Block"]


class Fold(NamedTuple):
    """Blocks that HTML shows on a click. Other formats leave them out, so they are made on demand."""

    label: str
    blocks: Callable[[], Sequence["Block"]]


class ByMedium(NamedTuple):
    """For the few things that plain text and typeset formats order or spell differently."""

    plain: Sequence["Block"] = ()
    typeset: Sequence["Block"] = ()


Block = (
    Paragraph
    | Remarks
    | Title
    | Banner
    | Display
    | Verbatim
    | Equations
    | Formulas
    | Grid
    | Grids
    | FileTable
    | Figure
    | Ruling
    | Notice
    | ChainEntry
    | Bullet
    | Stack
    | Fold
    | ByMedium
)
Document = Sequence[Block]
