"""The shapes of step that a model or a notation given only in the prose could make true."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

from symcausal.elaborate.context import COUNTS
from symcausal.expr.binding import free_symbols, outcomes_in, without_means
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Expectation,
    Expr,
    Number,
    Prob,
    Quantity,
    Sum,
    children,
    events_in,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.rules.blocks import key
from symcausal.rules.means import means_in


def averages_a_value(*sides: Expr) -> bool:
    """Whether a mean is taken of a name that was read as fixed. The author must think of it as random."""
    return any(
        not outcomes_in(mean.body)
        and not set(free_symbols(mean.body)) <= {event.value for event in mean.given + mean.do}
        for mean in means_in(*sides)
    )


def has_a_parameter(side: Expr, other: Expr) -> bool:
    """Whether the θ of a `P(x|θ)` or an `E[X|θ]` is only a number on the other side."""
    numbers = {node.value for node in walk(other) if isinstance(node, Quantity)} & set(free_symbols(other))
    bound = (node for node in walk(other) if isinstance(node, Sum))
    numbers |= {symbol for node in bound for symbol in node.symbols if Quantity(symbol) in walk(node)}
    conditions = [
        {event.value for node in walk(each) if isinstance(node, Prob | Expectation) for event in node.given}
        for each in (side, other)
    ]
    # Beside the joint of the same outcome, it is rather a `P(z)` that lost its P.
    outcomes = (name for term in terms_of(side) if term.given for name in variables_of(term.outcomes))
    is_joint = not set(outcomes).isdisjoint(
        name for term in terms_of(other) for name in variables_of(term.outcomes)
    )
    return bool(numbers & conditions[0] - conditions[1]) and not is_joint


def has_a_loose_value(side: Expr, other: Expr) -> bool:
    """Whether a value is a number on one side, and is nowhere else in the step. It may be a constant."""
    numbers = {node.value for node in walk(side) if isinstance(node, Quantity)} & set(free_symbols(side))
    return not numbers <= set(free_symbols(other, *quantities_in(side)))


def is_within(side: Expr, other: Expr) -> bool:
    return set(variables_in(side)) <= set(variables_in(other))


def may_be_of_events(*sides: Expr) -> bool:
    """Whether a sum makes sense only if its names are single events, which the prose may relate."""
    outcomes = [event for side in sides for term in terms_of(side) for event in term.outcomes]
    has_events = any(event.value in BINARY for event in outcomes)
    free = set(free_symbols(*sides)).intersection(event.value for event in outcomes)
    for terms in (node.terms for side in sides for node in walk(side) if isinstance(node, Addition)):
        if has_events and len({frozenset(free.intersection(free_symbols(term))) for term in terms}) > 1:
            return True
        weights = [
            {p.outcomes[0].variable for p, q in permutations(terms_of(term), 2) if p.outcomes == q.given}
            for term in terms
        ]
        if all(weights) and not set.intersection(*weights):  # total probability, over several names
            return True
    return False


def unrelated_names(left: Expr, right: Expr) -> list[str]:
    """The variables that the prose may define by the step's others, or make sure.

    Those are the events that only one side names, such as `B` for a union, any where each side has some of
    its own, and a value that is only a number here, like `μ`. A lone symbol is rather a wrong letter, and
    a variable with several values is being split into cases.
    """
    own = [
        [name for name in variables_in(a) if name not in variables_in(b)]
        for a, b in ((left, right), (right, left))
    ]
    if all(own):
        return own[0] + own[1]
    values = Counter(
        name for name, value in {e[:2] for e in events_in(left, right)} if isinstance(value, Constant)
    )
    measured = variables_in(*quantities_in(left), *quantities_in(right))
    numbers = [symbol.variable for symbol in free_symbols(left, right) if symbol.variable not in measured]
    numbers += _named_moments(left, right)
    return [name for name in own[0] + own[1] if values.get(name, " " in name) == 1] + numbers


def _named_moments(left: Expr, right: Expr) -> list[str]:
    """The constants that may be put in for a mean, as λ is for a Poisson variable's.

    Such a one is under no mean, and is written more often on the side that lacks a mean of the other's.
    """
    inside = {node for mean in means_in(left, right) for node in walk(mean)}
    first, second = (
        Counter(n.name for n in walk(side) if isinstance(n, Call) and not n.arguments and n not in inside)
        for side in (left, right)
    )
    before, after = ({key(mean) for mean in means_in(side)} for side in (left, right))
    return [*(second - first if before - after else ()), *(first - second if after - before else ())]


def looks_like_a_law(left: Expr, right: Expr, is_own_need: bool) -> bool:
    """Whether a step with a special need may be a law that was miswritten, and not a fact about one model.

    A law has probabilities on both sides. A step that is its own need must also be about one set of
    variables, and have no phrase for an event and no function that wasn't understood, such as a density.
    """
    if not (any(quantities_in(left)) and any(quantities_in(right))):
        return False
    first, second = set(variables_in(left)), set(variables_in(right))
    calls = (node for side in (left, right) for node in walk(side) if isinstance(node, Call))
    is_opaque = any(call.is_fixed and not call.name.startswith(COUNTS) for call in calls)
    is_plain = not (is_opaque or any(" " in name for name in first ^ second))
    return not is_own_need or (is_plain and (first <= second or second <= first))


def are_densities(factors: Sequence[Expr]) -> bool:
    """Whether each is a distribution at every value, so that a flat prior could make their product 1."""
    return all(isinstance(each, Prob) and not each.given and free_symbols(each) for each in factors)


def are_cases(summands: Sequence[Expr], whole: Expr) -> bool:
    """Whether each summand has a variable of its own, so that these may name the parts of a partition."""
    names = [set(variables_in(summand)) - set(variables_in(whole)) for summand in summands]
    is_joint = all(isinstance(summand, Prob) for summand in summands)
    return is_joint and all(map(len, names)) and len(set().union(*names)) == sum(map(len, names))


def leaves_out_a_value(side: Expr, other: Expr) -> bool:
    """Whether a bare name on one side may be short for the one value that the other side gives it."""
    bare = {symbol.variable for symbol in free_symbols(side)}
    values = ({value for name, value, _ in events_in(other) if name == variable} for variable in bare)
    return any(len(each) == 1 and isinstance(each.pop(), Constant) for each in values)


def are_entries_of_one_table(left: Expr, right: Expr) -> bool:
    """Whether some entries of a table are given by others, as a noisy OR or a symmetry does."""
    if any(isinstance(node, Sum) for side in (left, right) for node in walk(side)):
        return False
    first, second = (terms_of(without_means(side)) for side in (left, right))
    if not (first and second) or not set(map(key, first)).isdisjoint(map(key, second)):
        return False
    tables = {
        tuple(
            frozenset((e.variable, variables_of(e.world)) for e in part)
            for part in (t.outcomes, t.given, t.do)
        )
        for t in first + second
    }
    rows = {(frozenset(term.given), frozenset(term.do)) for term in first + second}
    is_product = not any(isinstance(n, Addition | Expectation) for side in (left, right) for n in walk(side))
    is_union = len(first + second) > 2 and not any(
        isinstance(n, Number) for s in (left, right) for n in walk(s)
    )
    return len(tables) == 1 and (len(rows) > 1 or is_product or (is_union and not means_in(left, right)))


def quantities_in(expr: Expr) -> Iterator[Expr]:
    """The outermost probabilities and means."""
    if isinstance(expr, Prob | Expectation):
        yield expr
    else:
        yield from (term for child in children(expr) for term in quantities_in(child))
