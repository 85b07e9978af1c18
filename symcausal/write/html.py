"""Pages as HTML with MathML and inline SVG. They hold no script and load nothing."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import groupby

from symcausal.base.errors import InputError, printable
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.separation import Path
from symcausal.write.graph_picture import NO_MARKS, Marks, fits_inline
from symcausal.write.graph_svg import graph_svg
from symcausal.write.mathml import mathml
from symcausal.write.page import Aligned, Math, Page, Paragraph

_SIGNS = {" _||_ ": " ⊥ ", " <-> ": " ↔ ", " -> ": " → ", " <- ": " ← "}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_COLUMN = re.compile(r"(?<!\\)&")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"

# Each rule is scoped to our own element, since in a notebook the page is someone else's.
_RULES = {
    "": "font: 15px/1.45 system-ui, sans-serif; color: #222; background: white; padding: 0.5em 1em",
    "math": "font-family: 'Latin Modern Math', 'STIX Two Math', 'Cambria Math', math; font-size: 1.15em",
    "h2": "font-size: 1.2em; margin: 1.5em 0 0.3em; border-bottom: 1px solid #ccc",
    "h2, p, li": "overflow-wrap: anywhere",
    "p": "margin: 0.4em 0",
    "pre": "overflow-x: auto; margin: 0.4em 0",
    "ul": "margin: 0.2em 0; padding-left: 1.2em",
    "table": "border-collapse: collapse",
    "td, th": "padding: 0.25em 0.6em; text-align: left; vertical-align: baseline",
    "tr": "background: none",
    ".aligned td": "padding: 0.25em 0.1em",
    ".aligned td:first-child": "text-align: right",
    ".aligned td:nth-child(4)": "padding-left: 2em; color: #555",
    ".grades tr": "border-bottom: 1px solid #ddd",
    "mtd": "padding: 0.15em 0.5em",
    "mtr:first-child mtd": "border-bottom: 1px solid #888",
    ".overline": "border-top: 1px solid; padding-top: 1px; margin-right: 2px",
    ".underline": "border-bottom: 1px solid; padding-bottom: 1px",
    ".mathbf, .boldsymbol": "font-weight: bold",
    ".mathcal": "font-family: cursive",
    ".wide": "overflow-x: auto; overflow-y: hidden; padding: 0.3em 0; max-width: 100%",
    ".side": "display: flex; flex-wrap: wrap; gap: 0.3em 2em; align-items: flex-start",
    "figure": "margin: 0.3em 0; max-width: 100%; font-size: 0.85em; color: #555",
    "figure svg": "max-height: 16em; width: auto",
    ".chain": "margin: 1em 0",
    ".step": "display: flex; flex-wrap: wrap; gap: 0 1em; padding: 0.4em 0.7em; margin: 3px 0;"
    " border-left: 4px solid var(--mark, #ccc); background: var(--tint, none)",
    ".place": "flex: 0 0 7.5em; color: #555; padding-top: 0.4em",
    ".body": "flex: 1 1 22em; min-width: 0",
    ".mark": "display: block; font-weight: 600; color: var(--mark)",
    ".step figure svg": "max-height: 11em",
    ".step figure": "width: 13em",
    ".proved": "--mark: #00714f",
    ".refuted, .wrong, .error": "--mark: #b3401a; --tint: #fdf4f0",
    ".conditional": "--mark: #1f5fa8",
    ".undecided, .unreadable": "--mark: #7d6200; --tint: #fdfaec",
    ".remark": "color: #555",
}
_STYLE = "\n".join(
    f"{', '.join(f'.symcausal {own}' for own in selectors.split(', '))} {{ {rule} }}"
    for selectors, rule in _RULES.items()
)


def text(words: str) -> str:
    """Words as HTML, with nothing in them that a browser would obey."""
    return escape(printable(words))


def prose(words: str) -> str:
    """`text`, with the signs that messages spell in ASCII."""
    return text(_SIGN.sub(lambda sign: _SIGNS[sign[0]], words))


def fragment(body: str) -> str:
    # The last two classes keep a notebook's MathJax from reading users' text as mathematics.
    return (
        f'<style>\n{_STYLE}\n</style>\n<div class="symcausal tex2jax_ignore mathjax_ignore">\n{body}\n</div>'
    )


def document(body: str) -> str:
    """The page is ASCII, so that it survives a shell that writes files in another encoding."""
    style, _, content = fragment(body).partition("</style>\n")
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>symcausal</title>\n{style}</style>\n</head>",
        f'<body style="max-width: 68em; margin: 1em auto">\n{content}\n</body>\n</html>',
    ]
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()


def display(latex: str) -> str:
    return f'<div class="wide">{mathml(latex, is_display=True)}</div>'


def side_by_side(parts: Iterable[str]) -> str:
    return f'<div class="side">{body}</div>' if (body := "".join(parts)) else ""


def _is_table(block: Paragraph | Aligned | Math) -> bool:
    return isinstance(block, Math) and block.latex.startswith(r"\begin{array}")


def as_html(page: Page) -> str:
    return "\n".join(
        side_by_side(map(_block, blocks)) if are_tables else "\n".join(map(_block, blocks))
        for are_tables, blocks in groupby(page, _is_table)
    )


def _block(block: Paragraph | Aligned | Math) -> str:
    if isinstance(block, Math):
        return display(block.latex)
    if isinstance(block, Paragraph):
        parts = (mathml(part.latex) if isinstance(part, Math) else prose(part) for part in block.parts)
        return f"<p>{''.join(parts)}</p>"
    rows = (
        "".join(
            f"<td>{mathml('{}' * (at == 1) + cell, True)}</td>" for at, cell in enumerate(_COLUMN.split(row))
        )
        for row in block.rows
    )
    return f'<div class="wide"><table class="aligned"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'


def figure(graph: MixedGraph | None, caption: str, marks: Marks = NO_MARKS) -> str:
    """A picture over a caption that is HTML already, or nothing if the graph is too large to draw unasked."""
    try:
        picture = graph_svg(graph, marks) if graph and fits_inline(graph) else None
    except InputError:
        picture = None
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>" if picture else ""


@lru_cache(maxsize=256)  # a class's submissions share their cut graphs
def condition_figure(
    graph: MixedGraph | None, condition: Independence | None, caption: str, path: Path | None = None
) -> str:
    """The cut graph in which an independence is read, with what it conditions on shaded."""
    if not (graph and condition and all(name in graph.index for name in condition.members)):
        return ""
    return figure(graph, caption, Marks(condition.given, path, (), condition.cut_into, condition.cut_out_of))
