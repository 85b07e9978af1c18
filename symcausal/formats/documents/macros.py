"""An author's TeX macros: reading their definitions, and expanding them within a bound."""

import re
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.read.latex import Pieces

FORMULA_EXPANSION = 50_000  # tokens that macros may add to one formula
DOCUMENT_EXPANSION = 2_000_000  # and to a whole document
DEFINITION_CHARACTERS = 20_000

DEFINER = (
    r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def|let"
    r"|Declare(?:MathOperator|RobustCommand|PairedDelimiter)|(?:New|Renew|Provide|Declare)DocumentCommand)"
    r"(?![a-zA-Z@])"
)
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|#[1-9]|\s+|.", re.S)
_COMMENT = re.compile(r"(\\.)|%[^\n]*", re.S)
_BLANK = r"(?:\s|%[^\n]*)*+"
_NAME = re.compile(rf"\*?{_BLANK}(?:\{{\s*(\\?[a-zA-Z@*]+|\\.)\s*\}}|(\\[a-zA-Z@]+|\\.))")
_COUNT = re.compile(rf"{_BLANK}\[\s*([0-9])\s*\](?:\s*\[([^\]]{{0,200}})\])?")
_PARAMETER_TEXT = re.compile(r"[^{}\n]{0,80}(?=\s*\{)")
_LET = re.compile(r"\s*=?\s*(\\[a-zA-Z@]+|\\.|\S)")
_ARGUMENT = re.compile(rf"{_BLANK}(\\[a-zA-Z]+|\\.|\S)")
_BRACE = re.compile(r"\\.|%[^\n]*|[{}]", re.S)
_SPECIFICATION = re.compile(r"\s*(?:O\{([^{}]*)\})?([m\s]*)")
# The independence sign is built from two others, with boxes and kerns that say nothing more.
_DRAWS_INDEPENDENCE = re.compile(
    r"(?s)(?=.*\\(perp|bot|models|vDash)\b).*\\(mathpalette|r?lap|\w+box|mkern)\b"
)


class TooMuchExpansion(InputError):
    """The macros of the whole document, not just of one formula, have gone past the limit."""


class Macro(NamedTuple):
    body: str
    pattern: tuple[str, ...] = ()  # parameters, and the tokens that delimit them
    default: str | None = None  # of an optional first argument
    is_primitive: bool = False  # a copy, by \let, of a command that was no macro


def tokens_of(text: Excerpt) -> Pieces:
    """Each token with its offset in the source."""
    offsets = text.offsets
    return [(match[0], offsets[match.start()]) for match in _TOKEN.finditer(text.text)]


def without_comments(text: Excerpt) -> Excerpt:
    return text.replaced(_COMMENT, lambda found: None if found[1] else "")


def group_end(text: str, start: int, most: int = DEFINITION_CHARACTERS) -> int | None:
    """The position after the brace that closes the one at `start`."""
    depth = 0
    for brace in _BRACE.finditer(text, start, start + most):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    return None


def _parameters(first: int, last: int) -> tuple[str, ...]:
    return tuple(f"#{number}" for number in range(first, last + 1))


