"""The exact value of an expression in a model."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import compress, product
from math import prod

from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.assumptions import Comparison, Relation, UnitRelation
from symcausal.expr.binding import as_sum, free_symbols, substitute
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Call,
    Constant,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    addition,
)
from symcausal.expr.policies import policy_of
from symcausal.expr.worlds import cases, factorization, parts
from symcausal.formats.models.network import Network
from symcausal.graph.separation import holds
from symcausal.kernel.forms import VARIABLE, Mechanism
from symcausal.kernel.hypotheses import distinct_pairs
from symcausal.kernel.setting import Setting
from symcausal.kernel.terms import Unrolling, uncancelled
from symcausal.kernel.values import ValueCodes
from symcausal.model.chances import draw_chances
from symcausal.model.functions import Functions, called
from symcausal.model.numbers import Cell, NotANumber, Undefined, parameter_symbol, simplest
from symcausal.model.reals import Exact, Real, sign
from symcausal.model.restriction import restricted_claim
from symcausal.model.sampling import ValueLists
from symcausal.model.tables import (
    Table,
    Tidy,
    added,
    allowed,
    eliminate,
    identity,
    inverted,
    multiplied,
    picked,
    reciprocals,
    spread,
    weigh,
    weigh_results,
)

Fixed = Mapping[int, int]  # for each symbol that has a value, the position of that value
Claim = Independence | Relation | UnitRelation

# The signs of `left - right` at which each comparison holds.
SIGNS: Mapping[Comparison, tuple[int, ...]] = {"=": (0,), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,)}


def difference(left: Expr, right: Expr) -> Expr:
    return Addition((left, Negation(right)))


def as_relation(claim: Claim) -> Relation:
    """The same assumption, as a relation between probabilities. Cuts are not considered."""
    if isinstance(claim, Independence):
        joint, separate = factorization(*next(cases(claim)))
        return Relation(joint, "=", separate)
    if isinstance(claim, UnitRelation):
        return Relation(Expectation(truth(claim)), "=", ONE)
    return claim


def truth(relation: UnitRelation) -> Expr:
    """1 for a unit that meets the relation, and otherwise 0."""
    sides = relation.left, relation.right
    tests = {-1: Call("<", sides), 0: Call("=", sides), 1: Call("<", sides[::-1])}
    return addition(map(tests.__getitem__, SIGNS[relation.sign]))


class NeedsMechanism(LimitReached):
    """A counterfactual that a table of probabilities leaves open."""


def _number_or_word(value: Constant) -> Fraction | str:
    return value.text if value.number is None else value.number


class Calculator(ABC):
    """Sums, products and quotients of terms, whose values a subclass gives."""

    def __init__(self, values: ValueLists, names: Sequence[str], budget: Budget, tidy: Tidy = None) -> None:
        self.values = values
        self.budget = budget
        self.tidy = tidy
        self.codes = ValueCodes(names)
        self.functions: Functions | None = None

    @abstractmethod
    def _term(self, term: Prob, fixed: Fixed) -> list[Table]: ...

    def table(self, expr: Expr, symbols: Sequence[Symbol]) -> Table:
        """The expression as one table, with an axis for each of the symbols in turn."""
        axes = self._axes(symbols)
        table = multiplied(self._tables(expr, {}), self.budget)
        # A symbol that the value doesn't depend on still multiplies the cells.
        self.budget.spend(allowed(prod(axes.values())) - len(table.cells))
        return Table(axes, spread(table, axes), table.scale)

    def cells(self, expr: Expr, symbols: Sequence[Symbol] = ()) -> list[Cell]:
        """The value at each setting of the symbols, the last changing fastest. Some may be `Undefined`."""
        table = self.table(expr, symbols)
        scale = Fraction(table.scale)
        weigh_results(self.budget, table)
        cells = (simplest(cell * scale, self.budget) for cell in table.cells)
        return [Fraction(cell) if isinstance(cell, int) else cell for cell in cells]

    def _axes(self, symbols: Sequence[Symbol]) -> dict[int, int]:
        return {self.codes.code(s.variable, s): len(self.values[s.variable]) for s in symbols}

    def _domain(self, code: int) -> tuple[Constant, ...]:
        return self.values[self.codes.variables[code & VARIABLE]]

    def _position(self, code: int, fixed: Fixed) -> int | None:
        return self._domain(code).index(self.codes.constants[code]) if code < 0 else fixed.get(code)

    def _tables(self, expr: Expr, fixed: Fixed) -> list[Table]:
        """Tables whose product is the expression, with an axis for each symbol that isn't fixed."""
        match expr:
            case Prob():
                return self._term(expr, fixed)
            case Product(factors):
                return [table for factor in factors for table in self._tables(factor, fixed)]
            case Quotient(numerator, denominator):
                top, bottom = self._tables(numerator, fixed), self._tables(denominator, fixed)
                return [*top, *(inverted(table, self.budget) for table in bottom)]
            case Sum(symbols, body):
                axes = self._axes(symbols)
                is_apart = fixed.keys().isdisjoint(axes)
                inner = fixed if is_apart else {code: at for code, at in fixed.items() if code not in axes}
                return eliminate(self._tables(body, inner), axes, self.budget, self.tidy)
            case Addition(terms):
                return [added([multiplied(self._tables(t, fixed), self.budget) for t in terms], self.budget)]
            case Negation(body):
                return [*self._tables(body, fixed), Table({}, [-1])]
            case Number(value):
                return [Table({}, [1], value)]
            case Quantity(value):
                return [self._quantity(value, fixed)]
            case Expectation():
                return self._tables(as_sum(expr), fixed)
            case Call():
                return [self._call(expr, fixed)]

    def _call(self, call: Call, fixed: Fixed) -> Table:
        if self.tidy and not (call.arguments or call.is_fixed or self.functions):
            return Table({}, [parameter_symbol(call.name)])
        tables = [self._argument(argument, fixed) for argument in call.arguments]
        axes = {code: size for table in tables for code, size in table.axes.items()}
        self.budget.spend(30 * allowed(prod(axes.values())))
        rows = zip(*(spread(table, axes) for table in tables), strict=True) if tables else [()]
        return Table(axes, [self._called(call, row) for row in rows])

    def _called(self, call: Call, arguments: tuple[Cell, ...]) -> Cell:
        if policy := policy_of(call):
            if not self.functions:
                raise NotANumber(f"the policy {policy.label} is not defined, so the query has no value")
            treatments = list(map(_number_or_word, self.values[policy.treatment]))
            if arguments[0] not in treatments:
                return 0
            draw_chances(call.name, policy, treatments, arguments[1:], self.functions)
        return called(call, arguments, self.functions)

    def _argument(self, expr: Expr, fixed: Fixed) -> Table:
        """A table with no scale. A variable's value is passed on as a word if it is one."""
        match expr:
            case Quantity(Constant() as value):
                return Table({}, [_number_or_word(value)])
            case Quantity(Symbol() as symbol):
                code = self.codes.code(symbol.variable, symbol)
                return self._slice(list(map(_number_or_word, self._domain(code))), [code], fixed)
        axes, cells, scale = multiplied(self._tables(expr, fixed), self.budget)
        weigh_results(self.budget, Table(axes, cells, scale))
        cells = [self.tidy(cell * scale, self.budget) if self.tidy else cell * scale for cell in cells]
        return Table(axes, [Fraction(cell) if isinstance(cell, int) else cell for cell in cells])

    def _quantity(self, value: Value, fixed: Fixed) -> Table:
        if isinstance(value, Constant):
            is_parameter = value.number is None and self.tidy
            table = Table({}, [parameter_symbol(value.text) if is_parameter else value.number])
        else:
            code = self.codes.code(value.variable, value)
            numbers = (constant.number for constant in self._domain(code))
            table = self._slice(
                [n.numerator if n is not None and n.denominator == 1 else n for n in numbers], [code], fixed
            )
        if None in table.cells:
            raise NotANumber("a value that is a word is used as a number")
        return table

    def _tabulated(self, expr: Expr, value_of: Callable[[Expr], Cell]) -> Table:
        """A table of the expression over its free symbols, taken one setting at a time."""
        symbols = free_symbols(expr)
        axes = self._axes(symbols)
        self.budget.spend(500 * allowed(count := prod(axes.values())))
        charge(count * len(symbols) * 2)  # each is put in, and the term is looked up
        settings = product(*(self.values[symbol.variable] for symbol in symbols))
        return Table(axes, [value_of(substitute(expr, dict(zip(symbols, s, strict=True)))) for s in settings])

    def _slice(
        self,
        cells: Sequence[Cell],
        codes: list[int],
        fixed: Fixed,
        scale: Fraction | int = 1,
        kept: int | None = None,
    ) -> Table:
        """The part of a full table over `codes` in which the fixed ones, `kept` apart, have their values."""
        axes: dict[int, int] = {}
        shape, start, stride, count = [], 0, len(cells), 1
        for code in codes:
            size = len(self._domain(code))
            stride //= size
            position = None if code == kept else self._position(code, fixed)
            if position is None:
                axes[code] = size
                shape.append((size, stride))
                count *= size
            else:
                start += position * stride
        self.budget.spend(count + 20)
        return Table(axes, cells if count == len(cells) else picked(cells, tuple(shape), count, start), scale)


