"""The many spellings of counterfactuals, respelled as the one that the grammars read.

`Y_x`, `Y(1)`, `Y^{a=1}` and `Y_i(1, M_i(0))` all become `Y_{...}` with every treatment named. Calls, averages
and indicators get a mark, `@`, since only the names in use tell them from products.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.parsing import unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.names import fold, quoted
from symcausal.read.latex import Pieces
from symcausal.read.treatments import Nearby, Treatments

_NAME = r'[^\W\d_](?:(?!(?:Pr?|p)[(\[])_?[^\W_]|_\{[0-9]+\})*|"(?:[^"\n]|"")+"'
_MARKS = r"(?:'|\^\*|\^\{\*\}|\*(?=\s*(?:[,|)>\]}'=]|_\{|$)))*"
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_NEEDS_RESPELLING = re.compile(
    r"(?<!\b[Pp])(?<!\bdo)(?<!sum_)(?<=[\w'*}])[(\[{]|\^|(?<!sum)_|@|\b[EIf1]\s*[(\[{]"
)
_TOKEN = re.compile(
    rf"(?P<sum>((?i:sum)\s*_|Σ\s*_?)\s*({_NAME})?)"
    r"|(?P<P>([Pp](r|rob)?\s*[(\[{]|[Dd] ?[Oo]\s*\())|(?P<E>E\s*[(\[{])"
    r"|(?P<indicator>(I|1_?)\s*(?=[(\[{]\s*\w+\s*([_^]?(\{[^|\[\]]{0,80}?\}|\([^|\[\]]{0,80}?\))|\^\w)?\s*=))"
    rf"|[0-9.]+|(?P<name>{_NAME})|\S"
)
_WORD, _MARK, _NUMERAL = re.compile(_NAME), re.compile(_MARKS), re.compile(_NUMBER)
_ASSIGNED = re.compile(rf"\s*=\s*(?:{_NUMBER}|(?:{_NAME}){_MARKS})")
_SEPARATOR = re.compile(r"\s*,?\s*")
_SUBSCRIPT = re.compile(r"(.+)_\{?([^\W_]+)\}?")
_SHORT_SUPERSCRIPT = re.compile(rf"\^(?:([0-9]+)|([^\W\d_](?:_?[0-9]+)?{_MARKS}))")
_SHORT_SUBSCRIPT = re.compile(r"_(?:([0-9]+)|([^\W\d_][^\W_]*)'*)")
_AVERAGE = re.compile(r"E_(?:\{((?:[^{}]|\{[^{}]*\})*)\}|([^\W\d_][0-9]*))\s*(?=([(\[{])|[EPp]\s*[_(\[{]|Pr)")
_DENSITY = re.compile(r"f(?:_\{[^{}]*\}|_[^\W_]+)?\s*\((?=([^()]*))")
_CALL = re.compile(r"('*)\s*\((?![^()]*\|)")


class Setting(NamedTuple):
    """One place of a subscript. A bare numeral has no variable yet."""

    pieces: Pieces
    variable: str | None
    is_capital: bool = False


def standard_spelling(
    text: Excerpt,
    treatments: Treatments,
    nearby: Nearby,
    defined: Container[str] = (),
    functions: Container[str] = (),
    hints: Sequence[str] | None = None,
) -> Excerpt:
    """An independence statement comes with `hints`: the names in it that may be the treatment."""
    if "p" not in functions and not _NEEDS_RESPELLING.search(text.text):
        return text
    return text.rewritten(_Respeller(text, treatments, nearby, defined, functions, hints).pieces())


class _Respeller:
    def __init__(
        self,
        text: Excerpt,
        treatments: Treatments,
        nearby: Nearby,
        defined: Container[str],
        functions: Container[str],
        hints: Sequence[str] | None,
    ) -> None:
        self.excerpt, self.text = text, text.text
        self.treatments, self.names, self.nearby = treatments, treatments.names, nearby
        self.defined, self.functions, self.hints = defined, functions, hints

    def copied(self, start: int, end: int) -> Pieces:
        return list(zip(self.text[start:end], range(start, end), strict=True))

    def error(self, message: str, start: int, end: int, advice: str | None = None) -> InputError:
        return InputError(message, self.excerpt.place(start, end), advice)

    def pieces(self) -> Pieces:
        pieces: Pieces = []
        inside = ["P" if self.hints is not None else ""]  # P among events, E in the body of an expectation
        position = 0
        while token := _TOKEN.search(self.text, position):
            start, end = token.span()
            pieces += self.copied(position, start)
            kind, found = token.lastgroup, None
            if token[0] == "@":
                raise self.error("unexpected '@'", start, end)
            if inside[-1] != "P" and kind in ("name", "P", "indicator"):
                found = self.operator(token, inside)
            if found is None and (kind == "name" or (kind == "indicator" and token[0][0] == "I")):
                letters = token[0].split("_")[0]
                if (
                    inside[-1] == "E"
                    and letters.isupper()
                    and self.is_glued(letters)
                    and not self.is_named(token[0])
                ):
                    found = [(self.text[start] + " ", start)], start + 1
                else:
                    found = self.outcome(start, inside[-1], 0)
            elif found is None and kind in ("P", "E"):
                inside.append(kind)
            elif token[0] in "([{":
                inside.append(inside[-1])
            elif token[0] in ")]}" and len(inside) > 1:
                inside.pop()
            elif token[0] == "|":
                inside[-1] = "P"
            new, position = found or (self.copied(start, end), end)
            pieces += new
        return pieces + self.copied(position, len(self.text))

    def operator(self, token: re.Match[str], inside: list[str]) -> tuple[Pieces, int] | None:
        """A call, an indicator, an average over named variables or a density, up to its opening bracket."""
        start, text = token.start(), self.text
        word = _WORD.match(text, start)
        call = word and _CALL.match(text, word.end())
        if word and call and unquoted(word[0]) + call[1] in self.functions:
            inside.append("P")
            return [*self.copied(start, call.end(1)), ("@(", call.end() - 1)], call.end()
        if token.lastgroup == "indicator":
            if token[0][0] == "I" and self.names.find("I"):
                advice = "write 1(A=a) for an indicator, or I_{A=a} for a counterfactual"
                raise self.error("this could be an indicator or the variable I", start, start + 1, advice)
            inside.append("P")
            return [(" I@" + text[token.end()], start)], token.end() + 1
        if (average := _AVERAGE.match(text, start)) and not self.names.find("E"):
            first, last = average.span(1 if average[2] is None else 2)
            drawn = re.match(r"([^~]*)~\s*[Ppf]\s*\((.*)\)\s*$", text[first:last])  # E_{w ~ P(w|a)}
            over = self.copied(*(first + own for own in drawn.span(2))) if drawn else self.copied(first, last)
            inside += ["E"] if average[3] else []
            opening = [("E@{" if average[3] else "E@@{", start), *over, ("}" + (average[3] or " "), last)]
            return opening, average.end() + bool(average[3])
        density = _DENSITY.match(text, start)
        if density and ("|" in density[1] or (self.nearby.has_densities and not density[1].isupper())):
            inside.append("P")
            return [(" P(", start)], density.end()
        return None

    def is_variable(self, spelling: str) -> bool:
        try:
            is_known = self.names.find(spelling) is not None
        except InputError:  # several are spelled alike, and the reader says so in its place
            return True
        return is_known or (self.names.is_open and fold(spelling) in self.nearby.mentioned)

    def is_named(self, spelling: str) -> bool:
        return spelling in self.defined or self.names.has_twin(spelling) or bool(self.names.find(spelling))

    def is_glued(self, word: str) -> bool:
        """Whether the word is one-letter variables with nothing between, as in `E[AY]` or `Y_{xm}`."""
        return (
            len(word) in (2, 3)
            and word.isalpha()
            and not self.is_named(word)
            and all(map(self.is_variable, word))
        )

    def outcome(self, start: int, inside: str, depth: int) -> tuple[Pieces, int] | None:
        """A name with a world or a unit's index, and where it ends. None for any other name."""
        word = _WORD.match(self.text, start)
        if word is None or unquoted(word[0]) in self.defined:
            return None
        if depth > limits.NESTING // 10:
            raise self.error(f"subscripts nested more than {limits.NESTING // 10} deep", start, word.end())
        stem_end, world = self.split(word)
        stem = unquoted(self.text[start:stem_end])
        marks = _MARK.match(self.text, word.end())
        position = marks.end() if marks else word.end()
        name = self.copied(start, stem_end)
        if world and position > word.end():
            if stem.islower():
                advice = "write y_{x'} or y'_{x}"
                raise self.error("the mark could belong to either letter", start, position, advice)
            world[0].pieces.extend(self.copied(word.end(), position))
        else:
            name += self.copied(word.end(), position)
        position = self.past_unit(position)
        if not world and (script := self.script(stem, start, position, inside, depth)):
            world, position = script[0], self.past_unit(script[1])
        if world:
            return [*name, *self.world(stem, world, start, position)], position
        return (name, position) if stem_end < word.end() or position > start + len(name) else None

    def past_unit(self, position: int) -> int:
        unit = self.nearby.unit if self.text.startswith("_", position) else None
        found = re.compile(rf"_({unit}\b|\{{{unit}\}})").match(self.text, position) if unit else None
        return found.end() if found and not self.is_named(unit or "") else position

    def split(self, word: re.Match[str]) -> tuple[int, list[Setting]]:
        """Where the variable's name ends in a word like `Y_x`, `Y_1` or `Y_i`, and the world that follows."""
        parts = _SUBSCRIPT.fullmatch(word[0])
        if parts is None or word[0][0] == '"':
            return word.end(), []
        stem, index, at = unquoted(parts[1]), parts[2], word.start() + parts.start(2)
        is_capital, stem_end = not stem.islower(), word.start() + parts.end(1)
        if self.is_named(unquoted(word[0])):
            if (
                self.names.is_open
                and is_capital
                and index in "01"
                and self.is_variable(stem)
                and self.hinted(stem)
            ):
                advice = f"write {stem}({index}) throughout for a potential outcome, or else {stem}{index}"
                message = (
                    f"{word[0]} was read as a variable of its own, but could be a potential outcome of {stem}"
                )
                raise self.error(message, *word.span(), advice)
            return word.end(), []
        if index[-1] in "ij" and index[-1] == self.nearby.unit and not self.is_named(index[-1]):
            if len(index) == 1 or index[:-1].isdigit():
                return stem_end, [Setting([(index[:-1], at)], None)] if index[:-1] else []
        elif index.isdigit():
            is_outcome = self.treatments.is_outcome(stem) or (
                self.is_variable(stem) and (not self.names.is_open or (index in "01" and self.hinted(stem)))
            )
            if is_capital and is_outcome:
                return stem_end, [Setting([(index, at)], None)]
        elif index.islower() and (
            self.is_named(stem) or (self.names.is_open and len(stem.rstrip("0123456789")) == 1)
        ):
            letters = [index] if self.is_variable(index) else list(index) if self.is_glued(index) else []
            if letters:
                return stem_end, [Setting([(own, at)], own) for own in letters]
        return word.end(), []

    def hinted(self, outcome: str) -> bool:
        hints = self.nearby.set_to_values if self.hints is None else self.hints
        return any(not fold(own).startswith(fold(outcome)) for own in hints)

    def script(
        self, stem: str, start: int, position: int, inside: str, depth: int
    ) -> tuple[list[Setting], int] | None:
        """The world that follows a name, in braces, in brackets or raised."""
        text = self.text
        if text.startswith("_{", position):
            return self.settings(position + 2, "}", depth)
        if text[position - 1] in "'*" and (short := _SHORT_SUBSCRIPT.match(text, position)):  # y'_x
            return [Setting(self.copied(position + 1, short.end()), short[2])], short.end()
        may_be_outcome = not stem.islower() or inside == "P" or self.treatments.is_outcome(stem)
        found = None
        if text.startswith("(", position):
            found = self.settings(position + 1, ")", depth)
            if found and any(own.is_capital for own in found[0]):
                advice = (
                    f"define a function with let {stem}(W) = ..., write a value small, or multiply with *"
                )
                raise self.error(
                    f"{stem}(...) could be a function, a world or a product", start, found[1], advice
                )
            may_be_outcome = may_be_outcome or (inside == "E" and self.is_named(stem))
        elif text.startswith("^{(", position) and (found := self.settings(position + 3, ")", depth)):
            return (found[0], found[1] + 1) if text.startswith("}", found[1]) else None
        elif text.startswith("^{", position):
            found = self.settings(position + 2, "}", depth)
        elif short := _SHORT_SUPERSCRIPT.match(text, position):
            variable = short[2] and short[2].rstrip("'*^{}")
            found = [Setting(self.copied(position + 1, short.end()), variable)], short.end()
        if found and text[position] == "^" and len(found[0]) == 1 and found[0][0].variable is None:
            if "".join(piece for piece, _ in found[0][0].pieces) in ("0", "1") or inside == "P":
                return found if may_be_outcome or (inside == "E" and self.is_named(stem)) else None
            if inside == "E" and re.search(rf"\b{re.escape(stem)}\^\{{?[01]\b", self.nearby.words):
                advice = f"write {stem} {stem} for a square, or name the treatment, as in {stem}^{{a=2}}"
                raise self.error("this could be a power or a world", start, found[1], advice)
            return None
        return found if may_be_outcome or text[position : position + 1] == "^" else None

    def settings(self, position: int, closer: str, depth: int) -> tuple[list[Setting], int] | None:
        text, found = self.text, list[Setting]()
        while True:
            gap = _SEPARATOR.match(text, position)
            position = gap.end() if gap else position
            if text.startswith(closer, position) and not (gap and "," in gap[0]):
                return (found, position + 1) if found else None
            if found and closer == ")" and not (gap and "," in gap[0]):
                return None
            if numeral := _NUMERAL.match(text, position):
                found.append(Setting(self.copied(*numeral.span()), None))
                position = numeral.end()
                continue
            word = _WORD.match(text, position)
            if word is None or (word[0] in ("P", "E") and not self.is_named(word[0])):
                return None
            if word[0] in "ij" and word[0] == self.nearby.unit and not self.is_named(word[0]):
                position = word.end()
                continue
            if closer == "}" and self.is_glued(word[0].split("_")[0]) and word[0][0].islower():
                found.append(Setting([(word[0][0], position)], word[0][0]))
                position += 1
                continue
            marks = _MARK.match(text, word.end())
            end = marks.end() if marks else word.end()
            nested = self.outcome(position, "P", depth + 1)
            pieces, position = nested or (self.copied(position, end), end)
            variable = "".join(piece for piece, _ in pieces).split("_{")[0] if nested else word[0]
            if assigned := _ASSIGNED.match(text, position):
                pieces, position = pieces + self.copied(*assigned.span()), assigned.end()
            is_capital = not (nested or assigned) and end == word.end() and word[0] != word[0].lower()
            found.append(Setting(pieces, unquoted(variable.rstrip("'*")), is_capital))

    def world(self, stem: str, settings: list[Setting], start: int, end: int) -> Pieces:
        try:
            outcome = self.names.symbol(stem).variable
            named = [own.variable and self.treatment(outcome, own.variable) for own in settings]
            treatments = [name for name in named if name]
            if len(treatments) < len(named):
                hints = self.nearby.set_to_values if self.hints is None else self.hints
                treatments = self.treatments.fill(outcome, named, hints, self.nearby)
            else:
                self.treatments.signatures[outcome, tuple(treatments)] = None
        except InputError as error:
            raise error.at(self.excerpt.place(start, end)) from None
        pieces = [("_{", start)]
        for setting, treatment in zip(settings, treatments, strict=True):
            is_bare = setting.variable is None or self.is_further_value(setting.variable, treatment)
            is_bare = is_bare and all(piece != "=" for piece, _ in setting.pieces)
            pieces += [
                (f"{quoted(treatment)}=" * is_bare, setting.pieces[0][1]),
                *setting.pieces,
                (",", end - 1),
            ]
        return [*pieces[:-1], ("}", end - 1)]

    def treatment(self, outcome: str, spelling: str) -> str:
        assumed = (name for own, names in self.names.signatures if own == outcome for name in names)
        found = next((name for name in assumed if self.is_further_value(spelling, name)), None)
        return found or self.names.symbol(spelling).variable

    def is_further_value(self, spelling: str, treatment: str) -> bool:
        """Whether this is the `a_1` of `Y(a_1)`, where the treatment is `A` and there is no `A1`."""
        parts = _SUBSCRIPT.fullmatch(spelling)
        if parts is None or not parts[2].isdigit() or not self.names.is_open:
            return False
        return fold(parts[1]) == fold(treatment) and not self.is_named(spelling)
