"""The words after `by`: the rules that they cite, and the independencies that they state."""

import re

from symcausal.base.parsing import Unparsable
from symcausal.base.source import Excerpt
from symcausal.checker.claims import Reason
from symcausal.expr.names import Names
from symcausal.read.independence import SIGN, read_claim
from symcausal.rules.catalog import citation_spans, citations

_BETWEEN_PARTS = re.compile(
    r"[;:]|\s(and(?! out of)|then|plus|with|using|since|because|as|by|from)\s", re.IGNORECASE
)
_MOST_WORDS_AROUND = 8
_GIVEN_AN_INTERVENTION = re.compile(rf"({SIGN.pattern})[^;:|]*\|[\w\s,]*\bdo\s*\(")
_LISTED = r",? and |, ?"
_SET = rf"(\w+(?:(?:{_LISTED})\w+){{0,20}})"
_SEPARATED = r"(?:(?:conditionally |marginally )?independent|d-separated)"
IN_WORDS = re.compile(
    rf"\b(?:(\w+) and (\w+) are {_SEPARATED}|(\w+) is {_SEPARATED} (?:of|from) {_SET})"
    rf"(?:,? (?:given|conditional on|by) {_SET})?(?=\s*(?:[.;)]|$))"
)


def read_reason(text: Excerpt, names: Names) -> Reason:
    written, text = text.text.strip(), with_signs(text, names)
    if _GIVEN_AN_INTERVENTION.search(text.text):  # it doesn't say which graph is meant
        return Reason(written, (), ())
    independencies = []
    breaks = list(_BETWEEN_PARTS.finditer(text.text))
    starts, ends = (
        [0, *(match.end() for match in breaks)],
        [*(match.start() for match in breaks), len(text.text)],
    )
    words = text.text
    for start, end in zip(starts, ends, strict=True):
        found = _statement(text.part(start, end))
        for first, last in found:
            try:
                claim, affirmed = read_claim(text.part(start + first, start + last), names)
            except Unparsable:
                continue
            if affirmed:
                independencies.append(claim)
                words = words[: start + first] + " " * (last - first) + words[start + last :]
            break
    return Reason(written, tuple(citations(words)), tuple(independencies))


def with_signs(text: Excerpt, names: Names) -> Excerpt:
    """Words like "A and B are independent given C" as `A _||_ B | C`, so that it is checked like one."""

    def statement(found: re.Match[str]) -> str | None:
        sets = [re.split(_LISTED, own) for own in found.groups() if own]
        if not all(_is_variable(name, names) for own in sets for name in own):
            return None
        first, second, *given = map(", ".join, sets)
        return " | ".join([f"{first} _||_ {second}", *given])

    return text.replaced(IN_WORDS, statement)


def _is_variable(word: str, names: Names) -> bool:
    return bool(
        names.has_twin(word) or names.find(word) or (names.is_open and re.fullmatch(r"[A-Z][0-9]*", word))
    )


def _statement(part: Excerpt) -> list[tuple[int, int]]:
    """The stretches around an independence sign that might be the statement, longest first."""
    sign = SIGN.search(part.text)
    if sign is None:
        return []
    # A rule's name is no variable, so the statement stops short of it.
    spans = [span for span in citation_spans(part.text) if span[1] - span[0] > 3]
    low = max((end for _, end, _ in spans if end <= sign.start()), default=0)
    high = min((start for start, _, _ in spans if start >= sign.end()), default=len(part.text))
    edges = [match.span() for match in re.finditer(r"[()]|[^\s,.()]+", part.text[low:high])]
    starts = [low + start for start, _ in edges if low + start <= sign.start()][:_MOST_WORDS_AROUND]
    ends = [low + end for _, end in reversed(edges) if low + end >= sign.end()][:_MOST_WORDS_AROUND]
    stretches = [
        (start, end) for start in starts for end in ends if _is_whole(part.text, start, end, low, high)
    ]
    return sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])


def _is_whole(text: str, start: int, end: int, low: int, high: int) -> bool:
    """Whether the stretch leaves out no part of a list of variables."""
    cuts_before = start > low and re.search(r"\w\s*,\s*$", text[low:start])
    return not cuts_before and not re.match(r"\s*(\||\\mid|given\b|,\s*\w)", text[end:high])
