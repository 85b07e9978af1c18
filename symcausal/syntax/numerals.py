"""Numerals as people write them: grouped, with a decimal comma, repeating, or with an exponent."""

from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import takewhile

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.syntax.lexemes import OPERAND_ENDS, Lexeme, closer_of
from symcausal.syntax.scanner import Scanner

_ARITHMETIC = frozenset("NUMBER COMMA SIGN TIMES FRACTION BEGIN END OPEN CLOSE SUP".split())
_OPERATORS = ("+", "-", "*", "/", r"\cdot", r"\times")
_ENDS = frozenset({"", ")", "]", "|"})
_VECTOR_LENGTH = 200  # lexemes
PERCENT_OR_COMMENT = " %"  # the sign between a worksheet's last number and some words


def may_be_grouped(numeral: str) -> bool:
    """Whether the dot of a numeral like `12.500` could group thousands."""
    return numeral[-4:-3] == "." and 4 < len(numeral) < 8 and numeral[0] != "0"


class NumeralScanner(Scanner):
    @cached_property
    def has_decimal_commas(self) -> bool:
        """Whether the formula ends in a result like `= 0,3`, so that its other commas are decimal too."""
        solid = "".join(text for text in self.texts[-12:] if not text.isspace()).rstrip(".,$")
        whole, _, fraction = solid.rpartition(",")
        is_result = self.is_latex and whole.endswith(("=0", "\\approx0")) and fraction.isdigit()
        return is_result and fraction != "1" and "." not in self.texts[:-1]

    @cached_property
    def has_comma_after_zero(self) -> bool:
        """Whether it calculates with a number like `0,5`, so that its `1,125` is a decimal too."""
        solid = [text for text in self.texts if not text.isspace() and text not in ("{", "}")]
        runs = zip(solid, solid[1:], solid[2:], solid[3:], strict=False)
        return self.is_latex and any(
            sign in _OPERATORS and (zero, comma) == ("0", ",") and "2" <= digit <= "9"
            for sign, zero, comma, digit in runs
        )

    def past_digits(self, start: int, end: int) -> int:
        while start < end and self.texts[start].isdigit() and self.texts[start].isascii():
            start += 1
        return start

    def decimal_end(self, position: int, end: int) -> int:
        """Where the numeral that starts here ends, if it has a decimal point. Otherwise 0."""
        point = self.past_digits(position, end)
        stop = self.past_digits(point + 1, end) if self.at(point, end) == "." else 0
        return stop if stop > point + 1 else 0

    def is_in_arithmetic(self, after: int, end: int) -> bool:
        """Whether the `3,5` that ends here is one number, unlike those of `i = 1,2` and `f(x) = 1,0 < x`."""
        following = self.at(self.solid(after, end), end)
        if not self.is_latex or following == "," or following.startswith(("<", r"\le")):
            return False
        if self.previous != "RELATION":
            return self.previous in ("SIGN", "TIMES")
        kinds = [lexeme.type for lexeme in self.lexemes[-5:-1]]
        is_name = kinds[-1:] == ["NAME"] or ("SUB" in kinds and kinds[-1] != "CLOSE")
        return not is_name

    def number(self, position: int, end: int) -> int:
        stop = self.past_digits(position, end)
        text = "".join(self.texts[position:stop])
        if self.at(stop, end) in _ENDS and len(text) <= limits.NUMBER_DIGITS:
            self.add("NUMBER", text, position, stop - 1)  # as most indices and values are
            return stop
        digits = partial(self.past_digits, end=end)
        while (
            text
            and self.at(stop, end) == r"\,"
            and len("".join(self.texts[stop + 1 : digits(stop + 1)])) == 3
        ):
            text, stop = text + "".join(self.texts[stop + 1 : digits(stop + 1)]), digits(stop + 1)  # 10 000
        if text and self.at(stop, end) == "," and digits(stop + 1) > stop + 1 and self.has_decimal_commas:
            text, stop = text + "." + "".join(self.texts[stop + 1 : digits(stop + 1)]), digits(stop + 1)
        while not self.brackets and text and len(text) < limits.NUMBER_DIGITS:
            width = 3 if self.texts[stop : stop + 3] == ["{", ",", "}"] else int(self.at(stop, end) == ",")
            group = "".join(self.texts[stop + width : digits(stop + width)]) if width else ""
            after = digits(stop + width)
            is_decimal = (text == "0" or self.has_comma_after_zero) or (
                len(group) != 3 and (width == 3 or self.is_in_arithmetic(after, end))
            )
            if not group or "." in text or not (is_decimal or len(group) == 3):
                break
            text, stop = text + "." * is_decimal + group, after  # 1,000 or 0,5
        if self.at(stop, end) == "." and digits(stop + 1) > stop + 1 and "." not in text:
            text, stop = text + "".join(self.texts[stop : digits(stop + 1)]), digits(stop + 1)
            is_grouped = may_be_grouped(text)
            while is_grouped and self.at(stop, end) == "." and len(text) <= limits.NUMBER_DIGITS:
                if len(group := "".join(self.texts[stop + 1 : digits(stop + 1)])) != 3:
                    break
                text, stop = text.replace(".", "") + group, digits(stop + 1)  # 1.000.000
        period = ""
        bar = stop + (self.at(stop, end) == "." and "." not in text)
        is_bracketed = bar > stop and self.at(bar, end) == "(" and self.at(digits(bar + 1), end) == ")"
        if is_bracketed or (
            self.at(bar, end) in (r"\overline", r"\bar", r"\dot") and (bar > stop or "." in text)
        ):
            first, last, after = (
                (bar + 1, digits(bar + 1), digits(bar + 1) + 1) if is_bracketed else self.span(bar + 1, end)
            )
            if last > first and digits(first) >= last:  # digits that repeat
                period, stop = "".join(self.texts[first:last]), after
        if (length := len(text + period)) > limits.NUMBER_DIGITS:
            at = self.offsets[position]
            raise InputError(f"more than {limits.NUMBER_DIGITS:,} digits", self.source.place(at, at + length))
        if period:
            return self.recurring(text, period, position, stop, end)
        if self.at(stop, end) in ("e", "E"):
            power = stop + 1 + (self.at(stop + 1, end) in ("-", "+"))
            if 0 < len("".join(self.texts[power : digits(power)])) <= 3:
                text = f"{Decimal(text + ''.join(self.texts[stop : digits(power)])):f}"
                stop = digits(power)
        self.add("NUMBER", text, position, stop - 1)
        return stop

    def recurring(self, start: str, period: str, first: int, stop: int, end: int) -> int:
        """`0.1(6)` is exactly the fraction 1/6."""
        whole, _, places = start.partition(".")
        rest = Fraction(int(period), 10 ** len(period) - 1)
        value = (int(whole + places or "0") + rest) / 10 ** len(places)
        if self.at(stop, end) in ("%", r"\%"):
            value, stop = value / 100, stop + 1
        self.add("FRACTION", "/", first)
        for part in (value.numerator, value.denominator):
            for kind, text in ("BEGIN", ""), ("NUMBER", str(part)), ("END", ""):
                self.add(kind, text, first, stop - 1)
        return stop


