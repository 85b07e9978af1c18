"""Which terms an available distribution provides."""

from collections.abc import Container, Iterable, Sequence
from itertools import combinations

from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Constant,
    Event,
    Expr,
    Prob,
    Symbol,
    generic_event,
    node_class,
    terms_of,
    variables_of,
)

SEEN = Constant("1")  # the value of a selection or of an indicator at which there are data


@node_class
class Incomplete(Prob):
    """`P(x*,z,r_x)`: a distribution in which some outcomes are seen only where their indicators are 1."""

    indicators: tuple[tuple[str, str], ...] = ()  # each such outcome, with an indicator

    @staticmethod
    def of(complete: Prob, indicators: Iterable[tuple[str, str]]) -> "Incomplete":
        pairs = tuple(sorted(indicators))
        hidden = dict(pairs)
        outcomes = (
            e._replace(value=Symbol(e.variable, "*")) if e.variable in hidden else e
            for e in complete.outcomes
        )
        return Incomplete(tuple(outcomes), complete.given, complete.do, pairs)

    @property
    def complete(self) -> Prob:
        hidden = dict(self.indicators)
        outcomes = (generic_event(e.variable) if e.variable in hidden else e for e in self.outcomes)
        return Prob(tuple(outcomes), self.given, self.do)

    def cases(self, seen: Container[str]) -> Prob:
        """The distribution among the units for which these variables are seen."""
        ones = dict.fromkeys(by for name, by in self.indicators if name in seen)
        unseen = {name for name, by in self.indicators if by not in ones}.union(ones)
        outcomes = tuple(event for event in self.complete.outcomes if event.variable not in unseen)
        return Prob(outcomes, self.given + tuple(Event(by, SEEN) for by in ones), self.do)

    def shows(self, term: Prob) -> bool:
        """Whether each of the term's variables is seen wherever it is counted."""
        return provides(self.complete, term) and all(
            Event(by, SEEN) in events
            for name, by in self.indicators
            for events in (term.given, term.outcomes + term.given)
            if name in variables_of(events)
        )


def without_proxies(sources: Sequence[Prob], variables: Container[str], most: int) -> list[Prob]:
    """With the cases in which each set of the variables is seen for an incomplete source.

    Past `most` indicators, only the empty set, the whole one and single variables count.
    """
    found = []
    for source in sources:
        if not isinstance(source, Incomplete):
            found.append(source)
            continue
        names = list({by: name for name, by in source.indicators if name in variables}.values())
        sizes = range(len(names) + 1) if len(names) <= most else (0, 1, len(names))
        found += (source.cases(seen) for size in sizes for seen in combinations(names, size))
    return found


def provides(source: Prob, term: Prob) -> bool:
    """Whether the term is the source, or a marginal or conditional of it.

    `P(Y=1,x)` is only a slice of a distribution. It gives `P(Y=1)` and `P(x|Y=1)`, but not `P(Y=1|x)`,
    which needs the other values of `Y`.
    """
    if isinstance(source, Incomplete):
        return source.shows(term)
    outcomes, given = set(variables_of(source.outcomes)), set(variables_of(source.given))
    asked, conditions = set(variables_of(term.outcomes)), set(variables_of(term.given))
    explicit = [event for event in source.events if isinstance(event.value, Constant)]
    return (
        not any(event.world for event in term.events)
        and set(variables_of(term.do)) == set(variables_of(source.do))
        and asked <= outcomes
        and given <= conditions <= outcomes | given
        and all(event in term.events for event in explicit)
        and (asked.isdisjoint(variables_of(explicit)) or conditions == given)
    )


def unprovided(expr: Expr, sources: Sequence[Prob]) -> list[Prob]:
    terms = dict.fromkeys(term for term in terms_of(without_means(expr)) if not term.is_indicator)
    return [term for term in terms if not any(provides(source, term) for source in sources)]
