"""What a document has declared, drawn and stated so far, and reading a formula against that."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from symcausal.base.errors import InputError, Place
from symcausal.checker.claims import Premise, Skipped
from symcausal.checker.scope import claim_text
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.context import ChainFacts, Context, Scope
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.assumptions import Arrows, Assumption
from symcausal.expr.names import UNKNOWN_VARIABLE
from symcausal.read.documents.drawings import Drawings
from symcausal.read.documents.outline import Division
from symcausal.read.documents.premises import Premises
from symcausal.read.documents.shapes import event_names
from symcausal.read.problem import Options, Problem
from symcausal.read.scene import Scene
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import has_term
from symcausal.syntax.notation import atoms_in


class Established:
    def __init__(self, scene: Scene, drawings: Drawings, sections: Sequence[Division]) -> None:
        self.scene, self.drawings = scene, drawings
        self.is_open = not scene.options.problem
        self.premises = Premises()
        self.skipped: list[Skipped] = []
        self.formulas: set[int] = set()  # those that hold a step or a premise
        self.usage = Usage(parts=[section.usage for section in sections])
        self.section, self.events = Usage(), frozenset[str]()
        self.has_declared_graph = False
        self.random_names: dict[object, bool] = {}
        self._unbounded, self._sections = Problem(Options()), sections

    @cached_property
    def beside_terms(self) -> set[str]:
        derivations = (
            item for section in self._sections for item in section.items if isinstance(item, WrittenChain)
        )
        sides = (side for derivation in derivations if derivation.has_term for side in derivation.sides)
        return {lexeme.text for side in sides for lexeme in side.lexemes}

    def enter(self, section: Division) -> None:
        self.section, self.events = section.usage, event_names(section)

    def problems(self, is_premise: bool = False) -> list[tuple[Problem, str]]:
        """The declarations with the graph that is drawn, and then without it, each with the graph's
        origin.
        """
        drawn, declared = self.drawings.in_force(), (self.scene.problem, self.scene.origin)
        if self.has_declared_graph or not drawn.graph or declared[0].setting.graph:
            # A premise may have variables that a declared graph lacks, such as an error term.
            return (
                [declared, (self._unbounded, "")] if is_premise and declared[0].setting.graph else [declared]
            )
        problem = self.scene.with_drawing(drawn.graph, drawn.origin)
        return [(problem, drawn.origin), declared] if problem.setting.graph else [declared]

    def drawing_as_premise(self, origin: str, problem: Problem) -> Premise | None:
        """The graph that a chain was read with, if it is a drawing that may not be the one meant."""
        drawn = self.drawings.in_force()
        if not (drawn.is_premise and drawn.graph and drawn.place and origin == drawn.origin):
            return None
        graph = problem.setting.graph or drawn.graph
        arrows = Arrows(graph.directed, graph.bidirected, graph.declared)
        return Premise(arrows, drawn.place, claim_text(arrows, problem.names), is_drawn=True)

    def context(self, problem: Problem) -> Context:
        context = problem.context
        return replace(
            context,
            definitions={**self.premises.definitions, **context.definitions}
            if context.definitions
            else self.premises.definitions,
            event_names=self.events,
            is_document=True,
            section=self.section,
            document=self.usage,
        )

    def elaborated(
        self, written: Sequence[Written | InputError], scope: Scope | None = None, is_proportion: bool = False
    ) -> tuple[Elaboration, Problem, str]:
        """A drawing that doesn't have a chain's variables is not that chain's graph."""
        indexed = [premise for premise, _ in self.premises.indexed]
        for scene in self.problems(is_premise=scope is not None):
            problem = scene[0]
            context = self.context(problem)
            if problem.numbers and any(
                isinstance(side, Written) and not Usage([side.tree]).uses for side in written
            ):
                context = problem.with_capitals_as_events(context, written)
            found = Elaboration(written, context, scope, [*problem.indexed, *indexed], is_proportion)
            errors = (
                side
                for side, other in zip(found.sides, written, strict=True)
                if isinstance(side, InputError) and side is not other
            )
            if not any(error.code in (UNKNOWN_VARIABLE, "which-treatment") for error in errors):
                break
        return found, *scene

    def state(
        self,
        assumptions: Iterable[Assumption],
        place: Place,
        problem: Problem,
        derivation: WrittenChain | None = None,
        is_hedged: bool = False,
    ) -> None:
        if self.is_open and (assumptions := list(assumptions)):
            self.premises.add(assumptions, place, problem.names, not is_hedged, is_hedged)
            self.formulas |= derivation.formulas if derivation else set()

    def has_term(self, side: Side) -> bool:
        """Whether a side has a probability or a mean, or a name for one."""
        if has_term(side.lexemes):
            return True
        atoms = atoms_in(side.tree) if side.tree else []
        if any(atom.text == "f" for atom in atoms):
            is_like_density = any(atom.text == "∫" or (atom.text == "f" and atom.subs) for atom in atoms)
            if "f" in (self.usage if is_like_density else self.section).head_names:
                return True
        if not (self.premises.definitions or self.scene.problem.context.definitions):
            return False
        reader = StatementReader(self.context(self.scene.problem), Usage(atoms), ChainFacts(), {})
        named = (reader.definition(atom, Scope(), call) for atom in atoms for call in ("", "()"))
        return any(found and Usage([found[0].body]).heads for found in named)
