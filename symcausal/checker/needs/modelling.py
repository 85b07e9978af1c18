"""The usual modelling assumptions that aren't independencies. These are guesses, for the kernel to try."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product

from symcausal.checker.needs.candidates import Candidates, unshared
from symcausal.checker.needs.residue import family_of
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation, Values
from symcausal.expr.binding import free_symbols, outcomes_in
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ZERO,
    Addition,
    Call,
    Event,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Outcome,
    Prob,
    Product,
    Quantity,
    Symbol,
    variables_in,
    walk,
)
from symcausal.rules.means import means_in

Model = Sequence[Assumption]


def parallel_trends(step: Candidates) -> Iterator[Model]:
    """That the change of an untreated outcome between two periods has one mean in both groups."""
    means = means_in(*step.sides)
    averaged = list(dict.fromkeys(outcome for mean in means for outcome in outcomes_in(mean.body)))
    untreated = [each for each in averaged if [event.value for event in each.world] == [BINARY[0]]]
    for late, early in product(untreated, sorted(averaged, key=lambda each: each not in untreated)):
        if early.variable == late.variable or family_of(early.variable) != family_of(late.variable):
            continue
        change = Addition((Quantity(late), Negation(Quantity(early))))
        groups = (event for mean in means for event in mean.given if event.value == BINARY[1])
        group = next(groups, late.world[0]).variable
        covariates = tuple(event for event in _longest_condition(means) if event.variable != group)
        treated, control = (Expectation(change, (*covariates, Event(group, v))) for v in BINARY[::-1])
        yield [Relation(treated, "=", control)]
        return


def monotonicities(step: Candidates) -> Iterator[Model]:
    """That two-valued variables which the step compares are in that order for every unit."""
    events = dict.fromkeys(event for terms in step.terms for term in terms for event in term.outcomes)
    outcomes: dict[Expr, Outcome] = {Quantity(value): Outcome(name, world) for name, value, world in events}
    outcomes |= {Quantity(each): each for each in outcomes.values()}
    calls = (
        node for side in step.sides for node in walk(side) if isinstance(node, Call) and node.name == "<"
    )
    for low, high in dict.fromkeys(tuple(map(outcomes.get, call.arguments)) for call in calls):
        if low and high and family_of(low.variable) == family_of(high.variable):
            values = (Values(name, BINARY) for name in dict.fromkeys([low.variable, high.variable]))
            yield [*values, UnitRelation(Quantity(high), ">=", Quantity(low))]
    # In Pearl's notation, y under x' is never y' under x.
    for name, value, world in events:
        if value == Symbol(name) and len(world) == 1 and world[0].value == Symbol(world[0].variable):
            treatment = world[0].variable
            other = (Event(treatment, Symbol(treatment, "'")),)
            harmed = Prob((Event(name, Symbol(name, "'"), world), Event(name, value, other)))
            yield [Values(name, BINARY), Values(treatment, BINARY), Relation(harmed, "=", ZERO)]


def constant_effects(step: Candidates) -> Iterator[Model]:
    """That a treatment adds the same to every unit's outcome, whatever else is set."""
    outcomes = [*step.outcomes]
    for mean in means_in(*step.sides):
        outcomes += (Outcome(each.variable, mean.do) for each in outcomes_in(mean.body) if not each.world)
    worlds = ((name, world) for name, world in outcomes if any(e.value == BINARY[1] for e in world))
    for name, world in dict.fromkeys(worlds):
        treatment = next(event.variable for event in world if event.value == BINARY[1])
        others = tuple(Event(e.variable, Symbol(e.variable)) for e in world if e.variable != treatment)
        untreated, treated = (Quantity(Outcome(name, (Event(treatment, v), *others))) for v in BINARY)
        yield [UnitRelation(treated, "=", Addition((untreated, Call("τ", ()))))]
        effect = Addition((treated, Negation(untreated)))
        if given := tuple(e for e in _longest_condition(means_in(*step.sides)) if e.variable != treatment):
            yield [Relation(Expectation(effect, given), "=", Expectation(effect))]


