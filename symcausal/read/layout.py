"""A formula's tokens without their decoration: colours, sizes, braces with labels, and spacing."""

import re

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.delimiters import MATH_ENVIRONMENTS
from symcausal.read import struck
from symcausal.read.latex import SIZES, TEXTS, Pieces

# What is left of the layout. WORDS, NOTE and TAG start a single piece that holds their text.
ROW, GAP, WORDS, NOTE, TAG = "\\\\", r"\quad", r"\text{", r"\note{", r"\tag{"


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_SIZES = _commands(f"{SIZES} mleft mright delimsize")
_TEXTS = _commands(" ".join(TEXTS))
_SPACES = _commands(", ; : > enspace thinspace medspace thickspace space") | {"\\ ", "\\\n", "~", "\xa0"}
_GAPS = _commands("quad qquad hfill")
_SILENT = _commands(
    "! nonumber notag displaystyle textstyle scriptstyle limits nolimits tiny scriptsize footnotesize small"
    " normalsize large Large LARGE huge Huge allowbreak displaybreak protect relax xspace nonscript"
    " qedhere qed square blacksquare Box checkmark hline strut mathstrut boldmath negthinspace centering"
    " [ ] ( ) mathop mathrel mathbin mathord mathopen mathclose mathinner ensuremath boxed fbox lefteqn"
    " mathclap mathllap mathrlap smash cancel bcancel xcancel shoveleft shoveright MoveEqLeft Aboxed"
    " underbrace overbrace underbracket overbracket"
) | {"$"}
# The first argument only decorates what follows.
_WITH_ARGUMENT = _commands(
    "label color textcolor colorbox vspace phantom vphantom hphantom cancelto require class cssId style"
    " htmlClass eqnmarkbox tikzmarknode footnote intertext shortintertext noalign"
)
_BEFORE_CONDITION = ("|", ",", r"\mid", r"\vert")
_STACKED = _commands("overset stackrel underset")
_BRACES = _commands("underbrace overbrace underbracket overbracket")
_KERNS = _commands("mkern kern mskip hskip")
_TAKES_GROUP = _commands("sum int prod cdot times mid vert approx neq") | {"\\{", "\\}"}
_LENGTH = re.compile(r"\s*-?[0-9.]+\s*(pt|em|ex|mm|cm|in|mu|px)\s*")
_WITH_COLUMNS = ("array", "alignat", "alignedat", "IEEEeqnarray")
_IN_WORDS = re.compile(
    r"\\(?:label|color|textcolor|hspace|ref|eqref|cref)\*?\s*\{[^{}]*\}|\\(?:text\w*|mbox|emph|mathrm|note|tag)\b"
    r"|\\(?:q?quad|because|small|footnotesize|scriptsize|tiny|rm|it|bf)\b|\\[,;: ()]|[$~&]|\\(?=[&#%])"
)


def joined(tokens: Pieces) -> str:
    return "".join(text for text, _ in _spaced(tokens))


def _spaced(tokens: Pieces) -> Pieces:
    """With a space wherever a command's name would run into a letter."""
    following = [text for text, _ in tokens[1:]] + [""]
    return [
        (text + " " if text[0] == "\\" and text[-1].isalpha() and after[:1].isalpha() else text, at)
        for (text, at), after in zip(tokens, following, strict=False)
    ]


def as_excerpt(tokens: Pieces, source: Source) -> Excerpt:
    pieces = _spaced(tokens)
    offsets = [
        at + step * source.text.startswith(text[:2], at) for text, at in pieces for step in range(len(text))
    ]
    offsets = [min(offset, len(source.text)) for offset in offsets]
    return Excerpt("".join(text for text, _ in pieces), source, [*offsets, offsets[-1] + 1 if offsets else 0])


