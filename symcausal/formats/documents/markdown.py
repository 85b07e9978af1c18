"""What Markdown adds to LaTeX: its blocks, the directives of its dialects, and escapes inside formulas."""

import html
import re
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.documents import plain
from symcausal.formats.documents.code import comments_in, drawings_in
from symcausal.formats.documents.collector import CONTEXT, Collector
from symcausal.formats.documents.latex import LatexWalk, is_exercise
from symcausal.formats.documents.parts import EXERCISE, ITEM, Comment, Drawing, Heading, Prose
from symcausal.formats.documents.sites import configured_macros, named_files
from symcausal.formats.documents.stream import COMMAND
from symcausal.formats.documents.tables import html_rows, markdown_rows
from symcausal.syntax.tex import Tokens

# Fences that hold Markdown: bookdown's, MyST's, sphinx-proof's and mdBook's.
_DIRECTIVES = set(
    """theorem lemma corollary proposition conjecture definition example exercise hypothesis proof
    remark solution block block2 asis admonition admonish attention caution danger error hint
    important note seealso tip warning dropdown margin sidebar toggle topic card tab-set tab-item
    div container epigraph list-table table axiom algorithm assumption criterion observation
    property markdown""".split()
)
_INFO = re.compile(r"[{\s.#]*(?:prf:|callout-)?(=?[\w-]*)(.*)")
_CHILD = re.compile(r"""\bchild\s*[=:]\s*(c\([^()]*\)|[^\s,}]+)""")
_OPTIONS = re.compile(r"(?:---\n(?:.*\n){0,30}?---\n|[ \t]*:[\w-]+:.*\n)*")
_LINE = re.compile(
    r"(?P<table>[^|\n]*+\|.*+\n[ \t>]*+(?=[-: ]*+\|)\|? *:?-[-:| \t]*+$(?:\n[^|\n]*+\|.*+)*+)"
    r"|[ \t>]*+(?:(?P<blank>$)|(?P<heading>#{1,6})[ \t]+(?P<title>.*)|(?P<colons>:{3,}+)(?P<info>.*)"
    r"|(?P<item>[-*+]|(?P<number>[0-9]{1,3}[.)]))[ \t]+|(?P<rule>[-*_]{3,}+[ \t]*$)"
    r"|(?P<underlined>[^\n$\\]++)\n(?P<underline>={3,}+|-{3,}+)[ \t]*$)",
    re.M,
)
_FORMULA_IMAGE = re.compile(
    r"(?:render/math\?math=|codecogs\.com/[\w.]+\?|[?&]tex=|latex\.php\?latex=)(.*)", re.S
)
_ESCAPE = re.compile(
    r"&(?:amp|lt|gt|#124|vert|nbsp);|<br\s*/?>|^`|`$|^latex\s|(?<=[0-9])%|(?<=[{ ])%(?=\})"
    r"|\\\\|\\[*|]|\\_(?=[{\\])|(?:(?<=\\sum)|(?<=\\limits)|(?<=\}))\\_"
)
_ESCAPED = {"%": r"\%", r"\*": "*", r"\|": "|", r"\_": "_", "\\\\": None}
_LOOKS_LIKE_MATH = re.compile(r"\\[a-zA-Z]|[=^_]|\b[PpE]r?[(\[]")
_PRICE = re.compile(r"[0-9][0-9.,]*\w?\W? +[a-z]{2}")


class CodeBlock(NamedTuple):
    end: int
    info: str  # what follows the fence
    text: Excerpt


