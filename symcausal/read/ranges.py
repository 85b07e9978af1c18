"""Sums that say what they run over: `z ∈ {0,1}`, `z=0` up to `1`, or the index of `z_i`."""

import re
from collections.abc import Sequence

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant
from symcausal.expr.values import numeral
from symcausal.read.events import split_marks
from symcausal.read.latex import BRACED

LONGEST_RANGE = 100

_SUM = re.compile(rf"Σ\s*(?:\^({BRACED})\s*)?_({BRACED})(?:\s*\^({BRACED}))?")
_RANGE = re.compile(r"\s*([^\W\d_][\w{}]*'*)\s*(?:∈(.*)|=\s*(-?\s*(?:[0-9]+|∞)(?:\s*,\s*[0-9]+)*))\s*")
_LISTED = re.compile(r"\s*[{(]?\s*(-?[0-9]+(?:\s*,\s*-?[0-9]+)+)\s*[})]?\s*")
_INDEXED = re.compile(r"(?<![\w\\])(?!Σ)([^\W\d_])_\{?([ijk])\b(?:(?<=\{.)\})?")
_ADVICE = "a sum runs over every value of a variable, as in sum_z"

Ranges = dict[str, tuple[Constant, ...]]


def with_whole_sums(text: Excerpt, names: Names, domains: Domains, ranges: Ranges) -> Excerpt:
    """`ranges` gains the values that a sum lists for a variable with none declared."""

    def whole(found: re.Match[str]) -> str | None:
        upper, lower = (found[1] or found[3] or "{}")[1:-1].strip(), found[2][1:-1]
        parts = re.split(r",(?=[^,∈{}]*∈)", lower) if lower.count("∈") > 1 else [lower]
        head, mark, values = lower.partition("∈")
        if len(parts) == 1 and mark and "," in head:
            parts = [f"{name}∈{values}" for name in head.split(",")]
        limits = [_RANGE.fullmatch(part) for part in parts]
        if not all(limits):
            return f" Σ_{{{lower}}}" if upper and _is_last_value(upper, names) and "=" not in lower else None
        try:
            for own in filter(None, limits):
                _require_whole(own, upper, names, domains, ranges)
        except InputError as error:
            raise error.at(text.place(*found.span())) from None
        return f" Σ_{{{','.join(own[1] for own in limits if own)}}}"

    return text.replaced(_SUM, whole) if "Σ" in text.text and re.search("[∈=^]", text.text) else text


def _is_last_value(upper: str, names: Names) -> bool:
    is_count = re.fullmatch(r"[KNnkMmJL](_\{?\w+\}?)?", upper) and not names.find(upper)
    return bool(is_count or re.fullmatch(r"\+?\s*∞|\|.*\|", upper))


def _require_whole(limit: re.Match[str], upper: str, names: Names, domains: Domains, ranges: Ranges) -> None:
    name, members, start = split_marks(limit[1])[0], limit[2], (limit[3] or "").replace(" ", "")
    if listed := _LISTED.fullmatch(members or start):
        values = tuple(numeral(own.strip()) for own in listed[1].split(","))
    elif members is not None:
        words = map(fold, re.findall(r"[^\W_]+", re.sub(r"_\{?(?=[0-9])", "", members)))
        if re.search(r"[-,]", members) or {fold(name), fold(name)[0], "ω", "r"}.isdisjoint(words):
            raise InputError(
                f"it isn't clear that {members.strip()} holds every value of {name}", advice=_ADVICE
            )
        return
    elif start in ("0", "1", "-∞") and _is_last_value(upper, names):
        return
    elif (
        re.fullmatch("[0-9]{1,9}", upper)
        and start[:10].isdigit()
        and 0 < int(upper) - int(start[:10]) < LONGEST_RANGE
    ):
        values = tuple(Constant(str(value)) for value in range(int(start[:10]), int(upper) + 1))
    else:
        raise InputError("this sum may leave out some values", advice=_ADVICE)
    variable = names.symbol(name).variable
    known = domains.of(variable) or ranges.setdefault(variable, values)
    if set(known) != set(values) or len(set(values)) < len(values):
        raise InputError(f"this sum doesn't run over just the values of {variable}", advice=_ADVICE)


def without_indices(text: Excerpt, names: Names, chain: Sequence[str]) -> Excerpt:
    """`sum_i P(y|z_i) P(z_i)` sums over z. Each index letter gives the variable another value."""
    if not _INDEXED.search(text.text):
        return text
    whole = " ".join([text.text, *chain])
    summed = set(re.findall(r"(?:Σ|sum)\s*_[{<]?\s*([ijk])\b", whole))
    stems = {found[1] for found in _INDEXED.finditer(whole)}
    if not summed or len(stems) > 1 or any(map(names.find, summed)):
        return text
    stem = stems.pop()
    if re.search(rf"(?<![\w\\]){stem}\b(?!\s*=)", whole):
        return text

    def value(index: str) -> str:
        return stem + "'" * "ijk".index(index)

    text = text.replaced(_INDEXED, lambda found: value(found[2]))
    every = r"(?:Σ|\bsum)\s*_(?:[{<]\s*([ijk])\s*(?:=\s*[01]\s*\}\s*\^\{\s*[A-Za-z∞]\s*)?[}>]|([ijk])\b)"
    return text.replaced(every, lambda found: f" Σ_{{{value(found[1] or found[2])}}}")
