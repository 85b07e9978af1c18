"""The cells of a `tabular`, and of a table in Markdown or HTML."""

import re

from symcausal.base.source import Excerpt
from symcausal.formats.documents.stream import Stream, as_excerpt
from symcausal.syntax.tex import Tokens

Rows = list[list[Excerpt]]

# Each with the number of arguments that come before its first cell.
TABULARS = {"tabular": 1, "longtable": 1, "tblr": 1, "tabu": 1, "tabular*": 2, "tabularx": 2, "tabulary": 2}
_RULES = {
    **dict.fromkeys((r"\hline", r"\toprule", r"\midrule", r"\bottomrule", r"\addlinespace", r"\endhead"), 0),
    **dict.fromkeys((r"\cline", r"\cmidrule", r"\hhline", r"\rowcolor", r"\cellcolor", r"\noalign"), 1),
    r"\multirow": 2,
}
_WIDEST_SPAN = 50
_PIPE_CELL = re.compile(r"(?:\$[^$\n]*\$|\\.|\([^()\n]{0,80}\)|[^|\n])+|(?<=\|)(?=\|)")
_HTML_CELL = re.compile(r"(?is)<tr\b|<t[dh]\b[^<>]*>((?:(?!</?t[dhr]\b).)*)")


def latex_rows(name: str, body: Excerpt) -> Rows:
    """A cell that spans several columns is followed by empty ones."""
    stream = Stream.of(body)
    for _ in range(TABULARS[name]):
        stream.optional()
        stream.argument()
    rows: Rows = [[]]
    cell, span, depth = Tokens(), 1, 0
    stream.pending.insert(0, (r"\\", body.offsets[-1]))
    while stream.pending:
        text, at = token = stream.pop()
        depth += (text in ("{", r"\begin")) - (text in ("}", r"\end"))
        if text in _RULES:
            if text == r"\cmidrule":
                stream.optional("(", ")")
            for _ in range(_RULES[text]):
                stream.optional()
                stream.argument()
        elif text == r"\multicolumn":
            count, _, inside = stream.word(), stream.argument(), stream.argument()
            span = min(int(count[:3]), _WIDEST_SPAN) if count.isdecimal() else 1
            cell += inside
        elif depth or text not in ("&", r"\\", r"\tabularnewline"):
            cell.append(token)
        else:
            rows[-1] += [
                as_excerpt(tokens, body.source, at).stripped() for tokens in [cell, *[[]] * (span - 1)]
            ]
            cell, span = [], 1
            if text != "&":
                rows.append([])
                if stream.pending and stream.pending[-1][0] == "[":
                    stream.optional()
    return [row for row in rows if any(cell.text for cell in row)]


def markdown_rows(table: Excerpt) -> Rows:
    """A bar inside dollars or brackets is a condition's, and ends no cell."""
    rows, start = Rows(), 0
    for line in table.text.split("\n"):
        if line.strip("|:- \t>"):
            first = start + len(line) - len(line.lstrip("> \t"))
            cells = _PIPE_CELL.finditer(table.text, first, start + len(line.rstrip()))
            rows.append([table.part(*cell.span()).stripped() for cell in cells])
        start += len(line) + 1
    return rows


def html_rows(table: Excerpt) -> Rows:
    rows: Rows = [[]]
    for found in _HTML_CELL.finditer(table.text):
        if found[1] is None:
            rows.append([])
        else:
            rows[-1].append(table.part(*found.span(1)).stripped())
    return [row for row in rows if row]
