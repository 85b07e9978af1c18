"""Equations and values that are assumed for every index, at the places that a chain names.

A counterexample has finitely many places. It counts only if it can be continued to all the others: by
copying one place, or by a recurrence that can always be solved for its newest variable.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, permutations

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.elaborate.chains.elaboration import Elaboration, IndependenceReading
from symcausal.elaborate.chains.sides import ReadSide, Written
from symcausal.elaborate.context import Context, Index, Scope
from symcausal.expr.assumptions import Comparison, Relation, UnitRelation
from symcausal.expr.denominators import denominators
from symcausal.expr.domains import Domains
from symcausal.expr.names import fold
from symcausal.expr.nodes import Expectation, Expr, Number, Outcome, Quantity, variables_in
from symcausal.kernel.setting import Setting
from symcausal.prover.relevance import names_in
from symcausal.syntax.spelling import scripted

Relations = list[Relation | UnitRelation]


@dataclass(frozen=True, eq=False)
class Assumed:
    """An assumption as it was written, to be read again at other places. An independence has no `signs`."""

    sides: Sequence[Written | InputError]
    context: Context
    signs: Sequence[Comparison] = ()
    is_unit: bool = False

    @cached_property
    def read(self) -> Elaboration:
        if not self.signs:
            return IndependenceReading(self.sides, self.context)
        return Elaboration(self.sides, self.context, Scope(in_mean=self.is_unit))

    def at(self, indices: Mapping[str, Index]) -> Relations:
        scope = Scope(indices=indices, in_mean=self.is_unit)
        read = Elaboration(self.sides, self.context, scope) if indices else self.read
        pairs = zip(pairwise(read.expressions), self.signs, strict=True)
        return [(UnitRelation if self.is_unit else Relation)(a, sign, b) for (a, b), sign in pairs]

    @cached_property
    def places(self) -> dict[str, set[Index]]:
        """Of each family that has a free index."""
        free = self.context.indices - self.read.usage.bound
        found = {name: {p for p in each if p.letter in free} for name, each in _places(self.read).items()}
        return {name: each for name, each in found.items() if each}

    @cached_property
    def letters(self) -> list[str]:
        named = {place.letter for each in self.places.values() for place in each}
        return sorted(named | (self.context.indices & names_in(*_sides(self.read))))

    @cached_property
    def offsets(self) -> list[int]:
        return sorted({place.offset for each in self.places.values() for place in each}) or [0]

    @cached_property
    def is_regular(self) -> bool:
        """Whether it has one index, which only names single places."""
        has_lengths = any(isinstance(side, ReadSide) and side.notes.lengths for side in self.read.sides)
        is_number = not names_in(*_sides(self.read)).isdisjoint(self.letters)
        return len(self.letters) == 1 and not (self.read.known.ranges or has_lengths or is_number)

    @property
    def is_local(self) -> bool:
        return self.is_regular and len(self.offsets) == 1

    @cached_property
    def is_steady(self) -> bool:
        """Whether it compares a quantity with the same one a place earlier, so that a copy meets it."""
        is_short = self.is_regular and self.offsets[-1] - self.offsets[0] == 1
        if not is_short or self.signs not in (["="], ["<="], [">="]):
            return False
        with suppress(InputError):
            (now,), (later,) = self.at({}), self.at({self.letters[0]: Index(self.letters[0], 1)})
            return later.left == now.right or later.right == now.left
        return False

    def defines(self, domains: Domains) -> str | None:
        """The family whose newest member, or its mean, is set equal to a formula in other variables."""
        for relation in self.at({}) if self.is_regular and self.signs == ["="] else ():
            for side, other in permutations((relation.left, relation.right)):
                match side:
                    case Quantity(Outcome(name, ())) | Expectation(Quantity(Outcome(name, ())), (), ()):
                        newest = max(self.places.get(_family(name), [Index("?")]))
                        is_free = name not in variables_in(other) and not domains.of(name)
                        is_defined = all(isinstance(divisor, Number) for divisor, _ in denominators(other))
                        if is_free and is_defined and name.endswith(scripted("_", str(newest))):
                            return _family(name)
        return None

    def choices(self, places: Set[Index]) -> Iterator[dict[str, Index]]:
        """Values of its letters that reach the places, and for a recurrence all the places between."""
        if len(self.letters) > 1:
            every = permutations(sorted(places), len(self.letters))
            yield from (dict(zip(self.letters, each, strict=True)) for each in every)
            return
        for letter in sorted({place.letter for place in places}):
            named = sorted(place.offset for place in places if place.letter == letter)
            for offset in (
                named if len(self.offsets) == 1 else range(named[0] + self.is_steady, named[-1] + 1)
            ):
                if letter or offset >= self.offsets[-1] - self.offsets[0]:
                    yield {self.letters[0]: Index(letter, offset - self.offsets[-1])}


def with_instances(setting: Setting, found: Elaboration, assumed: Sequence[Assumed]) -> Setting:
    """The setting with its indexed relations and values at the chain's places."""
    linked = assumed if setting.graph else _linked(found, assumed)
    indexed = [each for each in linked if each.letters]
    families = {name for each in indexed for name in each.places}
    letters = found.context.indices | {""}

    def places_in(readings: Iterable[Elaboration]) -> set[Index]:
        every = (each for read in readings for name, each in read.places.items() if name in families)
        return {place for each in every for place in each if place.letter in letters}

    fixed = places_in(each.read for each in linked if not each.letters)
    places = fixed | places_in([found]) or places_in(each.read for each in indexed)
    is_partial = not _can_continue(indexed, places, setting) or not families.isdisjoint(found.known.ranges)
    if not any(each.signs for each in indexed):  # independencies are written out at a small length
        is_unwritten = bool(fixed) or (len(places) > 1 and not places_in([found]))
        is_partial = is_unwritten and not found.has_unmatched_index
    elif fixed and not all(each.signs for each in indexed):
        is_partial = True
    relations, variables = list(setting.relations), set(variables_in(*_sides(found)))
    for each in sorted((each for each in indexed if each.signs), key=lambda e: (e.is_local, e.is_steady)):
        choices = list(islice(each.choices(places), limits.RELATIONS_USED))
        is_partial |= len(choices) == limits.RELATIONS_USED
        for indices in choices:
            try:
                new = each.at(indices)
            except InputError:
                is_partial = True
                continue
            # A range that is cut elsewhere than the chain's would overlap its blocks.
            if not each.read.known.ranges or all(variables >= {*variables_in(r.left, r.right)} for r in new):
                relations += new
            if len(indices) == 1:
                places |= {place.plus(offset) for place in indices.values() for offset in each.offsets}
    domains = _with_values(setting.domains, found, places.union(*found.places.values()))
    unique = tuple(dict.fromkeys(relations))
    if (unique, domains, is_partial) == (setting.relations, setting.domains, False):
        return setting
    return replace(setting, relations=unique, domains=domains, is_partial=is_partial)


