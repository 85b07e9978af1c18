"""Independence statements: `X _||_ Y | Z, W`."""

import re
from typing import cast

from lark import Token

from symcausal.errors import InputError
from symcausal.expr.names import Names
from symcausal.expr.nodes import Independence
from symcausal.read.latex import plain_spelling
from symcausal.read.parsing import Node, parse, place_of, unquoted
from symcausal.read.source import Excerpt

SIGN = re.compile(r"_\|\|?_|[⊥⫫⟂]|\\(perp|bot|indep|independent|Perp|upmodels)(?![a-zA-Z])")


def read_independence(text: Excerpt, names: Names) -> Independence:
    """A statement that some variables are independent, in the graph as it is."""
    claim, affirmed = read_claim(text, names)
    if not affirmed:
        raise InputError("a dependence can't be used here", text.place(), "state an independence")
    if claim.cut_into or claim.cut_out_of:
        raise InputError("a statement about a cut graph can't be used here", text.place())
    return claim


def read_claim(text: Excerpt, names: Names) -> tuple[Independence, bool]:
    """The independence that a statement speaks of, and whether it is affirmed or denied."""
    text = plain_spelling(text)
    statement = parse("independence", "statement", text, "independence", "write it like X _||_ Y | Z, W")
    relation, *cut = cast(list[Node], statement.children)
    first, sign, second, *given = relation.children

    def variable(token: Token) -> str:
        try:
            return names.variable(unquoted(token))
        except InputError as error:
            raise error.at(place_of(token, text)) from None

    sets: list[dict[str, None]] = [{}, {}, {}]
    for own, group in zip(sets, cast(list[Node], [first, second, *given]), strict=False):
        for token in cast(list[Token], group.children):
            name = variable(token)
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
    return claim, cast(Token, sign).type == "INDEPENDENT"
