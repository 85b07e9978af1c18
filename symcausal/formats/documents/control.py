"""Commands that choose or repeat text: conditionals, beamer's overlays and \\foreach."""

import re
from collections.abc import Callable, Iterator, Mapping

from symcausal.base import limits
from symcausal.formats.documents.definitions import FALSE, NO_VALUE, TRUE, Macro, texts
from symcausal.formats.documents.stream import MissingArgument, Stream, spelled
from symcausal.syntax.tex import Tokens

_OVERLAY = re.compile(r"\\(?:[a-zA-Z]+|begin\{\w+\})\s*<([-0-9, ]{1,40})[>|]")
_XPARSE = {r"\IfBoolean": (TRUE, True), r"\IfNoValue": (NO_VALUE, True), r"\IfValue": (NO_VALUE, False)}
_EMPTY = (r"\ifstrempty", r"\ifblank", r"\notblank", r"\ifempty", r"\@ifmtarg", r"\IfBlankTF")
_FLAGS = (r"\iftoggle", r"\ifbool")
_DEFINED = (r"\ifdef", r"\ifundef", r"\ifcsdef", r"\@ifundefined")
# These take their branches as arguments.
CHOICES = {
    *(name + branches for name in _XPARSE for branches in ("TF", "T", "F")),
    *(*_EMPTY, *_FLAGS, *_DEFINED, r"\ifthenelse", r"\ifstrequal", r"\@ifstar", r"\@ifnextchar"),
}
OVERLAYS = {r"\only", r"\uncover", r"\visible", r"\invisible", r"\onslide", r"\alt", r"\temporal"}
# On these an overlay changes only the look, and on TikZ's it shows or hides a statement.
STYLED = {r"\alert", r"\structure", r"\color", r"\textcolor", r"\textbf", r"\emph", r"\action"}
STATEMENTS = {r"\draw", r"\path", r"\node", r"\fill", r"\filldraw"}
_MOST_LOOP_VARIABLES = 12

Commands = Mapping[str, Macro]
Expand = Callable[[Tokens], Tokens]


def _flag(name: str, commands: Commands) -> bool | None:
    macro = commands.get(rf"\if{name}")
    return {r"\iftrue": True, r"\iffalse": False}.get("".join(macro.body)) if macro else None


def choice(name: str, stream: Stream, commands: Commands, expand: Expand) -> bool | None:
    """Take the test of one of the `CHOICES`. None if its outcome can't be told."""
    if name in (r"\@ifstar", r"\@ifnextchar"):
        wanted = "*" if name == r"\@ifstar" else stream.word()
        yes, no = stream.argument(), stream.argument()
        is_next = stream.take("*") if name == r"\@ifstar" else stream.peek() == wanted
        stream.push([("{", 0), *yes, ("}", 0), ("{", 0), *no, ("}", 0)])
        return is_next
    tokens = stream.argument()
    word = spelled(tokens)
    if name in _EMPTY:
        return bool(word) == (name == r"\notblank")
    if name in _FLAGS:
        return _flag(word, commands)
    if name in _DEFINED:
        return ("\\" + word.removeprefix("\\") in commands) != ("undef" in name)
    if name == r"\ifstrequal":
        return word == stream.word()
    if name != r"\ifthenelse":
        sought, outcome = _XPARSE[name.rstrip("TF")]
        return (word == sought) == outcome if word in (TRUE, FALSE) or sought != TRUE else None
    test = Stream.of(stream.text, tokens)
    match test.word() if word else "":
        case r"\equal":
            truth: bool | None = spelled(expand(test.argument())) == spelled(expand(test.argument()))
        case r"\isempty":
            truth = not test.word()
        case r"\boolean":
            truth = _flag(test.word(), commands)
        case _:
            truth = None
    return None if test.peek() else truth


