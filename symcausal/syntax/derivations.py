"""Rows and formulas joined into derivations, before any expression is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symcausal.base.errors import InputError, Place
from symcausal.base.source import Source
from symcausal.syntax import commands
from symcausal.syntax.heads import has_independence, has_term, is_one_term
from symcausal.syntax.lexemes import DEPTHS, Lexeme
from symcausal.syntax.lexer import lex
from symcausal.syntax.mending import without_struck_conditions
from symcausal.syntax.notation import Notation
from symcausal.syntax.parser import parse
from symcausal.syntax.rows import IsReason, Item, Row, ends_open, is_link, rows_of, starts_open
from symcausal.syntax.spans import typed_span
from symcausal.syntax.tex import Tokens

_UNCLEAR_ROW = "it isn't clear whether a row goes on with the one above or starts afresh"
_DEFINING_NOTES = ("?", "!", "def", "def.", "Δ", "triangle")
_BESIDE_WORDS = {*commands.TEXTS, *commands.SPACES, *commands.GAPS, r"\tag", r"\because", "$", "~", "&"}
_MOST_RECENT = 8  # derivations that a formula starting with = could continue


@dataclass(eq=False)
class Side:
    """One expression, after the relation that joins it to the last. The first has none."""

    sign: str
    lexemes: list[Lexeme]
    source: Source
    at: int
    remarks: list[str] = field(default_factory=list)
    doubt: str = ""  # why the link to this side may not be what the author claims
    is_supposed: bool = False  # the link is marked as a definition or a question
    tree: Notation | None = None
    error: InputError | None = None

    @property
    def place(self) -> Place:
        start, end = (self.lexemes[0].start, self.lexemes[-1].end) if self.lexemes else (self.at, self.at + 1)
        return self.source.place(*typed_span(self.source.text, start, max(end, start + 1)))

    def parse(self, is_first: bool, is_document: bool) -> None:
        """The first side still has a condition that is struck out, and the next step claims that it
        can go.
        """
        lexemes = self.lexemes
        if not is_first and any(lexeme.is_struck for lexeme in lexemes):
            lexemes = without_struck_conditions(lexemes)
        try:
            if not (lexemes or self.error):
                raise InputError("there is no expression beside this sign", self.place, code="missing-side")
            self.tree = None if self.error else parse(lexemes, self.source, is_document)
        except InputError as error:
            self.error = error.detached()


@dataclass(eq=False)
class WrittenChain:
    is_display: bool
    sides: list[Side] = field(default_factory=list)
    formulas: set[int] = field(default_factory=set)  # the numbers of those that it runs through
    follows: Side | None = None  # what stands just before it, and may be a factor of the same product
    is_implied: bool = False  # it stands beside a sign of implication, or is labelled as a hypothesis
    is_hedged: bool = False  # the words beside it ask for it, deny it or add to it

    @property
    def has_term(self) -> bool:
        return any(has_term(side.lexemes) for side in self.sides)


class Layout(NamedTuple):
    """Where a formula stands in its text."""

    is_display: bool
    is_adjacent: bool = False  # no words stand between it and the last formula
    is_beside: bool = False  # nothing but perhaps an operator does
    is_on_new_line: bool = False
    has_subject: bool = False  # words stand before it on a line of its own, and may be its left side
    has_sign_before: bool = False  # an = stands just before it, as in a table's column of signs
    remark: str = ""  # the next cell of a table, or words in brackets
    unit: str = ""  # a percent sign, or a word such as "million", right after it
    is_plain: bool = False  # typed with no dollars, and so not LaTeX


def sides_of(lexemes: Sequence[Lexeme], source: Source) -> list[Side]:
    """A worksheet's row, cut at its relations. If it starts with one, the first side is empty."""
    sides, depth = [Side("", [], source, lexemes[0].start)], 0
    for lexeme in lexemes:
        if lexeme.type in DEPTHS:
            depth += DEPTHS[lexeme.type]
        if lexeme.type == "RELATION" and depth <= 0 and is_link(lexeme):
            sides.append(Side(lexeme.text, [], source, lexeme.start))
        elif lexeme.type != "NOTE":
            sides[-1].lexemes.append(lexeme)
    return sides


