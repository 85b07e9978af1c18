"""A walk through LaTeX or Markdown that finds its formulas, its graphs and its comments to us."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.macros import DEFINER, Macros, TooMuchExpansion, group_end, without_comments
from symcausal.read.latex import Pieces

INCLUDED_FILES = 500
INCLUSION_DEPTH = 20
FORMULA_CHARACTERS = 100_000
_CONTEXT = 240  # characters of prose kept on each side of a formula

MATH_ENVIRONMENTS = (
    r"(?:equation|align|aligned|alignat|alignedat|flalign|eqnarray|gather|gathered|multline|multlined|split"
    r"|displaymath|math|array|dmath|IEEEeqnarray)\*?"
)
_OPENS = re.compile(rf"\s*(?:\\begin\s*\{{{MATH_ENVIRONMENTS}\}}|\\\[|\$\$)")
_CLOSES = re.compile(rf"(?:\\end\s*\{{{MATH_ENVIRONMENTS}\}}|\\\]|\$\$)")
_VERBATIM = re.compile(r"[vV]erbatim\*?|lstlisting|minted|alltt|Sinput|comment|dot2tex|filecontents\*?")
_SHARED = (
    rf"(?P<define>{DEFINER})|\\begin\s*\{{(?P<begin>[\w*]+)\}}"
    r"|(?P<picture>\\includegraphics|\\xymatrix|!\[|<img\b)"
    r"|(?P<style>\\tikzset\s*(?=\{)|\\tikzstyle[^\n]{0,300})"
    r"|\\(?P<includer>input|include|subfile|usepackage|RequirePackage)(?![a-zA-Z])\s*(?:\[[^\]\n]{0,200}\])?"
    r"(?:\{(?P<file>[^{}\n]{1,300})\}|(?P<bare>[\w./-]+))"
)
_IN_LATEX = re.compile(
    rf"{_SHARED}|(?P<comment>%[^\n]*)|(?P<math>\$\$?|\\[(\[])|(?P<stop>\\end\s*\{{document\}})"
    r"|\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]{0,500}?(?P=mark)|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?P<off>\\iffalse\b)|(?P<command>\\[a-zA-Z]+)|\\."
)
_IN_MARKDOWN = re.compile(
    rf"{_SHARED}|(?P<html><!--)|(?P<comment>(?m:^)%[^\n]*)|(?P<math>\$\$?|\\\\?[(\[])"
    r"|(?P<ticks>`++)(?:[^\n]|\n(?!\s*\n)){1,500}?(?<!`)(?P=ticks)(?!`)|`+"
    r"|\{\{<\s*include\s+(?P<shortcode>[^\s>]+)|(?P<command>\\[a-zA-Z]+)|\\.|(?P<line>\n)"
)
_TO_US = re.compile(r"[%#\s]*symcausal\b[ \t]*:?[ \t]*", re.IGNORECASE)
_LOOKS_LIKE_MATH = re.compile(r"\\[a-zA-Z]|[=^_]|\b[PpE]r?[(\[]")
_CONDITIONAL = re.compile(r"\\(?:(if(?!f\b|thenelse)[a-zA-Z]*)|(fi|else)\b)")
_DEFINER = re.compile(DEFINER)
_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]"}


class Formula(NamedTuple):
    text: Excerpt
    tokens: Pieces | InputError  # with macros expanded
    is_display: bool
    before: str  # the prose since the last formula
    lead: str  # all the text just before
    after: Excerpt


class Comment(NamedTuple):
    """Worksheet text, from a comment that starts with `symcausal`."""

    text: Excerpt


class Drawing(NamedTuple):
    text: Excerpt
    kind: str


class Heading(NamedTuple):
    """The start of a section, an exercise or a solution's part. A smaller level is a larger division."""

    text: Excerpt
    level: int


class Prose(NamedTuple):
    """A paragraph or list item of running text, without comments. Its inline formulas are parts too."""

    text: Excerpt


