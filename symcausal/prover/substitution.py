"""The search for which atom to solve each assumed equation for, and where to substitute it."""

import heapq
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import count, islice, product

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import DividesByZero
from symcausal.kernel.elimination import Claim, Goal, Solution, ZeroForm
from symcausal.kernel.forms import (
    VARIABLE,
    Applied,
    Atom,
    Factor,
    Form,
    Frozen,
    Total,
    atoms_in,
    freeze,
    outer_atoms,
)
from symcausal.kernel.functions import EXP, LOG, is_slack
from symcausal.kernel.labels import size
from symcausal.kernel.theorem import Theorem


class Substitution:
    def __init__(self, claim: Claim, theorems: Sequence[Theorem]) -> None:
        self.claim = claim
        facts = []
        for theorem in theorems:
            with suppress(DividesByZero):
                facts.append(claim.fact(theorem))
        self.facts = _connected(claim.goal.form, facts, claim.sign == "=")
        self._solutions: dict[tuple[int, Atom], Solution | None] = {}
        self._instances: dict[tuple[int, tuple[int | None, ...]], Solution | None] = {}
        self._kept: list[Solution] = []  # whose identities are keys above

    def proof(self) -> Theorem | None:
        seen = {freeze(self.claim.goal.form)}
        for goal in self._goals(seen):
            if freeze(goal.form) not in seen:
                seen.add(freeze(goal.form))
                if theorem := self.claim.theorem(goal):
                    return theorem
        return None

    def _goals(self, seen: Container[Frozen]) -> Iterator[Goal]:
        """After one substitution; during elimination; then after several, going on from the smallest goal."""
        start, order = self.claim.goal, count()
        pending: list[tuple[int, int, Goal]] = []

        def queued(goals: Iterable[Goal]) -> Iterator[Goal]:
            for goal in goals:
                if freeze(goal.form) not in seen and (weight := _weight(goal.form)) <= most:
                    heapq.heappush(pending, (weight, next(order), goal))
                yield goal

        def further() -> Iterator[Goal]:
            while pending:
                yield from queued(self._successors(heapq.heappop(pending)[2], _names(start.form)))

        most = 2 * _weight(start.form) + 20
        for fact in (fact for fact in self.facts if fact.form.monomial == start.form.monomial):
            yield self.claim.shifted(start, fact, -Fraction(start.form.coefficient) / fact.form.coefficient)
        yield from queued(self._successors(start, None))
        if self.claim.sign != "=":  # a bound on a larger event needn't share an atom with the goal
            yield from (self.claim.shifted(start, fact, times) for fact in self.facts for times in (1, -1))
            yield from self._combinations(start)
        if len(self.facts) > 1:
            yield from self._eliminations()
        yield from islice(further(), limits.SUBSTITUTIONS_TRIED)

    def _combinations(self, goal: Goal) -> Iterator[Goal]:
        """With several of a few facts added or taken away, as the Fréchet bounds need."""
        for multiples in product((0, 1, -1), repeat=len(self.facts)) if 1 < len(self.facts) < 4 else ():
            if sum(map(abs, multiples)) > 1:
                shifts = (pair for pair in zip(self.facts, multiples, strict=True) if pair[1])
                yield reduce(lambda done, shift: self.claim.shifted(done, *shift), shifts, goal)

    def _successors(self, goal: Goal, names: set[int] | None) -> Iterator[Goal]:
        """With `names`, only substitutions that bring in no variable or function but these and the goal's."""
        sites, present = atoms_in(goal.form.monomial), _names(goal.form).union(names or ())
        for position, fact in enumerate(self.facts):
            for atom in (atom for atom in _unknowns(fact.form) if any(_may_hold(s, atom) for s in sites)):
                if (position, atom) not in self._solutions:
                    self._solutions[position, atom] = self.claim.solved(fact, atom)
                solution = self._solutions[position, atom]
                found = self._matches(solution, sites) if solution else []
                near = [instance for instance in found if _names(instance.form) <= present]
                choices = [found if names is None else near, *([one] for one in near[:4] if len(found) > 1)]
                for chosen in filter(None, choices):
                    charge(3 * len(sites))  # the goal is rebuilt and weighed
                    with suppress(DividesByZero):
                        yield self.claim.reduced_goal(goal, chosen)

    def _eliminations(self) -> Iterator[Goal]:
        """Gaussian elimination: solve each equation for its greatest atom, with the earlier ones put in."""
        solutions: list[Solution] = []
        goal = self.claim.goal
        for fact in self.facts:
            with suppress(DividesByZero):
                for earlier in solutions:
                    if found := self._matches(earlier, atoms_in(fact.form.monomial)):
                        fact = self.claim.reduced_fact(fact, found)
                options = (self.claim.solved(fact, atom) for atom in _unknowns(fact.form))
                if _weight(fact.form) <= limits.ELIMINATED_SIZE and (
                    solution := next(filter(None, options), None)
                ):
                    solutions.append(solution)
                    if found := self._matches(solution, atoms_in(goal.form.monomial)):
                        yield (goal := self.claim.reduced_goal(goal, found))

    def _matches(self, solution: Solution, sites: Sequence[Atom]) -> list[Solution]:
        """The instances of the solution whose atom is one of the sites, or may be a part of one."""
        self._kept.append(solution)
        pattern = solution.atom
        mentioned = pattern.values.union(*(atom.values for atom in solution.form.monomial))
        symbols = sorted(value for value in mentioned if value >= 0)
        everywhere = frozenset().union(*(site.values for site in sites))
        found: dict[int, Solution] = {}
        for site in (site for site in sites if _may_hold(site, pattern)):
            options = [self._options(symbol, pattern, site, everywhere) for symbol in symbols]
            for chosen in islice(product(*options), limits.INSTANCES_TRIED):
                if (id(solution), chosen) not in self._instances:
                    charge(len(symbols) + len(solution.form.monomial))
                    values = {old: new for old, new in zip(symbols, chosen, strict=True) if new is not None}
                    self._instances[id(solution), chosen] = None
                    with suppress(DividesByZero):
                        instance = self.claim.instance(solution, values, set(symbols) - values.keys())
                        self._instances[id(solution), chosen] = instance
                if instance := self._instances[id(solution), chosen]:
                    is_part = isinstance(site, Total) and site.bound & instance.atom.values
                    if instance.atom == site or (is_part and instance.atom.values <= _pool(site)):
                        found[id(instance)] = instance
        return list(found.values())

    def _options(self, symbol: int, pattern: Atom, site: Atom, everywhere: Set[int]) -> Sequence[int | None]:
        """Values that the symbol may stand for at a site. None is for summing over it."""

        def among(values: Iterable[int]) -> list[int]:
            return sorted(value for value in values if value & VARIABLE == symbol & VARIABLE)

        values = among(_pool(site))
        if symbol not in pattern.values:
            return among(_pool(site) | everywhere) or [symbol]
        if isinstance(pattern, Applied):
            return list(dict.fromkeys([*values, *among(self.claim.taken)[::-1]]))
        holders = [site]
        if isinstance(site, Total) and isinstance(pattern, Total):
            summed = {value & VARIABLE for value in pattern.bound}
            factors = (atom for atom, _ in site.body if isinstance(atom, Factor))
            holders += [atom for atom in factors if any(value & VARIABLE in summed for value in atom.values)]
        is_lacking = any(len(among(_pool(atom))) < len(among(pattern.values)) for atom in holders)
        return [*values, None] if is_lacking else values


