"""Which treatment `Y(1)` sets, as far as the declarations, the graph and the other formulas show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from symcausal.base.allowance import charge
from symcausal.elaborate.context import Context
from symcausal.elaborate.survey.atoms import applied, is_capital, stem, subscripts, world_items
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.survey.uses import Use
from symcausal.graph.mixed import MixedGraph
from symcausal.syntax.notation import Atom, Infix, numeral_of, plain_name
from symcausal.syntax.spelling import text_of

UNNAMED = "Treatment"
_STRONG = 20  # the votes of an independence or a switching equation, which say more than a condition does
_USUAL = ("a", "d", "t", "w", "x")  # for a treatment, the likeliest first


def unusualness(name: str) -> int:
    """Beside a D or an A, a T is mostly a time. Beside any of those, a W or an X is mostly a covariate."""
    return {"a": 0, "d": 0, "t": 1, "w": 2, "x": 2}.get(name.casefold(), 3)


def _is_set(use: Use) -> bool:
    return use.role in ("event", "member") and use.value is not None and numeral_of(use.value) in ("0", "1")


def _has_world(use: Use) -> bool:
    digits = (numeral_of(item) in ("0", "1") for item in subscripts(use.atom))
    return bool(world_items(use.atom, use.argument)) or any(digits)


@lru_cache(maxsize=256)
def owner_of(letter: str, usage: Usage) -> Atom | None:
    """The variable that a small letter is a value of: `A` for `a`, or `D` after `D=t`."""
    namesake = next((use.atom for use in usage.of(letter) if use.role in ("event", "member")), None)
    namesake = namesake or next(
        (use.atom for use in usage.of(letter) if is_capital(use.atom) and use.atom.is_bare), None
    )
    assigned = [use.atom for use in usage.uses if use.value and plain_name(use.value) == letter]
    if namesake and any(map(_is_set, usage.of(letter))):
        return namesake
    return (
        namesake
        if namesake and any(stem(atom) == stem(namesake) for atom in assigned)
        else next(iter(assigned), namesake)
    )


@lru_cache(maxsize=64)
def written_treatments(outcome: str, usage: Usage) -> list[tuple[Atom | None, ...]]:
    """For each way that the outcome's world is written, the variables that its letters name."""
    found: dict[object, tuple[Atom | None, ...]] = {}
    for use in usage.of(outcome):
        names: list[Atom | None] = []
        items = world_items(use.atom, use.argument) or [
            item for item in subscripts(use.atom) if isinstance(item, Infix) and outcome not in usage.labelled
        ]
        for item in items if use.role != "value" and (use.role != "number" or is_capital(use.atom)) else ():
            name = applied(item.parts[0] if isinstance(item, Infix) and item.signs == ("=",) else item)
            is_letter = name and not is_capital(name[0]) and not isinstance(item, Infix)
            if name and name[0].is_bare and not (is_letter or name[1] or isinstance(item, Infix)):
                name = name if stem(name[0]) in usage.events else None  # the B of Y^B may be a label
            names.append(name and (owner_of(name[0].text, usage) if is_letter else name[0]))
        if any(names):
            spelling = tuple(name and (text_of(name), name.font) for name in names)
            found.setdefault(spelling, tuple(names))
    return list(found.values())


@lru_cache(maxsize=64)
def votes(outcome: str, usage: Usage) -> Counter[str]:
    """How much each name is used like this outcome's treatment."""
    charge(len(usage.uses) / 2)
    terms = defaultdict(list)
    for use in usage.uses:
        terms[use.term].append(use)
    counts: Counter[str] = Counter()
    for uses in (uses for term, uses in terms.items() if term):
        mentions = [use for use in uses if stem(use.atom) == outcome and use.role != "value"]
        has_world = any(map(_has_world, mentions))
        for use in (use for use in uses if stem(use.atom) != outcome and not _has_world(use)):
            if use.role == "member" and not use.is_condition:
                is_across = any(other.is_opposite != use.is_opposite for other in mentions)
                counts[stem(use.atom)] += _STRONG * (has_world and is_across)
            elif _is_set(use):
                counts[stem(use.atom)] += 1 + bool(mentions) + 2 * has_world
    counts.update(dict.fromkeys(_switches(outcome, usage), _STRONG))
    counts.update(stem(name[0]) for item in usage.interventions if (name := applied(_variable_of(item))))
    return +counts


