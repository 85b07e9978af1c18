"""All that is known in numbers about a problem, and the value that it gives an expression."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, InputError, LimitReached, Place
from symcausal.expr.binding import as_sum, free_symbols, substitute
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Events,
    Expectation,
    Expr,
    Negation,
    Prob,
    Sum,
    Symbol,
    generic_event,
    is_causal,
    map_children,
    own_events,
    variables_in,
    variables_of,
    walk,
)
from symcausal.expr.printer import describe, plain
from symcausal.formats.models.joint import Joint
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.observed import observed_joint
from symcausal.graph.separation import holds
from symcausal.identification.query import identify_from
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import Evaluator, NeedsMechanism
from symcausal.model.facts import (
    OTHER,
    Fact,
    are_free_entries,
    canonical,
    check_plainly,
    contradiction,
    is_entry,
    partial_network,
    with_unknowns,
)
from symcausal.model.implied import Implied
from symcausal.model.numbers import Cell, Undefined, is_symbolic, parameters_in, simplest
from symcausal.model.tables import Tidy
from symcausal.numeric.calculation import check_range
from symcausal.numeric.moments import Moments
from symcausal.numeric.standardize import standardizations
from symcausal.numeric.table_means import as_means, table_mean
from symcausal.numeric.term_by_term import KnownValues, TermByTerm, evaluation_budget, undeclared

At = Mapping[Symbol, Constant]

_FEW_VALUES = 8  # up to this many, a table's variable is summed over value by value


class SideValues(NamedTuple):
    """The two sides at one setting of the free symbols."""

    at: At
    left: Cell
    right: Cell

    @property
    def gap(self) -> Undefined | None:
        return next((side for side in self[1:] if isinstance(side, Undefined)), None)

    @property
    def differs(self) -> bool:
        return self.gap is None and simplest(self.left - self.right) != 0


class Knowledge:
    """Facts, whole tables and a joint distribution, in a setting. Contradictions raise `InputError`.

    Without `is_solved`, the facts are only checked one row at a time, and fill no tables. `checked` has the
    places of facts that are already known to agree with each other.
    """

    def __init__(
        self,
        setting: Setting,
        facts: Sequence[Fact] = (),
        tables: Mapping[str, Conditional] | None = None,
        joint: Joint | None = None,
        notes: Sequence[str] = (),
        is_solved: bool = True,
        checked: Container[Place] = (),
    ) -> None:
        self.notes = tuple(notes)  # what was taken for granted in reading the numbers
        self.setting, self.facts, self.tables, self.joint = setting, tuple(facts), tables or {}, joint
        self.values = KnownValues(setting.domains, facts)
        self.has_parameters = any(is_symbolic(fact.value) for fact in facts)
        self.stated = {canonical(fact.left): fact.value for fact in facts}
        self.network: Network | None = None
        self.is_complete = False  # whether the network has every number
        self._is_in_tables = False  # whether the network holds all that is known
        self._known: dict[Expr, Cell] = {}
        self._formulas: dict[Prob, Expr | Undefined] = {}
        self._moments: dict[tuple[int, ...], Moments] = {}
        self._budget: Budget | None = None
        self._pending: set[Prob] = set()  # terms whose formula from experiments is being evaluated
        self._variants: list[Knowledge] = [self]
        charge(3 * len(facts))
        check_plainly(facts, self.values, checked)
        if is_solved:
            self._settle(checked)

    def under(self, domains: Domains) -> "Knowledge":
        """The same knowledge, with more variables declared."""
        found = next((known for known in self._variants if known.setting.domains == domains), None)
        if found is None:
            setting = replace(self.setting, domains=domains)
            found = Knowledge(setting, self.facts, self.tables, self.joint, self.notes)
            self._variants.append(found)
        return found

    @cached_property
    def implied(self) -> Implied:
        return Implied(self._plain_facts, self.tables, self.values, self.setting)

    @cached_property
    def _plain_facts(self) -> list[Fact]:
        """The facts, each without its intervention where that equals an observation."""
        facts = []
        for fact in self.facts:
            formula = (
                self.formula(fact.left) if isinstance(fact.left, Prob) and is_causal(fact.left) else None
            )
            is_term = isinstance(formula, Prob) and not free_symbols(formula)
            facts.append(fact._replace(left=formula) if is_term and isinstance(formula, Prob) else fact)
        return facts

    def _settle(self, checked: Container[Place]) -> None:
        graph, loose = self.setting.graph, self._plain_facts
        if graph and not graph.bidirected and self.joint is None:
            known = {canonical(fact.left): fact.value for fact in loose if is_entry(fact.left, graph)}
            check_plainly(loose, self.values)
            loose = [
                f for f in loose if canonical(f.left) not in known or variables_in(f.left)[0] in self.tables
            ]
            self.network = partial_network(graph, self.values, self.tables, known)
            self._is_in_tables = not (loose or self.setting.assumptions)
            if loose and self.network:
                found = ((gap, self.implied.probability(gap)) for gap in list(self._gaps()))
                known |= {canonical(gap): value for gap, value in found if not isinstance(value, Undefined)}
                self.network = partial_network(graph, self.values, self.tables, known)
            is_declared = not any(map(self.is_open, graph.names))
            self.is_complete = self.network is not None and is_declared and not any(self._gaps())
        is_unrestricted = not (graph or self.tables or self.setting.assumptions)
        loose = [fact for fact in loose if fact.place not in checked]
        if loose and not (
            self.is_complete or self.joint or (is_unrestricted and are_free_entries(self.facts, self.values))
        ):
            self.implied.check(loose)
        for fact in loose if self.network or self.joint or graph else ():
            value = self._derived(fact.left) if isinstance(fact.left, Prob) else self._unstated(fact.left)
            if not isinstance(value, Undefined) and simplest(value - fact.value) != 0:
                raise contradiction(fact, value, "the rest of the model makes")
        for fact in loose:
            self._check_against_observation(fact)
            check_range(fact)
        for fact in loose if self._facts_on_means else ():
            with suppress(LimitReached):
                self._moments_around(fact.left)
        for claim in self.setting.assumptions if self.is_complete and graph else ():
            if (
                graph
                and claim.is_plain
                and not holds(graph, claim)
                and any(row.differs for row in self.compare(*claim.equation()))
            ):
                raise InputError(f"the model contradicts the assumption {describe(claim)}")

    def _gaps(self) -> Iterator[Prob]:
        for name, table in self.network.tables.items() if self.network else ():
            for cell in (cell for row in table.rows for cell in row) if name not in self.tables else ():
                if isinstance(cell, Undefined) and isinstance(cell.term, Prob):
                    yield cell.term

    def is_open(self, name: str) -> bool:
        return self.values.is_open(name)

    @cached_property
    def general(self) -> Setting:
        """The setting for proofs that use no number. Where the numbers have a zero, it isn't positive."""
        assumed = list(dict.fromkeys(self.setting.assumed_variables))
        has_zeros = (
            self._has_stated_zeros
            or bool(self.network and self.network.with_zeros)
            or bool(assumed and self.facts and self.implied.forces_zero(assumed))
        )
        return replace(self.setting, positive=False) if has_zeros else self.setting

    @property
    def _has_stated_zeros(self) -> bool:
        certain = (fact for fact in self.facts if isinstance(fact.left, Prob) and fact.value in (0, 1))
        return any(certain) or bool(self.joint and self.joint.has_zeros)

    @cached_property
    def _facts_on_means(self) -> list[tuple[Fact, list[str]]]:
        return [(fact, variables_in(fact.left)) for fact in self.facts if _has_mean(fact.left)]

    def _moments_around(self, expr: Expr) -> Moments:
        """Of the facts about means that shared variables link to the expression."""
        names, count = set(variables_in(expr)), -1
        while count < len(names):
            charge(len(self._facts_on_means) / 8)
            count = len(names)
            for _, variables in self._facts_on_means:
                names.update(() if names.isdisjoint(variables) else variables)
        linked = tuple(
            at for at, (_, variables) in enumerate(self._facts_on_means) if not names.isdisjoint(variables)
        )
        if linked not in self._moments:
            facts = [self._facts_on_means[at][0] for at in linked]
            self._moments[linked] = Moments(facts, self.setting, self._unstated)
        return self._moments[linked]

    def tidy(self, expr: Expr) -> Tidy:
        return simplest if self.has_parameters or parameters_in(expr) else None

    def _evaluator(self, network: Network, expr: Expr) -> Evaluator:
        return Evaluator(network, evaluation_budget(), False, self.tidy(expr))

    def cells(self, expr: Expr, symbols: Sequence[Symbol] = ()) -> list[Cell]:
        """The value at each setting of the symbols, the last changing fastest."""
        if prod(len(self.values[symbol.variable]) for symbol in symbols) > limits.RESULT_ROWS:
            raise LimitReached(f"a result of more than {limits.RESULT_ROWS:,} rows")
        if self.network and self.is_complete:
            try:
                return self._evaluator(self.network, expr).cells(expr, symbols)
            except NeedsMechanism:
                pass
        expr = self._with_means(expr)
        calculator = TermByTerm(self.values, self.tidy(expr), self.probability, self.mean, self.stated)
        # A term's formula is evaluated inside this, and draws on the same budget, at twice the cost.
        outer = self._budget
        self._budget = calculator.budget = outer or calculator.budget
        left = calculator.budget.left
        try:
            cells = calculator.cells(expr, symbols)
            calculator.budget.spend(left - calculator.budget.left if outer else 0)
        finally:
            self._budget = outer
        if isinstance(expr, Prob) or len(cells) > limits.WORKED_PRODUCTS:
            return cells
        for position, values in enumerate(product(*(self.values[symbol.variable] for symbol in symbols))):
            if isinstance(gap := cells[position], Undefined) and gap.is_unknown and OTHER not in values:
                whole = self._as_a_whole(substitute(expr, dict(zip(symbols, values, strict=True))))
                cells[position] = gap if whole is None else whole
        return cells

    def _has_many_values(self, name: str) -> bool:
        return bool(self.joint) and len(self.values[name]) > _FEW_VALUES

    def _with_means(self, expr: Expr) -> Expr:
        """With each sum over a table's many-valued outcome as means, which read only the rows that exist."""
        if not self.joint or isinstance(expr, Expectation):
            return expr
        if isinstance(expr, Sum) and (many := [s for s in expr.symbols if self._has_many_values(s.variable)]):
            expr = as_means(expr, many, self.formula) or expr
        return map_children(expr, self._with_means)

    def _as_a_whole(self, expr: Expr) -> Cell | None:
        """The value of an expression whose parts are open, such as `P(a)/P(b)` or `E[2 X + Y]`."""
        value = self.implied.value(expr)
        with suppress(LimitReached):
            return self._moments_around(expr).value(expr) if value is None and _has_mean(expr) else value
        return None

    def value(self, expr: Expr) -> Cell:
        return self.cells(expr)[0]

    def rows(self, *expressions: Expr) -> Iterator[tuple[At, list[Cell]]]:
        """The expressions at each setting of their free symbols, where those of one variable all differ."""
        symbols = free_symbols(*expressions)
        count = prod(len(self.values[symbol.variable]) for symbol in symbols)
        if count <= limits.RESULT_ROWS and count * len(symbols) > limits.RESULT_LABELS:
            raise LimitReached(
                f"a result whose rows list more than {limits.RESULT_LABELS:,} values of symbols"
            )
        columns = [self.cells(expr, symbols) for expr in expressions]
        for values, *cells in zip(
            product(*(self.values[s.variable] for s in symbols)), *columns, strict=True
        ):
            pairs = [(s.variable, value) for s, value in zip(symbols, values, strict=True) if value != OTHER]
            if len(set(pairs)) == len(pairs):
                at = dict(zip(symbols, values, strict=True))
                yield at, [_placed(cell, at) if isinstance(cell, Undefined) else cell for cell in cells]

    def compare(self, left: Expr, right: Expr) -> list[SideValues]:
        return [SideValues(at, *cells) for at, cells in self.rows(left, right)]

    def formula(self, term: Prob) -> Expr | Undefined:
        """The term in the observed distribution."""
        if not is_causal(term):
            return term
        graph = self.setting.graph
        unlinked = Undefined("missing", term, "with no graph, nothing links it to what is observed")
        if graph is None:
            return next(standardizations(term, self.facts, self.setting), unlinked)
        # Each value of an outcome with many has the same formula.
        explicit = [
            e for e in term.outcomes if isinstance(e.value, Constant) and self._has_many_values(e.variable)
        ]
        if explicit and not free_symbols(term) and len(set(variables_of(explicit))) == len(explicit):
            outcomes = (e._replace(value=Symbol(e.variable)) if e in explicit else e for e in term.outcomes)
            formula = self.formula(replace(term, outcomes=tuple(outcomes)))
            at = {Symbol(event.variable): event.value for event in explicit}
            return replace(formula, term=term) if isinstance(formula, Undefined) else substitute(formula, at)
        if term not in self._formulas:
            self._formulas[term] = self._identified(term)
        return self._formulas[term]

    def _identified(self, term: Prob) -> Expr | Undefined:
        try:
            found = identify_from(term, self.setting, None)
        except InputError as error:
            return Undefined("undecided", term, error.message)
        if found.formula is not None and not is_causal(found.formula):
            return found.formula
        if found.verdict == "not_identifiable":
            return Undefined("not_identifiable", term, "it is not identifiable in this graph")
        return Undefined("undecided", term, found.limit or "")

    def probability(self, term: Expr) -> Cell:
        """Of a term with explicit values."""
        key = canonical(term)
        if key not in self._known and isinstance(term, Prob):
            self._known[key] = self.stated[key] if key in self.stated else self._derived(term)
        return self._known[key]

    def _derived(self, term: Prob) -> Cell:
        for name, taken, _ in own_events(term):
            if isinstance(taken, Constant) and (taken == OTHER or taken not in self.values.as_set(name)):
                return Undefined("missing", None if taken == OTHER else term, undeclared(name))
        gap = None
        if self.network:
            try:
                (value,) = self._evaluator(self.network, term).cells(term)
            except NeedsMechanism as error:
                value = Undefined("missing", term, f"{error}; that needs a mechanism")
            if not (isinstance(value, Undefined) and value.is_unknown):
                return value
            gap = value
        is_observed = not is_causal(term)
        if self.joint and is_observed:
            absent = [name for name in variables_in(term) if name not in self.joint.values]
            if not absent:
                share = self.joint.probability(term)
                return Undefined("zero", term) if share is None else share
            gap = Undefined("missing", term, f"the table has no variable {absent[0]}")
        if self.is_complete or (gap and self._is_in_tables and (self.has_parameters or self.tables)):
            value = gap if self.is_complete else self._despite_gaps(term, gap)
        elif self.joint and not self.facts:
            value = Undefined("missing", term)
        else:
            value = self.implied.probability(term)
        if not (isinstance(value, Undefined) and value.is_unknown):
            return value
        if not is_observed:
            formula = self.formula(term)
            value = (
                self._beyond_observation(term, formula)
                if isinstance(formula, Undefined)
                else self._of_formula(formula)
            )
        return gap if gap and isinstance(value, Undefined) and value.is_unknown else value

    def _beyond_observation(self, term: Prob, gap: Undefined) -> Cell:
        """A term that the observed distribution doesn't give in general, but that these numbers still may."""
        graph = self.setting.graph
        stated = [fact.left for fact in self._plain_facts if is_causal(fact.left)]
        experiments = [left for left in stated if isinstance(left, Prob) and left.is_simple]
        if graph and experiments and term not in self._pending:
            sources = [
                Prob(_at_any_value(run.outcomes), _at_any_value(run.given), run.do) for run in experiments
            ]
            self._pending.add(term)
            try:
                found = identify_from(term, self.setting, [observed_joint(graph), *dict.fromkeys(sources)])
                if found.formula and not isinstance(value := self._of_formula(found.formula), Undefined):
                    return value
            finally:
                self._pending.remove(term)
        if gap.cause == "not_identifiable" and (stated or self._has_stated_zeros):
            return Undefined("undecided", term, "no formula gives it, though these numbers might fix it")
        return gap

    def _check_against_observation(self, fact: Fact) -> None:
        """Whoever had the treatment anyway has the same outcome, which bounds what an experiment can show."""
        term = fact.left
        if not (isinstance(term, Prob) and term.is_simple and term.do and not term.given):
            return
        least, treated = self.probability(Prob(term.outcomes + term.do)), self.probability(Prob(term.do))
        if isinstance(least, Fraction) and isinstance(fact.value, Fraction):
            most = least + 1 - treated if isinstance(treated, Fraction) else Fraction(1)
            if not least <= fact.value <= most:
                raise InputError(
                    f"contradictory facts: what is observed puts {plain(term)} between {least} and {most}",
                    fact.place,
                )

    @cached_property
    def _with_unknowns(self) -> tuple[Network, set[Cell]] | None:
        return with_unknowns(self.network) if self.network else None

    def _despite_gaps(self, term: Prob, gap: Undefined | None) -> Cell:
        """The term's value if the numbers that the tables lack cancel out of it."""
        with suppress(LimitReached):
            if self._with_unknowns and (graph := self.setting.graph) and not is_entry(term, graph):
                network, unknowns = self._with_unknowns
                (value,) = Evaluator(network, evaluation_budget(), False, simplest).cells(term)
                if not (is_symbolic(value) and value.free_symbols & unknowns):
                    return value
        return gap

    def _of_formula(self, formula: Expr) -> Cell:
        """A formula may have free symbols whose values don't matter, wherever it is defined."""
        cells = self.cells(formula, free_symbols(formula))
        return next((cell for cell in cells if not isinstance(cell, Undefined)), cells[0])

    def _unstated(self, expr: Expr) -> Cell:
        return TermByTerm(self.values, self.tidy(expr), self.probability).cells(expr)[0]

    def mean(self, mean: Expr) -> Cell:
        """Of an expectation with explicit values: as stated, by linearity, or from its terms."""
        key = canonical(mean)
        if key not in self._known:
            self._known[key] = self.stated[key] if key in self.stated else self._derived_mean(mean)
        return self._known[key]

    def _derived_mean(self, mean: Expr) -> Cell:
        if (
            self.joint
            and isinstance(mean, Expectation)
            and any(map(self._has_many_values, variables_in(mean.body)))
        ):
            if (value := table_mean(self.joint, mean)) is not None:
                return value
            if isinstance(mean.body, Addition | Negation):
                return self.value(map_children(mean.body, lambda part: replace(mean, body=part)))
            if (formula := self._with_means(as_sum(mean))) != as_sum(mean):
                value = self._of_formula(formula)
                if not (isinstance(value, Undefined) and value.is_unknown and self.facts):
                    return value
        value = self._unstated(mean)
        if isinstance(value, Undefined) and isinstance(mean, Expectation):
            if isinstance(mean.body, Addition | Negation):
                return self.value(map_children(mean.body, lambda part: replace(mean, body=part)))
            if (whole := self._as_a_whole(mean)) is not None:
                return whole
            has_means = any(isinstance(fact.left, Expectation) for fact in self.facts)
            for formula in standardizations(mean, self.facts, self.setting) if has_means else ():
                if not isinstance(found := self.value(formula), Undefined):
                    return found
            if value.term is None:
                return replace(value, term=mean)
        return value


@lru_cache(maxsize=4096)
def _has_mean(expr: Expr) -> bool:
    return any(isinstance(node, Expectation) for node in walk(expr))


def _at_any_value(events: Events) -> Events:
    return tuple(generic_event(event.variable) for event in events)


def _placed(gap: Undefined, at: At) -> Undefined:
    return replace(gap, term=substitute(gap.term, at)) if gap.term else gap


def arithmetic(expr: Expr) -> Cell:
    """The value of an expression in numbers and parameters alone."""
    return Knowledge(Setting()).value(expr)