def condition(name: str, stream: Stream, commands: Commands, expand: Expand) -> bool | None:
    """Take the test of one of TeX's own conditionals. None if its outcome can't be told."""
    match name:
        case r"\iftrue" | r"\iffalse":
            return name == r"\iftrue"
        case r"\ifdefined":
            return stream.visible()[0] in commands
        case r"\ifx":
            pair = stream.visible()[0], stream.visible()[0]
            empty = Macro(())
            first, second = (
                empty if text in (r"\empty", r"\@empty") else commands.get(text, text) for text in pair
            )
            return first == second or (
                any("undef" in text.lower() for text in pair) and not commands.keys() & pair
            )
        case r"\if" if stream.take(r"\relax") and stream.take(r"\detokenize"):
            return not stream.word() and stream.take(r"\relax")
        case r"\ifnum":
            words: list[str] = []
            while (
                (text := stream.peek()) and (text in commands or text in "0123456789<=>") and len(words) < 20
            ):
                if text in commands and not "".join(commands[text].body).isdecimal():
                    break
                words += texts(expand([stream.visible()]))
            for sign, order in ("<", -1), ("=", 0), (">", 1):
                left, _, right = "".join(words).partition(sign)
                if left.isdecimal() and right.isdecimal() and len(words) < 20:
                    return (int(left) > int(right)) - (int(left) < int(right)) == order
    return None


def last_slide(frame: str) -> int:
    """The highest number in a frame's overlay specifications."""
    specifications = " ".join(_OVERLAY.findall(frame)).replace("-", " ").replace(",", " ")
    return max(map(int, specifications.split()), default=0)


def overlay(name: str, stream: Stream, last: int) -> Tokens:
    """Take a command's overlay specification, and give what stands in its place on the last slide."""
    slides = spelled(stream.optional("<", ">") or ()).partition("|")[0].replace(" ", "")
    final = slides.rpartition(",")[2].rpartition("-")[2]
    is_shown = not final.isdecimal() or len(final) > 4 or int(final) >= last
    if name in STATEMENTS and not is_shown:
        stream.until(";")
        stream.push([(";", 0)])
    if name not in OVERLAYS or (name == r"\onslide" and stream.peek() != "{"):
        return []
    if name == r"\temporal":
        stream.argument()
    shown = stream.argument()
    otherwise = stream.argument() if name in (r"\alt", r"\temporal") else []
    return shown if is_shown != (name == r"\invisible") else otherwise


def _separated(tokens: Tokens, separator: str) -> list[Tokens]:
    parts, depth = [Tokens()], 0
    for token in tokens:
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")"))
        if token[0] == separator and not depth:
            parts.append([])
        elif parts[-1] or not token[0].isspace():
            parts[-1].append(token)
    for part in parts:
        while part and part[-1][0].isspace():
            part.pop()
    return [part[1:-1] if texts(part[:1] + part[-1:]) == ("{", "}") else part for part in parts]


def _values(items: list[Tokens], at: int) -> Iterator[Tokens]:
    """With `1,...,4` and `1,3,...,9` written out."""
    words = [spelled(item) for item in items]
    for index, item in enumerate(items):
        if "..." not in words[index]:
            yield item
            continue
        try:
            *earlier, first, last = map(int, words[max(0, index - 2) : index] + words[index + 1 : index + 2])
            step = first - earlier[0] if earlier else (1 if last > first else -1)
            numbers = range(first + step, last, step)
            if (
                words[index] != "..."
                or (last - first) % step
                or len(numbers) > limits.LOOP_VALUES
                or first == last
            ):
                raise MissingArgument
        except (ValueError, OverflowError):
            raise MissingArgument from None
        yield from ([(digit, at) for digit in str(number)] for number in numbers)


def repetitions(stream: Stream, at: int, expand: Expand) -> Iterator[Tokens]:
    """The body of a \\foreach for each value. A loop that computes is taken to lack an argument."""
    variables, options = list[str](), ""
    while not (stream.take("i") and stream.take("n")):
        if stream.peek() == "[":
            options += spelled(stream.optional() or ())
        elif (text := stream.visible()[0]) != "/":
            variables.append(text)
        if len(variables) > _MOST_LOOP_VARIABLES:
            raise MissingArgument
    counter = options.replace(" ", "").removeprefix("count=")
    if options and not (counter[:1] == "\\" and counter[1:].isalpha()):
        raise MissingArgument
    items = _separated(expand(stream.argument()), ",")
    body = stream.argument() if stream.peek() == "{" else [*stream.until(";"), (";", at)]
    for number, item in enumerate(_values([item for item in items if item], at), 1):
        parts = _separated(item, "/")
        values = {name: parts[min(index, len(parts) - 1)] for index, name in enumerate(variables)}
        values[counter] = [(digit, at) for digit in str(number)]
        is_after_variable = False
        for token in body:
            if not (is_after_variable and token[0].isspace()):
                yield values.get(token[0], [token])
            is_after_variable = token[0] in values
