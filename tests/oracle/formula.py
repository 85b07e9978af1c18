"""A small parser for the plain syntax that symcausal prints. Trees are tuples that start with their kind.

A name that is no variable's is a function or a constant. Write `*` between a constant and a bracket.
"""

import re
from fractions import Fraction
from functools import reduce

TOKEN = re.compile(r"sum_<|_\{|do\(|(?:[PEI]|Var|Cov)[(\[]|[<>]=|[0-9.]+|[^\W\d]\w*?(?=_\{|\W|$)'*|\S")
MEMBER = re.compile(r"\w+?(?:_\{[^{}]*\})?(?:=[\w']+)?(?=\s*(?:,|$))")
SIGNS = ("=", "<", "<=", ">", ">=")
ONE = ("number", 1)


def member(text, number, variables):
    """One member of an independence as an event. Unless its value is fixed, it has a symbol of its own."""
    name, _, value = re.fullmatch(r"(.*?)(=([\w']+))?", text).groups()
    variable, _, world = _Parser(name, variables).event()
    if value is None:
        return variable, (variable, -1 - number), world
    return variable, value if value.isdigit() else (variable, value.count("'")), world


def parse(text, variables):
    """`variables` are the names that the symbols are looked up among."""
    parser = _Parser(text, variables)
    return parser.finished(parser.additive())


def parse_relation(text, variables):
    """An assumption's sign and sides. A capital outside any term makes it a claim about every unit."""
    parser = _Parser(text, variables)
    parser.in_mean = True
    left = parser.additive()
    return parser.finished((parser.take(*SIGNS), left, parser.additive()))


class _Parser:
    def __init__(self, text, variables):
        self.tokens = TOKEN.findall(text)[::-1]
        self.in_mean = False
        self.variables = {name.lower(): name for name in variables}

    def finished(self, tree):
        if self.tokens:
            raise ValueError(f"can't read on from {self.tokens[::-1]}")
        return tree

    def peek(self):
        return self.tokens[-1] if self.tokens else ""

    def take(self, *expected):
        if expected and self.peek() not in expected:
            return None
        return self.tokens.pop()

    def close(self, *expected):
        if not self.take(*expected):
            raise ValueError(f"expected {expected}, found {self.peek()!r}")

    def within(self, in_mean, read):
        outside, self.in_mean = self.in_mean, in_mean
        tree = read()
        self.in_mean = outside
        return tree

    def several(self, read):
        items = [read()]
        while self.take(","):
            items.append(read())
        return tuple(items)

    def additive(self):
        tree = ("-", ("number", 0), self.product()) if self.take("-") else self.product()
        while sign := self.take("+", "-"):
            tree = (sign, tree, self.product())
        return tree

    def product(self):
        tree = self.power()
        while self.peek() not in ("", "+", "-", ")", "]", "|", ",", "or", *SIGNS):
            tree = (self.take("*", "/") or "*", tree, self.power())
        return tree

    def power(self):
        tree = self.factor()
        return _all([tree] * int(self.take())) if self.take("^") else tree

    def factor(self):
        if self.take("sum_<"):
            symbols = [value for _, value, _ in self.several(self.event)]
            self.close(">")
            return ("sum", symbols, self.product())
        if self.take("P("):
            return self.probability()
        if opening := self.take("E[", "Var[", "Var(", "Cov[", "Cov("):
            bodies = self.within(True, lambda: self.several(self.additive))
            given, do, tests = self.conditions()
            tree = ("E", *bodies, given, do) if opening == "E[" else ("Cov", bodies[0], bodies[-1], given, do)
            return ("where", tree, _all(tests)) if tests else tree
        if self.take("I("):
            left = self.additive()
            tree = (self.take(*SIGNS), left, self.additive())
            self.close(")")
            return tree
        if self.take("("):
            tree = self.additive()
            self.close(")")
            return tree
        if self.peek()[0].isdigit():
            return ("number", Fraction(self.take()))
        if not self.is_variable():
            name, arguments = self.take(), ()
            if self.take("("):
                arguments = self.several(self.additive)
                self.close(")")
            return ("call", name, *arguments)
        _, value, _ = self.open_event()
        return value if value[0] == "random" else ("value", value)

    def is_variable(self):
        return self.peek().rstrip("'").lower() in self.variables

    def probability(self):
        items = self.several(self.item)
        given, do, tests = self.conditions()
        if not tests and all(kind == "event" for kind, _ in items):
            return ("P", tuple(event for _, event in items), given, do)
        return ("where", ("E", _all(map(_as_test, items)), given, do), _all(tests))

    def conditions(self):
        items, do = [], []
        while self.take("|", ","):
            if self.take("do("):
                do += self.several(self.event)
                self.close(")")
            else:
                items.append(self.item())
        self.close(")", "]")
        given, tests = ([part for kind, part in items if kind == wanted] for wanted in ("event", "test"))
        return tuple(given), tuple(do), tests

    def item(self):
        """An event, or a test: a tree that is 1 or 0 for each unit.

        Its parts marked `outer` take their values from outside the term.
        """
        if not self.is_variable():  # a function of some variables has the value that it has outside
            start = list(self.tokens)
            inner = self.within(True, self.factor)
            self.tokens = start
            return "test", ("=", inner, ("outer", self.factor()))
        variable, _, world = event = self.event()
        item = "event", event
        if sign := self.take(*SIGNS):
            item = "test", (sign, ("random", variable, world), ("outer", self.additive()))
        if self.take("or"):
            neither = ("*", ("-", ONE, _as_test(item)), ("-", ONE, _as_test(self.item())))
            return "test", ("-", ONE, neither)
        return item

    def open_event(self):
        name = self.take()
        variable = self.variables[name.rstrip("'").lower()]
        world = ()
        if self.take("_{"):
            world = self.within(False, lambda: self.several(self.event))
            self.close("}")
        is_random = self.in_mean and name[0].isupper()
        return variable, ("random", variable, world) if is_random else (variable, name.count("'")), world

    def event(self):
        """A variable; a symbol (variable, primes) or a value's text; and the world."""
        variable, value, world = self.open_event()
        if self.take("="):
            value = (self.take("-") or "") + self.take()
        return variable, value, world


