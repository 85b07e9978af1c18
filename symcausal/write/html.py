"""Documents as HTML with MathML and inline SVG. They hold no script and load nothing."""

import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from html import escape
from itertools import groupby, zip_longest
from typing import assert_never

from symcausal.base import limits
from symcausal.base.errors import Diagnostic, InputError, printable
from symcausal.expr.names import Names
from symcausal.graph.mixed import MixedGraph
from symcausal.write.breaking import wrapped
from symcausal.write.document import (
    Banner,
    Block,
    Bullet,
    ByMedium,
    ChainEntry,
    Display,
    Document,
    Equations,
    Figure,
    FileTable,
    Fold,
    Line,
    Math,
    Member,
    Notice,
    Paragraph,
    Remarks,
    Stack,
    StepEntry,
    Title,
    Verbatim,
    parts_of,
)
from symcausal.write.html_style import STYLE
from symcausal.write.latex import relation
from symcausal.write.mathml import mathml
from symcausal.write.pictures.marks import Marks
from symcausal.write.pictures.picture import fits_inline
from symcausal.write.pictures.svg import graph_svg
from symcausal.write.typeset import Aligned, Array, Simple, simplified

_SIGNS = {" _||_ ": " ⊥ ", " <-> ": " ↔ ", " -> ": " → ", " <- ": " ← "}
_COLUMN = re.compile(r"(?<!\\)&")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LINE_WIDTH = 64  # characters of mathematics
_ICONS = {
    "proved": "✓",
    "conditional": "◐",
    "likely slip": "!",
    "warning": "!",
    "skips steps": "!",
    "carried": "→",
    "undecided": "?",
    "unreadable": "?",
}
_NO_MORE_PICTURES = '<p class="remark">This file has many pictures, and later ones are left out.</p>'
_picture_work = ContextVar[int]("picture_work")  # left for the page that is being written


def as_html(document: Document) -> str:
    """The body of a page."""
    token = _picture_work.set(limits.REPORT_PICTURE_WORK)
    try:
        return _blocks(document)
    finally:
        _picture_work.reset(token)


def _blocks(document: Document) -> str:
    """Figures that follow each other stand side by side."""
    runs = groupby(document, lambda block: isinstance(block, Figure))
    parts = (
        _side_by_side(map(_block, run)) if are_figures else "\n".join(map(_block, run))
        for are_figures, run in runs
    )
    return "\n".join(filter(None, parts))


def _content(body: str) -> str:
    # The last two classes keep a notebook's MathJax from reading users' text as mathematics.
    return f'<div class="symcausal tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def fragment(body: str) -> str:
    return f"<style>\n{STYLE}\n</style>\n{_content(body)}"


def page(body: str, title: str = "symcausal") -> str:
    """The page is ASCII, so that it survives a shell that writes files in another encoding."""
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>\n{STYLE}\n</style>\n</head>",
        f'<body style="max-width: 68em; margin: 1em auto">\n{_content(body)}\n</body>\n</html>',
    ]
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def _text(words: str) -> str:
    return escape(printable(words))


def _prose(words: str) -> str:
    for spelling, sign in _SIGNS.items():
        words = words.replace(spelling, sign)
    return _text(words)


def _line(line: Line) -> str:
    return "".join(_prose(part) if isinstance(part, str) else mathml(part.latex()) for part in parts_of(line))


def _display(latex: str) -> str:
    return f'<div class="wide">{mathml(latex, is_display=True)}</div>'


def _side_by_side(parts: Iterable[str]) -> str:
    return f'<div class="side">{body}</div>' if (body := "".join(parts)) else ""


def _list(items: Iterable[str]) -> str:
    return f"<ul>{body}</ul>" if (body := "".join(f"<li>{item}</li>" for item in items)) else ""


def _table(kind: str, rows: Iterable[str]) -> str:
    return f'<div class="wide"><table class="{kind}"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'


def _block(block: Block) -> str:
    match block:
        case Remarks(lines):
            return "".join(f'<p class="remark">{_line(line)}</p>' for line in lines)
        case Banner(path, summary, anchor):
            return f'<h2 id="{anchor}">{_text(path)}</h2><p>{_text(summary)}</p>'
        case FileTable(heading, rows, anchors):
            links = (
                f'<a href="#{anchor}">{_text(row[0])}</a>' if anchor else _text(row[0])
                for anchor, row in zip_longest(anchors, rows)
            )
            cells = ([link, *map(_text, row[1:])] for link, row in zip(links, rows, strict=True))
            body = ("".join(f"<td>{cell}</td>" for cell in row) for row in cells)
            return _table("grades", ["".join(f"<th>{_text(cell)}</th>" for cell in heading), *body])
        case Figure(graph, caption, marks):
            return _figure(graph, caption, marks) if fits_inline(graph) else ""
        case Notice(mark, found):
            return _row(mark, "", _finding(mark, found, ()))
        case ChainEntry():
            return '<div class="chain">' + "\n".join(_chain(block)) + "</div>"
        case Fold(label, make):
            return f"<details><summary>{_text(label)}</summary>\n{_blocks(make())}\n</details>"
        case Stack(blocks) | ByMedium(_, blocks):
            return _blocks(blocks)
        case _:
            runs = groupby(simplified([block]), lambda simple: isinstance(simple, Array))
            return "\n".join(
                _side_by_side(map(_simple, run)) if are_arrays else "\n".join(map(_simple, run))
                for are_arrays, run in runs
            )


