"""What the needs of several steps come to when they are taken together."""

from collections import Counter
from collections.abc import Sequence

from symcausal.base import limits
from symcausal.checker.chains import CheckedChain
from symcausal.checker.claims import Link
from symcausal.checker.decide import Need
from symcausal.checker.needs.candidates import Candidates, edges_of
from symcausal.checker.scope import assuming, variables_about
from symcausal.expr.assumptions import Arrows, Assumption, Relation, Values
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Expr,
    Independence,
    Negation,
    Prob,
    has_terms,
    is_causal,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.printer import Printer
from symcausal.expr.worlds import parts
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.graph.projection import project
from symcausal.graph.separation import holds
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_independence


def _conditional(chains: Sequence[CheckedChain]) -> list[tuple[Link, tuple[Need, ...]]]:
    steps = (step for chain in chains for step in chain.steps if step.decision.verdict == "conditional")
    return [(step.link, step.decision.needs) for step in steps if isinstance(step.link, Link)]


def graph_of(chains: Sequence[CheckedChain]) -> MixedGraph | None:
    """The graph that the steps of a chain or a section hold in, if their needs amount to one.

    It has every need, and as many as it can of the edges that the steps' factors suggest.
    """
    steps = _conditional(chains)
    assumptions = dict.fromkeys(need.assumption for _, needs in steps for need in needs)
    claims = [each for each in assumptions if isinstance(each, Independence)]
    graphs = [each for each in assumptions if isinstance(each, Arrows)]
    if not graphs and len(claims) < 2:
        return None
    links = [
        link for link, needs in steps if any(isinstance(n.assumption, Independence | Arrows) for n in needs)
    ]
    terms = [term for link in links for term in Candidates(link.left, link.right).terms[0]]
    named = [
        n for each in assumptions if isinstance(each, Independence | Arrows) for n in variables_about(each)
    ]
    variables = list(dict.fromkeys([*named, *variables_in(*terms)]))
    if len(variables) > limits.NEED_PICTURE_VARIABLES:
        return None

    def fits(graph: MixedGraph) -> bool:
        setting = Setting(graph)
        return all(_is_within(graph, arrows) for arrows in graphs) and all(
            holds(graph, claim) if claim.is_plain else proves_independence(claim, setting) for claim in claims
        )

    needed = (need.assumption for link, needs in steps if is_causal(link.left, link.right) for need in needs)
    causal = [each for each in needed if isinstance(each, Arrows)]
    graph = MixedGraph(variables)
    for edge, is_directed in _suggested(causal, claims, terms):
        try:
            larger = graph.with_edges(
                (*graph.directed, *[edge] * is_directed), (*graph.bidirected, *[edge] * (not is_directed))
            )
        except CycleError:
            continue
        graph = larger if fits(larger) else graph
    return graph if graph.directed else None


def _suggested(
    graphs: Sequence[Arrows], claims: Sequence[Independence], terms: Sequence[Prob]
) -> list[tuple[Edge, bool]]:
    """Edges, with whether they are directed. Terms of one variable, used often, are likely tables."""
    members = (parts(member) for claim in claims for member in claim.members)
    effects = [(treatment, name) for name, world, _ in members for treatment in variables_of(world)]
    uses = Counter((variables_of(term.outcomes), frozenset(variables_of(term.given))) for term in terms)
    tables = sorted(
        terms,
        key=lambda t: (len(t.outcomes), -uses[variables_of(t.outcomes), frozenset(variables_of(t.given))]),
    )
    edges = [*(edge for arrows in graphs for edge in arrows.directed), *effects, *edges_of(tables)]
    hidden = (edge for arrows in graphs for edge in arrows.bidirected)
    return list(dict.fromkeys([*((e, True) for e in edges if e[0] != e[1]), *((e, False) for e in hidden)]))


def _is_within(graph: MixedGraph, arrows: Arrows) -> bool:
    part = project(graph, graph.mask(variables_about(arrows)))
    hidden = set(map(frozenset, part.bidirected)) <= set(map(frozenset, arrows.bidirected))
    return hidden and set(part.directed) <= set(arrows.directed)


def only_trivially(checked: CheckedChain) -> str | None:
    """What is wrong with a chain whose needs can hold together only in a case that nobody has in mind."""
    steps, printer = _conditional([checked]), Printer(checked.chain.names)
    needs = list({need.assumption: need for _, each in steps for need in each}.values())
    assumptions = [need.assumption for need in needs]
    values: dict[str, Need] = {}
    for need in needs:
        assumption = need.assumption
        if isinstance(assumption, Values) and (other := values.setdefault(assumption.variable, need)) != need:
            return f"the steps need both {other.claim} and {need.claim}"
        if (
            isinstance(assumption, Relation)
            and assumption.right == ONE
            and _is_a_distribution(assumption.left)
        ):
            return f"{need.claim} holds at every value only if there is just one value"
    if len(needs) > limits.NEED_FACTS or all(need.stated for need in needs):
        return None

    def follows(left: Expr, right: Expr, some: Sequence[Assumption]) -> bool:
        return proves(
            left, right, assuming(checked.chain.setting, some), "=", work_budget(limits.NEED_PROOF_WORK)
        )

    def takes_all(left: Expr, right: Expr) -> bool:
        one_step = ([need.assumption for need in each] for _, each in steps)
        return follows(left, right, assumptions) and not any(follows(left, right, some) for some in one_step)

    last = checked.steps[-1].link
    if not isinstance(last, Link) or any(isinstance(each, Arrows | Relation) for each in assumptions):
        return None
    is_difference = any(isinstance(node, Negation) for node in walk(last.right))
    if is_difference and has_terms(last.right) and follows(last.right, ZERO, assumptions):
        return None if follows(last.right, ZERO, ()) else "the needs make its last line zero"
    for term in dict.fromkeys(terms_of(without_means(last.right)) if len(steps) > 1 else ()):
        if (term.given or term.do) and term.is_simple and takes_all(term, alone := Prob(term.outcomes)):
            return f"together the needs make {printer(term)} just {printer(alone)}"
    return None


def _is_a_distribution(expr: Expr) -> bool:
    return isinstance(expr, Prob) and bool(free_symbols(Prob(expr.outcomes)))
