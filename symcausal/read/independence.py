"""Independence statements: `X _||_ Y | Z, W`."""

import re
from collections.abc import Iterable
from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse, place_of, unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Event, Independence, Symbol, variables_of
from symcausal.expr.worlds import in_order, is_nested, parts, potential
from symcausal.read.events import EventReader, Scope, split_marks
from symcausal.read.latex import plain_spelling
from symcausal.read.notation import standard_spelling
from symcausal.read.treatments import Nearby, Signature, Treatments

SIGN = re.compile(r"_\|\|?_|[⊥⫫⟂]|\\(perp|bot|indep|independent|Perp|upmodels)(?![a-zA-Z])")
_CUT = re.compile(r"\sin\s+G|(?<!\|)_\{?\s*G(?![^\W_])(?!\s*[=,])|once the arrows")


def read_independence(text: Excerpt, names: Names, treatments: Treatments | None = None) -> Independence:
    """A statement that some variables are independent, in the graph as it is."""
    claim, affirmed = read_claim(text, names, treatments)
    if not affirmed:
        raise InputError("a dependence can't be used here", text.place(), "state an independence")
    if claim.cut_into or claim.cut_out_of:
        raise InputError("a statement about a cut graph can't be used here", text.place())
    if any(is_nested([Event(name, Symbol(name), world)]) for name, world, _ in map(parts, claim.members)):
        advice = "state it for each value, as in Y_{a,m} _||_ M_{a'}"
        raise InputError("an assumption can't have a nested counterfactual", text.place(), advice)
    if any(_can_coincide(first, second) for first in claim.x for second in claim.y):
        advice = "an assumption holds at all values, equal ones too; write the values, as in Y(0) _||_ Y(1)"
        raise InputError("this would make a potential outcome independent of itself", text.place(), advice)
    if names.is_open:  # a graph's names are shared between problems
        names.signatures += signatures_in([claim])
    return claim


def _can_coincide(first: str, second: str) -> bool:
    (name, world, _), (other, other_world, _) = parts(first), parts(second)
    if name != other or sorted(variables_of(world)) != sorted(variables_of(other_world)):
        return False
    pairs = ((a.value, b.value) for a, b in zip(in_order(world), in_order(other_world), strict=True))
    return all(a == b or isinstance(a, Symbol) or isinstance(b, Symbol) for a, b in pairs)


def signatures_in(claims: Iterable[Independence]) -> list[Signature]:
    members = (parts(member) for claim in claims for member in claim.members)
    return [(variable, variables_of(world)) for variable, world, _ in members if world]


def _in_standard_spelling(text: Excerpt, treatments: Treatments) -> Excerpt:
    """In `Y(1) _||_ A | L` the treatment is what the one outcome is independent of."""
    cut = _CUT.search(text.text)
    relation, nearby = text.part(0, cut.start() if cut else None), Nearby(text)
    # The sign's own underscores and bars are no subscript and no condition.
    signs = [at for sign in re.finditer(r"_\|\|?_", relation.text) for at in range(*sign.span())]
    relation = relation.rewritten(("⊥" if at in signs else own, at) for at, own in enumerate(relation.text))
    sets = re.sub(r"_\{?[ij]\b\}?", "", relation.text.split("|")[0])
    outcomes = set(re.findall(r"([^\W_]+)(?:\(|\^|_\{?[01]\b)", sets))
    hints = re.findall(r"\b[A-Z]\w*\b(?![(^])", sets) if len(outcomes) == 1 else []
    relation = standard_spelling(relation, treatments, nearby, hints=hints)
    return relation.joined(text.part(cut.start())) if cut else relation


def read_claim(
    text: Excerpt, names: Names, treatments: Treatments | None = None
) -> tuple[Independence, bool]:
    """The independence that a statement speaks of, and whether it is affirmed or denied."""
    text = _in_standard_spelling(plain_spelling(text), treatments or Treatments(names))
    statement = parse("independence", "statement", text, "independence", "write it like X _||_ Y | Z, W")
    relation, *cut = cast(list[Node], statement.children)
    first, sign, second, *given = relation.children

    def variable(token: Token) -> str:
        try:
            return names.variable(unquoted(token))
        except InputError as error:
            raise error.at(place_of(token, text)) from None

    reader = EventReader(names, Domains())
    reader.text = text

    def member(part: Token | Node, is_condition: bool) -> tuple[str, Token]:
        token = part if isinstance(part, Token) else cast(Token, part.children[0])
        if split_marks(token)[1]:
            raise InputError(f"{token} is a value, not a variable", place_of(token, text))
        if isinstance(part, Token):
            return variable(token), token
        event = reader.event(part, Scope())
        if part.data == "assignment" and not is_condition:
            raise InputError("only a condition can have a fixed value", place_of(token, text))
        return potential(
            event.variable, event.world, event.value if part.data == "assignment" else None
        ), token

    sets: list[dict[str, None]] = [{}, {}, {}]
    for own, group in zip(sets, cast(list[Node], [first, second, *given]), strict=False):
        for part in group.children:
            name, token = member(part, own is sets[2])
            if any(name in other for other in sets if other is not own):
                message = f"the sets overlap: {name} is in two of them"
                raise InputError(message, place_of(token, text), "a variable has one role in an independence")
            own[name] = None
    into: list[str] = []
    out_of: list[str] = []
    for removal in cast(list[Node], cut[0].children if cut else []):
        line, *tokens = cast(list[Token], removal.children)
        (into if line in ("overline", "into") else out_of).extend(map(variable, tokens))
    claim = Independence(tuple(sets[0]), tuple(sets[1]), tuple(sets[2]), tuple(into), tuple(out_of))
    if (into or out_of) and not claim.is_plain:
        raise InputError("a statement about a cut graph names plain variables", text.place())
    return claim, cast(Token, sign).type == "INDEPENDENT"
