"""LaTeX's commands in a formula: fonts, accents, words, spacing, annotations and environments."""

import re
from itertools import pairwise, takewhile

from symcausal.syntax import commands
from symcausal.syntax.commands import SIGNS
from symcausal.syntax.lexemes import WIDE, Lexeme
from symcausal.syntax.scanner import Scanner

_LENGTH = re.compile(r"\s*-?[0-9.]+\s*(pt|em|ex|mm|cm|in|mu|px)\s*")


class CommandScanner(Scanner):
    def past_options(self, position: int, end: int, is_length: bool = False) -> int:
        position += self.at(position, end) == "*"
        start = self.solid(position, end)
        near = self.texts[start : min(start + 30, end)]
        if near[:1] == ["["] and "]" in near:
            close = near.index("]")
            if not is_length or _LENGTH.fullmatch("".join(near[1:close])):
                return start + close + 1
        return position

    def command(self, name: str, at: int, end: int, font: str) -> int:
        position = at + 1
        if name in commands.SILENT:
            return position
        if name in commands.SPACES:
            self.thin_space()
        elif name in commands.GAPS:
            self.space = WIDE
        elif name in commands.SIZED_BRACKETS and self.at(self.solid(position, end), end) in ("(", "["):
            pass
        elif name in commands.SIZES:
            return (
                self.solid(position, end) + 1 if self.at(self.solid(position, end), end) == "." else position
            )
        elif name == "\\\\" and "".join(self.texts[position : position + 6]).startswith(("begin{", "end{")):
            # Markdown's escape of the backslash, which some sites take away again.
            command = r"\end" if self.texts[position][0] == "e" else r"\begin"
            return self.environment(command, self.texts.index("{", position) - 1, end)
        elif name in commands.ROW_ENDS:
            self.add("ROW", "", at)
            return self.past_options(position, end, is_length=True)
        elif name in commands.FONTS:
            position += name == r"\operatorname" and self.at(position, end) == "*"
            return self.argument(position, end, commands.FONTS[name] or font, is_enclosed=False)
        elif name in commands.ACCENTS:
            self.add("ACCENT", commands.ACCENTS[name], at)
            return self.argument(position, end, font)
        elif name in commands.FRACTIONS:
            self.add("FRACTION", commands.FRACTIONS[name], at)
            return self.argument(self.argument(position, end, font), end, font)
        elif name in (r"\iint", r"\iiint"):
            for _ in range(name.count("i")):
                self.add("SYMBOL", "∫", at)
        elif name == r"\_":
            return self.script(at, end, font)
        elif name in commands.KERNS:
            lengths = (
                size for size in range(12, 0, -1) if self.is_length(position, min(position + size, end))
            )
            return position + next(lengths, 0)
        else:
            return self.layout(name, at, end, font)
        return position

    def is_length(self, first: int, last: int) -> bool:
        return _LENGTH.fullmatch("".join(self.texts[first:last])) is not None

    def layout(self, name: str, at: int, end: int, font: str) -> int:
        """The commands that take an argument to decorate, annotate or arrange it."""
        position, count = at + 1, len(self.lexemes)
        if name in commands.DECORATIONS:
            self.space = WIDE if name == r"\hspace" else self.space
            if name.endswith("intertext"):
                self.add("ROW", "", at)
            position = self.past_options(position, end)
            return position if name == r"\bbox" else self.span(position, end)[2]
        if name in commands.TEXTS or name in (r"\tag", r"\eqno", r"\xlongequal"):
            return self.words(name, at, end, font)
        if name in commands.BRACES:
            position = self.argument(position, end, font, is_enclosed=False)
            label = self.solid(position, end)
            return self.span(label + 1, end)[2] if self.at(label, end) in ("_", "^") else position
        if name in commands.STACKED:
            return self.stacked(at, end, font)
        if name in commands.STRIKES or name in (r"\not", r"\centernot", r"\substack"):
            position = self.argument(position, end, font, is_enclosed=False)
            inside = self.lexemes[count:]
            if name == r"\substack":
                for row_end in (lexeme for lexeme in inside if lexeme.type == "ROW"):
                    row_end.type, row_end.text = "COMMA", ","
                self.lexemes[count:] = [
                    lexeme
                    for lexeme, before in zip(inside, [None, *inside], strict=False)
                    if not (before and before.type in ("COMMA", "COLON") and lexeme.type == "COMMA")
                ]
            elif len(inside) == 1 and inside[0].text in commands.NEGATED:
                inside[0].text = commands.NEGATED[inside[0].text]
            elif name in commands.STRIKES and not self.is_reduced(inside, position, end):
                for lexeme in inside:
                    lexeme.is_struck = True
            elif inside:
                self.lexemes.insert(count, Lexeme("UNKNOWN", name, self.offsets[at], inside[0].start))
            else:  # \not\!\perp
                self.add("NOT", "~", at)
            return position
        if name in (r"\begin", r"\end"):
            return self.environment(name, at, end)
        self.add("PICTURE" if name == r"\includegraphics" else "NAME", name, at, font="unknown")
        while (start := self.solid(position, end)) < end and start in self.partners:
            position = self.argument(position, end, font)
        return position

    def words(self, name: str, at: int, end: int, font: str) -> int:
        first, last, position = self.span(self.past_options(at + 1, end, is_length=True), end)
        pieces = (text for text in self.texts[first:last] if text not in ("{", "}", "$"))
        words = " ".join("".join(map(_as_text, pieces)).split())
        if name not in commands.TEXTS:
            self.add("NOTE" if name == r"\xlongequal" else "TAG", words, at, position - 1)
            if name == r"\xlongequal":
                self.add("RELATION", "=", at)
        elif words == "%" or (
            words in SIGNS and not words.isalpha() and self.texts[first:last].count(words) == 1
        ):
            self.sign(*SIGNS[words], at, position - 1)
        elif words:
            if words[0] in "+×" and words[1:]:  # an operator that was typed with its operand
                self.sign(*SIGNS[words[0]], at, at)
                words = words[1:].lstrip()
            self.space = self.space or int(self.texts[first].isspace())
            self.add("TEXT", words, at, position - 1, "bold" if font == "bold" else "text")
            self.space = int(self.texts[last - 1].isspace())
        else:
            self.thin_space()
        return position

    def stacked(self, at: int, end: int, font: str) -> int:
        first, last, position = self.span(at + 1, end)
        note = self.add("NOTE", "".join(self.texts[first:last]).strip(), at, position - 1)
        count = len(self.lexemes)
        position = self.argument(position, end, font, is_enclosed=False)
        base = self.lexemes[count:]
        is_extreme = len(base) == 2 and base[0].text == "arg"
        if (len(base) == 1 or is_extreme) and base[-1].type in ("SYMBOL", "NAME", "TEXT"):
            self.lexemes.remove(note)
            self.add("SUB" if self.texts[at] == r"\underset" else "SUP", "_", at)
            self.enclosed(first, last, font)
        elif not (base and base[0].type in ("RELATION", "PERP", "IMPLIES")):
            note.type, note.text = "UNKNOWN", self.texts[at]
        return position

    def is_reduced(self, struck: list[Lexeme], after: int, end: int) -> bool:
        """Whether a struck number has a script, which is what is left of it and no power."""
        return [lexeme.type for lexeme in struck] == ["NUMBER"] and self.at(after, end) in ("^", "_")

    def environment(self, command: str, at: int, end: int) -> int:
        first, last, position = self.span(at + 1, end)
        name = "".join(self.texts[first:last]).rstrip("*")
        is_in_bracket = command == r"\begin" and name == "array" and self.previous == "OPEN"
        if name in commands.ROW_ENVIRONMENTS and not (is_in_bracket and self.has_cells(position, end)):
            if command == r"\end":
                self.space = WIDE
                return position
            if "".join(self.texts[position : position + 3]) in ("[t]", "[b]", "[c]"):
                position += 3
            return self.span(position, end)[2] if name in commands.WITH_COLUMNS else position
        depth = int(command == r"\begin")
        while depth and position < end:
            depth += (self.texts[position] == r"\begin") - (self.texts[position] == r"\end")
            position = position + 1 if depth else self.span(position + 1, end)[2]
        self.add("ARRAY", name, at, position - 1)
        return position

    def has_cells(self, position: int, end: int) -> bool:
        """Whether the array that starts here has several columns, and they aren't aligned at an
        equals sign.
        """
        inside = takewhile(lambda text: text != r"\end", self.texts[position:end])
        solid = [text for text in inside if not text.isspace()]
        return "&" in solid and not any({*pair} == {"&", "="} for pair in pairwise(solid))


def _as_text(token: str) -> str:
    """What a token prints in text mode."""
    if token == "~" or token in commands.SPACES or token in commands.GAPS:
        return " "
    if token[0] != "\\" or len(token) == 1:
        return token
    if token in commands.TEXT_CHARACTERS or len(token) == 2:
        return commands.TEXT_CHARACTERS.get(token, token[1])
    return f" {SIGNS[token][1]} " if token in SIGNS else ""
