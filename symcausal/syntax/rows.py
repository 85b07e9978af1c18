"""One row of a formula, cut into expressions, the relations between them, and remarks."""

from collections.abc import Callable, Sequence
from itertools import accumulate, takewhile
from typing import Literal, NamedTuple

from symcausal.syntax.heads import has_independence, has_term, outside_brackets, starts_term
from symcausal.syntax.lexemes import DEPTHS, WIDE, Lexeme, closer_of, depth_change, kinds_of

Kind = Literal["expression", "relation", "remark", "stop", "implication"]
IsReason = Callable[[str], object]  # true of words that name a rule

LINKS = frozenset({"=", "!=", "≈", ":=", "<", ">", "<=", ">=", "propto"})
ARROWS = frozenset({"->", "<-", "<->"})

_LOOKAHEAD = 200  # lexemes that decide whether something is a remark
_CONNECTIVES = frozenset(
    "and so thus hence therefore then but while whereas similarly likewise also that".split()
)
_EXPLAINING = frozenset("if where since because when as by for using with from given".split())
_BARE_WORDS = (_CONNECTIVES | _EXPLAINING) - {"as", "by", "if"}
# These need no bracket.
_PREFIXES = frozenset("log ln exp max min argmax argmin logit expit odds lim plim E Var var".split())
_OPERATORS = ("SIGN", "TIMES")
_MAY_INTERRUPT = frozenset({"STOP", "NOTE", "RELATION", "TAG"})  # even inside brackets
_ATTACHED = frozenset({"SUB", "SUP", "MARK", "BEGIN"})  # to what stands before them
_IN_A_RUN = _ATTACHED | {"NAME", "NUMBER", "END", "ACCENT", "FRACTION", "SYMBOL", *_OPERATORS}
_STATING = ARROWS | {"in"}


class Item(NamedTuple):
    kind: Kind
    lexemes: Sequence[Lexeme] = ()  # of a relation: its sign, after any note on it


def is_link(lexeme: Lexeme) -> bool:
    return lexeme.type == "RELATION" and lexeme.text in LINKS


def rows_of(lexemes: Sequence[Lexeme]) -> list[list[Lexeme]]:
    if "ROW" not in kinds_of(lexemes):
        return [list(lexemes)] if lexemes else []
    rows: list[list[Lexeme]] = [[]]
    depth = 0
    for lexeme in lexemes:
        if (kind := lexeme.type) in ("BEGIN", "END"):
            depth += DEPTHS[kind]
        if kind != "ROW":
            rows[-1].append(lexeme)
        elif not depth:
            rows.append([])
    return [row for row in rows if row]


def ends_open(lexemes: Sequence[Lexeme]) -> bool:
    """Whether an expression that ends like this must go on: after an operator, or a sum and its limits."""
    if not lexemes or lexemes[-1].type in _OPERATORS:
        return True
    outside = [lexeme for _, lexeme in outside_brackets(lexemes[-40:])]
    for _ in range(2):
        is_group = bool(outside) and outside[-1].type in ("SUB", "SUP") and lexemes[-1].type != "CLOSE"
        if is_group or (
            len(outside) > 1 and outside[-2].type in ("SUB", "SUP") and lexemes[-1].type != "CLOSE"
        ):
            del outside[-1 if is_group else -2 :]
    return bool(outside) and outside[-1].text in ("Σ", "∏", "∫") and lexemes[-1].type != "CLOSE"


def starts_open(lexemes: Sequence[Lexeme]) -> bool:
    return bool(lexemes) and lexemes[0].type in (*_OPERATORS, "CLOSE")


def words_in(lexemes: Sequence[Lexeme]) -> str:
    return " ".join(lexeme.text for lexeme in lexemes)


def is_label(lexemes: Sequence[Lexeme]) -> bool:
    """Whether what a bracket holds is like an equation's number: 3, 2.1a, A.4, ii, b or *."""
    text = "".join(lexeme.text for lexeme in lexemes)
    digits = text.strip("abcdefgh").lstrip("ABCDEFS").replace(".", "")
    return bool(text) and (
        digits.isdigit() or text in "abcdefgh" or not text.strip("ivx") or not text.strip("*†")
    )


