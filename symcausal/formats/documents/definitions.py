"""The ways to define a macro, and how a macro takes its arguments."""

from collections.abc import Iterator
from typing import NamedTuple

from symcausal.formats.documents.stream import TOKEN, MissingArgument, Stream, spelled
from symcausal.syntax.tex import Tokens

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"
_PERPENDICULAR = {r"\perp", r"\bot", r"\models", r"\vDash"}
_BOXES = ("mathpalette", "lap", "box", "mkern", "ooalign")
_NEGATIONS = {r"\not", r"\centernot", r"\cancel", "/"}


class Parameter(NamedTuple):
    """`kind` is xparse's letter (m, d, t, u, e), or `literal` for a token that must come next."""

    kind: str
    opener: str = ""
    closer: str = ""
    default: tuple[str, ...] = (NO_VALUE,)
    is_numbered: bool = True
    split: tuple[int, str] | None = None  # how often, and at which token


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    is_primitive: bool = False  # a copy, by \let, of a command that was no macro

    def applied(self, stream: Stream, at: int) -> Iterator[Tokens]:
        """The body in pieces, with arguments from the stream. What it adds stands at the offset `at`."""
        arguments = {f"#{number}": tokens for number, tokens in enumerate(self._arguments(stream, at), 1)}
        is_nested = False
        for text in self.body:
            if text != "##":
                yield arguments[text] if text in arguments else [("#" * is_nested + text, at)]
            is_nested = text == "##"

    def _arguments(self, stream: Stream, at: int) -> Iterator[Tokens]:
        for parameter in self.parameters:
            for found in _taken(parameter, stream, at):
                tokens = [(text, at) for text in parameter.default] if found is None else found
                if parameter.is_numbered:
                    yield _split(tokens, *parameter.split, at) if parameter.split else tokens


def _taken(parameter: Parameter, stream: Stream, at: int) -> list[Tokens | None]:
    match parameter.kind:
        case "m":
            return [stream.argument()]
        case "d":
            return [stream.optional(parameter.opener, parameter.closer)]
        case "t":
            return [[(TRUE if stream.take(parameter.opener) else FALSE, at)]]
        case "u":
            return [stream.until(parameter.closer)]
        case "e":
            scripts: dict[str, Tokens | None] = dict.fromkeys(parameter.opener)
            while scripts.get(sign := stream.peek(), []) is None and stream.take(sign):
                scripts[sign] = stream.argument()
            return list(scripts.values())
    if not stream.take(parameter.opener):
        raise MissingArgument
    return []


def _split(tokens: Tokens, times: int, separator: str, at: int) -> Tokens:
    """An argument in braced parts, as \\SplitArgument leaves it."""
    parts, depth = [("{", at)], 0
    for token in tokens:
        depth += (token[0] == "{") - (token[0] == "}")
        is_cut = token[0] == separator and not depth and times > 0
        parts += [("}", at), ("{", at)] if is_cut else [token]
        times -= is_cut
    return [*parts, ("}", at), *[(NO_VALUE, at)] * times]


def texts(tokens: Tokens) -> tuple[str, ...]:
    return tuple(text for text, _ in tokens)


def _count(tokens: Tokens | None) -> int:
    digit = spelled(tokens or ())
    return int(digit) if len(digit) == 1 and digit.isdecimal() else 0


def by_def(stream: Stream) -> Macro:
    parameters: list[Parameter] = []
    for text in texts(stream.until("{")):
        if text[0] == "#":
            parameters.append(Parameter("m"))
        elif text.isspace():
            continue
        elif parameters and parameters[-1].kind == "m":
            parameters[-1] = Parameter("u", closer=text)
        else:
            parameters.append(Parameter("literal", text))
    return Macro(texts(stream.until("}")), tuple(parameters))


def by_newcommand(stream: Stream) -> Macro:
    parameters = [Parameter("m")] * _count(stream.optional())
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("d", "[", "]", texts(default))
    return Macro(texts(stream.argument()), tuple(parameters))


def by_operator(stream: Stream) -> Macro:
    return Macro((r"\operatorname", "{", *texts(stream.argument()), "}"))


def by_delimiters(stream: Stream, variant: str) -> Macro:
    """mathtools' \\DeclarePairedDelimiter, whose variants are X and XPP. The size makes no difference."""
    count = _count(stream.optional()) if variant else 1
    wanted = {"": "lr", "X": "lrb", "XPP": "plrqb"}[variant]
    parts = {"p": (), "q": (), "b": ("#1",)} | {letter: texts(stream.argument()) for letter in wanted}
    size = Parameter("t", "*", is_numbered=False), Parameter("d", "[", "]", is_numbered=False)
    body = (r"\begingroup", *(text for letter in "plbrq" for text in parts[letter]), r"\endgroup")
    return Macro(body, (*size, *[Parameter("m")] * count))


def by_xparse(stream: Stream) -> Macro | None:
    """None if the specification has a type of argument that we don't know."""
    letters, body = Stream.of(stream.text, stream.argument()), texts(stream.argument())
    parameters: list[Parameter] = []
    split = None
    while letters.peek():
        letter = letters.word()
        if letter == ">":
            processor = Stream.of(stream.text, letters.argument())
            if not processor.take(r"\SplitArgument"):
                return None
            split = _count(processor.argument()), processor.word()
        elif letter not in "+!":
            match letter.lower():
                case "m":
                    parameter = Parameter("m")
                case "o":
                    parameter = Parameter("d", "[", "]")
                case "g":
                    parameter = Parameter("d", "{", "}")
                case "d" | "r":
                    parameter = Parameter("d", letters.word(), letters.word())
                case "s" | "t":
                    parameter = Parameter("t", "*" if letter == "s" else letters.word())
                case "e" if letter == "e":
                    parameter = Parameter("e", letters.word())
                case _:
                    return None
            default = texts(letters.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(parameter._replace(default=default, split=split))
            split = None
    return Macro(body, tuple(parameters))


def by_mathjax(body: str, count: int, default: str | None) -> Macro:
    """From a page's configuration. KaTeX gives no count, and takes it from the body."""
    tokens = tuple(TOKEN.findall(body))
    parameters = [Parameter("m")] * max(
        [count, *(int(text[1]) for text in tokens if text[0] == "#" and text[1:].isdigit())]
    )
    if parameters and default is not None:
        parameters[0] = Parameter("d", "[", "]", tuple(TOKEN.findall(default)))
    return Macro(tokens, tuple(parameters))


def simplified(macro: Macro) -> Macro:
    """The independence sign is built from two others, with boxes and kerns that say nothing more."""
    if macro.parameters or _PERPENDICULAR.isdisjoint(macro.body):
        return macro
    if not any(text.endswith(_BOXES) and text != r"\mbox" for text in macro.body):
        return macro
    return Macro((r"\perp",) if _NEGATIONS.isdisjoint(macro.body) else (r"\not", r"\perp"))
