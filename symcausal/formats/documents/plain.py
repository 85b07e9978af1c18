"""Formulas that Markdown authors type with no dollars, such as P(a|b) = P(a,b) / P(b)."""

import html
import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.syntax.tex import Tokens, tokens_of

TERM = r"(?<![^\W_])(?:[PpE]|Pr|Prob)(?:<sub>[^<>\n]{1,30}</sub>|_\w{1,9})?[(\[]"

_TERM = re.compile(TERM)
_NEXT_LINE = re.compile(r"\n[\s>]{0,200}+(=(?!=)|[-+*/×·≈]|)([^\n$]++)(?!\$)")
_PIECE = re.compile(
    r"(?P<factorial>(?<=[0-9)a-z])(?<![a-z]{2})!(?= *[=≈/×·]| *[-+*](?! ?[a-z]{3}|\*)| [0-9]+!| \())"
    r"|(?P<stop>[,;:.?!](?=[\s*_]|$)|[，。；：`]|<(?!/?su[bp]>)/?[a-zA-Z!][^<>]*>|\*\*+|\$\$)"
    r"|(?P<remark>(?<=\s)\((?:by |[^\W\d_]{4})[\w '’.-]{0,80}\))"
    r"|(?P<sign>[=≈≠∝≤≥]|(?<=[\s)\]])[<>](?![a-z/])|!=|&[lg]e;)|(?P<open>[(\[{]|<su[bp]>)|(?P<close>[)\]}]|</su[bp]>)"
    r"|(?P<math>\$[^$]+\$|\\[a-zA-Z]+|&#?\w+;|[0-9]+(?:[.,][0-9]+)*|[_^]\w+|\.\.\.)"
    r"|(?P<word>[a-zA-ZÀ-ÖØ-öø-ɏ]{2,}(?:'[a-z]+)?|[\u0400-\u1cff\u2e80-\ud7ff]+)|\\?\S"
)
_HTML = re.compile(r"</?su[bp]>|&#?\w+;|\\[*|_\[\]]|\$|(?<=[0-9])%")
_SCRIPTS = {"<sub>": "_{", "<sup>": "^{", "</sub>": "}", "</sup>": "}", "$": " ", "%": r"\%"}
_TIMES_X = r"(?<=[0-9)\]] )x(?= [0-9PE(])"
_VARIABLE_X = re.compile(rf"(?!{_TIMES_X})(?<![a-zA-Z])[xX](?![a-zA-Z])")
_SET_MINUS = r"(?<= )\\(?= +[\w(])"  # outside LaTeX a lone backslash is no space
_BEFORE_FACTORIAL = re.compile(r"(?:(?<![\w.,])(?:[0-9]{1,9}|[a-z])|(?<!\w)\([\w +-]{1,30}\))$")
_FRACTION_BAR = re.compile(r"\n +[-_—–]{3,}+ *+\n +[^\n$]++(?!\$)")
_STACKED = re.compile(r"[-_—–]{3}|[)\]] *+\n {4,}+[PpE][^\n=]*+(?:=|$)")
_FUNCTIONS = {"sum", "prod", "log", "ln", "exp"}
_OPERATORS = set("=≈≠∝≤≥<>+-−–*×·⋅/÷") | {r"\*", "!="}


def _is_word(piece: re.Match[str]) -> bool:
    """Whether it is prose. Letters directly before a bracket or a script are a name."""
    following = piece.string[piece.end() : piece.end() + 2]
    return bool(piece["remark"]) or (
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


def _spans(clause: list[re.Match[str]], text: str) -> list[tuple[int, int, bool]]:
    """The stretches that hold a relation, and whether no word interrupts each, as in "P(a) times P(b)"."""
    runs: list[list[re.Match[str]]] = [[]]
    for before, piece, after in zip([None, *clause], clause, [*clause[1:], None], strict=False):
        is_operand = any(other and other[0] in _OPERATORS for other in (before, after))
        is_article = piece[0] == "a" and before and _is_word(before)
        if (_is_word(piece) or is_article) and not is_operand:
            runs.append([])
        else:
            runs[-1].append(piece)
    spans: list[tuple[int, int, bool]] = []
    operand = None  # the start of a term or a number that is one word back
    for previous, run in pairwise([[], *runs]):
        if not run:
            operand = None
            continue
        start, end = run[0].start(), run[-1].end()
        has_term = _TERM.search(text, start, end + 1)
        if any(piece["sign"] for piece in run):
            end = len(text) if run[-1]["open"] else end
            spans.append((start, end, True) if operand is None else (operand, end, False))
        elif spans and (has_term or (previous and run[0]["math"])):
            spans[-1] = spans[-1][0], end, False
        is_taken = spans and spans[-1][1] >= end
        operand = start if not is_taken and (has_term or run[0][0].isdigit()) else None
    return spans


def plain_formulas(line: Excerpt, is_row: bool) -> Iterator[tuple[int, int, Tokens | InputError]]:
    """The start, end and tokens of each relation with a term in it. A word beside a sign becomes \\text."""
    line = line.replaced(r"(?m)^[ \t>#]+", lambda marks: " " * len(marks[0]))
    if not _VARIABLE_X.search(line.text):
        line = line.replaced(_TIMES_X, "*")
    line = line.replaced(_SET_MINUS, "∖")
    is_chain = False
    for clause in _clauses(line.text, is_row):
        words = [piece.span() for piece in clause if _is_word(piece)]
        for start, end, is_whole in _spans(clause, line.text):
            text = line.text[start:end]
            if text[0] == text[-1] and text[0] in "*_":
                start, end = start + 1, end - 1
            is_chain = bool(_TERM.search("".join(text.split("$")[::2]))) or (is_chain and text[0] in "=≈")
            if not is_chain:
                continue
            is_exclaimed = line.text[end : end + 1] == "!" and bool(_BEFORE_FACTORIAL.search(text))
            if is_exclaimed and ("!" in text or "^" in text):
                end, is_exclaimed = end + 1, False  # a factorial, as in e^-2 2^k / k!
            if doubt := _doubt(text, is_whole, is_exclaimed):
                yield start, end, InputError(doubt[0], line.place(start, end), doubt[1])
            else:
                inside = words[bisect(words, (start, 0)) : bisect(words, (end, 0))]
                yield start, end, _tokens(line, start, end, inside)


def _doubt(text: str, is_whole: bool, is_exclaimed: bool) -> tuple[str, str] | None:
    """Why the layout leaves a formula unclear, and how to mend it."""
    if not is_whole:
        return "words stand between the terms of this formula", "write it with signs alone"
    if is_exclaimed:
        return "the ! could be a factorial, or end the sentence", "put the formula between dollars"
    if _STACKED.search(text):
        return "this may be a fraction that is stacked over several lines", "write it with / or *"
    return None


def continued(text: str, end: int) -> int:
    """The end of the lines that go on with the one that ends at `end`. An item of a list doesn't."""
    if bar := _FRACTION_BAR.match(text, end):
        return bar.end()
    while found := _NEXT_LINE.match(text, end):
        pieces = [piece for clause in _clauses(found[2], False) for piece in clause]
        has_words = any(piece["sign"] or (piece["word"] and _is_word(piece)) for piece in pieces)
        is_joined = found[1] in ("=", "≈", "/", "×", "·") or text[end - 3 : end].rstrip()[-1:] in set("=+/×·")
        is_adjacent = found[1] or found[0].count("\n") == 1
        if not is_joined and (has_words or not is_adjacent or not _TERM.search(found[2])):
            break
        end = found.end()
    return end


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
