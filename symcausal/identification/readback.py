"""A counterfactual query in interventional terms: ctfID, read off the kernel's normal form.

The normal form is made of counterfactual factors. One in which each variable has a single value is a
c-factor, so a term. Any other can't be had even from every experiment (Correa, Lee and Bareinboim 2021).
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from symcausal.errors import LimitReached
from symcausal.expr.binding import free_symbols, fresh_symbol
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Constant,
    Event,
    Expr,
    Negation,
    Prob,
    Quantity,
    Symbol,
    Value,
    addition,
    number,
    own_events,
    product,
    summed,
    walk,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.forms import (
    VARIABLE,
    Atom,
    Factor,
    Magnitude,
    Mechanism,
    Polynomial,
    Rational,
    Same,
    Size,
    Total,
)
from symcausal.kernel.normal import Normalizer
from symcausal.kernel.setting import Setting
from symcausal.rules.blocks import fraction

Values = Mapping[int, Value]


class SeveralWorlds(Exception):
    """A factor needs `variable` at two values at once."""

    def __init__(self, variable: str, mechanisms: list[str]) -> None:
        self.variable = variable
        self.mechanisms = mechanisms


class Readback:
    def __init__(self, graph: MixedGraph | None, setting: Setting) -> None:
        self.domains = setting.domains
        self.normalizer = Normalizer(graph)
        self.free: set[Value] = set()

    def __call__(self, query: Expr) -> Expr:
        """The query has no expectation, and no variable outside the graph."""
        coefficient, monomial = self.normalizer.form(query)
        code = self.normalizer.values.code
        events = (event for node in walk(query) for event in own_events(node))
        values = {
            code(name, value): value for name, value, _ in events if isinstance(value, Symbol | Constant)
        }
        self.free = {
            *free_symbols(query),
            *(value for value in values.values() if isinstance(value, Constant)),
        }
        return self._monomial(
            monomial.items(), coefficient, {code: own for code, own in values.items() if own in self.free}
        )

    def _monomial(self, atoms: Iterable[tuple[Atom, int]], coefficient: Rational, values: Values) -> Expr:
        sides: tuple[list[Expr], list[Expr]] = ([], [])
        for atom, exponent in sorted(atoms, key=lambda entry: (not isinstance(entry[0], Same), hash(entry))):
            if isinstance(atom, Same) and self._differ(*atom.values, values=values):
                return ZERO
            sides[exponent < 0].extend([self._atom(atom, values)] * abs(exponent))
        if abs(coefficient) != 1:
            sides[0].insert(0, number(abs(Fraction(coefficient))))
        return Negation(fraction(*sides)) if coefficient < 0 else fraction(*sides)

    def _atom(self, atom: Atom, values: Values) -> Expr:
        match atom:
            case Factor():
                return self._factor(sorted(atom.events), values)
            case Total():
                inner = dict(values)
                taken = {*self.free, *values.values()}
                symbols = []
                for code in sorted(atom.bound):
                    inner[code] = symbol = fresh_symbol(self._name(code), taken)
                    taken.add(symbol)
                    symbols.append(symbol)
                return summed(symbols, self._monomial(atom.body, 1, inner))
            case Polynomial():
                terms = sorted(atom.terms, key=lambda term: (term[1] < 0, hash(term)))
                return addition(self._monomial(monomial, size, values) for monomial, size in terms)
            case Magnitude():
                return Quantity(values[min(atom.values)])
            case Size():
                return summed([fresh_symbol(self._name(atom.variable), self.free)], ONE)
        raise LimitReached("the answer depends on whether a symbol is the explicit value beside it")

    def _name(self, code: int) -> str:
        return self.normalizer.values.variables[code & VARIABLE]

    def _factor(self, events: list[Mechanism], values: Values) -> Expr:
        codes = sorted({code for _, output, inputs in events for code in (output, *inputs)})
        by_variable = {code & VARIABLE: code for code in codes}
        clash = next((code for code in codes if by_variable[code & VARIABLE] != code), None)
        if clash is None:
            outputs = [output for _, output, _ in events]
            outcomes, do = (
                [Event(self._name(c), values[c]) for c in own]
                for own in (outputs, [c for c in codes if c not in outputs])
            )
            return Prob(tuple(outcomes), (), tuple(do))
        for event in events:
            variable, output, inputs = event
            others = [own for own in events if own != event]
            rivals = {code for _, out, ins in others for code in (out, *ins) if code & VARIABLE == variable}
            is_alone = all(own[0] != variable for own in others) and len(rivals) == 1
            # Of two values, the probability of one is what the other leaves.
            if (
                is_alone
                and len(self.domains.of(self._name(variable)) or ()) == 2
                and self._differ(output, *rivals, values=values)
            ):
                swapped = (variable, min(rivals), inputs)
                return addition(
                    (self._joint(others, values), Negation(self._joint([*others, swapped], values)))
                )
        raise SeveralWorlds(self._name(clash), list(dict.fromkeys(self._name(event[0]) for event in events)))

    def _joint(self, events: list[Mechanism], values: Values) -> Expr:
        return product(self._atom(atom, values) for atom in self.normalizer.algebra.joint(events).monomial)

    def _differ(self, *codes: int, values: Values) -> bool:
        """Whether they are surely different values: both explicit, or both free symbols."""
        own = {values[code] for code in codes}
        return len(own) == len(codes) and len(set(map(type, own))) == 1 and own <= self.free
