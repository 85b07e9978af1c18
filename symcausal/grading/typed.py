"""A worksheet's rows, from typed lines in which sentences and mathematics run together."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt
from symcausal.elaborate.context import Context
from symcausal.grading.lines import DECLARATION, respelled
from symcausal.read.lines import read_statements
from symcausal.read.statement import Statement
from symcausal.rules.catalog import citations

_PIECE = re.compile(
    r"(?P<stop>[,;:.?!](?=[\s*`]|$)|\*\*+(?![0-9])|=+>|<=+>|[<-]-+>?|->|//|[⇒⟹∴→←—∎□■✓✔•]|\\(?:qed|implies))"
    r"|(?P<relation>[=≈≠∝≤≥]|[!:<>~]=|(?<=\s)[<>](?=\s)|~(?=\s*\.?[0-9])|\\(?:approx|neq?|propto)\b)"
    r"|(?P<math>\\[a-zA-Z]+|_\|+_|[_^](?:<[^<>]*>|\w+)|\.\.\.)|(?P<number>\.?[0-9]+(?:[.,][0-9]+)*)"
    r"|(?P<word>[^\W\d_][^\W_]*(?:-[a-z]{2,}|['’][a-z]{1,2}\b)*)|(?P<open>[(\[{])|(?P<close>[)\]}])|\S"
)
_OPERATIONS = {*"sum Sum SUM prod log ln exp times over plus minus divided".split()}
_INTEGRALS = ("∫", "∬", r"\int", r"\iint")
_ROUGHLY = {*"about approx approximately roughly around".split()}
_COUNTED = {*"step rule rules line eq equation and lemma".split()}
_SEQUELS = {*"so then and hence now thus therefore next which finally but".split()}
_PRONOUNS = {*"this that it which is so then and hence thus therefore".split()}
_OPERATORS = {*"+-−–*/×·⋅÷"}


class Piece(NamedTuple):
    """A word, a sign, or a pair of brackets with all that they hold."""

    kind: Literal["prose", "stop", "relation", "math", "number"]
    text: str
    start: int
    end: int


class _Claim(NamedTuple):
    """Where a line has mathematics to check."""

    start: int
    end: int
    is_aside: bool  # it stands inside a sentence
    has_relation: bool
    name: str  # that it defines, if any


class Typed(NamedTuple):
    declarations: list[Statement]
    rows: list[Statement]
    asides: set[int]  # the ids of the rows that stand inside a sentence


def read_typed(lines: Sequence[Excerpt], context: Context) -> Typed:
    """Sentences are blanked out, and any that justify a step become its reason."""
    found = Typed([], [], set())
    known = {name.removesuffix("()") for name in context.definitions} | context.constants
    for _, run in groupby(lines, lambda line: line.source):
        _read(list(run), context, known, found)
    for statement in (*found.declarations, *found.rows):
        statement.text = respelled(statement.text)
    return found


def _read(lines: Sequence[Excerpt], context: Context, known: set[str], found: Typed) -> None:
    kept: list[Excerpt] = []
    mentioned: list[Statement] = []  # expressions that stand alone in a sentence
    reasons: dict[int, Excerpt] = {}  # by the end of what each justifies
    asides: set[int] = set()
    for line in lines:
        line = line.part(0, len(line.text.partition("#")[0]))
        if DECLARATION.match(line.text):
            found.declarations.extend(each for each in read_statements(line)[:1] if each.keyword)
            continue
        line, pieces = _pieces(line, context, known)
        claims = list(_claims(pieces, known, bool(kept) and kept[-1].text[-1] in {*_OPERATORS, "=", "≈"}))
        mentioned += (
            Statement("", line.part(*each[:2])) for each in claims if each.is_aside > each.has_relation
        )
        claims = [claim for claim in claims if claim.has_relation or not claim.is_aside]
        if kept and not claims and _is_reason_alone(line.text):
            reasons.setdefault(kept[-1].offsets[-1], line.stripped())
        for claim, following in zip_longest(claims, claims[1:]):
            if claim.name:
                known.add(claim.name)
                signs = [
                    each.start for each in pieces if each.kind == "relation" and each.start > claim.start
                ]
                found.declarations.append(
                    Statement("let", line.part(claim.start, min([*signs[1:], claim.end])))
                )
            kept.append(text := line.part(claim.start, claim.end))
            asides.update(text.offsets[:1] if claim.is_aside else ())
            before = line.part(0, claim.start) if claim is claims[0] else None
            if reason := _reason(
                before, line.part(claim.end, following and following.start), bool(following)
            ):
                reasons[text.offsets[-1]] = reason
    rows = [row for row in read_statements(_only(kept)) if not row.keyword] if kept else []
    for row in rows:
        row.reason = row.reason or reasons.get(row.text.offsets[-1])
    found.rows.extend(sorted([*rows, *mentioned], key=lambda row: row.text.offsets[0]))
    found.asides.update(map(id, (*mentioned, *(row for row in rows if row.text.offsets[0] in asides))))


def _only(pieces: Sequence[Excerpt]) -> Excerpt:
    """The pieces where they stand, each ending a line, with blanks for all else."""
    source, first = pieces[0].source, min(piece.offsets[0] for piece in pieces)
    last = max(piece.offsets[-1] for piece in pieces)
    characters = [character if character == "\n" else " " for character in source.text[first:last]]
    characters.append(" ")
    for piece in pieces:
        for character, offset in zip(piece.text + "\n", piece.offsets, strict=True):
            characters[offset - first] = character
    return Excerpt("".join(characters[:-1]), source, range(first, last + 1))


def _pieces(line: Excerpt, context: Context, known: set[str]) -> tuple[Excerpt, list[Piece]]:
    """The pieces of a line, and the line with "is" as a sign and "about" and backticks blanked out."""
    text, pieces = line.text.replace("`", " ").replace("$", " "), list[Piece]()
    depth = opened = 0
    has_prose = False
    for match in _PIECE.finditer(text):
        before = pieces[-1] if pieces else Piece("stop", "", 0, 0)
        is_word = bool(match["word"]) and _is_word(match, context, known)
        if match["open"] and not depth:
            opened, has_prose = match.start(), False
        has_prose |= depth == 1 and (is_word or match[0] in ("_||_", "⊥", "⫫"))
        depth += bool(match["open"])
        if depth:
            depth -= bool(match["close"])
            if not depth:
                group = text[opened : match.end()]
                is_apart = text[opened - 1 : opened].strip() == "" and before.text not in _OPERATORS
                is_remark = is_apart and (has_prose or (before.kind == "number" and _restates(group, pieces)))
                pieces.append(Piece("prose" if is_remark else "math", group, opened, match.end()))
        elif match[0] in _ROUGHLY and before.kind == "relation":
            text = _overwritten(text, match, "")
        elif match[0] in ("is", "equals") and _gives_a_number(before, text[match.end() :], text):
            text = _overwritten(text, match, "=")
            pieces.append(Piece("relation", "=", *match.span()))
        elif match[0] in ("%", "percent") and before.kind == "number":
            text = text[: before.end] + "%".ljust(match.end() - before.end) + text[match.end() :]
            pieces[-1] = before._replace(text=f"{before.text}%", end=before.end + 1)
        else:
            if (
                is_word
                and before.text[:1].isupper()
                and pieces[1:]
                and _starts_remark(pieces[-2], before, match[0])
            ):
                pieces[-1] = before._replace(kind="prose")
            text = _overwritten(text, match, "≈") if match["relation"] and match[0][0] == "~" else text
            pieces.append(Piece(_kind(match, before, is_word), match[0], *match.span()))
    if depth:
        pieces.append(Piece("math", text[opened:].rstrip(), opened, len(text.rstrip())))
    return Excerpt(text, line.source, line.offsets), pieces


def _starts_remark(operand: Piece, name: Piece, word: str) -> bool:
    """Whether a capital after a formula is a sentence's subject, as in "... P(z)  Z blocks the path"."""
    return name.text.isalnum() and operand.text[-1] in ")]" and name.start > operand.end and word != "by"


