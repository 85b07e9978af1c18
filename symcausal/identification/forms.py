"""An estimand as nested expectations, or by inverse weighting. The kernel proves each before it is shown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import TypeGuard

from symcausal.base.errors import InputError, LimitReached, listing
from symcausal.expr.binding import outcomes_in, substitute, without_means
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    indicator,
    map_children,
    product,
    terms_of,
    variables_of,
    walk,
)
from symcausal.expr.sources import unprovided
from symcausal.identification.answers import Identification
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import Block, arrange, flatten, fraction, key, merged, split, symbols_in
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import symbols_of, without
from symcausal.rules.shorten import with_events_in_order
from symcausal.rules.summands import signed, summands_of

FORMS = ("sum", "expectation", "weighting")


def in_form(
    found: Identification,
    form: str,
    query: Expr,
    setting: Setting,
    sources: Sequence[Prob] | None,
    is_printable: Callable[[Expr], bool],
) -> Identification:
    """The answer with its formula in one of the `FORMS`. It stays a sum where no other is proved."""
    if form not in FORMS:
        raise InputError(f"unknown form {form}", advice=f"the forms are {listing(FORMS)}")
    if found.estimand is None:
        return found
    formula = found.estimand.formula
    is_sum_available = sources is None or not unprovided(formula, sources)
    with suppress(LimitReached):
        for candidate in _candidates(formula, form, query, Calculus(setting), sources or ()):
            candidate = with_events_in_order(candidate, query)
            is_available = not (sources and is_sum_available and unprovided(candidate, sources))
            if is_available and is_printable(candidate) and proves(formula, candidate, setting):
                return replace(found, estimand=found.estimand._replace(formula=candidate))
    return replace(
        found, cause=f"no {form} form was found in the available distributions, so this is the sum"
    )


def _candidates(
    formula: Expr, form: str, query: Expr, calculus: Calculus, sources: Sequence[Prob]
) -> Iterator[Expr]:
    if form == "expectation":
        spread = [formula, signed(summands_of(formula))]  # a difference of weights is no distribution
        options = (_nested(each, calculus, outer) for outer in (False, True) for each in spread)
        yield from sorted(dict.fromkeys(options), key=_sums_left)
        return
    conditioned = (node for part in (query, *sources) for node in walk(part))
    population = tuple(e for node in conditioned if isinstance(node, Prob | Expectation) for e in node.given)
    for is_thorough in (True, False):
        yield _Weighting(calculus, population, is_thorough)(formula)


def _sums_left(expr: Expr) -> int:
    return sum(len(node.symbols) for node in walk(expr) if isinstance(node, Sum))


def _as_random(expr: Expr, symbols: Sequence[Symbol]) -> Expr:
    return substitute(expr, {symbol: Outcome(symbol.variable) for symbol in symbols})


def _nested(expr: Expr, calculus: Calculus, from_outside: bool) -> Expr:
    """Each `sum_<l> f(l) P(l|c)` as `E[f(L)|c]`.

    Not every sum nests: the front-door formula has two weights that are not conditioned on each other. Then
    `from_outside` makes one mean of the first cause, with the other sums inside it.
    """
    block = flatten(expr)
    if not block.bound:
        return map_children(expr, lambda child: _nested(child, calculus, from_outside))
    block = block.replaced({at: _nested(item, calculus, from_outside) for at, item in enumerate(block.items)})
    if from_outside:
        return arrange(next(filter(None, (_around(block, term) for term in block.top[::-1])), block))
    while following := next(filter(None, (_averaged(block, term, calculus) for term in block.top)), None):
        block = following
    return arrange(block)


def _is_a_weight(term: Expr, block: Block) -> TypeGuard[Prob]:
    return isinstance(term, Prob) and term.is_simple and all(e.value in block.bound for e in term.outcomes)


def _around(block: Block, term: Expr) -> Block | None:
    """The whole block as a mean over the term's outcomes."""
    if not _is_a_weight(term, block) or symbols_in(Prob(term.given, (), term.do)).intersection(block.bound):
        return None
    summed = symbols_of(term.outcomes)
    body = arrange(block.replaced({block.top.index(term): None}, summed))
    if outcomes_in(body) or _is_in_an_inner_body(summed, body):
        return None
    return Block((), (Expectation(_as_random(body, summed), term.given, term.do),))


