"""Answers about Markov equivalence classes, and discovery."""

import re
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import Generic, TypeVar

from symcausal.api.graph.answers import Answer, Listing
from symcausal.api.graph.names import Variables, spellings
from symcausal.api.graph.questions import Questions
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Source, excerpt
from symcausal.expr.names import Names
from symcausal.expr.nodes import Independence
from symcausal.graph import discovery
from symcausal.graph.effort import Effort
from symcausal.graph.equivalence import ancestral_graph, difference
from symcausal.graph.fewest_edges import fewest_edges
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.pattern import Pattern
from symcausal.graph.separation import holds, open_path
from symcausal.read.independence import read_claim
from symcausal.write.views import graphs
from symcausal.write.views.graphs import GraphView, spelled

Public = TypeVar("Public", bound=Questions)  # `Graph`, which imports this module
Statement = str | PathLike[str] | Independence
Statements = Statement | Iterable[Statement] | discovery.Oracle

# A statement ends at a line end or a semicolon, and may have a list's bullet or number before it.
_STATEMENT = re.compile(r'#.*|(?:^[ \t]*(?:[-*•]|\(?\d+[.)])[ \t]+)?((?:"[^"\n]*"|\\.|[^;#\n])+)', re.M)


class Equivalence(Answer):
    """Truthy if two graphs imply the same independencies. Otherwise `difference` holds in just one."""

    def __init__(self, first: MixedGraph, second: MixedGraph) -> None:
        self.difference = claim = difference(first, second)
        self.implied_by = claim and ("first" if holds(first, claim) else "second")
        self._other = second if self.implied_by == "first" else first
        self.path = claim and open_path(self._other, Independence(claim.y, claim.x, claim.given))

    def __bool__(self) -> bool:
        return self.difference is None

    def _view(self) -> GraphView:
        return graphs.equivalence(self._other, self.difference, self.implied_by, self.path)


class Reduction(Answer, Generic[Public]):
    """`graph` keeps the independencies. `is_fewest` says that no graph does so with fewer edges."""

    def __init__(self, public: Callable[[MixedGraph], Public], graph: MixedGraph, ancestral: bool) -> None:
        self._found, self.is_fewest = (ancestral_graph(graph), True) if ancestral else fewest_edges(graph)
        self.graph, self.ancestral = public(self._found), ancestral

    def __bool__(self) -> bool:
        return True

    def _view(self) -> GraphView:
        return graphs.reduction(self._found, self.is_fewest, self.ancestral)


class EquivalenceClass(Listing[Public]):
    """An iterator of the DAGs in a class. `directed` and `undirected` are the edges of its CPDAG.

    Falsy if there is no such DAG. Then `reason` says why, and `nearest` may be a class that implies more.
    """

    def __init__(
        self,
        public: Callable[[MixedGraph], Public],
        limit: int | None,
        pattern: Pattern | None,
        reason: str | None = None,
    ) -> None:
        super().__init__(limit)
        self._public, self._pattern, self.reason = public, pattern, reason
        self.nearest = EquivalenceClass(public, limit, pattern) if pattern and reason else None
        self.directed = pattern.directed_edges() if pattern and not reason else []
        self.undirected = pattern.undirected_edges() if pattern and not reason else []

    def _generate(self, effort: Effort) -> Iterator[Public]:
        return map(self._public, self._pattern.members() if self._pattern and not self.reason else ())

    def shown(self) -> tuple[list[Public], bool]:
        """Unless another limit is asked for, fewer of a large class's DAGs are written out."""
        most = max(1, limits.LISTED_EDGES // (1 + len(self.directed) + len(self.undirected)))
        if self.limit != limits.LISTED or most >= limits.LISTED:
            return super().shown()
        return self._first(most), not self.undirected or len(self._first(most + 1)) <= most

    @property
    def cpdag(self) -> str | None:
        """The CPDAG as text, with `--` for an edge that members direct in different ways."""
        return graphs.cpdag_text(self._pattern) if self._pattern and not self.reason else None

    def _view(self) -> GraphView:
        dags, is_complete = self.shown()
        return graphs.equivalence_class(
            self._pattern, [dag.diagram for dag in dags], is_complete, self.reason
        )


def discover(statements: Statements, variables: Variables | None) -> tuple[Pattern | None, str | None]:
    """The pattern of the statements, and the reason if no DAG implies exactly them."""
    listed = None if variables is None else list(dict.fromkeys(spellings(variables)))
    if callable(statements):
        facts = discovery.Facts(listed or [])
        facts.ask(statements)
    else:
        names = Names(listed or ())
        names.is_open = True
        claims = list(_claims(statements, names))
        facts = discovery.Facts([*sorted(names.variables.keys() - set(listed or ())), *(listed or ())])
        facts.state(claim for claim, is_affirmed in claims if is_affirmed)
        for claim, is_affirmed in claims:
            if not is_affirmed and facts.known.issuperset(facts.parts(claim)):
                return None, f"{spelled(claim)} is denied, but follows from the others"
    return discovery.discover(facts)


def _claims(statements: Statement | Iterable[Statement], names: Names) -> Iterator[tuple[Independence, bool]]:
    for item in [statements] if isinstance(statements, str | PathLike | Independence) else statements:
        if isinstance(item, PathLike):
            text = Source.read(item).whole()
        else:
            text = excerpt(spelled(item) if isinstance(item, Independence) else item, "<independence>")
        for match in _STATEMENT.finditer(text.text):
            if match[1] and match[1].strip():
                part = text.part(*match.span(1))
                claim, is_affirmed = read_claim(part, names)
                if claim.cut_into or claim.cut_out_of:
                    raise InputError("a statement about a cut graph can't be used here", part.place())
                yield claim, is_affirmed