def _overwritten(text: str, match: re.Match[str], new: str) -> str:
    return text[: match.start()] + new.ljust(len(match[0])) + text[match.end() :]


def _is_word(match: re.Match[str], context: Context, known: set[str]) -> bool:
    word, is_applied = match[0], match.string[match.end() : match.end() + 1] in (*"([_^{",)
    is_name = word in known or word in _OPERATIONS or context.names.has_twin(word) or context.names.find(word)
    is_differential = word[0] == "d" and (len(word) == 2 or context.names.find(word[1:]))
    if is_differential and any(sign in match.string[: match.start()] for sign in _INTEGRALS):
        return False
    return len(word) > 1 and not is_applied and not is_name and word not in ("do", "Pr")


def _kind(
    match: re.Match[str], before: Piece, is_word: bool
) -> Literal["prose", "stop", "relation", "math", "number"]:
    if match["stop"] or (match[0] in ")%>" and not before.text):
        return "stop"
    if match["relation"]:
        return "relation"
    if match["number"]:
        return "prose" if before.text.lower() in _COUNTED else "number"
    is_operand = before.kind == "relation" or (before.text in _OPERATORS - {"-", "–"} and before.start > 3)
    is_in_sentence = before.kind == "prose" and match[0] in ("over", "times", "sum", "a", "I")
    return "prose" if (is_word and not is_operand) or (is_in_sentence and _ends_word(match)) else "math"


def _ends_word(match: re.Match[str]) -> bool:
    return match.string[match.end() : match.end() + 1] in ("", " ")


def _restates(group: str, pieces: Sequence[Piece]) -> bool:
    """Whether brackets after a number give it again, as in 14/15 (0.93), or its precision."""
    return (
        "%" in group
        or group.endswith(".)")
        or group[1] in "=≈~"
        or (len(pieces) > 1 and pieces[-2].text == "/" and "." in group)
    )