def _without_options(tokens: Tokens) -> Tokens:
    """Less the star of `\\tag*` and the position of a `\\parbox[t]`."""
    kept: Tokens = []
    for token in tokens:
        kept.append(token)
        ending = [text for text, _ in kept[-4:]]
        if ending[-2:] == [r"\tag", "*"] or (ending[:2] == [r"\parbox", "["] and ending[3:] == ["]"]):
            del kept[-1 if token[0] == "*" else -3 :]
    return kept


def remark_text(tokens: Tokens) -> str:
    """A remark as it reads: its words, and its mathematics still in LaTeX."""
    pieces: list[str] = []
    kept: list[bool] = []  # for each open brace, whether it delimits an argument
    hidden = 0
    tokens = _without_options(tokens)
    for position, (text, _) in enumerate(tokens):
        before = tokens[position - 1][0] if position else ""
        if text == "{":
            is_argument = before in ("_", "^") or (before[:1] == "\\" and before not in _BESIDE_WORDS)
            hidden += (
                bool(hidden) or before in commands.DECORATIONS or before in (r"\ref", r"\eqref", r"\cref")
            )
            kept.append(is_argument and before not in commands.FONTS)
        if hidden:
            hidden -= text == "}"
        elif text in ("{", "}"):
            pieces.append(text if kept and kept[-1] else " ")
        elif text in _BESIDE_WORDS or text in commands.SILENT or text in commands.DECORATIONS:
            pieces.append(" ")
        elif text not in commands.FONTS and text not in commands.FONT_SWITCHES:
            following = tokens[position + 1][0] if position + 1 < len(tokens) else ""
            pieces.append(
                " and " if text == r"\&" else text + " " * (text[0] == "\\" and following.isalpha())
            )
        if text == "}" and kept:
            kept.pop()
    words = " ".join("".join(pieces).split())
    is_bracketed = words[:1] + words[-1:] == "[]" or (
        words[:1] + words[-1:] == "()" and words.count("(") == 1
    )
    return words[1:-1].strip() if is_bracketed else words


def _may_be_operator(word: Lexeme, following: Lexeme) -> bool:
    return word.type == "TEXT" and word.text.isalpha() and word.text.islower() and not following.is_apart


def _has_two_equations(items: Sequence[Item]) -> bool:
    kinds = [item.kind for item in items]
    signs = [at for at, kind in enumerate(kinds) if kind == "relation"] or [0]
    return "stop" in kinds[signs[0] : signs[-1]]


def _is_one_number(lexemes: Sequence[Lexeme]) -> bool:
    """A numeral, a percentage or a fraction of numerals."""
    texts = [lexeme.text for lexeme in lexemes if lexeme.type not in ("NUMBER", "BEGIN", "END")]
    return 0 < len(lexemes) < 8 and texts in ([], ["%"], ["/"])


def _is_scalable(lexemes: Sequence[Lexeme]) -> bool:
    return [lexeme.type for lexeme in lexemes] == ["NUMBER"]


def _is_annotated_number(lexemes: Sequence[Lexeme]) -> bool:
    """`1/4 (25%)`, `0.5 (2)` or `0.8(3)`: the number restated, a label, or digits that repeat."""
    if not (3 < len(lexemes) < 17 and lexemes[-1].type == "CLOSE"):
        return False
    at = next((at for at, lexeme in enumerate(lexemes) if lexeme.type == "OPEN"), 0)
    return _is_one_number(lexemes[:at]) and _is_one_number(lexemes[at + 1 : -1])