def as_words(text: Excerpt) -> Excerpt:
    """A remark as it reads: its words, and its mathematics still in LaTeX."""
    is_kept: list[bool] = []

    def brace(found: re.Match[str]) -> str | None:
        if found[0] == "}":
            return None if is_kept and is_kept.pop() else " "
        is_kept.append(found[0] != "{")
        return None if is_kept[-1] else " "

    text = text.replaced(r"\\&", " and ").replaced(_IN_WORDS, " ")
    text = text.replaced(r"(?:[_^\\]|\\[a-zA-Z]+)\{|[{}]", brace).replaced(r"\s+", " ").stripped()
    return (
        text.part(1, len(text.text) - 1).stripped() if re.fullmatch(r"\[.*\]|\([^()]*\)", text.text) else text
    )


def undecorated(tokens: Pieces, source: Source) -> Pieces:
    return _Plain(tokens, source).between(0, len(tokens), 0)


class _Plain:
    def __init__(self, tokens: Pieces, source: Source) -> None:
        self.tokens, self.source = tokens, source
        self.texts = [text for text, _ in tokens]
        self.partners: dict[int, int] = {}
        opened = []
        for position, text in enumerate(self.texts):
            if text == "{":
                opened.append(position)
            elif text == "}" and opened:
                self.partners[opened.pop()] = position

    def solid(self, position: int, end: int) -> int:
        while position < end and self.texts[position].isspace():
            position += 1
        return position

    def is_at(self, position: int, end: int, *texts: str) -> bool:
        position = self.solid(position, end)
        return position < end and self.texts[position] in texts

    def argument(self, position: int, end: int) -> tuple[int, int, int]:
        """Where the next argument starts and ends, and what follows it."""
        position = self.solid(position, end)
        if position in self.partners:
            return position + 1, self.partners[position], self.partners[position] + 1
        after = min(position + 1, end)
        if position < end and self.texts[position] in _TEXTS and self.solid(after, end) in self.partners:
            after = self.partners[self.solid(after, end)] + 1
        return position, after, after

    def past_options(self, position: int, end: int, pattern: re.Pattern[str] | None = None) -> int:
        position += self.texts[position : min(position + 1, end)] == ["*"]
        start = self.solid(position, end)
        near = self.texts[start : min(start + 30, end)]
        if near[:1] == ["["] and "]" in near:
            close = near.index("]")
            if pattern is None or pattern.fullmatch("".join(near[1:close])):
                return start + close + 1
        return position

    def is_condition(self, position: int, end: int) -> bool:
        """Whether the next argument starts with the bar or the comma before a condition."""
        return self.is_at(*self.argument(position, end)[:2], *_BEFORE_CONDITION)

    def between(self, position: int, end: int, depth: int) -> Pieces:
        if depth > limits.NESTING:
            at = self.tokens[position - 1][1]
            raise InputError(f"nested more than {limits.NESTING} deep", self.source.place(at, at + 1))
        done: Pieces = []
        last, spaces, over = "", 0, None
        while position < end:
            text, at = self.tokens[position]
            position += 1
            if text == "~" and last == "(":
                new = [(text, at)]  # as in P(~S), where a space would be pointless
            elif text.isspace() or text in _SPACES:
                spaces += text in _SPACES
                done.append((GAP if spaces > 1 else " ", at))
                continue
            elif text == r"\over":
                over, new = len(done), []
            elif position - 1 in self.partners:
                close = self.partners[position - 1]
                new = self.between(position, close, depth + 1)
                is_argument = last in ("_", "^", "}") or (last[1:].isalpha() and last not in _TAKES_GROUP)
                if is_argument and (last != "}" or not any(own in ("=", "&") for own, _ in new[:2])):
                    new = [("{", at), *new, self.tokens[close]]
                position = close + 1
            elif text[1:] in struck.COMMANDS and (
                last in _BEFORE_CONDITION or self.is_condition(position, end)
            ):
                new = [(text, at)]
            elif text[0] == "\\" or text == "$":
                new, position = self.command(text, at, position, end, depth + 1)
            else:
                new = [(text, at)]
            done += new
            if new:
                last, spaces = "" if new[-1][0] == GAP else new[-1][0], 0
        if over is not None and done:
            at = done[0][1]
            return [
                (r"\frac", at),
                ("{", at),
                *done[:over],
                ("}", at),
                ("{", at),
                *done[over:],
                ("}", done[-1][1]),
            ]
        return done

    def command(self, name: str, at: int, position: int, end: int, depth: int) -> tuple[Pieces, int]:
        if name in (ROW, r"\newline", r"\cr"):
            return [(ROW, at)], self.past_options(position, end, _LENGTH)
        if name in _GAPS:
            return [(GAP, at)], position
        if name in _SIZES:
            return [], self.solid(position, end) + 1 if self.is_at(position, end, ".") else position
        if name in _KERNS:
            length = _LENGTH.match("".join(own[0] for own in self.texts[position : min(position + 12, end)]))
            return [(" ", at)], position + (length.end() if length else 0)
        if name in _BRACES:
            first, last, position = self.argument(position, end)
            if self.is_at(position, end, "_", "^"):
                position = self.argument(self.solid(position, end) + 1, end)[2]
            return [(" ", at), *self.between(first, last, depth), (" ", at)], position
        if name in (r"\not", r"\cancel", r"\centernot"):
            first, last, after = self.argument(position, end)
            if "".join(self.texts[first : min(last, first + 5)]).strip() == "=":
                return [(r"\neq", at)], after
        if name == r"\substack":
            first, last, position = self.argument(position, end)
            return [
                ("," if own == ROW else own, at) for own, at in self.between(first, last, depth)
            ], position
        if name in _SILENT:
            return [], position
        if name == r"\operatorname":
            return [(name, at)], position + self.is_at(position, end, "*")
        if name in _WITH_ARGUMENT or name == r"\hspace":
            position = self.argument(self.past_options(position, end), end)[2]
            return [(GAP, at)] * (name == r"\hspace") + [(ROW, at)] * name.endswith("intertext"), position
        if name in (r"\begin", r"\end"):
            return self.environment(name, at, position, end)
        if name in _TEXTS or name in (r"\tag", r"\xlongequal") or name in _STACKED:
            first, last, position = self.argument(self.past_options(position, end, _LENGTH), end)
            words = joined(self.tokens[first:last])
            if name == r"\xlongequal":
                return [(f"{NOTE}{words}}}", at), ("=", at)], position
            if name in _STACKED:
                return self.stacked(self.between(first, last, depth), at, position, end, depth)
            if name != r"\tag" and len(words.strip()) <= 1 and not words.strip().isalnum():
                return [(words.strip() or " ", at)], position
            return [(f"{TAG if name[1:] == 'tag' else WORDS}{words}}}", at)], position
        return [(name, at)], position

    def stacked(self, label: Pieces, at: int, position: int, end: int, depth: int) -> tuple[Pieces, int]:
        first, last, position = self.argument(position, end)
        base = self.between(first, last, depth)
        sign = joined(base).strip()
        if sign in (r"\sum", r"\Sigma", r"\int") or re.fullmatch(r"(\\\w+\s*)?\{?E\}?", sign):
            return [*base, ("_", at), ("{", at), *label, ("}", at)], position
        is_relation = sign.strip("&") in ("=", r"\approx", r"\neq", r"\equiv")
        return [(f"{NOTE}{joined(label)}}}", at), *base] if is_relation else [
            (r"\overset", at),
            *base,
        ], position

    def environment(self, command: str, at: int, position: int, end: int) -> tuple[Pieces, int]:
        first, last, position = self.argument(position, end)
        name = "".join(self.texts[first:last])
        if not re.fullmatch(f"{MATH_ENVIRONMENTS}|subequations", name):
            return [("{", at), (rf"\{name.rstrip('*')}", at)] if command == r"\begin" else [
                ("}", at)
            ], position
        if command == r"\begin":
            position = self.past_options(position, end, re.compile("[tbc]"))
            if name.rstrip("*") in _WITH_COLUMNS:
                position = self.argument(position, end)[2]
        return [(" " if command == r"\begin" else GAP, at)], position
