"""How some formulas use their names: as events, under a mean, with a world, as an index."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from symcausal.base.allowance import charge
from symcausal.elaborate.survey.atoms import (
    TWO_SETTINGS,
    UNIT_LETTERS,
    has_applied_capital,
    has_relation_or,
    is_capital,
    is_greek,
    stem,
    subscripts,
    world_items,
)
from symcausal.elaborate.survey.uses import Survey, Use
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Signed,
    atoms_in,
    descendants,
    numeral_of,
    plain_name,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact

Item = TypeVar("Item")
BERNOULLI = ("Ber", "Bern", "Bernoulli")


def _looked_through(uses: list[Item]) -> list[Item]:
    """Charge for a long list, since the caller looks at each of its uses."""
    if len(uses) > 16:
        charge(len(uses) / 16)
    return uses


class Usage:
    """The uses of names in some trees. Nothing is looked at until it is asked for."""

    def __init__(self, trees: Iterable[Notation] = (), parts: Iterable["Usage"] = ()) -> None:
        self.trees, self._parts = list(trees), list(parts)

    @cached_property
    def _survey(self) -> Survey:
        survey = Survey()
        for tree in self.trees:
            survey.visit(tree, "number")
        if len(survey.uses) > 100:  # the body of each nested sum is surveyed again
            charge(len(survey.uses))
        for part in self._parts:
            survey.extend(part._survey)
        return survey

    @property
    def uses(self) -> list[Use]:
        return _looked_through(self._survey.uses)

    @property
    def interventions(self) -> list[Notation]:
        """All that stands in a `do`."""
        return self._survey.interventions

    @property
    def heads(self) -> list[tuple[Atom, Bracket | None]]:
        """Of the probabilities, densities, means and big operators."""
        return _looked_through(self._survey.heads)

    @cached_property
    def head_names(self) -> frozenset[str]:
        return frozenset(head.text for head, _ in self.heads)

    @cached_property
    def has_marked_name(self) -> bool:
        """Whether a capital has a prime or a star, or anything is given a value. This needs no survey."""
        return any(part.has_marked_name for part in self._parts) or has_relation_or(
            self.trees, lambda atom: atom.marks and is_capital(atom)
        )

    @cached_property
    def _relations(self) -> list[tuple[Notation, str, Notation]]:
        nodes = (node for tree in self.trees for node in descendants(tree) if isinstance(node, Infix))
        return [
            triple
            for node in nodes
            if node.kind == "RELATION"
            for triple in zip(node.parts, node.signs, node.parts[1:], strict=False)
        ]

    @cached_property
    def subsets(self) -> frozenset[str | None]:
        """The names that are said to be subsets, as the I of `I ⊂ {1, ..., n}` is."""
        return frozenset(plain_name(left) for left, sign, _ in self._relations if sign == "subset")

    @cached_property
    def compared(self) -> frozenset[str]:
        """The capitals that stand beside a sign of inequality."""
        pairs = ((left, right) for left, sign, right in self._relations if sign in ("<", "<=", ">", ">="))
        return frozenset(
            stem(end) for pair in pairs for end in pair if isinstance(end, Atom) and is_capital(end)
        )

    @cached_property
    def laws(self) -> dict[str, str]:
        """The name of each variable's distribution, as `X ~ Bin(n, p)` gives it."""
        return {stem(name): law for name, law in self._distributions}

    @cached_property
    def distributed(self) -> frozenset[str]:
        """The spellings that are given a distribution."""
        return frozenset(compact(name) for name, _ in self._distributions)

    @property
    def _distributions(self) -> list[tuple[Atom, str]]:
        stated = ((left, atoms_in(right)) for left, sign, right in self._relations if sign == "sim")
        return [(name, law[0].text) for name, law in stated if isinstance(name, Atom) and law]

    @cached_property
    def many_valued(self) -> frozenset[str]:
        """The names that a value, a listed set or a distribution shows to be more than 0 or 1."""

        def is_wide(values: Notation) -> bool:
            items = split(values.body) if isinstance(values, Bracket) else [values]
            return any(numeral_of(item) not in (None, "0", "1") for item in items)

        sets = ((name, values) for name, sign, values in self._relations if sign == "in")
        return self._stems(lambda use: use.value and is_wide(use.value)).union(
            (stem(name) for name, values in sets if isinstance(name, Atom) and is_wide(values)),
            (name for name, law in self.laws.items() if law not in BERNOULLI),
        )

    @cached_property
    def by_stem(self) -> dict[str, list[Use]]:
        found = defaultdict(list)
        for use in self.uses:
            found[stem(use.atom)].append(use)
        return dict(found)

    def of(self, atom: Atom | str) -> list[Use]:
        return _looked_through(self.by_stem.get(atom.casefold() if isinstance(atom, str) else stem(atom), []))

    @cached_property
    def by_world_item(self) -> dict[str, list[Use]]:
        """The capitals that have each spelling where a world could stand, as `Y(a)` and `Y^a` have `a`."""
        found = defaultdict(list)
        for use in self.uses if self._parts or has_applied_capital(self.trees) else ():
            if (use.argument or use.atom.sups) and is_capital(use.atom):
                for item in world_items(use.atom, use.argument):
                    found[compact(item)].append(use)
        return dict(found)

    @cached_property
    def by_value(self) -> dict[str, list[Use]]:
        """The names that are set equal to each spelling."""
        found = defaultdict(list)
        for use in self.uses:
            if use.value:
                found[compact(use.value)].append(use)
        return dict(found)

    def _stems(self, test: Callable[[Use], object]) -> frozenset[str]:
        return frozenset(stem(use.atom) for use in self.uses if test(use))

    @cached_property
    def events(self) -> frozenset[str]:
        """The names that are events, or members of an independence."""
        return self._stems(lambda use: use.role in ("event", "member"))

    @cached_property
    def variables(self) -> frozenset[str]:
        """Those, and the names that are plainly random under a mean."""
        return self.events | self._stems(
            lambda use: (
                use.role == "mean"
                and (use.is_alone or (is_capital(use.atom) and not (use.argument or is_greek(use.atom))))
            )
        )

    @cached_property
    def owners(self) -> dict[str, set[str]]:
        """For each plain name after an equals sign, the stems that are set to it."""
        found: dict[str, set[str]] = {}
        for use in self.uses:
            if use.value and (name := plain_name(use.value)):
                found.setdefault(name, set()).add(stem(use.atom))
        return found

    @cached_property
    def with_zero(self) -> frozenset[str]:
        """The names that are set to 0, or are in a set that starts with it."""
        sets = (tree.parts for tree in self.trees if isinstance(tree, Infix) and tree.signs == ("in",))
        listed = (name for name, values in sets if atoms_in(values)[:1] and atoms_in(values)[0].text == "0")
        return self._stems(lambda use: use.value and numeral_of(use.value) == "0").union(
            stem(name) for name in listed if isinstance(name, Atom)
        )

    @cached_property
    def outside(self) -> frozenset[str]:
        """The spellings that stand as numbers outside every mean."""
        return frozenset(use.atom.text for use in self.uses if use.role == "number")

    @cached_property
    def noise(self) -> frozenset[str]:
        """The letters that end a sum as an error term does."""
        ends = (tree.parts[-1] for tree in self.trees if isinstance(tree, Signed) and tree.signs[-1] == "+")
        return frozenset(end.text for end in ends if isinstance(end, Atom)) & frozenset("εϵueηνvξ")

    @cached_property
    def bound(self) -> frozenset[str]:
        return frozenset(use.atom.text for use in self.uses if use.role == "bound")

    @cached_property
    def indices(self) -> frozenset[str]:
        """The letters that a subscript does arithmetic with, or that end a range."""
        scripts = (item for use in self.uses for item in subscripts(use.atom))
        counted = (item for item in scripts if isinstance(item, Signed) or len(split(item, "COLON")) > 1)
        return frozenset(atom.text for item in counted for atom in atoms_in(item) if atom.kind == "NAME")

    @cached_property
    def outcomes(self) -> frozenset[str]:
        """The names that are written like `Y(1)`, `Y^0`, `Y^{a=1}` or `Y_{1i}`, wherever they stand."""

        def has_world(use: Use) -> bool:
            items, below = (
                world_items(use.atom, use.argument),
                [compact(item) for item in subscripts(use.atom)],
            )
            if use.role in ("value", "bound") or (
                use.role == "number" and not (below and is_capital(use.atom))
            ):
                return False
            if any(isinstance(item, Infix) and item.signs == ("=",) for item in items):
                return is_capital(use.atom) and use.atom.text != "I"
            if (
                use.role == "mean"
                and is_capital(use.atom)
                and len(items) == 1
                and compact(items[0]) in TWO_SETTINGS
            ):
                raised = {compact(script) for other in self.of(use.atom) for script in other.atom.sups}
                return len(raised.intersection(TWO_SETTINGS)) > 1
            is_nested = len(items) == 2 and isinstance(items[1], Atom) and not items[1].is_bare
            if items and all(compact(item) in ("0", "1", "∞") for item in items[: 1 if is_nested else None]):
                return is_capital(use.atom) or (use.argument is not None and use.atom.text in "ydmz")
            return len(below) == 2 and below[0] in ("0", "1") and below[1] in UNIT_LETTERS

        def is_counted(name: str) -> bool:
            """`X^{(1)}` beside `X^{(2)}` is a sample."""
            sups = (ungrouped(script) for use in self.of(name) for script in use.atom.sups)
            if any(isinstance(each, Bracket) and compact(each) in ("(2)", "(i)", "(n)") for each in sups):
                return True
            below = {compact(item) for use in self.of(name) for item in subscripts(use.atom)[:1]}
            return "0" not in below and not any(world_items(use.atom, use.argument) for use in self.of(name))

        return frozenset(name for name in self._stems(has_world) if not is_counted(name))

    @cached_property
    def labelled(self) -> frozenset[str]:
        """The names with a subscript like that of `Y_{t=2}(0)`, which is then no world."""
        return self._stems(
            lambda use: (
                world_items(use.atom, use.argument)
                and stem(use.atom) in self.outcomes
                and any(isinstance(item, Infix) and item.signs == ("=",) for item in subscripts(use.atom))
            )
        )

    @cached_property
    def unit(self) -> str | None:
        """The index of `Y_i(1)` or `E[Y_i|D_i=1]`, which names a unit and is no part of a variable's name."""
        counts: Counter[str] = Counter()
        means = {use.term for use in self.uses if use.role == "mean"}
        for use in self.uses:
            if not any(_may_name_a_unit(script) for script in use.atom.subs):
                continue
            items = (
                world_items(use.atom, use.argument) if use.role != "number" and is_capital(use.atom) else []
            )
            has_world = bool(items) and compact(items[0]) not in ("c", "C", "2")
            if stem(use.atom) in self.outcomes or has_world or (use.is_condition and use.term in means):
                counts.update(item for item in map(plain_name, subscripts(use.atom)) if item in UNIT_LETTERS)
        return counts.most_common(1)[0][0] if counts else None

    @cached_property
    def alternatives(self) -> dict[str, str]:
        """The events that a law of total probability adds over, as in `P(e|ill) P(ill) + P(e|fit) P(fit)`.

        They are the values of one variable, which is named after them.
        """
        found: dict[str, str] = {}
        for node in self._survey.additions:
            if len(node.parts) > 1 and "-" not in node.signs:
                terms = [Usage([part]).uses for part in node.parts]
                counts = [Counter(compact(use.atom) for use in uses if use.role == "event") for uses in terms]
                shared = set.intersection(*map(set, counts))
                names = [name for count in counts for name in count if name not in shared]
                bare = {compact(use.atom) for uses in terms for use in uses if _is_alternative(use)}
                is_weighted = all(len(count) == len(shared) + 1 for count in counts) and all(
                    count[name] > 1 and name in bare for count, name in zip(counts, names, strict=False)
                )
                is_one_each = bool(shared) and all(len(count) == len(shared) + 1 for count in counts)
                if (
                    (is_weighted or (is_one_each and self._are_apart(names)))
                    and len(set(names)) == len(names)
                    and len({name.rstrip("'") for name in names}) > 1
                ):
                    variable = next((found[name] for name in names if name in found), "/".join(names))
                    found |= dict.fromkeys(names, variable)
        return found

    def _are_apart(self, names: list[str]) -> bool:
        """Whether events like `B_1` and `B_2` are numbered alike, and no term has two of them or a value."""
        uses = [use for use in self.of(names[0].partition("_")[0]) if compact(use.atom) in names]
        is_plain = all(use.atom.subs and not (use.value or use.is_negated) for use in uses)
        is_family = {compact(use.atom) for use in uses} == set(names)
        return is_plain and is_family and len({use.term for use in uses}) == len(uses)

    @cached_property
    def negated(self) -> frozenset[str]:
        """The spellings of the events that are written with a complement somewhere."""
        return frozenset(use.atom.text for use in self.uses if use.is_negated)


def _may_name_a_unit(script: Notation) -> bool:
    return type(script := ungrouped(script)) is not Atom or not set(UNIT_LETTERS).isdisjoint(script.text)


def _is_alternative(use: Use) -> bool:
    return use.is_condition and not (
        use.value or use.argument or use.is_negated or use.atom.accents or use.atom.sups
    )
