"""`identify`. To start sooner, what a plain answer doesn't need is imported on use."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from symcausal.api.derivation import Derivation, proof_between
from symcausal.api.expression import Expression, ExpressionLike, graph_of, read_all, text_of
from symcausal.api.graph import GraphLike
from symcausal.api.options import Texts, options_of
from symcausal.api.result import OK, UNDECIDED, WRONG, Result
from symcausal.base import limits
from symcausal.base.errors import InputError, LimitReached, diagnostic, listing
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, Prob, terms_of, variables_in
from symcausal.expr.sources import provides
from symcausal.graph.observed import available
from symcausal.identification.answers import Candidate, Identification
from symcausal.identification.derive import Progress
from symcausal.identification.query import alternatives, identify_from
from symcausal.model.witness import Witness
from symcausal.read.problem import Problem
from symcausal.write.page import Aligned, Math, Page, Paragraph, Row, chain
from symcausal.write.witness import witness_lines, witness_page, witness_record

Note = str | tuple[str | Expression, ...]  # words, with any terms apart so that they can be typeset


class Estimand(Result):
    """A formula for the query in the available distributions, or the reason that there is none.

    The proof, the two models, the alternatives and the suggestion are each computed when first asked for.
    """

    def __init__(
        self, query: Expression, found: Identification, problem: Problem, sources: Sequence[Prob] | None
    ) -> None:
        self.query = query
        self.verdict = found.verdict
        self.limit = found.limit
        self.formula = found.formula and self._expression(found.formula)
        self.name = found.estimand and found.estimand.name
        self._found = found
        self._problem = problem
        self._sources = sources

    def _expression(self, tree: Expr) -> Expression:
        return Expression(tree, self.query.names, self.query.setting)

    @property
    def exit_status(self) -> int:
        return {"identified": OK, "not_identifiable": WRONG}.get(self.verdict, UNDECIDED)

    @property
    def hedge(self) -> dict[str, list[str]] | None:
        hedge, parts = self._found.hedge, ("larger", "smaller", "treatments", "roots")
        return {part: list(getattr(hedge, part)) for part in parts} if hedge else None

    @property
    def arbitrary(self) -> list[str]:
        """The formula's free symbols that the query lacks. Any value of them will do."""
        return self._arbitrary(self.formula) if self.formula else []

    def _arbitrary(self, formula: Expression) -> list[str]:
        own = self.query.free_symbols
        return [symbol for symbol in formula.free_symbols if symbol not in own]

    @property
    def sources(self) -> list[Expression]:
        """The given distributions that the formula uses."""
        terms = terms_of(without_means(self.formula.tree)) if self.formula and self._sources else []
        used: list[Prob] = []
        for term in terms:
            used += islice(
                (source for source in (*used, *(self._sources or ())) if provides(source, term)), 1
            )
        return [self._expression(source) for source in dict.fromkeys(self._sources or ()) if source in used]

    @cached_property
    def proof(self) -> Derivation | None:
        """A chain of named rules from the query to the formula."""
        return proof_between(self.query, self.formula, self._problem) if self.formula else None

    @property
    def steps(self) -> list[dict[str, Any]] | None:
        return None if self.proof is None else self.proof.steps

    @cached_property
    def _witness(self) -> Witness | str | None:
        """The two models, or why there are none to show."""
        if self.verdict != "not_identifiable" or self._found.witness:
            return self._found.witness
        from symcausal.identification.two_models import find_witness

        try:
            found = find_witness(self.query.tree, self.query.setting, self._sources, self._found.hedge)
        except LimitReached as error:
            return str(error)
        return found or "the search found no two models that are small enough"

    @property
    def witness(self) -> dict[str, Any] | None:
        """Two positive models that agree on all that is given and differ on the query."""
        return witness_record(self._witness, self.query.names) if isinstance(self._witness, Witness) else None

    @cached_property
    def suggestion(self) -> Expression | None:
        """The smallest further measurement or experiment found that would identify the query."""
        if self.formula:
            return None
        from symcausal.identification.advice import further_source

        source = further_source(self.query.tree, self.query.setting, self._sources)
        return self._expression(source) if source else None

    @cached_property
    def _alternatives(self) -> list[Candidate]:
        if self._found.estimand is None or self._sources is not None:
            return list(filter(None, [self._found.estimand]))
        return list(alternatives(self.query.tree, self.query.setting))

    @property
    def alternatives(self) -> list[dict[str, Any]]:
        """The different estimands found: one for each minimal adjustment or front-door set, and others."""
        return [self._record(candidate) for candidate in self._alternatives]

    @property
    def _is_cut_short(self) -> bool:
        names = [candidate.name for candidate in self._alternatives]
        return any(names.count(name) >= limits.ALTERNATIVES for name in names)

    def _record(self, candidate: Candidate) -> dict[str, Any]:
        formula = self._expression(candidate.formula)
        named = {"name": candidate.name, "set": list(candidate.through) if candidate.name in _SETS else None}
        return {
            "formula": str(formula),
            "latex": formula.latex(),
            **named,
            "arbitrary": self._arbitrary(formula),
        }

    def to_dict(
        self, *, steps: bool = False, witness: bool = False, alternatives: bool = False
    ) -> dict[str, Any]:
        record: dict[str, Any] = {
            "verdict": self.verdict,
            "query": str(self.query),
            "formula": None,
            "latex": None,
        }
        record |= self._record(self._found.estimand) if self._found.estimand else {}
        record |= {
            "hedge": self.hedge,
            "limit": self.limit,
            "cause": None if self.limit else self._found.cause,
        }
        if self._sources is not None:
            record |= {
                "sources": list(map(str, self.sources)),
                "suggestion": self.suggestion and str(self.suggestion),
            }
        if steps:
            record["steps"] = self.steps
        if witness or self._found.witness:
            record |= {
                "witness": self.witness,
                "witness_limit": self._witness if isinstance(self._witness, str) else None,
            }
        if alternatives:
            record |= {"alternatives": self.alternatives, "alternatives_cut_short": self._is_cut_short}
        return record

    def _remarks(self, candidate: Candidate) -> list[str]:
        remarks = [] if candidate.name is None else [f"the {candidate.name} formula"]
        if candidate.name in _SETS:
            remarks[0] += f", {_SETS[candidate.name]} {listing(candidate.through) or 'nothing'}"
        arbitrary = self._arbitrary(self._expression(candidate.formula))
        return remarks + [f"any value of {listing(arbitrary)} will do"] * bool(arbitrary)

    def _notes(self, steps: bool, witness: bool) -> list[Note]:
        found = self._found
        notes: list[Note] = [*self._remarks(found.estimand)] if found.estimand else []
        if self.sources:
            notes.append(("uses: ", *[part for source in self.sources for part in ("; ", source)][1:]))
        notes += [f"limit: {found.cause}" if self.limit else found.cause] if found.cause else []
        if hedge := found.hedge:
            notes += [
                f"hedge: {{{listing(hedge.larger)}}} and {{{listing(hedge.smaller)}}}",
                f"bidirected edges connect each set, and within each all lead to {listing(hedge.roots)}",
                f"only the larger holds {listing(hedge.treatments)}, so confounding can mimic its effect",
            ]
        if self.suggestion:
            notes.append(("help: ", self.suggestion, " would be enough, with what is available"))
        if steps and self.formula and self.proof is None:
            notes.append("the kernel proved the formula, but no chain of named rules was found")
        if witness and isinstance(self._witness, str):
            notes.append(f"no witness: {self._witness}")
        return notes

    def _shown_witness(self, witness: bool) -> Witness | None:
        return self._witness if witness and isinstance(self._witness, Witness) else None

    def text(self, *, steps: bool = False, witness: bool = False, alternatives: bool = False) -> str:
        notes = ["".join(map(str, note)) for note in self._notes(steps, witness)]
        if models := self._shown_witness(witness):
            notes += witness_lines(models, variables_in(self.query.tree), self.query.names)
        claim = f"{self.query} = {self.formula}" if self.formula else self.query
        blocks = [diagnostic(f"{self.verdict.replace('_', ' ')}: {claim}", None, notes)]
        for other in self._alternatives[1:] if alternatives else ():
            blocks.append(
                diagnostic(
                    f"also: {self.query} = {self._expression(other.formula)}", None, self._remarks(other)
                )
            )
        blocks += [_CUT_SHORT] * (alternatives and self._is_cut_short)
        return "\n".join(blocks) + (f"\n\n{self.proof}" if steps and self.proof else "")

    def _page(self, *, steps: bool = False, witness: bool = False, alternatives: bool = False) -> Page:
        query, names = self.query.tree, self.query.names
        page: list[Paragraph | Aligned | Math] = []
        if steps and self.proof:
            page += self.proof._page()
        elif self.formula:
            page.append(chain(query, [Row("=", self.formula.tree)], names))
        else:
            page.append(Paragraph([Math(self.query.latex()), f" is {self.verdict.replace('_', ' ')}."]))
        page += _sentences(self._notes(steps, witness))
        if models := self._shown_witness(witness):
            page += witness_page(models, variables_in(query), names)
        for other in self._alternatives[1:] if alternatives else ():
            page += [chain(query, [Row("=", other.formula)], names), *_sentences(self._remarks(other))]
        return page + _sentences([_CUT_SHORT] * (alternatives and self._is_cut_short))

    def worksheet(self) -> str:
        return self.proof.worksheet() if self.proof else super().worksheet()


