"""Rows and formulas joined into chains, before any expression is read."""

import re
from dataclasses import dataclass, field

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.parts import Formula
from symcausal.read.latex import Pieces
from symcausal.read.layout import as_excerpt, as_words, joined, undecorated
from symcausal.read.rows import TERM, Item, Row, ends_open, rows_of, starts_open
from symcausal.rules.catalog import citations

_CLAUSE = re.compile(r"[,;]|\b(?:then|so|we (?:get|have|obtain|find|can)|gives|yields|it follows)\b")
_SUPPOSES = re.compile(
    r"(?i)\b(if|iff|whether|unless|when|whenever|suppos\w+|assum\w+|means|says|states|requires?|defin\w+"
    r"|hypothesis|condition(?= that)|such that|satisf\w+)\b"
)
_DENIES = re.compile(
    r"(?i)\b(wrong\w*|incorrect\w*|mistak\w+|tempt\w+|na[iï]ve\w*|false|fallac\w+|cannot|can't|would"
    r"|not (true|the case|hold|imply|follow|have|mean|write|conclude|always|generally|in general))\b"
)
_QUALIFIES = re.compile(
    r"(?i)[\s,(]*(which |this )?((does|need|may|will|can) ?(not|n't)|is (false|wrong|not|incorrect)|fails"
    r"|only\b|(holds|is true|is valid) (only|if|when)|if\b|iff\b|when(ever)?\b|unless|provided|would|\?)"
)
# Another world than the declared one, or a question.
_SCENARIO = re.compile(
    r"(?i)\b(null|(no|without|absence of|absent)( \w+){0,2} confound\w*"
    r"|randomi[sz]\w+|disprove|true or false)\b"
)
_NULL_HYPOTHESIS = re.compile(r"\W*(\\\w+\{)?H\}?_\{?\w\}?\s*(:|\\colon)")
# With "for x = 0, 1" or "for x in X" the equation is still claimed.
_CONDITION = re.compile(
    r"(?i)\W*(only )?(if|iff|when|whenever|provided|unless"
    r"|for (?!all|any|every|each|both|[^=]{1,20}=\s*\w+\s*,\s*\w+\s*([,.;)]|$)|.{1,20}(\\in\b|∈)))\b"
)
_UNCLEAR_ROW = "it isn't clear whether a row goes on with the one above or starts afresh"
_NO_WORDS = re.compile(r"\s*([-+*/x×·]|times|plus|minus)?\s*")
_NEXT_CELL = r"[ \t]*[|&][ \t]*([^|&\n]+?)[ \t]*(?:\||\\\\|\n|$)"
_CELL_AFTER = re.compile(_NEXT_CELL + r"|[ \t]*(?:\\q?quad\s*)?\(([^()\n]+)\)")
_SIGN_BEFORE = re.compile(r"(?:^|[|&\n])[\s|&]*=[\s|&]*$")


@dataclass
class Side:
    sign: str  # the relation before it: =, !=, ≈, := or none
    tokens: Pieces
    source: Source
    at: int
    reason: Excerpt | None = None
    doubt: str = ""  # why the link to this side may not be what the author claims
    is_supposed: bool = False  # the link is a hypothesis or a definition
    error: InputError | None = None

    @property
    def text(self) -> Excerpt:
        return as_excerpt(self.tokens or [(" ", self.at)], self.source).stripped()

    @property
    def has_term(self) -> bool:
        return TERM.search(joined(self.tokens)) is not None


@dataclass(eq=False)
class Draft:
    formula: Formula  # where it starts
    sides: list[Side] = field(default_factory=list)
    formulas: set[int] = field(default_factory=set)  # the identities of all that it runs through
    follows: Side | None = None  # what stands just before it, and may be a factor of the same product
    is_hypothetical: bool = False  # if it turns out to be a single equation


def _is_hypothetical(formula: Formula) -> bool:
    sentence = re.split(r"[.!?]\s+|\n\s*\n(?=\s*\S)", formula.lead)[-1]
    return bool(
        _SUPPOSES.search(_CLAUSE.split(sentence)[-1])
        or _DENIES.search(sentence)
        or _SCENARIO.search(sentence)
        or _NULL_HYPOTHESIS.match(formula.text.text)
        or (_QUALIFIES.match(formula.after.text) and not re.match(r"\s*[A-Z]", formula.after.text))
    )