class Cell(NamedTuple):
    text: Excerpt
    tokens: Pieces  # with macros expanded


class Table(NamedTuple):
    """A `tabular` or a Markdown table, before the formulas in its cells, which are parts too."""

    text: Excerpt
    rows: list[list[Cell]]


class Block(NamedTuple):
    """Lines of Markdown that are code."""

    end: int
    language: str
    text: Excerpt


Part = Formula | Comment | Drawing


@cache
def _inside(closer: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<closer>{closer})|(?P<blank>\n[ \t>]*\n)|%[^\n]*\n(?=[ \t]*%)|\\[a-zA-Z]+|\\.|[{{}}%]"
    )


def comments_in(text: Excerpt, mark: str) -> Iterator[Comment]:
    for found in re.finditer(rf"(?i)(?<!\\){mark}[ \t]*symcausal\b[ \t]*:?[ \t]*([^\n]*)", text.text):
        yield Comment(text.part(*found.span(1)))


class Scanner:
    """One document, with the files that it includes."""

    def __init__(self, path: str) -> None:
        self.macros = Macros()
        self.notes: list[str] = []
        self.styles: list[str] = []  # the commands that define TikZ styles
        self._folder = Path(path).parent if Path(path).suffix else None
        self._root = Path(path).parent.resolve()
        self._open = [Path(path).resolve()] if self._folder else []
        self._files = self._characters = 0

    def latex(self, text: Excerpt) -> Iterator[Part]:
        return _Walk(self, text, None).parts()

    def markdown(self, text: Excerpt) -> Iterator[Part]:
        from symcausal.formats.documents.markdown import code_blocks  # LaTeX needs no Markdown parser

        return _Walk(self, text, code_blocks(text)).parts()

    def included(self, name: str, suffix: str, at: Excerpt) -> Iterator[Part]:
        """The parts of another file, which must lie in the document's folder tree."""
        source = self._source(name, suffix, at)
        if source is None:
            return
        self._open.append(Path(source.path).resolve())
        is_markdown = source.path.lower().endswith("md")
        parts = list((self.markdown if is_markdown else self.latex)(source.whole()))
        self._open.pop()
        yield from parts if suffix != ".sty" else ()

    def _source(self, name: str, suffix: str, at: Excerpt) -> Source | None:
        problem = "there is no such file"
        folders = dict.fromkeys([self._folder, Path(at.source.path).parent]) if self._folder else {}
        for path in (
            folder / own for folder in folders for own in (name + suffix, name)[: 1 + (suffix != ".sty")]
        ):
            try:
                real = path.resolve()
                if not real.is_relative_to(self._root):
                    problem = "it is outside the document's folder"
                    break
                if not real.is_file():
                    continue
            except (OSError, ValueError, RuntimeError):
                continue
            if real in self._open:
                problem = "it includes itself"
                break
            self._files += 1
            if self._files > INCLUDED_FILES or len(self._open) > INCLUSION_DEPTH:
                message = (
                    f"more than {INCLUDED_FILES} files are included, or more than {INCLUSION_DEPTH} deep"
                )
                raise InputError(message, at.place())
            source = Source.read(path)
            self._characters += len(source.text)
            if self._characters > limits.FILE_BYTES:
                raise InputError(
                    f"the included files are larger than {limits.FILE_BYTES:,} bytes", at.place()
                )
            return source
        if suffix != ".sty":  # most packages are TeX's own
            self.notes.append(f"{name}, included on {at.place().where}, was not read: {problem}")
        return None


