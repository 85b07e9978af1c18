"""How some formulas use their names: as events, under a mean, with a world, as an index."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from symcausal.base.allowance import charge
from symcausal.expr.names import FONT_MARKS
from symcausal.syntax.heads import HEADS, MEAN, MOMENTS, glued_head
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Not,
    Notation,
    Run,
    Signed,
    atoms_in,
    branches,
    descendants,
    factors,
    numeral_of,
    plain_name,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import accented, compact, scripted

Role = Literal["number", "mean", "event", "value", "member", "bound"]

BLOCK = "BLOCK"  # the kind of an atom that names a stretch of a family
UNIT_LETTERS = ("i", "j")
COMPLEMENT_MARKS = ("c", "C")


class Use(NamedTuple):
    atom: Atom
    role: Role
    term: int  # which probability, mean or independence it is in, counted from 1
    is_condition: bool = False
    argument: Bracket | None = None  # that follows it directly
    value: Notation | None = None  # that it is set equal to
    is_negated: bool = False
    is_opposite: bool = False  # after the sign of an independence
    is_alone: bool = False  # it is all that a mean is of


def stem(atom: Atom) -> str:
    """What `X_1`, `x` and `X(0)` have in common."""
    return (accented(atom) if atom.accents else atom.text).casefold()


def is_capital(atom: Atom) -> bool:
    return atom.text != atom.text.lower()


def is_greek(atom: Atom) -> bool:
    return "Α" <= atom.text[0] <= "ω" and len(atom.text.rstrip("0123456789")) == 1


def has_bar(bracket: Bracket) -> bool:
    first = split(bracket.body, "COLON")[:1]
    return any(isinstance(node, Infix) and node.kind == "BAR" and len(node.parts) == 2 for node in first)


def argument_after(run: Run, position: int) -> Bracket | None:
    """The bracket that directly follows a part."""
    following = run.parts[position + 1] if position + 1 < len(run.parts) else None
    is_argument = (
        isinstance(following, Bracket) and following.opener in ("(", "[", "{") and not run.signs[position + 1]
    )
    return following if isinstance(following, Bracket) and is_argument else None


def applied(node: Notation) -> tuple[Atom, Bracket | None] | None:
    """A name with the bracket that follows it, if that is all there is."""
    if isinstance(node, Atom):
        return (node, None) if node.kind in ("NAME", BLOCK) else None
    if isinstance(node, Run) and len(node.parts) == 2 and isinstance(head := node.parts[0], Atom):
        argument = argument_after(node, 0)
        return (head, argument) if argument and head.kind == "NAME" else None
    return None


def script_items(script: Notation) -> list[Notation]:
    """The parts of a script: `1i`, `i,t` and `it` each have two, and `obs` has one."""
    items: list[Notation] = []
    for item in split(ungrouped(script)):
        is_glued = (
            isinstance(item, Run) and not any(item.signs) and all(isinstance(p, Atom) for p in item.parts)
        )
        for part in factors(item) if is_glued else (item,):
            text = part.text if isinstance(part, Atom) and part.is_bare else ""
            is_pair = (
                len(text) == 2 and text.isalnum() and not text.isdigit() and set(text) & set(UNIT_LETTERS)
            )
            if isinstance(part, Atom) and is_pair and text not in ("in", "is", "hi", "pi"):
                kinds = ["NUMBER" if character.isdigit() else "NAME" for character in text]
                items.append(Atom(text[0], kinds[0], start=part.start, end=part.end))
                items.append(Atom(text[1], kinds[1], marks=part.marks, start=part.start, end=part.end))
            else:
                items.append(part)
    return items


def subscripts(atom: Atom) -> list[Notation]:
    return [item for script in atom.subs for item in script_items(script)]


def without_unit(items: Iterable[Notation], unit: str | None) -> list[Notation]:
    return [item for item in items if not unit or plain_name(item) != unit]


def name_key(atom: Atom, below: Iterable[Notation]) -> str:
    """The spelling of a constant, a function or a defined name, with these items as its subscript."""
    script = ",".join(map(compact, below))
    name = (
        accented(atom)
        + FONT_MARKS["script"] * (atom.font == "script")
        + (scripted("_", script) if script else "")
    )
    return name + "".join(scripted("^", compact(script)) for script in atom.sups) + atom.marks


def world_items(atom: Atom, argument: Bracket | None) -> list[Notation]:
    """What is raised or in brackets after a name, and so may say which world it is in."""
    scripts = [unbracketed(script) for script in atom.sups] + (
        [argument.body] if argument and argument.body else []
    )
    return [item for script in scripts for item in split(script)]


def binder_names(operator: Atom) -> list[Atom]:
    """The names under a sum, a product or an integral."""
    names = []
    for script in operator.subs:
        for item in split(split(split(ungrouped(script), "COLON")[0], "BAR")[0]) if atoms_in(script) else ():
            names += [part for part in factors(split(item, "RELATION")[0]) if isinstance(part, Atom)]
    return [name for name in names if name.kind == "NAME"]


def has_relation_or(trees: Iterable[Notation], test: Callable[[Atom], object]) -> bool:
    """Whether the trees hold a relation, or a name with a script or a mark that passes a test."""
    pending = list(trees)
    for node in pending:
        if type(node) is Atom:
            if node.subs or node.sups or node.marks:
                if test(node):
                    return True
                pending += node.subs + node.sups
        elif type(node) is Infix and node.kind == "RELATION":
            return True
        else:
            pending += branches(node)
    return False


class Usage:
    """The uses of names in some trees. Nothing is looked at until it is asked for."""

    def __init__(self, trees: Iterable[Notation] = (), parts: Iterable["Usage"] = ()) -> None:
        self.trees, self._parts = list(trees), list(parts)

    @cached_property
    def _survey(self) -> "_Survey":
        survey = _Survey()
        for tree in self.trees:
            survey.visit(tree, "number")
        for part in self._parts:
            other = part._survey
            survey.uses += [use._replace(term=use.term and use.term + survey.terms) for use in other.uses]
            survey.terms += other.terms
            survey.interventions += other.interventions
            survey.heads += other.heads
        return survey

    @property
    def uses(self) -> list[Use]:
        return self._survey.uses

    @property
    def interventions(self) -> list[Notation]:
        """All that stands in a `do`."""
        return self._survey.interventions

    @property
    def heads(self) -> list[tuple[Atom, Bracket | None]]:
        """Of the probabilities, densities, means and big operators."""
        return self._survey.heads

    @cached_property
    def has_marked_name(self) -> bool:
        """Whether a capital has a prime or a star, or anything is given a value. This needs no survey."""
        return any(part.has_marked_name for part in self._parts) or has_relation_or(
            self.trees, lambda atom: atom.marks and is_capital(atom)
        )

    @cached_property
    def by_stem(self) -> dict[str, list[Use]]:
        found = defaultdict(list)
        for use in self.uses:
            found[stem(use.atom)].append(use)
        return dict(found)

    def of(self, atom: Atom | str) -> list[Use]:
        uses = self.by_stem.get(atom.casefold() if isinstance(atom, str) else stem(atom), [])
        if len(uses) > 16:  # the caller looks at each
            charge(len(uses) / 16)
        return uses

    def _stems(self, test: Callable[[Use], object]) -> frozenset[str]:
        return frozenset(stem(use.atom) for use in self.uses if test(use))

    @cached_property
    def events(self) -> frozenset[str]:
        """The names that are events, or members of an independence."""
        return self._stems(lambda use: use.role in ("event", "member"))

    @cached_property
    def variables(self) -> frozenset[str]:
        """Those, and the names that are plainly random under a mean."""
        return self.events | self._stems(
            lambda use: (
                use.role == "mean"
                and (use.is_alone or (is_capital(use.atom) and not (use.argument or is_greek(use.atom))))
            )
        )

    @cached_property
    def owners(self) -> dict[str, set[str]]:
        """For each plain name after an equals sign, the stems that are set to it."""
        found: dict[str, set[str]] = {}
        for use in self.uses:
            if use.value and (name := plain_name(use.value)):
                found.setdefault(name, set()).add(stem(use.atom))
        return found

    @cached_property
    def with_zero(self) -> frozenset[str]:
        """The names that are set to 0, or are in a set that starts with it."""
        sets = (tree.parts for tree in self.trees if isinstance(tree, Infix) and tree.signs == ("in",))
        listed = (name for name, values in sets if atoms_in(values)[:1] and atoms_in(values)[0].text == "0")
        return self._stems(lambda use: use.value and numeral_of(use.value) == "0").union(
            stem(name) for name in listed if isinstance(name, Atom)
        )

    @cached_property
    def outside(self) -> frozenset[str]:
        """The spellings that stand as numbers outside every mean."""
        return frozenset(use.atom.text for use in self.uses if use.role == "number")

    @cached_property
    def noise(self) -> frozenset[str]:
        """The letters that end a sum as an error term does."""
        ends = (tree.parts[-1] for tree in self.trees if isinstance(tree, Signed) and tree.signs[-1] == "+")
        return frozenset(end.text for end in ends if isinstance(end, Atom)) & frozenset("εϵueηνvξ")

    @cached_property
    def bound(self) -> frozenset[str]:
        return frozenset(use.atom.text for use in self.uses if use.role == "bound")

    @cached_property
    def indices(self) -> frozenset[str]:
        """The letters that a subscript does arithmetic with, or that end a range."""
        scripts = (item for use in self.uses for item in subscripts(use.atom))
        counted = (item for item in scripts if isinstance(item, Signed) or len(split(item, "COLON")) > 1)
        return frozenset(atom.text for item in counted for atom in atoms_in(item) if atom.kind == "NAME")

    @cached_property
    def outcomes(self) -> frozenset[str]:
        """The names that are written like `Y(1)`, `Y^0`, `Y^{a=1}` or `Y_{1i}`, wherever they stand."""

        def has_world(use: Use) -> bool:
            items, below = (
                world_items(use.atom, use.argument),
                [compact(item) for item in subscripts(use.atom)],
            )
            if use.role in ("value", "bound") or (
                use.role == "number" and not (below and is_capital(use.atom))
            ):
                return False
            if any(isinstance(item, Infix) and item.signs == ("=",) for item in items):
                return is_capital(use.atom) and use.atom.text != "I"
            if items and all(numeral_of(item) in ("0", "1") for item in items):
                return is_capital(use.atom) or (use.argument is not None and use.atom.text in "ydmz")
            return len(below) == 2 and below[0] in ("0", "1") and below[1] in UNIT_LETTERS

        def is_counted(name: str) -> bool:
            """`X^{(1)}` beside `X^{(2)}` is a sample."""
            sups = (ungrouped(script) for use in self.of(name) for script in use.atom.sups)
            if any(isinstance(each, Bracket) and compact(each) in ("(2)", "(i)", "(n)") for each in sups):
                return True
            below = {compact(item) for use in self.of(name) for item in subscripts(use.atom)[:1]}
            return "0" not in below and not any(world_items(use.atom, use.argument) for use in self.of(name))

        return frozenset(name for name in self._stems(has_world) if not is_counted(name))

    @cached_property
    def unit(self) -> str | None:
        """The index of `Y_i(1)` or `E[Y_i|D_i=1]`, which names a unit and is no part of a variable's name."""
        counts: Counter[str] = Counter()
        means = {use.term for use in self.uses if use.role == "mean"}
        for use in self.uses:
            items = (
                world_items(use.atom, use.argument) if use.role != "number" and is_capital(use.atom) else []
            )
            has_world = bool(items) and compact(items[0]) not in ("c", "C", "2")
            if stem(use.atom) in self.outcomes or has_world or (use.is_condition and use.term in means):
                counts.update(item for item in map(plain_name, subscripts(use.atom)) if item in UNIT_LETTERS)
        return counts.most_common(1)[0][0] if counts else None

    @cached_property
    def alternatives(self) -> dict[str, str]:
        """The events that a law of total probability adds over, as in `P(e|ill) P(ill) + P(e|fit) P(fit)`.

        They are the values of one variable, which is named after them.
        """
        found: dict[str, str] = {}
        for node in (node for tree in self.trees for node in descendants(tree) if isinstance(node, Signed)):
            if len(node.parts) > 1 and "-" not in node.signs:
                terms = [Usage([part]).uses for part in node.parts]
                counts = [Counter(compact(use.atom) for use in uses if use.role == "event") for uses in terms]
                shared = set.intersection(*map(set, counts))
                names = [name for count in counts for name in count if name not in shared]
                bare = {compact(use.atom) for uses in terms for use in uses if _is_alternative(use)}
                is_weighted = all(len(count) == len(shared) + 1 for count in counts) and all(
                    count[name] > 1 and name in bare for count, name in zip(counts, names, strict=False)
                )
                is_one_each = bool(shared) and all(len(count) == len(shared) + 1 for count in counts)
                if (
                    (is_weighted or (is_one_each and self._are_apart(names)))
                    and len(set(names)) == len(names)
                    and len({name.rstrip("'") for name in names}) > 1
                ):
                    variable = next((found[name] for name in names if name in found), "/".join(names))
                    found |= dict.fromkeys(names, variable)
        return found

    def _are_apart(self, names: list[str]) -> bool:
        """Whether events like `B_1` and `B_2` are numbered alike, and no term has two of them or a value."""
        uses = [use for use in self.of(names[0].partition("_")[0]) if compact(use.atom) in names]
        is_plain = all(
            is_capital(use.atom) and use.atom.subs and not (use.value or use.is_negated) for use in uses
        )
        is_family = {compact(use.atom) for use in uses} == set(names)
        return is_plain and is_family and len({use.term for use in uses}) == len(uses)

    @cached_property
    def negated(self) -> frozenset[str]:
        """The spellings of the events that are written with a complement somewhere."""
        return frozenset(use.atom.text for use in self.uses if use.is_negated)