def _averaged(block: Block, term: Expr, calculus: Calculus) -> Block | None:
    """The block with one mean for the term and all the items that depend on its outcomes."""
    if not _is_a_weight(term, block):
        return None
    summed, weight = symbols_of(term.outcomes), block.top.index(term)
    places = {at for at, item in enumerate(block.items) if not symbols_in(item).isdisjoint(summed)}
    inside = block.replaced(dict.fromkeys({weight} | set(range(len(block.items))) - places))
    body = fraction(inside.top, inside.bottom)
    outer = tuple(symbol for symbol in block.bound if symbol in symbols_in(body) and symbol not in summed)
    # What an outer mean varies must be a condition of this one, or it would be averaged twice.
    lacking = tuple(Event(symbol.variable, symbol) for symbol in outer if symbol not in symbols_in(term))
    wider = Prob(term.outcomes, term.given + lacking, term.do)
    if not (inside.items and wider.is_simple and calculus.route(term, wider) is not None):
        return None
    random = summed + tuple(symbol for symbol in outer if symbol in symbols_of(wider.given))
    if outcomes_in(body) or _is_in_an_inner_body(random, body):
        return None
    others = block.replaced(dict.fromkeys(places), summed)
    return others._replace(top=(Expectation(_as_random(body, random), wider.given, term.do), *others.top))


def _is_in_an_inner_body(symbols: Sequence[Symbol], body: Expr) -> bool:
    """Whether an inner mean has one of the symbols in its body, where no outer mean can vary it."""
    inner = (node for node in walk(body) if isinstance(node, Expectation))
    return any(not symbols_in(node.body).isdisjoint(symbols) for node in inner)


