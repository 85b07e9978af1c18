"""Statements that aren't relations between numbers: independencies, a variable's values, and arrows."""

from collections.abc import Iterable
from itertools import pairwise

from symcausal.elaborate.context import Scope, Signature
from symcausal.elaborate.expressions import ExpressionReader
from symcausal.elaborate.survey.atoms import applied, is_capital, stem
from symcausal.elaborate.survey.usage import BERNOULLI
from symcausal.expr.assumptions import Arrows, Assumption, Relation, Values
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Constant,
    Event,
    Expectation,
    Independence,
    Outcome,
    Prob,
    Quantity,
    addition,
    product,
    variables_of,
)
from symcausal.expr.worlds import parts, potential
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Notation,
    atoms_in,
    is_symbol,
    split,
    unbracketed,
)
from symcausal.syntax.rows import ARROWS
from symcausal.syntax.spelling import compact, text_of

_EXAMPLE = "write it like X _||_ Y | Z, W"


def signatures_in(claims: Iterable[Independence]) -> list[Signature]:
    members = (parts(member) for claim in claims for member in claim.members)
    return [(variable, variables_of(world)) for variable, world, _ in members if world]


class StatementReader(ExpressionReader):
    def independence(self, tree: Notation, scope: Scope) -> tuple[Independence, bool]:
        """The independence that a statement speaks of, and whether it is affirmed or denied."""
        cuts: dict[str, list[str]] = {"into": [], "out": []}
        whole, node = tree, unbracketed(tree)
        while isinstance(node, Decorated) and node.sign in cuts and node.script:
            cuts[node.sign][:0] = self.members_of(node.script, scope, False)
            node = unbracketed(node.base)
        relation, *conditions = split(node, "BAR")
        relation = unbracketed(relation)
        if (
            not (isinstance(relation, Infix) and relation.kind == "PERP")
            or len(relation.parts) + len(conditions) > 3
        ):
            raise self.error("this is no independence of two sets, given a third", whole, _EXAMPLE, "syntax")
        if len(relation.parts) != 2 or any(
            isinstance(condition, Bracket) and not (condition.body or condition.opener)
            for condition in conditions
        ):
            raise self.error("the independence ends too soon, or has three sets", whole, _EXAMPLE, "syntax")
        sets: list[dict[str, None]] = [{}, {}, {}]
        for members, group in zip(sets, [*relation.parts, *conditions], strict=False):
            for name in self.members_of(group, scope, members is sets[2], cuts["into"]):
                if any(name in other for other in sets if other is not members):
                    raise self.error(
                        f"the sets overlap: {name} is in two of them",
                        group,
                        "a variable has one role in an independence",
                    )
                members[name] = None
        claim = Independence(
            tuple(sets[0]), tuple(sets[1]), tuple(sets[2]), tuple(cuts["into"]), tuple(cuts["out"])
        )
        if not (claim.x and claim.y):
            raise self.error("an independence is between two sets that aren't empty", whole, _EXAMPLE)
        if (claim.cut_into or claim.cut_out_of) and not claim.is_plain:
            raise self.error("a statement about a cut graph names plain variables", whole)
        return claim, relation.signs == ("_||_",)

    def members_of(
        self, group: Notation, scope: Scope, is_condition: bool, cut: list[str] | None = None
    ) -> list[str]:
        found = []
        for item in self.listed(
            [item for item in split(unbracketed(group)) if not is_symbol(item, "∅")], scope
        ):
            name, *value = split(item, "RELATION")
            head = applied(name)
            if isinstance(item, Bracket):
                found += self.members_of(item, scope, is_condition)
            elif isinstance(item, Infix) and item.kind in ("AND", "OR"):
                advice = "separate variables with commas, or give the event a name of its own"
                raise self.error(
                    f"{text_of(item)} is one event, not a set of variables", item, advice, "event"
                )
            elif not head or (isinstance(item, Infix) and item.signs != ("=",)):
                raise self.error(f"'{text_of(item)[:40]}' is no variable", item, _EXAMPLE, "syntax")
            elif head[0].text == "do" and head[1]:
                raise self.error(
                    "do(...) doesn't say which graph is meant",
                    item,
                    "write in G_{overline{X}}",
                    "which-graph",
                )
            elif value and not is_condition:
                raise self.error("only a condition can have a fixed value", item)
            elif value:
                event = self.assignment(*head, value[0], scope)
                found.append(potential(event.variable, event.world, event.value))
            elif head[1] is not None and not self.is_world(head[0], head[1]) and self.is_document:
                found.append(self.names.variable(self.score_name(head[0], head[1])))
            else:
                symbol, world, _ = self.reference(*head, scope)
                if symbol.mark:
                    raise self.error(f"{text_of(head[0])} is a value, not a variable", head[0])
                found.append(potential(symbol.variable, world))
        return found

    def value_sets(self, tree: Notation, scope: Scope) -> list[Values]:
        """What `X ∈ {0, 1}` or `X, Y ∈ {a, b}` says."""
        *others, last = split(tree)
        if not (isinstance(last, Infix) and last.signs == ("in",)):
            return []
        members, found = self.members(last.parts[1]), []
        for name in (applied(item) for item in self.listed([*others, last.parts[0]], scope)):
            if (
                name
                and len(members) > 1
                and (is_capital(name[0]) or name[0].text.casefold() in self.section.variables)
            ):
                variable = self.reference(*name, scope).symbol.variable
                values = tuple(
                    own
                    for member in members
                    if isinstance(own := self.value(variable, member, scope), Constant)
                )
                found += [Values(variable, values)] if len(set(values)) == len(members) else []
        return found

    def distribution(self, tree: Notation, scope: Scope) -> list[Assumption]:
        """The moments that `X ~ N(0, 1)` or `X ~ Bernoulli(p)` gives, where its parameters are constants."""
        if not (isinstance(tree, Infix) and tree.signs == ("sim",)):
            return []
        name, law = applied(tree.parts[0]), applied(tree.parts[1])
        if not (name and law and law[1] and stem(name[0]) in self.document.variables):
            return []
        items, atoms = split(law[1].body), atoms_in(law[1])
        if name[1] or any(is_capital(atom) or stem(atom) in self.document.variables for atom in atoms):
            return []
        symbol, world, _ = self.reference(name[0], None, scope)
        random = Quantity(Outcome(symbol.variable, world))
        mean, values = Expectation(random), [self.expression(item, scope) for item in items]
        if law[0].text in BERNOULLI and len(values) == 1 and not world:
            true = Prob((Event(symbol.variable, BINARY[1]),))
            return [Values(symbol.variable, BINARY), Relation(true, "=", values[0])]
        if law[0].text not in ("N", "Normal") or len(values) != 2:
            return []
        # The second parameter may be a deviation or a variance, unless it is 1 or a square.
        is_variance = values[1] == ONE or compact(items[1]).endswith("^2")
        square = addition([values[1], *([product(values[:1] * 2)] if values[0] != ZERO else [])])
        moments = [(mean, values[0]), *[(Expectation(product([random, random])), square)] * is_variance]
        return [Relation(left, "=", right) for left, right in moments]

    def arrows(self, tree: Notation, scope: Scope) -> Arrows | None:
        """The edges of `A -> B <- C`."""
        if not (isinstance(tree, Infix) and tree.kind == "RELATION" and set(tree.signs) <= ARROWS):
            return None
        names = [
            part
            for part in tree.parts
            if isinstance(part, Atom) and part.kind == "NAME" and part.font not in ("script", "double")
        ]
        if len(names) < len(tree.parts) or not any(
            atom.text.casefold() in self.document.variables for atom in names
        ):
            return None
        variables = [self.reference(atom, None, scope).symbol.variable for atom in names]
        edges = [
            (sign, pair[:: -1 if sign == "<-" else 1])
            for sign, pair in zip(tree.signs, pairwise(variables), strict=True)
        ]
        if len(set(variables)) < len(variables):
            return None
        directed = tuple((a, b) for sign, (a, b) in edges if sign != "<->")
        return Arrows(directed, tuple((a, b) for sign, (a, b) in edges if sign == "<->"))
