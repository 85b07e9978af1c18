"""What stands under a sum or a product: the names that it binds, and their limits."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from symcausal.elaborate.context import Scope
from symcausal.elaborate.indicators import IndicatorReader
from symcausal.elaborate.reader import COUNTERS
from symcausal.elaborate.survey.atoms import applied, binder_names, is_capital, script_items, stem, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import clauses
from symcausal.expr.names import fold
from symcausal.expr.nodes import Symbol
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of

_EVERY_VALUE = "a sum runs over every value of a variable, as in sum_z"
_TWO_VALUES = (["0", "1"], ["1", "0"], ["-1", "1"], ["-1", "+1"], ["+1", "-1"], ["1", "-1"])
_EVERY = frozenset(
    "all every each any possible over for of the value values state states outcome outcomes case cases "
    "hidden latent nuisance other others rest remaining variable variables vars".split()
)
_INDEX_SETS = ("I", "J", "K", "Λ")


@dataclass
class Binder:
    name: Atom
    owner: Atom | None = None  # the Z of sum_{Z=z}
    values: list[Notation] = field(default_factory=list)  # where they are listed
    lower: Notation | None = None
    upper: Notation | None = None
    conditions: list[Notation] = field(default_factory=list)


def is_infinite(node: Notation | None) -> bool:
    return node is not None and is_symbol(node.parts[-1] if isinstance(node, Signed) else node, "∞")


def runs_backward(lower: Notation | None, upper: Notation | None) -> bool:
    """Whether a range starts at plus infinity or ends at minus infinity."""
    ends = ((lower, False), (upper, True))
    return any(
        end and is_infinite(end) and compact(end).startswith("-") == is_upper for end, is_upper in ends
    )


@lru_cache(maxsize=4)
def _texts_in(body: Notation) -> frozenset[str]:
    """Kept, since each name under a sum asks."""
    return frozenset(atom.text for atom in atoms_in(body))


def _is_every_value(name: Atom, members: Notation, is_integral: bool) -> bool:
    """Whether a set is all that a variable can be: `Z` for `z`, `Val(Z)`, `Ω_Z`, `R^d` or the whole line."""
    if isinstance(members, Decorated):  # {0,1}^n
        if not (members.sign == "^" and isinstance(members.base, Bracket) and members.base.opener == "{"):
            return False
        values = list(map(compact, split(members.base.body)))
        return values in _TWO_VALUES or "…" in values
    if isinstance(members, Bracket):
        ends = split(members.body)
        return len(ends) == 2 and all(map(is_infinite, ends)) and not runs_backward(*ends)
    head, argument = applied(members) or (None, None)
    if head is None:
        return False
    indices = set(map(compact, subscripts(name)))
    inside = [*subscripts(head), *split(argument.body if argument else None)]
    labels = [item for item in inside if compact(item) not in indices]
    is_own = [any(_is_namesake(atom, name) for atom in atoms_in(item)) for item in labels]
    if any(compact(script) in ("+", "-", "c") for script in head.sups) or not all(is_own):
        return False
    is_line = head.text == "R" and bool(head.font or head.sups or is_integral)  # a plain R may be a region
    return bool(labels) or is_line or fold(head.text) in (stem(name), stem(name)[0], "ω")


def _is_namesake(atom: Atom, name: Atom) -> bool:
    """The `x` of `x' ∈ N(x)` is another value, on which the set depends."""
    return stem(atom) == stem(name) and (is_capital(atom) or atom.marks == name.marks)


def _first_place(item: Notation, body: Notation) -> Notation | None:
    """Where `k ≥ 0`, `k ≥ 1` or `k > 0` starts, if `k` counts a family, as it does in `B_k`."""
    if not (isinstance(item, Infix) and item.signs in ((">=",), (">",))):
        return None
    name, end = item.parts
    start = {">=0": "0", ">=1": "1", ">0": "1"}.get(item.signs[0] + compact(end))
    is_index = any(compact(name) in map(compact, subscripts(atom)) for atom in atoms_in(body))
    return Atom(start, "NUMBER", start=end.start, end=end.end) if start and is_index else None


def _counted(script: Notation) -> tuple[Notation, Notation] | None:
    """`i=1,...,N`, `i=1...N` and `i ∈ {1,...,N}` as `i=1` and `N`."""
    first, *others = split(script) or (script,)
    if not (isinstance(first, Infix) and first.signs in (("=",), ("in",))):
        return None
    name, values = first.parts
    items = [part for item in (*split(unbracketed(values)), *others) for part in factors(item)]
    if len(items) < 3 or not is_symbol(items[-2], "…") or not numeral_of(items[0]):
        return None
    first_few = [numeral_of(item) or "" for item in items[:-2]]
    if all(map(str.isdecimal, first_few)) and any(
        int(b[:9]) - int(a[:9]) != 1 for a, b in pairwise(first_few)
    ):
        return None
    return replace(first, signs=("=",), parts=(name, items[0])), items[-1]


def with_dotted_operators(run: Run) -> Run:
    """`Σ_{x_2} ... Σ_{x_n}` as one sum over a list with dots, and `∫ ... ∫` as one integral."""
    parts = run.parts
    dots = next(
        (at for at in range(1, len(parts) - 1) if type(parts[at]) is Atom and is_symbol(parts[at], "…")), 0
    )
    sign = parts[dots - 1] if dots else None
    if not (isinstance(sign, Atom) and is_symbol(sign, "Σ", "∫") and is_symbol(parts[dots + 1], sign.text)):
        return run
    start, end = dots, dots + 1
    while start and is_symbol(parts[start - 1], sign.text):
        start -= 1
    while end < len(parts) and is_symbol(parts[end], sign.text):
        end += 1
    signs = [part for part in parts[start:end] if isinstance(part, Atom)]
    if any(part.sups for part in signs):
        return run
    items = tuple(ungrouped(part.subs[0]) if part.subs else part for part in signs)
    script = (Infix("COMMA", (",",) * (len(items) - 1), items),) if sign.subs else ()
    whole = replace(sign, subs=script, start=signs[0].start, end=signs[-1].end)
    return replace(
        run, signs=run.signs[: start + 1] + run.signs[end:], parts=(*parts[:start], whole, *parts[end:])
    )


class BinderReader(IndicatorReader):
    def refuse_backward(self, operator: Atom, lower: Notation | None, upper: Notation | None) -> None:
        if runs_backward(lower, upper):
            raise self.error("an infinite limit here has the wrong sign", operator, code="sum")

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
        if type(script) is Atom and not (upper or self.is_document) and self.is_one_name(script):
            return [Binder(script)]
        named, conditions = clauses(script)
        items = [
            part
            for item in split(named)
            for part in (split(item.body) if isinstance(item, Bracket) else split(item, "AND"))
        ]
        if self.is_document:
            items, conditions = self.without_words(items, conditions, operator, body)
        if (
            self.is_document and len(items) == 1 and not Usage([body]).of(compact(items[0]))
        ):  # the i and k of sum_{ik}
            items = script_items(items[0])
        binders: list[Binder] = []
        for item in self.listed(items, scope):
            if type(item) is Atom and item.kind == "NAME" and not upper:
                binders.append(Binder(item))
                continue
            parts = split(item, "RELATION")
            name, signs = parts[len(parts) // 3], item.signs if isinstance(item, Infix) else ()
            if found := applied(name) if isinstance(name, Run) else None:
                name = replace(found[0], sups=(*found[0].sups, found[1] or name))  # y(0)
            if numeral_of(item) and binders and binders[-1].lower is not None:
                binders[-1].values += [*([] if binders[-1].values else [binders[-1].lower]), item]
            elif not isinstance(name, Atom) or name.kind not in ("NAME", "BLOCK"):
                raise self.error("a sum runs over names", item, "write sum_<z1,z2>", "sum")
            elif signs and any(compact(binder.name) == compact(name) for binder in binders):
                conditions.append(item)
            elif (
                signs == ("=",) and not upper and applied(parts[1]) and not is_capital(atoms_in(parts[1])[0])
            ):
                binders.append(Binder(atoms_in(parts[1])[0], name))
            elif signs == ("=",) or (signs == (">=",) and upper):
                for earlier in binders if upper else ():  # sum_{i,j=1}^n
                    if not (earlier.lower or earlier.values or earlier.conditions or earlier.owner):
                        earlier.lower, earlier.upper = parts[1], upper
                binders.append(Binder(name, lower=parts[1], upper=upper))
            elif not upper and self.is_document and (start := _first_place(item, body)):
                binders.append(Binder(name, lower=start, upper=Atom("∞", "SYMBOL")))
            elif signs == ("in",):
                self.in_set(binders, name, parts[1], operator.text == "∫")
            elif signs == ("<=", "<="):
                binders.append(Binder(name, lower=parts[0], upper=parts[2]))
            else:
                if signs and binders and numeral_of(parts[-1]) and not binders[-1].conditions:
                    self.abstract(f"{text_of(item)} may be meant of {text_of(binders[-1].name)} too")
                if self.is_document and len(parts) == 2 and self.is_loose(parts[1], body):
                    self.abstract(f"the sum may run over {text_of(parts[1])} too")
                binders.append(Binder(name, conditions=[item] if signs else []))
                binders[-1].upper = upper if upper and not self.is_count(upper) else None
        for binder in binders:
            if binder.lower is not None and binder.upper is None and not binder.values:
                if not self.is_document or (len(binders) == 1 and not numeral_of(binder.lower)):
                    raise self.error("a sum runs over every value", binder.lower, "write sum_<z>", "sum")
                binder.values = [binder.lower] if len(binders) > 1 else []
        if not binders:
            raise self.error("this sum doesn't say what it runs over", operator, "write sum_z", "sum")
        binders[-1].conditions += (item for condition in conditions for item in split(condition))
        return binders

    def is_loose(self, limit: Notation, body: Notation) -> bool:
        """Whether the `y` of `sum_{x>y} p(x,y)` is in the body, and is written nowhere outside this sum."""
        if not isinstance(limit, Atom) or limit.kind != "NAME":
            return False
        is_inside = any(atom.text == limit.text for atom in atoms_in(body))
        here = next((tree for tree in self.chain.trees if tree.start <= limit.start < tree.end), None)
        first = self.chain.trees[0]
        others = [] if first is here else atoms_in(first)
        return is_inside and all(atom.text != limit.text for atom in others)

    def without_words(
        self, items: list[Notation], conditions: list[Notation], operator: Atom, body: Notation
    ) -> tuple[list[Notation], list[Notation]]:
        """What is under a sum, less words such as "all" and "hidden" that name nothing in it."""
        if not conditions and all(type(item) is Atom and len(item.text) < 3 for item in items):
            return items, conditions
        written = {atom.text.casefold() for atom in atoms_in(body)}

        def is_word(part: Notation) -> bool:
            word = (plain_name(part) or "").casefold()
            is_known = word in written or word[:-1] in written or set(word) <= written
            if len(word) < 3 or is_known or self.is_variable(word):
                return False
            if not _EVERY.issuperset(word.split()):
                raise self.error(f'"{word}" may leave out some values', part, _EVERY_VALUE, "sum")
            return True

        bare = [part for part in conditions if plain_name(part)]
        first = Usage(self.chain.trees[:1])
        items = [*items, *(part for part in bare if not first.of(compact(part)))]  # the z of sum_{y;z}
        conditions = [part for part in conditions if part not in bare]
        kept = [
            parts for item in items if (parts := tuple(each for each in factors(item) if not is_word(each)))
        ]
        return [run_of(parts) for parts in kept] or [*self.unnamed_binders(operator, body)], conditions

    def is_count(self, upper: Notation) -> bool:
        """Whether an upper limit is like `K`, `n` or `|X|`, the number of values."""
        is_letter = isinstance(upper, Atom) and upper.text in "KNnMmJLSCI" and not self.find(upper.text)
        is_letter = is_letter and (self.is_document or compact(upper) not in self.definitions)
        if is_letter and isinstance(upper, Atom):
            is_threshold = any(use.role == "value" and use.atom.text == upper.text for use in self.chain.uses)
            ends: dict[str, set[str]] = {}
            for head, _ in self.chain.heads:
                for name in binder_names(head):
                    ends.setdefault(name.text, set()).update(map(compact, head.sups))
            is_letter = not is_threshold and all(
                len(found) < 2 for found in ends.values() if upper.text in found
            )
        return is_letter or is_infinite(upper) or (isinstance(upper, Bracket) and upper.opener == "|")

    def in_set(self, binders: list[Binder], name: Atom, members: Notation, is_integral: bool) -> None:
        """`x, y ∈ S` speaks of both names."""
        binders.append(Binder(name))
        for binder in reversed(binders):
            if binder.values or binder.conditions or binder.lower:
                break
            # The X of `sum_{i ∈ X} P(X=i)` is the variable itself.
            is_whole = _is_every_value(binder.name, members, is_integral) or (
                self.is_document
                and self.chain.owners.get(compact(binder.name)) == {(plain_name(members) or "").casefold()}
            )
            is_whole = is_whole and not self.is_an_event(members, binder.name)
            is_whole = is_whole or self.counts_partition(binder.name, members)
            binder.values = self.members(members)
            if not (binder.values or is_whole):
                binder.conditions.append(
                    Infix("RELATION", ("in",), (binder.name, members), start=name.start, end=members.end)
                )

    def is_an_event(self, members: Notation, name: Atom) -> bool:
        """Whether the chain has the probability of the set itself, as in `P(A) = sum_{a ∈ A} P(a)`."""
        if not (isinstance(members, Atom) and members.is_bare and not members.font and members.text != "Ω"):
            return False
        terms = [use.term for use in self.chain.of(name) if use.role == "event"]
        is_alone = [isinstance(term, Atom) and compact(term) for term in terms]
        return compact(members) in is_alone and compact(name) in is_alone

    def counts_partition(self, index: Atom, members: Notation) -> bool:
        """Whether the `I` of a document's `sum_{k ∈ I} P(A|B_k) P(B_k)` is the partition's index set.

        It may be a part of that set if the chain says anything else of it, or sums over another too.
        """
        name = plain_name(members)
        indexed = (
            use.atom for use in self.chain.uses if compact(index) in map(compact, subscripts(use.atom))
        )
        if not (
            self.is_document
            and name in _INDEX_SETS
            and any(stem(atom) in self.partitions for atom in indexed)
        ):
            return False
        scripts = [
            split(ungrouped(head.subs[0]), "RELATION")
            for head, _ in self.chain.heads
            if is_symbol(head, "Σ") and head.subs
        ]
        mentions = sum(atom.text == name for tree in self.chain.trees for atom in atoms_in(tree))
        if mentions != len(scripts) or any(plain_name(parts[-1]) != name for parts in scripts):
            return False
        if name in self.section.subsets:
            message = f"{name} is a subset, so it isn't clear whether this sum covers the whole partition"
            raise self.error(message, members, code="sum")
        self.abstract(f"{name} was read as the index set of the whole partition")
        return True

    def unnamed_binders(self, operator: Atom, body: Notation) -> list[Atom]:
        """With nothing under it, a sum runs over the values that its chain's first side doesn't have."""
        first, usage = Usage(self.chain.trees[:1]), Usage([body])
        inside = [use for use in usage.uses if use.role == "event" and not use.value]
        inside += (use for use in usage.uses if use.role == "value" and not is_capital(use.atom))
        names = {compact(use.atom).casefold(): use.atom for use in inside if not first.of(use.atom)}
        lowered = [
            item for use in usage.uses for script in subscripts(use.atom)[:1] for item in atoms_in(script)[:1]
        ]
        letters = {item.text: item for item in lowered if item.text in ("i", "j", "k", "t")}
        if not letters and operator.text == "∏":  # another letter counts if a subscript shifts it
            letters = {item.text: item for item in lowered if item.text in usage.indices}
        scripts = {atom.text for use in first.uses for script in use.atom.subs for atom in atoms_in(script)}
        indices = [item for text, item in letters.items() if text not in scripts]
        if self.is_document and len(indices) == 1 and (operator.text == "∏" or not names):
            return indices
        if not (self.is_document and names and operator.text == "Σ"):
            raise self.error("this sum doesn't say what it runs over", operator, "write sum_z", "sum")
        self.abstract("the sum doesn't say what it runs over")
        return list(names.values())

    def bound_symbol(self, binder: Binder, body: Usage, scope: Scope) -> Symbol | None:
        """The value that a summed name stands for, or None if it is an index."""
        name, spelling = binder.name, compact(binder.name)
        if not (body.trees or binder.owner or scope.aliases or spelling in self.context.indices):
            return self.apart_from_settings(name, self.reference(name, None, scope).symbol)
        outer = scope._replace(aliases={key: each for key, each in scope.aliases.items() if key != spelling})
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
            is_own = fold(spelling.rstrip("'*")) == fold(variables[0].rstrip("'*"))
            if is_own and len(variables) == 1:
                return Symbol(variables[0], "" if fold(spelling) == fold(variables[0]) else name.marks)
            further = (
                None
                if self.is_document
                else self.own_value(variables[0], self.key(replace(name, marks=""), outer), name)
            )
            return further or Symbol(variables[0], f"#{spelling}")
        if name.is_bare and len(name.text) == 1:
            counted = [
                use.atom
                for use in body.uses
                if spelling in map(compact, subscripts(use.atom) + list(use.atom.sups))
            ]
            if counted and (
                family := next((each for each in counted if stem(each) in self.partitions), None)
            ):
                if any(use.role == "number" and not use.atom.subs for use in body.of(name)):
                    raise self.error(
                        f"{spelling} counts the values here, and is not one of them", name, code="sum"
                    )
                taking = (use.atom for use in body.uses if use.value and ungrouped(use.value) is family)
                if (owner := next(taking, None)) and stem(owner) != stem(family):  # the q_t of q_t = S_j
                    return Symbol(self.reference(owner, None, outer).symbol.variable, f"#{spelling}")
                return Symbol(self.symbol(self.stem_of(family), "", family).variable, f"#{spelling}")
            is_value = any(use.role in ("event", "member") for use in body.of(name) if use.atom.is_bare)
            is_setting = any(
                self.is_raised_world(each, [name]) or self.names_a_treatment(name, each) for each in counted
            )
            is_setting = (
                is_setting if self.is_document else spelling not in "ijkmnt" or self.is_variable(spelling)
            )
            is_index = (
                (counted and not is_setting) or spelling in self.context.indices or spelling in body.indices
            )
            is_counter = spelling in COUNTERS and all(
                use.role == "number" for use in self.chain.of(name) if use.role != "bound"
            )
            is_index = is_index or (is_counter and bool(binder.upper and numeral_of(binder.upper)))
            if is_index and not is_value and not (self.find(spelling) and not self.names.is_open):
                return None
        if name.accents == ("tilde",) and not self.names.is_open and not self.find(spelling):
            return Symbol(self.symbol(name.text, "", name).variable, f"#{spelling}")
        if self.is_document and len(name.text) > 3 and not body.of(name) and body.of(name.text[:-1]):
            name = replace(name, text=name.text[:-1])  # a plural
        if self.is_document and spelling in ("i", "j") and not body.of(name):
            self.abstract(f"the sum over {spelling} may be over the values that its terms leave unindexed")
        found = self.reference(name, None, outer)
        if found.world:
            raise self.error("a sum over a potential outcome's values is not read", name, code="sum")
        return self.apart_from_settings(name, found.symbol)

    @staticmethod
    def binding(binder: Binder, symbol: Symbol, scope: Scope, body: Notation) -> Scope:
        """A capital is the bound value if it is written under the sum, or in a mean if no small letter is."""
        name, aliases = binder.name, scope.aliases
        is_held = is_capital(name) or (scope.in_mean and name.text not in _texts_in(body))
        if aliases or symbol.mark:
            spelling = compact(name)
            aliases = {key: each for key, each in aliases.items() if key != spelling}
            aliases |= {spelling: symbol} if symbol.mark.startswith("#") else {}
        return scope.binding(symbol, aliases, is_held)
