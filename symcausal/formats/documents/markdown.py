"""What Markdown and notebooks add to LaTeX: code blocks, cells, and escapes inside formulas."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.macros import group_end
from symcausal.formats.documents.scan import Block, Comment, Drawing, Part, Scanner, comments_in

_LANGUAGE = re.compile(r"[{\s.]*(=?\w*)")
_CALL = re.compile(r"(?m)^[^#\n]*?\b(dagify|dagitty)\s*\(")
_DOT = re.compile(r"\b(?:(digraph)(?:\s+\w+)?|dag)\s*\{")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&#124;": "|", "&vert;": "|", "&nbsp;": " "}
_ESCAPE = re.compile(
    rf"{'|'.join(_ENTITIES)}|<br\s*/?>|^`|`$|^latex\s|(?<=[0-9])%"
    r"|\\\\|\\[*|]|\\_(?=[{\\])|(?:(?<=\\sum)|(?<=\\limits)|(?<=\}))\\_"
)


def code_blocks(text: Excerpt) -> dict[int, Block]:
    """Each block by the position of its first line."""
    if not re.search(r"```|~~~|(?:^|\n[ \t]*\n)(?: {4}|\t)", text.text):
        return {}
    from markdown_it import MarkdownIt  # most homework has no code

    starts = [0, *accumulate(len(line) + 1 for line in text.text.split("\n"))]
    starts[-1] -= 1
    blocks = {}
    for token in MarkdownIt("commonmark").disable(["inline", "html_block"]).parse(text.text):
        if token.map is None or token.type not in ("fence", "code_block"):
            continue
        first, last = token.map
        is_fenced = token.type == "fence"
        # Many renderers typeset an indented formula, though CommonMark calls it code.
        if is_fenced or not re.search(r"\$\$|\\begin|\\\[|^\$", token.content):
            end = min(first + is_fenced + token.content.count("\n") + (token.content[-1:] not in "\n"), last)
            language = _LANGUAGE.match(token.info.lower())
            body = text.part(starts[first + is_fenced], starts[end])
            blocks[starts[first]] = Block(
                max(starts[last] - 1, starts[first]), language[1] if language else "", body
            )
    return blocks


def code_parts(language: str, code: Excerpt, scanner: Scanner) -> Iterator[Part]:
    if language in ("causal", "symcausal"):
        yield Comment(code)
    elif language in ("=latex", "=tex", "tikz"):
        yield from scanner.latex(code)
    elif language == "mermaid":
        if re.search(r"(?m)^\s*(graph|flowchart)\b", code.text):
            yield Drawing(code, "mermaid")
    else:
        yield from comments_in(code, "#")
        yield from drawings_in(code)


def drawings_in(code: Excerpt) -> Iterator[Drawing]:
    """The graphs that some code makes. It is read, never run."""
    calls = list(_CALL.finditer(code.text))
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        text = code.part(call.start(1), following.start() if following else None)
        yield Drawing(text, "ggdag" if call[1] == "dagify" else "dagitty")
    position = 0
    while not calls and (found := _DOT.search(code.text, position)):
        position = group_end(code.text.replace("%", " "), found.end() - 1, len(code.text)) or len(code.text)
        yield Drawing(code.part(found.start(), position), "DOT" if found[1] else "dagitty")


def unescaped(formula: Excerpt, line_start: str) -> Excerpt:
    """The formula as the typesetter gets it."""
    if line_start.lstrip().startswith(">"):
        formula = formula.replaced(r"\n[ \t]*(>[ \t]*)+", "\n")
    if re.search(r"\\\\(sum|mid|frac|text)", formula.text) and not re.search(r"(?<!\\)\\[a-z]", formula.text):
        formula = formula.replaced(r"\\\\", "\\")
    elif r"\\}" in formula.text and r"\\{" in formula.text:
        formula = formula.replaced(r"\\\\(?=[{}])", "\\")
    spellings = {**_ENTITIES, "%": r"\%", r"\*": "*", r"\|": "|", r"\_": "_", "\\\\": None}
    return formula.replaced(_ESCAPE, lambda found: spellings.get(found[0], " "))


def notebook_parts(source: Source, scanner: Scanner) -> Iterator[Part]:
    """Cells count from 1, and outputs are left out."""
    try:
        notebook = json.loads(source.text)
    except json.JSONDecodeError as error:
        place = source.place(error.pos, error.pos + 1)
        raise InputError(f"this notebook is not JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise InputError(f"{source.path} is nested too deep, or holds too long a number") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise InputError(f"{source.path} has no list of cells", advice="save it in notebook format 4")
    for number, cell in enumerate(cells, 1):
        lines = cell.get("source", "") if isinstance(cell, dict) else None
        if not isinstance(lines, str | list) or not all(isinstance(line, str) for line in lines):
            raise InputError(f"the source of cell {number} in {source.path} is not text")
        text = Source("".join(lines), source.path, number).whole()
        if cell.get("cell_type") != "code" or text.text.startswith("%%markdown"):
            yield from scanner.markdown(text)
        elif text.text.startswith("%%latex"):
            yield from scanner.latex(text)
        else:
            yield from code_parts("", text, scanner)
