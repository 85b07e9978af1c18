"""One row of a formula, cut into expressions, the relations between them, and remarks."""

import re
from typing import Literal, NamedTuple

from symcausal.read.independence import SIGN
from symcausal.read.latex import Pieces
from symcausal.read.layout import GAP, NOTE, ROW, TAG, WORDS, joined
from symcausal.rules.catalog import citations

Kind = Literal["expression", "relation", "remark", "stop", "implication", "other relation"]

_LOOKAHEAD = 400  # tokens that decide whether something is a remark
_EQUAL = {"=": "=", "≠": "!=", r"\neq": "!=", r"\ne": "!=", "≈": "≈", r"\approx": "≈", r"\simeq": "≈"}
_DEFINING = r"≡ ≔ ≜ \equiv \coloneqq \coloneq \eqqcolon \triangleq \doteq \defeq \eqdef".split()
_SIGNS = {**_EQUAL, **dict.fromkeys(_DEFINING, ":=")}
_PAIRS = {":=": ":=", "=:": ":=", r"\colon=": ":=", "==": "=", "!=": "!="}
_IMPLICATIONS = frozenset(
    r"⇒ ⟹ ⇔ ⟺ ∴ → \Rightarrow \Longrightarrow \implies \Leftrightarrow \Longleftrightarrow \iff \Leftarrow"
    r" \impliedby \therefore \to \rightarrow \longrightarrow \xrightarrow \leadsto \mapsto".split()
)
_OTHER_RELATIONS = frozenset(
    r"< > ≤ ≥ ∝ ∈ \le \leq \ge \geq \lt \gt \leqslant \geqslant \ll \gg \propto \in \subset \subseteq \sim"
    r" \cong \leftarrow \gets".split()
)
OPERATORS = frozenset(r"+ - * / − × · \times \cdot \div \ast \pm \circ".split())
_OPENERS = frozenset(r"( [ \{ \lbrack \lbrace \lparen \langle".split())
_CLOSERS = frozenset(r") ] \} \rbrack \rbrace \rparen \rangle".split())
_BLANKS = (" ", GAP, "&")

# The head of a probability, a density or an expectation, however it is set, or a macro that we lack.
TERM = re.compile(
    r"(?:(?<![a-zA-Z\\])|(?<=_[a-zA-Z]))(?:\\?(?:Pr|Prob|P|E)|pr?|prob|[ℙ𝔼])(?![a-zA-Z])[\s}'*]*"
    r"(?:[_^][^=]{0,60}?(?:=[^=(]{0,20}?)*?)?(?:[(\[]|\\\{|\\lbrack)"
    r"|(?<![a-zA-Z\\])f(?:_\{[^=()]{0,40}\}|_\w)?\s*\([^()]{0,80}(?:\||\\mid|\\vert)"
    r"|(?<![a-zA-Z])do\}?\s*\(|\\(?![dt]?frac|set)[a-zA-Z]+\{[^={}]{0,40}\\(?:mid|given)\b"
)
_CONNECTIVE = re.compile(
    r"[\s,;.]*((and|so|thus|hence|therefore|then|but|while|whereas|similarly|likewise|also|that)\b[\s,:]*)+",
    re.I,
)
_EXPLAINS = re.compile(r"\W*(if|where|since|because|when|as|by|for|using|with|from|given)\b", re.IGNORECASE)
_LABEL = re.compile(r"\s*([A-Z]?\.?[0-9]+(\.[0-9]+)*[a-z]?|[ivx]+|[a-h]|\*+|\\(star|ast|dagger))\s*")
_BARE_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{3,}")


class Item(NamedTuple):
    kind: Kind
    tokens: Pieces  # of a relation, the note on it
    sign: str = ""
    at: int = 0


def rows_of(tokens: Pieces) -> list[Pieces]:
    rows: list[Pieces] = [[]]
    depth = 0
    is_balanced = sum((text == "{") - (text == "}") for text, _ in tokens) == 0
    for token in tokens:
        depth += is_balanced * ((token[0] == "{") - (token[0] == "}"))
        if token[0] == ROW and depth <= 0:
            rows.append([])
        else:
            rows[-1].append(token)
    return [row for row in rows if any(text not in _BLANKS for text, _ in row)]


def ends_open(tokens: Pieces) -> bool:
    """Whether an expression that ends like this must go on."""
    last = next((text for text, _ in reversed(tokens) if text not in _BLANKS), "+")
    if last in OPERATORS:
        return last != "*" or len(tokens) < 2 or tokens[-2][0] != "^"
    tail = joined(tokens[-40:])
    return re.search(r"\\(sum|int|prod)\s*([_^](\{([^{}]|\{[^{}]*\})*\}|\w'*)\s*)*$", tail) is not None