class Drafter:
    """Takes a document's formulas in order. `drafts` gains their chains, which later formulas may extend."""

    def __init__(self) -> None:
        self.drafts: list[Draft] = []
        self._recent: list[Draft] = []  # those that a formula starting with = could continue
        self._current: Draft | None = None
        self._is_stopped = False
        self._neighbour: Side | None = None  # the end of the last formula, if no words come between
        self._lone_margin: list[str] | None = None  # of the last row that held only a chain's first side

    def add(self, formula: Formula) -> bool:
        """Whether the formula went into a chain that has a probability in it."""
        source, start = formula.text.source, formula.text.offsets[0]
        try:
            if isinstance(formula.tokens, InputError):
                raise formula.tokens
            tokens = undecorated(formula.tokens, source)
        except InputError as error:
            self.drafts.append(Draft(formula, [Side("", [], source, start, error=error)], {id(formula)}))
            self.interrupt()
            return True
        if _SIGN_BEFORE.search(formula.before):
            tokens = [("=", start), *tokens]
        rows = list(map(Row, rows_of(tokens)))
        if not rows:
            return False
        count, doubt = len(self.drafts), self._resume(formula, rows[0])
        resumed = self._current
        known = len(resumed.sides) if resumed else 0
        self._rows(formula, rows)
        if resumed and doubt and len(resumed.sides) > known:
            resumed.sides[known].doubt = doubt
        for draft in [*self.drafts[count:], *([resumed] if resumed else [])]:
            draft.formulas.add(id(formula))
        new = [draft for draft in self.drafts[count:] if any(side.has_term for side in draft.sides)]
        for draft in new:
            draft.is_hypothetical |= _is_hypothetical(formula)
        if formula.is_display and not new and not resumed:
            self._recent = [*self.drafts[count:]]
        self._recent = [*self._recent, *new][-8:]
        self._reason_beside(formula)
        return bool(new) or resumed is not None

    def finish(self) -> None:
        """A term that stands alone, right after a chain, may be the rest of its last line."""
        for draft in self.drafts:
            if draft.follows and len(draft.sides) == 1 and draft.sides[0].has_term:
                draft.follows.doubt = "the term that follows could be a part of this line"

    def interrupt(self) -> None:
        self._recent, self._current = [], None

    def _resume(self, formula: Formula, row: Row) -> str:
        """Choose the chain that the formula goes on with, and say what makes that uncertain."""
        last, self._current, self._is_stopped = self._current, None, False
        is_adjacent = not re.search(r"\w", re.sub(r"\\[a-zA-Z]+|<[^<>]*>", "", formula.before))
        self._neighbour = last.sides[-1] if last and _NO_WORDS.fullmatch(formula.before) else None
        if last and last not in self._recent and not last.formula.is_display and "\n" in formula.before:
            last = None  # the end of a remark on the line above
        if last and last.sides[-1].source is formula.text.source and is_adjacent:
            is_open = ends_open(last.sides[-1].tokens) or (starts_open(row.tokens) and formula.is_display)
            if row.continues or is_open:
                self._current, self._neighbour = last, None
                return ""
        if not row.continues or not self._recent:
            return ""
        fitting = [
            own for own in self._recent if own.formula.is_display >= formula.is_display
        ] or self._recent
        self._current = next(
            (own for own in reversed(fitting) if own.formula.is_display or len(own.sides) > 1), fitting[-1]
        )
        rival = self._recent[-1]
        self._recent = [self._current]
        is_clear = rival is self._current or (self._current.formula.is_display and formula.is_display)
        return "" if is_clear else "it isn't clear which formula this one continues"

    def _reason_beside(self, formula: Formula) -> None:
        """The next cell of a table, or words in brackets."""
        beside = _CELL_AFTER.match(formula.after.text)
        side = self._current.sides[-1] if self._current else None
        if beside and side and side.sign and side.reason is None and citations(beside[0]):
            side.reason = as_words(formula.after.part(*beside.span(1 if beside[1] else 2)))

    def _start(self, formula: Formula, at: int) -> Side:
        follows = self._current.sides[-1] if self._current and self._is_stopped else self._neighbour
        self._current = Draft(formula, [Side("", [], formula.text.source, at)], follows=follows)
        self._is_stopped, self._neighbour = False, None
        self.drafts.append(self._current)
        return self._current.sides[0]

    def _rows(self, formula: Formula, rows: list[Row]) -> None:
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
        waiting: Excerpt | None = None
        count, self._lone_margin = len(self.drafts), None
        for at, (row, items) in enumerate(zip(rows, cut, strict=True)):
            if not is_remark[at]:
                doubt = self._break_row(row, items, next_continues[at]) if at and not depths[at] else ""
                self._items(formula, items, waiting)
                if self._current and len(self._current.sides) == 1:
                    self._current.sides[0].doubt, self._lone_margin = (
                        doubt or self._current.sides[0].doubt,
                        row.margin,
                    )
                waiting = None if at in linked else waiting
            elif remark := next((item.tokens for item in items if item.tokens), None):
                if are_above and not are_below:
                    waiting = as_words(as_excerpt(remark, formula.text.source))
                elif are_below and not are_above and self._current:
                    self._remark(self._current.sides[-1], remark)
        if any(item.kind == "implication" for items in cut for item in items[1:]):
            for draft in self.drafts[count:]:
                draft.is_hypothetical = True

    def _break_row(self, row: Row, items: list[Item], next_continues: bool) -> str:
        """Decide whether a row goes on with the one above, and return any doubt about its starting afresh."""
        first = next(item for item in items if item.kind != "remark")
        if self._current is None or first.kind != "expression":
            return ""
        sides = self._current.sides
        is_equation = any(item.kind in ("relation", "other relation") for item in items)
        has_left_column = not row.margin and "&" in row.texts
        if ends_open(sides[-1].tokens) or (
            starts_open(first.tokens) and not (is_equation and has_left_column)
        ):
            self._is_stopped = False
        elif self._is_stopped or (is_equation and (len(sides) > 1 or not row.margin)):
            self._current = None
        elif is_equation or not row.margin or (next_continues and row.margin == ["&"]):
            sides[-1].doubt = _UNCLEAR_ROW
            # Where a chain's first expression has a row to itself, the next chain's may have one too.
            if next_continues and len(sides) > 1 and (has_left_column or self._lone_margin == row.margin):
                self._current = None
                return _UNCLEAR_ROW
        return ""

    def _items(self, formula: Formula, items: list[Item], reason: Excerpt | None) -> None:
        source = formula.text.source
        for position, item in enumerate(items):
            side = self._current.sides[-1] if self._current else None
            if item.kind == "expression":
                side = self._start(formula, item.tokens[0][1]) if side is None or self._is_stopped else side
                side.tokens += [(" ", item.tokens[0][1])] * bool(side.tokens) + item.tokens
            elif item.kind == "relation":
                if self._current is None:
                    self._start(formula, item.at)
                elif side and side.sign and not side.tokens:  # repeated at a line break
                    self._current.sides.pop()
                self._link(Side(item.sign, [], source, item.at, reason), item.tokens)
                reason = None
            elif item.kind == "remark":
                if not position:
                    reason = as_words(as_excerpt(item.tokens, source))
                elif side:
                    self._remark(side, item.tokens)
            elif item.kind == "stop":
                self._is_stopped = bool(side and side.tokens)
            else:
                self._leave(formula, item, side)

    def _link(self, side: Side, note: Pieces) -> None:
        words = as_words(as_excerpt(note, side.source)) if note else None
        defines = words and re.fullmatch(r"(?i)\?|!|def\w*\.?|\\(Delta|triangle)", words.text)
        side.is_supposed = side.sign == ":=" or bool(defines)
        if words and not defines:
            self._remark(side, note)
        if self._current:
            self._current.sides.append(side)
        self._is_stopped = False

    def _leave(self, formula: Formula, item: Item, side: Side | None) -> None:
        """After ⇒ or ≤ a new chain starts. A proportion is a step that we can't judge, and say so."""
        if item.sign in (r"\propto", "∝") and self._current and side and side.has_term:
            place = side.source.place(item.at, item.at + len(item.sign))
            error = InputError("a proportion is not checked", place, "write the constant out, as a fraction")
            self._current.sides.append(Side("=", [], formula.text.source, item.at, error=error))
        self._current = None

    @staticmethod
    def _remark(side: Side, tokens: Pieces) -> None:
        words = as_words(as_excerpt(tokens, side.source))
        if not re.search(r"[^\W\d]{2}|[⊥⫫]|\b[Rr] ?[123]", words.text):
            return
        if _CONDITION.match(words.text) or re.match(r"(?i)\W*(wrong|false|incorrect|not true)\b", words.text):
            side.is_supposed = True
        elif re.match(r"(plus|minus|times|over|divided|up to)\b", words.text):
            side.doubt = "words go on with the expression"
        elif (
            TERM.search(words.text) and not citations(words.text) and not re.search(r"=|since|by", words.text)
        ):
            side.doubt = "words interrupt the expression"
        is_same_file = side.reason and side.reason.source is words.source
        side.reason = side.reason.joined(words, ";") if side.reason and is_same_file else words
