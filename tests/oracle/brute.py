"""Evaluation by listing every state of a model, given in the JSON form of a counterexample's model."""

import operator
import re
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import permutations, product
from math import lcm, prod
from random import Random

from tests.oracle.formula import (
    MEMBER,
    ONE,
    free_symbols,
    member,
    parse,
    parse_relation,
    randoms,
    with_outer_values,
)

OPERATIONS = {"+": operator.add, "-": operator.sub}
COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATIONS |= COMPARISONS
DIGITS = Context(prec=90)  # of logarithms and exponentials


def compares(left, sign, right):
    """Numbers that agree to 60 places are equal, which leaves room for rounding in `log` and `exp`."""
    return COMPARISONS[sign](0 if left == right or abs(left - right) * 10**60 < 1 else left - right, 0)


@lru_cache(maxsize=1024)
def _transcendental(name, number):
    near = DIGITS.divide(number.numerator, number.denominator)
    return Fraction(DIGITS.ln(near) if name == "log" else DIGITS.exp(near))


class NoCondition(ZeroDivisionError):
    """A condition has probability zero."""


class Diagram:
    """A graph, read from text with one path or declaration between semicolons."""

    def __init__(self, text):
        self.directed, self.bidirected, self.latent, names = set(), set(), set(), []
        for statement in filter(None, map(str.strip, text.split(";"))):
            parts = re.findall(r"<->|->|<-|\w+", statement)
            if parts[0] == "latent":
                self.latent.update(parts[1:])
                names += parts[1:]
                continue
            names += parts[::2]
            for a, arrow, b in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
                if arrow == "<->":
                    self.bidirected.add(tuple(sorted((a, b))))
                else:
                    self.directed.add((a, b) if arrow == "->" else (b, a))
        self.variables = list(dict.fromkeys(names))

    def random_model(self, random, sizes=(2, 3), hidden_size=2, structural=False, denominator=1000003):
        values = {name: list(range(random.choice(sizes))) for name in self.variables}
        parents = {name: sorted(a for a, b in self.directed if b == name) for name in self.variables}
        hidden = [(f"H_{a}_{b}", (a, b), hidden_size) for a, b in sorted(self.bidirected)]
        if structural:
            hidden += [(f"N_{name}", (name,), len(values[name]) + 2) for name in self.variables]
        for name, children, size in hidden:
            values[name], parents[name] = list(range(size)), []
            for child in children:
                parents[child].append(name)
        tables = {}
        for name, own in parents.items():
            size, count = len(values[name]), prod(len(values[parent]) for parent in own)
            rows = []
            while len(rows) < count:
                if structural and own:
                    outputs = [*range(size), *random.choices(range(size), k=2)]
                    rows += [[int(out == c) for c in range(size)] for out in random.sample(outputs, size + 2)]
                else:
                    cuts = [0, *sorted(random.sample(range(1, denominator), size - 1)), denominator]
                    rows.append([Fraction(cuts[c + 1] - cuts[c], denominator) for c in range(size)])
            tables[name] = {"parents": own, "rows": rows}
        return Model(
            {"values": values, "tables": tables, "latent": [*self.latent, *(own[0] for own in hidden)]}
        )

    def admits(self, model):
        """Whether the model has only this graph's edges, with each further hidden cause a root."""
        for name, table in model.record["tables"].items():
            children = sorted(own for own, t in model.record["tables"].items() if name in t["parents"])
            if name in self.variables:
                if any((name, child) not in self.directed for child in children):
                    return False
            elif table["parents"] or (len(children) > 1 and tuple(children) not in self.bidirected):
                return False
        return set(self.variables) <= set(model.values)