def special_cases(step: Candidates) -> Iterator[Model]:
    """What holds of some usual variables and events, though not of all."""
    yield from _special_moments(step) if means_in(*step.sides) else _special_events(step)


def _special_moments(step: Candidates) -> Iterator[Model]:
    """Of variables that are Poisson, orthogonal or centred."""
    means = means_in(*step.sides)
    averaged = list(dict.fromkeys(Quantity(each) for mean in means for each in outcomes_in(mean.body)))
    for given in dict.fromkeys([(), _longest_condition(means)]) if averaged else ():
        for value in averaged:
            mean, square = Expectation(value, given), Expectation(Product((value, value)), given)
            yield [Relation(square, "=", Addition((mean, Product((mean, mean)))))]
        yield [Relation(Expectation(Product(pair), given), "=", ZERO) for pair in combinations(averaged, 2)]
        for first, second in (
            permutations(averaged, 2) if len(averaged) == 2 else ()
        ):  # one projects the other
            moments = (Expectation(Product((first, each)), given) for each in (second, first))
            yield [Relation(next(moments), "=", next(moments))]
    # Centring explains why means vanish from a side. It would also excuse a wrong sign before them.
    if any(all(not isinstance(mean.body, Quantity) for mean in means_in(side)) for side in step.sides):
        centred = [Relation(Expectation(value), "=", ZERO) for value in averaged]
        names = dict.fromkeys(variables_in(*averaged))
        yield [*centred, *(Independence((first,), (second,)) for first, second in combinations(names, 2))]


def _special_events(step: Candidates) -> Iterator[Model]:
    """Of events that are exclusive, exhaustive, nested or equally likely."""
    free = free_symbols(*step.sides)
    written = [event for terms in step.terms for term in terms for event in term.outcomes]
    true = (e._replace(value=BINARY[1]) if e.value in BINARY else e for e in written if not e.world)
    events = list({event.variable: event for event in true if event.value in (*free, BINARY[1])}.values())
    sure = [event for event in events if event.value == BINARY[1]]
    settings = {term.do for terms in step.terms for term in terms}
    chance = partial(Prob, do=settings.pop() if len(settings) == 1 else ())
    yield [Relation(chance(pair), "=", ZERO) for pair in combinations(sure, 2)]
    if len(sure) > 1:
        yield [Relation(chance(tuple(event._replace(value=BINARY[0]) for event in sure)), "=", ZERO)]
    changed = variables_in(*(term for terms in unshared(step.terms) for term in terms))
    nested = events if len(events) == 2 else [event for event in events if event.variable in changed]
    for inner, outer in permutations(nested, 2) if sure and len(nested) == 2 else ():
        if outer.value == BINARY[1]:
            yield [Relation(chance((inner, outer._replace(value=BINARY[0]))), "=", ZERO)]
        else:
            yield [Relation(chance((inner, outer)), "=", chance((inner,)))]
    for name, (first, *others) in step.listed.items():
        priors = [Prob((Event(name, value),)) for value in (first, *others)]
        if others and any(
            Event(name, first) in term.outcomes for terms in step.terms for term in terms if term.given
        ):
            yield [Values(name, (first, *others)), *(Relation(prior, "=", priors[0]) for prior in priors[1:])]
    conditions = {term.given for terms in step.terms for term in terms}
    for terms in step.terms:
        posteriors = [term for term in terms if term.given and term.outcomes in conditions]
        for one, other in combinations(posteriors, 2):
            if one.given == other.given:
                yield [Relation(Prob(one.outcomes), "=", Prob(other.outcomes))]


def _longest_condition(means: Sequence[Expectation]) -> Events:
    """With a symbol for each value that is left random."""
    given = max((mean.given for mean in means), key=len, default=())
    return tuple(e._replace(value=Symbol(e.variable)) if isinstance(e.value, Outcome) else e for e in given)