_SETS = {"back-door": "adjusting for", "front-door": "through"}
_CUT_SHORT = f"the list stops at {limits.ALTERNATIVES} sets of a kind; there may be more"


def _sentences(notes: Sequence[Note]) -> list[Paragraph]:
    parts: list[str | Math] = []
    for note in notes:
        first, *rest = [note] if isinstance(note, str) else note
        parts.append(" " * bool(parts) + str(first)[0].upper() + str(first)[1:])
        parts += [*(own if isinstance(own, str) else Math(own.latex()) for own in rest), "."]
    return [Paragraph(parts)] if parts else []


def identify(
    query: ExpressionLike,
    graph: GraphLike | None = None,
    given: Texts | Expression = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    raw: bool = False,
    budget: int = limits.SOURCE_SEARCH_TERMS,
    progress: Progress | None = None,
) -> Estimand:
    """Express a query in the `given` distributions, or else in the observed joint.

    The formula is shortened and proved by the kernel, unless `raw` is set. `budget` bounds the terms that a
    search over given distributions breaks down, and `progress` is called with their count.

    >>> str(identify("P(y|do(x))", graph="Z -> X -> Y; Z -> Y").formula)
    'sum_<z> P(y|x,z) P(z)'
    >>> identify("P(y|do(x))", graph="X -> Y; X <-> Y").verdict
    'not_identifiable'
    """
    problem = Problem(options_of(graph_of(graph, query), assume, let, binary))
    for source in [given] if isinstance(given, str | Expression) else given or ():
        problem.give(text_of(source, "given"))
    (tree,), setting = read_all(problem, query=query)
    if problem.knowledge:
        raise InputError(
            "identify works without numbers", advice="eval gives the value that the facts determine"
        )
    sources = available(setting.graph, None if given is None else problem.given)
    if setting.graph is None and sources is None and not setting.assumptions:
        advice = 'give a graph like "Z -> X -> Y; Z -> Y", or the available distributions'
        raise InputError("identification needs a graph", advice=advice)
    found = identify_from(tree, setting, sources, raw, budget, progress)
    return Estimand(Expression(tree, problem.names, setting), found, problem, sources)
