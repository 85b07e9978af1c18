"""What every graph reader shares: collecting variables and edges, and refusing the rest by name."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product

from lark import Token

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError, Place, printable
from symcausal.base.source import Excerpt
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.graph.notes import Notes, Point

EDGES_PER_STEP = 3  # that are built for one step of a file's work

Span = tuple[int, int]
NOWHERE = (0, 0)
ROLES = ("latent", "exposure", "outcome", "adjusted", "selected")

_PLAIN_EDGE = re.compile(r"(\w+) ?(<?)-+> ?(\w+)")


def span_of(token: Token) -> Span:
    return token.start_pos or 0, token.end_pos or 0


def arrow_with(head_at_first: bool, head_at_second: bool) -> str:
    return (("--", "->"), ("<-", "<->"))[head_at_first][head_at_second]


def plain_edges_in(run: Token) -> Iterator[tuple[str, str, str, Span]]:
    """The edges in a run of statements like `A -> B`, which a grammar took as one token for speed."""
    start = run.start_pos or 0
    for edge in _PLAIN_EDGE.finditer(run):
        yield edge[1], edge[2] + "->", edge[3], (start + edge.start(), start + edge.end())


class GraphBuilder:
    def __init__(self, text: Excerpt | None) -> None:
        self.text = text
        self.variables: dict[str, Span] = {}
        self.directed: dict[Edge, Span] = {}
        self.bidirected: list[Edge] = []
        self.roles: dict[str, dict[str, None]] = {role: {} for role in ROLES}
        self.positions: dict[str, Point] = {}
        self.labels: dict[str, str] = {}
        self.missing: dict[str, tuple[str, Span]] = {}
        self._written = 0  # edges, with their repeats
        self._dashed: set[Edge] = set()

    def place(self, at: Span) -> Place | None:
        return self.text.place(*at) if self.text else None

    def variable(self, name: str, at: Span) -> str:
        if name not in self.variables:
            if not name.strip():
                raise InputError("a variable has no name", self.place(at))
            if not name.isprintable() and ("\n" in name or printable(name) != name):
                raise InputError(f"the name {name!r} holds a control character", self.place(at))
            if len(self.variables) >= limits.GRAPH_VARIABLES:
                raise InputError(
                    f"the graph has more than {limits.GRAPH_VARIABLES:,} variables", self.place(at)
                )
            self.variables[name] = at
        return name

    def make_room(self, edges: int, at: Span, waiting: int = 0) -> None:
        """`waiting` edges have had room made, and are yet to be added."""
        if self._written + waiting + edges > limits.GRAPH_EDGES:
            message = f"the graph has more than {limits.GRAPH_EDGES:,} edges, counting repeats"
            raise InputError(message, self.place(at), code="limit")
        if edges > 1:
            charge(edges // EDGES_PER_STEP)

    def edges(
        self, left: Sequence[str], arrow: str, right: Sequence[str], at: Span, is_dashed: bool = False
    ) -> None:
        """Join each variable on the left to each on the right."""
        self.make_room(count := len(left) * len(right), at)
        self._written += count
        for first, second in product(left, right):
            if arrow in ("->", "<-"):
                edge = (first, second) if arrow == "->" else (second, first)
                if is_dashed or self._dashed:
                    self._note_dashes(edge, is_dashed, at)
                self.directed[edge] = at
            elif arrow != "<->":
                kind = (
                    "an undirected edge" if arrow == "--" else "an edge with an end that is no tail or head"
                )
                advice = "a causal diagram has only ->, <- and <->"
                raise InputError(f"{first} {arrow} {second} is {kind}", self.place(at), advice)
            elif first == second:
                raise InputError(f"{first} <-> {first} joins a variable to itself", self.place(at))
            else:
                self.bidirected.append((first, second))

    def _note_dashes(self, edge: Edge, is_dashed: bool, at: Span) -> None:
        if edge in self.directed and (edge in self._dashed) != is_dashed:
            message = "a dashed arrow beside a solid one may stand for confounding"
            raise InputError(message, self.place(at), "give it a head at each end, or remove it")
        if is_dashed:
            self._dashed.add(edge)

    def edge(self, first: str, arrow: str, second: str, at: Span) -> None:
        self.edges([self.variable(first, at)], arrow, [self.variable(second, at)], at)

    def position(self, name: str, x: float, y: float) -> None:
        if math.isfinite(x) and math.isfinite(y):
            self.positions[name] = (x + 0.0, y + 0.0)  # adding zero turns -0.0 into 0.0

    def label(self, name: str, label: str) -> None:
        if label.strip():
            self.labels[name] = printable(re.sub(r"[^\S ]+", " ", label))

    def seen_by(self, name: str, indicator: str, at: Span) -> None:
        if self.missing.setdefault(name, (indicator, at))[0] != indicator:
            raise InputError(f"{name} already has the indicator {self.missing[name][0]}", self.place(at))

    def _indicators(self) -> dict[str, str]:
        for name, (indicator, at) in self.missing.items():
            if indicator not in self.variables:
                raise InputError(f"the indicator {indicator} is no variable of the graph", self.place(at))
            if name in self.roles["latent"] or name in self.roles["selected"]:
                raise InputError(f"{name} is never seen, so it can't be missing in part", self.place(at))
            if any(
                indicator in unseen for unseen in (self.missing, self.roles["latent"], self.roles["selected"])
            ):
                advice = "an indicator is known for every unit; write selected S where whole units are lost"
                raise InputError(f"the indicator {indicator} is itself not seen", self.place(at), advice)
        return {name: indicator for name, (indicator, _) in self.missing.items()}

    def name_numbers_by_label(self) -> None:
        """Programs number their nodes and put the name in the label. Not done if names would clash."""
        new = {name: label for name, label in self.labels.items() if name.isdecimal()}
        variables = {new.get(name, name): at for name, at in self.variables.items()}
        if not new or len(variables) < len(self.variables):
            return
        self.variables = variables
        self.directed = {(new.get(a, a), new.get(b, b)): at for (a, b), at in self.directed.items()}
        self.bidirected = [(new.get(a, a), new.get(b, b)) for a, b in self.bidirected]
        self.roles = {
            role: {new.get(name, name): None for name in names} for role, names in self.roles.items()
        }
        self.positions = {new.get(name, name): point for name, point in self.positions.items()}
        self.labels = {name: label for name, label in self.labels.items() if name not in new}
        self.missing = {new.get(name, name): (new.get(by, by), at) for name, (by, at) in self.missing.items()}

    def graph(self) -> MixedGraph:
        if not self.variables:
            advice = "write a graph like X -> Z -> Y; X <-> Y; latent U"
            raise InputError("the graph is empty", self.place(NOWHERE), advice)
        latent, exposure, outcome, adjusted, selected = (tuple(self.roles[role]) for role in ROLES)
        labels = {name: label for name, label in self.labels.items() if label != name}
        notes = Notes(exposure, outcome, adjusted, selected, self.positions, labels, self._indicators())
        try:
            return MixedGraph(self.variables, self.directed, self.bidirected, latent, notes)
        except CycleError as error:
            place = self.place(max(map(self.directed.__getitem__, error.edges)))
            raise (error.at(place) if place else error) from None