def _gives_a_number(before: Piece, rest: str, text: str) -> bool:
    """Whether "is" stands between a term and its value."""
    words = [word for word in rest.split(maxsplit=2)[:2] if word not in _ROUGHLY]
    is_term = before.kind == "math" and before.text[-1] in ")]" and TERM.search(text, 0, before.end)
    return bool(is_term and words and words[0].lstrip(".")[:1].isdigit())


def _claims(pieces: Sequence[Piece], known: set[str], is_awaited: bool) -> Iterator[_Claim]:
    """The runs of mathematics that have a term, go on from the line above, or are arithmetic.

    A line `is_awaited` if the one above ends in a sign.
    """
    is_first, is_in_sentence, lead = True, False, list[Piece]()
    for is_prose, group in groupby(pieces, lambda piece: piece.kind in ("prose", "stop")):
        if is_prose:
            lead = list(group)
            is_in_sentence |= any(piece.kind == "prose" for piece in lead)
            continue
        run = list(group)
        while run and run[-1] is not pieces[-1] and run[-1].text in ("-", "–", "|", "%", "&", "*"):
            run.pop()
        while run[1:] and not is_awaited and _is_bullet(run, is_first and not lead):
            del run[0]
        if run and run[0].kind == "relation" and lead and not _leads_to_row(lead[-1]):
            is_named = run[0].text == "=" and len(lead) == 1 and _has_term(run)
            run = [lead[0], *run] if is_named else run[1:]
        if not run:
            continue
        has_relation = any(piece.kind == "relation" for piece in run)
        is_arithmetic = not any(map(str.isalpha, run[0].text + "".join(p.text for p in run if p.text != "x")))
        is_row = run[0].kind == "relation"
        goes_on = len(run) == len(pieces) and (is_awaited or run[0].text in _OPERATORS)
        if _has_term(run) or run[0].text in known or goes_on or (has_relation and (is_row or is_arithmetic)):
            is_aside = not is_row and (is_in_sentence or not is_first)
            yield _Claim(run[0].start, run[-1].end, is_aside, has_relation, _new_name(run, known))
            is_first = False


def _leads_to_row(piece: Piece) -> bool:
    """Whether a sign after this goes on from the line above, as after "Step 2" or "which"."""
    return not piece.text[0].isalpha() or piece.text.lower() in _PRONOUNS


def _new_name(run: Sequence[Piece], known: set[str]) -> str:
    """The `Q` of `Q = P(y|x)`, or the `e` of `e(c) = P(T=1|c)`."""
    size = next((at for at, piece in enumerate(run[:3]) if piece.text in ("=", ":=")), 0)
    name = run[0].text
    is_name = size and name.isidentifier() and name not in known and run[size - 1].start <= run[0].end
    return name if is_name and not _has_term(run[:size]) and _has_term(run[size:]) else ""


def _has_term(run: Sequence[Piece]) -> bool:
    return bool(
        TERM.search("".join(piece.text if piece.text[0] in "([_" else f" {piece.text}" for piece in run))
    )


def _is_bullet(run: Sequence[Piece], starts_line: bool) -> bool:
    """Whether the first piece is a list's mark or a step's number. Unindented, a dash is no minus sign."""
    mark, following = run[:2]
    if mark.kind in ("number", "math") and following.text == ")":
        return True
    is_label = (
        mark.text[0] in "(["
        and mark.text[1:-1].isalnum()
        and (following.kind == "relation" or _has_term(run[1:3]))
    )
    is_mark = (
        mark.text in ("-", "*", "+") and starts_line and (not mark.start or following.kind == "relation")
    )
    is_whole = any(piece.kind == "relation" for piece in run)
    return mark.text in (")", "&") or (following.start > mark.end and (is_label or (is_mark and is_whole)))


def _is_reason_alone(text: str) -> bool:
    """Whether a line of its own justifies the step above."""
    words = text.strip()
    is_set_apart = words[:1] + words[-1:] in ("()", "[]") or (text[:1].isspace() and words.startswith("by "))
    return is_set_apart and bool(citations(words))


def _reason(before: Excerpt | None, after: Excerpt, is_followed: bool) -> Excerpt | None:
    """The rest of the sentence, or else an opening such as "By rule 2,"."""
    text = after.text.partition(". ")[0] if not after.text.startswith(".") else ""
    if is_followed:
        text = text[: max(0, *map(text.rfind, (",", ";", " and ", " since ", " because ", " as ")))]
    words = text.lstrip(" \t,;:-–—/|%<←&*").rstrip(" \t.,;*")
    if words.split() and words.split()[0].lower() not in _SEQUELS and any(map(str.isalpha, words)):
        reason = after.part(start := text.index(words), start + len(words))
        is_bracketed = words[0] in "([" and words[-1] in ")]"
        reason = reason.part(1, len(words) - 1) if is_bracketed else reason
        return reason.part(3) if reason.text.lower().startswith("by ") else reason
    opening = before.text.rpartition(". ")[2] if before else ""
    is_cited = opening.lower().split()[:1] in (["by"], ["using"], ["applying"], ["rule"]) and citations(
        opening
    )
    if before and is_cited and "not" not in opening and "n't" not in opening:
        return before.part(len(before.text) - len(opening), len(before.text.rstrip(" ,:"))).stripped()
    return None
