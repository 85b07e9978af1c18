"""Summing a form over values. Each move is an identity of finite sums."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import count

from symcausal.base.errors import Budget
from symcausal.graph.mixed import members, reach
from symcausal.kernel.comparisons import compare, greatest_solved, without_implied
from symcausal.kernel.forms import (
    INDICATORS,
    LABEL,
    VARIABLE,
    Applied,
    Atom,
    Comparison,
    Factor,
    Form,
    Frozen,
    Magnitude,
    Mechanism,
    Monomial,
    Polynomial,
    Same,
    Total,
    absorb,
    add,
    expand,
    freeze,
    is_zero,
    multiply,
    negate,
    outer_atoms,
    parts_of,
    power,
    same,
    single,
    thaw,
)
from symcausal.kernel.functions import apply, constant
from symcausal.kernel.labels import canonical_labels, size
from symcausal.kernel.values import ValueCodes

Holders = dict[int, set[Atom]]
_DIVIDED_DEGREE = 16  # partial fractions go one level deeper for each factor of a summand


class Algebra:
    """Forms over one graph. Nodes from `LABEL` up are outside the graph, and all confounded together."""

    def __init__(self, siblings: Sequence[int], values: ValueCodes, budget: Budget) -> None:
        self.values = values
        self.siblings = siblings
        self.budget = budget
        self._unused_labels = count(LABEL * LABEL, LABEL)

    def joint(self, events: Iterable[Mechanism]) -> Form:
        """The probability of mechanism events, as a product of independent factors."""
        outputs: dict[tuple[int, tuple[int, ...]], int] = {}
        agreements = []
        by_node: dict[int, list[Mechanism]] = {}
        for event in sorted(events):
            node, value, parents = event
            if (node, parents) in outputs:  # one mechanism, fed the same inputs, puts out one value
                agreements.append(same(outputs[node, parents], value))
            else:
                outputs[node, parents] = value
                by_node.setdefault(min(node, LABEL), []).append(event)
        self.budget.spend(len(outputs))
        groups = [by_node.pop(LABEL)] if LABEL in by_node else []
        confounded = 0
        for node, node_events in by_node.items():
            if self.siblings[node]:
                confounded |= 1 << node
            else:
                groups.append(node_events)
        while confounded:
            district = reach(self.siblings, confounded & -confounded, confounded)
            confounded ^= district
            groups.append([event for node in members(district) for event in by_node[node]])
        form = Form(1, {_factor(group): 1 for group in groups})
        return multiply([form, *agreements]) if agreements else form

    def substitute(self, monomial: Iterable[tuple[Atom, int]], values: Mapping[int, int]) -> Form:
        untouched: Monomial = {}
        changed = [Form(1, untouched)]
        for atom, exponent in monomial:
            if values.keys().isdisjoint(atom.values):
                untouched[atom] = exponent
            else:
                changed.append(power(self._substitute_in(atom, values), exponent, self.budget))
        return multiply(changed)

    def _substitute_in(self, atom: Atom, values: Mapping[int, int]) -> Form:
        new = values.get
        if isinstance(atom, Factor):
            return self.joint([(n, new(v, v), tuple([new(p, p) for p in ps])) for n, v, ps in atom.events])
        if isinstance(atom, Total):
            inner = {value: values[value] for value in atom.values if value in values}
            inner.update(self._fresh(atom.bound.intersection(inner.values())))
            return self.total(self.substitute(atom.body, inner), {inner.get(v, v) for v in atom.bound})
        if isinstance(atom, Same):
            return same(*(new(value, value) for value in atom.values))
        if isinstance(atom, Magnitude):
            return self.magnitude(values[min(atom.values)])
        return self.rebuilt(atom, lambda part: self.substituted(part, values))

    def substituted(self, form: Form, values: Mapping[int, int]) -> Form:
        return multiply((Form(form.coefficient, {}), self.substitute(form.monomial.items(), values)))

    def magnitude(self, value: int) -> Form:
        return constant(self.values.constants[value]) if value < 0 else single(Magnitude(frozenset([value])))

    def rebuilt(self, atom: Atom, change: Callable[[Form], Form]) -> Form:
        """The atom with the forms directly inside it changed."""
        if type(atom) is Factor:
            return single(atom)
        parts = [thaw(part) for part in parts_of(atom)]
        changed = [change(part) for part in parts]
        if changed == parts:
            return single(atom)
        if isinstance(atom, Total):
            return self.total(changed[0], atom.bound)
        if isinstance(atom, Applied):
            return apply(atom.name, changed, self.budget)
        if isinstance(atom, Comparison):
            difference = add((changed[0], Form(-atom.threshold, {})), self.budget)
            return compare(difference, atom.is_equality, self.values, self.budget)
        return add(changed, self.budget)

    def mapped(self, form: Form, change: Callable[[Atom], Form]) -> Form:
        """The form with each of its atoms changed."""
        self.budget.spend(len(form.monomial))
        powers = [power(change(atom), exponent, self.budget) for atom, exponent in form.monomial.items()]
        return multiply(powers if form.coefficient == 1 else [Form(form.coefficient, {}), *powers])

    def vanishes(self, form: Form) -> bool:
        """Whether the form is zero, also by partial fractions or by what indicators imply."""
        if is_zero(form, self.budget):
            return True
        sums = (atom for atom in outer_atoms(form) if type(atom) is Total)
        if any(map(_division, sums)) and is_zero(self.mapped(form, self._in_partial_fractions), self.budget):
            return True
        if not any(type(atom) in INDICATORS for atom in outer_atoms(form)):
            return False
        pending = [add(expand(form, self.budget), self.budget, clear_denominators=True)]
        settled: list[Form] = []
        while pending:
            for term in expand(pending.pop(), self.budget):
                simpler = self._given_indicators(term, frozenset())
                (settled if simpler == term else pending).append(simpler)
        return is_zero(add(settled, self.budget), self.budget)

    def _in_partial_fractions(self, atom: Atom) -> Form:
        """With `p / (1 - p)` as `1 / (1 - p) - 1` under a sum, where no common denominator reaches it."""
        if type(atom) is Polynomial:
            return self.rebuilt(atom, lambda part: self.mapped(part, self._in_partial_fractions))
        if type(atom) is not Total or not (division := _division(atom)):
            return single(atom)
        divisor, leading = division
        rest = multiply((Form(1, dict(atom.body)), power(thaw(leading), -1, self.budget)))
        parts = [single(divisor), *(negate(thaw(term)) for term in divisor.terms - {leading})]
        sums = (self.total(multiply((rest, part)), atom.bound) for part in parts)
        return add([self.mapped(each, self._in_partial_fractions) for each in sums], self.budget)

    def _given_indicators(self, form: Form, bound: Set[int]) -> Form:
        """The monomial, with one thing that its indicators imply used in its other atoms."""
        indicators = [atom for atom in form.monomial if isinstance(atom, INDICATORS)]
        if not indicators:
            return form
        if (fewer := without_implied(form)) != form:
            return fewer
        for indicator in indicators:
            self.budget.spend(len(form.monomial) // 16)
            rest = new = Form(form.coefficient, {a: n for a, n in form.monomial.items() if a != indicator})
            if isinstance(indicator, Same):
                new = self.substituted(rest, {max(indicator.values): min(indicator.values)})
            elif indicator.is_equality and len(solved := greatest_solved(indicator, bound, self.budget)) == 1:
                new = self._with_value(rest, *solved[0])
            if new != rest:
                return multiply((single(indicator), new))
        return form

    def _with_value(self, form: Form, known: Atom, value: Form, in_sums: bool = False) -> Form:
        """The form with a value for an atom."""

        inside = partial(self._with_value, known=known, value=value, in_sums=in_sums)

        def change(atom: Atom) -> Form:
            if atom == known:
                return value
            if not isinstance(atom, Total):
                return self.rebuilt(atom, inside)
            if not in_sums or not known.values <= atom.values:
                return single(atom)
            renamed = self._fresh(atom.bound)  # so that it binds none of the value's symbols
            return self.total(inside(self.substitute(atom.body, renamed)), renamed.values())

        return self.mapped(form, change)

    def _fresh(self, values: Iterable[int]) -> dict[int, int]:
        return {value: next(self._unused_labels) | value & VARIABLE for value in values}

    def total(self, form: Form, values: Iterable[int]) -> Form:
        """The form summed over every setting of the values."""
        bound = set(values)
        if not bound or not form.coefficient:
            return form
        terms = expand(form, self.budget, bound)
        if terms != [form]:
            return add([self.total(term, bound) for term in terms], self.budget)
        self.budget.spend(len(form.monomial))
        coefficient, monomial = form
        touched = [(atom, n) for atom, n in monomial.items() if n > 0 and not bound.isdisjoint(atom.values)]
        for atom, _ in touched:
            if type(atom) is Same:  # only one value of the bound symbol counts
                gone = max(bound & atom.values)
                (kept,) = atom.values - {gone}
                rest = self.substitute(monomial.items(), {gone: kept})
                return self.total(multiply((Form(coefficient, {}), rest)), bound - {gone})
        if any(type(atom) is Comparison for atom, _ in touched):
            simpler = self._given_indicators(form, bound)
            if simpler != form:
                return self.total(simpler, bound)
        inner = {atom: exponent for atom, exponent in touched if type(atom) is Total}
        if inner:
            return self.total(self._inline(form, inner, bound), bound)
        options = self._exchanges(form, [atom for atom, _ in touched], bound)
        if not options:
            return self._reduce(Form(coefficient, dict(monomial)), bound)
        sums = (self._reduce(option, bound) for option in options)
        return min(sums, key=lambda option: (sum(map(size, option.monomial)), hash(freeze(option))))

    def _exchanges(self, form: Form, atoms: Iterable[Atom], bound: Set[int]) -> list[Form]:
        """Beside `I(f(a)=f(b))`, the monomial in `f(a)` alone and in `f(b)` alone. One may cancel."""
        found = []
        for atom in atoms:
            if type(atom) is Comparison and atom.is_equality:
                rest = Form(form.coefficient, {a: n for a, n in form.monomial.items() if a != atom})
                for solved in greatest_solved(atom, bound, self.budget):
                    new = multiply((single(atom), self._with_value(rest, *solved, in_sums=True)))
                    summed = (a for a, n in new.monomial.items() if n > 0 and not bound.isdisjoint(a.values))
                    found += [] if any(isinstance(a, Total | Polynomial | Same) for a in summed) else [new]
        return found

    def _inline(self, form: Form, totals: Mapping[Total, int], bound: set[int]) -> Form:
        """Open inner sums, adding what they bind to `bound` under labels that nothing else uses."""
        rest = {atom: exponent for atom, exponent in form.monomial.items() if atom not in totals}
        used = bound.union(*(atom.values for atom in form.monomial))
        parts = [Form(form.coefficient, rest)]
        for total, exponent in totals.items():
            for _ in range(exponent):
                renamed = self._fresh(total.bound & used)
                parts.append(self.substitute(total.body, renamed))
                opened = [renamed.get(value, value) for value in total.bound]
                bound.update(opened)
                used.update(opened)
        return multiply(parts)

    def _reduce(self, form: Form, bound: set[int]) -> Form:
        """Sum a monomial with no sum, polynomial or `Same` of bound values in its numerator. Changes it."""
        monomial = form.monomial
        holders: Holders = {value: set() for value in bound}
        pending = sorted(bound)

        def times(atoms: Iterable[tuple[Atom, int]]) -> None:
            for atom, exponent in atoms:
                absorb(monomial, ((atom, exponent),))
                for value in atom.values:
                    if value in holders:
                        (holders[value].add if atom in monomial else holders[value].discard)(atom)
                        pending.append(value)

        for atom in monomial:
            for value in bound & atom.values:
                holders[value].add(atom)
        while pending:
            alone = {atom for value in pending if len(holders.get(value, ())) == 1 for atom in holders[value]}
            pending.clear()
            for atom in alone:
                if type(atom) is Factor and monomial.get(atom) == 1:
                    events = _drop_unused_events(atom, holders)
                    if len(events) < len(atom.events):
                        times([(atom, -1), *self.joint(events).monomial.items()])
            if pending:
                continue
            for denominator in [atom for atom, n in monomial.items() if n < 0 and type(atom) is Total]:
                part = self._part_equal_to(denominator, monomial, holders)
                if part is not None:
                    times([*((atom, -exponent) for atom, exponent in part[0].items()), (denominator, 1)])
                    for value in part[1]:
                        del holders[value]
        return self._bind_parts(form, holders)

    def _part_equal_to(
        self, denominator: Total, monomial: Monomial, holders: Holders
    ) -> tuple[Monomial, set[int]] | None:
        """A part of the sum that, with the denominator's own values held fixed, is that denominator."""
        if monomial.get(denominator, 0) >= 0 or holders.keys().isdisjoint(denominator.values):
            return None
        variable = min(denominator.bound) & VARIABLE
        self.budget.spend(len(holders) // 16)
        for start in [value for value in holders if value & VARIABLE == variable]:
            if start not in denominator.values:
                part, bound = _connected(start, monomial, holders, denominator.values, len(denominator.body))
                self.budget.spend(len(part) // 8)
                if len(part) == len(denominator.body) and self._bind(part, bound) == single(denominator):
                    return part, bound
        return None

    def _bind_parts(self, form: Form, holders: Holders) -> Form:
        outside = {atom: n for atom, n in form.monomial.items() if holders.keys().isdisjoint(atom.values)}
        parts = [Form(form.coefficient, outside)]
        done: set[int] = set()
        for value in holders:
            if value not in done:
                part, bound = _connected(value, form.monomial, holders, frozenset(), len(form.monomial))
                done |= bound
                parts.append(self._bind(part, bound))
        return multiply(parts)

    def _bind(self, part: Monomial, bound: set[int]) -> Form:
        free = frozenset().union(*(atom.values for atom in part)) - bound
        labels = canonical_labels(part, bound, free, self.budget)
        body = self.substitute(part.items(), {old: new for old, new in labels.items() if old != new})
        total = Total(free, frozenset(labels.values()), frozenset(body.monomial.items()))
        return Form(body.coefficient, {total: 1})


def _division(total: Total) -> tuple[Polynomial, Frozen] | None:
    """A polynomial denominator of the summand, and its leading term, if that divides the numerator.

    That is its larger term, or the other where the larger is a denominator too. So dividing comes to an end.
    """
    body = dict(total.body)
    divisors = [atom for atom, exponent in body.items() if exponent < 0 and type(atom) is Polynomial]
    if len(divisors) != 1 or len(divisors[0].terms) != 2 or sum(map(abs, body.values())) > _DIVIDED_DEGREE:
        return None
    terms = divisors[0].terms
    if not all(type(atom) is Factor and exponent == 1 for term, _ in terms for atom, exponent in term):
        return None
    sizes = {sum(size(atom) for atom, _ in term[0]): term for term in terms}
    if len(sizes) < 2:
        return None
    is_below = any(body.get(atom, 0) < 0 for atom, _ in sizes[max(sizes)][0])
    leading = sizes[min(sizes) if is_below else max(sizes)]
    is_ending = not is_below or len(sizes[max(sizes)][0]) == 1
    divides = all(body.get(atom, 0) > 0 for atom, _ in leading[0])
    return (divisors[0], leading) if is_ending and divides else None


def _factor(events: list[Mechanism]) -> Factor:
    values = set()
    for _, value, parents in events:
        values.add(value)
        values.update(parents)
    return Factor(frozenset(values), frozenset(events))


def _drop_unused_events(factor: Factor, holders: Holders) -> list[Mechanism]:
    """The factor's events, less those whose value is bound and occurs nowhere else: each sums to 1.

    The values of the dropped events are bound no longer, and leave `holders`.
    """
    uses = dict.fromkeys(factor.values, 0)
    for _, value, parents in factor.events:
        for used in (value, *parents):
            uses[used] += 1
    kept = []
    for event in sorted(factor.events, reverse=True):
        _, value, parents = event
        if uses[value] == 1 and len(holders.get(value, ())) == 1:
            del holders[value]
            for parent in parents:
                uses[parent] -= 1
        else:
            kept.append(event)
    return kept


def _connected(
    start: int, monomial: Monomial, holders: Holders, fixed: frozenset[int], most: int
) -> tuple[Monomial, set[int]]:
    """The atoms and bound values linked to `start`. The search stops once it has more than `most` atoms."""
    part: Monomial = {}
    bound = {start}
    pending = [start]
    while pending and len(part) <= most:
        for atom in holders[pending.pop()]:
            if atom not in part:
                part[atom] = monomial[atom]
                linked = [v for v in atom.values if v in holders and v not in bound and v not in fixed]
                bound.update(linked)
                pending += linked
    return part, bound
