"""A small parser for the plain syntax that symcausal prints. Trees are tuples that start with their kind."""

import re
from fractions import Fraction

TOKEN = re.compile(r"sum_<|_\{|do\(|[PEI][(\[]|[0-9.]+|[^\W\d]\w*?(?=_\{|\W|$)'*|\S")
MEMBER = re.compile(r"\w+?(?:_\{[^{}]*\})?(?:=[\w']+)?(?=\s*(?:,|$))")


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
    tree = parser.additive()
    if parser.tokens:
        raise ValueError(f"can't read {text!r} from {parser.tokens[::-1]}")
    return tree


class _Parser:
    def __init__(self, text, variables):
        self.tokens = TOKEN.findall(text)[::-1]
        self.in_mean = False
        self.variables = {name.lower(): name for name in variables}

    def peek(self):
        return self.tokens[-1] if self.tokens else ""

    def take(self, *expected):
        if expected and self.peek() not in expected:
            return None
        return self.tokens.pop()

    def close(self, *expected):
        if not self.take(*expected):
            raise ValueError(f"expected {expected}, found {self.peek()!r}")

    def additive(self):
        tree = ("-", ("number", 0), self.product()) if self.take("-") else self.product()
        while sign := self.take("+", "-"):
            tree = (sign, tree, self.product())
        return tree

    def product(self):
        tree = self.factor()
        while self.peek() not in ("", "+", "-", ")", "]", "|"):
            tree = (self.take("*", "/") or "*", tree, self.factor())
        return tree

    def factor(self):
        if self.take("sum_<"):
            symbols = [value for _, value, _ in self.events()]
            self.close(">")
            return ("sum", symbols, self.product())
        if self.take("P("):
            return ("P", self.events(), *self.conditions())
        if self.take("E["):
            outside, self.in_mean = self.in_mean, True
            body = self.additive()
            self.in_mean = outside
            return ("E", body, *self.conditions())
        if self.take("I("):
            variable, value, world = self.event()
            self.close(")")
            return ("I", ("random", variable, world), ("number", value))
        if self.take("("):
            tree = self.additive()
            self.close(")")
            return tree
        if self.peek()[0].isdigit():
            return ("number", Fraction(self.take()))
        is_random = self.peek()[0].isupper()
        variable, symbol, world = self.event()
        return ("random", variable, world) if is_random else ("value", symbol)

    def conditions(self):
        given, do = [], []
        while self.take("|", ","):
            if self.take("do("):
                do += self.events()
                self.close(")")
            else:
                given.append(self.event())
        self.close(")", "]")
        return tuple(given), tuple(do)

    def events(self):
        events = [self.event()]
        while self.take(","):
            events.append(self.event())
        return tuple(events)

    def event(self):
        """A variable; a symbol (variable, primes) or a value's text; and the world."""
        name = self.take()
        variable = self.variables[name.rstrip("'").lower()]
        world = ()
        if self.take("_{"):
            outside, self.in_mean = self.in_mean, False
            world = self.events()
            self.in_mean = outside
            self.close("}")
        if self.take("="):
            return variable, self.take(), world
        is_random = self.in_mean and name[0].isupper()
        return variable, ("random", variable, world) if is_random else (variable, name.count("'")), world


def free_symbols(tree):
    kind, *parts = tree
    if kind == "sum":
        return free_symbols(parts[1]) - set(parts[0])
    if kind in "+-*/I":
        return free_symbols(parts[0]) | free_symbols(parts[1])
    if kind == "P":
        return _symbols_in(parts[0] + parts[1] + parts[2])
    if kind == "E":
        return free_symbols(parts[0]) | _symbols_in(parts[1] + parts[2])
    if kind == "random":
        return _symbols_in(parts[1], in_world=True)
    return {parts[0]} if kind == "value" else set()


def _symbols_in(events, in_world=False):
    found = set()
    for _, value, world in events:
        if isinstance(value, tuple) and len(value) == 2 and not (in_world and world):
            found.add(value)
        found |= _symbols_in(world, in_world=True)
    return found