def _code_blocks(text: Excerpt) -> dict[int, CodeBlock]:
    """Each fenced or indented block by the position of its first line."""
    if not any(sign in "\n" + text.text for sign in ("```", "~~~", "\n    ", "\n\t")):
        return {}
    from markdown_it import MarkdownIt  # most homework has no code

    lines = text.text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    starts[-1] -= 1
    blocks, paragraph = {}, ""
    for token in MarkdownIt("commonmark").disable(["inline", "html_block"]).parse(text.text):
        if token.type == "inline":
            paragraph = token.content
        if token.map is None or token.type not in ("fence", "code_block"):
            continue
        first, last = token.map
        is_fenced = token.type == "fence"
        end = min(first + is_fenced + token.content.count("\n") + (token.content[-1:] not in "\n"), last)
        body, info = text.part(starts[first + is_fenced], starts[end]), token.info
        if not is_fenced and paragraph.startswith(("!!! ", "??? ", "???+ ", '=== "')):  # MkDocs
            info = "{note}"
        # Many renderers typeset an indented formula, though CommonMark calls it code.
        elif not is_fenced and (
            token.content[:1] == "$" or any(sign in token.content for sign in ("$$", r"\begin", r"\["))
        ):
            continue
        blocks[starts[first]] = CodeBlock(max(starts[last] - 1, starts[first]), info, body)
    return blocks


def unescaped(formula: Excerpt) -> Excerpt:
    """The formula as the typesetter gets it."""
    is_doubled = any(f"\\\\{name}" in formula.text for name in ("sum", "mid", "frac", "text"))
    if is_doubled and not re.search(r"(?<!\\)\\[a-z]", formula.text):
        formula = formula.replaced(r"\\\\", "\\")
    elif r"\\}" in formula.text and r"\\{" in formula.text:
        formula = formula.replaced(r"\\\\(?=[{}])", "\\")
    return formula.replaced(
        _ESCAPE, lambda found: html.unescape(found[0]) if found[0][0] == "&" else _ESCAPED.get(found[0], " ")
    )


def add_code(found: Collector, code: Excerpt) -> None:
    found.end_paragraph()
    found.parts += [*comments_in(code, "#"), *drawings_in(code)]
    found.end_paragraph()


