"""Sums and products, over a variable's values or over an index."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.elaborate.binders import _EVERY_VALUE, Binder, BinderReader, is_infinite
from symcausal.elaborate.context import ANY_LENGTH, COUNTS, INDEX_MARK, SAMPLE_POINT, Index, Scope
from symcausal.elaborate.reader import COUNTERS
from symcausal.elaborate.survey.atoms import has_relation_or, is_capital, stem, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.arithmetic import in_numerals, worked_out
from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.binding import all_symbols, free_symbols, fresh_symbol, substitute
from symcausal.expr.domains import BINARY
from symcausal.expr.names import fold
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Call,
    Constant,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    addition,
    number,
    product,
    variables_in,
)
from symcausal.syntax.notation import (
    Atom,
    Infix,
    Notation,
    Signed,
    atoms_in,
    descendants,
    is_symbol,
    numeral_of,
    plain_name,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact

Body = Callable[[Scope], Expr]  # reads what is summed
_LABELS = ("Cat", "Mul", "Dis")  # distributions whose values are numbered from 1


class SumReader(BinderReader):
    # How a product over an index is read while proving by induction: as its last factor, or as 1.
    induction = ""

    def big(self, operator: Atom, body: Notation, scope: Scope) -> Expr:
        """A sum or product, given what follows it."""
        binders = self.binders(operator, body, scope)
        for binder in binders:
            self.refuse_backward(operator, binder.lower, binder.upper)
        is_plain = not (self.is_document or operator.sups) and all(
            binder.name.is_bare and not (binder.owner or binder.values or binder.lower or binder.conditions)
            for binder in binders
        )
        # Only where the body has the like of `x_i` or `X=i` can a plain name be an index or another's value.
        is_plain = is_plain and not has_relation_or([body], lambda atom: atom.subs and atom.kind != "SYMBOL")
        usage = Usage([] if is_plain else [body])
        return self.bind(operator, binders, body, usage, scope)

    def bind(
        self, operator: Atom, binders: Sequence[Binder], body: Notation, usage: Usage, scope: Scope
    ) -> Expr:
        if scope.indices:  # a sum that is written out is read once for each place
            charge(3 * len(descendants(body)))
        symbols: list[Symbol] = []
        for position, binder in enumerate(binders):
            if position == len(binders) - 1 and (count := self.repetitions(operator, binder, body, scope)):
                return self.closed(symbols, product([count, self.expression(body, scope)]))
            symbol = self.bound_symbol(binder, usage, scope)
            if symbol in symbols:
                raise self.error(f"the sum names {compact(binder.name)} twice", binder.name)
            has_limits = binder.values or binder.lower or binder.upper or binder.conditions
            if symbol is None or has_limits or operator.text == "∏":
                rest = binders[position + 1 :]
                read = partial(self.bind, operator, rest, body, usage)
                if symbol is None:
                    return self.closed(symbols, self.over_index(operator, binder, read, scope))
                inner = self.binding(binder, symbol, scope, body)
                return self.closed(symbols, self.over_values(operator, binder, symbol, read, scope, inner))
            symbols.append(symbol)
            scope = self.binding(binder, symbol, scope, body)
        return self.closed(symbols, self.expression(body, scope))

    def repetitions(self, operator: Atom, binder: Binder, body: Notation, scope: Scope) -> Expr | None:
        """The n of a document's sum from `i=1` to `n`, if its terms don't mention the index."""
        letter = binder.name.text
        is_counted = binder.lower and numeral_of(binder.lower) == "1" and not binder.conditions
        if not (self.is_document and operator.text == "Σ" and letter in COUNTERS and is_counted):
            return None
        # A defined name may hide the index, and glued letters may hold it.
        texts = [atom.text for atom in atoms_in(body)]
        is_used = any(letter in text.casefold() for text in texts if len(text) < 3) or any(
            key.startswith(tuple(texts)) for key in self.definitions
        )
        if is_used or binder.upper is None or is_infinite(binder.upper):
            return None
        self.notes.is_lowered = True
        return self.limit(binder.upper, scope)

    @staticmethod
    def closed(symbols: Sequence[Symbol], body: Expr) -> Expr:
        """`sum_i P(X=i)` sums over a value of X, which gets an ordinary name once those in use are known."""
        named = list(symbols)
        for position, symbol in enumerate(symbols):
            if symbol.mark.startswith("#"):
                named[position] = fresh_symbol(symbol.variable, {*all_symbols(body), *named})
                body = substitute(body, {symbol: named[position]})
        return Sum(tuple(named), body) if named else body

    def listed_values(self, binder: Binder, variable: str, scope: Scope) -> list[Constant] | None:
        """The values within a binder's limits, where they can be listed."""
        if binder.values:
            return [
                value
                for node in binder.values
                if isinstance(value := self.value(variable, node, scope), Constant)
            ]
        ends = [self.index(end, scope) if end else None for end in (binder.lower, binder.upper)]
        low, high = (
            Fraction(digits) if end and (digits := numeral_of(end)) else None
            for end in (binder.lower, binder.upper)
        )
        low, high = (
            Fraction(place.offset) if place and not place.letter else each
            for place, each in zip(ends, (low, high), strict=True)
        )
        declared = self.context.domains.of(variable)
        is_known = [
            each is not None or end is None or is_infinite(end)
            for each, end in ((low, binder.lower), (high, binder.upper))
        ]
        if declared and all(is_known) and all(value.number is not None for value in declared):
            numbers = ((value, value.number or 0) for value in declared)
            return [
                value
                for value, each in numbers
                if (low is None or low <= each) and (high is None or each <= high)
            ]
        if (
            low is not None
            and high is not None
            and low.denominator == high.denominator == 1
            and high - low < limits.WRITTEN_OUT
        ):
            return [Constant(str(each)) for each in range(int(low), int(high) + 1)]
        return None

    def over_values(
        self, operator: Atom, binder: Binder, symbol: Symbol, read: Body, scope: Scope, inner: Scope
    ) -> Expr:
        """`inner` is the scope in which the symbol is bound."""
        variable, is_integral = symbol.variable, operator.text == "∫"
        ends = [atom for end in (binder.lower, binder.upper) if end for atom in atoms_in(end)]
        for bound in [*binder.conditions, *ends] if scope.in_mean else ():
            self.doubt_random_limit(bound, binder.name)
        values = None if is_integral else self.listed_values(binder, variable, scope)
        if values is not None and (len(set(values)) < len(values) or len(values) < len(binder.values)):
            raise self.error(
                f"it isn't clear that these are different values of {variable}", operator, _EVERY_VALUE, "sum"
            )
        weights = [
            self.indicator(Atom("1"), condition, inner._replace(in_mean=False))
            for condition in binder.conditions
        ]
        body: Expr = read(inner)
        self.notes.is_lowered |= bool(weights)
        declared = self.context.domains.of(variable)
        if values is not None:
            is_all = operator.text == "Σ" and set(values) == set(declared or BINARY)
            if is_all and (declared or not self.has_more_values(binder, variable, body)):
                self.notes.values |= {} if declared else {variable: BINARY}
                return self.closed([symbol], product([*weights, body]))
            self.notes.is_lowered = True
            terms = [substitute(product([*weights, body]), {symbol: value}) for value in values]
            if operator.text == "∏" and weights:
                raise self.error("a product with conditions under it is not read", operator, code="sum")
            whole = product(terms) if operator.text == "∏" else addition(terms)
            return whole if variables_in(whole) else worked_out(in_numerals(whole), len(terms))
        if compact(binder.name) in map(compact, ends):  # the limit is a value from outside
            body, *weights = (substitute(each, {symbol: Symbol(variable, "#")}) for each in (body, *weights))
            symbol = Symbol(variable, "#")
        weights += self.limit_weights(binder, symbol, scope, is_integral)
        if operator.text == "∏":
            self.notes.is_lowered = True
            return Call("exp", (self.closed([symbol], product([*weights, Call("log", (body,))])),))
        return self.closed([symbol], product([*weights, body]))

    def has_more_values(self, binder: Binder, variable: str, body: Expr) -> bool:
        """Whether a sum from 0 to 1 is over the first values of a count, and not over both of two."""
        names = {stem(binder.owner or binder.name), variable.casefold()}
        is_tail = self.is_document and binder.name.text in COUNTERS and isinstance(body, Prob)
        is_tail = (
            is_tail
            and isinstance(body, Prob)
            and len(body.outcomes) == 1
            and fold(variable) != binder.name.text
        )
        return (
            is_tail
            or variable in self.context.many_valued
            or not names.isdisjoint(self.section.many_valued | self.chain.compared)
        )

    def doubt_random_limit(self, limit: Notation, summed: Atom) -> None:
        """The summed name's own capital is that name, as in `sum_{z: Z>0}`, unless it stands beside it."""
        atoms = atoms_in(limit)
        is_beside = not is_capital(summed) and any(atom.text == summed.text for atom in atoms)
        for atom in atoms:
            is_other = is_beside if stem(atom) == stem(summed) else self.is_variable(compact(atom))
            if is_capital(atom) and is_other:
                if not self.is_document:
                    advice = "multiply the terms by an indicator"
                    raise self.error("a sum with a random limit is not read", atom, advice, "sum")
                self.abstract(f"the limit {compact(atom)} may be random")

    def limit_weights(self, binder: Binder, symbol: Symbol, scope: Scope, is_integral: bool) -> list[Expr]:
        """Indicators that keep a sum within its limits.

        A document's sum is whole, provided that they are the range.
        """
        is_counted = symbol.mark.startswith("#") and any(
            stem(use.atom) == fold(symbol.variable)
            for use in self.chain.uses
            if stem(use.atom) in self.partitions
        )
        is_uneven = self.has_two_ranges(binder, is_counted)
        if (
            binder.upper is not None
            and not (is_integral or is_uneven)
            and self.is_count(binder.upper)
            and not is_infinite(binder.upper)
        ) and (
            binder.lower is None
            or (is_counted and numeral_of(binder.lower) == "0")
            or (numeral_of(binder.lower) == "1" and not self.may_be_zero(symbol))
        ):
            return []
        start = numeral_of(binder.lower) if binder.lower else None
        if (
            is_counted
            and not is_uneven
            and (start == "0" or (start == "1" and not isinstance(binder.upper, Signed)))
        ):
            return []
        if is_integral and binder.upper is not None:
            self.abstract("beside an integral with limits, a term may be a distribution function")
        weights: list[Expr] = []
        for end, sign in ((binder.lower, ">="), (binder.upper, "<=")):
            if end is not None and not is_infinite(end):
                limit, value = self.limit(end, scope), Quantity(symbol)
                self.notes.is_lowered = True
                is_range = self.is_document and not free_symbols(limit) and not self.has_other_limits(binder)
                if self.is_document and not (is_range or is_integral):
                    self.abstract("the limits of the sum may say which values its variable has")
                if is_range or (self.is_document and sign == ">=" and self.is_least(binder)):
                    self.notes.provisos.append(
                        UnitRelation(
                            Quantity(Outcome(symbol.variable)), "<=" if sign == "<=" else ">=", limit
                        )
                    )
                else:
                    weights.append(
                        Addition(
                            (ONE, Negation(Call("<", (value, limit) if sign == ">=" else (limit, value))))
                        )
                    )
        return weights

    def has_two_ranges(self, binder: Binder, is_counted: bool) -> bool:
        """Whether the chain sums the same values between different limits, so that one sum is partial."""

        def counted(letter: str) -> set[str]:
            uses = (use for use in self.chain.uses if letter in map(compact, subscripts(use.atom)))
            return {stem(use.atom) for use in uses} if is_counted else self.chain.owners.get(letter, set())

        own, ranges = counted(binder.name.text), set()
        for head in (head for head, _ in self.chain.heads if len(head.subs) == 1):
            letter, sign, start = compact(head.subs[0]).partition("=" if head.sups else ">")
            if sign and own and counted(letter) == own:
                ranges.add((sign, start, *(compact(end).casefold() for end in head.sups)))
        return len(ranges) > 1

    def may_be_zero(self, symbol: Symbol) -> bool:
        """Whether the variable takes a value below 1, or is a count or a measurement that may."""
        declared = self.context.domains.of(symbol.variable) or ()
        is_declared = any(value.number is not None and value.number < 1 for value in declared)
        name = symbol.variable.casefold()
        is_number = name in self.chain.compared or self.section.laws.get(name, "Cat")[:3] not in _LABELS
        return is_declared or name in self.section.with_zero or (is_number and not declared)

    def limit(self, end: Notation, scope: Scope) -> Expr:
        letter = plain_name(end)
        is_new = letter and not (
            self.is_document or self.find(letter) or letter in self.definitions or letter in scope.aliases
        )
        return Call(letter) if letter and is_new else self.expression(end, scope._replace(in_mean=False))

    def is_least(self, binder: Binder) -> bool:
        """Whether a sum up to a letter starts at 0 or 1, as every other sum of the chain does."""
        heads = (head for head, _ in self.chain.heads if is_symbol(head, "Σ") and head.sups)
        starts = {compact(split(ungrouped(script), "RELATION")[-1]) for head in heads for script in head.subs}
        return starts in ({"0"}, {"1"}) and not is_infinite(binder.upper)

    def has_other_limits(self, binder: Binder) -> bool:
        """Whether the chain also compares with something, or sums the same name between other limits."""
        if any(
            isinstance(node, Infix) and set(node.signs) & {"<", "<=", ">", ">="}
            for tree in self.chain.trees
            for node in descendants(tree)
        ):
            return True
        operators = (head for head, _ in self.chain.heads if is_symbol(head, "Σ", "∫") and head.sups)
        return (
            len(
                {
                    tuple(
                        compact(split(ungrouped(script), "RELATION")[-1]) for script in head.subs + head.sups
                    )
                    for head in operators
                }
            )
            > 1
        )

    def over_index(self, operator: Atom, binder: Binder, read: Body, scope: Scope) -> Expr:
        """A sum or product whose letter counts variables, as in `prod_t P(x_t|x_{t-1})`."""
        letter, is_product = compact(binder.name), operator.text == "∏"
        self.notes.is_lowered = True
        end = binder.upper
        if isinstance(end, Atom) and is_capital(end) and not scope.in_mean and self.is_averaged(end):
            raise self.error("a sum with a random limit is read only inside a mean", end, code="sum")

        def at(place: Index) -> Expr:
            aliases = {key: each for key, each in scope.aliases.items() if key != letter}
            return read(scope._replace(indices={**scope.indices, letter: place}, aliases=aliases))

        first, last = (self.index(end, scope) if end else None for end in (binder.lower, binder.upper))
        if binder.lower is None and binder.upper is None and not binder.values and not binder.conditions:
            uses = self.chain.uses
            families = {stem(use.atom) for use in uses if letter in map(compact, subscripts(use.atom))}
            named = [
                numeral_of(script) or ""
                for use in uses
                if stem(use.atom) in families
                for script in use.atom.subs
            ]
            listed = sorted({int(each) for each in named if each.isdigit() and len(each) < 3})
            is_listed = len(listed) > 1 and not any(
                is_symbol(atom, "…") for tree in self.chain.trees for atom in atoms_in(tree)
            )
            first = Index("", listed[0] if is_listed else 1)
            last = Index("", listed[-1]) if is_listed else scope.indices.get(ANY_LENGTH, Index(ANY_LENGTH))
            spans = {span for family in families for span in self.written_ranges.get(family, ())}
            spans = {(start, end) for start, end in spans if end.letter != letter}
            if len(spans) == 1 and (span := min(spans))[1].letter and not span[0].letter:
                first, last = (
                    span[0],
                    scope.indices.get(span[1].letter, Index(span[1].letter)).plus(span[1].offset),
                )
        places = [self.index(part, scope) for part in binder.values]
        if first and last and first.letter == last.letter and last.offset - first.offset < limits.WRITTEN_OUT:
            places = [first.plus(step) for step in range(last.offset - first.offset + 1)]
        is_empty = first and last and first.letter == last.letter and last.offset < first.offset
        if not binder.conditions and (places or is_empty) and all(places):
            whole = (product if is_product else addition)([at(place) for place in places if place])
            return worked_out(whole, len(places))
        if first and last and last.letter and not first.letter and not binder.conditions:
            self.notes.lengths.add(last)
            if not (scope.bound or scope.in_mean):
                self.notes.products.append((first, last))
                if self.induction:
                    return at(last) if self.induction == "last" else ONE if is_product else ZERO
        else:
            self.notes.lengths.add(Index("?"))
        return self.over_sample(
            operator, binder, read, scope, last if first == Index("", 1) and not binder.conditions else None
        )

    def is_averaged(self, name: Atom) -> bool:
        return any(use.is_alone and compact(use.atom) == compact(name) for use in self.section.of(name))

    def hidden_members(self, sampled: Sequence[Symbol], scope: Scope) -> list[Symbol]:
        """The values that vary outside a product over an index, and may be among its factors, as `x_1` is."""
        counted = {symbol for symbols in self.known.samples.values() for symbol in symbols}
        return [
            member
            for members in self.known.members.values()
            if not members.keys().isdisjoint(sampled)
            for member in members
            if member not in counted and (self.is_proportion or member in scope.bound)
        ]

    def over_sample(
        self, operator: Atom, binder: Binder, read: Body, scope: Scope, count: Index | None
    ) -> Expr:
        """The terms vary with the index in an unknown way, so the sum weights each of their values
        by an unknown count.
        """
        letter = compact(binder.name)
        index = Symbol(letter, INDEX_MARK)
        if scope.in_mean:
            self.found.random_samples.add(letter)
        self.found.samples.setdefault(letter, {})
        self.abstract("a sum or product over an index can be refuted only at small lengths")
        symbols = [index, *self.known.samples.get(letter, ())]
        indices = {key: each for key, each in scope.indices.items() if key != letter}
        body: Expr = read(
            scope._replace(
                bound=scope.bound.union(symbols),
                aliases={**scope.aliases, letter: index},
                indices=indices,
            )
        )
        body = Call("log", (body,)) if operator.text == "∏" else body
        within = [
            *binder.values,
            *binder.conditions,
            *(each for each in (binder.lower, binder.upper) if each and not count),
        ]
        outer = [
            scope.aliases[atom.text]
            for node in within
            for atom in atoms_in(node)
            if atom.text in scope.aliases and atom.text != letter
        ]
        outer += self.hidden_members(symbols, scope)
        name = f"{COUNTS}{count or ','.join(map(compact, within)).replace(letter, '·')}]"
        values: list[Value] = [*symbols, *outer]
        # How often each value is drawn is itself random.
        is_random = letter in self.known.random_samples and not self.found.drawn.isdisjoint(symbols)
        values += [Outcome(self.names.variable(SAMPLE_POINT))] if is_random else []
        weight: Expr = Call(name, tuple(map(Quantity, values)), True)
        weight = Expectation(weight) if is_random and not scope.in_mean else weight
        total = self.closed(symbols, product([weight, body]))
        if count and count.letter in self.chain.outside:
            size = addition([Call(count.letter), *([number(Fraction(count.offset))] if count.offset else [])])
            total = Quotient(product([size, total]), self.closed(symbols, weight))
        return Call("exp", (total,)) if operator.text == "∏" else total
