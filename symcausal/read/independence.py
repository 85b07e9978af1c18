"""Independence statements in symbols or in plain words: `X _||_ Y | Z`, "X is independent of Y given Z"."""

import re
from collections.abc import Callable, Iterator

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, excerpt
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.context import ChainFacts, Context, Scope
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.atoms import applied
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.names import Names
from symcausal.expr.nodes import Event, Independence, Symbol, variables_of
from symcausal.expr.worlds import in_order, is_nested, parts
from symcausal.syntax.derivations import Side
from symcausal.syntax.heads import has_independence
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.notation import Atom, Bracket, Infix, Notation, run_of, split, unbracketed
from symcausal.syntax.parser import parse
from symcausal.syntax.spelling import compact

_MEMBER = r"(?:\$[^$\n]{1,60}\$|\\\(.{1,60}?\\\)|\b\w{1,40}\b)"
_AND = r",? and |, ?"
_SET = rf"({_MEMBER}(?:(?:{_AND}){_MEMBER}){{0,20}})"
_SEPARATED = r"(not )?(?:(?:conditionally |marginally |statistically )?independent|d-separated)"
_GIVEN = "given|conditional(?:ly)? on|conditioned on|conditioning on"
_CONDITION = re.compile(rf",?\s*(?:{_GIVEN})\s+{_SET}")
_IN_WORDS = re.compile(
    rf"(?:\b(?i:{_GIVEN}) {_SET}, (?:then )?)?"
    rf"(?:({_MEMBER}) and ({_MEMBER}) are {_SEPARATED}|({_MEMBER}) (?:is )?{_SEPARATED} (?:of|from) {_SET})"
    rf"(?:,? (?:{_GIVEN}|by) {_SET})?(?=\s*(?:[.;:),]|$))".replace(" ", r"\s+")
)
_MEMBERS = re.compile(rf"{_AND}|({_MEMBER})")


def is_independence(text: str) -> bool:
    try:
        return has_independence(lex_text(excerpt(text)))
    except InputError:
        return False


def in_words(text: Excerpt, is_variable: Callable[[str], bool]) -> Iterator[tuple[int, int, Excerpt]]:
    """Where the text says that variables are independent, each time with that statement in symbols."""
    for found in (
        _IN_WORDS.finditer(text.text) if "ndependent" in text.text or "separated" in text.text else ()
    ):
        sets = [_members(text, found, group) for group in (2, 3, 5, 7) if found[group]]
        given = [member for group in (1, 8) if found[group] for member in _members(text, found, group)]
        if not given and "conditionally" in found[0]:
            continue  # only the prose says on what
        sets += [given] if given else []
        if all(member[0][0] in "$\\" or is_variable(member[0]) for members in sets for member in members):
            signs = ["", " not _||_ " if found[4] or found[6] else " _||_ ", " | "]
            pieces = [
                (("," if at else sign) + member[0], member.start())
                for sign, members in zip(signs, sets, strict=False)
                for at, member in enumerate(members)
            ]
            yield found.start(), found.end(), text.rewritten(pieces)


def _members(text: Excerpt, found: re.Match[str], group: int) -> list[re.Match[str]]:
    return [member for member in _MEMBERS.finditer(text.text, *found.span(group)) if member[1]]


def condition_after(text: Excerpt) -> Excerpt | None:
    """The `| Z` of "given Z", where the text starts so."""
    found = _CONDITION.match(text.text)
    members = enumerate(_members(text, found, 1)) if found else ()
    pieces = [(("," if at else " | ") + member[0], member.start()) for at, member in members]
    return text.rewritten(pieces) if pieces else None


def as_symbols(text: Excerpt, names: Names) -> Excerpt | None:
    """A line that says in words what an independence statement does, as that statement."""
    found = in_words(text, lambda word: may_be_variable(word, names))
    return next((each for start, end, each in found if not start and not text.text[end:].strip(" .")), None)


