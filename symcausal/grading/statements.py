"""What an answer says in words or symbols: a yes or a no, an independence, a set, or a number."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.expr.nodes import Expr, Independence
from symcausal.grading.words import Clause, Word, is_negation, names_of, text_of, variables_from
from symcausal.numeric.calculation import exact_value
from symcausal.read.independence import claim_of, written_claim
from symcausal.read.problem import Problem
from symcausal.rules.blocks import key


def _meanings(true: str, false: str) -> dict[str, bool]:
    return {**dict.fromkeys(true.split(), True), **dict.fromkeys(false.split(), False)}


_YES = _meanings("yes true", "no false nope")
_TRUE = _meanings(
    "true holds hold correct case follows follow implied imply conclude say", "false fails incorrect"
)
_INDEPENDENT = _meanings(
    "independent independence indep d-separated dseparated d-sep m-separated separated "
    "d-separates d-separate",
    "dependent dependence depends depend d-connected dconnected d-connects associated correlated",
)
_IDENTIFIED = _meanings(
    "identifiable identified identify identifiability",
    "unidentifiable non-identifiable nonidentifiable unidentified non-identified non-identifiability hedge",
)
_FORMULAS = {*"formula estimand expression".split()}
_VERBS = {*"is are be become becomes remain remains does do can ca cannot may will".split()}
_ADVERBS = {
    *"longer necessarily still indeed also generally in general guaranteed to".split(),
    *"therefore thus hence so now fact actually possibly".split(),
    *"then likely always statistically conditionally marginally unconditionally".split(),
}
_CONDITIONS = {
    *"| given conditional conditioning conditioned condition knowing know known observing observe".split(),
    *"observed controlling control adjusting by".split(),
}
_UNCONDITIONAL = {*"marginally unconditionally priori otherwise initially originally".split()}
_PRONOUNS = {*"they it it's they're this that statement claim answer two variables".split()}
_OFFERING = {*"answer or either maybe perhaps possibly between".split()}
_LABELS = {*"answer solution final conclusion verdict so the my is : - , * i think".split()}


class Said(NamedTuple):
    """That the question's statement is true or false. With `is_yes`, that its answer is yes or no."""

    value: bool
    word: Word
    kind: Literal["yes", "exact", "bare", "general"]  # "they are dependent" is bare, and a maxim general


class SaidSet(NamedTuple):
    members: frozenset[str] | None  # None says that there is no such set
    word: Word
    is_answer: bool  # and not only a part of an argument


def _after_labels(clause: Clause) -> Clause:
    labels = takewhile(lambda word: word.text in _LABELS or word.kind in ("SUP", "BEGIN", "CLOSE"), clause)
    return clause[len(list(labels)) :]


def _yes_or_no(clause: Clause) -> tuple[Said | None, Clause]:
    """A clause's opening "No,", and the rest of it."""
    words = _after_labels(clause)
    is_apart = len(words) == 1 or (words[1:] and (words[1].kind != "NAME" or words[1].text in _PRONOUNS))
    if words and words[0].text in _YES and (is_apart or words[1].variable or words[0].text == "yes"):
        return Said(_YES[words[0].text], words[0], "yes"), words[1:]
    return None, clause


def _truth(words: Clause) -> bool | None:
    """Whether these words call something true or false, as "does not hold" does."""
    for at, word in enumerate(words):
        if word.text in _TRUE:
            return _TRUE[word.text] != any(map(is_negation, words[max(0, at - 3) : at]))
    return _YES.get(words[-1].text) if words[1:] and words[-2].kind != "NAME" else None


