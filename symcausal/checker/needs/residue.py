"""Guesses about what is left of a step once its sides' common parts are set aside."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, permutations, product

from symcausal.base import limits
from symcausal.checker.needs.candidates import unshared
from symcausal.checker.needs.prose import (
    are_cases,
    are_densities,
    are_entries_of_one_table,
    averages_a_value,
    has_a_loose_value,
    has_a_parameter,
    is_within,
    leaves_out_a_value,
    may_be_of_events,
    quantities_in,
)
from symcausal.elaborate.laws import LAW
from symcausal.expr.assumptions import Relation
from symcausal.expr.binding import free_symbols
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    INTERPRETED,
    ONE,
    ZERO,
    Addition,
    Call,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Number,
    Outcome,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    events_in,
    number,
    rewritten,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.nodes import product as multiplied
from symcausal.rules.blocks import flatten
from symcausal.rules.means import by_linearity

Sides = tuple[Expr, Expr]

_SAMPLE_MEAN = "\N{COMBINING MACRON}"


class Residue:
    """A guess comes with the sides as they are once it is written in. Those must be equal outright."""

    def __init__(self, left: Expr, right: Expr) -> None:
        self.sides = left, right
        self.cancelled = _cancelled(left, right)
        self.calls = [list(dict.fromkeys(map(_at_symbols, unknown_calls(side)))) for side in self.sides]

    @property
    def has_own_function(self) -> bool:
        """Whether the step may just say what some unknown function or constant is.

        That is so where one side alone has it, or where there are several functions to choose at once.
        """
        functions = {call.name for side in self.calls for call in side if call.arguments}
        return set(self.calls[0]) != set(self.calls[1]) or len(functions) > 1

    @cached_property
    def has_own_part(self) -> bool:
        """Whether one side has a variable that only the prose can relate to the other."""
        rest = self.cancelled.left, self.cancelled.right
        if averages_a_value(*rest) or are_entries_of_one_table(*rest) or may_be_of_events(*rest):
            return True
        absent = [
            _measured(side) - set(variables_in(other))
            for side, other in zip(rest, self.sides[::-1], strict=True)
        ]
        numbers = (node for side in rest for node in walk(side) if isinstance(node, Quantity))
        if all(absent) or any(
            (absent[0] | absent[1]).intersection(variables_in(node)[:1]) for node in numbers
        ):
            return True
        for side, other in permutations(rest):
            if isinstance(side, Addition) and len(_measured(side)) > 1 and not variables_in(other):
                return True  # shares of one whole, under several names
            if isinstance(side, Product) and isinstance(other, Number) and are_densities(side.factors):
                return True
            if isinstance(side, Addition) and are_cases(side.terms, other):
                return True
            if (
                isinstance(side, Prob)
                and (absent[rest.index(side)] or (absent[rest.index(other)] and not is_within(side, other)))
                and not is_within(other, side)
            ):
                return True
            if any(has(side, other) for has in (has_a_parameter, has_a_loose_value, leaves_out_a_value)):
                return True
            has_formula = any(isinstance(node, Call | Quantity) for node in walk(other))
            if any(quantities_in(side)) and has_formula and not any(quantities_in(other)):
                return True
        return False

    @property
    def has_own_numeral(self) -> bool:
        rest = self.cancelled.left, self.cancelled.right
        first, second = (set(side.terms if isinstance(side, Addition) else [side]) for side in rest)
        is_off_by_numbers = all(isinstance(term, Number) for term in first ^ second)  # no prose mends that
        return _figures(rest[0]) != _figures(rest[1]) and not is_off_by_numbers

    @property
    def has_own_copy(self) -> bool:
        """Whether one side measures an `X2` where the other has only `X1`, or an `X` meets its `X̄`."""
        names = variables_in(*self.sides)
        return any(name + _SAMPLE_MEAN in names for name in names) or any(
            family_of(name) in map(family_of, _measured(other))
            for side, other in permutations(self.sides)
            for name in _measured(side) - set(variables_in(other))
        )

    @property
    def is_term_for_term(self) -> bool:
        """A variance or a covariance counts as one term, and so does a power of a term beside it."""
        sides = self.cancelled.left, self.cancelled.right
        if any(map(is_covariance, sides)):
            sides = _base(sides[0]), _base(sides[1])
        return all(isinstance(side, Prob | Expectation) or is_covariance(side) for side in sides)

    def is_absurd(self, equation: Relation) -> bool:
        """Whether it says `P(z) = 1` or `P(z) = P(x)` at every value of a variable that is summed."""
        sums = (node for side in self.sides for node in walk(side) if isinstance(node, Sum))
        summed = {symbol.variable for node in sums for symbol in node.symbols}
        return any(
            symbol.variable in summed - set(variables_in(other))
            for term, other in permutations((equation.left, equation.right))
            if isinstance(term, Prob)
            and (isinstance(other, Prob) or (other == ONE and not term.given + term.do))
            for symbol in free_symbols(Prob(term.outcomes))
        )

    def meanings(self) -> Iterator[tuple[Relation, Sides]]:
        """That the one function is a propensity or a regression, or a constant a share or a normalizer."""
        conditions = dict.fromkeys(
            Prob(t.given, (), t.do) for side in self.sides for t in terms_of(side) if t.given
        )
        for call in (
            set(self.calls[0]) ^ set(self.calls[1]) if len(self.calls[0] + self.calls[1]) == 1 else ()
        ):
            for normalizer in (Quotient(ONE, condition) for condition in conditions if not call.arguments):
                yield Relation(call, "=", normalizer), _with(self.sides, {call: normalizer})
        variables, calls = variables_in(*self.sides), list(dict.fromkeys(self.calls[0] + self.calls[1]))
        if self.has_own_function and len(calls) > 1:
            return
        listed = {name for name, value, _ in events_in(*self.sides) if isinstance(value, Constant)}
        for call in [call for call in calls if call.arguments][:1] or calls:
            if (given := _conditions_of(call)) is None:
                continue
            for name in (name for name in variables if name not in variables_of(given)):
                share, mean = (
                    Prob((Event(name, BINARY[1]),), given),
                    Expectation(Quantity(Outcome(name)), given),
                )
                for meaning in (share, mean) if call.arguments or name in listed else (mean, share):
                    yield Relation(call, "=", meaning), self._meaning(call, meaning)

    def propensities(self, treatments: Sequence[str]) -> Iterator[tuple[Relation, Sides]]:
        """That the function which the step divides by is the probability of a treatment."""
        nodes = (node for side in self.sides for node in walk(side))
        divisors = unknown_calls(*(node.denominator for node in nodes if isinstance(node, Quotient)))
        calls = set(map(_at_symbols, divisors))
        for call, treatment in product(calls if len(calls) == 1 else (), treatments):
            if (given := _conditions_of(call)) and treatment not in variables_of(given):
                share = Prob((Event(treatment, BINARY[1]),), given)
                yield Relation(call, "=", share), self._meaning(call, share)

    def _meaning(self, call: Call, meaning: Prob | Expectation) -> Sides:
        def meant(node: Expr) -> Expr | None:
            if not (isinstance(node, Call) and _at_symbols(node) == call):
                return None
            values = (each.value for each in node.arguments if isinstance(each, Quantity))
            return replace(
                meaning, given=tuple(Event(e.variable, v) for e, v in zip(meaning.given, values, strict=True))
            )

        return rewritten(self.sides[0], meant), rewritten(self.sides[1], meant)

    def equations(self) -> Iterator[tuple[list[Relation], Sides]]:
        """That a term which only one side has equals a number or another term. These are likely slips."""
        yield from self._under_one_law()
        for written in dict.fromkeys(
            [(by_linearity(self.sides[0]), by_linearity(self.sides[1])), self.sides]
        ):
            terms = [list(dict.fromkeys(quantities_in(side))) for side in written]
            sides = unshared(terms)
            if not any(sides) and len(terms[0]) == 1 and not free_symbols(*written):
                sides = [terms[0], []]  # an equation to solve for its one term
            for term, value, *sure in (
                self._replacements(sides) if sum(map(len, sides)) <= limits.NEED_TERMS else ()
            ):
                equation = Relation(sure[0], "=", ONE) if sure else Relation(term, "=", value)
                yield [equation], _with(written, {term: value})
            # Sure events, as in a puzzle, are dropped several at a time.
            for dropped, others in permutations(sides):
                events = [term for term in dropped if isinstance(term, Prob) and not free_symbols(term)]
                kinds = {(variables_of(term.outcomes), frozenset(term.given)) for term in events}
                if not others and 1 < len(kinds) == len(dropped) <= limits.NEED_TERMS:
                    yield (
                        [Relation(term, "=", ONE) for term in dropped],
                        _with(written, dict.fromkeys(dropped, ONE)),
                    )

    def _under_one_law(self) -> Iterator[tuple[list[Relation], Sides]]:
        """That the terms of one distribution, such as `q`, are those of the step's other one."""
        terms = list(dict.fromkeys(term for side in self.sides for term in terms_of(side)))
        laws = Counter(tuple(event for event in term.given if event.variable == LAW) for term in terms)
        for law, _ in laws.most_common() if len(laws) == 2 else ():
            moved: dict[Expr, Expr] = {
                term: replace(term, given=(*(event for event in term.given if event.variable != LAW), *law))
                for term in terms
                if not term.is_indicator and tuple(e for e in term.given if e.variable == LAW) != law
            }
            yield [Relation(old, "=", new) for old, new in moved.items()], _with(self.sides, moved)

    def uniform_priors(self) -> Iterator[Relation]:
        """That a variable's values are equally likely, said in the two ways that the kernel can use."""
        sides = unshared([list(dict.fromkeys(quantities_in(side))) for side in self.sides])
        terms = (term for side in sides for term in side if isinstance(term, Prob) and not term.do)
        outcomes = (term.outcomes[0] for term in terms if len(term.outcomes) == 1)
        for name in list(dict.fromkeys(e.variable for e in outcomes if _is_generic(e)))[: limits.NEED_MANY]:
            first, second = (Prob((Event(name, Symbol(name, mark)),)) for mark in ("", "'"))
            yield Relation(first, "=", second)
            yield Relation(first, "=", Quotient(ONE, Sum((Symbol(name, "'"),), ONE)))

    def _replacements(self, sides: list[list[Expr]]) -> Iterator[tuple[Expr, ...]]:
        """A term and what may stand for it, and perhaps the probability that must be 1 for that."""
        terms, free = sides[0] + sides[1], set(free_symbols(*self.sides))
        fixed = [term for term in terms if free.issuperset(free_symbols(term))]
        probabilities = [term for term in fixed if isinstance(term, Prob)]
        yield from ((term, value) for value in (ONE, ZERO) for term in fixed)
        for term in probabilities:
            outcomes, given, do = term.outcomes, term.given, term.do
            for moved in dict.fromkeys([given, *((event,) for event in given)]) if given else ():
                kept = tuple(event for event in given if event not in moved)
                condition = Prob(moved, kept, do)
                yield term, Prob(outcomes + moved, kept, do), condition
                yield term, Quotient(Prob(outcomes, kept, do), condition), Prob(moved, outcomes + kept, do)
        for first, second in (*product(*sides), *combinations(sides[0], 2), *combinations(sides[1], 2)):
            if (first in fixed and second in fixed) or set(free_symbols(first)) == set(free_symbols(second)):
                yield first, second
        for term in probabilities:
            for event in term.outcomes if len(term.outcomes) > 1 else ():
                rest = tuple(other for other in term.outcomes if other != event)
                yield term, replace(term, outcomes=rest), Prob((event,), rest + term.given, term.do)
        yield from ((a, Addition((ONE, Negation(b)))) for a, b in combinations(probabilities, 2))
        written = [node for side in self.sides for node in walk(side) if _is_numeral(node)]
        for value in dict.fromkeys([*written, number(Fraction(1, 2))]):
            yield from ((term, value) for term in terms if value not in (ONE, ZERO))


