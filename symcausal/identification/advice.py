"""What would make a query identifiable: a measurement, an experiment, or one edge less."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property, partial
from itertools import islice
from typing import Literal, NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.errors import Budget, DividesByZero, InputError, LimitReached
from symcausal.base.fewest import fewest
from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.binding import free_symbols, outcomes_in, substitute, without_means
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Expr,
    Prob,
    Symbol,
    generic_event,
    is_causal,
    is_counterfactual,
    terms_of,
    variables_in,
    variables_of,
)
from symcausal.expr.policies import has_policy
from symcausal.expr.sources import Incomplete, unprovided
from symcausal.expr.values import event_value
from symcausal.expr.worlds import with_subscripts
from symcausal.graph.mixed import MixedGraph, neighbours
from symcausal.graph.observed import available, observed_joint
from symcausal.graph.projection import ancestral_part
from symcausal.identification.answers import Blocked, NamedHedge
from symcausal.identification.derive import Deriver
from symcausal.identification.query import identify_from, needs_equations, quick_formula
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves

Kind = Literal["collect", "randomize", "measure", "rule_out", "declare", "structural", "values", "bounds"]


class Advice(NamedTuple):
    kind: Kind
    variables: tuple[str, ...] = ()  # for an edge, its ends
    source: Prob | None = None
    arrow: str = ""
    instance: tuple[Mapping[Symbol, Constant], Expr] | None = None  # some values, and the formula at them


def _searched(query: Expr, setting: Setting, sources: Sequence[Prob] | None) -> Expr | None:
    """A formula from a short search that also uses the assumed equations and inequalities."""
    return identify_from(query, setting, sources, budget=limits.QUICK_SEARCH_TERMS).formula


class Adviser:
    def __init__(
        self, query: Expr, setting: Setting, sources: Sequence[Prob] | None, hedge: NamedHedge | None
    ) -> None:
        self.query, self.setting, self.sources, self.hedge = query, setting, sources, hedge
        graph = setting.graph
        self.own_data = available(graph, None) or ()  # the graph's selected or incomplete sample
        self.work = Budget(limits.ADVICE_RECOVERY_WORK, "steps")
        self.asked = variables_in(query)
        named = [*self.asked, *setting.assumed_variables, *(graph.notes.selected if graph else ())]
        named += (by for name, by in graph.notes.missing.items()) if graph else ()
        self.causes = graph.ancestors(graph.mask(named)) if graph else 0

    def advice(self) -> list[Advice]:
        found: list[Advice] = []
        # Each try works out the assumptions and folds the terms afresh, so together they get one allowance.
        work = limits.ADVICE_PLANNING_WORK if self.setting.potential else limits.ADVICE_TERMS_WORK
        is_costly = self.setting.potential or len(terms_of(without_means(self.query))) > 1
        with one_claim(lambda: work) if is_costly else nullcontext():
            found.extend(() if self._is_dense() else self._each())
        return found

    def _each(self) -> Iterator[Advice]:
        graph = self.setting.graph
        yield from self._at_true_values()
        yield from self._about_assumptions()
        if not self.own_data and (source := self.further_source) and not source.do:
            yield Advice("collect", variables_of(source.outcomes), source)
            return
        measurements = self._measurements(graph) if graph else []
        yield from measurements
        # No experiment helps with a query that has no action.
        source = None if measurements and not is_causal(self.query) else self.further_source
        if source and (source.do or not measurements):
            kind: Kind = "randomize" if source.do else "collect"
            yield Advice(kind, variables_of(source.do or source.outcomes), source)
        if graph:
            yield from self._edges(graph)
            if is_causal(self.query) and not (self.own_data or has_policy(self.query)):
                yield Advice("bounds")

    def _is_dense(self) -> bool:
        """Whether hidden causes join so many variables that each try would be slow."""
        graph = self.setting.graph
        if not graph or self.causes.bit_count() <= limits.ADVISED_DISTRICT:
            return False
        hidden = graph.latent & self.causes
        joined = (graph.confounded | neighbours(graph.children, hidden)) & self.causes
        return joined.bit_count() > limits.ADVISED_DISTRICT

    def _at_true_values(self) -> list[Advice]:
        """Books write `x` for true and `x'` for false, and monotonicity gives a formula only for those."""
        if not self.setting.relations:
            return []
        symbols, domains = free_symbols(self.query), self.setting.domains
        at = {symbol: value for symbol in symbols if (value := event_value(symbol, domains))}
        if not at or not len(at) == len(domains.declared_among(symbols)) == len(symbols):
            return []
        formula = _searched(substitute(self.query, at), self.setting, self.sources)
        names = tuple(dict.fromkeys(symbol.variable for symbol in symbols))
        return [Advice("values", names, instance=(at, formula))] if formula else []

    def _about_assumptions(self) -> Iterator[Advice]:
        for unit in (relation for relation in self.setting.relations if isinstance(relation, UnitRelation)):
            both = Addition((unit.left, unit.right))
            names = tuple(dict.fromkeys(outcome.variable for outcome in outcomes_in(both)))
            if unit.sign != "=" and (undeclared := tuple(n for n in names if not self.setting.domains.of(n))):
                yield Advice("declare", undeclared)
            elif (
                unit.sign == "=" and is_causal(self.query) and len(names) > 1 and not is_counterfactual(both)
            ):
                yield Advice("structural", names[:1])

    def _works(self, graph: MixedGraph | None, sources: Sequence[Prob] | None, is_final: bool = True) -> bool:
        """Whether a formula is found, and in the end whether the kernel proves it."""
        old = self.setting
        setting = old if graph is old.graph else Setting(graph, old.assumptions, old.domains, old.relations)
        if self.work.left <= 0:
            return False
        if needs_equations(self.query, setting):
            return _searched(self.query, setting, sources) is not None
        allowed = Budget(min(self.work.left, limits.RECOVERY_WORK // 20), self.work.unit)
        formula = quick_formula(self.query, setting, sources, work=allowed)
        self.work.left -= allowed.amount - allowed.left
        return formula is not None and (not is_final or proves(self.query, formula, setting))

    def _listed(self, options: Iterable[tuple[Advice, MixedGraph]], size: int) -> list[Advice]:
        """The first few changes of the graph that are enough."""
        tries = min(limits.ADVICE_TRIES, limits.SHRINKING_WORK // size) // (1 if self.sources is None else 3)
        enough = (
            advice for advice, graph in islice(options, tries) if self._works(graph, self._data_of(graph))
        )
        return list(islice(enough, limits.ADVICE_LISTED))

    def _data_of(self, graph: MixedGraph) -> Sequence[Prob] | None:
        return available(graph, self.sources[len(self.own_data) :] if self.sources else None)

    def _measurements(self, graph: MixedGraph) -> list[Advice]:
        """Latent variables to measure, or missing ones to measure for everyone."""
        if self.sources is not None and not self.own_data:
            return []
        unseen = graph.names_in(self.causes & (graph.latent | graph.mask(graph.notes.missing)))

        def measured(names: Sequence[str]) -> MixedGraph:
            missing = {name: by for name, by in graph.notes.missing.items() if name not in names}
            latent = graph.names_in(graph.latent & ~graph.mask(names))
            return MixedGraph(
                graph.declared,
                graph.directed,
                graph.bidirected,
                latent,
                graph.notes._replace(missing=missing),
            )

        def is_worthwhile(names: Sequence[str]) -> bool:
            """To measure all that an observational query lacks is to measure the query."""
            lacking = set(self.asked).intersection(unseen)
            return is_causal(self.query) or not lacking or not lacking <= set(names)

        def works(names: Sequence[str]) -> bool:
            return self._works(new := measured(names), self._data_of(new), False)

        size = len(graph.names) + len(graph.directed)
        singles = ((Advice("measure", (name,)), measured([name])) for name in unseen if is_worthwhile([name]))
        if (found := self._listed(singles, size)) or not (
            1 < len(unseen) <= limits.ADVICE_VARIABLES and works(unseen)
        ):
            return found
        names = tuple(fewest(unseen, works, size))
        return self._listed([(Advice("measure", names), measured(names))] * is_worthwhile(names), size)

    def _edges(self, graph: MixedGraph) -> list[Advice]:
        """Edges whose absence is enough. To assume away the effect that is asked about is no advice."""
        near = set(self.hedge.larger if self.hedge else self.asked)
        events = [
            event for term in terms_of(without_means(self.query)) for event in with_subscripts(term).events
        ]
        paths = {(setting.variable, event.variable) for event in events for setting in event.world}
        relevant = set(graph.names_in(self.causes))
        edges = [("<->", edge) for edge in graph.bidirected] + [("->", edge) for edge in graph.directed]
        edges = sorted(
            (each for each in edges if relevant.issuperset(each[1])),
            key=lambda each: -len(near.intersection(each[1])),
        )

        def effects(diagram: MixedGraph) -> set[tuple[str, str]]:
            return {(x, y) for x, y in paths if diagram.ancestors(diagram.mask([y])) & diagram.mask([x])}

        def options() -> Iterator[tuple[Advice, MixedGraph]]:
            size = len(graph.names) + len(graph.directed) + len(graph.bidirected) + len(paths)
            for arrow, edge in edges[: limits.ADVICE_EDGE_WORK // size]:
                kinds = (("->", graph.directed), ("<->", graph.bidirected))
                smaller = graph.with_edges(
                    *([e for e in kind if (sign, e) != (arrow, edge)] for sign, kind in kinds)
                )
                if arrow == "<->" or effects(smaller) == effects(graph):
                    yield Advice("rule_out", edge, arrow=arrow), smaller

        return self._listed(options(), len(graph.names) + len(edges))

    @cached_property
    def further_source(self) -> Prob | None:
        """The smallest that is enough and isn't the query, with the fewest actions."""
        query, setting, graph = self.query, self.setting, self.setting.graph
        names = graph.names_in(graph.ancestors(graph.mask(self.asked)) & ~graph.latent) if graph else ()
        if len(names) > limits.ADVICE_VARIABLES:
            return None
        given = list(self.sources or ())
        if self.sources is None and graph:  # the rest of the observed joint adds nothing
            given = [observed_joint(ancestral_part(graph, [*self.asked, *setting.assumed_variables]))]
        terms = []
        with suppress(Blocked, LimitReached, DividesByZero, InputError):
            terms = terms_of(Deriver(query, setting, given).targets[0])
        names = names or tuple(variables_in(*terms, *given))
        if not terms or len(names) > limits.ADVICE_VARIABLES or self._works(graph, given, False):
            return None
        lacking = [
            term for term in terms if len(terms) == 1 or not quick_formula(term, setting, given)
        ] or terms

        def source(measured: Sequence[str], actions: Sequence[str]) -> Prob:
            return Prob(tuple(map(generic_event, sorted(measured))), (), tuple(map(generic_event, actions)))

        def suffices(actions: Sequence[str], measured: Sequence[str]) -> bool:
            return bool(measured) and self._works(graph, [*given, source(measured, actions)], False)

        treatments = list(dict.fromkeys(name for term in terms for name in variables_of(term.do)))
        singles = [[name] for name in dict.fromkeys([*treatments, *(names if treatments else ())])]
        for actions in [[], *singles, treatments][
            : 3 if any(isinstance(s, Incomplete) for s in given) else None
        ]:
            rest = sorted(
                (name for name in names if name not in actions), key=lambda name: name not in self.asked
            )
            if suffices(actions, rest):
                found = source(fewest(rest, partial(suffices, actions)), actions)
                is_query = not any(unprovided(term, [found]) for term in lacking) and (
                    len(terms) == 1 or not is_counterfactual(query)
                )
                if not is_query and self._works(graph, [*given, found]):
                    return found
        return None
