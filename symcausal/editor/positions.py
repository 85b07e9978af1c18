"""The protocol's positions. Only \\n, \\r\\n and \\r end a line, and a column counts units of an encoding."""

from lsprotocol import types

from symcausal.base.source import Source

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    """Of a text. `Source` drops a byte order mark, which the client still counts on the first line."""

    def __init__(self, source: Source, encoding: str, has_mark: bool = False) -> None:
        self._source, self._mark = source, "\ufeff" * has_mark
        self._codec, self._width = _UNITS[encoding]

    def position(self, offset: int) -> types.Position:
        place = self._source.place(offset, offset)
        before = self._mark * (place.line == 1) + place.source_line[: place.column - 1]
        return types.Position(place.line - 1, len(before.encode(self._codec, "surrogatepass")) // self._width)

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line or of the text stands for that end."""
        start = self._source.offset(position.line + 1, 1)
        mark = self._mark * (position.line == 0)
        line = mark + self._source.text[start : start + position.character].partition("\n")[0]
        before = line.encode(self._codec, "replace")[: position.character * self._width]
        return start + max(0, len(before.decode(self._codec, "ignore")) - len(mark))
