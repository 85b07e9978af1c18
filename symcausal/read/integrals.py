"""Integrals over densities, respelled as the sums whose algebra they share."""

import re

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names

_SIGN = re.compile(r"∫|\bint(?=_[<{]|\s+[^\W_].*\bd\s?\w)")
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LIMITS = re.compile(rf"(?:\^({_GROUP}))?(?:_({_GROUP}|<[^<>]*>|[^\W\d_][0-9]*'*|\S))?(?:\^({_GROUP}|\S))?")
_WHOLE_LINE = re.compile(r"\{\s*-\s*∞\s*\}\{?\s*\+?\s*∞\s*\}?")
_PART = re.compile(
    r'"[^"]*"|(?P<measure>\bd\s*[FP](?:_\{[^{}]*\}|_\w+)?\s*\((?P<events>[^()|]*)(?:\|[^()]*)?\))'
    r"|(?P<differential>\bd\s*(?P<symbol>[^\W\d_](?:_?[0-9]+|_\{[0-9]+\})?'*)(?=d\w|[^\w(]|$))|\w+|\S"
)
_ADVICE = "write it like ∫ P(y|z) P(z) dz"


def with_sums(text: Excerpt, names: Names) -> Excerpt:
    """An integral reaches to its differential. One with none, like `∫_z`, reaches as far as a sum does."""
    signs = list(_SIGN.finditer(text.text)) if "∫" in text.text or "int" in text.text else []
    if len(signs) > limits.NESTING:
        raise InputError(f"more than {limits.NESTING} integrals", text.place())
    for sign in reversed(signs):
        if sign[0] == "∫" or not names.find("int"):
            text = _respelled(text, sign.start(), sign.end(), names)
    return text


def _respelled(text: Excerpt, start: int, end: int, names: Names) -> Excerpt:
    def copied(first: int, last: int) -> list[tuple[str, int]]:
        return list(zip(text.text[first:last], range(first, last), strict=True))

    bounds = _LIMITS.match(text.text, end)
    lower, upper = (bounds[2] or "", bounds[1] or bounds[3] or "") if bounds else ("", "")
    body = bounds.end() if bounds else end
    if not _WHOLE_LINE.fullmatch(lower + upper) and (upper or re.search(r"[^\w\s,'{}<>]|^\{?[0-9]", lower)):
        raise InputError("an integral here runs over every value", text.place(start, body), _ADVICE)
    before, depth = copied(0, start), 0
    for part in _PART.finditer(text.text, body):
        depth += (part[0] in "([{") - (part[0] in ")]}")
        if depth < 0 or (not depth and part[0] in "=≈|"):
            break
        if depth or not (part["measure"] or part["differential"]) or names.find(part[0]):
            continue
        group = "events" if part["measure"] else "symbol"
        weight = [(" P(", part.start()), *copied(part.start(group), part.end())] if part["measure"] else []
        integrand = copied(body, part.start()) if text.text[body : part.start()].strip() else None
        if integrand is None:
            raise InputError(
                "write the differential after what is integrated", text.place(*part.span()), _ADVICE
            )
        sum_ = [("{sum_<", start), *copied(*part.span(group)), (">(", start), *integrand, (")", part.start())]
        rest = copied(part.end(), len(text.text))
        return text.rewritten([*before, *sum_, *weight, ("} ", part.end() - 1), *rest])
    if not lower or upper:
        raise InputError("this integral has no differential", text.place(start, end), _ADVICE)
    return text.rewritten([*before, (" sum", start), *copied(end, len(text.text))])
