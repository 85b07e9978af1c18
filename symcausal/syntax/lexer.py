"""A formula's lexemes, plain or LaTeX. Decoration is left behind here, and nothing later looks at text."""

import re
import unicodedata
from decimal import Decimal
from itertools import pairwise, takewhile

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.syntax import commands
from symcausal.syntax.commands import LIGATURES, SIGNS
from symcausal.syntax.lexemes import OPERAND_ENDS, WIDE, Lexeme
from symcausal.syntax.tex import Tokens

# As TeX's tokens, but with a run of letters, a numeral or a quoted name in one piece.
_TOKEN = re.compile(r'[a-zA-Z]+|[0-9]+|\s+|\\[a-zA-Z]+|\\.|"(?:[^"\n]|"")+"|.', re.S)
_LENGTH = re.compile(r"\s*-?[0-9.]+\s*(pt|em|ex|mm|cm|in|mu|px)\s*")
_CLOSING = frozenset({"CLOSE", "END", "BAR", "COMMA"})
_SCRIPT_DIGITS = {
    **{digit: ("SUB", str(value)) for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: ("SUP", str(value)) for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}
_LIGATURE_STARTS = frozenset(text[0] for text in LIGATURES)
_REPEATS = 12  # of the digits under a bar, which then stand for a number that is cut short
_SIMPLE = {text: SIGNS[text] for text in "()[]|,+/"}


def lex_text(text: Excerpt) -> list[Lexeme]:
    """Text is LaTeX if it has a command or a dollar. There braces only group, and `~` is a space."""
    if len(text.text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(f"longer than {limits.EXPRESSION_CHARACTERS:,} characters", text.place())
    offsets = text.offsets
    tokens = [(match[0], offsets[match.start()]) for match in _TOKEN.finditer(text.text)]
    is_latex = ("\\" in text.text or "$" in text.text) and any(token[0] in "\\$" for token, _ in tokens)
    lexemes = [lexeme for lexeme in lex(tokens, text.source, is_latex) if lexeme.type != "ROW"]
    while is_latex and lexemes and lexemes[-1].type in ("STOP", "COMMA"):
        lexemes.pop()
    return lexemes


def lex(tokens: Tokens, source: Source, is_latex: bool = True) -> list[Lexeme]:
    lexer = _Lexer(tokens, source, is_latex)
    lexer.run(0, len(tokens), "")
    return lexer.finished()


class _Lexer:
    def __init__(self, tokens: Tokens, source: Source, is_latex: bool) -> None:
        self.source, self.is_latex = source, is_latex
        self.texts = [text for text, _ in tokens]
        self.offsets = [offset for _, offset in tokens]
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

    def add(self, kind: str, text: str, first: int, last: int | None = None, font: str = "") -> Lexeme:
        last = first if last is None else last
        lexeme = Lexeme(kind, text, self.offsets[first], self.offsets[last] + len(self.texts[last]), font)
        lexeme.first, lexeme.last, lexeme.space, lexeme.columns = first, last, self.space, self.columns
        self.space = self.columns = self.thin_spaces = 0
        self.brackets += (kind == "OPEN") - (kind == "CLOSE")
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

    def run(self, position: int, end: int, font: str) -> None:
        """Lex one group."""
        self.depth += 1
        if self.depth > limits.NESTING:
            at = self.offsets[position - 1]
            raise InputError(f"nested more than {limits.NESTING} deep", self.source.place(at, at + 1))
        texts, count, is_fraction = self.texts, len(self.lexemes), False
        while position < end:
            text = texts[position]
            if text in _SIMPLE:
                self.add(*_SIMPLE[text], position)
                position += 1
            elif text.isspace() and text != "\xa0":
                self.space = self.space or 1
                position += 1
            elif text[0].isalpha() and text not in SIGNS:
                position = self.name(position, end, font)
            elif text in commands.FONT_SWITCHES:
                font, position = commands.FONT_SWITCHES[text], position + 1
            elif text in commands.INFIX_FRACTIONS and not is_fraction:
                top, self.lexemes[count:] = self.lexemes[count:], []
                self.add("FRACTION", commands.INFIX_FRACTIONS[text], position)
                self.add("BEGIN", "", position)
                self.lexemes += top
                self.add("END", "", position)
                self.add("BEGIN", "", position)
                is_fraction, position = True, position + 1
            elif text[0] == "\\" and text not in SIGNS:
                position = self.command(text, position, end, font)
            else:
                position = self.character(text, position, end, font)
        if is_fraction:
            self.add("END", "", end - 1)
        self.depth -= 1

    def name(self, position: int, end: int, font: str) -> int:
        last = position
        while last + 1 < end and _continues_name(self.texts[last + 1]):
            if self.texts[last + 1] == r"\_" and last == position and len(self.texts[last]) == 1 and not font:
                break  # Markdown's escape of a subscript
            last += 1
        word = self.texts[position] if last == position else "".join(self.texts[position : last + 1])
        if not word.isascii() or "\\" in word:
            style = unicodedata.name(word[0], "")
            font = next((name for name in ("bold", "script", "double") if name.upper() in style), font)
            word = unicodedata.normalize("NFKC", word.replace("\\_", "_"))
        following = self.at(last + 1, end)
        if following == "_" and word.lower() in commands.OPERATORS and not font:
            self.add("SYMBOL", commands.OPERATORS[word.lower()], position, last)
        elif word in commands.WORDS and (following.isspace() or following in commands.SPACES):
            self.add(*commands.WORDS[word], position, last)
        elif word == "in" and self.brackets and self.at(self.solid(last + 1, end), end) == "{":
            self.add("RELATION", word, position, last)
        elif word == "o" and self.lexemes and self.lexemes[-1].text == "d" and following in ("(", r"\left"):
            self.lexemes[-1].text = "do"  # as programs that read pictures of formulas write it
        elif unicodedata.east_asian_width(word[0]) == "W" and self.is_latex:
            self.add("TEXT", word, position, last, "text")  # these need no \text to be words
        else:
            self.add("NAME", word, position, last, font)
        return last + 1

    def number(self, position: int, end: int) -> int:
        def digits(start: int) -> int:
            while start < end and self.texts[start].isdigit() and self.texts[start].isascii():
                start += 1
            return start

        stop = digits(position)
        text = "".join(self.texts[position:stop])
        while (
            text
            and self.at(stop, end) == r"\,"
            and len("".join(self.texts[stop + 1 : digits(stop + 1)])) == 3
        ):
            text, stop = text + "".join(self.texts[stop + 1 : digits(stop + 1)]), digits(stop + 1)  # 10 000
        while not self.brackets and text and len(text) < limits.NUMBER_DIGITS:
            width = 3 if self.texts[stop : stop + 3] == ["{", ",", "}"] else int(self.at(stop, end) == ",")
            group = "".join(self.texts[stop + width : digits(stop + width)]) if width else ""
            if not group or (text != "0" and (len(group) != 3 or "." in text)):
                break
            text, stop = text + "." * (text == "0") + group, digits(stop + width)  # 1,000 or 0,5
        if self.at(stop, end) == "." and digits(stop + 1) > stop + 1 and "." not in text:
            text, stop = text + "".join(self.texts[stop : digits(stop + 1)]), digits(stop + 1)
        bar = stop + (self.at(stop, end) == "." and "." not in text)
        if self.at(bar, end) in (r"\overline", r"\bar") and (bar > stop or "." in text):
            first, last, after = self.span(bar + 1, end)
            if last > first and digits(first) >= last:  # digits that repeat
                text, stop = text + "." * (bar > stop) + "".join(self.texts[first:last]) * _REPEATS, after
        if len(text) > limits.NUMBER_DIGITS:
            at = self.offsets[position]
            raise InputError(
                f"more than {limits.NUMBER_DIGITS:,} digits", self.source.place(at, at + len(text))
            )
        if self.at(stop, end) in ("e", "E"):
            power = stop + 1 + (self.at(stop + 1, end) in ("-", "+"))
            if 0 < len("".join(self.texts[power : digits(power)])) <= 3:
                text = f"{Decimal(text + ''.join(self.texts[stop : digits(power)])):f}"
                stop = digits(power)
        self.add("NUMBER", text, position, stop - 1)
        return stop

    def character(self, text: str, position: int, end: int, font: str) -> int:
        if text in _LIGATURE_STARTS:
            for size in (4, 3, 2):
                ligature = "".join(self.texts[position : min(position + size, end)])
                if (
                    len(ligature) == size
                    and ligature in LIGATURES
                    and not self.is_less_than(ligature, position)
                ):
                    self.sign(*LIGATURES[ligature], position, position + size - 1)
                    is_power = ligature == "**"
                    return self.script_argument(position + size, end, font) if is_power else position + size
        if text.isascii() and (text.isdigit() or (text == "." and "0" <= self.at(position + 1, end) <= "9")):
            return self.number(position, end)
        if text in ("_", "^"):
            return self.script(position, end, font)
        if text == "{" and self.is_latex and position in self.partners:
            self.run(position + 1, self.partners[position], font)
            return self.partners[position] + 1
        if text in ("{", "}"):
            self.add("OPEN" if text == "{" else "CLOSE", text, position)
        elif text == "&":
            self.columns += 1
            if self.brackets and not self.is_latex:
                self.add("AND", "and", position)
        elif text == "~" and not (self.is_latex and (self.previous != "OPEN" or self.space)):
            self.sign("RELATION", "sim", position, position)
        elif text in ("~", "\xa0"):
            self.thin_space()
        elif text in SIGNS:
            self.sign(*SIGNS[text], position, position, font)
            if SIGNS[text][1] in ("sqrt", "exp", "log", "ln") and self.is_latex:
                return self.operand(position + 1, end, font)
            if text in "Σ∑" and not self.is_latex and self.at(position + 1, end).isalpha():  # Σz P(z)
                self.add("SUB", "_", position)
                return self.script_argument(position + 1, end, font)
        elif text in _SCRIPT_DIGITS:
            self.script_digit(position)
        elif text[0] == '"' and len(text) > 1:
            self.add("NAME", text[1:-1].replace('""', '"'), position, font="quoted")
        elif text == "\u0338" and self.lexemes and self.lexemes[-1].text in commands.NEGATED:
            self.lexemes[-1].text = commands.NEGATED[self.lexemes[-1].text]
        elif text not in commands.SILENT:
            self.add("UNKNOWN", text, position)
        return position + 1

    def operand(self, position: int, end: int, font: str) -> int:
        """Braces after a root or a logarithm are its brackets. The degree of a root is not read."""
        start = self.solid(position, end)
        if self.texts[position - 1] == r"\sqrt" and self.at(start, end) == "[":
            self.add("UNKNOWN", r"\sqrt[", start)
        if start >= end or start not in self.partners:
            return position
        self.add("OPEN", "(", start)
        self.run(start + 1, self.partners[start], font)
        self.add("CLOSE", ")", self.partners[start])
        return self.partners[start] + 1

    def is_less_than(self, ligature: str, position: int) -> bool:
        """`X<-1` compares with a negative number."""
        return ligature == "<-" and self.at(position + 2, len(self.texts)).isdigit()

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

    def script_digit(self, position: int) -> None:
        kind, digit = _SCRIPT_DIGITS[self.texts[position]]
        if position and _SCRIPT_DIGITS.get(self.texts[position - 1], ("",))[0] == kind and self.lexemes:
            self.lexemes[-1].text += digit
        else:
            self.add(kind, "_" if kind == "SUB" else "^", position)
            self.add("NUMBER", digit, position)

    def script(self, position: int, end: int, font: str) -> int:
        self.space = 0
        self.add("SUP" if self.texts[position] == "^" else "SUB", self.texts[position][-1], position)
        count = len(self.lexemes)
        self.brackets += 1
        position = self.script_argument(position + 1, end, font)
        self.brackets -= 1
        inside = [lexeme for lexeme in self.lexemes[count:] if lexeme.type not in ("BEGIN", "END")]
        if self.lexemes[count - 1].type == "SUP" and all(lexeme.text.strip("'*") == "" for lexeme in inside):
            for lexeme in inside:
                lexeme.type, lexeme.space = "MARK", 0
            self.lexemes[count - 1 :] = inside if inside or position < end else self.lexemes[count - 1 :]
        elif len(inside) == 1 and inside[0].type in ("SIGN", "TIMES", "STOP", "UNKNOWN", "RELATION"):
            inside[0].type = "NAME"
        elif len(inside) > 1 and inside[0].text in ("∖", "~", "!="):  # x_{-i}, in other signs
            inside[0].type, inside[0].text = "SIGN", "-"
        elif len(inside) > 1 and inside[0].text in ("<", "<="):  # x_{<t} is x_{1:t-1}
            sign, at = inside[0], self.lexemes.index(inside[0], count)
            if sign.text == "<":
                self.lexemes[-1:-1] = [sign.like("SIGN", "-"), sign.like("NUMBER", "1")]
            self.lexemes[at : at + 1] = [sign.like("NUMBER", "1"), sign.like("COLON", ":")]
        return position

    def script_argument(self, position: int, end: int, font: str) -> int:
        position = self.solid(position, end)
        text, is_sub = self.at(position, end), self.previous == "SUB"
        base = self.lexemes[-2] if len(self.lexemes) > 1 else self.lexemes[-1]
        is_operator = base.type == "SYMBOL" and is_sub
        if is_operator and text in ("<", "(", "⟨"):
            return self.delimited(position, end, font)
        if text == "(" and not self.is_latex and ")" in self.texts[position : position + 20]:
            return self.enclosed(position, self.texts.index(")", position) + 1, font)
        if text == "-" and not self.is_latex and self.at(position + 1, end).isdigit():
            return self.enclosed(position, position + 2, font)
        if not (text.isalnum() and text not in SIGNS):
            return self.argument(position, end, font) if text else position
        count = len(self.lexemes)
        after = self.name(position, end, font) if text[0].isalpha() else self.alphanumeric(position, end)
        lexeme = self.lexemes[count] if len(self.lexemes) > count else self.lexemes[-1]
        word = lexeme.text
        size = len(word)
        if self.is_latex and not (is_sub and not is_operator and size > 2 and word.islower()):
            # TeX takes one character, but `\sum_z1` and `x_12` say more than that.
            size -= len(word[1:].lstrip("0123456789")) if is_sub else size - 1
        elif self.at(after, end) in ("(", "[", r"\left"):
            size -= next((len(head) for head in ("Pr", "P", "p") if word[1:].endswith(head)), 0)
        lexeme.type, lexeme.text = "NUMBER" if word[:size].isdigit() else "NAME", word[:size]
        if is_operator and size == len(word) and self.at(after, end) == "'":
            self.lexemes.insert(count, Lexeme("BEGIN", "", lexeme.start, lexeme.start))
            while self.at(after, end) == "'":
                self.add("MARK", "'", after)
                after += 1
            self.add("END", "", after - 1)
        elif size < len(word):
            rest = self.add(
                "NUMBER" if word[size:].isdigit() else "NAME", word[size:], position, after - 1, font
            )
            lexeme.end = rest.start = min(lexeme.start + size, rest.end)
        return after

    def alphanumeric(self, position: int, end: int) -> int:
        """A script that starts with a digit, such as `1` or, in plain text, `1i`."""
        last = position
        while self.at(last + 1, end).isascii() and (
            self.at(last + 1, end).isdigit() or (not self.is_latex and self.at(last + 1, end).isalpha())
        ):
            last += 1
        text = unicodedata.normalize("NFKC", "".join(self.texts[position : last + 1]))
        self.add("NUMBER", text if text.isascii() else f"{text}?", position, last)
        return last + 1

    def delimited(self, position: int, end: int, font: str) -> int:
        """The `<z1,z2>` under a plain sum."""
        closer = {"<": ">", "(": ")", "⟨": "⟩"}[self.texts[position]]
        close = next((at for at in range(position, end) if self.texts[at] == closer), None)
        if close is None:
            return position
        self.enclosed(position + 1, close, font)
        return close + 1

    def enclosed(self, first: int, last: int, font: str) -> int:
        self.add("BEGIN", "", first - 1)
        self.run(first, last, font)
        self.add("END", "", last if self.at(last, len(self.texts)) in ("}", ">") else last - 1)
        return last

    def span(self, position: int, end: int) -> tuple[int, int, int]:
        """Where the next argument starts and ends, and what follows it."""
        position = self.solid(position, end)
        if position in self.partners:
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
        return position, position + 1, position + 1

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
            elif name in commands.STRIKES:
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
        while self.solid(position, end) in self.partners:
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
        elif words in SIGNS and not words.isalpha() and self.texts[first:last].count(words) == 1:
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
        if len(base) == 1 and base[0].type in ("SYMBOL", "NAME", "TEXT"):
            self.lexemes.remove(note)
            self.add("SUB" if self.texts[at] == r"\underset" else "SUP", "_", at)
            self.enclosed(first, last, font)
        elif not (base and base[0].type in ("RELATION", "PERP", "IMPLIES")):
            note.type, note.text = "UNKNOWN", self.texts[at]
        return position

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

    def finished(self) -> list[Lexeme]:
        """Settle the signs whose role shows only in what follows them."""
        lexemes = self.lexemes
        if any(lexeme.text in ("%", "…") for lexeme in lexemes):
            _settle_numerals(lexemes)
        for position, lexeme in enumerate(lexemes):
            if lexeme.type not in ("TIMES", "SIGN", "SYMBOL"):
                continue
            before = lexemes[position - 1].type if position else ""
            after = lexemes[position + 1] if position + 1 < len(lexemes) else None
            is_last = after is not None and after.type in _CLOSING
            if lexeme.text == "*" and before in ("NAME", "TEXT", "MARK", "END") and not lexeme.space:
                is_star = self.texts[lexeme.first] in ("*", "∗", "⋆")
                if is_star and (after is None or is_last or after.type in ("MARK", "RELATION", "SUB")):
                    lexeme.type = "MARK"
            elif is_last and lexeme.type != "SYMBOL" and before not in OPERAND_ENDS:
                lexeme.type = "NAME"  # the + of P(+|D), or the dot of P(·)
            elif lexeme.text == "Σ" and self.texts[lexeme.first] == r"\Sigma" and (is_last or after is None):
                lexeme.type = "NAME"
        return lexemes


def _settle_numerals(lexemes: list[Lexeme]) -> None:
    """`0.55  (55%)` restates a number, and the dots of `0.333...` only say that it is cut short."""
    for at in range(len(lexemes) - 1, 0, -1):
        before, near = lexemes[at - 1], [lexeme.text for lexeme in lexemes[at : at + 4]]
        if before.type != "NUMBER":
            continue
        if near[:1] + near[2:] == ["(", "%", ")"] and lexemes[at].space:
            lexemes[at].type, lexemes[at].text = "RELATION", "≈"
            del lexemes[at + 3]
        elif (
            near[0] == "…"
            and "." in before.text
            and (not near[1:] or lexemes[at + 1].type not in OPERAND_ENDS)
        ):
            del lexemes[at]


def _continues_name(text: str) -> bool:
    if text.isascii():
        return text.isalnum() or text == r"\_"
    return (text.isalpha() and text not in SIGNS) or (unicodedata.combining(text[0]) > 1)


def _as_text(token: str) -> str:
    """What a token prints in text mode."""
    if token == "~" or token in commands.SPACES or token in commands.GAPS:
        return " "
    if token[0] != "\\" or len(token) == 1:
        return token
    if token in commands.TEXT_CHARACTERS or len(token) == 2:
        return commands.TEXT_CHARACTERS.get(token, token[1])
    return f" {SIGNS[token][1]} " if token in SIGNS else ""
