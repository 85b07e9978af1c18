"""Help for someone who is stuck: a next step, or the true line nearest to a false one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from symcausal.base import limits
from symcausal.base.allowance import Allowance, AllowanceSpent, charge, current_allowance, file_allowance
from symcausal.base.errors import InputError
from symcausal.checker.chains import CheckedChain, Repair, check_chain
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.scope import StepScope
from symcausal.expr.binding import free_symbols, unshadow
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
    events_in,
    generic_event,
    is_causal,
    own_events,
    product,
    terms_of,
    variables_of,
)
from symcausal.expr.printer import plain
from symcausal.expr.sources import unprovided
from symcausal.graph.observed import available
from symcausal.identification.query import identify_from
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import block_key, flatten, key
from symcausal.rules.probability import without
from symcausal.rules.proofs import single_steps
from symcausal.rules.steps import Step, positions

_SKIPPED = "left out, since the search takes more work than the file has left for hints"
_work_left = WeakKeyDictionary[Allowance, float]()  # for the hints of each file that is being checked
Hint = TypeVar("Hint")


def _if_affordable(search: Callable[..., Hint], *arguments: object) -> Hint | str:
    """Hints have an allowance of their own, so that they take no work from the verdicts."""
    file = current_allowance()
    left = _work_left.get(file, max(limits.HINT_WORK, file.left / 10))
    if left < limits.HINT_LEAST_WORK:
        return _SKIPPED
    with file_allowance(left) as hints:
        hints.floor = left / 4  # a hard one leaves some for the next
        try:
            return search(*arguments)
        except AllowanceSpent:
            return _SKIPPED
        finally:
            _work_left[file] = hints.left


def _graph_work(setting: Setting) -> int:
    """What the size of the graph adds to each proof."""
    graph = setting.graph
    return (len(graph.names) + (len(graph.directed) + len(graph.bidirected)) // 4) // 8 if graph else 0


def check_with_hints(chain: Chain, scope: StepScope | None = None) -> CheckedChain:
    """Here an expression by itself is a derivation that has yet to start."""
    first = chain.links[0]
    if isinstance(first, Unreadable) and first.alone:
        hint = next_step([first.alone], chain.given, chain.setting)
        return CheckedChain(replace(chain, links=()), (), None, hint or "it needs no rewriting")
    checked = check_chain(chain, scope)
    steps, true_lines = list(checked.steps), [first.left] if isinstance(first, Link) else []
    skipped = None
    for position, step in enumerate(steps):
        link, verdict = step.link, step.decision.verdict
        if isinstance(link, Unreadable):
            continue
        if link.independence or not link.affirmed or link.relation != "=":
            true_lines = []
        elif verdict == "proved" and len(true_lines) == position + 1:
            true_lines.append(link.right)
        elif verdict == "refuted":
            repair = _if_affordable(_repair, link.left, link.right, chain.setting)
            if isinstance(repair, str):
                skipped = repair
            else:
                steps[position] = replace(step, repair=repair)
    hint = next_step(true_lines, chain.given, chain.setting) if true_lines else None
    return replace(checked, steps=steps, hint=hint or skipped)


def next_step(lines: Sequence[Expr], given: Sequence[Prob], setting: Setting) -> Step | str | None:
    """A step from the last of some equal lines toward the given distributions, or else the observed one.

    Words say that there is no way, and None that the last line is there already.
    """
    line, given = lines[-1], available(setting.graph, given) or ()
    if not (unprovided(line, given) if given else is_causal(line)):
        return None
    return _if_affordable(_planned_step, lines, given, setting)


def _planned_step(lines: Sequence[Expr], given: Sequence[Prob], setting: Setting) -> Step | str | None:
    charge(10 * _graph_work(setting))
    try:
        found = identify_from(lines[0], setting, given or None)
    except InputError as error:
        return error.message
    if found.formula is None:
        leads = "was found that leads" if found.verdict == "undecided" else "leads"
        return f"no derivation {leads} to the available distributions"
    # A plan is kept for as long as the lines follow it, so that one hint never undoes another.
    plan: list[Step] = []
    for written in lines:
        reached = [block_key(flatten(step.expr)) for step in plan]
        here = block_key(flatten(written))
        plan = (
            plan[reached.index(here) + 1 :]
            if here in reached
            else single_steps(written, found.formula, setting) or []
        )
    return plan[0] if plan else None


def nearest_true_line(before: Expr, line: Expr, setting: Setting) -> Repair | None:
    """The line with one small edit that makes it equal the one before, without being just that one."""
    repair = _if_affordable(_repair, before, line, setting)
    return None if isinstance(repair, str) else repair


def _repair(before: Expr, line: Expr, setting: Setting) -> Repair | None:
    # A sum that binds a name which is free in the line before has probably captured it.
    both = unshadow(Quotient(before, line))
    line = both.denominator if isinstance(both, Quotient) else line
    events = dict.fromkeys(events_in(line, before))
    events.update(dict.fromkeys(map(generic_event, setting.graph.names if setting.graph else ())))
    charge(len(events))
    for edit in islice(_edits(before, line, tuple(events)), limits.REPAIRS_TRIED):
        charge(_graph_work(setting))
        if key(edit.expr) != key(before) and proves(before, edit.expr, setting):
            return edit
    return None


def _edits(before: Expr, line: Expr, events: Events) -> Iterator[Repair]:
    places = list(positions(line))
    kept = set(map(key, terms_of(before)))
    # A term that was copied from the line before is the less likely to be the slip.
    terms = sorted(
        ((node, into) for node, into in places if isinstance(node, Prob | Expectation)),
        key=lambda entry: key(entry[0]) in kept,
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
        part: Events = getattr(term, field, ())
        for position, old in enumerate(part):
            used = set(variables_of(own_events(term))) - {old.variable}
            for new in sorted(events, key=lambda event: event.variable != old.variable):
                if new != old and new.variable not in used:
                    changed: dict[str, Any] = {field: (*part[:position], new, *part[position + 1 :])}
                    yield replace(term, **changed)
    if isinstance(term, Prob):
        for cut in range(1, len(term.outcomes)):
            yield Prob(term.outcomes[:cut], term.outcomes[cut:] + term.given, term.do)
        for cut in range(1, len(term.given) + 1):
            yield Prob(term.outcomes + term.given[:cut], term.given[cut:], term.do)
        for event in term.given:
            yield Prob((event,), term.outcomes + without(term.given, (event,)), term.do)


def _other_conditions(term: Prob | Expectation, events: Events) -> Iterator[Expr]:
    """An event dropped or observed, and only then one that is set."""
    present = variables_of(own_events(term))
    usable = [event for event in events if event in term.given + term.do or event.variable not in present]
    for observes, sets in ((0, 0), (1, 0), (0, 1)):
        for event in usable:
            given = without(term.given, (event,)) + (event,) * observes
            do = without(term.do, (event,)) + (event,) * sets
            if (given, do) != (term.given, term.do):
                yield replace(term, given=given, do=do)


def _weights(symbols: Sequence[Symbol], events: Events) -> Iterator[Prob]:
    """Distributions of the symbols, together or one at a time, given a few other events."""
    weighted = tuple(Event(symbol.variable, symbol) for symbol in symbols)
    for count in range(3):
        for outcomes in dict.fromkeys([*((event,) for event in weighted), weighted]):
            others = [event for event in events if event.variable not in variables_of(outcomes)]
            for chosen in combinations(others, count):
                yield Prob(outcomes, chosen)
                yield from (Prob(outcomes, without(chosen, (event,)), (event,)) for event in chosen)