def _can_continue(indexed: Sequence[Assumed], places: Set[Index], setting: Setting) -> bool:
    """Whether a model of the assumptions at these places is part of one that meets them at every index."""
    wide = [each for each in indexed if not each.is_local]
    is_one_stretch = len({place.letter for place in places}) == 1
    if setting.graph or (wide and not (is_one_stretch and all(each.signs for each in indexed))):
        return False
    for each in (each for each in wide if not each.is_steady):
        family = each.defines(setting.domains)
        if not family or any(family in _families(other.read) for other in indexed if other is not each):
            return False
        if any(_family(name) == family for name in setting.domains.declared):
            return False
    return True


def _with_values(domains: Domains, found: Elaboration, places: Set[Index]) -> Domains:
    """The values that are declared for `X_t` are those of every member of its family."""
    declared, names = dict(domains.declared), found.context.names
    for name, values in domains.declared.items():
        stem, _, script = name.rpartition("_")
        for place in sorted(places) if script in found.context.indices else ():
            if member := names.find(stem + scripted("_", str(place))):
                declared.setdefault(member, values)
    return replace(domains, declared=declared)


def _linked(found: Elaboration, assumed: Sequence[Assumed]) -> list[Assumed]:
    """The assumptions that shared families and names link to the chain."""
    reached, pending = _families(found), {each: _families(each.read) for each in assumed}
    while near := [each for each, families in pending.items() if families & reached]:
        reached = reached.union(*map(pending.pop, near))
    return [each for each in assumed if each not in pending]


def _sides(read: Elaboration) -> list[Expr]:
    return [side.expr for side in read.sides if isinstance(side, ReadSide)]


def _places(read: Elaboration) -> dict[str, set[Index]]:
    """The single places of each family, and the ends of its ranges."""
    ends = {name: {end for span in spans for end in span} for name, spans in read.known.ranges.items()}
    return {name: read.places.get(name, set()) | ends.get(name, set()) for name in {*read.places, *ends}}


def _family(name: str) -> str:
    return fold(name.partition("_")[0])


def _families(read: Elaboration) -> set[str]:
    return {*map(_family, names_in(*_sides(read))), *read.places} - read.context.indices
