"""The public `Model`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from symcausal.api.evaluation import Evaluation
from symcausal.api.expression import ExpressionLike, text_of
from symcausal.api.graph.graph import Graph, GraphLike
from symcausal.api.graph.names import Variables, spellings
from symcausal.api.options import ModelLike, Texts, options_of, with_model
from symcausal.api.report import Report
from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.checker.chains import check_chain
from symcausal.checker.claims import Chain, Link
from symcausal.checker.evaluation import Evaluated, satisfies
from symcausal.checker.files import CheckedFile
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import ReadSide
from symcausal.expr.nodes import Independence, Prob, generic_event, is_causal, variables_in
from symcausal.formats.models.detect import ModelFile
from symcausal.graph.projection import observed_part
from symcausal.model.facts import OTHER
from symcausal.numeric.declared import DeclaredNumbers
from symcausal.numeric.knowledge import Knowledge
from symcausal.read.independence import is_independence, read_claim
from symcausal.read.links import shown_of
from symcausal.read.problem import Problem
from symcausal.write.document import Document, Extras
from symcausal.write.views.evaluation import knowledge_document, knowledge_record
from symcausal.write.views.models import json_value

if TYPE_CHECKING:
    from symcausal.api.graph.classes import EquivalenceClass


class Model(Result):
    """Mechanisms, probability tables, counts or loose facts, and exact answers from them.

    Takes a worksheet, BIF or CSV, as text or a path; a pandas or Polars data frame; or a counterexample or
    witness, as printed or as a dict. `which=2` picks the second model of a witness.

    >>> model = Model("X := U; Y := X or V", let="P(U=1) = 1/2; P(V=1) = 1/4")
    >>> model.evaluate("P(Y_{X=0}=0|X=1,Y=1)")
    Fraction(3, 4)
    """

    def __init__(
        self,
        description: ModelLike | None = None,
        graph: GraphLike | None = None,
        *,
        assume: Texts = None,
        let: Texts = None,
        binary: bool = False,
        which: int = 1,
    ) -> None:
        options = options_of(graph, assume, let, binary)
        self._options = with_model(options, ModelFile() if description is None else description, which)
        self._problem = Problem(self._options)
        self._knowledge = cast(Knowledge, self._problem.knowledge)
        self._numbers = cast(DeclaredNumbers, self._problem.numbers)

    @classmethod
    def read(cls, path: str | PathLike[str], graph: GraphLike | None = None, **options: Any) -> "Model":
        """From a `.causal`, `.bif`, `.csv` or `.json` file."""
        return cls(Path(path), graph, **options)

    def _with(self, options: Mapping[str, Any]) -> "Model":
        return Model(self, **options) if any(options.values()) else self

    @property
    def variables(self) -> tuple[str, ...]:
        """The observed variables."""
        graph, joint = self._problem.setting.graph, self._knowledge.joint
        if graph:
            return observed_part(graph).declared
        return tuple(joint.values if joint else variables_in(*(fact.left for fact in self._knowledge.facts)))

    @property
    def values(self) -> dict[str, list[int | str]]:
        """The known values of each observed variable."""
        known = self._knowledge.values
        return {
            name: [json_value(value) for value in known[name] if value != OTHER] for name in self.variables
        }

    @property
    def graph(self) -> Graph | None:
        """The causal diagram over the observed variables. A shared exogenous cause is a bidirected edge."""
        graph = self._problem.setting.graph
        return Graph(observed_part(graph)) if graph else None

    def query(self, expression: ExpressionLike, **options: Any) -> Evaluation:
        """The value with its level and worked solution, or the reason that there is none."""
        model = self._with(options)
        problem, text = model._problem, text_of(expression, "query")
        written = [problem.written(text)]
        found = problem.elaborate(written)
        if found.events.keys() - problem.context.events:  # beside a complement, capitals are events
            found = Elaboration(written, problem.with_capitals_as_events(problem.context, written))
        (tree,), setting = found.expressions, problem.setting_of(found)
        knowledge = model._knowledge.under(setting.domains)
        notes = model._numbers.notes
        if knowledge.joint and setting.graph and is_causal(tree):
            notes = [
                *notes,
                "where the table doesn't fit the graph exactly, another valid formula may differ",
            ]
        is_named = any(isinstance(side, ReadSide) and side.notes.uses_definition for side in found.sides)
        shown = shown_of(written[0].tree) if found.is_lowered or is_named else None
        return Evaluation(Evaluated(tree, text.place(), knowledge, notes), problem.names, problem, shown)

    def evaluate(self, expression: ExpressionLike, **options: Any) -> Any:
        """A `Fraction`, a SymPy expression if the model has parameters, or a dict over the free symbols.

        Raises `InputError` for a condition of probability zero, or a query that the model doesn't determine.
        An independence statement gives True or False.
        """
        if isinstance(expression, str) and is_independence(expression):
            return self._with(options).independent(expression)
        return self.query(expression, **options).value

    def distribution(self) -> Evaluation:
        """The joint distribution of the observed variables."""
        term, place = Prob(tuple(map(generic_event, self.variables))), text_of("", "model").place()
        if not term.outcomes:
            raise InputError("the model has no variables")
        return Evaluation(Evaluated(term, place, self._knowledge, self._numbers.notes), self._problem.names)

    def independent(self, xs: Variables, ys: Variables | None = None, given: Variables = ()) -> bool:
        """Whether the independence holds exactly. Also takes one statement, such as `"X _||_ Y | Z"`."""
        if ys is None:
            claim, is_affirmed = read_claim(text_of(str(xs), "claim"), self._problem.names)
            return satisfies(self._knowledge, claim) == is_affirmed
        x, y, z = (tuple(map(self._problem.names.variable, spellings(names))) for names in (xs, ys, given))
        if not x or not y or len({*x, *y, *z}) < len(x + y + z):
            raise InputError("an independence is between two sets that share no variable, given a third")
        return satisfies(self._knowledge, Independence(x, y, z))

    def test(self, claim: str) -> Report:
        """The verdict on an independence statement, with the values that break it if any do."""
        problem, text = self._problem, text_of(claim, "claim")
        statement, is_affirmed = read_claim(text, problem.names)
        link = Link(*statement.equation(), text.place(), is_affirmed, None, statement)
        chain = Chain(1, (link,), problem.setting, problem.names, (), self._knowledge)
        return Report([CheckedFile("<claim>", [check_chain(chain)])])

    def discover(
        self, variables: Variables | None = None, *, limit: int | None = limits.LISTED
    ) -> "EquivalenceClass[Graph]":
        """The DAGs that imply just the independencies of this distribution."""
        names = (
            self.variables if variables is None else map(self._problem.names.variable, spellings(variables))
        )
        return Graph.discover(
            lambda x, y, given: satisfies(self._knowledge, Independence((x,), (y,), tuple(sorted(given)))),
            list(names),
            limit=limit,
        )

    def _record(self, extras: Extras) -> dict[str, Any]:
        """A whole model has `tables`, like a counterexample's. Any other has `facts`."""
        record = knowledge_record(self._knowledge, self.values, self._problem.names)
        return {**record, "graph": self.graph and str(self.graph)}

    def _document(self, extras: Extras) -> Document:
        return knowledge_document(self._knowledge, self.graph, self._numbers.mechanisms, self._problem.names)
