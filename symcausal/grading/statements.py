"""What an answer says in words or symbols: a yes or a no, an independence, or that there is no formula."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.expr.nodes import Expr, Independence
from symcausal.grading.plain import is_plain, plainness
from symcausal.grading.words import (
    Clause,
    Word,
    after_labels,
    is_negation,
    names_of,
    onward,
    text_of,
    variables_from,
)
from symcausal.read.independence import claim_of, written_claim
from symcausal.read.problem import Problem
from symcausal.rules.blocks import key


def _meanings(true: str, false: str) -> dict[str, bool]:
    return {**dict.fromkeys(true.split(), True), **dict.fromkeys(false.split(), False)}


_READING_WORK = 300  # of one statement or term, in the units of the allowance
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
_OBTAINED = {*"computed calculated determined derived expressed obtained recovered enough sufficient".split()}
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
_BEFORE_CONDITION = {*"on upon for the collider".split()}
_UNCONDITIONAL = {*"marginally unconditionally priori otherwise initially originally".split()}
_PRONOUNS = {*"they it it's they're this that statement claim answer two variables".split()}


class Said(NamedTuple):
    """That the question's statement is true or false. With `is_yes`, that its answer is yes or no."""

    value: bool
    word: Word
    kind: Literal["yes", "exact", "bare", "general"]  # "they are dependent" is bare, and a maxim general
    is_plain: bool = True


def _yes_or_no(clause: Clause) -> tuple[Said | None, Clause]:
    """A clause's opening "No,", and the rest of it."""
    words = after_labels(clause)
    is_apart = len(words) == 1 or (words[1:] and (words[1].kind != "NAME" or words[1].text in _PRONOUNS))
    if words and words[0].text in _YES and (is_apart or words[1].variable or words[0].text == "yes"):
        is_alone = not words[1:] or words[1].kind != "NAME" or is_plain(words, words[0])
        others = [word.text for word in words[1:] if word.text.isalpha()]
        is_alone = is_alone and not (len(others) == 1 and others[0] in _YES)  # as on a form: "True / False"
        return Said(_YES[words[0].text], words[0], "yes", is_alone), words[1:]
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
    is_conditioned, named = not claim.given, frozenset[str]()
    for clause in clauses:
        opening, clause = _yes_or_no(clause)
        found += [opening] if opening else []
        predicates = [
            at for at, word in enumerate(clause) if word.kind == "PERP" or word.text in _INDEPENDENT
        ]
        is_plain_at = plainness(clause if predicates else ())
        for before, at, after in zip([-1, *predicates], predicates, [*predicates[1:], None], strict=False):
            words, at = clause[before + 1 : after], at - before - 1
            read = _in_symbols if words[at].kind == "PERP" else _in_words
            found += (
                said._replace(is_plain=is_plain_at(said.word))
                for said in read(words, at, claim, problem, is_conditioned)
            )
        head = list(takewhile(lambda word: word.text != ":", clause)) if predicates else clause
        is_about_it = len(head) < 3 or not _PRONOUNS.isdisjoint(word.text for word in head[:3])
        is_apart = not (predicates and predicates[0] < len(head))
        if is_apart and is_about_it and not names_of(head) and (truth := _truth(head)) is not None:
            found.append(Said(truth, head[0], "yes", is_plain(head, head[0])))
        texts = [word.text for word in clause]
        is_on_it = ("on", "it") in pairwise(texts) and not any(map(is_negation, clause))
        is_conditioned |= _condition(clause) == frozenset(claim.given) or (
            is_on_it and named >= set(claim.given)
        )
        named |= names_of(clause)
    # Before the condition is named, "they are independent" may be said of the case with none.
    first_exact = next((at for at, said in enumerate(found) if said.kind == "exact"), 0)
    sure = [
        said
        for at, said in enumerate(found)
        if said.kind != "general" and (said.kind != "bare" or at >= first_exact)
    ]
    return sure or found


