"""A worksheet's physical lines, joined into statements."""

from collections.abc import Sequence
from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt
from symcausal.read.comments import doubtful_percent, without_comments
from symcausal.read.labels import skip_labels, without_remarks
from symcausal.read.statement import Statement
from symcausal.syntax.heads import has_independence, has_term, starts_term
from symcausal.syntax.rows import ARROWS, ends_open, starts_open

_KEYWORDS = {
    "dag": "graph",
    "assumption": "assume",
    "assumptions": "assume",
    "constants": "constant",
    "functions": "function",
    "indices": "index",
}


def read_statements(whole: Excerpt, in_model: bool = False) -> list[Statement]:
    nodes = cast(list[Node], parse("worksheet", "worksheet", whole, "worksheet").children)
    lines = [_line(node, whole) for node in nodes]
    lines = list(map(without_remarks, without_comments(lines) if "%" in whole.text else lines))
    lines = [line for line in lines if line.keyword or line.text.text or line.reason]
    _mark_mechanisms([line for line in lines if not line.keyword], in_model)
    for above, line in zip([None, *lines], lines, strict=False):
        if not line.keyword and line.has_relation:
            skip_labels(line, is_continued=bool(above and _carries_on(line, above)))
    statements: list[Statement] = []
    for position, line in enumerate(lines):
        last, below = statements[-1] if statements else None, lines[position + 1 : position + 2]
        is_graph = not line.keyword and _is_graph(line)
        if last and last.keyword == "graph" and _extends_graph(last, line, is_graph):
            start, end = (
                offset - whole.offsets[0] for offset in (last.text.offsets[0], line.text.offsets[-1])
            )
            last.text = whole.part(start, end)
        elif is_graph:
            statements.append(Statement("graph", line.text))
        elif last and not line.keyword and not line.text.text and last.reason is None:
            last.reason = line.reason
        elif last and _extends(last, line, lines[position - 1], below):
            last.text, last.reason = last.text.joined(line.text), line.reason or last.reason
            error = doubtful_percent(last, last.percent) if last.percent else line.error
            last.percent, last.error = line.percent, last.error or error
            last.doubt = last.doubt or line.doubt
        elif not _is_prose(line, last is None, bool(below and below[0].continues_chain)):
            statements.append(line)
    return statements


def _line(node: Node, whole: Excerpt) -> Statement:
    tokens = {token.type: token for token in cast(list[Token], node.children)}
    first = cast(Token, node.children[0])
    start = (first.end_pos if first.type == "KEYWORD" else first.start_pos) or 0
    text, reason = tokens.get("TEXT"), tokens.get("REASON")
    keyword = tokens["KEYWORD"].lower().replace(":", "").strip() if "KEYWORD" in tokens else ""
    return Statement(
        _KEYWORDS.get(keyword, keyword),
        whole.part(text.start_pos or 0, text.end_pos).stripped() if text else whole.part(start, start),
        _reason(whole.part(reason.start_pos or 0, reason.end_pos).stripped()) if reason else None,
    )


def _reason(text: Excerpt) -> Excerpt:
    """What follows `by`, in brackets or not."""
    if text.text[0] not in "([":
        return text.part(3)
    return text.part(4, len(text.text) - (text.text[-1] in ")]"))


def _mark_mechanisms(lines: Sequence[Statement], in_model: bool) -> None:
    named = [
        line
        for line in lines
        if len(line.lexemes) > 2 and not has_term(line.lexemes) and line.lexemes[0].type == "NAME"
    ]
    if named := [line for line in named if any(lexeme.type == "RELATION" for lexeme in line.lexemes[:6])]:
        from symcausal.formats.models.mechanism import mechanisms_among  # most worksheets have none

        firsts = [line.text.part(0, len(line.text.text.partition(";")[0])) for line in named]
        for line, is_mechanism in zip(named, mechanisms_among(firsts, in_model), strict=True):
            line.keyword, line.is_mechanism = "let" if is_mechanism else "", is_mechanism