def _pool(atom: Atom) -> frozenset[int]:
    return atom.values | atom.bound if isinstance(atom, Total) else atom.values


def _weight(form: Form) -> int:
    return sum(map(size, form.monomial))


def _names(form: Form) -> set[int]:
    """The variables and functions in a form."""
    atoms = atoms_in(form.monomial)
    functions = (-atom.name for atom in atoms if isinstance(atom, Applied) and not is_slack(atom))
    return {*functions, *(value & VARIABLE for atom in atoms for value in atom.values)}


def _connected(goal: Form, facts: Sequence[ZeroForm], is_equation: bool) -> list[ZeroForm]:
    """The facts that say something, less those that only define a function which occurs nowhere else."""
    uses = Counter(name for form in (goal, *(fact.form for fact in facts)) for name in _names(form))

    def is_definition(fact: ZeroForm) -> bool:
        values = frozenset().union(*(atom.values for atom in fact.form.monomial))
        symbols = {value for value in values if value >= 0}
        functions = [atom for atom in _unknowns(fact.form) if isinstance(atom, Applied)]
        lone = [
            f for f in functions if f.name not in (LOG, EXP) and uses[-f.name] == 1 and symbols <= f.values
        ]
        return is_equation and len(lone) == 1 and sum(atom.name == lone[0].name for atom in functions) == 1

    return [fact for fact in facts if fact.form.coefficient and not is_definition(fact)]


def _unknowns(form: Form) -> list[Atom]:
    """The atoms that an equation might be solved for, the greatest first."""
    atoms = set(outer_atoms(form))
    unknowns = (atom for atom in atoms if isinstance(atom, Factor | Total | Applied) and not is_slack(atom))
    return sorted(unknowns, key=lambda atom: (-size(atom), hash(atom)))


def _may_hold(site: Atom, pattern: Atom) -> bool:
    """Whether the site could be an instance of the pattern, a margin of one, or a sum over one."""
    if isinstance(pattern, Factor):
        nodes = {(node, len(inputs)) for node, _, inputs in pattern.events}
        return isinstance(site, Factor) and all(
            (node, len(inputs)) in nodes for node, _, inputs in site.events
        )
    if isinstance(pattern, Total):
        variables = {value & VARIABLE for value in pattern.bound}
        return isinstance(site, Total) and variables <= {value & VARIABLE for value in site.bound}
    return isinstance(site, Applied) and isinstance(pattern, Applied) and site.name == pattern.name