def _all(tests):
    return reduce(lambda first, second: ("*", first, second), tests, ONE)


def _as_test(item):
    kind, part = item
    if kind == "test":
        return part
    variable, value, world = part
    outer = ("number", value) if isinstance(value, str) else value if len(value) == 3 else ("value", value)
    return ("=", ("random", variable, world), ("outer", outer))


def branches(tree):
    """The subtrees that are evaluated as numbers."""
    kind, *parts = tree
    if kind in ("P", "number", "value", "random"):
        return []
    return parts[1:] if kind in ("sum", "call") else parts[:-2] if kind in ("E", "Cov") else parts


def events_of(tree):
    kind, *parts = tree
    return [
        event
        for part in (parts if kind == "P" else parts[-2:] if kind in ("E", "Cov") else ())
        for event in part
    ]


def free_symbols(tree):
    kind, *parts = tree
    if kind == "random":
        return _symbols_in(parts[1], in_world=True)
    found = {parts[0]} if kind == "value" else _symbols_in(events_of(tree))
    found.update(*map(free_symbols, branches(tree)))
    return found - set(parts[0]) if kind == "sum" else found


def _symbols_in(events, in_world=False):
    found = set()
    for _, value, world in events:
        if isinstance(value, tuple) and len(value) == 2 and not (in_world and world):
            found.add(value)
        found |= _symbols_in(world, in_world=True)
    return found


def randoms(tree):
    """The random variables that a mean around the tree averages over."""
    if tree[0] == "random":
        yield tree
    yield from (value for _, value, _ in events_of(tree) if value[0] == "random")
    if tree[0] == "where":
        yield from (one for part in _outer_parts(tree) for one in randoms(part))
        yield from randoms(tree[1])
    elif tree[0] not in ("E", "Cov"):
        yield from (one for branch in branches(tree) for one in randoms(branch))


def _outer_parts(tree):
    yield from tree[1:] if tree[0] == "outer" else (p for part in branches(tree) for p in _outer_parts(part))


def with_outer_values(tree, value_of):
    """A term's tests, with numbers for their outer parts. A term inside it keeps its own."""
    if tree[0] == "outer":
        return ("number", value_of(tree[1]))
    if tree[0] in ("*", "-", *SIGNS):
        return (tree[0], *(with_outer_values(part, value_of) for part in tree[1:]))
    return tree