def _is_graph(line: Statement) -> bool:
    has_arrow = any(lexeme.text in ARROWS for lexeme in line.lexemes)
    words = line.text.text.lower().split()
    is_missing = words[:1] == ["missing"] and words[-2:-1] == ["by"]
    is_role = len(words) > 1 and words[0] in ("latent", "selected")
    return (has_arrow or is_role or is_missing) and not has_term(line.lexemes)


def _is_prose(line: Statement, is_first: bool, starts_chain: bool) -> bool:
    """Whether a line is a title or a sentence.

    One that has a relation, or starts like an expression, never is.
    """
    lexemes = line.lexemes
    if line.keyword or starts_chain or not lexemes or line.has_relation or line.is_independence:
        return False
    words = [lexeme.type in ("NAME", "AND", "OR", "NOT") and not lexeme.font for lexeme in lexemes]
    if is_first and not has_term(lexemes) and not any(lexeme.type == "BAR" for lexeme in lexemes):
        return "\\" not in line.text.text
    is_sentence = (
        words[:2] == [True, True] and len(lexemes[0].text) + len(lexemes[1].text) > 3 and lexemes[1].space
    )
    is_heading = (
        words[0] and len(lexemes[0].text) > 2 and lexemes[-1].text in (":", ".") and not has_term(lexemes)
    )
    is_numbered = words[0] and len(lexemes[0].text) > 3 and len(lexemes) == 2 and lexemes[1].type == "NUMBER"
    return bool(is_sentence and not starts_term(lexemes, 0)) or is_heading or is_numbered


def _indentation(line: Statement) -> int:
    written = line.text.place().source_line
    return len(written) - len(written.lstrip())


def _starts_open(line: Statement) -> bool:
    return starts_open(line.lexemes) or (bool(line.lexemes) and line.lexemes[0].type in ("BAR", "COMMA"))


def _is_unclosed(line: Statement) -> bool:
    text = line.text.text
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _carries_on(line: Statement, above: Statement) -> bool:
    """Whether the line starts with an operator, indented under a claim that is no bullet."""
    if above.keyword or above.reason or not _starts_open(line):
        return False
    previous = above.text.place()
    is_below = line.text.place().line == previous.line + 1 and _indentation(line) > _indentation(above)
    return is_below and has_term(above.lexemes) and not previous.source_line.lstrip().startswith(("- ", "* "))


def _extends_graph(graph: Statement, line: Statement, has_edges: bool) -> bool:
    if _is_unclosed(graph):
        return line.keyword in ("", "graph")
    if line.keyword or has_edges:
        return has_edges
    is_mathematics = line.has_relation or has_term(line.lexemes) or line.is_independence
    return (line.text.place().column > 1 or not graph.text.text) and not is_mathematics


def _extends(last: Statement, line: Statement, above: Statement, below: list[Statement]) -> bool:
    """Whether the line is the rest of the last statement. Where that is unclear, the line gets an error."""
    if line.keyword or line.continues_chain or not line.text.text or last.keyword not in ("", "let"):
        return False
    place = line.text.place()
    if place.line > above.text.place().line + 1 or has_independence(line.lexemes):
        return False
    end = above.lexemes[-1] if above.lexemes else None
    if end and (
        end.type in ("RELATION", "BAR", "OPEN", "SIGN", "TIMES") or above.text.text.endswith((",", "*"))
    ):
        return True
    if line.has_relation:
        return _carries_on(line, above)
    if _starts_open(line) or _is_unclosed(last) or (end and ends_open(above.lexemes)):
        return True
    if (
        _indentation(line) <= _indentation(above)
        or last.reason
        or last.is_independence
        or _is_prose(line, False, False)
    ):
        return False
    if below and below[0].continues_chain:
        advice = "end the line above with * to continue it, or leave an empty line to start afresh"
        last.error = InputError(
            "this line could continue the one above, or start a derivation", place, advice
        )
    return True