class _Walk:
    def __init__(self, scanner: Scanner, text: Excerpt, blocks: Mapping[int, Block] | None) -> None:
        self.scanner, self.macros = scanner, scanner.macros
        self.excerpt, self.text = text, text.text
        self.is_markdown, self.blocks = blocks is not None, blocks or {}
        self.position = self.prose_start = 0
        self._unclosed: dict[str, int] = {}  # how far each closer is known to be missing

    def parts(self) -> Iterator[Part]:
        pattern = _IN_MARKDOWN if self.is_markdown else _IN_LATEX
        yield from self.block()
        while (found := pattern.search(self.text, self.position)) and found.lastgroup != "stop":
            self.position = found.end()
            yield from self.at(found)

    def at(self, found: re.Match[str]) -> Iterator[Part]:
        start, end = found.span()
        match found.lastgroup:
            case "line":
                yield from self.block()
            case "define":
                self.position = self.macros.define(self.text, start, end)
            case "comment" | "html":
                body = self.up_to("-->") if found.lastgroup == "html" else self.excerpt.part(start, end)
                if body and (ours := _TO_US.match(body.text)):
                    yield Comment(body.part(ours.end()))
            case "math":
                yield from self.formula(
                    start, end, re.escape(_CLOSERS[found[0]]), found[0][-1] == "[" or found[0] == "$$"
                )
            case "begin":
                yield from self.environment(found["begin"], start)
            case "file" | "bare" | "shortcode":
                suffix = ".sty" if "ackage" in (found["includer"] or "") else ".tex"
                for name in found[found.lastgroup].split(","):
                    yield from self.scanner.included(name.strip(' "'), suffix, self.excerpt.part(start, end))
            case "picture":
                yield Drawing(self.excerpt.part(start, end), "picture")
            case "style":
                if found[0].startswith(r"\tikzset"):
                    self.position = group_end(self.text, end) or end
                    if self.position == end:
                        raise InputError("this \\tikzset is never closed", self.excerpt.place(start, end))
                self.scanner.styles.append(self.text[start : self.position])
            case "off":
                self.skip_conditional()
            case "command" if found[0] in self.macros.commands:
                yield from self.macro(found[0], start)

    def block(self) -> Iterator[Part]:
        block = self.blocks.get(self.position)
        if block is None:
            return
        from symcausal.formats.documents.markdown import code_parts

        self.position = block.end
        if block.language == "math":
            yield from self.found(block.text, True, self.position, self.position)
        else:
            yield from code_parts(block.language, block.text, self.scanner)

    def up_to(self, closer: str) -> Excerpt | None:
        start = self.position
        end = -1 if closer in self._unclosed else self.text.find(closer, start)
        if end < 0:
            self._unclosed[closer] = len(self.text)
            return None
        self.position = end + len(closer)
        return self.excerpt.part(start, end)

    def skip_conditional(self) -> None:
        depth = 1
        for found in _CONDITIONAL.finditer(self.text, self.position):
            depth += 1 if found[1] else -(found[2] == "fi" or depth == 1)
            if not depth:
                self.position = found.end()
                return
        self.scanner.notes.append(f"the \\iffalse on {self.excerpt.place(self.position).where} never ends")
        self.position = len(self.text)

    def environment(self, name: str, start: int) -> Iterator[Part]:
        if re.fullmatch(MATH_ENVIRONMENTS, name):
            yield from self.formula(start, start, rf"\\end\s*\{{{re.escape(name)}\}}", True)
        elif _OPENS.search(self.macros.environments.get(name, "")):
            yield from self.formula(start, self.position, rf"\\end\s*\{{{re.escape(name)}\}}", True)
        elif name == "tikzpicture" and (body := self.up_to(rf"\end{{{name}}}")):
            yield from comments_in(body, "%")
            yield Drawing(body, "TikZ")
        elif _VERBATIM.fullmatch(name) and (body := self.up_to(rf"\end{{{name}}}")) and name != "comment":
            from symcausal.formats.documents.markdown import drawings_in

            yield from drawings_in(body)

    def macro(self, name: str, start: int) -> Iterator[Part]:
        """In prose, only a macro that opens a formula or holds a whole one matters."""
        macro = self.macros.commands[name]
        opener = _OPENS.match(macro.body)
        if opener is None:
            return
        if not _CLOSES.search(macro.body, opener.end()):
            yield from self.formula(start, start, _CLOSES.pattern, True)
            return
        for _ in macro.pattern:
            gap = re.compile(r"\s*(\[[^\]]{0,80}\])?\s*(?=\{)").match(self.text, self.position)
            end = gap and group_end(self.text, gap.end(), FORMULA_CHARACTERS)
            if gap and not end:
                raise InputError(
                    f"an argument of {name} is never closed", self.excerpt.place(start, gap.end())
                )
            self.position = end or self.position
        yield from self.found(self.excerpt.part(start, self.position), True, start, self.position)

    def formula(self, start: int, inside: int, closer: str, is_display: bool) -> Iterator[Part]:
        """The formula whose opener is at `start`, if it is one."""
        ends = None if start < self._unclosed.get(closer, 0) else self.closed(closer, is_display)
        if ends is None:
            if is_display and not (self.is_markdown and self.text[inside - 1] == "["):
                self.scanner.notes.append(f"the formula on {self.excerpt.place(start).where} is never closed")
            return
        text = self.excerpt.part(inside, ends[0])
        is_price = (
            text.text[:1].isspace() or text.text[-1:].isspace() or self.text[ends[1] : ends[1] + 1].isdigit()
        )
        is_price = is_price and (
            not _LOOKS_LIKE_MATH.search(text.text)
            or re.match(r"[0-9][0-9.,]*\w?\W? +[a-z]{2}", text.text) is not None
        )
        if self.is_markdown and closer == r"\$" and is_price:
            return
        self.position = ends[1]
        yield from self.found(text, is_display, start, ends[1])

    def closed(self, closer: str, is_display: bool) -> tuple[int, int] | None:
        depth, position, stop = 0, self.position, len(self.text)
        while found := _inside(closer).search(self.text, position):
            position, macro = found.end(), self.macros.commands.get(found[0])
            is_alias = (
                is_display
                and macro
                and not _OPENS.match(macro.body.replace("$$", ""))
                and _CLOSES.search(macro.body)
            )
            if is_alias and macro and closer != _CLOSES.pattern:
                is_alias = re.search(closer, macro.body)
            # A dollar inside braces belongs to a \text{...}.
            if is_alias or (found["closer"] and (is_display or depth <= 0)):
                return found.span()
            if found["blank"] and not is_display:
                stop = position
                break
            if found[0] == "%" and not self.is_markdown:
                position = max(position, self.text.find("\n", position))
            depth += (found[0] == "{") - (found[0] == "}")
        self._unclosed[closer] = stop
        return None

    def found(self, text: Excerpt, is_display: bool, start: int, end: int) -> Iterator[Part]:
        if "%" in text.text:
            yield from comments_in(text, "%")
        lead = self.text[max(0, start - _CONTEXT) : start]
        tokens: Pieces | InputError
        try:
            if len(text.text) > FORMULA_CHARACTERS:
                raise InputError(f"a formula of more than {FORMULA_CHARACTERS:,} characters", text.place())
            tokens = self.macros.expanded(self.cleaned(text, lead))
        except TooMuchExpansion:
            raise
        except InputError as error:
            tokens = error
        before = self.text[max(self.prose_start, start - _CONTEXT) : start]
        self.prose_start = end
        yield Formula(
            text,
            tokens,
            is_display,
            before,
            lead,
            self.excerpt.part(end, min(end + _CONTEXT, len(self.text))),
        )

    def cleaned(self, text: Excerpt, lead: str) -> Excerpt:
        """Without comments and definitions, and without what Markdown made the author add."""
        if self.is_markdown:
            from symcausal.formats.documents.markdown import unescaped

            text = unescaped(text, lead.rpartition("\n")[2])
        if "%" in text.text:
            text = without_comments(text)
        kept, position = list[int](), 0
        while found := _DEFINER.search(text.text, position):
            kept += range(position, found.start())
            position = self.macros.define(text.text, *found.span())
        if position:
            text = text.rewritten((text.text[at], at) for at in (*kept, *range(position, len(text.text))))
        return text
