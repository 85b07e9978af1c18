"""The kernel's normal form, reached by named rules. It is the long way round, for when a search fails.

Terms are unfolded until each is a c-factor, or with no graph a joint. Whatever sums to 1 or cancels goes.
"""

from collections.abc import Container, Iterator

from symcausal.expr.binding import all_symbols, fresh_symbol
from symcausal.expr.nodes import Event, Expr, Prob, Sum, variables_of
from symcausal.graph.mixed import MixedGraph
from symcausal.rules import probability as laws
from symcausal.rules.blocks import Block, flatten, merged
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
        core = mover.calculus.core(item)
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
            core = mover.calculus.core(item)
            unfolded = _unfolded(core, mover.calculus.graph, block)
            edits = mover.fitted(block, [(position, core)]) if unfolded else None
            if unfolded and edits is not None:
                yield [*edits, expanded(edits[-1].block if edits else block, position, *unfolded)]


def _unfolded(term: Prob, graph: MixedGraph | None, block: Block) -> tuple[str, Expr] | None:
    """The next law to use on a term that is its own core, unless it is a c-factor."""
    if term.given:
        return "conditional", laws.conditional(term, term.given)
    if graph is None:
        return None
    outcomes = graph.mask(variables_of(term.outcomes))
    if hidden := laws.factorized_variables(term, graph) & ~outcomes:
        taken = all_symbols(merged(block))
        added = tuple(Event(name, fresh_symbol(name, taken)) for name in graph.names_in(hidden))
        return "marginalization", laws.marginalization(term, added)
    districts = graph.districts(outcomes)
    if len(districts) == 1:
        return None

    def last_part(district: int) -> int:
        return district & ~graph.ancestors(outcomes & ~district, graph.everything & ~outcomes)

    # A district that comes wholly last splits off with no quotient.
    last = max(map(last_part, districts), key=lambda part: (part in districts, part))
    first = tuple(event for event in term.outcomes if not last >> graph.index[event.variable] & 1)
    return "chain_rule", laws.chain_rule(term, first)
