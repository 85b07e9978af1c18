"""Normal forms that also use declared domains."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from symcausal.expr.binding import substitute
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Events, Expr, Prob, Sum, Symbol
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.forms import (
    LABEL,
    VARIABLE,
    ZERO,
    Atom,
    Factor,
    Form,
    Mechanism,
    Total,
    add,
    multiply,
    negate,
    power,
    single,
)
from symcausal.kernel.functions import is_positive
from symcausal.kernel.normal import Normalizer, Reach


class Idle(NamedTuple):
    """An unconfounded variable's table ignores some of its parents, wherever others have these values."""

    variable: str
    parents: frozenset[str]
    context: Events


class GroundNormalizer(Normalizer):
    """Sums are written out, and each row sums to 1.

    The terms in `zeros`, which have no symbols, are 0. The free symbols of declared variables should have
    been replaced with explicit values.
    """

    def __init__(
        self,
        graph: MixedGraph | None,
        reach: Reach,
        domains: Domains,
        idle: Sequence[Idle] = (),
        zeros: Sequence[Prob] = (),
    ) -> None:
        super().__init__(graph, reach)
        self.domains, self.idle, self.zeros = domains, idle, zeros
        self.used: dict[str, None] = {}  # the variables whose declared values have mattered
        self._declared: dict[str, list[int]] = {}
        self._grounded: dict[Atom, Form] = {}

    def nonzero(self) -> set[Atom]:
        """What positivity keeps from being zero, though it is written as a difference."""
        forms = (form for atom, form in self._grounded.items() if is_positive([(atom, 1)], True))
        return {part for form in forms for part in form.monomial}

    def _codes(self, value: int) -> list[int]:
        variable = self.values.variables[value & VARIABLE]
        if variable not in self._declared:
            constants = self.domains.of(variable) or ()
            self.algebra.budget.spend(len(constants))
            self._declared[variable] = [self.values.code(variable, constant) for constant in constants]
        return self._declared[variable]

    def _sum(self, symbols: Sequence[Symbol], body: Expr) -> Form:
        rest = [self.values.code(s.variable, s) for s in symbols if not self.domains.of(s.variable)]
        terms = [self.form(case) for case in self._cases(symbols, body)]
        return self.algebra.total(add(terms, self.algebra.budget), rest)

    def _cases(self, symbols: Sequence[Symbol], body: Expr) -> Iterator[Expr]:
        declared = self.domains.declared_among(symbols)
        self.used.update(dict.fromkeys(symbol.variable for symbol in declared))
        for chosen in product(*declared.values()):
            self.algebra.budget.spend(100)
            yield substitute(body, dict(zip(declared, chosen, strict=True)))

    def _exp(self, exponent: Expr) -> Form:
        if isinstance(exponent, Sum) and all(self.domains.of(s.variable) for s in exponent.symbols):
            return multiply([self._exp(case) for case in self._cases(exponent.symbols, exponent.body)])
        return super()._exp(exponent)

    def _term(self, term: Prob) -> Form:
        return self._ground(super()._term(term))

    def _ground(self, form: Form) -> Form:
        parts = [Form(form.coefficient, {})]
        for atom, exponent in form.monomial.items():
            if atom not in self._grounded:
                self.algebra.budget.spend(2)
                self._grounded[atom] = self._ground_atom(atom)
            parts.append(power(self._grounded[atom], exponent, self.algebra.budget))
        return multiply(parts)

    @cached_property
    def _impossible(self) -> list[frozenset[Mechanism]]:
        """Events that the zeros rule out together. So they do any factor that has them all."""
        forms = (Normalizer._term(self, term).monomial for term in self.zeros)
        tops = ([atom for atom, exponent in form.items() if exponent > 0] for form in forms)
        return [top[0].events for top in tops if len(top) == 1 and isinstance(top[0], Factor)]

    def _without_idle(self, event: Mechanism) -> Mechanism:
        node, value, inputs = event
        names, ignored = self.values.variables, set[str]()
        for variable, parents, context in self.idle if node < LABEL else ():
            if names[node] == variable and all(self.values.code(*e[:2]) in inputs for e in context):
                ignored |= parents
        return node, value, tuple(code for code in inputs if names[code & VARIABLE] not in ignored)

    def _ground_atom(self, atom: Atom) -> Form:
        algebra = self.algebra
        if isinstance(atom, Total):
            value = next((value for value in sorted(atom.bound) if self._codes(value)), None)
            if value is None:
                return algebra.total(self._ground(Form(1, dict(atom.body))), atom.bound)
            self.used[self.values.variables[value & VARIABLE]] = None
            cases = (algebra.substitute(atom.body, {value: code}) for code in self._codes(value))
            return add(
                [self._ground(algebra.total(case, atom.bound - {value})) for case in cases], algebra.budget
            )
        if isinstance(atom, Factor):
            if any(events <= atom.events for events in self._impossible):
                return ZERO
            if self.idle and (fewer := [self._without_idle(e) for e in atom.events]) != [*atom.events]:
                return self._ground(algebra.joint(fewer))
            for event in sorted(atom.events):
                node, value, parents = event
                codes = [c for c in self._codes(value) if {(node, c, parents)} not in self._impossible]
                if [value] == codes[:1]:  # the first value has whatever probability the others leave
                    self.used[self.values.variables[value & VARIABLE]] = None
                    rest = atom.events - {event}
                    cases = (negate(algebra.joint([*rest, (node, code, parents)])) for code in codes[1:])
                    return add(map(self._ground, [algebra.joint(rest), *cases]), algebra.budget)
        return single(atom)
