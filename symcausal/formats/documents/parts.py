"""The regions of a document, which the scanner gives in order."""

from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.syntax.tex import Tokens

# The levels of headings. Sections of all sizes lie between 0 and 6.
FRAME, EXERCISE, ITEM = 7, 8, 9


class Formula(NamedTuple):
    text: Excerpt
    tokens: Tokens | InputError  # with macros expanded
    is_display: bool
    before: str  # the prose since the last formula
    lead: str  # all the text just before
    after: Excerpt
    is_plain: bool = False  # typed in Markdown with no dollars, so TeX's rules for scripts don't apply


class Comment(NamedTuple):
    """Worksheet text, from a comment that starts with `symcausal`."""

    text: Excerpt


class Drawing(NamedTuple):
    """The code of a picture, with macros expanded. The kind `picture` is one that can't be looked into."""

    text: Excerpt
    kind: str
    styles: tuple[str, ...] = ()  # the arguments of each \tikzset in force


class Heading(NamedTuple):
    """The start of a section, an exercise or a solution's part. A smaller level is a larger division."""

    text: Excerpt
    level: int


class Prose(NamedTuple):
    """A paragraph or list item of running text, without comments. Its inline formulas are parts too."""

    text: Excerpt


class Cell(NamedTuple):
    text: Excerpt
    tokens: Tokens  # with macros expanded


class TextTable(NamedTuple):
    """A `tabular` or a Markdown table, before the formulas in its cells, which are parts too."""

    text: Excerpt
    rows: list[list[Cell]]


Part = Formula | Comment | Drawing | Heading | Prose | TextTable
