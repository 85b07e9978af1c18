"""The words after `by`: the rules that they cite, and the independencies that they state."""

import re

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.checker.claims import Reason
from symcausal.elaborate.context import Context
from symcausal.read.independence import claim_of, in_words, may_be_variable, written_claim
from symcausal.rules.catalog import citation_spans, citations
from symcausal.syntax.lexer import lex_text

_BETWEEN_PARTS = re.compile(
    r"[;:]|\s(and(?! out of)|then|plus|with|using|since|because|as|by|from|if)\s", re.I
)
_WORD = re.compile(r"[()]|[^\s,.()]+")
_MOST_WORDS_AROUND = 8


def read_reason(text: Excerpt, context: Context) -> Reason:
    written, independencies = text.text.strip(), []
    for start, end, statement in reversed(
        [*in_words(text, lambda word: may_be_variable(word, context.names))]
    ):
        text = text.part(0, start).joined(statement).joined(text.part(end))
    words = text.text
    breaks = list(_BETWEEN_PARTS.finditer(words))
    starts, ends = [0, *(match.end() for match in breaks)], [*(match.start() for match in breaks), len(words)]
    for start, end in zip(starts, ends, strict=True):
        for first, last in _statements(text.part(start, end)):
            try:
                claim, is_affirmed = claim_of(written_claim(text.part(start + first, start + last)), context)
            except InputError as error:
                if error.code == "which-graph":  # it doesn't say which graph is meant
                    return Reason(written)
                if context.is_document or error.code in ("syntax", "brackets", "unknown-command"):
                    continue  # an author's remark may mention anything
                raise
            if is_affirmed:
                independencies.append(claim)
                words = words[: start + first] + " " * (last - first) + words[start + last :]
            break
    return Reason(written, tuple(citations(words)), tuple(independencies))


def _statements(part: Excerpt) -> list[tuple[int, int]]:
    """The stretches around an independence sign that might be the statement, longest first."""
    if not any(sign in part.text for sign in "|\\⊥⫫⟂"):
        return []
    try:
        sign = next(lexeme for lexeme in lex_text(part) if lexeme.type == "PERP")
    except (InputError, StopIteration):
        return []
    at = list(part.offsets).index(sign.start)
    # A rule's name is no variable, so the statement stops short of it.
    spans = [
        span for span in citation_spans(part.text) if span[1] - span[0] > 3 and not span[0] <= at < span[1]
    ]
    low = max((end for _, end, _ in spans if end <= at), default=0)
    high = min((start for start, _, _ in spans if start > at), default=len(part.text))
    edges = [match.span() for match in _WORD.finditer(part.text, low, high)]
    starts = [start for start, _ in edges if start <= at][:_MOST_WORDS_AROUND]
    ends = [end for _, end in reversed(edges) if end > at][:_MOST_WORDS_AROUND]
    stretches = [
        (start, end)
        for start in starts
        for end in ends
        if _is_whole(part.text[low:start], part.text[end:high])
    ]
    return sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])


def _is_whole(before: str, after: str) -> bool:
    """Whether a stretch between these leaves out no part of a list of variables."""
    before, after = before.rstrip(), after.lstrip()
    is_cut_before = before.endswith(",") and before[:-1].rstrip()[-1:].isalnum()
    is_cut_after = after.startswith(("|", r"\mid", "given")) or (
        after[:1] == "," and after[1:].lstrip()[:1].isalnum()
    )
    return not (is_cut_before or is_cut_after)