def starts_open(tokens: Pieces) -> bool:
    first = next((text for text, _ in tokens if text not in _BLANKS), "")
    return first in OPERATORS or first in _CLOSERS


class Row:
    def __init__(self, tokens: Pieces) -> None:
        self.tokens = tokens
        self.texts = [text for text, _ in tokens]
        self.start = self.solid(0)
        self.depth = 0  # of the brackets that are still open
        self.margin = [text for text in self.texts[: self.start] if text != " "]

    @property
    def continues(self) -> bool:
        return self.relation(self.start) is not None

    def solid(self, position: int) -> int:
        while position < len(self.texts) and self.texts[position] in _BLANKS:
            position += 1
        return position

    def text(self, position: int) -> str:
        return self.texts[position] if 0 <= position < len(self.texts) else ""

    def relation(self, position: int) -> tuple[Item, int] | None:
        note: Pieces = []
        if self.text(position).startswith(NOTE):
            note, position = [self.tokens[position]], self.solid(position + 1)
        pair = _PAIRS.get(self.text(position) + self.text(position + 1)) if self.text(position + 1) else None
        sign = pair or _SIGNS.get(self.text(position))
        if sign is None:
            return None
        return Item("relation", note, sign, self.tokens[position][1]), position + 1 + bool(pair)

    def items(self, depth: int, in_chain: bool) -> list[Item]:
        """`depth` brackets are open as the row starts. `in_chain`: this row or the next starts with =."""
        items: list[Item] = []
        current: Pieces = []
        self.depth = 0 if self.continues else depth
        position, braces, blanks, is_linked = self.start, 0, list[str](), False
        while position < len(self.texts):
            text, at = token = self.tokens[position]
            following, found = position + 1, None
            if text in _BLANKS:
                blanks += [text] * (text != " ")
                current += [(" ", at)] * bool(current)
                position = following
                continue
            if text == "." and self.is_product_dot(position):
                text, token = "*", ("*", at)
            relation = self.relation(position)
            if relation and "&" in blanks:  # an aligned = is a link, whatever was left open above
                self.depth = 0
            if text.startswith(TAG):
                found = Item("remark", [token])
            elif self.depth or braces:
                pass
            elif relation and is_linked and current and blanks.count("&") > 1:
                found, following = Item("remark", self.tokens[position:]), len(self.texts)
            elif relation:
                (found, following), is_linked = relation, True
            elif text in (",", ";", ".", ":") and not self.is_in_number(position):
                found = Item("stop", [])
            elif text in _IMPLICATIONS:
                found = Item("implication", [])
            elif text in _OTHER_RELATIONS or SIGN.fullmatch(text):
                found = Item("other relation", [], text, at)
                following += self.text(following) == "="
            elif remark := self.remark(position, current, bool(blanks), is_linked, in_chain):
                found, following = remark
            if found:
                items += [Item("expression", current), found] if current else [found]
                current = []
            if not found or following == position:
                self.depth = max(0, self.depth + (text in _OPENERS) - (text in _CLOSERS))
                braces = max(0, braces + (text == "{") - (text == "}"))
                current.append(token)
            position, blanks = max(following, position + 1), []
        return [*items, Item("expression", current)] if current else items

    def is_product_dot(self, position: int) -> bool:
        """As in `P(a).P(b)`."""
        is_tight = self.text(position - 1) == ")" and self.text(position + 1) not in _BLANKS
        return is_tight and TERM.match(joined(self.tokens[position + 1 : position + 20])) is not None

    def is_in_number(self, position: int) -> bool:
        text, before, after = self.texts[position], self.text(position - 1), self.text(position + 1)
        return (after.isdigit() and (text == "." or (text == "," and before.isdigit()))) or (
            text == "." and "." in (before, after)
        )

    def remark(
        self, position: int, current: Pieces, has_gap: bool, is_linked: bool, in_chain: bool
    ) -> tuple[Item, int] | None:
        """The remark that starts here, and where it ends."""
        text, end = self.texts[position], len(self.texts)
        is_first = position == self.start
        if text in (r"\because", r"\forall", "∵", "∀"):
            return Item("remark", self.tokens[position:]), end
        if text.startswith(WORDS):
            return self.words(position, current, has_gap)
        is_apart = has_gap and not (current and ends_open(current)) and (is_linked or not current)
        if text in _OPENERS and (close := self.bracketed_remark(position, is_apart or is_first)):
            goes_on = self.relation(self.solid(close)) or (not current and is_linked and not has_gap)
            end = (
                close
                if goes_on or (not current and is_linked and TERM.search(joined(self.tokens[close:])))
                else end
            )
            return Item("remark", self.tokens[position:end]), end
        if text in OPERATORS or not (
            (is_apart and (current or not self.follows_relation(position))) or (is_first and self.margin)
        ):
            return None
        rest = joined(self.tokens[position : position + _LOOKAHEAD])
        plain = re.sub(r"\\(text|tag)\{[^{}]*\}", "", rest)
        relation = self.first_relation(position)
        if not is_first and relation and not in_chain and not SIGN.search(plain):
            return Item("stop", []), position
        head = TERM.search(rest)
        is_words = not head and (citations(plain) or (not is_first and _BARE_WORD.search(plain)))
        is_independence = SIGN.search(plain) and not (head and head.start() < 20)
        if is_words or is_independence or (relation and not is_first):
            return Item("remark", self.tokens[position:]), end
        return None

    def follows_relation(self, position: int) -> bool:
        before = next((text for text in self.texts[position - 1 :: -1] if text not in _BLANKS), "")
        return before in _SIGNS or before in _IMPLICATIONS or before in _OTHER_RELATIONS or before == ":"

    def first_relation(self, position: int) -> int | None:
        depth = 0
        for at, text in enumerate(self.texts[position : position + _LOOKAHEAD], position):
            depth += (text in _OPENERS or text == "{") - (text in _CLOSERS or text == "}")
            if not depth and text in _SIGNS:
                return at
        return None

    def is_operator(self, position: int) -> bool:
        """Whether the words are like the `Pr` of `\\text{Pr}(y)`."""
        following = self.text(position + 1 + (self.text(position + 1) == " "))
        is_name = re.fullmatch(r"\w+", self.texts[position][len(WORDS) : -1])
        return bool(is_name) and (following in _OPENERS or following in ("_", "^"))

    def words(self, position: int, current: Pieces, has_gap: bool) -> tuple[Item, int] | None:
        words, end = self.texts[position][len(WORDS) : -1], len(self.texts)
        following = self.solid(position + 1)
        if self.is_operator(position) and not _EXPLAINS.match(words):
            return None
        if _CONNECTIVE.fullmatch(words):
            return Item("stop", []), position + 1
        is_remark = bool(re.match(r"\s*[(\[]", words) or citations(words) or _EXPLAINS.match(words))
        if current:
            is_remark = is_remark or has_gap or (" " in words and not ends_open(current))
        elif position > self.start and not self.follows_relation(position):
            is_remark = True
        elif position == self.start and not self.relation(following):
            is_remark = is_remark or (
                self.text(following) not in OPERATORS and (following < end or bool(self.margin))
            )
        if not is_remark:
            return None
        leads_in = (
            not current
            and not _EXPLAINS.match(words)
            and (
                self.first_relation(following) or (position > self.start and self.follows_relation(position))
            )
        )
        leads_in = leads_in or (
            position == self.start
            and self.text(position + 1) in _BLANKS
            and "&" in self.texts[position:following]
        )
        end = position + 1 if leads_in or self.relation(following) else end
        return Item("remark", self.tokens[position:end]), end

    def bracketed_remark(self, position: int, is_apart: bool) -> int | None:
        """The end of a bracket that holds a reason or an equation's number, and so is no factor."""
        depth, close = 0, position - 1
        for text in self.texts[position : position + _LOOKAHEAD]:
            close += 1
            depth += (text in _OPENERS) - (text in _CLOSERS)
            if not depth:
                break
        inside, first = joined(self.tokens[position + 1 : close]), self.solid(position + 1)
        is_last = self.solid(close + 1) == len(self.texts)
        if SIGN.search(inside) or self.text(first) == r"\because":
            return close + 1
        if self.text(first).startswith(WORDS) and not self.is_operator(first):
            words = self.texts[first][len(WORDS) : -1]
            return close + 1 if citations(words) or " " in words or is_apart else None
        if is_apart and _LABEL.fullmatch(inside) and (is_last or self.relation(self.solid(close + 1))):
            return None if self.follows_relation(position) and position > self.start else close + 1
        is_words = _BARE_WORD.search(inside) and not TERM.search(inside) and "|" not in inside
        return close + 1 if is_words and self.text(position - 1) in _BLANKS and citations(inside) else None
