"""The methods of `Graph` that ask about separation and sets of variables.

Wherever variables are wanted, give a name, a text like `"A, B"`, or a collection of names. Exposures and
outcomes default to those that the graph's file marks. Modules are imported on first use, to keep start-up
quick.
"""

from functools import cache
from typing import TYPE_CHECKING

from symcausal.api.graph.names import Variables, disjoint, mask, numbers
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.graph.mixed import MixedGraph, mask_of

if TYPE_CHECKING:
    from symcausal.api.graph.separation import Connection, Independencies, Separation
    from symcausal.api.graph.sets import Instruments, MinimalSets, SetVerdict
    from symcausal.graph.set_questions import SetQuestion, VariableSet


@cache
def _separation() -> "type[Separation]":
    # An import statement would cost as much as a whole query on a small graph.
    from symcausal.api.graph.separation import Separation

    return Separation


class Questions:
    diagram: MixedGraph

    def _relatives(self, variables: Variables, kind: str) -> "VariableSet":
        from symcausal.graph.set_questions import relatives

        return relatives(self.diagram, numbers(self.diagram, variables), kind)

    def parents(self, variables: Variables) -> "VariableSet":
        """The variables with an arrow into any of these. A bidirected edge makes no parent."""
        return self._relatives(variables, "parents")

    def children(self, variables: Variables) -> "VariableSet":
        return self._relatives(variables, "children")

    def ancestors(self, variables: Variables) -> "VariableSet":
        """The variables with a directed path to any of these. No variable is its own ancestor.

        >>> from symcausal import Graph
        >>> Graph([("A", "B"), ("B", "C")]).ancestors("C")
        {A, B}
        """
        return self._relatives(variables, "ancestors")

    def descendants(self, variables: Variables) -> "VariableSet":
        return self._relatives(variables, "descendants")

    def separated(self, xs: Variables, ys: Variables, given: Variables | None = ()) -> "Separation":
        """Whether the graph implies that the sets are independent. If not, the answer has an open `path`.

        >>> from symcausal import Graph
        >>> print(Graph("X -> Z <- Y").separated("X", "Y", given="Z").path)
        X -> Z <- Y
        """
        return _separation()(self.diagram, *disjoint(self.diagram, 2, xs, ys, given))

    def connected(self, xs: Variables, given: Variables | None = ()) -> "Connection":
        """Every variable that an open path joins to `xs`."""
        from symcausal.api.graph.separation import Connection

        return Connection(self.diagram, *map(mask_of, disjoint(self.diagram, 1, xs, given)))

    def independencies(
        self, given: Variables | None = (), *, every: bool = False, limit: int | None = limits.LISTED
    ) -> "Independencies":
        """The implied independencies, with `given` observed: for each pair, one for each minimal separator.

        With `every`, they are instead for each conditioning set and variable: all that it is independent of.
        """
        from symcausal.api.graph.separation import Independencies

        observed = mask(self.diagram, given)
        if hidden := self.diagram.names_in(observed & self.diagram.latent):
            raise InputError(f"{hidden[0]} is latent, so it can't be observed")
        return Independencies(self.diagram, observed, every, limit)

    def minimal_separators(
        self,
        xs: Variables | None = None,
        ys: Variables | None = None,
        include: Variables | None = (),
        exclude: Variables | None = (),
        *,
        limit: int | None = limits.LISTED,
    ) -> "MinimalSets":
        """An iterator of the minimal separators, which also has `first()` and `smallest()`.

        Each holds all of `include`, and nothing that is in `exclude` or latent. `limit` bounds only what is
        shown.

        >>> from symcausal import Graph
        >>> list(Graph("X -> A -> B -> Y").minimal_separators("X", "Y"))
        [{A}, {B}]
        """
        return self._search("separator", xs, ys, include, exclude, limit)

    def adjustment_sets(
        self,
        xs: Variables | None = None,
        ys: Variables | None = None,
        include: Variables | None = (),
        exclude: Variables | None = (),
        *,
        effect: str = "total",
        selection: str | None = None,
        limit: int | None = limits.LISTED,
    ) -> "MinimalSets":
        """As `minimal_separators`, for the sets Z with P(y|do(x)) = sum_<z> P(y|x,z) P(z) in every model.

        With `effect="direct"` they identify the coefficient of the edge X -> Y in a linear model. With
        `selection`, the data are from the graph's selected units, and P(z) is from that "sample" too or is
        known in the "population".
        """
        return self._search(self._adjustment(effect, selection), xs, ys, include, exclude, limit)

    def front_door_sets(
        self,
        xs: Variables | None = None,
        ys: Variables | None = None,
        include: Variables | None = (),
        exclude: Variables | None = (),
        *,
        limit: int | None = limits.LISTED,
    ) -> "MinimalSets":
        """As `minimal_separators`, for the sets that meet Pearl's front-door criterion."""
        return self._search("front-door set", xs, ys, include, exclude, limit)

    def instruments(
        self, x: Variables | None = None, y: Variables | None = None, *, limit: int | None = limits.LISTED
    ) -> "Instruments":
        """An iterator of the instruments for the effect of `x` on `y`, each with a set to condition on.

        >>> from symcausal import Graph
        >>> list(Graph("W -> Z -> X -> Y; W -> Y; X <-> Y").instruments("X", "Y"))
        [('Z', {W})]
        """
        from symcausal.api.graph.sets import Instruments

        return Instruments(self._question("adjustment set", x, y, ()), limit)

    def is_separator(self, xs: Variables | None, ys: Variables | None, zs: Variables) -> "SetVerdict":
        """Whether `zs` is observed and separates the sets, with the reason if not."""
        return self._test("separator", xs, ys, zs)

    def is_adjustment_set(
        self,
        xs: Variables | None,
        ys: Variables | None,
        zs: Variables,
        *,
        effect: str = "total",
        selection: str | None = None,
    ) -> "SetVerdict":
        return self._test(self._adjustment(effect, selection), xs, ys, zs)

    def is_front_door_set(self, xs: Variables | None, ys: Variables | None, zs: Variables) -> "SetVerdict":
        return self._test("front-door set", xs, ys, zs)

    def _adjustment(self, effect: str, selection: str | None) -> str:
        """The name of the criterion."""
        if effect not in ("total", "direct") or selection not in (None, "sample", "population"):
            raise InputError("the effect is total or direct, and the selection is sample or population")
        if selection and effect == "direct":
            raise InputError("adjustment under selection is for the total effect")
        if selection and not self.diagram.notes.selected:
            raise InputError("the graph marks no variable as selected", advice="add selected S to it")
        return selection or ("direct" if effect == "direct" else "adjustment set")

    def _question(
        self, criterion: str, xs: Variables | None, ys: Variables | None, zs: Variables | None
    ) -> "SetQuestion":
        from symcausal.graph.criteria import CRITERIA
        from symcausal.graph.set_questions import SetQuestion

        graph = self.diagram
        for role, stated, marked in (
            ("exposure", xs, graph.notes.exposure),
            ("outcome", ys, graph.notes.outcome),
        ):
            if stated is None and not marked:
                raise InputError(f"the graph marks no {role}", advice="name both sets of variables")
        ends = graph.notes.exposure if xs is None else xs, graph.notes.outcome if ys is None else ys
        selected = graph.notes.selected if CRITERIA[criterion].uses_selection else ()
        return SetQuestion(
            CRITERIA[criterion], graph, *map(mask_of, disjoint(graph, 2, *ends, zs, selected)[:3])
        )

    def _search(
        self,
        criterion: str,
        xs: Variables | None,
        ys: Variables | None,
        include: Variables | None,
        exclude: Variables | None,
        limit: int | None,
    ) -> "MinimalSets":
        from symcausal.api.graph.sets import MinimalSets

        question = self._question(criterion, xs, ys, include)._replace(exclude=mask(self.diagram, exclude))
        if both := self.diagram.names_in(question.include & question.exclude):
            raise InputError(f"{both[0]} is both included and excluded")
        return MinimalSets(question, limit)

    def _test(
        self, criterion: str, xs: Variables | None, ys: Variables | None, zs: Variables
    ) -> "SetVerdict":
        from symcausal.api.graph.sets import SetVerdict

        question = self._question(criterion, xs, ys, zs)
        return SetVerdict(question._replace(include=0), question.include)