def settle_numerals(lexemes: list[Lexeme]) -> None:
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
            before.is_cut_short = True
            del lexemes[at]


def settle_vectors(lexemes: list[Lexeme]) -> None:
    """`<0.6, 0.4>` is a vector, and so is `(0.6, 0.4)` in a formula that normalizes."""
    is_scaled = any(lexeme.text in ("α", "propto") for lexeme in lexemes)
    for at, lexeme in enumerate(lexemes[1:], 1):
        before = lexemes[at - 1]
        if lexeme.text not in ("<", "(", "[") or not (
            before.text in ("α", "=", "≈", "propto") or before.type == "TIMES"
        ):
            continue
        inside = list(
            takewhile(lambda other: other.type in _ARITHMETIC, lexemes[at + 1 : at + _VECTOR_LENGTH])
        )
        close = at + 1 + len(inside)
        is_angled = lexeme.text == "<" and close < len(lexemes) and lexemes[close].text == ">"
        if not is_angled:
            close = closer_of(lexemes[:close], at) if is_scaled and lexeme.type == "OPEN" else at
        if (is_angled or lexemes[close].type == "CLOSE") and any(
            other.type == "COMMA" for other in lexemes[at:close]
        ):
            lexeme.type, lexeme.text, lexemes[close].type, lexemes[close].text = "OPEN", "⟨", "CLOSE", "⟩"
