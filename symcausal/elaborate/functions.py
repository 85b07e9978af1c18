"""Names in arithmetic, alone or with arguments: definitions, functions and constants."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.base.errors import InputError
from symcausal.elaborate.binders import Binder
from symcausal.elaborate.context import SAMPLE_POINT, Definition, Index, Scope
from symcausal.elaborate.roles import RoleReader
from symcausal.elaborate.survey.atoms import applied, has_bar, is_capital, is_decorated, stem, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import clauses, has_capital
from symcausal.expr.binding import all_symbols, outcomes_in, substitute
from symcausal.expr.nodes import (
    ONE,
    Call,
    Constant,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Quantity,
    Quotient,
    Symbol,
    Value,
    addition,
    number,
    own_events,
    product,
    variables_in,
    walk,
)
from symcausal.syntax.heads import MOMENTS, PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Not,
    Notation,
    Ratio,
    Signed,
    atoms_in,
    is_symbol,
    numeral_of,
    plain_name,
    split,
)
from symcausal.syntax.spelling import compact, text_of

LOGARITHMS = ("log", "ln", "exp")
OTHER_BASES = {f"log is to base {base}": base for base in (2, 10)}
FIXED = frozenset("point floor sqrt max min sin cos tan tanh det softmax abs card".split())
LINKS = ("odds", "logit", "expit", "sigmoid")  # between probabilities and other scales


def _link(name: str, argument: Expr) -> Expr:
    if name in ("expit", "sigmoid"):
        return Quotient(ONE, addition([ONE, Call("exp", (Negation(argument),))]))
    odds = Quotient(argument, addition([ONE, Negation(argument)]))
    return odds if name == "odds" else Call("log", (odds,))


class FunctionReader(RoleReader):
    def known_function(self, atom: Atom, arguments: Sequence[Notation], scope: Scope) -> Expr:
        values = [self.expression(argument, scope) for argument in arguments]
        if is_decorated(atom) or (atom.subs and atom.text in LINKS):
            found = self.fixed(compact(replace(atom, sups=())), values)
        elif atom.text in LOGARITHMS:
            if len(values) != 1:
                raise self.error(f"{atom.text} takes one argument", atom, code="arguments")
            name = "exp" if atom.text == "exp" else "log"
            found = Call(name, (values[0],))
            if atom.text == "log" and not atom.subs and (base := self.base_of_log(values[0])):
                found = Quotient(found, Call("log", (number(Fraction(base)),)))
            elif atom.subs:
                found, self.notes.is_lowered = (
                    Quotient(found, Call("log", (self.expression(atom.subs[0], scope),))),
                    True,
                )
        elif atom.text in LINKS and len(values) == 1:
            found, self.notes.is_lowered = _link(atom.text, values[0]), True
        else:
            found = self.fixed(atom.text, values)
        for script in atom.sups:
            found = self.fixed(f"{atom.text}^{compact(script)}", values)
        return found

    def base_of_log(self, argument: Expr) -> int | None:
        """In worked arithmetic a bare `log` may be to base 2 or 10. One reading has one base throughout."""
        if (self.is_document or not self.chain.head_names) and not variables_in(argument):
            self.choose("base", "log is the natural logarithm", *OTHER_BASES)
        return OTHER_BASES.get(self.choices.get("base", ""))

    def application(self, atom: Atom, argument: Bracket, scope: Scope) -> Expr | None:
        """What a name and the bracket after it make together, or None if they are two factors."""
        text, items = atom.text, split(argument.body)
        if atom.font != "quoted":
            if self.known.scores and (score := self.score_name(atom, argument)) in self.known.scores:
                score_atom = Atom(score, font="quoted", start=atom.start, end=argument.end)
                return self.variable(score_atom, None, scope, scope.in_mean)
            if (found := self.definition(atom, scope, "()")) and not has_bar(argument):
                return self.call(atom, found[0], [*found[1], *items], argument, scope)
            if self.is_document and (divergence := self.divergence(atom, argument, scope)):
                return divergence
            is_covariance = text == "C" and atom.font in ("double", "bold") and argument.opener == "["
            is_covariance = is_covariance and len(split(clauses(argument.body)[0])) == 2
            if not is_covariance and self.is_probability(atom, argument):
                return self.probability(atom, argument, scope)
            is_variance = text == "V" and (
                atom.font == "double" or (self.is_document and argument.opener == "[")
            )
            moment = "Var" if is_variance else "Cov" if is_covariance else text
            if moment in MOMENTS and not (text in self.definitions or text in self.context.functions):
                return self.moment(
                    atom if moment == text else replace(atom, text=moment), argument.body, scope
                )
            is_link = text in LINKS and (text != "odds" or bool(Usage([argument]).heads))
            is_link = is_link and text not in self.context.functions
            if text in LOGARITHMS or ((text in FIXED or is_link) and not self.find(text)):
                return self.known_function(atom, items, scope)
            if text == "do":
                raise self.error("do(...) belongs after a bar", atom, code="syntax")
        if self.key(atom, scope) in self.definitions and not (self.is_document and all(map(applied, items))):
            return None
        is_random = scope.in_mean and (
            is_capital(atom) or self.is_outcome(atom) or bool(self.find(text) or self.find(compact(atom)))
        )
        if text not in self.context.functions and is_random and self.is_world(atom, argument):
            return self.variable(atom, argument, scope, True)
        if self.is_mass_function(atom):
            self.abstract(f"{text_of(atom)}{text_of(argument)} was read as a value of an unknown function")
        elif not self.is_function(atom, argument):
            if is_random and self.may_be_other_arm(atom, argument):
                advice = "multiply with *, or name the value, as in Y(a')"
                raise self.error(
                    f"{atom.text}{text_of(argument)} could be a world or a product", atom, advice
                )
            return None
        if self.is_document and self.is_outcome(atom) and self.is_world(atom, argument):
            self.abstract(f"{text_of(atom)}{text_of(argument)} stands outside every mean")
        parts = [
            item
            for clause in split(argument.body, "COLON")
            for side in split(clause, "BAR")
            for item in split(side)
        ]
        name, indices = self.indexed(atom, scope)
        listed = enumerate(self.listed_arguments(parts, scope))
        arguments = [*indices, *(self.argument(item, scope, (atom, at)) for at, item in listed)]
        if (
            self.is_document
            and scope.in_mean
            and (atom.accents == ("hat",) or is_capital(atom))
            and not outcomes_in(product(arguments))
        ):
            # With fixed arguments, it is the estimate or the process that varies.
            self.notes.is_lowered = True
            arguments.append(Quantity(Outcome(self.names.variable(SAMPLE_POINT))))
        if has_bar(argument) or text == "N" or (self.is_document and text in "Oo"):
            return self.fixed(name, arguments)
        return self.raised(atom, Call(name, tuple(arguments)), scope)

    def is_mass_function(self, atom: Atom) -> bool:
        """Whether the `p` of a document's `p(x+1)` is a function. It is a factor where it also stands alone.

        A chain that has `p(x)` may use the letter both ways, and then a function covers both.
        """
        if not (self.is_document and atom.text in PROBABILITY):
            return False
        for usage in (self.chain, self.section):
            if any(
                compact(head) == compact(atom) and inside and self.is_probability(head, inside)
                for head, inside in usage.heads
            ):
                return True
            if any(use.atom.text == atom.text for use in usage.of(atom)):
                return False
        return True

    def may_be_other_arm(self, atom: Atom, argument: Bracket) -> bool:
        """Whether this is like `Y(1-a)`. `Y(1-A)` is a product, unless `Y(A)` stands beside it."""
        match argument.body:
            case Signed(("", "-"), (one, Atom(kind="NAME") as value)) if numeral_of(one) == "1":
                worlds = (compact(use.argument) for use in self.chain.of(atom) if use.argument)
                is_setting = (
                    f"({value.text})" in worlds if is_capital(value) else self.is_variable(value.text)
                )
                return is_capital(atom) and (is_setting or self.is_setting(value, may_be_lowered=True))
        return False

    def listed_arguments(self, items: Sequence[Notation], scope: Scope) -> Sequence[Notation]:
        is_list = any(
            is_symbol(item, "…") or (isinstance(item, Atom) and self.span_of(item, scope)) for item in items
        )
        is_glued = len(items) == 1 and (word := plain_name(items[0])) and all(map(self.is_variable, word))
        return self.listed(items, scope) if is_list or is_glued else items

    def is_shared(self, function: Atom, position: int) -> bool:
        """Whether one place of a function takes several variables, as that of `U(A)` and `U(B)` does."""
        brackets = (use.argument for use in self.section.of(function) if use.argument)
        items = (item for each in brackets for item in split(each.body)[position : position + 1])
        names = (name for item in items for name in atoms_in(item)[:1])
        return len({(stem(name), *map(compact, name.subs)) for name in names if name.kind == "NAME"}) > 1

    def argument(self, item: Notation, scope: Scope, place: tuple[Atom, int] | None = None) -> Expr:
        """In `φ(x_1, B=0)` each argument is a value of a variable.

        In a shared place a fixed value keeps its variable, since `U(A=1)` is not `U(B=1)`.
        """
        is_value = (
            isinstance(item, Atom)
            and item.kind in ("NAME", "BLOCK")
            and self.key(item, scope) not in self.definitions
        )
        if isinstance(item, Infix) and item.signs == ("=",) and (name := applied(item.parts[0])):
            event = self.assignment(*name, item.parts[1], scope)
        elif isinstance(item, Atom) and is_value and not scope.in_mean and stem(item) in self.section.events:
            event = self.event(item, None, scope)
        elif isinstance(item, Not) and isinstance(item.body, Atom) and not scope.in_mean:
            event = self.event(item.body, None, scope, is_event=True)
            values = self.truth(event.variable, item)
            if not values or event.value not in {values[1], Symbol(event.variable)} - scope.bound:
                return self.expression(item, scope)
            event = event._replace(value=values[0])
        else:
            return self.expression(item, scope)
        if isinstance(event.value, Constant) and place and self.is_shared(*place):
            self.abstract(f"{text_of(item)} was read as an argument that is no number")
            self.notes.is_lowered = True
            return Call(f"{event.variable}={event.value.text}", (), True)
        return self.quantity(event.value)

    def indexed(self, atom: Atom, scope: Scope) -> tuple[str, list[Expr]]:
        """A constant's or function's name, and as arguments the parts of its scripts that vary."""
        varying: dict[int, Expr] = {}
        scripts = atom.subs + self.labels(atom)
        written = [name for script in scripts for name in atoms_in(script)]
        for at, letter in enumerate(written):
            if not (letter.is_bare and letter.kind == "NAME"):
                continue
            symbol = scope.aliases.get(compact(letter))
            if symbol is None and self.is_chain_value(letter, scope) and letter.text not in scope.indices:
                varying[at] = self.name(letter, scope)
            elif symbol is not None:
                varying[at] = Quantity(symbol)
        name = self.key(replace(atom, sups=self.labels(atom)), scope)
        if name in ("=", "<"):  # a sign in a script, as in x^=, which would pass for the kernel's comparison
            raise self.error(f"unexpected '{name}' in the expression", atom, code="syntax")
        if not varying:
            return name, []
        self.notes.is_lowered = True
        shape = "".join(
            "·" if at in varying else str(scope.indices.get(each.text, each.text))
            for at, each in enumerate(written)
        )
        arithmetic = "".join(sign for script in scripts for sign in compact(script) if sign in "+-")
        base = self.key(replace(atom, subs=(), sups=()), scope)
        return f"{base}[{shape}{arithmetic}]", list(varying.values())

    def definition(
        self, atom: Atom, scope: Scope, call: str = ""
    ) -> tuple[Definition, list[Notation]] | None:
        """The definition that a name refers to, and the arguments that its subscript gives."""
        if not self.definitions:
            return None
        plain = replace(atom, sups=self.labels(atom)) if atom.sups else atom
        if found := self.definitions.get(self.key(plain, scope) + call):
            return found, []
        found = (
            self.definitions.get(self.key(replace(plain, subs=()), scope) + "_" + call) if atom.subs else None
        )
        return (found, subscripts(atom)) if found else None

    def written_out(self, atom: Atom, definition: Definition, scope: Scope) -> Expr:
        """A definition's body. Names that double at each line are read once each."""
        if scope.small_is_random and has_capital(definition.body):
            scope = scope._replace(small_is_random=False)
        key = id(definition), scope.bound, scope.held, scope.in_mean, scope.small_is_random
        if scope.aliases or scope.indices or self.is_document:
            return self.body_of(atom, definition, scope)
        if key in self.notes.bodies:
            self.count(self.notes.bodies[key][1], atom)
        else:
            before = self.nodes
            self.notes.bodies[key] = self.body_of(atom, definition, scope), self.nodes - before
        return self.notes.bodies[key][0]

    def body_of(self, atom: Atom, definition: Definition, scope: Scope) -> Expr:
        saved = self.definitions, self.source, self.chain
        self.definitions, self.source = definition.earlier, definition.source
        self.chain = (
            Usage([*self.chain.trees[:1], definition.body], [self.chain])
            if self.is_document or definition.parameters
            else self.chain
        )
        self.notes.uses_definition = True
        try:
            return self.expression(definition.body, scope)
        except InputError as error:
            self.source = saved[1]
            raise self.error(error.message, atom, error.advice, error.code) from None
        finally:
            self.definitions, self.source, self.chain = saved

    def call(
        self, atom: Atom, definition: Definition, items: Sequence[Notation], at: Notation, scope: Scope
    ) -> Expr:
        """A defined function at some arguments."""
        inner = Scope(scope.depth, indices=scope.indices, in_mean=scope.in_mean)
        usage = Usage([definition.body])
        pairs = list(zip(definition.parameters, items, strict=False))
        fits = len(items) == len(definition.parameters)
        for name, item in [
            pair for pair in pairs if self.bound_symbol(Binder(pair[0]), usage, inner) is None
        ]:
            place = self.index(item, scope)
            fits &= place is not None and place.letter not in scope.aliases
            inner = inner._replace(indices={**inner.indices, name.text: place or Index("")})
            pairs.remove((name, item))
        arguments: dict[Symbol, Value] = {}
        for name, item in pairs:
            parameter = self.bound_symbol(Binder(name), usage, inner) or Symbol("")
            inner = self.binding(Binder(name), parameter, inner._replace(in_mean=True), definition.body)
            inner = inner._replace(in_mean=scope.in_mean)  # m(a) may write its parameter as A
            value = self.value_for(parameter, item, scope)
            fits &= value is not None and parameter not in arguments
            arguments[parameter] = value or parameter
        if not fits:
            if not self.is_document:
                names = ", ".join(
                    self.reference(name, None, Scope()).symbol.variable for name in definition.parameters
                )
                raise self.error(f"{atom.text} takes values of {names}", atom, code="arguments")
            self.abstract(f"{atom.text} is defined for other variables")
            name_and_indices = self.indexed(atom, scope)
            written = split(at.body) if isinstance(at, Bracket) else ()
            return Call(
                name_and_indices[0], (*name_and_indices[1], *(self.argument(side, scope) for side in written))
            )
        if scope.in_mean and (events := self.outcome_events(usage, inner)):
            self.abstract(f"{min(events).variable} may be random in the definition of {atom.text}")
            inner = inner._replace(held=inner.held | events)
        body = self.written_out(atom, definition, inner)
        random = {parameter for parameter, value in arguments.items() if isinstance(value, Outcome)}
        for node in walk(body) if random else ():
            # There a random variable would be read as one of the inner world, or of the inner expectation.
            hidden = all_symbols(node.body) if isinstance(node, Expectation) else set()
            if not random.isdisjoint(
                [*hidden, *(setting.value for event in own_events(node) for setting in event.world)]
            ):
                raise self.error(
                    "this function takes a value here, not a random variable", atom, "write it small"
                )
        return self.raised(atom, substitute(body, arguments), scope)

    def outcome_events(self, body: Usage, scope: Scope) -> set[Symbol]:
        """The capitals like the `A` of `e(X) = P(A|X)`, which is more often an event than the variable."""
        names = {
            compact(use.atom): use.atom
            for use in body.uses
            if use.role == "event"
            and is_capital(use.atom)
            and not (use.is_condition or use.value or use.argument)
            if all(other.role == "event" for other in body.of(use.atom))
        }
        return {self.reference(name, None, scope).symbol for name in names.values()} - scope.bound

    def value_for(self, parameter: Symbol, item: Notation, scope: Scope) -> Value | None:
        """The value that an argument gives a parameter, if it is one of the right variable."""
        name, *assigned = split(item, "RELATION")
        found = applied(name)
        is_letter = found and not assigned and parameter.mark.startswith("#") and not is_capital(found[0])
        if numeral_of(item) or (is_letter and compact(item) not in scope.aliases):
            return self.value(parameter.variable, item, scope)
        if not found:
            return None
        event = self.assignment(*found, assigned[0], scope) if assigned else self.event(*found, scope)
        is_fitting = event.variable == parameter.variable and (
            not event.world or isinstance(event.value, Outcome)
        )
        return event.value if is_fitting else None

    def name(self, atom: Atom, scope: Scope) -> Expr:
        """A name with no bracket of its own."""
        if atom.text in LOGARITHMS and atom.font != "quoted":
            raise self.error(f"{atom.text} lacks an argument", atom, code="syntax")
        if atom.font == "unknown":
            raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
        if (found := self.definition(atom, scope)) and len(found[0].parameters) == len(found[1]):
            if found[1]:
                return self.call(atom, found[0], found[1], atom, scope)
            return self.raised(atom, self.written_out(atom, found[0], scope), scope)
        if (place := scope.indices.get(compact(atom))) is not None:
            return addition(
                [
                    *([Call(place.letter)] if place.letter else []),
                    *([number(Fraction(place.offset))] if place.offset or not place.letter else []),
                ]
            )
        if (
            atom.text == "e"
            and len(atom.sups) == 1
            and not (atom.subs or is_decorated(atom))
            and not (self.find("e") or any(use.role == "event" for use in self.chain.of("e")))
            and numeral_of(atom.sups[0]) != "2"
        ):
            return Call("exp", (self.expression(atom.sups[0], scope),))
        if atom.text == "C" and self.is_document and len(atom.subs) == len(atom.sups) == 1:
            digits = [numeral_of(script) or "" for script in atom.subs + atom.sups]
            if all(map(str.isdigit, digits)):  # a binomial coefficient, either way up
                top, bottom = (Atom(text, "NUMBER") for text in sorted(digits, key=int, reverse=True))
                return self.expression(Ratio(top, bottom, "binom"), scope)
        if self.is_variance(atom):
            return self.variable(atom, None, scope, scope.in_mean)
        worlds = [script for script in atom.sups if scope.in_mean and self.is_raised_outcome(atom, script)]
        plain = (
            replace(
                atom,
                sups=tuple(
                    script for script in atom.sups if script in worlds or not self.is_power(atom, script)
                ),
            )
            if atom.sups
            else atom
        )
        powers = (
            replace(atom, sups=tuple(script for script in atom.sups if script not in plain.sups))
            if atom.sups
            else atom
        )
        return self.raised(powers, self.unraised(plain, scope, bool(worlds)), scope)

    def unraised(self, atom: Atom, scope: Scope, has_world: bool) -> Expr:
        spelling = compact(atom)
        if self.is_document and (atom.text in ("Σ", "const") or (is_capital(atom) and "'" in atom.marks)):
            self.abstract(f"{spelling} may be a matrix, a transpose or a constant that changes")
        if self.is_document and spelling == "Φ":
            self.abstract("Φ was read as a number, and may be a function that lacks its brackets")
        if alias := scope.aliases.get(spelling):
            return Quantity(alias)
        if atom.text in self.context.constants or atom.text in self.context.indices:
            name, indices = self.indexed(atom, scope)
            return Call(name, tuple(indices))
        sampled = [
            scope.aliases[text]
            for text in map(compact, subscripts(atom))
            if text in self.known.random_samples and text in scope.aliases
        ]
        is_random = scope.in_mean and (has_world or self.is_random(atom, scope))
        if sampled and (is_random or scope.in_mean):
            self.notes.is_lowered = True
            name, indices = self.indexed(atom, scope)
            return Call(
                name,
                (*indices, *([Quantity(Outcome(self.names.variable(SAMPLE_POINT)))] if is_random else [])),
            )
        if (
            self.is_setting(atom, may_be_lowered=True)
            and not has_world
            and (treatment := self.treatment_in(atom, "", scope))
        ):
            return self.quantity(self.value(treatment, atom, scope))
        if is_random or self.is_value_of_variable(atom, scope):
            return self.variable(atom, None, scope, is_random)
        owners = self.chain.by_value.get(spelling, [])
        if len({stem(use.atom) for use in owners}) == 1:
            value = self.assignment(
                owners[0].atom, owners[0].argument, atom, scope._replace(in_mean=False)
            ).value
            if isinstance(value, Symbol):
                return Quantity(value)
        if not (self.is_document or self.context.has_parameters):
            if not self.names.is_open:
                try:
                    self.symbol(self.key(replace(atom, marks=""), scope), "", atom)
                except InputError as error:
                    is_whole = any(tree is atom for tree in self.chain.trees)
                    error.advice = (
                        f"to give an expression a name, write let {spelling} = ..."
                        if is_whole
                        else error.advice
                    )
                    raise
            advice = (
                f"define it with let {spelling} = ..., declare it with constant {spelling}, "
                "or use it inside P(...)"
            )
            raise self.error(f"{spelling} is not defined", atom, advice, "undefined-name")
        name, indices = self.indexed(atom, scope)
        whole = replace(atom, subs=(), sups=(), font="")
        if atom.subs and self.is_chain_value(whole, scope) and not self.is_value_letter(whole):
            self.abstract(f"{spelling} was read as some function of {whole.text}")  # it may be a component
            self.notes.is_lowered = True
            indices.append(self.name(whole, scope))
        return Call(name, tuple(indices))