def _with(sides: Sides, values: Mapping[Expr, Expr]) -> Sides:
    left, right = (rewritten(side, values.get) for side in sides)
    return left, right


def family_of(name: str) -> str:
    return name.partition("_")[0].rstrip("0123456789")


def is_covariance(expr: Expr) -> bool:
    match expr:
        case Addition((Expectation(body), Negation(Product((Expectation(first), Expectation(second)))))):
            return body == multiplied([first, second])
    return False


def _base(expr: Expr) -> Expr:
    return expr.factors[0] if isinstance(expr, Product) and len(set(expr.factors)) == 1 else expr


def _measured(side: Expr) -> set[str]:
    """The variables whose probabilities or values the side has, apart from those that it only sums out."""
    free = set(free_symbols(side))
    events = (event for term in terms_of(side) for event in term.outcomes)
    names = {name for name, value, _ in events if not isinstance(value, Symbol) or value in free}
    return names | {
        name for node in walk(side) if isinstance(node, Quantity) for name in variables_in(node)[:1]
    }


def _figures(side: Expr) -> set[Expr]:
    """The numerals that say something: not 0, and 1 only where it is added."""
    nodes = list(walk(side))
    sums = (node.terms for node in nodes if isinstance(node, Addition))
    is_one_added = any(ONE in terms and not any(isinstance(t, Negation) for t in terms) for terms in sums)
    return {n for n in nodes if isinstance(n, Number) and n != ZERO and (n != ONE or is_one_added)}