def independence_at(words: Clause, at: int, problem: Problem) -> tuple[Independence, bool, int, int] | None:
    """The statement around an independence sign, whether it is affirmed, and where it starts and stops."""

    def is_symbol(word: Word) -> bool:
        is_prose = word.kind == "NAME" and len(word.text) > 1 and not word.variable and "_" not in word.text
        return not (is_prose or is_negation(word) or word.kind in ("COLON", "SIGN", "AND", "OR", "SUP"))

    start = at - len(list(takewhile(is_symbol, reversed(words[:at]))))
    stop = at + len(list(takewhile(is_symbol, words[at:])))
    # A comma may end a list of variables or a part of the sentence, so the longest reading is tried first.
    for first, last in ((a, b) for a in range(start, at)[:8] for b in range(stop, at + 1, -1)[:8]):
        charge(_READING_WORK)
        with suppress(InputError):
            return *claim_of(written_claim(text_of(words[first:last])), problem.context), first, last
    return None


def _in_symbols(words: Clause, at: int, claim: Independence, problem: Problem, _: bool) -> Iterator[Said]:
    if not (found := independence_at(words, at, problem)):
        return
    said, is_affirmed, first, last = found
    given = frozenset(said.given) or _condition(words[last:]) or _condition(words[:first])
    has_same_sides = set(map(frozenset, said[:2])) == set(map(frozenset, claim[:2]))
    has_same_cuts = list(map(set, said[3:])) == list(map(set, claim[3:]))
    if has_same_sides and set(given or ()) == set(claim.given) and has_same_cuts:
        truth = _truth([*words[:first], *words[last:]])
        is_negated = any(map(is_negation, words[max(0, first - 2) : first]))
        yield Said(is_affirmed == (not is_negated if truth is None else truth), words[at], "exact")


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
        is_alone = not after_labels(before) and not words[at + 1 :]
        is_bare = not after_labels(before) or before[-1].text in (*_PRONOUNS, ",", "or")
        yield Said(value, predicate, "exact" if given or is_alone else "bare" if is_bare else "general")


def _condition(words: Clause) -> frozenset[str] | None:
    """What the words condition on, if they say."""
    for at, word in enumerate(words):
        if word.text in _UNCONDITIONAL:
            return frozenset()
        if word.text in _CONDITIONS and word.kind != "TERM":
            start = (
                at + 1 + len([*takewhile(lambda each: each.text in _BEFORE_CONDITION, onward(words, at + 1))])
            )
            earlier = (words[n] for n in reversed(range(at)))
            earlier = (each for each in earlier if not (each.text in _VERBS or is_negation(each)))
            is_passive = at and (words[at - 1].text in _VERBS or is_negation(words[at - 1]))
            listed = variables_from(onward(words, start))
            members = names_of(listed or (variables_from(earlier) if is_passive else ()))
            is_undone = any(is_negation(each) or each.text == "before" for each in words[max(0, at - 2) : at])
            if is_undone or any(each.text in ("nothing", "∅") for each in words[start : start + 1]):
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
            denials = ("impossible",) if word.text == "hedge" else ("impossible", "fails")
            is_denied = any(is_negation(each) or each.text in denials for each in before)
            if word.text in _IDENTIFIED and (is_denied or word.text not in ("identify", "identifiability")):
                is_said = is_plain(clause, word, True) and (word.text != "hedge" or len(clause) > 2)
                found.append(Said(_IDENTIFIED[word.text] != is_denied, word, "bare", is_said))
                break
            is_formula = word.text in _FORMULAS and at and clause[at - 1].text in ("no", "such")
            is_short = len(clause) <= 4  # in a longer clause, it may be said of one rule
            if (
                is_denied and (is_formula or word.text in _OBTAINED or (is_short and word.text == "possible"))
            ) or (is_short and word.text in ("none", "impossible", "insufficient")):
                is_undone = word.text == "none" or (word.text.endswith("ed") and before[-1].text != "be")
                found.append(Said(False, word, "bare", not is_undone and is_plain(clause, word, True)))
                break
    return found


def _is_term(word: Word, query: Expr, problem: Problem) -> bool:
    """A term that stands for no more than the data, as in "from P(x,y)", is no other subject."""
    charge(_READING_WORK)
    with suppress(InputError):
        (term,), _ = problem.expressions(excerpt(text_of([word]).text.lower()))
        return key(term) == key(query) or "do" not in word.text
    return True
