"""The public `Model`."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from symcausal.api.evaluation import Evaluation
from symcausal.api.expression import ExpressionLike, text_of
from symcausal.api.graph import Graph, GraphLike
from symcausal.api.graph_names import Variables, spellings
from symcausal.api.options import ModelLike, Texts, options_of
from symcausal.api.report import CheckedFile, Report
from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.errors import InputError, LimitReached, printable
from symcausal.base.source import Source
from symcausal.checker.chains import check_chain
from symcausal.checker.claims import Chain, Link
from symcausal.checker.numeric import judge_independence
from symcausal.expr.nodes import Event, Independence, Prob, generic_event, is_causal, variables_in
from symcausal.expr.printer import Printer
from symcausal.formats.models.detect import ModelFile, read_models, recorded_models
from symcausal.formats.models.network import Network
from symcausal.graph.projection import observed_part
from symcausal.model.facts import OTHER
from symcausal.model.numbers import as_tree
from symcausal.numeric.knowledge import Knowledge
from symcausal.read.independence import SIGN, read_claim
from symcausal.read.numbers import Numbers
from symcausal.read.problem import Options, Problem
from symcausal.write.latex import LatexPrinter
from symcausal.write.models import json_value, model_lines, model_page, model_record
from symcausal.write.page import Math, Page, Paragraph

if TYPE_CHECKING:
    from symcausal.api.graph_classes import EquivalenceClass

_FILE_NAME = re.compile(r"[^\n=,;{]+\.(causal|bif|csv|tsv|json|txt)", re.IGNORECASE)


def with_model(options: Options, model: ModelLike, which: int = 1) -> Options:
    """The options with a model added. A `Model` brings along those that it was made with."""
    if not isinstance(model, Model):
        return replace(options, model=_model_file(model, which))
    own = model._options
    assume, let = own.assume + options.assume, own.let + options.let
    return Options(options.graph or own.graph, assume, let, own.binary or options.binary, own.model)


def _model_file(model: object, which: int = 1) -> ModelFile:
    if isinstance(model, ModelFile):
        return model
    if isinstance(model, Mapping):
        found = recorded_models(model)
    elif isinstance(model, PathLike) or (isinstance(model, str) and _FILE_NAME.fullmatch(model)):
        found = read_models(Source.read(model))
    elif isinstance(model, str):
        found = read_models(Source(model, "<model>"))
    else:
        raise InputError(f"a model is text, a path or a dict, not {type(model).__name__}")
    if not 1 <= which <= len(found):
        raise InputError(f"there is no model number {which}: only {len(found)} here")
    return found[which - 1]


def model_from_argument(path: str) -> ModelFile:
    """What `--model` accepts: a file, or `FILE:2` for the second model in it."""
    numbered = None if os.path.exists(path) else re.fullmatch(r"(.+):([0-9]{1,6})", path)
    return _model_file(Path(numbered[1]), int(numbered[2])) if numbered else _model_file(Path(path))


class Model(Result):
    """Mechanisms, probability tables, counts or loose facts, and exact answers from them.

    Takes a worksheet, BIF or CSV, as text or a path, or a counterexample or witness, as printed or as a dict.
    `which=2` picks the second model of a witness.

    >>> model = Model("X := U; Y := X or V", let="P(U=1) = 1/2; P(V=1) = 1/4")
    >>> model.evaluate("P(Y_{X=0}=0|X=1,Y=1)")
    Fraction(3, 4)
    """

    def __init__(
        self,
        description: "ModelLike | None" = None,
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
        self._numbers = cast(Numbers, self._problem.numbers)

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
        return {name: [json_value(own) for own in known[name] if own != OTHER] for name in self.variables}

    @property
    def graph(self) -> Graph | None:
        """The causal diagram over the observed variables. A shared exogenous cause is a bidirected edge."""
        graph = self._problem.setting.graph
        return Graph(observed_part(graph)) if graph else None

    def query(self, expression: ExpressionLike, **options: Any) -> Evaluation:
        """The value with its level and worked solution, or the reason that there is none."""
        model = self._with(options)
        problem, text = model._problem, text_of(expression, "query")
        problem.reader.events.negated = {}
        tree = problem.reader.expression(text)
        has_negation = bool(problem.reader.events.negated)
        (tree,), setting = problem.together([tree])
        if has_negation:
            (tree,) = model._numbers.capitals([tree], text.text)
        knowledge = model._knowledge.under(setting.domains)
        notes = model._numbers.notes
        if knowledge.joint and setting.graph and is_causal(tree):
            notes = [
                *notes,
                "where the table doesn't fit the graph exactly, another valid formula may differ",
            ]
        return Evaluation(tree, text.place(), problem.names, knowledge, notes)

    def evaluate(self, expression: ExpressionLike, **options: Any) -> Any:
        """A `Fraction`, a SymPy expression if the model has parameters, or a dict over the free symbols.

        Raises `InputError` for a condition of probability zero, or a query that the model doesn't determine.
        An independence statement gives True or False.
        """
        if isinstance(expression, str) and SIGN.search(expression):
            return self._with(options).independent(expression)
        return self.query(expression, **options).value

    def distribution(self) -> Evaluation:
        """The joint distribution of the observed variables."""
        term, place = Prob(tuple(map(generic_event, self.variables))), text_of("", "model").place()
        if not term.outcomes:
            raise InputError("the model has no variables")
        return Evaluation(term, place, self._problem.names, self._knowledge, self._numbers.notes)

    def independent(self, xs: Variables, ys: Variables | None = None, given: Variables = ()) -> bool:
        """Whether the independence holds exactly. Also takes one statement, such as `"X _||_ Y | Z"`."""
        if ys is None:
            claim, is_affirmed = read_claim(text_of(str(xs), "claim"), self._problem.names)
            return self._satisfies(claim) == is_affirmed
        x, y, z = (tuple(map(self._problem.names.variable, spellings(own))) for own in (xs, ys, given))
        if not x or not y or len({*x, *y, *z}) < len(x + y + z):
            raise InputError("an independence is between two sets that share no variable, given a third")
        return self._satisfies(Independence(x, y, z))

    def _satisfies(self, claim: Independence) -> bool:
        if claim.cut_into or claim.cut_out_of:
            raise InputError("a claim about a cut graph is not about a distribution")
        link = Link(*claim.equation(), text_of("", "claim").place())
        with suppress(LimitReached):  # a plain no needs no counterexample, and discovery asks often
            if any(row.differs for row in self._knowledge.compare(link.left, link.right)):
                return False
        decision = judge_independence(link, claim, self._knowledge).decision
        if decision.verdict == "undecided":
            raise InputError(f"the independence is undecided: {decision.limit}")
        return decision.verdict == "proved"

    def test(self, claim: str) -> Report:
        """The verdict on an independence statement, with the values that break it if any do."""
        problem, text = self._problem, text_of(claim, "claim")
        statement, is_affirmed = read_claim(text, problem.names)
        link = Link(*statement.equation(), text.place(), is_affirmed, None, statement)
        chain = Chain(1, (link,), problem.setting, problem.names, (), self._knowledge)
        return Report([CheckedFile("<claim>", [check_chain(chain)])])

    def discover(
        self, variables: Variables | None = None, *, limit: int | None = limits.LISTED
    ) -> "EquivalenceClass":
        """The DAGs that imply just the independencies of this distribution."""
        names = (
            self.variables if variables is None else map(self._problem.names.variable, spellings(variables))
        )
        return Graph.discover(
            lambda x, y, given: self._satisfies(Independence((x,), (y,), tuple(sorted(given)))),
            list(names),
            limit=limit,
        )

    def _statements(self, printer: Printer) -> list[tuple[str, str]]:
        """What is known, term by term, where that isn't a whole network."""
        knowledge = self._knowledge
        pairs = [(fact.left, fact.value) for fact in knowledge.facts]
        if joint := knowledge.joint:
            terms = (Prob(tuple(map(Event, joint.values, cell))) for cell in joint.weights)
            pairs += [(term, joint.probability(term)) for term in terms]
        return [(printer(term), printer(as_tree(value))) for term, value in pairs]

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        """A whole model has `tables`, like a counterexample's. Any other has `facts`."""
        knowledge = self._knowledge
        graph = {"graph": self.graph and str(self.graph)}
        if knowledge.is_complete and knowledge.network:
            return model_record(knowledge.network) | graph
        return {"values": self.values, "facts": dict(self._statements(Printer(self._problem.names)))} | graph

    @property
    def _whole(self) -> Network | None:
        knowledge = self._knowledge
        return knowledge.network if knowledge.is_complete and not knowledge.has_parameters else None

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        names = self._problem.names
        if network := self._whole:
            return printable("\n".join(model_lines(network, network.tables, names, "model")))
        lines = [f"graph: {self.graph}"] if self.graph else []
        lines += self._numbers.mechanisms
        lines += [f"let {term} = {value}" for term, value in self._statements(Printer(names))]
        return printable("\n".join(lines))

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        names = self._problem.names
        if (network := self._whole) and not self._numbers.mechanisms:
            return model_page(network, network.tables, names, "Model")
        lines = [f"Graph: {self.graph}"] * bool(self.graph) + self._numbers.mechanisms
        facts = (Math(f"{term} = {value}") for term, value in self._statements(LatexPrinter(names)))
        return [*(Paragraph([line]) for line in lines), *facts]