def _first_word(text: str) -> str:
    return next(iter(text.lower().strip("([,;. ").split()), "").strip(",:")


def _has_word(lexemes: Sequence[Lexeme]) -> bool:
    return any(
        lexeme.type == "NAME" and len(lexeme.text) > 2 and lexeme.text.isalpha() and not lexeme.font
        for lexeme in lexemes
    )


def _has_factor_numeral(lexemes: Sequence[Lexeme]) -> bool:
    """Whether a numeral is a number to calculate with, and not an index or a variable's value."""
    return any(
        lexeme.type == "NUMBER"
        and before.type not in ("SUB", "SUP", "BEGIN")
        and (before.text != "=" or not depth)
        for before, lexeme, depth in zip(
            [lexemes[0], *lexemes], lexemes, accumulate(map(depth_change, lexemes)), strict=False
        )
    )


def _qualifies(lexeme: Lexeme) -> bool:
    """As words, `x ∈ S` and `x ~ q` do, set apart after an equation."""
    return lexeme.type == "TEXT" or lexeme.text in ("in", "sim")


class Row:
    def __init__(self, lexemes: list[Lexeme], is_reason: IsReason) -> None:
        self.lexemes, self.is_reason = lexemes, is_reason
        self.depth = 0  # of the brackets that are still open
        has_word = not _BARE_WORDS.isdisjoint([each.text.lower() for each in lexemes if len(each.text) > 1])
        for _, lexeme in outside_brackets(lexemes) if has_word else ():
            if lexeme.type == "NAME" and not lexeme.font and lexeme.text.lower() in _BARE_WORDS:
                lexeme.type, lexeme.font = "TEXT", "text"  # typed with no \\text
        self.margin = (lexemes[0].columns, lexemes[0].space >= WIDE) if lexemes[0].is_apart else None
        self.continues = self.relation(0) is not None

    @property
    def has_left_column(self) -> bool:
        return not self.margin and any(lexeme.columns for lexeme in self.lexemes)

    def kind(self, position: int) -> str:
        return self.lexemes[position].type if 0 <= position < len(self.lexemes) else ""

    def relation(self, position: int) -> int | None:
        """The end of the relation that starts here, perhaps with a note over it."""
        position += self.kind(position) == "NOTE"
        return position + 1 if position < len(self.lexemes) and is_link(self.lexemes[position]) else None

    def items(self, depth: int, in_chain: bool) -> list[Item]:
        """`depth` brackets are open as the row starts. `in_chain`: this row or the next starts with =."""
        items: list[Item] = []
        current: list[Lexeme] = []
        self.depth = 0 if self.continues else depth
        position, is_linked = 0, False
        while position < len(self.lexemes):
            if (following := self.past_inside(position, bool(current))) > position:
                current += self.lexemes[position:following]
                position = following
                continue
            lexeme, found, following = self.lexemes[position], None, position + 1
            if lexeme.type == "STOP" and self.is_product_dot(position):
                lexeme.type, lexeme.text = "TIMES", "*"
            relation = self.relation(position)
            if relation and lexeme.columns:  # an aligned = is a link, whatever was left open above
                self.depth = 0
            if lexeme.type == "TAG":
                found = Item("remark", [lexeme])
            elif self.depth:
                pass
            elif relation and is_linked and current and lexeme.columns > 1:
                found, following = Item("remark", self.lexemes[position:]), len(self.lexemes)
            elif relation:
                found, following, is_linked = (
                    Item("relation", self.lexemes[position:relation]),
                    relation,
                    True,
                )
            elif (
                lexeme.type == "COLON"
                and is_linked
                and {self.kind(position - 1), self.kind(following)} == {"NUMBER"}
            ):
                pass  # odds, which the expression keeps
            elif lexeme.text == "in" and is_linked and current and self.kind(following) == "OPEN":
                found, following = Item("remark", self.lexemes[position:]), len(self.lexemes)  # its range
            elif lexeme.type in ("COMMA", "COLON", "STOP"):
                found = Item("stop", [lexeme] * (lexeme.text == ":"))
            elif lexeme.type == "IMPLIES" or lexeme.text in ARROWS:
                found = Item("implication")
            elif end := self.margin_note(position, current, is_linked):
                found, following = Item("remark", self.lexemes[position:end]), end
            elif is_linked and current and self.starts_afresh(position):
                found, following = Item("stop"), position + (lexeme.type == "AND")
            elif remark := self.remark(position, current, is_linked, in_chain):
                found, following = remark
            elif not current and not self.follows_relation(position) and (end := self.statement(position)):
                items += [Item("expression", self.lexemes[position:end]), Item("stop")]
                position = end
                continue
            if found:
                items += [Item("expression", current), found] if current else [found]
                current = []
            if not found or following == position:
                self.depth = max(0, self.depth + depth_change(lexeme))
                current.append(lexeme)
            position = max(following, position + 1)
        return [*items, Item("expression", current)] if current else items

    def is_one_run(self) -> bool:
        """Whether the row is only names, numbers and signs with their scripts, as most in a sentence are."""
        for lexeme in self.lexemes:
            if lexeme.type not in _IN_A_RUN or lexeme.is_apart or lexeme.text in _STATING:
                return False
        return True

    def past_inside(self, position: int, has_base: bool) -> int:
        """Pass over scripts, and what brackets hold."""
        lexemes, depth = self.lexemes, self.depth
        while position < len(lexemes):
            kind = lexemes[position].type
            if not (depth and kind not in _MAY_INTERRUPT):
                is_attached = kind in _ATTACHED and has_base and not lexemes[position].is_apart
                if not is_attached:
                    break
            if kind in DEPTHS:
                depth += DEPTHS[kind]
            position, has_base = position + 1, True
        self.depth = depth
        return position

    def margin_note(self, position: int, current: Sequence[Lexeme], is_linked: bool) -> int | None:
        """The end of what numbers or annotates an equation with no LaTeX to say so: `a)`, `-(1)`, `Eq. 2`."""
        if position and not (is_linked and current and current[-1].type in ("CLOSE", "END")):
            return None
        rest = self.lexemes[position : position + _LOOKAHEAD]
        first = rest[0]
        if not position:
            is_short = first.type in ("NUMBER", "NAME") and len(rest) > 2 and rest[1].columns > 0
            links = (lexeme for _, lexeme in outside_brackets(rest if is_short else ()) if is_link(lexeme))
            if (link := next(links, None)) and link.columns and starts_term(rest, 1):
                return 1  # a label in a column of its own
            size = 2 + (first.type == "OPEN")
            is_item = self.kind(size - 1) == "CLOSE" and is_label(rest[size - 2 : size - 1])
            is_item = is_item and self.has_relation(size) and (rest[size].space > 0 or size == 2)
            return size if is_item and starts_term(rest, size) else None
        leader = len(list(takewhile(lambda lexeme: lexeme.text in ("-", "…"), rest)))
        is_numbered = leader > 0 and [lexeme.type for lexeme in rest[leader:]][::2] == ["OPEN", "CLOSE"]
        is_numbered = is_numbered and len(rest) == leader + 3 and is_label(rest[leader + 1 : -1])
        word = words_in(rest[first.type == "OPEN" :][:2]).lower()
        is_note = word.startswith(("eq .", "eqn", "qed", "q .", "/ /")) or (
            word == "card" and first.space > 0
        )
        is_other = first.type == "OR" or (first.type == "TEXT" and first.text == "or")
        is_proviso = first.type == "OPEN" and first.space and closer_of(rest, 0) == len(rest) - 1
        is_proviso = is_proviso and words_in(rest[-3:-1]) in ("> 0", "!= 0")
        is_beside_a_term = (is_numbered or is_note or is_other or is_proviso) and has_term(current)
        return len(self.lexemes) if is_beside_a_term else None

    def starts_afresh(self, position: int) -> bool:
        """Whether a second equation starts here, after "and" or by repeating the row's first term."""
        lexemes = self.lexemes
        if lexemes[position].type == "AND":
            return self.has_relation(position + 1)
        if lexemes[position].text != lexemes[0].text or self.kind(position - 1) not in ("CLOSE", "END"):
            return False
        size = closer_of(lexemes[:_LOOKAHEAD], 1) + 1
        return (
            starts_term(lexemes, 0)
            and self.relation(size) is not None
            and self.relation(position + size) is not None
            and words_in(lexemes[position : position + size]) == words_in(lexemes[:size])
        )

    def statement(self, position: int) -> int | None:
        """The end of an independence, a membership or a path that starts here. Its commas are its own."""
        rest, sign = self.lexemes[position : position + _LOOKAHEAD], ""
        end = len(rest)
        for at, lexeme in outside_brackets(rest):
            is_word = lexeme.type == "TEXT" and (
                " " in lexeme.text or _first_word(lexeme.text) in _CONNECTIVES
            )
            is_break = lexeme.type in ("IMPLIES", "STOP", "COLON", "REMARK", "TAG") or is_word
            is_break = is_break or (sign != "PERP" and bool(sign) and lexeme.type == "COMMA")
            if at and (
                is_break or (lexeme.space >= WIDE and lexeme.type != "PERP" and rest[at - 1].type != "PERP")
            ):
                end = at
                break
            if not sign and is_link(lexeme):
                return None
            if not sign and (lexeme.type == "PERP" or lexeme.text in ARROWS or lexeme.text == "in"):
                sign = lexeme.type
        if not sign or has_term(rest[:end]):
            return None
        return position + end - (rest[end - 1].type == "COMMA")

    def is_product_dot(self, position: int) -> bool:
        """As in `P(a).P(b)`. With a space after it, it is a full stop if another relation follows."""
        if self.kind(position - 1) not in ("CLOSE", "NUMBER") or not self.kind(position + 1):
            return False
        dot, following = self.lexemes[position : position + 2]
        if self.kind(position - 1) == "NUMBER":
            return following.type == "NUMBER" and dot.space == following.space == 1
        is_stop = following.is_apart or (following.space > dot.space and self.has_relation(position))
        return not is_stop and starts_term(self.lexemes, position + 1)

    def remark(
        self, position: int, current: Sequence[Lexeme], is_linked: bool, in_chain: bool
    ) -> tuple[Item, int] | None:
        """The remark that starts here, and where it ends."""
        lexeme, end, is_first = self.lexemes[position], len(self.lexemes), position == 0
        has_gap = lexeme.is_apart and not is_first
        if lexeme.type == "REMARK":
            breaks = (
                at
                for at, lexeme in outside_brackets(self.lexemes)
                if at and (lexeme.type == "COLON" or lexeme.is_apart)
            )
            terms = (at for at, _ in outside_brackets(self.lexemes) if starts_term(self.lexemes, at))
            end = (
                min(next(breaks, end), next(terms, end) if lexeme.text == "for all" else end)
                if is_first
                else end
            )
            return Item("remark", self.lexemes[position:end]), end
        if lexeme.type == "TEXT":
            return self.words(position, current, has_gap)
        is_apart = has_gap and not (current and ends_open(current)) and (is_linked or not current)
        if lexeme.type == "OPEN" and (close := self.bracketed_remark(position, is_apart, is_linked)):
            goes_on = self.relation(close) or (not current and is_linked and not has_gap)
            end = close if goes_on or (not current and is_linked and has_term(self.lexemes[close:])) else end
            return Item("remark", self.lexemes[position:end]), end
        stands_alone = is_apart and (current or not self.follows_relation(position))
        if lexeme.type in _OPERATORS or not (stands_alone or (is_first and self.margin)):
            return None
        rest = self.lexemes[position : position + _LOOKAHEAD]
        symbols = [lexeme for lexeme in rest if lexeme.type not in ("TEXT", "TAG")]
        is_equation, is_independence = self.has_relation(position), has_independence(symbols)
        if not is_first and is_equation and not in_chain and not is_independence:
            return Item("stop"), position
        is_words = not has_term(rest) and (
            self.is_reason(words_in(symbols))
            or (not is_first and (_has_word(symbols) or any(map(_qualifies, rest))))
        )
        is_independence = is_independence and not has_term(rest[:8]) and (is_linked or in_chain)
        if is_words or is_independence or (is_equation and not is_first):
            return Item("remark", self.lexemes[position:]), end
        return None

    def follows_relation(self, position: int) -> bool:
        return self.kind(position - 1) in ("RELATION", "IMPLIES", "COLON")

    def has_relation(self, position: int) -> bool:
        return any(
            is_link(lexeme) for _, lexeme in outside_brackets(self.lexemes[position : position + _LOOKAHEAD])
        )

    def is_operator(self, position: int) -> bool:
        """Whether the words are like the `Pr` of `\\text{Pr}(y)`."""
        is_name = self.lexemes[position].text.replace("_", "").isalnum()
        if self.lexemes[position].text in _PREFIXES:
            return bool(self.kind(position + 1))
        return is_name and self.kind(position + 1) in ("OPEN", "SUB", "SUP")

    def words(self, position: int, current: Sequence[Lexeme], has_gap: bool) -> tuple[Item, int] | None:
        words, end, following = self.lexemes[position].text, len(self.lexemes), position + 1
        explains = _first_word(words) in _EXPLAINING
        if all(word.strip(",;.:") in _CONNECTIVES for word in words.lower().strip(",;. ").split()):
            return Item("stop"), following
        if self.is_operator(position) and not explains:
            is_new_cell = self.lexemes[position].columns and current and not ends_open(current)
            is_linked = any(map(is_link, self.lexemes[:position]))
            return (
                (Item("stop"), position)
                if is_new_cell and is_linked and self.has_relation(position)
                else None
            )
        is_remark = bool(words[0] in "([" or self.is_reason(words) or explains)
        is_sentence = " " in words or not words.isascii()
        is_named = self.lexemes[position].columns and self.relation(following) and not is_remark
        if current and is_named and not self.lexemes[following].columns:
            return Item("stop"), position  # a cell with an equation of its own
        if current:
            is_unit = following == end and words.islower() and self.kind(position - 1) == "NUMBER"
            is_unit = is_unit and len(current) == 1 and len(words) > 1 and self.lexemes[position].space > 0
            is_remark = is_remark or is_unit or (not ends_open(current) and (has_gap or is_sentence))
        elif position and not self.follows_relation(position):
            is_remark = is_remark or has_gap or is_sentence or not self.relation(following)
        elif not position and not self.relation(following):
            stands_alone = following < end or bool(self.margin)
            is_remark = is_remark or (
                self.kind(following) not in (*_OPERATORS, "PERP", "COMMA") and stands_alone
            )
        if not is_remark:
            return None
        leads_in = (
            not current and not explains and (self.has_relation(following) or self.follows_relation(position))
        )
        leads_in = leads_in or (not position and following < end and self.lexemes[following].columns > 0)
        end = following if leads_in or self.relation(following) else end
        return Item("remark", self.lexemes[position:end]), end

    def bracketed_remark(self, position: int, is_apart: bool, is_linked: bool) -> int | None:
        """The end of a bracket that holds a reason or an equation's number, and so is no factor."""
        close = closer_of(self.lexemes[: position + _LOOKAHEAD], position)
        inside = self.lexemes[position + 1 : close]
        if not inside:
            return None
        is_apart = is_apart or not position
        if (has_independence(inside) and (is_linked or self.relation(close + 1))) or inside[
            0
        ].type == "REMARK":
            return close + 1
        is_argument = self.kind(position - 1) in ("NAME", "TEXT", "END", "NUMBER") and not is_apart
        if inside[0].type == "TEXT" and not self.is_operator(position + 1) and not is_argument:
            words = inside[0].text
            is_sentence = " " in words and len(inside) == 1 and not self.follows_relation(position)
            return close + 1 if self.is_reason(words) or is_sentence or is_apart else None
        is_after_term = is_linked and self.kind(position - 1) == "CLOSE" and self.lexemes[position].space
        if is_after_term and close + 1 == len(self.lexemes) and inside[0].text != "0":
            before = self.lexemes[:position]
            is_apart = is_apart or (
                inside[0].type == "NUMBER"
                and len(inside) == 1
                and inside[0].text.isdigit()
                and has_term(before)
                and not _has_factor_numeral(before)
            )
        if is_apart and is_label(inside) and (close + 1 == len(self.lexemes) or self.relation(close + 1)):
            return None if self.follows_relation(position) else close + 1
        is_words = (
            _has_word(inside) and not has_term(inside) and all(lexeme.type != "BAR" for lexeme in inside)
        )
        is_set_off = self.lexemes[position].space and not is_argument
        return close + 1 if is_words and is_set_off and self.is_reason(words_in(inside)) else None
