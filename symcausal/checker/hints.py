"""Help for someone who is stuck: a next step, or the true line nearest to a false one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any, NamedTuple

from symcausal import limits
from symcausal.errors import InputError
from symcausal.expr.binding import free_symbols, unshadow, without_means
from symcausal.expr.nodes import (
    Event,
    Events,
    Expectation,
    Expr,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    generic_event,
    own_events,
    product,
    terms_of,
    variables_of,
    walk,
)
from symcausal.expr.printer import plain
from symcausal.identification.query import identify_from
from symcausal.kernel.prove import proves
from symcausal.kernel.setting import Setting
from symcausal.rules.apply import positions
from symcausal.rules.blocks import key
from symcausal.rules.probability import without
from symcausal.rules.proofs import find_proof
from symcausal.rules.steps import Step


class Repair(NamedTuple):
    expr: Expr
    change: str


def next_step(line: Expr, given: Sequence[Prob], setting: Setting) -> Step | str | None:
    """A step toward the given distributions, or else the observed one; words if there is no way; None if there."""
    if not given and (setting.graph is None or not any(term.do for term in terms_of(without_means(line)))):
        return None
    try:
        found = identify_from(line, setting, given or None)
    except InputError as error:
        return error.message
    if found.formula is None:
        is_certain = found.verdict == "not_identifiable"
        return f"no derivation {'leads' if is_certain else 'was found'} from this line to the available distributions"
    steps = find_proof(line, found.formula, setting)
    return steps[0] if steps else None


def nearest_true_line(before: Expr, line: Expr, setting: Setting) -> Repair | None:
    """The line with one small edit that makes it equal the one before, without being just that one."""
    # A sum that binds a name which is free in the line before has probably captured it.
    both = unshadow(Quotient(before, line))
    line = both.denominator if isinstance(both, Quotient) else line
    events = dict.fromkeys(
        event for side in (line, before) for node in walk(side) for event in own_events(node)
    )
    events.update(dict.fromkeys(map(generic_event, setting.graph.names if setting.graph else ())))
    edits = islice(_edits(before, line, tuple(events)), limits.REPAIRS_TRIED)
    return next(
        (edit for edit in edits if key(edit.expr) != key(before) and proves(before, edit.expr, setting)), None
    )


def _edits(before: Expr, line: Expr, events: Events) -> Iterator[Repair]:
    places = list(positions(line))
    kept = set(map(key, terms_of(before)))
    # A term that was copied from the line before is the less likely to be the slip.
    terms = sorted(
        ((node, into) for node, into in places if isinstance(node, Prob | Expectation)),
        key=lambda own: key(own[0]) in kept,
    )
    for variants in (_misspellings, _other_conditions):
        for term, into in terms:
            for new in variants(term, events):
                yield Repair(into(new), f"{plain(new)} in place of {plain(term)}")
    for node, into in places:
        if isinstance(node, Sum):
            for weight in _weights(node.symbols, events):
                yield Repair(
                    into(Sum(node.symbols, product([node.body, weight]))), f"the weight {plain(weight)}"
                )
        elif isinstance(node, Product):
            for position, factor in enumerate(node.factors):
                rest = node.factors[:position] + node.factors[position + 1 :]
                yield Repair(into(product(rest)), f"no {plain(factor)}")
    for symbol in (symbol for symbol in free_symbols(line) if symbol not in free_symbols(before)):
        yield Repair(Sum((symbol,), line), f"a sum over {plain.symbol(symbol)}")
        for weight in _weights((symbol,), events):
            yield Repair(Sum((symbol,), product([line, weight])), f"a sum with the weight {plain(weight)}")
    for factor in (*terms_of(before), *_weights(free_symbols(line), events)):
        yield Repair(product([line, factor]), f"the factor {plain(factor)}")
        yield Repair(Quotient(line, factor), f"a division by {plain(factor)}")


def _misspellings(term: Prob | Expectation, events: Events) -> Iterator[Expr]:
    """Another letter, prime or value for one event; a comma for the bar, or the reverse."""
    for field in ("outcomes", "given", "do"):
        own: Events = getattr(term, field, ())
        for position, old in enumerate(own):
            used = set(variables_of(own_events(term))) - {old.variable}
            for new in sorted(events, key=lambda event: event.variable != old.variable):
                if new != old and new.variable not in used:
                    changed: dict[str, Any] = {field: (*own[:position], new, *own[position + 1 :])}
                    yield replace(term, **changed)
    if isinstance(term, Prob):
        for cut in range(1, len(term.outcomes)):
            yield Prob(term.outcomes[:cut], term.outcomes[cut:] + term.given, term.do)
        for cut in range(1, len(term.given) + 1):
            yield Prob(term.outcomes + term.given[:cut], term.given[cut:], term.do)
        for event in term.given:
            yield Prob((event,), term.outcomes + without(term.given, (event,)), term.do)


def _other_conditions(term: Prob | Expectation, events: Events) -> Iterator[Expr]:
    for event in events:
        given, do = without(term.given, (event,)), without(term.do, (event,))
        if event in term.given + term.do or event.variable not in variables_of(own_events(term)):
            for new in ((given + (event,), do), (given, do + (event,)), (given, do)):
                if new != (term.given, term.do):
                    yield replace(term, given=new[0], do=new[1])


def _weights(symbols: Sequence[Symbol], events: Events) -> Iterator[Prob]:
    """Distributions of the symbols, together or one at a time, given a few other events."""
    own = tuple(Event(symbol.variable, symbol) for symbol in symbols)
    for count in range(3):
        for outcomes in dict.fromkeys([*((event,) for event in own), own]):
            others = [event for event in events if event.variable not in variables_of(outcomes)]
            for chosen in combinations(others, count):
                yield Prob(outcomes, chosen)
                yield from (Prob(outcomes, without(chosen, (event,)), (event,)) for event in chosen)
