"""Claims and settings as exact trees: unlike the reader, this guesses nothing and refuses nothing."""

import re
from fractions import Fraction

from symcausal.expr import nodes
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import Call, Constant, Event, Negation, Outcome, Quantity, Symbol
from symcausal.expr.worlds import potential
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting

CONSTANTS = ("beta", "gamma", "tau", "theta")
SIGNS = ("=", "<=", ">=", "<", ">", "propto")


class Parser:
    def __init__(self, text):
        self.tokens = re.findall(r"_\|\|_|sum_<|_\{|[<>]=|[0-9.]+|[A-Za-z][A-Za-z0-9]*'*|\S", text)[::-1]

    def peek(self):
        return self.tokens[-1] if self.tokens else ""

    def take(self, *expected):
        return self.tokens.pop() if not expected or self.peek() in expected else None

    def until(self, item, closing):
        found = [item()]
        while self.take(","):
            found.append(item())
        assert not closing or self.take(closing), self.tokens
        return tuple(found)

    def additive(self):
        terms = [Negation(self.product()) if self.take("-") else self.product()]
        while sign := self.take("+", "-"):
            terms.append(self.product() if sign == "+" else Negation(self.product()))
        return nodes.addition(terms)

    def product(self):
        tree = self.factor()
        while self.peek() not in ("", *"+-)]|,", *SIGNS):
            self.take("*")
            tree = (
                nodes.Quotient(tree, self.factor())
                if self.take("/")
                else nodes.product([tree, self.factor()])
            )
        return tree

    def factor(self):
        name = self.peek()
        if self.take("sum_<"):
            return nodes.Sum(self.until(self.value, ">"), self.product())
        if self.take("("):
            return self.until(self.additive, ")")[0]
        if name[0].isdigit():
            return nodes.Number(Fraction(self.take()))
        if name in ("P", "E", "I", "log", "exp", "f", "g", "h"):
            return self.applied(self.take(), self.take())
        return Call(self.take()) if name in CONSTANTS else Quantity(self.value())

    def applied(self, name, _):
        if name == "P":
            return nodes.Prob(self.until(self.event, None), *self.conditions())
        if name == "E":
            return nodes.Expectation(self.additive(), *self.conditions())
        if name == "I":
            left, sign, right = self.relation()
            assert self.take(")")
            return Call(sign, (left, right))
        return Call(name, self.until(self.additive, ")"))

    def conditions(self):
        given, do = (), ()
        while self.take("|", ","):
            if self.take("do") and self.take("("):
                do += self.until(self.event, ")")
            else:
                given += (self.event(),)
        assert self.take(")", "]"), self.tokens
        return given, do

    def world(self):
        return self.until(self.event, "}") if self.take("_{") else ()

    def value(self):
        name = self.take()
        if name[0].isdigit() or name in ("low", "high"):
            return Constant(name)
        variable = name.rstrip("'").capitalize()
        return Outcome(name, self.world()) if name[0].isupper() else Symbol(variable, name[len(variable) :])

    def event(self):
        value = self.value()
        if isinstance(value, Symbol):
            return Event(value.variable, value, self.world())
        return (
            Event(value.variable, self.value(), value.world)
            if self.take("=")
            else Event(value.variable, value)
        )

    def member(self):
        variable, world = self.value()
        return potential(variable, world, self.value() if self.take("=") else None)

    def relation(self):
        return self.additive(), self.take(*SIGNS), self.additive()


def relation(text):
    parser = Parser(text)
    found = parser.relation()
    assert not parser.tokens, parser.tokens
    return found


def assumption(text):
    parser = Parser(text)
    if "_||_" not in text:
        return (
            Relation(*relation(text))
            if re.search(r"P\(|E\[", text) or text.islower()
            else UnitRelation(*relation(text))
        )
    x, y = parser.until(parser.member, "_||_"), parser.until(parser.member, None)
    rest = [parser.until(parser.member, None) if parser.take(word) else () for word in ("|", "into", "out")]
    return nodes.Independence(x, y, *rest)


def setting_of(assume="", binary="", graph="", **options):
    stated = [assumption(text) for text in assume.split(";") if text]
    edges = [(a, arrow, b) for a, arrow, b in (edge.split() for edge in graph.split(";") if edge)]
    kinds = ([(a, b) for a, arrow, b in edges if arrow == kind] for kind in ("->", "<->"))
    return Setting(
        MixedGraph([name for a, _, b in edges for name in (a, b)], *kinds) if graph else None,
        tuple(claim for claim in stated if isinstance(claim, nodes.Independence)),
        Domains(dict.fromkeys(binary.split(), BINARY)),
        tuple(claim for claim in stated if not isinstance(claim, nodes.Independence)),
        **options,
    )