class Joiner:
    """Takes a document's formulas in order. `found` gains their derivations, which later ones may extend."""

    def __init__(self, is_reason: IsReason) -> None:
        self.found: list[WrittenChain] = []
        self.count = 0  # of formulas
        self._is_reason = is_reason
        self._recent: list[WrittenChain] = []
        self._current: WrittenChain | None = None
        self._is_stopped = False
        self._was_on_new_line = False  # the last formula, which is then hardly a remark
        self._is_labelled = False  # as a hypothesis, by H_0 and a colon
        self._neighbour: Side | None = None  # the end of the last formula, if no words come between
        self._lone_margin: object = ()  # of the last row that held only a derivation's first side
        self._tokens: Tokens = []
        self._source, self._layout = Source(""), Layout(False)

    def add(self, tokens: Tokens | InputError, source: Source, start: int, layout: Layout) -> None:
        self.count += 1
        try:
            if isinstance(tokens, InputError):
                raise tokens
            self._tokens = [("=", start), *tokens] if layout.has_sign_before else tokens
            rows = [
                Row(row, self._is_reason) for row in rows_of(lex(self._tokens, source, not layout.is_plain))
            ]
        except InputError as error:
            side = Side("", [], source, start, error=error.detached())
            self.found.append(WrittenChain(layout.is_display, [side], {self.count}))
            self.interrupt()
            return
        if not rows:
            return
        self._was_on_new_line = self._layout.is_on_new_line
        self._source, self._layout = source, layout
        count, doubt = len(self.found), self._resume(rows[0])
        resumed = self._current
        known = len(resumed.sides) if resumed else 0
        self._rows(rows)
        if resumed and doubt and len(resumed.sides) > known:
            resumed.sides[known].doubt = doubt
        for derivation in [*self.found[count:], *([resumed] if resumed else [])]:
            derivation.formulas.add(self.count)
        new = [derivation for derivation in self.found[count:] if derivation.has_term]
        if layout.is_display and not new and not resumed:
            self._recent = self.found[count:]
        self._recent = [*self._recent, *new][-_MOST_RECENT:]
        last = self._current.sides[-1] if self._current else None
        if last and last.sign and layout.unit and _is_scalable(last.lexemes):
            if layout.unit == "%":
                last.lexemes += lex([(r"\%", last.lexemes[-1].end - 2)], source)
            else:
                last.error = InputError(f'"{layout.unit}" after this number may scale it', last.place)
        if last and last.sign and not last.remarks and layout.remark and self._is_reason(layout.remark):
            last.remarks.append(layout.remark)

    def finish(self) -> None:
        """A term that stands alone, right after a derivation, may be the rest of its last line."""
        for derivation in self.found:
            if derivation.follows and len(derivation.sides) == 1 and derivation.has_term:
                derivation.follows.doubt = "the term that follows could be a part of this line"
            if len(derivation.sides) > 1 and _is_annotated_number((last := derivation.sides[-1]).lexemes):
                last.doubt = last.doubt or "the bracket after the result may be no factor"

    def interrupt(self) -> None:
        self._recent, self._current = [], None

    def _resume(self, row: Row) -> str:
        """Choose the derivation that the formula goes on with, and say what makes that uncertain."""
        layout, last, self._current, self._is_stopped = self._layout, self._current, None, False
        self._neighbour = last.sides[-1] if last and layout.is_beside else None
        has_rival = False
        if last and last not in self._recent and not last.is_display and layout.is_on_new_line:
            has_rival = layout.is_adjacent and self._was_on_new_line
            last = None  # the end of a remark on the line above
        if last and last.sides[-1].source is self._source and layout.is_adjacent:
            is_open = ends_open(last.sides[-1].lexemes) or (starts_open(row.lexemes) and layout.is_display)
            if row.continues or is_open:
                self._current, self._neighbour = last, None
                return ""
        if not row.continues or not self._recent or (layout.has_subject and not layout.is_display):
            return ""
        fitting = [other for other in self._recent if other.is_display >= layout.is_display] or self._recent
        likely = (other for other in reversed(fitting) if other.is_display or len(other.sides) > 1)
        self._current = next(likely, fitting[-1])
        rival, self._recent = self._recent[-1], [self._current]
        is_clear = rival is self._current or (self._current.is_display and layout.is_display)
        if not (layout.is_display or layout.is_on_new_line or layout.is_adjacent):
            return "the words before this formula may be its left side"
        if not layout.is_adjacent and _is_one_number(self._current.sides[-1].lexemes):
            return "the formula before ended in a number, so the words may be this one's left side"
        return "" if is_clear and not has_rival else "it isn't clear which formula this one continues"

    def _start(self, at: int) -> Side:
        follows = self._current.sides[-1] if self._current and self._is_stopped else self._neighbour
        self._current = WrittenChain(
            self._layout.is_display, [Side("", [], self._source, at)], follows=follows
        )
        self._current.is_implied = self._is_labelled
        self._is_stopped, self._is_labelled, self._neighbour = False, False, None
        self.found.append(self._current)
        return self._current.sides[0]

    def _rows(self, rows: list[Row]) -> None:
        if len(rows) == 1 and rows[0].is_one_run():
            self._items([Item("expression", rows[0].lexemes)], ())
            return
        cut: list[list[Item]] = []
        next_continues = [row.continues for row in rows[1:]] + [False]
        depths = [0]
        for row, goes_on in zip(rows, next_continues, strict=True):
            cut.append(row.items(depths[-1], row.continues or goes_on))
            depths.append(row.depth)
        is_remark = [all(item.kind in ("remark", "stop") for item in items) for items in cut]
        linked = [at for at, items in enumerate(cut) if any(item.kind == "relation" for item in items)] or [0]
        # A reason in a row of its own stands above its step or below it, and only the ends show which.
        are_above, are_below = any(is_remark[: linked[0]]), any(is_remark[linked[-1] :])
        waiting: Sequence[Lexeme] = ()
        count, self._lone_margin = len(self.found), ()
        for at, (row, items) in enumerate(zip(rows, cut, strict=True)):
            if not is_remark[at]:
                doubt = self._break_row(row, items, next_continues[at]) if at and not depths[at] else ""
                resumed = self._current if row.continues and at and _has_two_equations(cut[at - 1]) else None
                known = len(resumed.sides) if resumed else 0
                self._items(items, waiting)
                if resumed and len(resumed.sides) > known:
                    resumed.sides[known].doubt = "this row may continue the first equation of the row above"
                if self._current and len(self._current.sides) == 1:
                    self._current.sides[0].doubt = doubt or self._current.sides[0].doubt
                    self._lone_margin = row.margin
                waiting = () if at in linked else waiting
            elif remark := next((item.lexemes for item in items if item.kind == "remark"), None):
                if not are_below and (are_above or has_independence(remark)):
                    waiting = remark
                elif are_below and not are_above and self._current:
                    self._remark(self._current.sides[-1], remark)
        if any(item.kind == "implication" for items in cut for item in items[1:]):
            # What follows from an equation between terms is a claim, with that equation as its premise.
            is_claim = False
            for derivation in self.found[count:]:
                derivation.is_implied = not is_claim
                is_claim = sum(has_term(side.lexemes) for side in derivation.sides) > 1

    def _break_row(self, row: Row, items: list[Item], next_continues: bool) -> str:
        """Decide whether a row goes on with the one above, and return any doubt about its starting afresh."""
        first = next(item for item in items if item.kind != "remark")
        if self._current is None or first.kind != "expression":
            return ""
        sides = self._current.sides
        is_equation = any(item.kind == "relation" for item in items) or row.statement(0) is not None
        is_new = is_equation and row.has_left_column
        if ends_open(sides[-1].lexemes) or (starts_open(first.lexemes) and not is_new):
            self._is_stopped = False
        elif self._is_stopped or (is_equation and (len(sides) > 1 or not row.margin)):
            self._current = None
        elif is_equation or not row.margin or (next_continues and row.margin == (1, False)):
            sides[-1].doubt = _UNCLEAR_ROW
            # Where a derivation's first expression has a row to itself, the next one's may have one too.
            if next_continues and len(sides) > 1 and (row.has_left_column or self._lone_margin == row.margin):
                self._current = None
                return _UNCLEAR_ROW
        return ""

    def _items(self, items: list[Item], reason: Sequence[Lexeme]) -> None:
        for position, (kind, lexemes) in enumerate(items):
            side = self._current.sides[-1] if self._current else None
            if kind == "expression":
                side = self._start(lexemes[0].start) if side is None or self._is_stopped else side
                side.lexemes += lexemes
                if lexemes[-1].is_cut_short and len(lexemes[-1].text.lstrip("0.")) < 2:
                    side.doubt = "the dots may stand for any further digits"
                if position == 1 and len(reason) == 1 and _may_be_operator(reason[0], lexemes[0]):
                    side.doubt = f"the word {reason[0].text} may be a function of what follows it"
            elif kind == "relation":
                self._link(lexemes, reason)
                reason = ()
            elif kind == "remark":
                if not position:
                    reason = lexemes
                elif side:
                    self._remark(side, lexemes)
                    is_unit = (
                        lexemes[0].type == "TEXT" and lexemes[0].text[0].isalpha() and not lexemes[0].is_apart
                    )
                    if is_unit and len(side.lexemes) == 1 and not self._is_reason(lexemes[0].text):
                        side.doubt = f"the unit {lexemes[0].text} may scale the number"
            elif kind == "stop":
                self._is_stopped = bool(side and side.lexemes)
                self._is_labelled = bool(
                    lexemes and side and not side.sign and side.lexemes[:1] and side.lexemes[0].text == "H"
                )
            else:
                self._current = None

    def _link(self, lexemes: Sequence[Lexeme], reason: Sequence[Lexeme]) -> None:
        *notes, sign = lexemes
        if self._current is None:
            self._start(sign.start)
        sides = self._current.sides if self._current else []
        if sides[-1].sign and not sides[-1].lexemes:  # repeated at a line break
            sides.pop()
        note = self._text(notes).lower().replace("\\", "").replace("delta", "Δ") if notes else ""
        side = Side("=" if sign.text == ":=" else sign.text, [], self._source, sign.start)
        side.is_supposed = sign.text == ":=" or note in _DEFINING_NOTES
        for remark in (reason, () if side.is_supposed else notes):
            self._remark(side, remark)
        last = sides[-1].lexemes
        if (
            sides[-1].sign
            and last[1:]
            and last[0].type == "NUMBER"
            and last[1].space
            and is_one_term(last[1:])
        ):
            sides[-1].doubt = "a second equation may start after the number"
        sides.append(side)
        self._is_stopped = False

    def _text(self, lexemes: Sequence[Lexeme]) -> str:
        first = lexemes[0].first + (lexemes[0].type == "NOTE")
        return remark_text(self._tokens[first : lexemes[-1].last + 1])

    def _remark(self, side: Side, lexemes: Sequence[Lexeme]) -> None:
        words = self._text(lexemes) if lexemes else ""
        if sum(map(str.isalpha, words)) > 1 or self._is_reason(words):
            side.remarks.append(words)
            if has_term(lexemes) and not self._is_reason(words) and not any(map(is_link, lexemes)):
                side.doubt = "words interrupt the expression"
            texts = [text for lexeme in lexemes for text in lexeme.text.split()]
            is_restricted = (
                not has_term(lexemes)
                and "," not in words
                and not {"=", "<", ">", "<=", ">=", "!="}.isdisjoint(texts)
            )
            if (is_restricted and not has_independence(lexemes) and not self._is_reason(words)) or {
                "some",
                "exists",
            }.intersection(texts):
                side.doubt = "the remark restricts this equation to some values"
