"""Sums, products and integrals: what they bind, and over which values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from symcausal.base import limits
from symcausal.elaborate.context import ANY_LENGTH, INDEX_MARK, Index, Scope
from symcausal.elaborate.terms import TermReader, clauses
from symcausal.elaborate.usage import Usage, applied, binder_names, is_capital, script_items, stem, subscripts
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
    Expr,
    Negation,
    Outcome,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    addition,
    number,
    product,
)
from symcausal.syntax.heads import PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    descendants,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import compact

Body = Callable[[Scope], Expr]  # reads what is summed

_EVERY_VALUE = "a sum runs over every value of a variable, as in sum_z"


@dataclass
class Binder:
    name: Atom
    owner: Atom | None = None  # the Z of sum_{Z=z}
    values: list[Notation] = field(default_factory=list)  # where they are listed
    lower: Notation | None = None
    upper: Notation | None = None
    conditions: list[Notation] = field(default_factory=list)


def _is_infinite(node: Notation | None) -> bool:
    return node is not None and is_symbol(node.parts[-1] if isinstance(node, Signed) else node, "∞")


def _counted(script: Notation) -> tuple[Notation, Notation] | None:
    """`i=1,...,N`, `i=1...N` and `i ∈ {1,...,N}` as `i=1` and `N`."""
    first, *others = split(script) or (script,)
    if not (isinstance(first, Infix) and first.signs in (("=",), ("in",))):
        return None
    name, values = first.parts
    items = [own for item in (*split(unbracketed(values)), *others) for own in factors(item)]
    if len(items) < 3 or not is_symbol(items[-2], "…") or not numeral_of(items[0]):
        return None
    return replace(first, signs=("=",), parts=(name, items[0])), items[-1]


class SumReader(TermReader):
    # How a product over an index is read while proving by induction: as its last factor, or as 1.
    induction = ""
    open_integrals = 0

    def binders(self, operator: Atom, body: Notation, scope: Scope) -> list[Binder]:
        if not operator.subs:
            return [Binder(name) for name in self.unnamed_binders(operator, body)]
        if len(operator.subs) > 1 or len(operator.sups) > 1:
            raise self.error("this sum has too many scripts", operator, _EVERY_VALUE, "sum")
        upper = ungrouped(operator.sups[0]) if operator.sups else None
        script = ungrouped(operator.subs[0])
        if isinstance(script, Infix) and script.signs == (":",) and self.index(script.parts[1], scope):
            script, upper = script.parts  # t=1..T
        elif (counted := _counted(script)) and not upper:
            script, upper = counted
        named, conditions = clauses(script)
        items = [
            own
            for item in split(named)
            for own in (split(item.body) if isinstance(item, Bracket) else (item,))
        ]
        if (
            self.is_document and len(items) == 1 and not Usage([body]).of(compact(items[0]))
        ):  # the i and k of sum_{ik}
            items = script_items(items[0])
        binders: list[Binder] = []
        for item in self.listed(items, scope):
            parts = split(item, "RELATION")
            name, signs = parts[len(parts) // 3], item.signs if isinstance(item, Infix) else ()
            if found := applied(name) if isinstance(name, Run) else None:
                name = replace(found[0], sups=(*found[0].sups, found[1] or name))  # y(0)
            if numeral_of(item) and binders and binders[-1].lower is not None:
                binders[-1].values += [*([] if binders[-1].values else [binders[-1].lower]), item]
            elif not isinstance(name, Atom) or name.kind not in ("NAME", "BLOCK"):
                raise self.error("a sum runs over names", item, "write sum_<z1,z2>", "sum")
            elif any(compact(own.name) == compact(name) for own in binders) and signs:
                conditions.append(item)
            elif (
                signs == ("=",) and not upper and applied(parts[1]) and not is_capital(atoms_in(parts[1])[0])
            ):
                binders.append(Binder(atoms_in(parts[1])[0], name))
            elif signs == ("=",):
                binders.append(Binder(name, lower=parts[1], upper=upper))
            elif signs == ("in",):
                self.in_set(binders, name, parts[1])
            elif signs == ("<=", "<="):
                binders.append(Binder(name, lower=parts[0], upper=parts[2]))
            else:
                binders.append(Binder(name, conditions=[item] if signs else []))
                binders[-1].upper = upper if not signs and upper and not self.is_count(upper) else None
        for binder in binders:
            if binder.lower is not None and binder.upper is None and not binder.values:
                if not self.is_document or (len(binders) == 1 and not numeral_of(binder.lower)):
                    raise self.error("a sum runs over every value", binder.lower, "write sum_<z>", "sum")
                binder.values = [binder.lower] if len(binders) > 1 else []
        if not binders:
            raise self.error("this sum doesn't say what it runs over", operator, "write sum_z", "sum")
        binders[-1].conditions += (item for condition in conditions for item in split(condition))
        return binders

    def is_count(self, upper: Notation) -> bool:
        """Whether an upper limit is like `K`, `n` or `|X|`, the number of values."""
        names = atoms_in(upper)
        is_letter = isinstance(upper, Atom) and names[0].text in "KNnMmJLSCI" and not self.find(names[0].text)
        return is_letter or _is_infinite(upper) or (isinstance(upper, Bracket) and upper.opener == "|")

    def in_set(self, binders: list[Binder], name: Atom, members: Notation) -> None:
        """`x, y ∈ S` speaks of both names."""
        binders.append(Binder(name))
        for binder in reversed(binders):
            if binder.values or binder.conditions or binder.lower:
                break
            words = {fold(own.text) for own in atoms_in(members) if own.kind == "NAME"}
            is_whole = not isinstance(members, Bracket | Signed) and not any(
                is_symbol(own, "∖") for own in atoms_in(members)
            )
            is_whole = is_whole and not words.isdisjoint(
                {stem(binder.name), stem(binder.name)[0], "ω", "r", "dom", "val"}
            )
            ends = split(members.body) if isinstance(members, Bracket) else ()
            is_whole = is_whole or (len(ends) == 2 and all(map(_is_infinite, ends)))
            binder.values = self.members(members)
            if not (binder.values or is_whole):
                binder.conditions.append(
                    Infix("RELATION", ("in",), (binder.name, members), start=name.start, end=members.end)
                )

    def unnamed_binders(self, operator: Atom, body: Notation) -> list[Atom]:
        """With nothing under it, a sum runs over the values that its chain's first side doesn't have."""
        first = Usage(self.chain.trees[:1])
        inside = [use for use in Usage([body]).uses if use.role == "event" and not use.value]
        inside += (use for use in Usage([body]).uses if use.role == "value" and not is_capital(use.atom))
        names = {compact(use.atom).casefold(): use.atom for use in inside if not first.of(use.atom)}
        if not (self.is_document and names and operator.text == "Σ"):
            raise self.error("this sum doesn't say what it runs over", operator, "write sum_z", "sum")
        self.abstract("the sum doesn't say what it runs over")
        return list(names.values())

    def bound_symbol(self, binder: Binder, body: Usage, scope: Scope) -> Symbol | None:
        """The value that a summed name stands for, or None if it is an index."""
        name, spelling = binder.name, compact(binder.name)
        outer = scope._replace(aliases={key: own for key, own in scope.aliases.items() if key != spelling})
        owners = [binder.owner] if binder.owner else []
        if len(name.text) == 1 or self.is_document or not self.find(name.text):
            assigned = (use for use in body.uses if use.value and compact(use.value) == spelling)
            owners += (replace(use.atom, sups=()) for use in assigned)
        variables = list(
            dict.fromkeys(self.reference(owner, None, outer).symbol.variable for owner in owners)
        )
        if len(variables) > 1 and not self.is_document:
            raise self.error(f"{spelling} stands for values of both {variables[0]} and {variables[1]}", name)

        if variables:
            if fold(spelling.rstrip("'*")) == fold(variables[0].rstrip("'*")) or fold(spelling) == fold(
                variables[0]
            ):
                return Symbol(variables[0], "" if fold(spelling) == fold(variables[0]) else name.marks)
            own = (
                None
                if self.is_document
                else self.own_value(variables[0], self.key(replace(name, marks=""), outer), name)
            )
            return own or Symbol(variables[0], f"#{spelling}")
        if name.is_bare and len(name.text) == 1:
            counted = [
                use.atom
                for use in body.uses
                if spelling in map(compact, subscripts(use.atom) + list(use.atom.sups))
            ]
            if counted and (family := next((own for own in counted if stem(own) in self.partitions), None)):
                return Symbol(self.symbol(self.stem_of(family), "", family).variable, f"#{spelling}")
            is_value = any(use.role in ("event", "member") for use in body.of(name) if use.atom.is_bare)
            is_setting = any(
                self.is_raised_world(own, [name]) or self.names_a_treatment(name, own) for own in counted
            )
            is_setting = (
                is_setting if self.is_document else spelling not in "ijkmnt" or self.is_variable(spelling)
            )
            is_index = (
                (counted and not is_setting) or spelling in self.context.indices or spelling in body.indices
            )
            if is_index and not is_value and not (self.find(spelling) and not self.names.is_open):
                return None
        if name.accents == ("tilde",) and not self.names.is_open and not self.find(spelling):
            return Symbol(self.symbol(name.text, "", name).variable, f"#{spelling}")
        if self.is_document and len(name.text) > 3 and not body.of(name) and body.of(name.text[:-1]):
            name = replace(name, text=name.text[:-1])  # a plural
        found = self.reference(name, None, outer)
        if found.world:
            raise self.error("a sum over a potential outcome's values is not read", name, code="sum")
        return found.symbol

    def big(self, operator: Atom, body: Notation, scope: Scope) -> Expr:
        """A sum or product, given what follows it."""
        binders = self.binders(operator, body, scope)
        is_plain = not (self.is_document or operator.sups) and all(
            own.name.is_bare and not (own.owner or own.values or own.lower or own.conditions)
            for own in binders
        )
        has_assignments = not is_plain or any(
            (isinstance(own, Infix) and own.kind == "RELATION") or (isinstance(own, Atom) and own.subs)
            for own in descendants(body)
        )
        return self.bind(operator, binders, body, Usage([body] if has_assignments else []), scope)

    def bind(
        self, operator: Atom, binders: Sequence[Binder], body: Notation, usage: Usage, scope: Scope
    ) -> Expr:
        symbols: list[Symbol] = []
        for position, binder in enumerate(binders):
            symbol = self.bound_symbol(binder, usage, scope)
            if symbol in symbols:
                raise self.error(f"the sum names {compact(binder.name)} twice", binder.name)
            has_limits = binder.values or binder.lower or binder.upper or binder.conditions
            if symbol is None or has_limits or operator.text == "∏":
                rest = binders[position + 1 :]
                limited = self.over_index if symbol is None else self.over_values
                return self.closed(
                    symbols,
                    limited(operator, binder, symbol, partial(self.bind, operator, rest, body, usage), scope),
                )
            symbols.append(symbol)
            scope = self.binding(binder, symbol, scope)
        return self.closed(symbols, self.expression(body, scope))

    @staticmethod
    def binding(binder: Binder, symbol: Symbol, scope: Scope) -> Scope:
        spelling = compact(binder.name)
        aliases = {key: own for key, own in scope.aliases.items() if key != spelling}
        aliases |= {spelling: symbol} if symbol.mark.startswith("#") else {}
        return scope._replace(bound=scope.bound | {symbol}, aliases=aliases)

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
            Fraction(own) if end and (own := numeral_of(end)) else None
            for end in (binder.lower, binder.upper)
        )
        low, high = (
            Fraction(place.offset) if place and not place.letter else own
            for place, own in zip(ends, (low, high), strict=True)
        )
        declared = self.context.domains.of(variable)
        is_known = [
            own is not None or end is None or _is_infinite(end)
            for own, end in ((low, binder.lower), (high, binder.upper))
        ]
        if declared and all(is_known) and all(value.number is not None for value in declared):
            numbers = ((value, value.number or 0) for value in declared)
            return [
                value
                for value, own in numbers
                if (low is None or low <= own) and (high is None or own <= high)
            ]
        if (
            low is not None
            and high is not None
            and low.denominator == high.denominator == 1
            and high - low < limits.WRITTEN_OUT
        ):
            return [Constant(str(own)) for own in range(int(low), int(high) + 1)]
        return None

    def over_values(
        self, operator: Atom, binder: Binder, symbol: Symbol | None, read: Body, scope: Scope
    ) -> Expr:
        symbol = symbol or Symbol("")
        variable, inner = symbol.variable, self.binding(binder, symbol, scope)
        is_integral = operator.text == "∫"
        values = None if is_integral else self.listed_values(binder, variable, scope)
        if values is not None and (len(set(values)) < len(values) or len(values) < len(binder.values)):
            raise self.error(
                f"it isn't clear that these are different values of {variable}", operator, _EVERY_VALUE, "sum"
            )
        weights = [self.indicator(Atom("1"), own, inner._replace(in_mean=False)) for own in binder.conditions]
        body: Expr = read(inner)
        self.notes.is_lowered |= bool(weights)
        declared = self.context.domains.of(variable)
        if values is not None:
            others = (use.value for use in self.section.of(binder.owner or binder.name) if use.value)
            has_more = variable in self.context.many_valued or any(
                numeral_of(own) not in (None, "0", "1") for own in others
            )
            if operator.text == "Σ" and set(values) == set(declared or BINARY) and (declared or not has_more):
                self.notes.values |= {} if declared else {variable: BINARY}
                return self.closed([symbol], product([*weights, body]))
            self.notes.is_lowered = True
            terms = [substitute(product([*weights, body]), {symbol: value}) for value in values]
            if operator.text == "∏" and weights:
                raise self.error("a product with conditions under it is not read", operator, code="sum")
            return product(terms) if operator.text == "∏" else addition(terms)
        weights += self.limit_weights(binder, symbol, scope, is_integral)
        if operator.text == "∏":
            self.notes.is_lowered = True
            return Call("exp", (self.closed([symbol], product([*weights, Call("log", (body,))])),))
        return self.closed([symbol], product([*weights, body]))

    def limit_weights(self, binder: Binder, symbol: Symbol, scope: Scope, is_integral: bool) -> list[Expr]:
        """Indicators that keep a sum within its limits. A document's sum is whole, provided that they are the range."""
        is_counted = symbol.mark.startswith("#") and any(
            stem(use.atom) == fold(symbol.variable)
            for use in self.chain.uses
            if stem(use.atom) in self.partitions
        )
        if (
            binder.upper is not None
            and not is_integral
            and self.is_count(binder.upper)
            and not _is_infinite(binder.upper)
        ) and (binder.lower is None or numeral_of(binder.lower) == "1" or is_counted):
            return []
        if is_counted and binder.lower is not None and numeral_of(binder.lower) in ("0", "1"):
            return []
        if is_integral and binder.upper is not None:
            self.abstract("beside an integral with limits, a term may be a distribution function")
        weights: list[Expr] = []
        for end, sign in ((binder.lower, ">="), (binder.upper, "<=")):
            if end is not None and not _is_infinite(end):
                limit, value = self.limit(end, scope), Quantity(symbol)
                self.notes.is_lowered = True
                if self.is_document and not free_symbols(limit) and not self.has_other_limits(binder):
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

    def limit(self, end: Notation, scope: Scope) -> Expr:
        letter = plain_name(end)
        is_new = letter and not (
            self.is_document or self.find(letter) or letter in self.definitions or letter in scope.aliases
        )
        return Call(letter) if letter and is_new else self.expression(end, scope._replace(in_mean=False))

    def has_other_limits(self, binder: Binder) -> bool:
        """Whether the chain also compares with something, or sums the same name between other limits."""
        if any(
            isinstance(own, Infix) and set(own.signs) & {"<", "<=", ">", ">="}
            for tree in self.chain.trees
            for own in descendants(tree)
        ):
            return True
        operators = (head for head, _ in self.chain.heads if is_symbol(head, "Σ", "∫") and head.sups)
        return (
            len(
                {
                    tuple(compact(split(ungrouped(own), "RELATION")[-1]) for own in head.subs + head.sups)
                    for head in operators
                }
            )
            > 1
        )

    def over_index(self, operator: Atom, binder: Binder, _: Symbol | None, read: Body, scope: Scope) -> Expr:
        """A sum or product whose letter counts variables, as in `prod_t P(x_t|x_{t-1})`."""
        letter, is_product = compact(binder.name), operator.text == "∏"
        self.notes.is_lowered = True

        def at(place: Index) -> Expr:
            aliases = {key: own for key, own in scope.aliases.items() if key != letter}
            return read(scope._replace(indices={**scope.indices, letter: place}, aliases=aliases))

        first, last = (self.index(end, scope) if end else None for end in (binder.lower, binder.upper))
        if binder.lower is None and binder.upper is None and not binder.values and not binder.conditions:
            uses = self.chain.uses
            families = {stem(use.atom) for use in uses if letter in map(compact, subscripts(use.atom))}
            named = [
                numeral_of(own) or "" for use in uses if stem(use.atom) in families for own in use.atom.subs
            ]
            listed = sorted({int(own) for own in named if own.isdigit() and len(own) < 3})
            is_listed = len(listed) > 1 and not any(
                is_symbol(own, "…") for tree in self.chain.trees for own in atoms_in(tree)
            )
            first = Index("", listed[0] if is_listed else 1)
            last = Index("", listed[-1]) if is_listed else scope.indices.get(ANY_LENGTH, Index(ANY_LENGTH))
        places = [self.index(own, scope) for own in binder.values]
        if first and last and first.letter == last.letter and last.offset - first.offset < limits.WRITTEN_OUT:
            places = [first.plus(step) for step in range(last.offset - first.offset + 1)]
        if (
            not binder.conditions
            and (places or (first and last and first.letter == last.letter))
            and all(places)
        ):
            return (product if is_product else addition)([at(place) for place in places if place])
        if first and last and not first.letter and not binder.conditions:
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

    def over_sample(
        self, operator: Atom, binder: Binder, read: Body, scope: Scope, count: Index | None
    ) -> Expr:
        """The terms vary with the index in an unknown way, so the sum weights each of their values by an unknown count."""
        letter = compact(binder.name)
        index = Symbol(letter, INDEX_MARK)
        if scope.in_mean:
            self.found.random_samples.add(letter)
        self.found.samples.setdefault(letter, {})
        self.abstract("a sum or product over an index can be refuted only at small lengths")
        symbols = [index, *self.known.samples.get(letter, ())]
        indices = {key: own for key, own in scope.indices.items() if key != letter}
        body: Expr = read(
            scope._replace(
                bound=scope.bound.union(symbols), aliases={**scope.aliases, letter: index}, indices=indices
            )
        )
        body = Call("log", (body,)) if operator.text == "∏" else body
        within = [
            *binder.values,
            *binder.conditions,
            *(own for own in (binder.lower, binder.upper) if own and not count),
        ]
        outer = [
            scope.aliases[own.text]
            for node in within
            for own in atoms_in(node)
            if own.text in scope.aliases and own.text != letter
        ]
        name = f"n[{count or ','.join(map(compact, within)).replace(letter, '·')}]"
        weight = Call(name, tuple(Quantity(symbol) for symbol in (*symbols, *outer)), True)
        total = self.closed(symbols, product([weight, body]))
        if count and count.letter in self.chain.outside:
            size = addition([Call(count.letter), *([number(Fraction(count.offset))] if count.offset else [])])
            total = Quotient(product([size, total]), self.closed(symbols, weight))
        return Call("exp", (total,)) if operator.text == "∏" else total

    def differential(
        self, parts: Sequence[Notation], position: int
    ) -> tuple[list[Notation], Notation | None, int] | None:
        """What `dx` or `dF(w|a)` integrates over, the measure as a factor, and the position after it."""
        part = parts[position]
        if not isinstance(part, Atom) or part.text[0] != "d" or part.kind != "NAME" or part.font == "quoted":
            return None
        if len(part.text) > 1:
            if self.find(part.text) or part.text == "do":
                return None
            pieces = part.text[1:].split("d") if part.text[1] != "d" else [part.text[1:]]
            if not all(len(own.rstrip("0123456789")) == 1 or own == "Pr" for own in pieces):
                return None
            names: list[Notation] = [
                *(Atom(own, start=part.start, end=part.end) for own in pieces[:-1]),
                replace(part, text=pieces[-1]),
            ]
        elif part.is_bare and position + 1 < len(parts) and isinstance(parts[position + 1], Atom | Bracket):
            position += 1
            following = parts[position]
            names = list(split(following.body)) if isinstance(following, Bracket) else [following]
        else:
            return None
        head, argument = (
            names[-1] if names else None,
            parts[position + 1] if position + 1 < len(parts) else None,
        )
        if (
            isinstance(head, Atom)
            and (head.text == "F" or head.text in PROBABILITY)
            and isinstance(argument, Bracket)
        ):
            law = replace(head, text="P", subs=() if head.text == "F" else head.subs)
            return (
                list(split(clauses(argument.body)[0])),
                Run(("", ""), (law, argument), start=law.start, end=argument.end),
                position + 2,
            )
        return names, None, position + 1

    def integral(self, run: Run, start: int, scope: Scope) -> tuple[Expr, int]:
        """An integral reaches to its differential. One with none, like `∫_z`, reaches as far as a sum does."""
        operator, parts = run.parts[start], run.parts
        sign = operator if isinstance(operator, Atom) else Atom("∫")
        position, inner = start + 1, 0
        while position < len(parts):
            if is_symbol(parts[position], "∫"):
                inner += not self.is_named_integral(parts, position)
            elif found := self.differential(parts, position):
                if inner < len(found[0]):
                    break
                inner, position = inner - len(found[0]), found[2] - 1
            position += 1
        else:
            if (
                not (binder_names(sign) or (self.is_document and not sign.subs))
                or sign.sups
                or start + 1 == len(parts)
            ):
                raise self.error(
                    "this integral has no differential",
                    operator,
                    "write it like ∫ P(y|z) P(z) dz",
                    "integral",
                )
            return self.big(
                replace(sign, text="Σ"), run_of(parts[start + 1 :], ("", *run.signs[start + 2 :])), scope
            ), len(parts)
        names, measure, end = self.differential(parts, position) or ([], None, position)
        integrand = [own for own in parts[start + 1 : position] if not (inner and is_symbol(own, "∫"))]
        signs = [
            joiner
            for joiner, own in zip(run.signs[start + 1 : position], parts[start + 1 : position], strict=True)
            if not (inner and is_symbol(own, "∫"))
        ]
        while (
            end < len(parts)
            and not inner
            and ((more := self.differential(parts, end)) or is_symbol(parts[end], "…"))
        ):
            if more and (more[1] or self.open_integrals):
                break
            names, end = ([*names, *more[0]], more[2]) if more else ([*names, parts[end]], end + 1)
        if not integrand and end < len(parts):  # the differential comes first
            integrand, signs, end = list(parts[end:]), ["", *run.signs[end + 1 :]], len(parts)
        body = (
            run_of((*integrand, *([measure] if measure else [])), (*signs, *[""] * bool(measure)))
            if integrand or measure
            else Atom("1", "NUMBER")
        )
        binders = [Binder(name) for name in self.listed(names, scope) if isinstance(name, Atom)]
        if not binders or len(binders) < len(names) - 2 * any(is_symbol(own, "…") for own in names):
            raise self.error("it isn't clear what this integral runs over", operator, code="integral")
        self.integral_limits(sign, binders[-1])
        self.open_integrals += 1
        try:
            return self.bind(sign, binders, body, Usage([body]), scope), end
        finally:
            self.open_integrals -= 1

    def is_named_integral(self, parts: Sequence[Notation], position: int) -> bool:
        return not any(self.differential(parts, at) for at in range(position + 1, len(parts)))

    def integral_limits(self, operator: Atom, binder: Binder) -> None:
        lower, upper = (
            ungrouped(scripts[0]) if scripts else None for scripts in (operator.subs, operator.sups)
        )
        if upper is not None:
            lower = split(lower, "RELATION")[-1] if lower else None
            binder.lower, binder.upper = (None if _is_infinite(end) else end for end in (lower, upper))
        elif lower is not None and (names := atoms_in(lower)):
            is_own = stem(names[0]) == stem(binder.name) or names[0].text in ("Ω", "R")
            if not is_own or (isinstance(lower, Infix) and lower.kind == "RELATION"):
                is_relation = isinstance(lower, Infix) and lower.kind == "RELATION"
                binders: list[Binder] = []
                if is_relation and isinstance(lower, Infix) and lower.signs != ("in",):
                    binder.conditions.append(lower)
                else:
                    self.in_set(binders, binder.name, split(lower, "RELATION")[-1])
                    binder.conditions += binders[0].conditions