def independence_said(clauses: Sequence[Clause], claim: Independence, problem: Problem) -> list[Said]:
    """All that is said of this very independence. What is said of any other is left out."""
    found: list[Said] = []
    is_conditioned = not claim.given
    for clause in clauses:
        opening, clause = _yes_or_no(clause)
        found += [opening] if opening else []
        predicates = [
            at for at, word in enumerate(clause) if word.kind == "PERP" or word.text in _INDEPENDENT
        ]
        for before, at, after in zip([-1, *predicates], predicates, [*predicates[1:], None], strict=False):
            words, at = clause[before + 1 : after], at - before - 1
            read = _in_symbols if words[at].kind == "PERP" else _in_words
            found += read(words, at, claim, problem, is_conditioned)
        is_about_it = len(clause) < 3 or not _PRONOUNS.isdisjoint(word.text for word in clause[:3])
        if not predicates and is_about_it and not names_of(clause) and (truth := _truth(clause)) is not None:
            found.append(Said(truth, clause[0], "yes"))
        is_conditioned |= _condition(clause) == frozenset(claim.given)
    # Before the condition is named, "they are independent" may be said of the case with none.
    first_exact = next((at for at, said in enumerate(found) if said.kind == "exact"), 0)
    sure = [
        said
        for at, said in enumerate(found)
        if said.kind != "general" and (said.kind != "bare" or at >= first_exact)
    ]
    return sure or found


def _is_the_claim(claim: Independence, x: frozenset[str], y: frozenset[str], given: frozenset[str]) -> bool:
    return {x, y} == set(map(frozenset, claim[:2])) and given == frozenset(claim.given)


def _in_symbols(words: Clause, at: int, claim: Independence, problem: Problem, _: bool) -> Iterator[Said]:
    def is_symbol(word: Word) -> bool:
        is_prose = word.kind == "NAME" and len(word.text) > 1 and not word.variable and "_" not in word.text
        return not (is_prose or is_negation(word) or word.kind in ("COLON", "SIGN", "AND", "OR", "SUP"))

    start = at - len(list(takewhile(is_symbol, reversed(words[:at]))))
    stop = at + len(list(takewhile(is_symbol, words[at:])))
    # A comma may end a list of variables or a part of the sentence, so the longest reading is tried first.
    for first, last in ((a, b) for a in range(start, at)[:8] for b in range(stop, at + 1, -1)[:8]):
        with suppress(InputError):
            said, is_affirmed = claim_of(written_claim(text_of(words[first:last])), problem.context)
            given = frozenset(said.given) or _condition(words[last:]) or _condition(words[:first])
            x, y = map(frozenset, said[:2])
            if _is_the_claim(claim, x, y, given or frozenset()) and [*map(set, said[3:])] == [
                *map(set, claim[3:])
            ]:
                is_denied = any(map(is_negation, words[max(0, first - 2) : first])) and not _truth_near(
                    words, first
                )
                is_denied |= _truth([*words[:first], *words[last:]]) is False
                yield Said(is_affirmed != is_denied, words[at], "exact")
            return


def _truth_near(words: Clause, at: int) -> bool:
    return any(word.text in _TRUE for word in words[:at])


def _in_words(
    words: Clause, at: int, claim: Independence, _: Problem, is_conditioned: bool
) -> Iterator[Said]:
    predicate = words[at]
    fillers = [
        *takewhile(lambda word: word.text in _VERBS | _ADVERBS or is_negation(word), reversed(words[:at]))
    ]
    before = words[: at - len(fillers)]
    subject = variables_from(reversed(before))[::-1]
    has_object = words[at + 1 :] and words[at + 1].text in ("of", "from", "on", "with", "between")
    target = variables_from(words[at + 2 :]) if has_object else []
    if predicate.text.endswith(("separates", "separate", "connects")):  # B d-separates A from C
        subject, given = [], names_of(subject) or None
        target = variables_from(words[at + 1 :], (",", "and", "from"))
    else:
        if subject and _condition(before) and (commas := [n for n, w in enumerate(subject) if w.text == ","]):
            subject = subject[commas[-1] + 1 :]  # given B, A and C are independent
        before = before[: before.index(subject[0])] if subject else before
        conditions = (_condition(part) for part in (fillers, words[at + 1 :], before))
        given = next((condition for condition in conditions if condition is not None), None)
    truth = _truth([*before, *words[at + 1 :]])
    if predicate.text.endswith("ence") and not (target or truth is not None or is_negation(words[at - 1])):
        return
    value = (_INDEPENDENT[predicate.text] == (sum(map(is_negation, fillers)) % 2 == 0)) != (truth is False)
    x, y = names_of(subject), names_of(target)
    if x | y:
        sides = set(map(frozenset, claim[:2]))
        is_pair = {x, y} == sides if x and y else x | y == frozenset(claim.x + claim.y)
        is_implied = is_conditioned or any(word.text == "conditionally" for word in fillers)
        if is_pair and (is_implied if given is None else given == frozenset(claim.given)):
            yield Said(value, predicate, "general" if given is None and claim.given else "exact")
    elif given is None or given == frozenset(claim.given):
        is_alone = not _after_labels(before) and not words[at + 1 :]
        is_bare = not _after_labels(before) or before[-1].text in (*_PRONOUNS, ",", "or")
        yield Said(value, predicate, "exact" if given or is_alone else "bare" if is_bare else "general")