class Macros:
    def __init__(self) -> None:
        self.commands: dict[str, Macro] = {}
        self.environments: dict[str, str] = {}  # what each begins with
        self._spent = 0

    def define(self, text: str, start: int, end: int) -> int:
        """Learn the definition whose first word is `text[start:end]`, and return where it ends."""
        definer, named = text[start + 1 : end], _NAME.match(text, end)
        if named is None:
            return end
        name, position = named[1] or named[2], named.end()
        if definer == "let":
            if other := _LET.match(text, position):
                self.commands[name] = self.commands.get(other[1], Macro(other[1], is_primitive=True))
            return other.end() if other else position
        pattern: tuple[str, ...] = ()
        default = None
        if definer.endswith("def") and (written := _PARAMETER_TEXT.match(text, position)):
            pattern, position = tuple(_TOKEN.findall(re.sub(r"\s", "", written[0]))), written.end()
        elif count := _COUNT.match(text, position):
            default, position = count[2], count.end()
            pattern = _parameters(1 + (default is not None), int(count[1]))
        body, position = self._body(text, position)
        if body is None:
            self._spend(DEFINITION_CHARACTERS // 10, None)
            return position
        if definer.endswith("environment"):
            self.environments[name] = body
            return self._body(text, position)[1]
        if definer == "DeclareMathOperator":
            body = rf"\operatorname{{{body}}}"
        elif definer == "DeclarePairedDelimiter":
            closer, position = self._body(text, position)
            body, pattern, default = f"{body} #2{closer or ''}", ("#2",), ""
        elif definer.endswith("DocumentCommand"):
            wanted, (body, position) = _SPECIFICATION.fullmatch(body), self._body(text, position)
            if wanted is None or body is None:
                self.commands.pop(name, None)
                return position
            default = wanted[1]
            optional = int(default is not None)
            pattern = _parameters(1 + optional, optional + wanted[2].count("m"))
        if not pattern and _DRAWS_INDEPENDENCE.match(body):
            body = r"\not\perp" if re.search(r"\\(not|centernot|cancel)\b|/", body) else r"\perp"
        if not (definer.lower().startswith("provide") and name in self.commands):
            self.commands[name] = Macro(body, pattern, default)
        return position

    @staticmethod
    def _body(text: str, position: int) -> tuple[str | None, int]:
        first = _ARGUMENT.match(text, position)
        if first is None or first[1] != "{":
            return (first[1], first.end()) if first else (None, position)
        end = group_end(text, first.start(1))
        return (_COMMENT.sub(r"\1", text[first.end() : end - 1]), end) if end else (None, first.end())

    def _spend(self, tokens: int, text: Excerpt | None) -> None:
        self._spent += tokens
        if self._spent > DOCUMENT_EXPANSION:
            message = f"the document's macros expand to more than {DOCUMENT_EXPANSION:,} tokens"
            raise TooMuchExpansion(
                message, text.place() if text else None, "look for a macro that uses itself"
            )

    def expanded(self, text: Excerpt) -> Pieces:
        """The tokens with no macro left. What a macro adds stands at the place of its use."""
        pending, done, added = tokens_of(text)[::-1], Pieces(), 0
        while pending:
            name, at = token = pending.pop()
            macro = self.commands.get(name)
            if macro is None or macro.is_primitive:
                done.append((macro.body, at) if macro else token)
                continue
            arguments = _arguments(macro, pending, at)
            if arguments is None:
                raise InputError(f"{name} lacks an argument", text.source.place(at, at + len(name)))
            before = len(pending)
            for own in reversed(_TOKEN.findall(macro.body)):
                pending += reversed(arguments.get(own, [(own, at)]))
                if added + len(pending) - before > FORMULA_EXPANSION:
                    self._spend(FORMULA_EXPANSION, text)
                    raise InputError(
                        f"the macro {name} expands for ever, or to more than {FORMULA_EXPANSION:,} tokens",
                        text.source.place(at, at + len(name)),
                    )
            added += len(pending) - before
        self._spend(added, text)
        return done


def _skip_spaces(pending: Pieces) -> None:
    while pending and pending[-1][0].isspace():
        pending.pop()


def _until(closer: str, pending: Pieces) -> Pieces | None:
    """Take the tokens up to a closer that is outside all braces, and the closer."""
    taken, depth = Pieces(), 0
    while pending:
        token = pending.pop()
        if token[0] == closer and not depth:
            return taken
        depth += (token[0] == "{") - (token[0] == "}")
        taken.append(token)
    return None


def _arguments(macro: Macro, pending: Pieces, at: int) -> dict[str, Pieces] | None:
    found: dict[str, Pieces | None] = {}
    if macro.default is not None:
        _skip_spaces(pending)
        if macro.pattern and pending and pending[-1][0] == "*":
            pending.pop()
        found["#1"] = [(own, at) for own in _TOKEN.findall(macro.default)]
        if pending and pending[-1][0] == "[":
            pending.pop()
            found["#1"] = _until("]", pending)
    wanted = list(macro.pattern[::-1])
    while wanted:
        part = wanted.pop()
        _skip_spaces(pending)
        if not pending:
            return None
        if part[0] != "#":
            if pending.pop()[0] != part:
                return None
        elif wanted and wanted[-1][0] != "#":
            found[part] = _until(wanted.pop(), pending)
        else:
            token = pending.pop()
            found[part] = _until("}", pending) if token[0] == "{" else [token]
    complete = {name: own for name, own in found.items() if own is not None}
    return complete if len(complete) == len(found) else None