class _Weighting:
    """`sum_<l> E[Y|a,l] w(l)` is `E[I(A=a) Y w(L) / P(a,L)]`, and the chain rule cancels most of that.

    The events of `population` are what the query or a source conditions on. Unless `is_thorough`, the weights
    have no variables that the formula's own terms don't have together.
    """

    def __init__(self, calculus: Calculus, population: Events, is_thorough: bool) -> None:
        self.calculus = calculus
        self.population = population
        self.is_thorough = is_thorough

    def __call__(self, expr: Expr) -> Expr:
        if isinstance(expr, Addition | Negation):
            return map_children(expr, self)
        block = flatten(expr)
        if block.bound and any(isinstance(item, Addition) for item in block.top):
            return self(signed(summands_of(expr)))
        outside, parts = split(block)
        top, bottom = (list(map(self._item, items)) for items in outside[1:])
        return fraction([*top, *map(self._weighted, parts)], bottom)

    def _item(self, item: Expr) -> Expr:
        if isinstance(item, Prob | Expectation):
            return self._weighted(Block((), (item,)))
        return self(item) if isinstance(item, Sum) else map_children(item, self)

    def _weighted(self, block: Block) -> Expr:
        outcome = _outcome_of(block)
        if outcome is None:
            return arrange(block)
        weights = block.replaced({block.top.index(outcome): None})
        given = self._widened(outcome, weights)
        kept = tuple(event for event in given if event in self.population and event.value not in block.bound)
        history = self._in_order(without(given, kept), weights)
        if not history:
            return arrange(block)
        varying = [symbol for symbol in symbols_of(history) if symbol in block.bound]
        fixed = [event for event in history if event.value not in varying]
        top, bottom = list(weights.top), list(weights.bottom)
        done = 0
        while done < len(history):
            done += self._divide(top, bottom, history[done:], kept + history[:done], outcome.do)
        whole, parts = split(Block(block.replaced({}, varying).bound, tuple(top), tuple(bottom)))
        counted = [outcome.body] if isinstance(outcome, Expectation) else map(self._is, outcome.outcomes)
        factors = [*map(self._is, fixed), *counted, *whole.top, *map(merged, parts)]
        outside, inside = self._parted(factors, whole.bottom, varying)
        mean = Expectation(_as_random(inside, varying), kept, outcome.do)
        return mean if outside == ONE else product([outside, mean])

    def _parted(
        self, top: Sequence[Expr], bottom: Sequence[Expr], varying: Sequence[Symbol]
    ) -> tuple[Expr, Expr]:
        """The shares of a population, which stand outside the mean, and the rest."""

        def is_share(item: Expr) -> bool:
            is_constant = symbols_in(item).isdisjoint(varying)
            return is_constant and isinstance(item, Prob) and set(item.outcomes) <= set(self.population)

        return (
            fraction(*([item for item in side if is_share(item)] for side in (top, bottom))),
            fraction(
                *([self._two_valued(item) for item in side if not is_share(item)] for side in (top, bottom))
            ),
        )

    def _widened(self, outcome: Prob | Expectation, weights: Block) -> Events:
        """The outcome's conditions, with each event of the weights that it is independent of."""
        given = outcome.given
        term = next(iter(terms_of(without_means(outcome))), None)
        for event in dict.fromkeys(e for item in weights.top if isinstance(item, Prob) for e in item.events):
            if term and self.is_thorough and event not in self.population:
                wider = Prob(term.outcomes, (*given, event), term.do)
                if wider.is_simple and self.calculus.route(term, wider) is not None:
                    given = wider.given
        return given

    def _in_order(self, events: Events, weights: Block) -> Events:
        """Each event after those that the weights condition it on. Free ones come as late as they can."""
        by_name = {event.variable: event for event in events}
        earlier: dict[str, list[str]] = {}
        for term in reversed([item for item in weights.top if isinstance(item, Prob)]):
            conditions = variables_of(without(term.given, self.population))
            for name in variables_of(term.outcomes):
                earlier[name] = [other for other in conditions if other in by_name]
        try:
            modelled = [name for name in TopologicalSorter(earlier).static_order() if name in earlier]
        except CycleError:
            return events
        graph = self.calculus.graph

        def rank(name: str) -> int:
            return graph.index[name] if graph else list(by_name).index(name)

        order: dict[str, None] = {}
        for term in sorted(
            (item for item in weights.top if isinstance(item, Prob)),
            key=lambda term: max(map(modelled.index, variables_of(term.outcomes))),
        ):
            names = variables_of(term.outcomes)
            order.update(dict.fromkeys([*sorted(earlier[names[0]], key=rank), *names]))
        order.update(dict.fromkeys(sorted(by_name, key=rank)))
        return tuple(by_name[name] for name in order if name in by_name)

    def _divide(self, top: list[Expr], bottom: list[Expr], rest: Events, before: Events, do: Events) -> int:
        """Divide by the chain rule's next factor, and say how many of the `rest` are its outcomes."""
        for weight in (item for item in top if isinstance(item, Prob)):
            if set(weight.outcomes) != set(rest[: len(weight.outcomes)]):
                continue
            factor = Prob(weight.outcomes, before, do)
            target = without(weight.given, before)
            joint = Prob(weight.outcomes, before + target, do)
            if self.calculus.route(weight, factor) is not None:
                top.remove(weight)
            elif (
                self.is_thorough
                and target
                and set(target) <= set(self.population)
                and joint.is_simple
                and key(joint) == key(weight)
            ):  # Bayes' rule makes a ratio of densities a ratio of probabilities
                top[top.index(weight)] = Prob(target, before + weight.outcomes, do)
                bottom.append(Prob(target, before, do))
            else:
                bottom.append(self._reduced(factor))
            return len(weight.outcomes)
        bottom.append(self._reduced(Prob(rest[:1], before, do)))
        return 1

    def _reduced(self, term: Prob) -> Prob:
        """The term with no needless condition, but those that say which population it is of."""
        needed = self.calculus.reduced(term).given
        shorter = replace(term, given=tuple(e for e in term.given if e in needed or e in self.population))
        return shorter if self.calculus.route(term, shorter) is not None else term

    def _is(self, event: Event) -> Expr:
        """The event's indicator, which for the values 0 and 1 is `1 - A` or `A`."""
        actual = Outcome(event.variable)
        if self.calculus.setting.domains.of(event.variable) != BINARY or event.value not in BINARY:
            return indicator(event.variable, event.value, actual)
        return Quantity(actual) if event.value == BINARY[1] else Addition((ONE, Negation(Quantity(actual))))

    def _two_valued(self, item: Expr) -> Expr:
        """`P(A=0|l)` as `1 - P(A=1|l)`, so that one propensity score serves both arms."""
        match item:
            case Prob((Event(name, value, ()),), given, do) if value == BINARY[0] and not item.is_indicator:
                if self.calculus.setting.domains.of(name) == BINARY:
                    return Addition((ONE, Negation(Prob((Event(name, BINARY[1]),), given, do))))
        return item


def _outcome_of(block: Block) -> Prob | Expectation | None:
    """The term that the others weigh: a mean, or else one that nothing sums over or conditions on."""
    terms = [item for item in block.top if isinstance(item, Prob | Expectation)]
    conditions = {event for term in terms for event in term.given}
    last = (
        term
        for term in terms
        if isinstance(term, Expectation)
        or not any(event in conditions or event.value in block.bound for event in term.outcomes)
    )
    return min(last, key=lambda term: (isinstance(term, Prob), -len(term.given)), default=None)
