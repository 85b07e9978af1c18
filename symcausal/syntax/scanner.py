"""A formula's tokens and the lexemes made of them so far, with TeX's rules for arguments."""

from abc import ABC, abstractmethod

from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.syntax import commands
from symcausal.syntax.lexemes import OPERAND_ENDS, WIDE, Lexeme


class Scanner(ABC):
    """Positions count tokens, and `end` is that of the group being read."""

    def __init__(self, texts: list[str], offsets: list[int], source: Source, is_latex: bool) -> None:
        self.source, self.is_latex = source, is_latex
        self.texts, self.offsets = texts, offsets
        self.lexemes: list[Lexeme] = []
        self.space = self.columns = self.thin_spaces = 0
        self.depth = self.brackets = 0  # of groups, and of brackets and scripts
        self.partners: dict[int, int] = {}
        opened = []
        for position, text in enumerate(self.texts) if "{" in self.texts else ():
            if text == "{":
                opened.append(position)
            elif text == "}" and opened:
                self.partners[opened.pop()] = position

    @abstractmethod
    def run(self, position: int, end: int, font: str) -> None: ...

    @abstractmethod
    def script(self, position: int, end: int, font: str) -> int: ...

    def add(self, kind: str, text: str, first: int, last: int | None = None, font: str = "") -> Lexeme:
        last = first if last is None else last
        end = self.offsets[last] + len(self.texts[last])
        lexeme = Lexeme(kind, text, self.offsets[first], end, font, first, last, self.space, self.columns)
        self.space = self.columns = self.thin_spaces = 0
        if kind == "OPEN":
            self.brackets += 1
        elif kind == "CLOSE":
            self.brackets -= 1
        self.lexemes.append(lexeme)
        return lexeme

    @property
    def previous(self) -> str:
        return self.lexemes[-1].type if self.lexemes else ""

    def solid(self, position: int, end: int) -> int:
        while position < end and self.texts[position].isspace():
            position += 1
        return position

    def at(self, position: int, end: int) -> str:
        return self.texts[position] if position < end else ""

    def sign(self, kind: str, text: str, first: int, last: int, font: str = "") -> None:
        before = self.lexemes[-1] if self.lexemes else None
        if text in ("sim", "!") and self.previous not in OPERAND_ENDS:
            kind, text = "NOT", "~"
        if before and kind == "PERP" and before.type == "PERP":
            before.last = last  # the doubled sign
        elif before and kind == "PERP" and before.text in ("~", "!"):
            before.type, before.text = "PERP", "not _||_"
        elif before and text == "=" and before.text == ":":
            before.type, before.text = "RELATION", ":="
        else:
            self.add(kind, text, first, last, "operator" if kind == "NAME" and len(text) > 1 else font)

    def thin_space(self) -> None:
        self.thin_spaces += 1
        self.space = max(self.space, min(self.thin_spaces, WIDE))

    def span(self, position: int, end: int) -> tuple[int, int, int]:
        """Where the next argument starts and ends, and what follows it."""
        position = self.solid(position, end)
        if position < end and position in self.partners:
            return position + 1, self.partners[position], self.partners[position] + 1
        if position >= end:
            owner = next(at for at in range(end - 1, -1, -1) if not self.texts[at].isspace())
            at = self.offsets[owner]
            place = self.source.place(at, at + len(self.texts[owner]))
            raise InputError(f"{self.texts[owner]} lacks an argument", place)
        text = self.texts[position]
        if (text in commands.TEXTS or text in commands.FONTS or text in commands.ACCENTS) and (
            self.at(self.solid(position + 1, end), end) not in commands.FONTS.keys() | commands.ACCENTS.keys()
        ):
            after = self.span(position + 1, end)[2]
            return position, after, after
        after = self.past_arguments(position, end) if text[0] == "\\" else position + 1
        return position, after, after

    def past_arguments(self, command: int, end: int) -> int:
        """The end of a command that is itself an argument, as the fraction of `x^\\frac{1}{2}` is."""
        name, after = self.texts[command], command + 1
        needed = 2 if name in commands.FRACTIONS else int(name == r"\sqrt")
        while needed > 0 and (start := self.solid(after, end)) < end:
            text = self.texts[start]
            needed -= len(text) if text.isalnum() else 1
            after = self.partners.get(start, start) + 1
        is_macro = after == command + 1 and name[1:].isalpha() and name not in commands.SIGNS
        while is_macro and (start := self.solid(after, end)) < end and start in self.partners:
            after = self.partners[start] + 1
        return min(after, end)

    def argument(self, position: int, end: int, font: str, is_enclosed: bool = True) -> int:
        first, last, after = self.span(position, end)
        text = self.texts[first] if first < last else ""
        is_split = after == last == first + 1 and len(text) > 1 and text.isalnum()
        if is_split:  # one character of a run, as in \frac12
            self.texts[first] = text[0]
        (self.enclosed if is_enclosed else self.run)(first, last, font)
        if is_split:
            self.texts[first], self.offsets[first] = text[1:], self.offsets[first] + 1
        return first if is_split else after

    def enclosed(self, first: int, last: int, font: str) -> int:
        self.add("BEGIN", "", first - 1)
        self.run(first, last, font)
        is_closed = last < len(self.texts) and self.texts[last] in ("}", ">")
        self.add("END", "", last if is_closed else last - 1)
        return last
