"""The lexeme, and the brackets in a row of them."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from symcausal.base.allowance import charge

OPERAND_ENDS = frozenset({"NAME", "NUMBER", "TEXT", "CLOSE", "END", "MARK", "POSTFIX"})
DEPTHS = {"OPEN": 1, "BEGIN": 1, "CLOSE": -1, "END": -1}
WIDE = 2
_KIND, _TEXT = attrgetter("type"), attrgetter("text")


class Lexeme:
    """`start` and `end` are offsets in the source; `first` and `last` count the formula's tokens."""

    __slots__ = (
        "columns",
        "end",
        "first",
        "font",
        "is_cut_short",
        "is_struck",
        "last",
        "space",
        "start",
        "text",
        "type",
    )
    # Lark asks a token for these when it reports an error.
    start_pos = end_pos = line = column = end_line = end_column = None

    def __init__(
        self,
        kind: str,
        text: str,
        start: int,
        end: int,
        font: str = "",
        first: int = 0,
        last: int = 0,
        space: int = 0,
        columns: int = 0,
    ) -> None:
        self.type = kind
        self.text = text
        self.start = start
        self.end = end
        self.font = font
        self.first = first
        self.last = last
        self.space = space  # before it: 1 for a space, and WIDE for a gap
        self.columns = columns  # the ampersands before it
        self.is_cut_short = False  # a decimal that dots follow
        self.is_struck = False

    def like(self, kind: str, text: str) -> "Lexeme":
        """Another lexeme at the same place."""
        return Lexeme(kind, text, self.start, self.end)

    @property
    def is_apart(self) -> bool:
        return self.space >= WIDE or self.columns > 0

    def __repr__(self) -> str:
        return f"{self.type}({self.text})"


def kinds_of(lexemes: Iterable[Lexeme]) -> Iterator[str]:
    return map(_KIND, lexemes)


def texts_of(lexemes: Iterable[Lexeme]) -> Iterator[str]:
    return map(_TEXT, lexemes)


def depth_change(lexeme: Lexeme) -> int:
    return DEPTHS.get(lexeme.type, 0)


def closer_of(lexemes: Sequence[Lexeme], position: int) -> int:
    """The position of the bracket that closes the one here, or the last position if none does."""
    depth, at = 0, len(lexemes) - 1
    for at in range(position, len(lexemes)):
        depth += DEPTHS.get(lexemes[at].type, 0)
        if depth <= 0:
            break
    if at - position > 16:
        charge((at - position) / 16)
    return at