def unknown_calls(*expressions: Expr) -> list[Call]:
    calls = (node for expr in expressions for node in walk(expr) if isinstance(node, Call))
    return [call for call in calls if call.name not in INTERPRETED and not call.is_fixed]


def _conditions_of(call: Call) -> Events | None:
    """The `C=c` of `g(c)`. None if an argument is no variable's value."""
    values = [each.value for each in call.arguments if isinstance(each, Quantity)]
    given = tuple(Event(value.variable, value) for value in values if isinstance(value, Symbol))
    return given if len(given) == len(call.arguments) else None


def _at_symbols(call: Call) -> Call:
    """`g(C)` and `g(c')` as `g(c)`."""
    arguments = (
        Quantity(Symbol(argument.value.variable))
        if isinstance(argument, Quantity) and not isinstance(argument.value, Constant)
        else argument
        for argument in call.arguments
    )
    return replace(call, arguments=tuple(arguments))


def _is_generic(event: Event) -> bool:
    return isinstance(event.value, Symbol) and not event.world


def _is_numeral(node: Expr) -> bool:
    if isinstance(node, Quotient):
        return isinstance(node.numerator, Number) and isinstance(node.denominator, Number)
    return isinstance(node, Number)


def _cancelled(left: Expr, right: Expr) -> Relation:
    """The equation without the factors that its sides share."""
    blocks = flatten(left), flatten(right)
    if any(block.bound for block in blocks):
        return Relation(left, "=", right)
    tops, bottoms = [list(block.top) for block in blocks], [list(block.bottom) for block in blocks]
    for first, second in (tops, bottoms):
        for factor in list(first):
            if factor in second:
                first.remove(factor)
                second.remove(factor)
    left, right = (
        Quotient(multiplied(top), multiplied(bottom)) if bottom else multiplied(top)
        for top, bottom in zip(tops, bottoms, strict=True)
    )
    return Relation(left, "=", right)
