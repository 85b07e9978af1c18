"""A formula's lexemes, plain or LaTeX. Decoration is left behind here, and nothing later looks at text."""

import re
import unicodedata
from functools import cached_property
from itertools import pairwise

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.syntax import commands
from symcausal.syntax.commands import LIGATURES, SIGNS
from symcausal.syntax.layout import CommandScanner
from symcausal.syntax.lexemes import OPERAND_ENDS, Lexeme
from symcausal.syntax.numerals import NumeralScanner, settle_numerals, settle_vectors
from symcausal.syntax.tex import Tokens

# As TeX's tokens, but with a run of letters, a numeral or a quoted name in one piece.
_TOKEN = re.compile(r'[a-zA-Z]+|[0-9]+|\s+|\\[a-zA-Z]+|\\.|"(?:[^"\n]|"")+"|.', re.S)
_CLOSING = frozenset({"CLOSE", "END", "BAR", "COMMA"})
_SCRIPT_DIGITS = {
    **{digit: ("SUB", str(value)) for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: ("SUP", str(value)) for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}
_LIGATURE_STARTS = frozenset(text[:2] for text in LIGATURES)
_SIMPLE = {text: SIGNS[text][0] for text in "()[]|,+/"}


def lex_text(text: Excerpt) -> list[Lexeme]:
    """Text is LaTeX if it has a command or a dollar. There braces only group, and `~` is a space."""
    if len(text.text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(f"longer than {limits.EXPRESSION_CHARACTERS:,} characters", text.place())
    tokens = _TOKEN.findall(text.text)
    offsets = list(text.origins(tokens))
    is_latex = ("\\" in text.text or "$" in text.text) and any(token[0] in "\\$" for token in tokens)
    lexemes = _Lexer(tokens, offsets, text.source, is_latex).finished()
    lexemes = [lexeme for lexeme in lexemes if lexeme.type != "ROW"] if is_latex else lexemes
    while is_latex and lexemes and lexemes[-1].type in ("STOP", "COMMA"):
        lexemes.pop()
    return lexemes


def lex(tokens: Tokens, source: Source, is_latex: bool = True) -> list[Lexeme]:
    texts, offsets = zip(*tokens, strict=True) if tokens else ((), ())
    return _Lexer(list(texts), list(offsets), source, is_latex).finished()


class _Lexer(CommandScanner, NumeralScanner):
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
                self.add(_SIMPLE[text], text, position)
                position += 1
            elif text.isalpha() and text not in SIGNS:
                position = self.name(position, end, font)
            elif text.isspace() and text != "\xa0":
                self.space = self.space or 1
                position += 1
            elif text in "_^" and position + 1 in self.partners:
                position = self.script(position, end, font)
            elif text.isdigit() and text.isascii():
                position = self.number(position, end)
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
        texts, last = self.texts, position
        word, following = texts[last], texts[last + 1] if last + 1 < end else ""
        while following not in _SIMPLE and _continues_name(following):
            if following == r"\_" and len(word) == 1 and not font:
                break  # Markdown's escape of a subscript
            last += 1
            word, following = word + following, texts[last + 1] if last + 1 < end else ""
        if not word.isascii() or "\\" in word:
            style = unicodedata.name(word[0], "")
            font = next((name for name in ("bold", "script", "double") if name.upper() in style), font)
            word = unicodedata.normalize("NFKC", word.replace("\\_", "_"))
        if following == "_" and word.lower() in commands.OPERATORS and not font:
            self.add("SYMBOL", commands.OPERATORS[word.lower()], position, last)
        elif word in commands.WORDS and (following.isspace() or following in commands.SPACES):
            self.add(*commands.WORDS[word], position, last)
        elif word == "in" and self.brackets and self.at(self.solid(last + 1, end), end) == "{":
            self.add("RELATION", word, position, last)
        elif word == "o" and self.lexemes and self.lexemes[-1].text == "d" and following in ("(", r"\left"):
            self.lexemes[-1].text = "do"  # as programs that read pictures of formulas write it
        elif self.is_latex and word > "\x7f" and unicodedata.east_asian_width(word[0]) == "W":
            self.add("TEXT", word, position, last, "text")  # these need no \text to be words
        else:
            self.add("NAME", word, position, last, font)
        return last + 1

    def character(self, text: str, position: int, end: int, font: str) -> int:
        if text + self.at(position + 1, end)[:1] in _LIGATURE_STARTS:
            for size in (4, 3, 2):
                ligature = "".join(self.texts[position : min(position + size, end)])
                if (
                    len(ligature) == size
                    and ligature in LIGATURES
                    and not self.is_less_than(ligature, position)
                ):
                    is_gap = ligature == ".." and self.previous == "COMMA"
                    self.sign(*LIGATURES["..." if is_gap else ligature], position, position + size - 1)
                    is_power = ligature == "**"
                    return self.script_argument(position + size, end, font) if is_power else position + size
        if text == "." and "0" <= self.at(position + 1, end) <= "9":
            return self.number(position, end)
        if text == r"\#" and self.previous == "OPEN" and ")" in self.texts[position:end]:
            close = self.texts.index(")", position, end)
            if "".join(self.texts[position + 1 : close]).startswith("eq:"):  # bookdown's label
                self.lexemes.pop()
                self.add("CLOSE", ")", close)  # keeps the count of open brackets
                self.lexemes.pop()
                return close + 1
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
        elif text == "~" and (not self.is_latex or self.is_negation(position, end)):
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
        elif "①" <= text <= "⑳":
            self.add("TAG", "", position)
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

    def is_negation(self, position: int, end: int) -> bool:
        """LaTeX's `~` is a space, but nobody spaces `P(~A)` or `P(A|~B)` so, nor one of `A,B` and `A,~B`."""
        if self.at(position + 2, end) == "~" or not self.lexemes:
            return False
        if self.previous == "OPEN":
            return not self.space
        name = self.at(position + 1, end)
        if not (self.brackets and name.isalpha() and self.previous in ("BAR", "COMMA", "AND", "OR")):
            return False
        before = next(filter(str.strip, map(self.texts.__getitem__, range(position - 1, -1, -1))), "")
        if before == "|" and not (self.space or self.lexemes[-1].space):
            return True
        is_telling = (before, name) in self.neighbours or self.has_plain_negation
        return is_telling and ("~", before) not in self.neighbours and before != "~"

    @cached_property
    def has_plain_negation(self) -> bool:
        """Whether the formula has a `(~A` or an `A|~B`, so that its author writes "not" with a tilde."""
        triples = zip(self.texts, self.texts[1:], self.texts[2:], strict=False)
        return ("~", ")") not in self.neighbours and any(
            tilde == "~" and (sign == "(" or (sign == "|" and first.isalnum()))
            for first, sign, tilde in triples
        )

    @cached_property
    def neighbours(self) -> set[tuple[str, str]]:
        return set(pairwise(filter(str.strip, self.texts)))

    def is_less_than(self, ligature: str, position: int) -> bool:
        """`X<-1` compares with a negative number."""
        return ligature == "<-" and self.at(position + 2, len(self.texts)).isdigit()

    def script_digit(self, position: int) -> None:
        kind, digit = _SCRIPT_DIGITS[self.texts[position]]
        if position and _SCRIPT_DIGITS.get(self.texts[position - 1], ("",))[0] == kind and self.lexemes:
            self.lexemes[-1].text += digit
        else:
            self.add(kind, "_" if kind == "SUB" else "^", position)
            self.add("NUMBER", digit, position)

    def script(self, position: int, end: int, font: str) -> int:
        last = self.lexemes[-1] if self.lexemes else None
        before = self.lexemes[-2].type if len(self.lexemes) > 1 else ""
        if last and last.type in ("OR", "AND") and before not in OPERAND_ENDS:
            last.type, last.text = "SYMBOL", "⋃" if last.type == "OR" else "⋂"  # the small sign, with limits
        elif last and last.text == "=" and self.is_latex and not self.brackets and position + 1 < end:
            first, stop, after = self.span(position + 1, end)  # a note on the sign
            self.add("NOTE", "".join(self.texts[first:stop]), position, after - 1)
            self.lexemes[-2:] = self.lexemes[:-3:-1]
            return after
        self.space = 0
        self.add("SUP" if self.texts[position] == "^" else "SUB", self.texts[position][-1], position)
        count = len(self.lexemes)
        self.brackets += 1
        position = self.script_argument(position + 1, end, font)
        self.brackets -= 1
        inside = self.lexemes[count:]
        if len(inside) == 3 and inside[0].type == "BEGIN":
            inside = inside[1:2]
        else:
            inside = [lexeme for lexeme in inside if lexeme.type not in {"BEGIN", "END"}]
        if len(inside) == 1 and inside[0].type in ("NAME", "NUMBER") and inside[0].text.isalnum():
            return position  # as most scripts are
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
        if position < end and position in self.partners:
            return self.enclosed(position + 1, self.partners[position], font) + 1
        text, is_sub = self.at(position, end), self.previous == "SUB"
        base = self.lexemes[-2] if len(self.lexemes) > 1 else self.lexemes[-1]
        is_operator = base.type == "SYMBOL" and is_sub
        if is_operator and text in ("<", "(", "⟨"):
            return self.delimited(position, end, font)
        if text == "(" and not self.is_latex and ")" in self.texts[position : position + 20]:
            return self.enclosed(position, self.texts.index(")", position) + 1, font)
        is_negative = text == "-" and not self.is_latex
        if not is_sub and (stop := self.decimal_end(position + is_negative, end)):  # the 0.5 of 4^0.5
            return self.enclosed(position, stop, font)
        if is_negative and self.at(position + 1, end).isdigit():
            return self.enclosed(position, position + 2, font)
        if not (text.isalnum() and text not in SIGNS):
            return self.argument(position, end, font) if text else position
        count = len(self.lexemes)
        after = self.name(position, end, font) if text[0].isalpha() else self.alphanumeric(position, end)
        lexeme = self.lexemes[count] if len(self.lexemes) > count else self.lexemes[-1]
        word = lexeme.text
        size = len(word)
        is_whole = word.isdigit() and base.type in ("NUMBER", "CLOSE")  # the 10 of 0.5^10
        if self.is_latex and not (is_whole or (is_sub and not is_operator and size > 2 and word.islower())):
            # TeX takes one character, but `\sum_z1` and `x_12` say more than that.
            size -= len(word[1:].lstrip("0123456789")) if is_sub else size - 1
        elif self.at(after, end) in ("(", "[", r"\left"):
            size -= next((len(head) for head in ("Pr", "P", "p") if word[1:].endswith(head)), 0)
        lexeme.type, lexeme.text = "NUMBER" if word[:size].isdigit() else "NAME", word[:size]
        is_starred = self.at(after, end) == "*" and self.at(after + 1, end).isspace()
        if is_operator and size == len(word) and (self.at(after, end) == "'" or is_starred):
            self.lexemes.insert(count, Lexeme("BEGIN", "", lexeme.start, lexeme.start))
            while self.at(after, end) == ("*" if is_starred else "'"):
                self.add("MARK", self.texts[after], after)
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
        try:
            close = self.texts.index(closer, position, end)
        except ValueError:
            return position
        self.enclosed(position + 1, close, font)
        return close + 1

    def finished(self) -> list[Lexeme]:
        """Lex it all, and settle the signs whose role shows only in what follows them."""
        self.run(0, len(self.texts), "")
        lexemes = self.lexemes
        raised: list[int] = []
        texts = {lexeme.text for lexeme in lexemes}
        if "%" in texts or "…" in texts:
            settle_numerals(lexemes)
        if not texts.isdisjoint((">", "α", "propto")):
            settle_vectors(lexemes)
        for position in [
            at for at, lexeme in enumerate(lexemes) if lexeme.type in {"TIMES", "SIGN", "SYMBOL"}
        ]:
            lexeme = lexemes[position]
            before = lexemes[position - 1].type if position else ""
            after = lexemes[position + 1] if position + 1 < len(lexemes) else None
            is_last = after is not None and (
                after.type in _CLOSING or (lexeme.type == "SIGN" and after.type in ("AND", "OR"))
            )
            if lexeme.text == "*" and before in ("NAME", "TEXT", "MARK", "END") and not lexeme.space:
                is_star = self.texts[lexeme.first] in ("*", "∗", "⋆")
                if is_star and (after is None or is_last or after.type in ("MARK", "RELATION", "SUB")):
                    lexeme.type = "MARK"
            elif is_last and lexeme.type != "SYMBOL" and before not in OPERAND_ENDS:
                lexeme.type = "NAME"  # the + of P(+|D), or the dot of P(·)
            elif is_last and lexeme.type == "SIGN" and before in ("NAME", "TEXT") and not lexeme.space:
                lexeme.type = "NAME"
                raised.append(position)  # the D+ of P(D+|T+)
            elif lexeme.text == "Σ" and self.texts[lexeme.first] == r"\Sigma" and (is_last or after is None):
                lexeme.type = "NAME"
        for position in reversed(raised):
            lexemes.insert(position, lexemes[position].like("SUP", "^"))
        return lexemes


def _continues_name(text: str) -> bool:
    if text.isascii():
        return text.isalnum() or text == r"\_"
    return (text.isalpha() and text not in SIGNS) or (unicodedata.combining(text[0]) > 1)
