"""Which of the graphs that a document draws is in force at each chain."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from symcausal.base.allowance import AllowanceSpent, charge, current_allowance, file_allowance
from symcausal.base.errors import InputError, Place, listing
from symcausal.elaborate.survey.atoms import applied
from symcausal.expr.assumptions import Arrows
from symcausal.expr.names import fold
from symcausal.expr.nodes import Independence
from symcausal.formats.documents.parts import EXERCISE, FRAME, Drawing, Heading, Part
from symcausal.formats.graphs.detect import read_graph
from symcausal.formats.graphs.matrices import read_matrix
from symcausal.formats.graphs.tikz import read_tikz
from symcausal.graph.mixed import MixedGraph, members
from symcausal.graph.separation import holds
from symcausal.syntax.notation import Atom, Notation, atoms_in

DRAWING_SHARE = 0.5  # of the work that a document has left, for reading all its pictures
DRAWING_CHARACTER_WORK = 1  # what each character of a picture's code costs

Cuts = tuple[Sequence[str], Sequence[str]]  # the variables that lose the arrows into them, and out of them

_MOST_COMPARED = 8  # earlier pictures of a section, of which a later one may be a mutilation


class Drawn(NamedTuple):
    graph: MixedGraph | None = None
    origin: str = ""  # such as "the TikZ graph on line 10"
    why_none: str = ""  # such as "the picture on line 30 can't be read"; empty if nothing was drawn
    place: Place | None = None
    is_premise: bool = False  # it may not be the graph that is meant, so it neither proves nor refutes


def _shape(graph: MixedGraph) -> object:
    hidden = {graph.names[variable] for variable in members(graph.latent)}
    return (
        set(graph.declared),
        set(graph.directed),
        set(map(frozenset, graph.bidirected)),
        hidden,
    )


def _is_cut(graph: MixedGraph, cuts: Cuts) -> bool:
    """Whether the graph has these variables, with no arrow into the first ones or out of the others."""
    heads = [head for _, head in graph.directed] + [name for arc in graph.bidirected for name in arc]
    tails = [tail for tail, _ in graph.directed]
    return all(
        set(map(fold, names)) <= set(map(fold, graph.declared)) - set(map(fold, ends))
        for names, ends in zip(cuts, (heads, tails), strict=True)
    )


def _is_mutilation(graph: MixedGraph, whole: MixedGraph) -> bool:
    """Whether a graph is another without the arrows into some variables, or out of them."""
    arcs, all_arcs = (set(map(frozenset, each.bidirected)) for each in (graph, whole))
    if (
        set(graph.declared) != set(whole.declared)
        or set(graph.directed) - set(whole.directed)
        or arcs - all_arcs
    ):
        return False
    lost = [[([head], []), ([], [tail])] for tail, head in set(whole.directed) - set(graph.directed)]
    lost += ([([name], []) for name in arc] for arc in all_arcs - arcs)
    return bool(lost) and all(any(_is_cut(graph, cuts) for cuts in causes) for causes in lost)


def cuts_labelled(label: Notation) -> Cuts | None:
    """What a picture's label `G_{overline{X}}` or `do(X=x)` says is cut."""
    atoms = atoms_in(label)
    if (found := applied(label)) and found[0].text == "do" and found[1]:
        return [atom.text for atom in atoms[1:2]], []
    if not (isinstance(label, Atom) and label.text == "G"):
        return None
    into, out_of = ([atom.text for atom in atoms if line in atom.accents] for line in ("bar", "underline"))
    return (into, out_of) if into or out_of else None


