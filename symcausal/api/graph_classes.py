"""Answers about Markov equivalence classes, and discovery."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from symcausal.api.graph import Graph
from symcausal.api.graph_answers import Answer, Listing, claim_record, counted, inline_svg, spelled
from symcausal.api.graph_names import Variables, spellings
from symcausal.base.errors import InputError
from symcausal.base.source import Source, excerpt
from symcausal.expr.names import Names, quoted
from symcausal.expr.nodes import Independence
from symcausal.graph import discovery
from symcausal.graph.equivalence import ancestral_graph, difference
from symcausal.graph.fewest_edges import fewest_edges
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.pattern import Pattern
from symcausal.graph.separation import holds, open_path
from symcausal.read.independence import read_claim
from symcausal.write.graph_formats import graph_text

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

    def lines(self) -> list[str]:
        if self.difference is None:
            return ["equivalent: the graphs imply the same independencies"]
        return [
            f"not equivalent: only the {self.implied_by} graph implies {spelled(self.difference)}",
            f"  open path in the other: {self.path}",
        ]

    def record(self) -> dict[str, Any]:
        return {
            "equivalent": bool(self),
            "difference": self.difference and claim_record(self.difference),
            "implied_by": self.implied_by,
            "path": self.path and str(self.path),
        }

    def picture(self) -> str | None:
        return self.difference and inline_svg(self._other, given=self.difference.given, path=self.path)


class Reduction(Answer):
    """`graph` keeps the independencies. `is_fewest` says that no graph does so with fewer edges."""

    def __init__(self, graph: MixedGraph, ancestral: bool) -> None:
        found, self.is_fewest = (ancestral_graph(graph), True) if ancestral else fewest_edges(graph)
        self.graph, self.ancestral = Graph(found), ancestral

    def __bool__(self) -> bool:
        return True

    def lines(self) -> list[str]:
        count = len(self.graph.diagram.directed) + len(self.graph.diagram.bidirected)
        rivals = "ancestral graph" if self.ancestral else "graph"
        verdict = f"no {rivals} has fewer" if self.is_fewest else "the search for fewer reached its limit"
        # Comments, so that the output can be read as a graph.
        return [
            str(self.graph),
            f"# the same independencies with {count} edge{'s' * (count != 1)}; {verdict}",
            "# its arrows need not be causal",
        ]

    def record(self) -> dict[str, Any]:
        return self.graph.to_dict() | {"fewest": self.is_fewest, "ancestral": self.ancestral}

    def picture(self) -> str | None:
        return inline_svg(self.graph.diagram)


class EquivalenceClass(Listing[Graph]):
    """An iterator of the DAGs in a class. `directed` and `undirected` are the edges of its CPDAG.

    Falsy if there is no such DAG. Then `reason` says why, and `nearest` may be a class that implies more.
    """

    def __init__(self, pattern: Pattern | None, limit: int | None, reason: str | None = None) -> None:
        super().__init__(limit)
        self.reason = reason
        self.nearest = EquivalenceClass(pattern, limit) if pattern and reason else None
        self._pattern = pattern = None if reason else pattern
        self.directed = pattern.directed_edges() if pattern else []
        self.undirected = pattern.undirected_edges() if pattern else []

    def _generate(self) -> Iterator[Graph]:
        return map(Graph, self._pattern.members() if self._pattern else ())

    @property
    def cpdag(self) -> str | None:
        """The CPDAG as text, with `--` for an edge that members direct in different ways."""
        if self._pattern is None:
            return None
        kinds = ("->", self.directed), ("--", self.undirected)
        edges = [f"{quoted(a)} {arrow} {quoted(b)}" for arrow, own in kinds for a, b in own]
        alone = zip(self._pattern.names, self._pattern.adjacent, strict=True)
        return "; ".join(edges + [quoted(name) for name, others in alone if not others])

    def lines(self) -> list[str]:
        if self.reason:
            nearest = [f"  their CPDAG: {self.nearest.cpdag}"] if self.nearest else []
            return ["no DAG implies exactly these independencies", f"  {self.reason}", *nearest]
        dags, is_complete = self.shown()
        texts = [graph_text(dag.diagram) for dag in dags]
        return [f"CPDAG: {self.cpdag}", *counted(texts, is_complete, "DAG", "DAGs")]

    def record(self) -> dict[str, Any]:
        dags, is_complete = self.shown()
        return {
            "exists": bool(dags),
            "cpdag": self.cpdag,
            "directed": list(map(list, self.directed)),
            "undirected": list(map(list, self.undirected)),
            "dags": list(map(str, dags)),
            "complete": is_complete,
            "reason": self.reason,
            "nearest": self.nearest.cpdag if self.nearest else None,
        }

    def picture(self) -> str | None:
        return inline_svg(self._first(1)[0].diagram, undirected=self.undirected) if self else None


def discover(statements: Statements, variables: Variables | None, limit: int | None) -> EquivalenceClass:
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
                return EquivalenceClass(
                    None, limit, f"{spelled(claim)} is denied, but follows from the others"
                )
    pattern, reason = discovery.discover(facts)
    return EquivalenceClass(pattern, limit, reason)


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