@lru_cache(maxsize=64)
def _switches(outcome: str, usage: Usage) -> list[str]:
    """The D of `D Y(1) + (1 - D) Y(0)`."""
    uses, found = usage.uses, []
    for at, use in enumerate(uses):
        if stem(use.atom) == outcome and use.role in ("number", "mean") and _has_world(use) and at > 2:
            first, before, second = uses[at - 3 : at]
            is_pair = stem(before.atom) == outcome and _has_world(before) and before.term == use.term
            is_same = (
                stem(first.atom) == stem(second.atom) != outcome and first.term == second.term == use.term
            )
            if is_pair and is_same and is_capital(first.atom) and not first.is_condition:
                found.append(stem(first.atom))
    return found


def is_rival(name: str, likeliest: str, outcome: str, usage: Usage, chain: Usage) -> bool:
    """Whether a second candidate is likely enough for a proof to rest on it."""
    name, likeliest = name.casefold(), likeliest.casefold()
    counts = votes(outcome, usage)
    if name in usage.outcomes or counts[name] >= _STRONG:
        return True
    if likeliest in chain.variables and unusualness(name) > unusualness(likeliest):
        return False
    return counts[likeliest] < _STRONG and (name in _USUAL or likeliest not in _USUAL)


def _variable_of(item: object) -> Atom:
    first = item.parts[0] if isinstance(item, Infix) else item
    return first if isinstance(first, Atom) else Atom("", "SYMBOL")


def candidates(outcome: str, chain: Usage, context: Context) -> list[Atom]:
    """The names that may be the outcome's one treatment, the likeliest first."""
    section, document = context.section or chain, context.document or chain
    if not context.is_document:
        counts = votes(outcome, chain) or votes(outcome, section)
        usage = chain if votes(outcome, chain) else section
        partners = [
            name
            for name in counts
            if any(use.role == "member" and not use.is_condition for use in usage.of(name))
        ]
        found = [usage.of(name)[0].atom for name in partners or counts if name not in section.outcomes]
        # Beside an uptake D(1), the outcome's Y(1) may set D or the instrument.
        uptakes = [name for name in sorted(usage.outcomes) if not unusualness(name) and unusualness(outcome)]
        return found + [usage.of(name)[0].atom for name in uptakes if found and partners]
    if len(switches := set(_switches(outcome, section))) == 1:
        return [section.of(min(switches))[0].atom]
    counts = votes(outcome, document) + votes(outcome, section) + votes(outcome, section)
    ranked = sorted(counts, key=lambda name: (-counts[name] * (1 + (name in _USUAL)), unusualness(name)))
    present = section.variables | set(_switches(outcome, section))
    ranked = [name for name in ranked if name in present] or ranked
    # An uptake B(z) is itself set in the outcome's world, and is no treatment of another uptake.
    uptakes = [
        name
        for name in sorted(document.outcomes)
        if any(map(_is_set, document.of(name))) or not unusualness(name)
    ]
    if outcome in uptakes:
        ranked = [name for name in ranked if name not in document.outcomes] or ranked
        if outcome not in _USUAL:
            ranked = [name for name in uptakes if name in _USUAL and name in section.variables] + ranked
    else:
        ranked = [name for name in uptakes if name in section.variables] + ranked
    return [document.of(name)[0].atom for name in dict.fromkeys(ranked)]


def causes_that_fit(
    graph: MixedGraph, outcome: str, named: Sequence[str], written: Sequence[str], mentioned: frozenset[str]
) -> list[str]:
    """The graph's candidates for a treatment that the subscript doesn't name, given those that look
    like one.
    """
    mask = graph.mask([outcome])
    causes = [
        name for name in graph.names_in(graph.ancestors(mask) & ~mask & ~graph.latent) if name not in named
    ]
    if exposures := [name for name in graph.notes.exposure if name in causes]:
        return exposures
    written = [name for name in written if name in causes]
    if not written:
        for usual in (_USUAL[:3], _USUAL[4:]):
            if found := [name for name in causes if name.casefold() in usual]:
                return found
    if len(written) != 1:
        return written or causes
    # Any other parent is a rival, unless it precedes the candidate or the text has another use for it.
    before = graph.names_in(graph.ancestors(graph.mask(written)))
    parents = graph.names_in(graph.parents[graph.index[outcome]])
    return written + [p for p in parents if p in causes and p not in before and p.casefold() not in mentioned]
