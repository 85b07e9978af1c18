"""A structural model of the whole graph from a distribution of response types."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, combinations, pairwise, product
from math import prod
from operator import and_

from symcausal.bounding.responses import Response, Responses, Types
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import Constant
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph, reach
from symcausal.model.cone import Row
from symcausal.model.sampling import ValueLists, certain, hidden_names, numbered, require_small_table, uniform


class Wiring:
    """How each district's response type reaches its variables, and each variable its children.

    The variables of `graph` that the responses leave out are hidden, and pass on whatever reaches them.
    `declared` has the values of those that may not take any number of them.
    """

    def __init__(self, graph: MixedGraph, responses: Responses, declared: ValueLists) -> None:
        self.graph, self.responses, self.declared = graph, responses, declared
        self._hidden = graph.everything & ~graph.mask(responses.graph.names)
        self._inputs: dict[str, dict[str, str]] = {}  # for each variable, where each signal comes from
        self.causes: dict[int, str] = {}
        self.unjoined: list[tuple[str, ...]] = []  # districts with no hidden cause of all their variables
        fresh = hidden_names(graph.names)
        # A parent with no directed path to its child stands in for their hidden cause, which reaches both.
        proxies = {}
        for parent, child in responses.graph.directed:
            if self._reaches(children := graph.names_in(graph.children[graph.index[parent]]), [child]):
                self._route(parent, children, child)
            else:
                proxies[parent] = child
        for district, names in enumerate(responses.districts):
            names += (proxies[names[0]],) if names[0] in proxies else ()
            if len(names) == 1 and not responses.parents[names[0]]:
                self.causes[district] = names[0]
            elif starts := next(
                (heads for heads in self._entrances(names) if self._reaches(heads, names)), None
            ):
                is_root = (
                    starts[0] not in names and len(starts) == 1 and not graph.parents[graph.index[starts[0]]]
                )
                cause = self.causes[district] = starts[0] if is_root else next(fresh)
                for name in names:
                    self._route(cause, starts, name)
            else:
                self.unjoined.append(names)
        self.restricted = [
            name for name in graph.names_in(self._hidden) if name in declared and self._is_used(name)
        ]

    def _is_used(self, name: str) -> bool:
        return name in self._inputs or name in self.causes.values()

    def _entrances(self, names: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """The sets of variables that one hidden cause may point to."""
        if len(names) == 1:
            yield names
        common = reduce(and_, (self.graph.ancestors(self.graph.mask([name])) for name in names), self._hidden)
        yield from ((name,) for name in self.graph.names_in(common))
        yield from self.graph.bidirected
        if all(
            self.graph.siblings[self.graph.index[a]] & self.graph.mask([b]) for a, b in combinations(names, 2)
        ):
            yield names

    def _reaches(self, starts: Sequence[str], names: Sequence[str]) -> bool:
        graph = self.graph
        reached = reach(graph.children, graph.mask(starts), stop_at=~self._hidden)
        self.responses.budget.spend(
            100 + (reached.bit_count() + len(names) // 4) * (5 + len(graph.names) // 500)
        )
        return not graph.mask(names) & ~reached

    def _route(self, signal: str, starts: Sequence[str], target: str) -> None:
        """Along a shortest path through hidden variables."""
        graph, queue, came_from = self.graph, list(starts), dict.fromkeys(starts, signal)
        for name in queue:
            if target in came_from:
                break
            if self._hidden & graph.mask([name]):
                children = [
                    c for c in graph.names_in(graph.children[graph.index[name]]) if c not in came_from
                ]
                self.responses.budget.spend(20 + len(children))
                came_from |= dict.fromkeys(children, name)
                queue += children
        while target != signal:
            target = self._inputs.setdefault(target, {}).setdefault(signal, came_from[target])

    def network(self, types: Types, point: Row) -> Network | None:
        """None if the graph or a hidden variable's values have no room for these types."""
        if self.unjoined:
            return None
        graph, responses = self.graph, self.responses
        units = {district: _coupled(types, district, point) for district in self.causes}
        values, tables = dict(responses.values), {}
        for district, cause in self.causes.items():
            if cause in responses.values:
                shares = dict.fromkeys(values[cause], Fraction(0))
                for share, response in units[district]:
                    shares[response.get((cause, ()), values[cause][0])] += share
                tables[cause] = Conditional((), [list(shares.values())])
                continue
            values[cause] = self.declared.get(cause) or numbered(max(2, len(units[district])))
            if (spare := len(values[cause]) - len(units[district])) < 0:
                return None
            units[district] += [(Fraction(0), units[district][0][1])] * spare
            tables[cause] = Conditional((), [[share for share, _ in units[district]]])
        carried: dict[str, list[dict[str, Constant]]] = {}  # what each value of a hidden variable stands for
        for name in (name for name in graph.names if name not in tables):
            inputs = self._inputs.get(name)
            if not inputs:
                values[name] = self.declared.get(name, BINARY)
                tables[name] = uniform(len(values[name]))
                continue
            if name not in responses.values:
                require_small_table(size := prod(len(values[signal]) for signal in inputs))
                values[name] = self.declared.get(name) or numbered(size)
                if len(values[name]) < size:
                    return None
                carried[name] = [
                    dict(zip(inputs, s, strict=True)) for s in product(*map(values.__getitem__, inputs))
                ]
            parents = tuple(dict.fromkeys(inputs.values()))
            require_small_table(len(values[name]) * prod(len(values[parent]) for parent in parents))
            rows = []
            for setting in product(*(range(len(values[parent])) for parent in parents)):
                at = dict(zip(parents, setting, strict=True))
                signals = {
                    signal: values[p][at[p]] if p == signal else carried[p][at[p] % len(carried[p])][signal]
                    for signal, p in inputs.items()
                }
                output = (
                    carried[name].index(signals)
                    if name in carried
                    else self._output(name, signals, units, values)
                )
                rows.append(certain(output, len(values[name])))
            tables[name] = Conditional(parents, rows)
        latent = [name for name in tables if name not in graph.index or graph.latent & graph.mask([name])]
        return Network({name: values[name] for name in tables}, tables, tuple(latent))

    def _output(
        self,
        name: str,
        signals: Mapping[str, Constant],
        units: Mapping[int, list[tuple[Fraction, Response]]],
        values: ValueLists,
    ) -> int:
        district = self.responses.district_of[name]
        cause = self.causes[district]
        _, response = units[district][values[cause].index(signals[cause])]
        entry = (
            name,
            tuple(
                signals.get(parent) or values[parent][self._output(parent, signals, units, values)]
                for parent in self.responses.parents[name]
            ),
        )
        return values[name].index(response.get(entry, values[name][0]))


def _coupled(types: Types, district: int, point: Row) -> list[tuple[Fraction, Response]]:
    """One distribution for all the district's blocks. Pairing them by quantiles keeps it small."""
    columns = []
    for block, entries in enumerate(types.blocks):
        if types.responses.district_of[entries[0][0]] == district:
            present = [(point[cell], outputs) for cell, outputs in types.listed(block) if point.get(cell)]
            columns.append((entries, list(accumulate(share for share, _ in present)), present))
    cuts = sorted({Fraction(0), Fraction(1), *(end for _, ends, _ in columns for end in ends)})
    return [
        (
            high - low,
            {
                entry: output
                for entries, ends, present in columns
                for entry, output in zip(entries, present[bisect_left(ends, high)][1], strict=True)
            },
        )
        for low, high in pairwise(cuts)
    ]