def _condition(words: Clause) -> frozenset[str] | None:
    """What the words condition on, if they say."""
    for at, word in enumerate(words):
        if word.text in _UNCONDITIONAL:
            return frozenset()
        if word.text in _CONDITIONS and word.kind != "TERM":
            rest = words[
                at + 1 + any(each.text in ("on", "upon", "for") for each in words[at + 1 : at + 2]) :
            ]
            rest = rest[2:] if [each.text for each in rest[:2]] == ["the", "collider"] else rest
            earlier = [each for each in words[:at] if not (each.text in _VERBS or is_negation(each))]
            is_passive = at and (words[at - 1].text in _VERBS or is_negation(words[at - 1]))
            members = names_of(variables_from(rest) or (variables_from(earlier[::-1]) if is_passive else ()))
            is_undone = any(is_negation(each) or each.text == "before" for each in words[max(0, at - 2) : at])
            if is_undone or any(each.text in ("nothing", "∅") for each in rest[:1]):
                return frozenset()
            if members:
                return members
    return None


def identifiability_said(clauses: Sequence[Clause], query: Expr, problem: Problem) -> list[Said]:
    """What is said of whether the query has a formula, leaving out what is said of any other term."""
    found: list[Said] = []
    for clause in clauses:
        opening, clause = _yes_or_no(clause)
        found += [opening] if opening and not (clause and clause[0].text in _FORMULAS) else []
        terms = [word for word in clause if word.kind == "TERM"]
        if (terms and not _is_term(terms[0], query, problem)) or any(word.text == "if" for word in clause):
            continue
        for at, word in enumerate(clause):
            before = clause[max(0, at - 4) : at]
            is_denied = any(is_negation(each) or each.text in ("impossible", "fails") for each in before)
            if word.text in _IDENTIFIED and (is_denied or word.text not in ("identify", "identifiability")):
                found.append(Said(_IDENTIFIED[word.text] != is_denied, word, "bare"))
                break
            if word.text in _FORMULAS and at and clause[at - 1].text in ("no", "such") and is_denied:
                found.append(Said(False, word, "bare"))
                break
    return found


def _is_term(word: Word, query: Expr, problem: Problem) -> bool:
    """A term that stands for no more than the data, as in "from P(x,y)", is no other subject."""
    with suppress(InputError):
        (term,), _ = problem.expressions(excerpt(text_of([word]).text.lower()))
        return key(term) == key(query) or "do" not in word.text
    return True


def braced_sets(clause: Clause) -> Iterator[SaidSet]:
    for at, word in enumerate(clause):
        if word.text == "∅" or (word.text == "empty" and "set" in [each.text for each in clause]):
            yield SaidSet(frozenset(), word, True)
        elif text_of([word]).text.strip()[-1:] == "{":
            inside = [*takewhile(lambda each: each.kind not in ("CLOSE", "END"), clause[at + 1 :])]
            is_set = inside or word.kind == "OPEN"
            if is_set and all(each.variable or each.text in (",", "and") for each in inside):
                yield SaidSet(names_of(inside), word, True)


def sets_said(clauses: Sequence[Clause]) -> list[SaidSet]:
    """The sets that are put forward as ones to adjust for."""
    found = [said for clause in clauses if (words := _after_labels(clause)) for said in _sets_in(words)]
    return [said for said in found if said.is_answer] or found


