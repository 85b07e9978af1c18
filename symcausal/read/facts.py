"""`let P(E=1) = 0.7`: stated numbers, their parameters, and the values that they imply."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product

from symcausal.base.errors import InputError, LimitReached
from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import Constant, Expr, Symbol, has_terms
from symcausal.expr.values import in_order, truth_values
from symcausal.model.facts import Fact, mentioned_values, rows_of
from symcausal.model.numbers import Undefined, numerals, simplest
from symcausal.numeric.knowledge import arithmetic
from symcausal.read.expression import ExpressionReader
from symcausal.read.latex import plain_spelling

_NAME = re.compile(r"(?<![\w.])[^\W\d_](?:_?[^\W_]|_\{[0-9]+\})*'*")
_SCALED = re.compile(r"(?<![\w.])[0-9]*\.?[0-9]+[eE][-+]?[0-9]{1,3}\b")
_DECIMAL_COMMA = re.compile(r"(?<==)(\s*[0-9]+),(?=[0-9]+\s*(?:$|;|%))")
_EXAMPLE = "write let P(E=1|C=0) = 0.7"


def with_plain_numbers(text: Excerpt) -> Excerpt:
    """`1e-3` and a final `0,7` as ordinary decimals, and `p(1-q)` as a product."""
    pieces = list(text.text)
    for match in _DECIMAL_COMMA.finditer(text.text):
        pieces[match.end() - 1] = "."
    for match in _SCALED.finditer("".join(pieces)):
        digits = f"{Decimal(match[0]):f}"
        pieces[match.start() : match.end()] = [digits] + [""] * (len(match[0]) - 1)
    for match in re.finditer(r"(?<!\w)p(?=\s*\(\s*[0-9])", text.text):
        pieces[match.start()] = "p*"
    return text.rewritten((piece, position) for position, piece in enumerate(pieces))


def names_in_value(text: Excerpt) -> list[str]:
    """The names after the last `=` of a fact. Those that nothing defines are parameters."""
    value = plain_spelling(text).text.rpartition("=")[2]
    if re.search(r"[|)\]]", re.sub(r"[(\[].*[)\]]", "", value)) or TERM.search(value):
        return []
    return [name.replace("{", "").replace("}", "") for name in _NAME.findall(value)]


def event_value(symbol: Symbol, domains: Domains) -> Constant | None:
    """What a bare name means beside a number: `S` is true, `S'` is false, and `s_2` is the value 2."""
    declared = domains.of(symbol.variable)
    pair = truth_values(declared or BINARY)
    if symbol.mark in ("", "'"):
        return pair and pair[not symbol.mark]
    value = Constant(symbol.mark[1:])
    return value if value.number is not None and value in (declared or [value]) else None


def read_facts(text: Excerpt, reader: ExpressionReader, events: set[str]) -> tuple[list[Fact], Domains]:
    """The facts in `P(a) = P(b) = 0.5`. `events` gains the variables that are written with no value."""
    place = text.stripped().place()
    *lefts, right = reader.row(text)
    if not lefts or any(side.relation not in ("", "=", "≈") for side in (*lefts, right)):
        raise InputError("let gives a name to an expression, or a number to a probability", place, _EXAMPLE)
    if has_terms(right.expr):
        raise InputError(
            "the right side of a fact has only numbers and parameters", right.text.place(), _EXAMPLE
        )
    try:
        value = arithmetic(right.expr)
    except LimitReached as error:
        raise InputError(f"this needs {error}", right.text.place()) from None
    if isinstance(value, Undefined):
        raise InputError("this divides by zero", right.text.place())
    written = frozenset(numerals(side.expr for side in (*lefts, right) if not has_terms(side.expr)))
    for side in (side for side in lefts if not has_terms(side.expr)):
        if side is lefts[0] or arithmetic(side.expr) != value:
            raise InputError("a fact has one probability and one value", side.text.place(), _EXAMPLE)
    events.update(reader.events.negated)
    terms, domains = reader.with_negations([side.expr for side in lefts if has_terms(side.expr)])
    try:
        cases = [case for term in terms for case in _cases(term, domains, events)]
    except InputError as error:
        raise error.at(place) from None
    return [Fact(case, value, place, written) for case in cases], domains


def _cases(term: Expr, domains: Domains, events: set[str]) -> Iterator[Expr]:
    """A symbol that can't be read as true or false stands for each of its variable's values."""
    symbols, choices = free_symbols(term), []
    for symbol in symbols:
        value = event_value(symbol, domains)
        if value:
            events.add(symbol.variable)
        elif symbol.mark:
            raise InputError(f"it isn't clear which value of {symbol.variable} is meant", advice=_EXAMPLE)
        choices.append([value] if value else domains.of(symbol.variable) or ())
    for chosen in product(*choices):
        yield substitute(term, dict(zip(symbols, chosen, strict=True)))


def implied_values(facts: Sequence[Fact], domains: Domains, guesses: bool) -> dict[str, tuple[Constant, ...]]:
    """The values of undeclared variables with a row that sums to 1, and as a guess those that are 0 or 1."""
    mentioned = {name: own for name, own in mentioned_values(facts).items() if not domains.of(name)}
    whole = {
        name
        for names, row in rows_of(facts)
        if len(row) > 1 and simplest(sum(fact.value for fact in row)) == 1
        for name in names
        if len(mentioned.get(name, ())) > 1
    }
    return {
        name: in_order(own)
        for name, own in mentioned.items()
        if name in whole or (guesses and truth_values(in_order(own)))
    }