class Drawings:
    """A chain takes the graph drawn last before it. Call `reach` with each part, or at least each drawing."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.notes: list[str] = []
        # Pictures that take too much are left out, and the formulas are still read.
        with file_allowance(share := DRAWING_SHARE * current_allowance().left) as pictures:
            pictures.floor = 0
            self._read = {id(part): self._drawn(part) for part in parts if isinstance(part, Drawing)}
        charge(share - max(0, pictures.left))
        drawn = [each for each in self._read.values() if each]
        graphs = [each.graph for each in drawn if each.origin]
        # A document's only graph may float below the text that uses it, but not into another exercise.
        is_alone = graphs and all(
            graph and graphs[0] and _shape(graph) == _shape(graphs[0]) for graph in graphs
        )
        self._floating = drawn[0] if is_alone and drawn[0].graph else Drawn()
        above = takewhile(lambda part: not self._read.get(id(part)), parts)
        headings = [part for part in above if isinstance(part, Heading)]
        exercises = [heading for heading in headings if heading.level == EXERCISE]
        sections = [heading for heading in headings if heading.level < FRAME]
        self._floats_from = next(reversed(exercises or sections), None)
        self._current = Drawn() if exercises else self._floating._replace(is_premise=bool(sections))
        self._level = self._drawn_at_level = -1  # of the innermost section
        self._earlier: list[Drawn] = []  # since the last heading
        self._together: list[Drawn] = []  # those drawn since the last chain or heading
        self._is_in_exercise = self._belongs_to_exercise = False
        marks = [self._read.get(id(part)) or part for part in parts if isinstance(part, Drawing | Heading)]
        self._following = {id(mark): after for mark, after in pairwise(marks) if isinstance(after, Drawn)}

    def _drawn(self, drawing: Drawing) -> Drawn | None:
        """None for what draws no line, such as a coloured box around a word."""
        place = drawing.text.place()
        where = place.where
        if drawing.kind == "picture":
            return Drawn(why_none=f"the picture on {where} can't be read")
        origin = f"the {drawing.kind} graph on {where}"
        try:
            charge(DRAWING_CHARACTER_WORK * len(drawing.text.text))
            if drawing.kind not in ("TikZ", "tikz-cd", "xy-pic"):
                return Drawn(read_graph(drawing.text), origin, place=place)
            if drawing.kind == "TikZ":
                graph = read_tikz(drawing.text, drawing.styles)
            else:
                graph = read_matrix(drawing.text, drawing.kind == "xy-pic", drawing.styles)
            return Drawn(graph, origin, place=place) if graph else None
        except InputError as error:
            cause = error.message
        except AllowanceSpent:
            cause = "the document's pictures take more work to read than its size allows"
        self.notes.append(f"{origin} was not used: {cause}")
        return Drawn(None, origin, f"{origin} can't be read")

    def reach(self, part: Part, label: Cuts | None = None) -> None:
        """A graph drawn in an exercise ends with it. One drawn in a section is only a premise beyond it."""
        if isinstance(part, Heading) and part.level <= EXERCISE:
            self.in_force()
            if self._belongs_to_exercise or self.is_redrawn_after(part):
                self._current = Drawn()
            if part.level <= self._drawn_at_level:
                self._current = self._current._replace(is_premise=True)
            if part.level < FRAME:
                self._level = part.level
            if part is self._floats_from:
                self._current = self._floating
            self._is_in_exercise, self._belongs_to_exercise = part.level == EXERCISE, False
            self._earlier = self._earlier if part.level == FRAME else []
        elif drawn := self._read.get(id(part)):
            self._together.append(self._unless_mutilated(drawn, label))
            self._earlier.append(drawn)
            self._belongs_to_exercise, self._drawn_at_level = self._is_in_exercise, self._level

    def _unless_mutilated(self, drawn: Drawn, label: Cuts | None) -> Drawn:
        """A picture of an intervention is no new model. What holds in the whole graph holds in both."""
        for whole in self._earlier[-_MOST_COMPARED:]:
            if drawn.graph and whole.graph and _is_mutilation(drawn.graph, whole.graph):
                return whole._replace(is_premise=True)
        if drawn.graph and label and _is_cut(drawn.graph, label):
            return Drawn(why_none=f"{drawn.origin} may show an intervention")
        return drawn

    def is_redrawn_after(self, mark: object) -> bool:
        """Whether the next picture, in the same section, draws the present graph's variables otherwise."""
        graph, following = self._current.graph, self._following.get(id(mark), Drawn()).graph
        if not (graph and following):
            return False
        is_shared = len(set(graph.declared).intersection(following.declared)) > 1
        return is_shared and _shape(graph) != _shape(following)

    def compare_with(self, arrows: Arrows, where: str) -> None:
        """An arrow in the text that the graph lacks may be one that the text adds to it."""
        graph = self.in_force().graph
        if graph is None:
            return
        charge((len(graph.directed) + len(graph.bidirected)) // 8)
        drawn = {(fold(tail), fold(head)) for tail, head in graph.directed}
        arcs = {frozenset(map(fold, pair)) for pair in graph.bidirected}
        new = [pair for pair in arrows.directed if tuple(map(fold, pair)) not in drawn]
        new += (pair for pair in arrows.bidirected if frozenset(map(fold, pair)) not in arcs)
        if not set(map(fold, graph.declared)).isdisjoint(fold(name) for pair in new for name in pair):
            self._current = Drawn(why_none=f"the arrows on {where} aren't in {self._current.origin}")

    def compare_with_claims(self, claims: Sequence[Independence], where: str, is_affirmed: bool) -> None:
        """A statement that the graph denies may show that the text has gone on to another model."""
        graph = self.in_force().graph
        known = (
            claim for claim in claims if graph and claim.is_plain and set(claim.members) <= set(graph.names)
        )
        if graph and any(holds(graph, claim) != is_affirmed for claim in known):
            self._current = Drawn(why_none=f"the statement on {where} is false in {self._current.origin}")

    def in_force(self) -> Drawn:
        """Call it at each chain. It gives the same object until something else is drawn."""
        together, self._together = self._together, []
        if together:
            self._current = last = together[-1]
            if last.graph:
                variables, shape = set(last.graph.declared), _shape(last.graph)
                rivals = [
                    each
                    for each in together
                    if each.origin
                    and (not each.graph or len(variables.intersection(each.graph.declared)) > 1)
                ]
                if any(not each.graph or _shape(each.graph) != shape for each in rivals):
                    origins = listing([each.origin for each in rivals], 4)
                    self._current = Drawn(why_none=f"it could be any of {origins}")
        return self._current
