"""Two models from a hedge.

Each variable of the hedge has a bit that is the noisy parity of its inputs. In the second model the smaller
district ignores the rest of the larger. All that can be observed is one bias, in the parity of the roots, and
it is made the same in both. Setting a treatment destroys it in the first model alone. Other bits, with random
tables that the models share, carry the difference to the outcomes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

from symcausal.expr.nodes import Prob, variables_in
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.graph.projection import ancestral_part, observed_part
from symcausal.identification.effects import effect_of, first_hedge
from symcausal.model.sampling import hidden_names, numbered
from symcausal.model.shapes import sparsest
from symcausal.model.witness import Question, Witness, require_small

_HALF = Fraction(1, 2)
_CHANCE_CELLS = 10  # cells of a table that take as long as working out one bit's chance
_DENOMINATORS = (4, 4, 4, 5, 10)


@dataclass(eq=False)
class _Bit:
    """`chances` has the probability of 1 for each setting of the inputs. Without it, the bit is a parity."""

    owner: str
    inputs: list["_Bit"]
    bias: Fraction = _HALF
    chances: Sequence[Fraction] = ()


def hedge_witness(question: Question, term: Prob, graph: MixedGraph) -> Witness | None:
    """For a term that is not identifiable from the observed joint."""

    def is_blocked(subgraph: MixedGraph) -> bool:
        observed = observed_part(ancestral_part(subgraph, variables_in(term)))
        return first_hedge(observed, effect_of(observed, term)) is not None

    causes = set(graph.names_in(graph.ancestors(graph.mask(variables_in(term)))))
    graph = graph.with_edges(
        *(filter(causes.issuperset, kind) for kind in (graph.directed, graph.bidirected))
    )
    graph = sparsest(graph, is_blocked)
    require_small(graph)
    random = Random(0)
    for carriers in range(3):
        for denominator in _DENOMINATORS:
            models = _Circuit(graph, term).models(question, carriers, denominator, random)
            if witness := models and question.confirmed(*models):
                return witness
    return None


class _Circuit:
    def __init__(self, graph: MixedGraph, term: Prob) -> None:
        self.graph = graph
        self.observed = observed = observed_part(graph)
        hedge = first_hedge(observed, effect_of(observed, term))
        self.inner, self.outer = (observed.names_in(part) for part in hedge or (0, 0))
        self.bits: list[_Bit] = []
        self.new_names = hidden_names(graph.names)
        self.hidden: dict[Edge, str] = {}

    def _bit(self, owner: str, *inputs: _Bit, bias: Fraction = _HALF) -> _Bit:
        self.bits.append(_Bit(owner, list(inputs), bias))
        return self.bits[-1]

    def _hedge_edges(self) -> tuple[list[Edge], list[Edge]]:
        """A forest toward the roots, and a tree of bidirected edges that spans the smaller district first."""
        directed, bidirected = self.observed.directed, self.observed.bidirected
        forest: dict[str, str] = {}
        reached = list(self.inner)
        for child in reached:
            for parent in (parent for parent, head in directed if head == child and parent in self.outer):
                if parent not in forest and (parent not in self.inner or child in self.inner):
                    forest[parent] = child
                    reached += [parent] * (parent not in self.inner)
        tree: list[Edge] = []
        spanned = {self.inner[0]}
        for district in (self.inner, self.outer):
            for edge in (edge for _ in district for edge in bidirected if set(edge) <= set(district)):
                if len(spanned.intersection(edge)) == 1:
                    spanned.update(edge)
                    tree.append(edge)
        return list(forest.items()), tree

    def _latent_paths(self, end: str) -> dict[str, list[str]]:
        """For each variable that leads to `end` through latent ones alone, those on the way."""
        graph = self.graph
        paths: dict[str, list[str]] = {end: []}
        reached = [end]
        for child in reached:
            for parent in graph.names_in(graph.parents[graph.index[child]]):
                if parent not in paths:
                    paths[parent] = [child, *paths[child]] if child != end else []
                    reached += [parent] * (graph.latent >> graph.index[parent] & 1)
        return paths

    def _relay(self, bit: _Bit, path: Sequence[str]) -> _Bit:
        for latent in path:
            bit = self._bit(latent, bit)
        return bit

    def _common_cause(self, edge: Edge) -> list[_Bit]:
        """A fair bit, as it reaches each end of a bidirected edge of the projection."""
        latent = set(self.graph.names_in(self.graph.latent))
        sides = [
            {top: path for top, path in self._latent_paths(end).items() if top in latent or top == end}
            for end in edge
        ]
        for top in sides[0]:
            if top in sides[1]:
                source = self._bit(top, bias=Fraction(0))
                return [self._relay(source, side[top]) for side in sides]
        edges = self.graph.bidirected
        tops = next((a, b) for a, b in product(*sides) if (a, b) in edges or (b, a) in edges)
        source = self._bit(self.hidden.setdefault(tops, next(self.new_names)), bias=Fraction(0))
        return [
            self._relay(source, [top] * (top in latent) + side[top])
            for top, side in zip(tops, sides, strict=True)
        ]

    def models(
        self, question: Question, carriers: int, denominator: int, random: Random
    ) -> tuple[Network, Network] | None:
        """With `carriers` 1, hedge variables with other edges carry too; with 2, all of them do."""
        forest, tree = self._hedge_edges()
        parity = {name: self._bit(name) for name in self.outer}
        ignored: list[_Bit] = []
        noisy_outside = len(self.outer) - len(self.inner)
        for edge, is_directed in [*((edge, True) for edge in forest), *((edge, False) for edge in tree)]:
            before = len(self.bits)
            if is_directed:
                arrivals = [(edge[1], self._relay(parity[edge[0]], self._latent_paths(edge[1])[edge[0]]))]
            else:
                arrivals = list(zip(edge, self._common_cause(edge), strict=True))
            for end, bit in arrivals:
                parity[end].inputs.append(bit)
            if not set(edge) <= set(self.inner):
                ignored += [bit for _, bit in arrivals]
                noisy_outside += sum(bool(bit.bias) for bit in self.bits[before:])
        self._add_carriers(parity, forest, tree, carriers, denominator, random)
        changes = {
            parity[name]: replace(parity[name], inputs=[b for b in parity[name].inputs if b not in ignored])
            for name in self.inner
        }
        changes[parity[self.inner[-1]]].bias *= _HALF**noisy_outside
        first, second = (self._network(question, changed) for changed in ({}, changes))
        return (first, second) if first and second else None

    def _add_carriers(
        self,
        parity: dict[str, _Bit],
        forest: list[Edge],
        tree: list[Edge],
        carriers: int,
        denominator: int,
        random: Random,
    ) -> None:
        observed = self.observed
        directed = [edge for edge in observed.directed if carriers == 2 or edge not in forest]
        bidirected = [edge for edge in observed.bidirected if edge not in tree]
        fed = {child for _, child in directed}.union(*bidirected)
        linked = fed.union(*directed)
        carrier = {
            name: self._bit(name, *([parity[name]] if name in parity else []))
            for name in observed.names
            if (name in linked and name not in parity) or (carriers and name in fed)
        }
        for parent, child in (edge for edge in directed if edge[1] in carrier):
            path = self._latent_paths(child)[parent]
            carrier[child].inputs += [
                self._relay(bits[parent], path) for bits in (parity, carrier) if parent in bits
            ]
        for edge in (edge for edge in bidirected if set(edge) <= carrier.keys()):
            for end, bit in zip(edge, self._common_cause(edge), strict=True):
                carrier[end].inputs.append(bit)
        for bit in carrier.values():
            bit.chances = [
                Fraction(random.randrange(1, denominator), denominator) for _ in range(2 ** len(bit.inputs))
            ]

    def _network(self, question: Question, changes: dict[_Bit, _Bit]) -> Network | None:
        """None where a declared domain has too few values for a variable's bits."""
        owned = {
            name: [bit for bit in self.bits if bit.owner == name]
            for name in (*self.hidden.values(), *self.graph.names)
        }
        values = {
            name: question.mentions.values_of(name, max(2, 2 ** len(bits))) for name, bits in owned.items()
        }
        values.update({name: numbered(2 ** len(owned[name])) for name in self.hidden.values()})
        if any(len(values[name]) < 2 ** len(bits) for name, bits in owned.items()):
            return None

        def states(name: str) -> Iterator[dict[_Bit, int]]:
            """The bits behind each value. Spare values share the last setting."""
            settings = list(product((0, 1), repeat=len(owned[name])))
            for position in range(len(values[name])):
                yield dict(zip(owned[name], settings[min(position, len(settings) - 1)], strict=True))

        tables = {}
        for name, bits in owned.items():
            parents = tuple(
                dict.fromkeys(
                    i.owner for bit in bits for i in changes.get(bit, bit).inputs if i.owner != name
                )
            )
            settings, rows = list(states(name)), []
            cells = len(settings) * prod(len(values[parent]) for parent in parents)
            question.budget.spend(cells * (_CHANCE_CELLS * len(bits) + len(settings) // 4))
            for setting in product(*map(states, parents)):
                inputs = {bit: state for part in setting for bit, state in part.items()}
                rows.append(
                    [
                        prod(
                            (_chance(changes.get(bit, bit), state[bit], inputs | state) for bit in bits),
                            start=Fraction(1, settings.count(state)),
                        )
                        for state in settings
                    ]
                )
            tables[name] = Conditional(parents, rows)
        return Network(values, tables, (*self.hidden.values(), *self.graph.names_in(self.graph.latent)))


def _chance(bit: _Bit, value: int, states: dict[_Bit, int]) -> Fraction:
    inputs = [states[source] for source in bit.inputs]
    if bit.chances:
        one = bit.chances[sum(state << place for place, state in enumerate(inputs))]
        return one if value else 1 - one
    return (1 - bit.bias if (value + sum(inputs)) % 2 else 1 + bit.bias) / 2