def _sets_in(clause: Clause) -> Iterator[SaidSet]:
    texts = [word.text for word in clause]
    is_denied = any(map(is_negation, clause)) or not {"invalid", "fails", "bias", "opens"}.isdisjoint(texts)
    is_needless = not {"need", "needed", "necessary", "required"}.isdisjoint(texts)
    sets = list(braced_sets(clause))
    if not (sets or (names_of(clause) and is_denied and "no" not in texts)):
        if "nothing" in texts or (is_denied and is_needless):
            yield SaidSet(frozenset(), clause[0], True)
        elif "none" in texts or (is_denied and ({"set", "sets"} & set(texts) or "exists" in texts)):
            yield SaidSet(None, clause[0], True)
    if is_denied:
        return
    yield from sets
    listed = variables_from(clause)
    rest = [word.text for word in clause[len(listed) :] if word.kind == "NAME"]
    if (
        not sets
        and listed
        and (
            len(listed) == len(clause)
            or {"valid", "sufficient", "suffices", "enough"} & set(rest)
            or (not rest and clause[-1].kind == "CLOSE")
        )
    ):
        yield SaidSet(names_of(listed), clause[0], True)
    for at, text in enumerate(texts[:-1] if not sets else ()):
        is_verb = text.startswith(("adjust", "control", "condition"))
        if (is_verb or text == "set") and texts[at + 1] in ("for", "on", "is", ":", "="):
            members = variables_from(clause[at + 2 + (texts[at + 2 : at + 3] == [":"]) :])
            is_effect = texts[at + 2 + len(members) :][:1] in (["on"], ["->"])
            yield from [SaidSet(names_of(members), clause[at], not text.endswith("ing"))] * bool(
                members and not is_effect
            )


class SaidNumber(NamedTuple):
    value: Fraction
    word: Word
    is_answer: bool  # it stands alone, after "answer", or beside "or"


def numbers_said(clauses: Sequence[Clause], problem: Problem) -> list[SaidNumber]:
    """The numbers that belong to no chain that starts from a term or a variable."""
    found = []
    for clause in (clause for clause in clauses if not any(map(is_negation, clause))):
        runs = [list(run) for _, run in groupby(clause, _is_numeric)]
        is_in_chain = False
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if not _is_numeric(run[0]):
                is_linked = run[-1].kind == "RELATION" or run[-1].text == "is"
                subject = next(
                    (word for word in run[::-1] if word.kind != "RELATION" and word.text != "is"), None
                )
                is_named = subject is None or subject.kind == "TERM" or bool(subject.variable)
                is_in_chain = is_linked and (is_named if subject else is_in_chain or not before)
                continue
            following = after[0] if after else None
            is_spent = following and (
                following.kind in ("RELATION", "TERM")
                or following.text.startswith(("point", "pt", "mark", "sig", "dec", "digit"))
            )
            stated = {word.text for word in (*before, *after[:1])}
            is_answer = not _OFFERING.isdisjoint(stated) or (not after and not _after_labels(before))
            for part in () if is_in_chain or is_spent else _numerals(run):
                is_whole = (
                    len(part) == 1
                    and part[0].text.isdecimal()
                    and not (following and following.text == "percent")
                )
                value = _value(part, problem)
                if value is not None and (not is_whole or is_answer or (before and before[-1].text == "is")):
                    is_percent = following and following.text == "percent"
                    found.append(SaidNumber(value / 100 if is_percent else value, part[0], is_answer))
    return found


def _is_numeric(word: Word) -> bool:
    return word.kind in (
        "NUMBER",
        "TIMES",
        "SIGN",
        "POSTFIX",
        "FRACTION",
        "OPEN",
        "CLOSE",
        "BEGIN",
        "END",
        "COMMA",
    )


def _numerals(run: Clause) -> Iterator[Clause]:
    """A number that follows another with no sign between, in brackets or not, stands by itself."""
    start = 0
    for at, word in enumerate(run):
        is_apart = at and run[at - 1].kind in ("NUMBER", "POSTFIX") and word.kind in ("OPEN", "NUMBER")
        if word.kind == "COMMA" or (is_apart and word.lexemes[0].space):
            yield run[start:at]
            start = at + (word.kind == "COMMA")
    yield run[start:]


def _value(words: Clause, problem: Problem) -> Fraction | None:
    with suppress(InputError):
        text = text_of(words).text if words else ""
        if any(map(str.isdigit, text)):
            whole = text.strip("( )") if text.count("(") != text.count(")") else text
            return exact_value(problem.expressions(excerpt(whole.strip("* ")))[0][0])
    return None
