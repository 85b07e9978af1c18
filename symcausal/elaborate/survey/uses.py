"""One pass over some trees, which lists each use of a name."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from symcausal.elaborate.survey.atoms import (
    COMPLEMENT_MARKS,
    applied,
    argument_after,
    binder_names,
    has_bar,
    is_capital,
    places_between,
    stem,
    subscripts,
    world_items,
)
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
    numeral_of,
    split,
)
from symcausal.syntax.spelling import compact

Role = Literal["number", "mean", "event", "value", "member", "bound"]


class Use(NamedTuple):
    atom: Atom
    role: Role
    term: Notation | None  # the inside of the probability, mean or independence that it is in
    is_condition: bool = False
    argument: Bracket | None = None  # that follows it directly
    value: Notation | None = None  # that it is set equal to
    is_negated: bool = False
    is_opposite: bool = False  # after the sign of an independence
    is_alone: bool = False  # it is all that a mean is of
    is_between: bool = False  # a plain event with space and another part on each side, as the U of `A U B`


class Survey:
    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.interventions: list[Notation] = []
        self.heads: list[tuple[Atom, Bracket | None]] = []
        self.additions: list[Signed] = []
        self._term: Notation | None = None
        self._is_condition = False

    def extend(self, other: "Survey") -> None:
        self.uses += other.uses
        self.interventions += other.interventions
        self.heads += other.heads
        self.additions += other.additions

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
        if type(node) is Signed:
            self.additions.append(node)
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
                for part in node.parts[:-1]:
                    self.visit(part, role)
                count = len(self.uses)
                self.visit(last, role)
                events = [use.atom for use in self.uses[count:] if use.role == "event"]
                letters = [item for atom in events for item in subscripts(atom) if isinstance(item, Atom)]
                if len(letters) > 1:  # a mean that is weighted by its condition
                    events += (use.atom for use in self.uses[count:] if use.role == "mean")
                if len(set(map(stem, events))) > 1:  # the dots of total probability, which sum over an index
                    self.uses += (Use(letter, "bound", self._term) for letter in letters[:1])
            case Decorated(base, "into" | "out"):
                self.visit(base, role)
            case _:
                for branch in branches(node):
                    self.visit(branch, role)

    def run(self, run: Run, role: Role) -> None:
        count = len(self.uses)
        self.factors(run, role)
        if role == "event" and (between := [run.parts[at] for at in places_between(run)]):
            self.uses[count:] = [
                use._replace(is_between=True) if use.atom in between else use for use in self.uses[count:]
            ]

    def factors(self, run: Run, role: Role) -> None:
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
                self.extend(_term_survey(argument, argument.body, "mean" if head in MOMENTS else "event"))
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
        self._term, count = body, len(self.uses)
        for clause, part in enumerate(split(body, "COLON")):
            for position, piece in enumerate(split(part, "BAR")):
                self._is_condition = bool(clause or position)
                self.visit(piece, "event" if self._is_condition and role == "mean" else role)
                for at in range(count, len(self.uses)) if role == "mean" and not self._is_condition else ():
                    if self.uses[at].atom in split(piece):
                        self.uses[at] = self.uses[at]._replace(is_alone=True)
        self._term, self._is_condition = outer


def _term_survey(argument: Bracket, body: Notation, role: Role) -> Survey:
    """It is kept, since a term is asked about with its section, its chain and each sum around it."""
    if argument.survey is None or argument.survey[0] != role:
        argument.survey = role, Survey()
        argument.survey[1].term(body, role)
    found: Survey = argument.survey[1]
    return found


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