class MarkdownWalk(LatexWalk):
    pattern = re.compile(
        r"(?P<line>\n)|(?P<html><!--|<(?:script|style|pre|code)\b)|(?P<comment>(?m:^)%[^\n]*)|(?P<math>\$\$?|\\\\?[(\[])"
        r"|\{math\}`(?P<role>[^`]{1,2000})`|\\\$"
        r"|(?P<ticks>`++)(?:[^\n]|\n(?!\s*\n)){1,500}?(?<!`)(?P=ticks)(?!`)|`+"
        r"|\{(?:\{<|%)\s*include(?:_relative)?\s+(?P<include>[^\s>]+)|<h(?P<level>[1-6])\b[^<>]*>(?P<title>[^<\n]*)(?:</h[1-6]>)?"
        r"""|(?P<image><img\b(?:[^<>"]|"[^"]{0,4000}"){0,500}+>?|!\[[^\]\n]{0,500}\]?(?:\((?:[^()\n]|\([^()\n]*\)){0,4000}+\))?|<svg\b)"""
        rf"|(?P<table><table\b)|(?P<term>{plain.TERM})|(?P<command>{COMMAND})|\\."
    )
    is_tex = False

    def __init__(self, found: Collector, text: Excerpt) -> None:
        super().__init__(found, text)
        self._blocks = _code_blocks(text)
        self._line_start = self._line_end = self._table_end = 0
        self._plain: list[tuple[int, int, Tokens | InputError]] = []  # this line's, the next one last

    def start(self) -> None:
        if self.text.startswith("---\n") and (end := self.text.find("\n---", 3)) > 0:
            self.configuration(self.excerpt.part(0, end))
            self.prose_start = self._table_end = end + 4  # no line of it is a heading or an item
        self.line()

    def configuration(self, text: Excerpt) -> None:
        """Take the macros that YAML or a script sets up, or names the files of."""
        for name, macro in configured_macros(text.text):
            self.macros.assign(name, macro)
        for name in named_files(text.text):
            self.found.include(name, ".sty", text)

    def at(self, match: re.Match[str]) -> None:
        start, end = match.span()
        match match.lastgroup:
            case "line":
                self.line()
            case "html":
                closer = "-->" if match[0] == "<!--" else f"</{match[0][1:]}>"
                if (body := self.up_to(closer, start)) and closer == "-->":
                    self.comment(body, start, self.position)
                elif body and closer == "</script>":
                    self.script(body, start)
            case "role":
                self.add_formula(self.excerpt.part(*match.span("role")), False, start)
            case "include":
                self.divide(start, end)
                self.found.include(match["include"].strip("\"'"), ".md", self.excerpt.part(start, end))
            case "title":
                self.divide(start, end)
                self.found.add(Heading(self.excerpt.part(*match.span("title")), int(match["level"])))
                self.position = match.start("title")
            case "image":
                self.image(self.excerpt.part(start, end), start)
            case "table" if start >= self._table_end and (last := self.find("</table>")) > 0:
                self.table(start, last + len("</table>"), is_html=True)
            case "term" if not self.found.is_skimming:
                self.plain_formula()
            case _:
                super().at(match)

    def script(self, body: Excerpt, start: int) -> None:
        tag, _, _ = body.text.partition(">")
        if "math/tex" in tag:
            self.add_formula(body.part(len(tag) + 1), "display" in tag, start)
        else:
            self.configuration(body)

    def image(self, image: Excerpt, start: int) -> None:
        """Some images are formulas, which a server draws from the address."""
        address = _FORMULA_IMAGE.search(image.text)
        if address is None:
            self.leave_out(start, self.position)
            self.found.parts.append(Drawing(image, "picture"))
            return
        length = address[1].find('"') if '"' in address[1] else len(address[1]) - 1
        text = image.part(address.start(1), address.start(1) + length)
        text = text.replaced(
            r"(%[0-9a-fA-F]{2})+|&(space|plus);",
            lambda code: unquote(html.unescape(code[0].replace("&space;", " "))),
        )
        self.add_formula(text, False, start)

    def table(self, start: int, end: int, is_html: bool) -> None:
        text = self.excerpt.part(start, end)
        self.divide(start, end)
        self._table_end = end
        if not self.found.is_skimming:
            self.found.table(text, (html_rows if is_html else markdown_rows)(text), unescaped)

    def line(self) -> None:
        """Read what a line starts with."""
        start = self._line_start = self.position
        if block := self._blocks.get(start):
            self.position = block.end
            self.divide(start, block.end)
            self.fence(block.info, block.text, start)
            return
        opening = _LINE.match(self.text, start) if start >= self._table_end else None
        if opening and opening["table"]:
            self.table(start, opening.end(), is_html=False)
        elif opening:
            self.divide(start, opening.end())
            self.opening(opening)
        elif self.text.startswith("**", start):
            self.exercise_label(start)

    def opening(self, line: re.Match[str]) -> None:
        start = line.start()
        if line["heading"] or line["underline"]:
            level = len(line["heading"]) if line["heading"] else 1 + (line["underline"][0] == "-")
            title = self.excerpt.part(*line.span("title" if line["heading"] else "underlined"))
            self.found.add(Heading(title.stripped(), level))
        elif line["number"] and line.start("number") == start:
            self.found.add(Heading(self.excerpt.part(*line.span("number")), ITEM))
        elif line["colons"] and (info := _INFO.match(line["info"])):
            self.position = line.end()
            if info[1] in ("math", "mermaid", "figure", "image") and (
                body := self.up_to(line["colons"], start)
            ):
                self.fence(line["info"], body.part(1), start)
            elif is_exercise(info[1]) or is_exercise(info[1].partition("-")[0]):
                self.found.add(Heading(self.excerpt.part(*line.span("info")).stripped(), EXERCISE))
        if line["item"]:
            self._line_start = line.end()

    def fence(self, info: str, body: Excerpt, start: int) -> None:
        named = _INFO.match(info)
        language, rest = (named[1].lower(), named[2]) if named else ("", "")
        if "{" in info and (options := _OPTIONS.match(body.text)):
            body = body.part(options.end())
        here = self.excerpt.part(start, self.position)
        if language == "math":
            self.add_formula(body, True, start)
        elif language in ("causal", "symcausal"):
            self.found.add(Comment(body))
        elif language in ("=latex", "=tex", "tikz") or ("engine" in rest and "tikz" in rest):
            LatexWalk(self.found, body).walk()
        elif self.found.is_submission and language in ("", "text", "txt", "plaintext", "latex", "tex"):
            if "$" in body.text or r"\begin" in body.text or r"\[" in body.text:
                LatexWalk(self.found, body).walk()
            else:
                self.found.add(Prose(body))
        elif language == "mermaid":
            if any(line.split()[:1] in (["graph"], ["flowchart"]) for line in body.text.split("\n")):
                self.found.add(Drawing(body, "mermaid"))
        elif language in ("figure", "image"):
            self.found.add(Drawing(here, "picture"))
        elif language == "include":
            self.found.include(rest.strip("} "), ".md", here)
        elif language == "=html" or (language in _DIRECTIVES and ("{" in info or language == "admonish")):
            if is_exercise(language):
                self.found.add(Heading(here.part(0, here.text.find("\n")), EXERCISE))
            indent = body.text[: len(body.text) - len(body.text.lstrip(" \t"))]
            if self.found.depth > limits.INCLUSION_DEPTH:
                raise InputError(f"blocks are nested more than {limits.INCLUSION_DEPTH} deep", here.place())
            MarkdownWalk(self.found, body.replaced(f"(?m)^{indent}", "") if indent else body).walk()
        else:
            child = _CHILD.search(
                rest + "".join(line for line in body.text.split("\n") if line.startswith("#|"))
            )
            for name in child[1].removeprefix("c(").rstrip(")").split(",") if child else ():
                self.found.include(name.strip("\"' "), ".md", here)
            add_code(self.found, body)
        self.found.end_paragraph()

    def plain_formula(self) -> None:
        """Add the formula with no dollars that this place lies in, if any, and those that go on with it."""
        if self.position > self._line_end:
            first = max(self._line_start, self.text.rfind("\n", self._line_start, self.position) + 1)
            self._line_end = (
                plain.continued(self.text, self.find("\n")) if self.find("\n") > 0 else len(self.text)
            )
            line = self.excerpt.part(first, min(self._line_end, first + limits.FORMULA_CHARACTERS))
            formulas = plain.plain_formulas(line, first < self._table_end)
            self._plain = [(first + start, first + end, tokens) for start, end, tokens in formulas][::-1]
        while self._plain and (self._plain[-1][0] < self.position or self.text[self._plain[-1][0]] in "=≈"):
            start, end, tokens = self._plain.pop()
            if end >= self.position:
                before = self.text[max(self._line_start, start - CONTEXT) : start]
                is_alone = not (before + self.text[end : min(self._line_end, end + CONTEXT)]).strip(
                    " \t*_>.,"
                )
                text, self.position = self.excerpt.part(start, end), end
                self.found.formula(text, tokens, text, is_alone, is_plain=True)

    def is_formula(self, inside: int, ends: tuple[int, int], closer: str) -> bool:
        """Two dollars may be two prices."""
        text = self.text[inside : ends[0]]
        is_loose = text[:1].isspace() or text[-1:].isspace() or self.text[ends[1] : ends[1] + 1].isdigit()
        return (
            closer != r"\$" or not is_loose or bool(_LOOKS_LIKE_MATH.search(text) and not _PRICE.match(text))
        )

    def cleaned(self, text: Excerpt, start: int) -> Excerpt:
        if self.text[max(0, start - CONTEXT) : start].rpartition("\n")[2].lstrip().startswith(">"):
            text = text.replaced(r"\n[ \t]*(>[ \t]*)+", "\n")
        return unescaped(text)