class Evaluator(Calculator):
    """Evaluates in a model by variable elimination.

    By default the observed distribution is taken to be positive, which saves work. Without `is_positive`
    a condition of probability zero is always found. A model with parameters needs `tidy=simplest`.
    """

    def __init__(
        self,
        network: Network,
        budget: Budget,
        is_positive: bool = True,
        tidy: Tidy = None,
        functions: Functions | None = None,
    ) -> None:
        super().__init__(network.values, network.graph.names, budget, tidy)
        self.network = network
        self.graph = network.graph
        self.is_positive = is_positive
        self.functions = functions
        self._terms: dict[Prob, tuple[Unrolling, dict[tuple[tuple[int, int], ...], list[Table]]]] = {}

    def value(self, expr: Expr, at: Mapping[Symbol, Constant]) -> Fraction:
        """`exact`, for an expression whose value is rational."""
        value = self.exact(expr, at)
        if isinstance(value, Real):
            raise LimitReached("a value is irrational")
        return value

    def exact(self, expr: Expr, at: Mapping[Symbol, Constant]) -> Exact:
        """Raises `ZeroDivisionError` if the expression divides by zero, for any value of a summed symbol."""
        fixed = {self.codes.code(s.variable, s): self.values[s.variable].index(v) for s, v in at.items()}
        _, (cell,), scale = self._defined(expr, fixed)
        value = cell * scale
        return value if isinstance(value, Real) else Fraction(value)

    def fits(self, setting: Setting) -> bool:
        """Whether the model meets all the setting's independencies and relations."""
        return all(map(self.satisfies, setting.assumptions)) and all(map(self.satisfies, setting.relations))

    def satisfies(self, claim: Claim) -> bool:
        """Whether the claim holds at all values of its symbols. Where a side has no value, it doesn't."""
        if isinstance(claim, Independence) and claim.is_plain:
            if holds(self.graph, claim):
                return True
            if claim.cut_into or claim.cut_out_of:
                return False
        elif isinstance(claim, Independence):
            # A variable with no edge is independent of all but itself, and would only enlarge the table.
            counts = Counter(parts(member)[0] for member in claim.members)
            kept = self.graph.joined.union(name for name, count in counts.items() if count > 1)
            if (smaller := restricted_claim(claim, kept)) is None:
                return True
            claim = smaller
        signs = SIGNS[as_relation(claim).sign]
        return all(not isinstance(gap, Undefined) and sign(gap) in signs for gap in self.gaps(claim))

    def gaps(self, claim: Claim) -> list[Cell]:
        """The left side less the right, at each setting of the symbols that the claim speaks of."""
        relation = as_relation(claim)
        gap = difference(relation.left, relation.right)
        symbols = free_symbols(gap)
        _, cells, scale = self.table(gap, symbols)
        if not isinstance(claim, Independence) and (pairs := distinct_pairs(claim.left, claim.right)):
            places = [list(map(symbols.index, pair)) for pair in pairs]
            settings = product(*(self.values[name] for name, _ in symbols))
            cells = list(compress(cells, (all(at[i] != at[j] for i, j in places) for at in settings)))
        return [cell * scale for cell in cells]

    def _defined(self, expr: Expr, fixed: Fixed) -> Table:
        table = multiplied(self._tables(expr, fixed), self.budget)
        if Undefined in map(type, table.cells):
            raise ZeroDivisionError
        return table

    def _uncancelled(self, term: Prob) -> int | None:
        graph, only = self.graph, uncancelled(self.graph, term)
        if only is None or self.is_positive or not term.given:
            return only
        given, do = (graph.mask([event.variable for event in part]) for part in (term.given, term.do))
        # A factor that may be zero doesn't cancel.
        return None if graph.ancestors(given, do) & ~do & ~only & self.network.with_zeros else only

    def _term(self, term: Prob, fixed: Fixed) -> list[Table]:
        """A term recurs on both sides, and at many values of the symbols that it doesn't have."""
        if (known := self._terms.get(term)) is None:
            known = self._terms[term] = Unrolling(self.graph, self.codes, term, self._uncancelled(term)), {}
        unrolling, tables = known
        written = {code: fixed[code] for code in unrolling.written if code in fixed}
        if (key := tuple(written.items())) not in tables:
            tables[key] = self._term_at(term, unrolling, written)
        self.budget.spend(20)
        return tables[key]

    def _term_at(self, term: Prob, unrolling: Unrolling, written: Fixed) -> list[Table]:
        is_simple = term.is_simple

        def probability(events: Events, kept: int | None = None) -> list[Table]:
            mechanisms, agreements, hidden = unrolling.of(events)
            if not is_simple:
                self._require_functions(mechanisms)
            tables = [self._mechanism(mechanism, written, kept) for mechanism in mechanisms]
            for pair in agreements:
                tables.append(self._slice(identity(len(self._domain(pair[0]))), list(pair), written))
            axes = {code: len(self._domain(code)) for code in hidden}
            return eliminate(tables, axes, self.budget, self.tidy)

        if not term.given:
            return probability(term.outcomes)
        events = term.outcomes + term.given
        if self.is_positive:
            return [
                *probability(events),
                *(inverted(table, self.budget) for table in probability(term.given)),
            ]
        if not is_simple or len(term.outcomes) > 1:
            top, bottom = (multiplied(probability(part), self.budget) for part in (events, term.given))
            return [self._conditional(term, top, bottom)]
        # One pass gives the outcome's whole distribution, and with it the denominator.
        code = self.codes.code(*term.outcomes[0][:2])
        axes, cells, _ = multiplied(probability(events, kept=code), self.budget)
        bottom = multiplied(eliminate([Table(axes, cells)], {code: axes[code]}, self.budget), self.budget)
        return [self._conditional(term, self._slice(cells, list(axes), written), bottom)]

    def _conditional(self, term: Prob, top: Table, bottom: Table) -> Table:
        weights = Table(bottom.axes, reciprocals(bottom.cells, self.budget))
        axes = {**top.axes, **bottom.axes}
        weigh(self.budget, prod(axes.values()), (top.cells, weights.cells))
        cells = [a * b for a, b in zip(spread(top, axes), spread(weights, axes), strict=True)]
        for position, cell in enumerate(cells):
            if isinstance(cell, Undefined):
                is_zero = cell.cause == "division"
                cells[position] = Undefined("zero", term) if is_zero else Undefined(cell.cause, cell.term)
        return Table(axes, cells, Fraction(top.scale) / bottom.scale)

    def _require_functions(self, mechanisms: list[Mechanism]) -> None:
        for variable, worlds in Counter(mechanism[0] for mechanism in mechanisms).items():
            name = self.graph.names[variable]
            charge(len(self.network.tables[name].rows) / 4 if worlds > 1 else 0)
            if worlds > 1 and not self.network.tables[name].is_deterministic:
                raise NeedsMechanism(f"the table of {name} doesn't fix how it acts in several worlds at once")

    def _mechanism(self, mechanism: Mechanism, fixed: Fixed, kept: int | None) -> Table:
        variable, output, inputs = mechanism
        names, integers = self.graph.names, self.network.integers
        table = self.network.tables[name := names[variable]]
        if name not in integers:
            integers[name] = table.as_integers()
            charge(len(integers[name][0]) / 8)
        cells, scale = integers[name]
        by_parent = {names[code & VARIABLE]: code for code in inputs}
        return self._slice(cells, [*map(by_parent.__getitem__, table.parents), output], fixed, scale, kept)
