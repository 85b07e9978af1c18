"""LaTeX mathematics respelled as plain text, so that one grammar gives both their meaning."""

import re
from collections import deque
from typing import cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse, place_of
from symcausal.base.source import Excerpt
from symcausal.expr.greek import GREEK
from symcausal.expr.names import is_identifier, quoted
from symcausal.read import struck

Item = Token | Node
Pieces = list[tuple[str, int]]


def _each(commands: str, spelling: str) -> dict[str, str]:
    return dict.fromkeys(commands.split(), spelling)


SIZES = (
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm Biggm"
)
_SPELLINGS = {
    **GREEK,
    **{f"var{name}": GREEK[name] for name in ("epsilon", "theta", "phi", "rho")},
    **_each(
        "! limits nolimits displaystyle textstyle scriptstyle rm bf it sf tt cal mathop mathrel mathbin", ""
    ),
    **_each(", ; : > quad qquad enspace thinspace nonumber notag small allowbreak ( ) [ ]", " "),
    **_each("mid vert lvert rvert given |", "|"),
    **_each("cdot times", " * "),
    **_each("cap wedge land", ","),
    **_each("neq ne", "!="),
    **_each("approx simeq", "≈"),
    **_each("neg lnot sim", "~"),
    **_each("perp bot indep independent Perp upmodels", "⊥"),
    **_each("to rightarrow longrightarrow", "->"),
    **_each("gets leftarrow longleftarrow", "<-"),
    **_each("leftrightarrow longleftrightarrow", "<->"),
    **_each("emptyset varnothing", "∅"),
    **_each("ast star", "*"),
    **_each("sum Sigma", " Σ"),
    **_each("Pr Prob P", " P"),
    **_each("int", " ∫"),
    **{"cup": "∪", "prod": "∏", "propto": "∝", "%": "%", **_each("dots ldots cdots", "...")},
    **{"iint": " ∫∫", "iiint": " ∫∫∫", "infty": "∞"},
    **_each("do doop Do", " do"),
    **{" ": " ", "\n": " ", "{": "{", "}": "}", "_": "_", "E": " E", "div": " / ", "prime": "'", "not": "!"},
    **{"lbrack": "[", "rbrack": "]", "lbrace": "{", "rbrace": "}", "lparen": "(", "rparen": ")"},
    **{"in": "∈", "&": ",", "textbar": "|", "colon": ":", "ell": "l", "complement": "c", "coloneqq": ":="},
}
_FONTS = "mathrm mathit mathbf mathsf mathtt mathbb mathbbm mathds mathcal boldsymbol bm operatorname".split()
_FONTS += "mathscr mathfrak mathnormal Bbb bold pmb vec ensuremath".split()
TEXTS = "text textrm textit textbf textsf texttt textup textsc textsl textnormal emph mbox hbox".split()
_SKIPPED_WITH_ARGUMENT = "color textcolor label hspace phantom vphantom hphantom begin end".split()
TEXT_COMMANDS = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
TEXT_CHARACTERS = {command: character for character, command in TEXT_COMMANDS.items()} | GREEK
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"  # a group, up to four deep
_JOINING_WORDS = {"and": ",", "given": "|", "not": "~"}
_LOOKBACK = 400  # pieces in which a term's bar is sought
_HAS_LATEX = re.compile(r'"[^"\n]*"|#.*|([\\$])')


def plain_spelling(text: Excerpt) -> Excerpt:
    """The text with LaTeX and pasted Unicode respelled. Plain text comes back as it is."""
    if any(_HAS_LATEX.findall(text.text)):
        pieces = _Respeller(text).items(parse("latex", "items", text, "LaTeX"), 0)
        text = text.rewritten(pieces)
        text = text.part(0, len(text.text.rstrip(" \n.,")))
    return text.typed()


def _position(item: Item) -> int:
    return cast(Token, item if isinstance(item, Token) else item.children[0]).start_pos or 0


def _contents(group: Node) -> Node:
    return cast(Node, group.children[1])


def _joined(pieces: Pieces) -> str:
    return "".join(text for text, _ in pieces)


