"""Formulas that Markdown authors type with no dollars, such as P(a|b) = P(a,b) / P(b)."""

import html
import re

from symcausal.base.source import Excerpt
from symcausal.syntax.tex import Tokens, tokens_of

TERM = r"(?<![^\W_])(?:[PpE]|Pr|Prob)(?:<sub>[^<>\n]{1,30}</sub>|_\w{1,9})?[(\[]"

_PIECE = re.compile(
    r"(?P<stop>[,;:.?!](?=[\s*_]|$)|[，。；：`]|<(?!/?su[bp]>)/?[a-zA-Z!][^<>]*>|\*\*+|\$\$)"
    r"|(?P<sign>[=≈≠∝≤≥]|!=|&[lg]e;)|(?P<open>[(\[{]|<su[bp]>)|(?P<close>[)\]}]|</su[bp]>)"
    r"|(?P<math>\$[^$]+\$|\\[a-zA-Z]+|&#?\w+;|[0-9]+(?:[.,][0-9]+)*|[_^]\w+|\.\.\.)"
    r"|(?P<word>[a-zA-ZÀ-ÖØ-öø-ɏ]{2,}(?:'[a-z]+)?|[\u0400-\u1cff\u2e80-\ud7ff]+)|\\?\S"
)
_HTML = re.compile(r"</?su[bp]>|&#?\w+;|\\[*|_\[\]]|\$|(?<=[0-9])%")
_SCRIPTS = {"<sub>": "_{", "<sup>": "^{", "</sub>": "}", "</sup>": "}", "$": " ", "%": r"\%"}
_FUNCTIONS = {"sum", "prod", "log", "ln", "exp"}
_OPERATORS = set("=≈≠∝≤≥<>+-−–*×·⋅/÷") | {r"\*", "!="}


def _is_word(piece: re.Match[str]) -> bool:
    """Whether it is prose. Letters directly before a bracket or a script are a name."""
    following = piece.string[piece.end() : piece.end() + 2]
    return (
        bool(piece["word"]) and piece[0] not in _FUNCTIONS and not following.startswith(("(", "[", "_", "<s"))
    )


def _clauses(line: str, is_row: bool) -> list[list[re.Match[str]]]:
    """The pieces outside brackets, with both brackets of each pair, between marks of punctuation."""
    clauses: list[list[re.Match[str]]] = [[]]
    depth = 0
    for piece in _PIECE.finditer(line):
        depth -= bool(piece["close"])
        if depth < 0 or (not depth and (piece["stop"] or (is_row and piece[0] == "|"))):
            clauses.append([])
            depth = 0
        elif not depth:
            clauses[-1].append(piece)
        depth += bool(piece["open"])
    return clauses


def plain_formulas(line: Excerpt, terms: re.Pattern[str], is_row: bool) -> list[tuple[int, int, Tokens]]:
    """The start, end and tokens of each relation with a term in it. Words inside one become \\text."""
    found = []
    for clause in _clauses(line.text, is_row):
        runs: list[list[re.Match[str]]] = [[]]
        for before, piece, after in zip([None, *clause], clause, [*clause[1:], None], strict=False):
            is_operand = any(other and other[0] in _OPERATORS for other in (before, after))
            if _is_word(piece) and not is_operand:
                runs.append([])
            else:
                runs[-1].append(piece)
        spans: list[list[int]] = []
        for run in filter(None, runs):
            start, end = run[0].start(), run[-1].end()
            has_term = terms.search(line.text, start, end + 1)
            if any(piece["sign"] for piece in run):
                spans.append([start, len(line.text) if run[-1]["open"] else end])
            elif spans and (has_term or (len(runs) == 2 and run[0]["math"])):
                spans[-1][1] = end  # as in "P(a) times P(b)", which must not be cut short
        for start, end in spans:
            text = line.text[start:end]
            if text[0] == text[-1] and text[0] in "*_":
                start, end = start + 1, end - 1
            outside = "".join(text.split("$")[::2])
            if terms.search(outside) or (
                text[0] in "=≈" and "$" not in text and not line.text[:start].strip()
            ):
                words = [piece.span() for piece in clause if start <= piece.start() < end and _is_word(piece)]
                found.append((start, end, _tokens(line, start, end, words)))
    return found


def _tokens(line: Excerpt, start: int, end: int, words: list[tuple[int, int]]) -> Tokens:
    tokens = Tokens()
    for first, last in [*words, (end, end)]:
        typed = line.part(start, first).replaced(
            _HTML, lambda found: _SCRIPTS.get(found[0], html.unescape(found[0].removeprefix("\\")))
        )
        tokens += tokens_of(typed)
        if last > first:
            at = line.offsets[first]
            tokens += [(r"\text", at), ("{", at), *tokens_of(line.part(first, last)), ("}", at)]
        start = last
    return tokens
