"""The lexeme, and the brackets in a row of them."""

from collections.abc import Sequence

OPERAND_ENDS = frozenset({"NAME", "NUMBER", "TEXT", "CLOSE", "END", "MARK", "POSTFIX"})
WIDE = 2


class Lexeme:
    """`start` and `end` are offsets in the source; `first` and `last` count the formula's tokens."""

    __slots__ = ("columns", "end", "first", "font", "is_struck", "last", "space", "start", "text", "type")
    # Lark asks a token for these when it reports an error.
    start_pos = end_pos = line = column = end_line = end_column = None

    def __init__(self, kind: str, text: str, start: int, end: int, font: str = "") -> None:
        self.type, self.text, self.start, self.end, self.font = kind, text, start, end, font
        self.first = self.last = 0
        self.space = 0  # before it: 1 for a space, and WIDE for a gap
        self.columns = 0  # the ampersands before it
        self.is_struck = False

    def like(self, kind: str, text: str) -> "Lexeme":
        """Another lexeme at the same place."""
        return Lexeme(kind, text, self.start, self.end)

    @property
    def is_apart(self) -> bool:
        return self.space >= WIDE or self.columns > 0

    def __repr__(self) -> str:
        return f"{self.type}({self.text})"


def depth_change(lexeme: Lexeme) -> int:
    return (lexeme.type in ("OPEN", "BEGIN")) - (lexeme.type in ("CLOSE", "END"))


def closer_of(lexemes: Sequence[Lexeme], position: int) -> int:
    """The position of the bracket that closes the one here, or the last position if none does."""
    depth = 0
    for at in range(position, len(lexemes)):
        depth += depth_change(lexemes[at])
        if depth <= 0:
            return at
    return len(lexemes) - 1