class _Respeller:
    def __init__(self, text: Excerpt) -> None:
        self.text = text

    def items(self, node: Node, depth: int) -> Pieces:
        rest = deque(node.children)
        pieces: Pieces = []
        while rest:
            pieces += self.item(rest, depth, pieces)
        return pieces

    def item(self, rest: deque[Item], depth: int, before: Pieces) -> Pieces:
        """Take the next item with its arguments. Braces that only group leave no trace, as on the page."""
        item = rest.popleft()
        at = _position(item)
        if depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep", self.text.place(at, at + 1))
        if not isinstance(item, Token):
            return self.items(_contents(item), depth + 1)
        if item[1:] in struck.COMMANDS:
            pieces = self.argument(item, rest, depth + 1)
            if struck.is_after_bar(_joined(before[-_LOOKBACK:]) + _joined(pieces).strip()[:1]):
                return [(struck.OPEN, at), *pieces, (struck.CLOSE, at)]
            return [(" ", at), *pieces]
        if item.type == "COMMAND":
            return self.command(item, rest, depth + 1)
        if item in ("_", "^"):
            while before and before[-1][0].isspace() and "\n" not in before[-1][0]:
                before.pop()
            return self.script(
                item, rest, depth + 1, on_sum=bool(before) and before[-1][0].endswith(("Σ", "∫"))
            )
        return [(" " if item in ("&", "$") else str(item), at)]

    def next_item(self, owner: Token, rest: deque[Item]) -> Item:
        while rest and isinstance(rest[0], Token) and rest[0].type == "SPACE":
            rest.popleft()
        if not rest:
            raise InputError(f"{owner} lacks an argument", place_of(owner, self.text))
        return rest[0]

    def argument(self, owner: Token, rest: deque[Item], depth: int) -> Pieces:
        self.next_item(owner, rest)
        return self.item(rest, depth, [])

    def script(self, sign: Token, rest: deque[Item], depth: int, on_sum: bool) -> Pieces:
        at = _position(sign)
        following = self.next_item(sign, rest)
        if sign == "_" and isinstance(following, Token) and following.type == "CHARACTER":
            if not (on_sum and following.isalpha()):
                return [("_", at)]
            # TeX would sum over one letter, but \sum_z1 and \sum_x' say more than that.
            pieces = self.argument(sign, rest, depth)
            while rest and isinstance(rest[0], Token) and (rest[0] == "'" or rest[0].isdigit()):
                pieces += self.argument(sign, rest, depth)
        else:
            pieces = self.argument(sign, rest, depth)
        marks = _joined(pieces).replace(" ", "")
        if sign == "^" and marks and not marks.strip("'*"):
            return [(marks.replace("*", "^*"), at)]
        return [(f"{sign}{{", at), *pieces, ("}", pieces[-1][1] if pieces else at)]

    def command(self, command: Token, rest: deque[Item], depth: int) -> Pieces:
        name, at = command[1:], _position(command)
        if name in _SPELLINGS:
            return [(_SPELLINGS[name], at)]
        if name.startswith("\\"):
            return [(" ", at)]
        if name in SIZES.split():
            if self.next_item(command, rest) == ".":
                rest.popleft()
            return []
        if name in _SKIPPED_WITH_ARGUMENT or name in TEXTS:
            self.next_item(command, rest)
            words = self.words(rest.popleft(), depth).strip()
            if name in TEXTS and words in _JOINING_WORDS:
                return [(_JOINING_WORDS[words], at)]
            is_plain = not words or is_identifier(words) or re.fullmatch(r"do\s*\(.*", words)
            return [(" " + (words if is_plain else quoted(words)), at)] if name in TEXTS else []
        if name in _FONTS or name in ("boxed", "underbrace", "overbrace"):
            pieces = self.argument(command, rest, depth)
            if name.endswith("brace") and rest and self.next_item(command, rest) in ("_", "^"):
                rest.popleft()
                self.next_item(command, rest)
                rest.popleft()
            return [(" ", at), *pieces]
        if name in ("frac", "dfrac", "tfrac", "cfrac"):
            top, bottom = self.argument(command, rest, depth), self.argument(command, rest, depth)
            return [("{(", at), *top, (")/(", at), *bottom, (")}", bottom[-1][1] if bottom else at)]
        if name in ("hat", "widehat", "check"):
            pieces = self.argument(command, rest, depth)
            if _joined(pieces).strip() in ("P", "p", "Pr", "E") and rest and rest[0] in ("(", "["):
                raise InputError("an estimate is not checked", place_of(command, self.text))
            while rest and rest[0] in ("_", "^", "'"):  # the rest of the name, as in \hat{x}_1
                is_script = rest[0] != "'"
                pieces += self.item(rest, depth, [])
                if is_script and pieces[-1][0] == "_" and rest:
                    pieces += self.item(rest, depth, [])
            return [(" do(", at), *pieces, (")", at)]
        if name in ("overline", "bar", "underline", "tilde"):
            line = "overline" if name == "bar" else name
            return [(f"{line}{{", at), *self.argument(command, rest, depth), ("}", at)]
        raise InputError(f"unknown LaTeX command {command}", place_of(command, self.text))

    def words(self, item: Item, depth: int) -> str:
        """The characters that an item prints in text mode."""
        if depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep", self.text.place(_position(item)))
        if not isinstance(item, Token):
            return "".join(self.words(part, depth + 1) for part in _contents(item).children)
        if item.type != "COMMAND":
            return "" if item == "$" else str(item)
        return TEXT_CHARACTERS.get(item[1:], item[1:] if len(item) == 2 else "")