def _simple(block: Simple) -> str:
    match block:
        case Paragraph(line):
            return f"<p>{_line(line)}</p>"
        case Title(text):
            return f"<h3>{_text(text)}</h3>"
        case Display(math):
            return _display(math.latex())
        case Array():
            return _display(block.latex())
        case Aligned(rows):
            cells = (enumerate(_COLUMN.split(row)) for row in rows)
            body = (
                "".join(f"<td>{mathml('{}' * (at == 1) + cell, True)}</td>" for at, cell in row)
                for row in cells
            )
            return _table("aligned", body)
        case Verbatim(lines):
            return "<pre>" + _text("\n".join(lines)) + "</pre>"
        case Bullet(line, details, declarations):
            typed = _text("\n".join(declarations))
            code = [f"to declare it: <code>{typed}</code>"] if typed else []
            return f'<div class="item">{_line(line)}{_list([*map(_line, details), *code])}</div>'
        case _:
            assert_never(block)


def _figure(graph: MixedGraph, caption: Line, marks: Marks) -> str:
    if (left := _picture_work.get()) <= 0:
        return ""
    size = len(graph.names) + len(graph.directed) + len(graph.bidirected)
    _picture_work.set(left := left - size - size * size // 20)
    picture = _picture(graph, marks)
    figure = picture and f"<figure>{picture}<figcaption>{_line(caption)}</figcaption></figure>"
    return figure + _NO_MORE_PICTURES * (left <= 0)


@lru_cache(maxsize=256)  # a class's submissions share their cut graphs
def _picture(graph: MixedGraph, marks: Marks) -> str:
    try:
        return graph_svg(graph, marks)
    except InputError:
        return ""


def _row(mark: str, place: str, body: str, figures: str = "", line: int = 0) -> str:
    label = f'<span class="mark">{_ICONS.get(mark, "✗")} {mark}</span>' if mark else ""
    cells = f'<div class="place">{label}{_text(place)}</div><div class="body">{body}</div>'
    target = f' data-line="{line}"' * bool(line)  # by which a page with an editor finds the step
    return f'<div class="step {mark.replace(" ", "-") or "start"}"{target}>{cells}{figures}</div>'


def _side(side: Member, names: Names, sign: str = "") -> str:
    first, *others = wrapped(side, names, _LINE_WIDTH)
    opening = f"{{}}{relation(sign)} {first}" if sign else first
    return "".join(map(_display, [opening, *(rf"\qquad {line}" for line in others)]))


def _finding(mark: str, found: Diagnostic, remarks: Iterable[Line]) -> str:
    if mark in ("error", "unreadable"):
        return f"<pre>{_text(str(found))}</pre>"
    return f"<p><strong>{_prose(found.message)}</strong></p>{_list(map(_line, [*found.lines, *remarks]))}"


def _chain(chain: ChainEntry) -> Iterator[str]:
    follows = False
    for position, step in enumerate(chain.steps):
        claim = step.claim
        if isinstance(claim, Equations) and not (follows or chain.is_excerpt):
            yield _row("", (step.place if position else chain.start).where, _side(claim.start, claim.names))
        follows = claim is not None
        yield _step(step, chain.start.path, chain.is_excerpt)


def _step(step: StepEntry, path: str, is_excerpt: bool) -> str:
    claim, body = step.claim, ""
    if isinstance(claim, Math):
        body = _display(claim.latex())
    elif claim:
        body = _side(claim.start, claim.names) if is_excerpt else ""
        body += _side(claim.rows[0].side, claim.names, claim.rows[0].sign)
    if step.diagnostic:
        body += _finding(
            step.mark, step.diagnostic, [*step.remarks, *[f"cited: {step.cited}"] * bool(step.cited)]
        )
    else:
        body += _block(Remarks(step.remarks))
    body += _list(f"if that is meant: <code>{_text(line)}</code>" for line in step.declarations)
    evidence = _blocks(step.evidence)
    if is_excerpt:
        source = _simple(Verbatim(step.place.underlined()))
        label = "the source and the evidence" if evidence else "the source"
        evidence = f"<details><summary>{label}</summary>{source}{evidence}</details>"
    return _row(step.mark, step.place.within(path), body + evidence, _blocks(step.figures), step.place.line)