def may_be_variable(word: str, names: Names) -> bool:
    is_letter = names.is_open and word[0].isupper() and not word[1:].strip("0123456789")
    return bool(is_letter or names.has_twin(word) or names.find(word))


def written_claim(text: Excerpt) -> Written:
    return Written(parse(lex_text(text), text.source), text.source)


def claim_of(written: Written, context: Context) -> tuple[Independence, bool]:
    """The independence that a statement speaks of, and whether it is affirmed or denied."""
    known, usage = ChainFacts(), Usage([written.tree])
    for _ in range(2):
        reader = StatementReader(context, usage, known, {})
        reader.source = written.source
        found, known = reader.independence(written.tree, Scope()), reader.found
        if not known.matter:
            break
    return found


def as_equation(written: Written, context: Context) -> list[Side] | None:
    """`T _||_ C | e(C)` as `P(T,C|e(C)) = P(T|e(C)) P(C|e(C))`, if a member is a function of variables."""
    relation, *given = split(unbracketed(written.tree), "BAR")
    if not (
        isinstance(relation, Infix) and relation.kind == "PERP" and len(relation.parts) + len(given) <= 3
    ):
        return None
    sets = [split(unbracketed(part)) for part in (*relation.parts, *given)]
    heads = (found[0] for members in sets for item in members if (found := applied(item)) and found[1])
    if not any(
        head.text in context.functions or f"{compact(head)}()" in context.definitions for head in heads
    ):
        return None
    start, end = written.tree.start, written.tree.end

    def term(*members: Notation) -> tuple[Notation, Notation]:
        events, *conditions = (
            Infix("COMMA", (",",) * (len(part) - 1), part) for part in (members, *sets[2:])
        )
        body = Infix("BAR", ("|",), (events, *conditions)) if conditions else events
        return Atom("P", start=start, end=end), Bracket("(", body, start=start, end=end)

    trees = run_of(term(*sets[0], *sets[1])), run_of((*term(*sets[0]), *term(*sets[1])))
    signs = "", "=" if relation.signs == ("_||_",) else "!="
    return [Side(sign, [], written.source, start, tree=tree) for sign, tree in zip(signs, trees, strict=True)]


def read_claim(text: Excerpt, names: Names) -> tuple[Independence, bool]:
    return claim_of(written_claim(as_symbols(text, names) or text), Context(names))


def assumed(written: Written, context: Context) -> Independence:
    """A statement that some variables are independent, checked to be one that can be assumed."""
    claim, is_affirmed = claim_of(written, context)
    place = written.source.place(written.tree.start, written.tree.end)
    if not is_affirmed:
        raise InputError("a dependence can't be used here", place, "state an independence")
    if (claim.cut_into or claim.cut_out_of) and context.graph and not context.is_document:
        raise InputError(
            "a statement about a cut graph can't be used beside a graph", place, "remove an edge"
        )
    if any(is_nested([Event(name, Symbol(name), world)]) for name, world, _ in map(parts, claim.members)):
        advice = "state it for each value, as in Y_{a,m} _||_ M_{a'}"
        raise InputError("an assumption can't have a nested counterfactual", place, advice)
    if any(_can_coincide(first, second) for first in claim.x for second in claim.y):
        advice = "an assumption holds at all values, equal ones too; write the values, as in Y(0) _||_ Y(1)"
        raise InputError("this would make a potential outcome independent of itself", place, advice)
    return claim


def _can_coincide(first: str, second: str) -> bool:
    (name, world, _), (other, other_world, _) = parts(first), parts(second)
    if name != other or sorted(variables_of(world)) != sorted(variables_of(other_world)):
        return False
    pairs = ((a.value, b.value) for a, b in zip(in_order(world), in_order(other_world), strict=True))
    return all(a == b or isinstance(a, Symbol) or isinstance(b, Symbol) for a, b in pairs)