class _Survey:
    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.interventions: list[Notation] = []
        self.heads: list[tuple[Atom, Bracket | None]] = []
        self.terms = 0
        self._term, self._is_condition = 0, False

    def add(
        self, atom: Atom, role: Role, argument: Bracket | None = None, value: Notation | None = None
    ) -> None:
        if atom.kind == "NAME":
            is_negated = (
                bool(atom.sups)
                and role == "event"
                and any(compact(script) in COMPLEMENT_MARKS for script in atom.sups)
            )
            self.uses.append(Use(atom, role, self._term, self._is_condition, argument, value, is_negated))
            if not (atom.subs or atom.sups or argument):
                return
        if atom.kind == "SYMBOL" or (
            atom.font == "operator" and atom.subs and atom.text not in ("log", "ln")
        ):
            self.heads.append((atom, None))
            self.uses += (Use(name, "bound", self._term) for name in binder_names(atom))
        for item in (
            (*subscripts(atom), *world_items(atom, argument)) if role in ("mean", "event", "member") else ()
        ):
            nested = applied(item)
            if nested and is_capital(nested[0]) and (nested[1] or not nested[0].is_bare):
                self.add(nested[0], role, nested[1])  # as in Y_{x,M_{x'}}

    def visit(self, node: Notation, role: Role) -> None:
        match node:
            case Atom():
                is_exponential = node.text == "e" and len(node.sups) == 1 and not node.subs
                if is_exponential and role in ("mean", "number") and not numeral_of(node.sups[0]):
                    self.visit(node.sups[0], role)
                else:
                    self.add(node, role)
            case Run():
                self.run(node, role)
            case Infix() if node.kind == "COMMA":
                for part in node.parts:
                    self.visit(part, role)
            case Infix("BAR", _, (Infix("PERP"), _)) | Infix("PERP") if role != "member":
                self.term(node, "member")
            case Infix("PERP", _, (first, second)):
                self.visit(first, role)
                count = len(self.uses)
                self.visit(second, role)
                self.uses[count:] = [use._replace(is_opposite=True) for use in self.uses[count:]]
            case Infix("RELATION", ("=",), (left, right)) if role in ("event", "member") and (
                name := applied(left)
            ):
                self.add(name[0], role, name[1], right)
                self.visit(right, "value")
            case Infix("RELATION", _, parts) if role in ("event", "member"):
                for part in parts:  # in `X > k` only the first name is surely random
                    is_variable = part is parts[len(parts) // 3] or any(map(is_capital, atoms_in(part)[:1]))
                    self.visit(part, role if is_variable else "value")
            case Not(body) | Signed(("-",), (body,)) if role == "event" and isinstance(body, Atom):
                self.uses.append(Use(body, role, self._term, self._is_condition, is_negated=True))
            case Signed(_, (*_, Atom("…"), last)) if role == "number":
                for part in node.parts:
                    self.visit(part, role)
                events = [use.atom for use in Usage([last]).uses if use.role == "event"]
                letters = [item for atom in events for item in subscripts(atom) if isinstance(item, Atom)]
                if len(set(map(stem, events))) > 1:  # the dots of total probability, which sum over an index
                    self.uses += (Use(letter, "bound", self._term) for letter in letters[:1])
            case Decorated(base, "into" | "out"):
                self.visit(base, role)
            case _:
                for branch in branches(node):
                    self.visit(branch, role)

    def run(self, run: Run, role: Role) -> None:
        for part, argument in _with_arguments(run):
            head = part.text if isinstance(part, Atom) else ""
            head = glued_head(head) or head if argument and len(head) > 1 else head
            if not isinstance(part, Atom) or (argument is None and head not in MEAN):
                self.visit(part, role)
            elif argument is None or argument.body is None:
                self.heads.append((part, None))
            elif head == "do":
                self.interventions += split(argument.body)
                self.visit(argument.body, "event")
            elif head in HEADS or has_bar(argument):
                self.heads.append((part, argument))
                is_mean = head in MOMENTS
                self.term(argument.body, "mean" if is_mean else "event")
            elif head == "1" and isinstance(argument.body, Infix):
                self.visit(argument, "event")
            elif part.kind != "NAME":
                self.add(part, role)
                self.visit(argument, role)
            else:
                self.add(part, role, argument)
                is_indicator = isinstance(argument.body, Infix) and argument.body.kind == "RELATION"
                is_world = role != "number" and all(_is_setting(item) for item in split(argument.body))
                self.visit(
                    argument, "event" if is_indicator and head == "I" else "value" if is_world else role
                )

    def term(self, body: Notation, role: Role) -> None:
        outer = self._term, self._is_condition
        self.terms += 1
        self._term, count = self.terms, len(self.uses)
        for clause, part in enumerate(split(body, "COLON")):
            for position, piece in enumerate(split(part, "BAR")):
                self._is_condition = bool(clause or position)
                self.visit(piece, "event" if self._is_condition and role == "mean" else role)
                for at in range(count, len(self.uses)) if role == "mean" and not self._is_condition else ():
                    if self.uses[at].atom in split(piece):
                        self.uses[at] = self.uses[at]._replace(is_alone=True)
        self._term, self._is_condition = outer


def _is_alternative(use: Use) -> bool:
    return use.is_condition and not (
        use.value or use.argument or use.is_negated or use.atom.accents or use.atom.sups
    )


def _is_setting(item: Notation) -> bool:
    return not isinstance(item, Signed | Run) and not any(map(is_capital, atoms_in(item)))


def _with_arguments(run: Run) -> Iterator[tuple[Notation, Bracket | None]]:
    position = 0
    while position < len(run.parts):
        part = run.parts[position]
        following = run.parts[position + 1] if position + 1 < len(run.parts) else None
        argument = argument_after(run, position) if isinstance(part, Atom) else None
        if (
            isinstance(part, Atom)
            and isinstance(following, Decorated)
            and isinstance(following.base, Bracket)
        ):
            argument = following.base if following.base.opener and not run.signs[position + 1] else None
        yield part, argument
        position += 1 + (argument is not None)
