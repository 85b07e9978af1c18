"""The kernel's normal form, reached by named rules. It is the long way round, for when a search fails.

Terms are unfolded until each is a c-factor, or with no graph a joint. Whatever sums to 1 or cancels goes.
"""

from collections.abc import Container, Iterable, Iterator

from symcausal.expr.binding import all_symbols, fresh_symbol
from symcausal.expr.nodes import Event, Expr, Prob, Sum, generic_event, variables_of
from symcausal.graph.mixed import MixedGraph
from symcausal.rules import probability as laws
from symcausal.rules.blocks import Block, flatten, merged
from symcausal.rules.calculus import Calculus
from symcausal.rules.moves import Move, Mover, expanded, holders, lifted, summable, summed_out


def tidying_moves(mover: Mover, block: Block) -> Iterator[Move]:
    """The moves that no unfolding undoes."""
    uses, graph = holders(block), mover.calculus.graph
    for position, item in enumerate(block.items):
        if position < len(block.top):
            yield from mover.cancel(block, position)
        if not isinstance(item, Prob):
            continue
        idle = summable(item.outcomes, uses, 1, item) if position < len(block.top) else ()
        if graph and idle:
            kept, do = (
                graph.mask(variables_of(part)) for part in (laws.without(item.outcomes, idle), item.do)
            )
            causes = graph.ancestors(kept, do)
            idle = tuple(event for event in idle if not causes >> graph.index[event.variable] & 1)
        if idle:
            yield [summed_out(block, position, item, idle)]
        core = _core(mover, item)
        if any(event.value in uses for event in laws.without(item.events, core.events)):
            reduced = mover.calculus.reduced(item)
            if move := mover.fitted(block, [(position, core if reduced == item else reduced)]):
                yield move


def unfolding_moves(mover: Mover, block: Block, focus: Container[int] | None = None) -> Iterator[Move]:
    for position, item in enumerate(block.items):
        if focus is not None and position not in focus:
            continue
        if isinstance(item, Sum):
            inner = flatten(item)
            for moves in (tidying_moves(mover, inner), unfolding_moves(mover, inner)):
                yield from (lifted(block, position, move) for move in moves)
        elif isinstance(item, Prob) and item.is_simple:
            core, graph = _core(mover, item), mover.calculus.graph
            is_observed = graph and not mover.calculus.may_act
            unfolded = (
                _in_tables(core, mover.calculus, block) if is_observed else _unfolded(core, graph, block)
            )
            edits = mover.fitted(block, [(position, core)]) if unfolded else None
            if unfolded and edits is not None:
                yield [*edits, expanded(edits[-1].block if edits else block, position, *unfolded)]


def _core(mover: Mover, term: Prob) -> Prob:
    return mover.calculus.core(term) if mover.calculus.may_act else mover.calculus.reduced(term)


def _in_tables(term: Prob, calculus: Calculus, block: Block) -> tuple[str, Expr] | None:
    """With no `do`: the next law on the way to terms that give one variable all that it needs of the past."""
    order = calculus.graph.names if calculus.graph else ()

    def needed(name: str) -> tuple[str, ...]:
        past = tuple(map(generic_event, order[: order.index(name)]))
        return variables_of(calculus.reduced(Prob((generic_event(name),), past)).given)

    names = list(variables_of(term.outcomes))
    if len(names) == 1 and set(needed(names[0])) == set(variables_of(term.given)):
        return None
    if term.given:
        return "conditional", laws.conditional(term, term.given)
    for name in names:  # grows as causes are found
        names += [other for other in needed(name) if other not in names]
    if hidden := names[len(term.outcomes) :]:
        return "marginalization", _with_summed(term, hidden, block)
    last = max(term.outcomes, key=lambda event: order.index(event.variable))
    return "chain_rule", laws.chain_rule(term, laws.without(term.outcomes, (last,)))


def _with_summed(term: Prob, names: Iterable[str], block: Block) -> Expr:
    taken = all_symbols(merged(block))
    return laws.marginalization(term, tuple(Event(name, fresh_symbol(name, taken)) for name in names))


def _unfolded(term: Prob, graph: MixedGraph | None, block: Block) -> tuple[str, Expr] | None:
    """The next law to use on a term that is its own core, unless it is a c-factor."""
    if term.given:
        return "conditional", laws.conditional(term, term.given)
    if graph is None:
        return None
    outcomes = graph.mask(variables_of(term.outcomes))
    if hidden := laws.factorized_variables(term, graph) & ~outcomes:
        return "marginalization", _with_summed(term, graph.names_in(hidden), block)
    districts = graph.districts(outcomes)
    if len(districts) == 1:
        return None

    def last_part(district: int) -> int:
        return district & ~graph.ancestors(outcomes & ~district, graph.everything & ~outcomes)

    # A district that comes wholly last splits off with no quotient.
    last = max(map(last_part, districts), key=lambda part: (part in districts, part))
    first = tuple(event for event in term.outcomes if not last >> graph.index[event.variable] & 1)
    return "chain_rule", laws.chain_rule(term, first)