class Model:
    """A function's rows are those in `functions`, and otherwise drawn from `function_values`."""

    seed, function_values = 0, range(2, 1000)

    def __init__(self, record, functions=None):
        self.record, self.functions, self._sums = record, {}, {}
        self.functions = {
            (name, tuple(self._number(argument) for argument in row["arguments"])): Fraction(row["value"])
            for name, rows in (functions or {}).items()
            for row in rows
        }
        self.values = {name: [str(value) for value in own] for name, own in record["values"].items()}
        self.order, self.weights, self._joints, self._marginals, self._columns = [], {}, {}, {}, {}
        tables = record["tables"]
        while len(self.order) < len(tables):
            ready = [
                n for n, t in tables.items() if n not in self.order and set(t["parents"]) <= set(self.order)
            ]
            if not ready:
                raise ValueError("the model is cyclic")
            self.order += ready
        for name, table in tables.items():
            rows = [[Fraction(c) if isinstance(c, str) else c for c in row] for row in table["rows"]]
            scale = lcm(*(cell.denominator for row in rows for cell in row))
            rows = [[cell.numerator * scale // cell.denominator for cell in row] for row in rows]
            if any(sum(row) != scale or min(row) < 0 or len(row) != len(self.values[name]) for row in rows):
                raise ValueError(f"the table of {name} has a bad row")
            settings = product(*(self.values[parent] for parent in table["parents"]))
            self.weights[name] = {
                setting: [(v, cell) for v, cell in zip(self.values[name], row, strict=True) if cell]
                for setting, row in zip(settings, rows, strict=True)
            }

    def _number(self, text):
        return self.value(parse(str(text), ()), {})

    def _states(self, do):
        """Every state with positive probability after an intervention, and its weight."""
        if do not in self._joints:
            states = [((), 1)]
            for name in self.order:
                places = [self.order.index(parent) for parent in self.record["tables"][name]["parents"]]
                fixed = [(value, 1) for own, value in do if own == name]
                states = [
                    ((*state, value), weight * own)
                    for state, weight in states
                    for value, own in fixed or self.weights[name][tuple([state[place] for place in places])]
                ]
            self._joints[do] = states
        return self._joints[do]

    def _marginal(self, names, do):
        if (names, do) not in self._marginals:
            places, totals = [self.order.index(name) for name in names], {}
            for state, weight in self._states(do):
                own = tuple([state[place] for place in places])
                totals[own] = totals.get(own, 0) + weight
            self._marginals[names, do] = totals, sum(totals.values())
        return self._marginals[names, do]

    def _units(self):
        """Each unit with its weight, for a model whose only randomness is in its roots."""
        return [(dict(zip(self.order, state, strict=True)), weight) for state, weight in self._states(())]

    def _respond(self, unit, name, state):
        parents = self.record["tables"][name]["parents"]
        if not parents:
            return unit[name]
        ((value, _),) = self.weights[name][tuple(state[parent] for parent in parents)]
        return value

    def _run(self, unit, world, do):
        state = dict(do)
        for name, value, inner in world:
            state[name] = self._run(unit, inner, do)[name] if inner else value
        for name in self.order:
            if name not in state:
                state[name] = self._respond(unit, name, state)
        return state

    def _across_worlds(self, outcomes, do):
        """The joint weights of some variables, each in its own world."""
        if None not in self._columns:
            self._columns[None] = self._units()
        units = self._columns[None]
        if (outcomes, do, "worlds") not in self._marginals:
            totals = {}
            for _, world in outcomes:
                if (world, do) not in self._columns:
                    self._columns[world, do] = [self._run(unit, world, do) for unit, _ in units]
            columns = [[state[name] for state in self._columns[world, do]] for name, world in outcomes]
            for (_, weight), own in zip(units, zip(*columns, strict=True), strict=True):
                totals[own] = totals.get(own, 0) + weight
            self._marginals[outcomes, do, "worlds"] = totals, sum(totals.values())
        return self._marginals[outcomes, do, "worlds"]

    def _share(self, events, do, at):
        """The weight of the events, and that of everything."""
        if not events:
            return 1, 1
        own = tuple([at.get(value, value) for _, value, _ in events])
        if any(world for _, _, world in events):
            totals, whole = self._across_worlds(tuple([(n, _settled(w, at)) for n, _, w in events]), do)
        else:
            totals, whole = self._marginal(tuple([name for name, _, _ in events]), do)
        return totals.get(own, 0), whole

    def probability(self, events, do, at, given=()):
        joint, whole = self._share(events + given, do, at)
        condition, its_whole = self._share(given, do, at)
        if not condition:
            raise NoCondition
        return Fraction(joint * its_whole, whole * condition)

    def value(self, tree, at):
        kind, *parts = tree
        if kind == "*":
            return self._product(*parts, at)
        if kind == "/":
            try:
                divisor = self.value(parts[1], at)
            except NoCondition:
                raise ZeroDivisionError from None
            return Fraction(1) / divisor * self.value(parts[0], at)
        if kind in OPERATIONS:
            return OPERATIONS[kind](self.value(parts[0], at), self.value(parts[1], at))
        if kind == "sum":
            return self._remembered(tree, at, self._sum)
        if kind == "P":
            outcomes, given, actions = parts
            do = tuple(sorted((name, at.get(value, value)) for name, value, _ in actions))
            return self.probability(outcomes, do, at, given)
        if kind == "E":
            return self._remembered(tree, at, lambda *mean: self._mean(*mean[:-1], ONE, at))
        if kind == "Cov":
            return self._covariance(*parts, ONE, at)
        if kind == "where":
            (inner, *parts), test = parts
            first, test = (with_outer_values(part, lambda t: self.value(t, at)) for part in (parts[0], test))
            return (self._mean if inner == "E" else self._covariance)(first, *parts[1:], test, at)
        if kind == "call":
            return self._call(parts[0], tuple(self.value(part, at) for part in parts[1:]))
        return Fraction(parts[0] if kind == "number" else at[parts[0] if kind == "value" else tree])

    def _remembered(self, tree, at, compute):
        """An inner sum is met again at each value of the symbols that it doesn't have."""
        if id(tree) not in self._sums:  # the entry keeps the tree, and so its id
            self._sums[id(tree)] = tree, [*free_symbols(tree), *randoms(tree)], {}
        _, inputs, known = self._sums[id(tree)]
        if (key := tuple(map(at.get, inputs))) not in known:
            known[key] = compute(*tree[1:], at)
        return known[key]

    def _sum(self, symbols, body, at):
        settings = product(*(self.values[variable] for variable, _ in symbols))
        return sum(self.value(body, at | dict(zip(symbols, chosen, strict=True))) for chosen in settings)

    def _product(self, first, second, at):
        """A weight of zero removes a term whose condition never happens."""
        try:
            weight = self.value(first, at)
        except NoCondition:
            if self.value(second, at):
                raise
            return 0
        try:
            return weight * self.value(second, at)
        except NoCondition:
            if weight:
                raise
            return 0

    def _mean(self, body, given, do, test, at):
        """Among the units that meet both the events `given` and the test."""
        variables = list(dict.fromkeys([*randoms(body), *randoms(test)]))
        total = weight = 0
        for values in product(*(self.values[name] for _, name, _ in variables)):
            events = tuple((name, v, world) for (_, name, world), v in zip(variables, values, strict=True))
            inside = at | dict(zip(variables, values, strict=True))
            if (chance := self.value(("P", events, given, do), at)) and self.value(test, inside):
                total += self.value(body, inside) * chance
                weight += chance
        return Fraction(total) / weight

    def _covariance(self, first, second, *rest):
        deviations = (("-", side, ("number", self._mean(side, *rest))) for side in (first, second))
        return self._mean(("*", *deviations), *rest)

    def _call(self, name, arguments):
        if name in ("log", "exp"):
            (number,) = map(Fraction, arguments)
            if name == "log" and number <= 0:
                raise ZeroDivisionError
            return _transcendental(name, number)
        if (name, arguments) not in self.functions:
            seed = f"{self.seed} {name} {[str(Fraction(argument)) for argument in arguments]}"
            self.functions[name, arguments] = Fraction(Random(seed).choice(self.function_values))
        return self.functions[name, arguments]

    def evaluate(self, text, at):
        """`at` is keyed by symbols as they are written, like a counterexample's."""
        symbols = {parse(f"P({name})", self.values)[1][0][1]: str(value) for name, value in at.items()}
        return self.value(parse(text, self.values), symbols)

    def assignments(self, *trees):
        """All values of the free symbols, where two symbols of one variable differ."""
        groups = {}
        for symbol in sorted(set().union(*map(free_symbols, trees))):
            groups.setdefault(symbol[0], []).append(symbol)
        symbols = [symbol for group in groups.values() for symbol in group]
        for chosen in product(*(permutations(self.values[name], len(own)) for name, own in groups.items())):
            yield dict(zip(symbols, (value for own in chosen for value in own), strict=True))

    def agrees(self, left, right):
        """Whether the two are equal wherever both are defined."""
        return left == right or all(compares(a, "=", b) for _, a, b in self.pairs(left, right))

    def pairs(self, left, right):
        """Each setting of the free symbols at which both sides are defined, and their values there."""
        trees = [parse(text, self.values) for text in (left, right)]
        for at in self.assignments(*trees):
            try:
                yield at, self.value(trees[0], at), self.value(trees[1], at)
            except ZeroDivisionError:
                continue

    def bears_out(self, left, relation, right, varying=()):
        """Whether the step holds wherever it is defined. In `propto`, the variables `varying` change."""
        if relation != "propto":
            return all(compares(a, relation, b) for _, a, b in self.pairs(left, right))
        groups = {}
        for at, a, b in self.pairs(left, right):
            groups.setdefault(tuple(v for s, v in at.items() if s[0] not in varying), []).append((a, b))
        return all(
            compares(a * d, "=", b * c) for pairs in groups.values() for a, b in pairs for c, d in pairs
        )

    def is_positive(self, variables):
        return len(self._marginal(tuple(variables), ())[0]) == prod(
            len(self.values[name]) for name in variables
        )

    def satisfies(self, claim):
        """Whether a relation holds, or an independence at every value of its symbols, equal ones included."""
        if "_||_" not in claim:
            sign, left, right = tree = parse_relation(claim, self.values)
            if any(randoms(tree)):
                sign, left, right = "=", ("E", tree, (), ()), ONE
            return all(
                compares(self.value(left, at), sign, self.value(right, at)) for at in self.assignments(tree)
            )
        x, y, given = (
            [
                member(own, number, self.values)
                for number, own in enumerate(re.findall(MEMBER, part), 10 * side)
            ]
            for side, part in enumerate(re.fullmatch(r"(.*)_\|\|_([^|]*)\|?(.*)", claim).groups())
        )
        symbols = list(free_symbols(("P", (*x, *y, *given), (), ())))
        for chosen in product(*(self.values[name] for name, _ in symbols)):
            at = dict(zip(symbols, chosen, strict=True))
            joint, base, first, second = (
                self.probability(tuple(own), (), at) for own in (x + y + given, given, x + given, y + given)
            )
            if joint * base != first * second:
                return False
        return True


def _settled(world, at):
    return tuple(
        (name, "" if inner else at.get(value, value), _settled(inner, at)) for name, value, inner in world
    )


def built(values, tables, latent=()):
    """A model in which each variable has its parents and a function from their values to a row of weights."""
    record = {"values": values, "latent": list(latent), "tables": {}}
    for name, (parents, weights_at) in tables.items():
        rows = [weights_at(*setting) for setting in product(*(values[parent] for parent in parents))]
        rows = [[Fraction(weight) / sum(row) for weight in row] for row in rows]
        record["tables"][name] = {"parents": list(parents), "rows": rows}
    return Model(record)


def holds(left, right, graph, random, sizes=((2, 3), (3,)), structural=False):
    """Whether the equation is true in a few random models of the graph."""
    models = (Diagram(graph).random_model(random, own, structural=structural) for own in sizes)
    return all(model.agrees(left, right) for model in models)


def confirm_model(found, graph=None, assume=(), binary=False, positive=True):
    """A counterexample's model. Raises unless it is a model of the setting."""
    model = Model(found["model"], found.get("functions"))
    observed = [name for name in model.values if name not in found["model"]["latent"]]
    assert not positive or model.is_positive(Diagram(graph).variables if graph else observed)
    assert graph is None or Diagram(graph).admits(model)
    assert all(model.satisfies(claim) for claim in assume)
    assert not binary or all(model.values[name] == ["0", "1"] for name in observed)
    return model


def confirm_counterexample(found, left, right, graph=None, assume=(), binary=False, positive=True, sign="="):
    """Raise unless this is a model of the setting in which the sides have the stated values."""
    model = confirm_model(found, graph, assume, binary, positive)
    assert len({(name.rstrip("'"), value) for name, value in found["at"].items()}) == len(found["at"])
    values = [model.evaluate(side, found["at"]) for side in (left, right)]
    assert all(
        compares(v, "=", model.evaluate(found[s], {})) for v, s in zip(values, ("left", "right"), strict=True)
    )
    assert not compares(values[0], sign, values[1])
