"""From a query as it was asked to its bounds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, product

from symcausal.base import limits
from symcausal.base.errors import InputError, LimitReached
from symcausal.bounding.data import cells_of
from symcausal.bounding.question import FoundBounds, claims_of
from symcausal.bounding.search import UNPLACED, BoundsSearch, is_exogenous
from symcausal.expr.binding import free_symbols, substitute, without_means
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    Call,
    Constant,
    Event,
    Expr,
    Negation,
    Number,
    Prob,
    Quantity,
    Symbol,
    events_in,
    is_counterfactual,
    map_children,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.printer import plain
from symcausal.expr.sources import SEEN, Incomplete
from symcausal.expr.values import event_value, in_order
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.observed import available, observed_joint
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import as_relation
from symcausal.model.facts import Fact
from symcausal.model.numbers import NotANumber, Undefined
from symcausal.model.sampling import ValueLists
from symcausal.numeric.knowledge import Knowledge

_EXACT = "the table is taken as exact, and sampling error alone can break a constraint"
_STATE_FACTS = "give what the sample shows as facts, such as let P(Y=1,R=1) = 0.3"


def bound(
    query: Expr, graph: MixedGraph, setting: Setting, given: Sequence[Prob], knowledge: Knowledge | None
) -> tuple[Expr, FoundBounds]:
    """The query as it was read, and its bounds: numbers if any are known, and otherwise formulas."""
    claims, notes = claims_of(graph, setting), list(knowledge.notes if knowledge else ())
    if knowledge and knowledge.has_parameters:
        raise InputError("bounds take numbers, not parameters", advice="leave the facts out to get formulas")
    if knowledge and knowledge.joint and available(graph, None):
        raise InputError(
            "a table is taken as a sample of all units, with no value missing", advice=_STATE_FACTS
        )
    facts = [] if knowledge is None or knowledge.tables else list(knowledge.facts)
    is_stated = bool(knowledge and not (knowledge.joint or knowledge.tables))
    sources = [] if is_stated else _sources(graph, given)
    experiments = [
        set(variables_of(term.do)) for fact in facts for term in terms_of(without_means(fact.left))
    ]
    for source in given if is_stated else ():
        if set(variables_of(source.do)) not in experiments and not any(
            is_counterfactual(f.left) for f in facts
        ):
            notes.append(f"no fact gives numbers for {plain(source)}, so it isn't used")
    relations = [side for claim in map(as_relation, claims) for side in (claim.left, claim.right)]
    mentioned = [query, *sources, *(fact.left for fact in facts), *relations]
    _require_declared(mentioned, facts, setting.domains)
    values = _values(mentioned, graph, setting.domains, notes)
    at = _explicit(query, values)
    sides = (side for relation in setting.relations for side in (relation.left, relation.right))
    for symbol in (symbol for symbol in free_symbols(*sides) if symbol in at):
        event = plain.events((Event(symbol.variable, at[symbol]),))
        message = f"{plain.symbol(symbol)} means {event} in the query, but every value in an assumption"
        raise InputError(message, advice=f"write {event} wherever that is meant")
    is_symmetric = not (knowledge or claims) and _is_symmetric([query, *sources], at)
    asked, query = query, substitute(query, at)
    # A latent variable is free unless its values are written out: --binary and a whole model don't bind it.
    latent = set(graph.names_in(graph.latent))
    bound_latent = () if knowledge and knowledge.tables else setting.domains.declared
    hidden = {
        name: declared
        for name in graph.names
        if name not in values and (declared := setting.domains.of(name))
        if name not in latent or name in bound_latent
    }
    try:
        if knowledge:
            facts += [fact for source in sources for fact in _facts(source, values, knowledge, notes)]
        answer = BoundsSearch(
            query, graph, claims, values, hidden, facts if knowledge else None, sources
        ).answer()
    except NotANumber as error:
        raise InputError(str(error)) from None
    except LimitReached as error:
        answer = FoundBounds("undecided", reason=f"the problem is too large: it needs {error}")
    notes += [_EXACT] if answer.verdict == "infeasible" and knowledge and knowledge.joint else []
    if is_symmetric and answer.formulas:
        query, symbols = asked, _symbols(at, values)
        low, high = ([_renamed(formula, symbols) for formula in side] for side in answer.formulas)
        answer.formulas = low, high
    return query, replace(answer, notes=[*notes, *answer.notes])


def _sources(graph: MixedGraph, given: Sequence[Prob]) -> list[Prob]:
    """An incomplete distribution becomes a slice for each pattern of missing values."""
    sources = []
    for source in available(graph, given or None) or [observed_joint(graph)]:
        if not isinstance(source, Incomplete):
            sources.append(source)
            continue
        by, special = dict.fromkeys(name for _, name in source.indicators), {*chain(*source.indicators)}
        outcomes = [event for event in source.complete.outcomes if event.variable not in by]
        roots = tuple(e for e in outcomes if e.variable not in special and is_exogenous(graph, e.variable))
        sources += [Prob(roots, source.given, source.do)] if roots else []
        if 2 ** len(by) > limits.BOUNDED_CELLS:
            raise InputError(f"bounds take at most {limits.BOUNDED_CELLS:,} patterns of missing values")
        for pattern in product(*([Event(name, value) for value in BINARY] for name in by)):
            unseen = {name for name, indicator in source.indicators if Event(indicator, SEEN) not in pattern}
            seen = (event for event in outcomes if event.variable not in unseen and event not in roots)
            sources.append(Prob((*seen, *pattern), roots + source.given, source.do))
    return sources


def _undeclared(name: str) -> InputError:
    advice = f"declare them, as in values {name}: 0, 5, 10; for means, the least and the greatest will do"
    return InputError(f"bounds need the values of {name}", advice=advice)


def _require_declared(mentioned: Sequence[Expr], facts: Sequence[Fact], domains: Domains) -> None:
    """No variable is taken to be 0 or 1 if it is compared with other numbers, or has only means given."""
    numeric = [
        call
        for expr in mentioned
        for call in walk(without_means(expr))
        if isinstance(call, Call)
        and any(
            isinstance(n, Negation) or (isinstance(n, Number) and n.value not in (0, 1)) for n in walk(call)
        )
    ]
    written = {name for name, value, _ in events_in(*mentioned) if isinstance(value, Constant)}
    unwritten = (name for name in variables_in(*(fact.left for fact in facts)) if name not in written)
    for name in (name for name in chain(variables_in(*numeric), unwritten) if not domains.of(name)):
        raise _undeclared(name)


def _values(mentioned: Sequence[Expr], graph: MixedGraph, domains: Domains, notes: list[str]) -> ValueLists:
    """An undeclared variable is taken to have the values that are written, and 0 and 1 where none is."""
    written: dict[str, list[Constant]] = {name: [] for name in variables_in(*mentioned)}
    for name, value, _ in events_in(*mentioned):
        written[name] += [value] if isinstance(value, Constant) else []
    values = {}
    for name, constants in written.items():
        if name not in graph.index:
            raise InputError(f"the graph has no variable {name}")
        values[name] = domains.of(name) or in_order(list(dict.fromkeys(constants)))
        for stray in (value for value in constants if value not in values[name]):
            raise InputError(f"{name} has no value {stray.text}")
        if len(values[name]) < 2:
            raise _undeclared(name)
    taken = [
        f"{n}: {', '.join(v.text for v in values[n])}"
        for n in graph.names
        if n in values and not domains.of(n)
    ]
    notes += [f"taken to be all the values: {'; '.join(taken[:10])}"] if taken else []
    return values


def _explicit(query: Expr, values: ValueLists) -> dict[Symbol, Constant]:
    """A bare `x` is the value true, and `x'` is false."""
    at = {}
    for symbol in free_symbols(query):
        value = event_value(symbol, Domains(values))
        if value is None:
            example = plain.events((Event(symbol.variable, values[symbol.variable][-1]),))
            raise InputError(
                f"it isn't clear which value of {symbol.variable} is meant", advice=f"write {example}"
            )
        at[symbol] = value
    return at


def _is_symmetric(expressions: Sequence[Expr], at: Mapping[Symbol, Constant]) -> bool:
    """Whether the bounds hold whichever value each symbol has, so that they can be written with symbols."""
    names = {symbol.variable for symbol in at}
    nodes = (node for expr in expressions for node in walk(without_means(expr)))
    return (
        all(symbol.mark in ("", "'") for symbol in at)
        and not any(
            isinstance(value, Constant) and name in names for name, value, _ in events_in(*expressions)
        )
        and not any(
            isinstance(node, Quantity) and getattr(node.value, "variable", "") in names for node in nodes
        )
    )


def _symbols(at: Mapping[Symbol, Constant], values: ValueLists) -> dict[Event, Event]:
    symbols = [Symbol(name, mark) for name, _ in at for mark in ("", "'")]
    return {Event(s.variable, event_value(s, Domains(values)) or s): Event(s.variable, s) for s in symbols}


def _renamed(expr: Expr, symbols: Mapping[Event, Event]) -> Expr:
    if isinstance(expr, Prob):
        return Prob(
            *(tuple(symbols.get(e, e) for e in part) for part in (expr.outcomes, expr.given, expr.do))
        )
    return map_children(expr, lambda child: _renamed(child, symbols))


def _facts(source: Prob, values: ValueLists, knowledge: Knowledge, notes: list[str]) -> list[Fact]:
    """The cells of a distribution, as a table or a whole model gives them."""
    cells = [(cell, knowledge.probability(cell)) for cell in cells_of(source, values)]
    if any(isinstance(value, Undefined) and value.is_unknown for _, value in cells):
        notes.append(f"the model doesn't give all of {plain(source)}")
    return [Fact(cell, value, UNPLACED) for cell, value in cells if not isinstance(value, Undefined)]
