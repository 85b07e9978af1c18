"""The search for which atom to solve each assumed equation for, and where to substitute it."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, product

from symcausal.base import limits
from symcausal.base.errors import DividesByZero
from symcausal.kernel.elimination import Claim, Fact, Goal, Solution
from symcausal.kernel.forms import VARIABLE, Applied, Atom, Factor, Form, Polynomial, Total, atoms_in, freeze
from symcausal.kernel.functions import is_slack
from symcausal.kernel.labels import size
from symcausal.kernel.theorem import Theorem


class Substitution:
    def __init__(self, claim: Claim, theorems: Sequence[Theorem]) -> None:
        self.claim = claim
        self.facts: list[Fact] = []
        for theorem in theorems:
            with suppress(DividesByZero):
                self.facts += [fact] if (fact := claim.fact(theorem)).form.coefficient else []
        self._solutions: dict[tuple[int, Atom], Solution | None] = {}
        self._instances: dict[tuple[int, tuple[int | None, ...]], Solution | None] = {}
        self._kept: list[Solution] = []  # whose identities are keys above

    def proof(self) -> Theorem | None:
        """Substitute one equation at a time, going on from the smallest goal. Eliminate after the first."""
        order, seen = count(), {freeze(self.claim.goal.form)}
        pending = [(0, next(order), self.claim.goal)]
        while pending and len(seen) <= limits.SUBSTITUTIONS_TRIED:
            earlier = heapq.heappop(pending)[2]
            for goal in self._successors(earlier):
                if freeze(goal.form) not in seen:
                    seen.add(freeze(goal.form))
                    if theorem := self.claim.theorem(goal):
                        return theorem
                    heapq.heappush(pending, (sum(map(size, goal.form.monomial)), next(order), goal))
            if earlier is self.claim.goal and len(self.facts) > 1 and (theorem := self._by_elimination()):
                return theorem
        return None

    def _successors(self, goal: Goal) -> Iterator[Goal]:
        sites = atoms_in(goal.form.monomial)
        for position, fact in enumerate(self.facts):
            for atom in _unknowns(fact.form):
                if not any(_may_hold(site, atom) for site in sites):
                    continue
                if (position, atom) not in self._solutions:
                    self._solutions[position, atom] = self.claim.solved(fact, atom)
                found = (
                    self._matches(solution, sites) if (solution := self._solutions[position, atom]) else []
                )
                for chosen in [found, *([one] for one in found[:4] if len(found) > 1)] if found else ():
                    with suppress(DividesByZero):
                        yield self.claim.reduced_goal(goal, chosen)
        if (
            self.claim.sign != "=" and goal is self.claim.goal
        ):  # a bound on a larger event needn't share an atom
            yield from (
                self.claim.shifted(goal, fact, multiple) for fact in self.facts for multiple in (1, -1)
            )

    def _by_elimination(self) -> Theorem | None:
        """Gaussian elimination: solve each equation for its greatest atom, with the earlier ones put in."""
        solutions: list[Solution] = []
        goal = self.claim.goal
        for fact in self.facts:
            with suppress(DividesByZero):
                for earlier in solutions:
                    if found := self._matches(earlier, atoms_in(fact.form.monomial)):
                        fact = self.claim.reduced_fact(fact, found)
                solution = next(
                    filter(None, (self.claim.solved(fact, a) for a in _unknowns(fact.form))), None
                )
                solutions += [solution] if solution else []
                if solution and (found := self._matches(solution, atoms_in(goal.form.monomial))):
                    goal = self.claim.reduced_goal(goal, found)
                    if theorem := self.claim.theorem(goal):
                        return theorem
        return None

    def _matches(self, solution: Solution, sites: Sequence[Atom]) -> list[Solution]:
        """The instances of the solution whose atom is one of the sites, or may be a part of one."""
        self._kept.append(solution)
        pattern = solution.atom
        mentioned = pattern.values.union(*(atom.values for atom in solution.form.monomial))
        symbols = sorted(value for value in mentioned if value >= 0)
        everywhere = frozenset().union(*(site.values for site in sites))
        found: dict[int, Solution] = {}
        for site in (site for site in sites if _may_hold(site, pattern)):
            pool = site.values | site.bound if isinstance(site, Total) else site.values
            options = [self._options(symbol, pattern, pool, everywhere) for symbol in symbols]
            for chosen in islice(product(*options), limits.INSTANCES_TRIED):
                if (id(solution), chosen) not in self._instances:
                    values = {old: new for old, new in zip(symbols, chosen, strict=True) if new is not None}
                    self._instances[id(solution), chosen] = None
                    with suppress(DividesByZero):
                        instance = self.claim.instance(solution, values, set(symbols) - values.keys())
                        self._instances[id(solution), chosen] = instance
                if instance := self._instances[id(solution), chosen]:
                    is_part = isinstance(site, Total) and site.bound & instance.atom.values
                    if instance.atom == site or (is_part and instance.atom.values <= pool):
                        found[id(instance)] = instance
        return list(found.values())

    def _options(
        self, symbol: int, pattern: Atom, pool: frozenset[int], everywhere: frozenset[int]
    ) -> list[int | None]:
        """Values that the symbol may stand for at a site. None is for summing over it."""
        variable = symbol & VARIABLE
        values = sorted(value for value in pool if value & VARIABLE == variable)
        if symbol not in pattern.values:
            return [
                *sorted({value for value in pool | everywhere if value & VARIABLE == variable} or {symbol})
            ]
        if isinstance(pattern, Applied):
            return [*dict.fromkeys([*values, *self.claim.algebra.values.explicit_beside(symbol)])]
        return [
            *values,
            *[None] * (len(values) < sum(value & VARIABLE == variable for value in pattern.values)),
        ]


def _unknowns(form: Form) -> list[Atom]:
    """The atoms that an equation might be solved for, the greatest first."""
    terms = [term for atom in form.monomial if isinstance(atom, Polynomial) for term, _ in atom.terms]
    atoms = {*form.monomial, *(atom for term in terms for atom, _ in term)}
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
