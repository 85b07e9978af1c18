"""Whether a verdict in English is plain enough to be marked without a person."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from symcausal.expr.names import Names
from symcausal.grading.lines import TextLine
from symcausal.grading.words import Clause, Word, is_negation, words_of

_SUBJECT_WORDS = frozenset(
    """
    variables nodes graph dag model diagram assumption assumptions collider colliders v-structure path paths
    independent independence indep dependent dependence depends depend associated correlated explaining
    separated d-separated dseparated d-sep m-separated d-separates d-separate d-separation d-connected
    dconnected d-connects conditionally marginally unconditionally statistically conditional conditioning
    conditioned condition observe observed observing control controlling controlled adjust adjusting
    adjusted causal effect ate query distribution distributions interventional observational observable
    joint estimand identifiable identified identify identifiability unidentifiable non-identifiable
    nonidentifiable unidentified non-identified non-identifiability nonparametrically non-parametrically
    hedge bow arc criterion do-calculus adjustment back-door backdoor blocks block blocked closes open opens
    opened descendant child confounder confounders confounding confounded unobserved unmeasured hidden
    latent monotonicity linearity parametric chain fork mediator union contraction decomposition symmetry
    intersection counterexample
    """.split()
)
# All the words that a plain verdict may have, beside variables, terms, signs and negations.
_VERDICT_WORDS = _SUBJECT_WORDS.union(
    """
    an the this that these those it its it's they they're them their there there's we we're us one each
    other both two any all such same and or of on in to for from with given under between upon at only alone
    just here is are be been being become becomes remain remains make makes making render renders rendered
    do does can ca will must has have exist exists get gets when once after if also still even longer now
    then indeed again therefore thus hence so consequently clearly obviously actually fact general generally
    necessarily always answer solution final finally conclusion verdict result think conclude claim
    statement say see find found follows follow means shows show shown showing proves proved proving implies
    implied imply gives tells holds hold true false yes nope correct incorrect case fails fail as required
    desired qed guaranteed know known knowing total average treatment quantity target available data
    information formula expression terms using by point uniquely computed calculated determined derived
    expressed obtained recovered enough sufficient insufficient possible impossible none nothing form forms
    contains id algorithm further additional extra more valid set sets empty need needs needed necessary
    works anything satisfies satisfy suffices minimal should use take choose choice option example close
    """.split()
)
_ONE_METHOD = {*"back-door backdoor adjustment adjusting adjust conditioning".split()}
_DOUBTS = {
    *"unsure guess guessing maybe perhaps probably possibly might dunno idk todo unclear stuck skip".split(),
    *"skipped skipping blank sorry tried attempted forgot either wait".split(),
}
_DENIED_DOUBTS = {*"sure certain idea clue time answer attempt comment".split()}
_FINDING = {*"show shown showing prove proved find found see think identified".split()}
_OBSERVING = ("observ", "condition", "know", "control", "adjust")
_OPINING = {*"think conclude claim find choose use adjust control condition".split()}
_BARE = {
    *"yes nope true false correct incorrect hold holds follow follows fails case it this that".split(),
    *"the is does statement claim answer final solution my i think qed in general".split(),
}
_CAUSES = {*"due owing thanks through via".split()}


def is_plain(clause: Clause, word: Word, is_of_a_formula: bool = False) -> bool:
    return plainness(clause, is_of_a_formula)(word)


def plainness(clause: Clause, is_of_a_formula: bool = False) -> Callable[[Word], bool]:
    """Whether the part of the clause around a word has only the words of a verdict. Each part is read once.

    That one method gives no formula doesn't say that there is none, so there "by ..." belongs to the verdict.
    """
    positions = {id(word): at for at, word in enumerate(clause)}
    breaks = [-1, *(n for n in range(len(clause)) if _is_break(clause, n, is_of_a_formula)), len(clause)]
    known: dict[tuple[int, int], bool] = {}

    def around(word: Word) -> bool:
        at = positions[id(word)]
        start, stop = breaks[bisect_left(breaks, at) - 1] + 1, breaks[bisect_right(breaks, at)]
        if (start, stop) not in known:
            known[start, stop] = _is_verdict(clause[start:stop], is_of_a_formula)
        return known[start, stop]

    return around


def _is_verdict(part: Clause, is_of_a_formula: bool) -> bool:
    words = [each for each in part if _is_english(each)]
    pairs = pairwise([*(each.text for each in words), ""])
    texts = [following if text == "i" and following in _OPINING else text for text, following in pairs]
    negations = [at for at, each in enumerate(words) if is_negation(each) and each.text != "without"]
    last_finding = max((at for at, text in enumerate(texts) if text in _FINDING), default=-1)
    is_unfound = any("we" in texts[max(0, at - 2) : at] and at <= last_finding for at in negations)
    is_task = texts[:1] in (["show"], ["to"], ["find"]) or any(
        text == "to" and verb in (*_FINDING, "say") for text, verb in pairwise(texts)
    )
    is_both = (negations[1:] and "nor" not in texts) or {"true", "false"} <= set(texts)
    is_supposed = "if" in texts and not any(text.startswith(_OBSERVING) for text in texts)
    if (
        is_unfound
        or is_task
        or is_both
        or is_supposed
        or (is_of_a_formula and _ONE_METHOD.intersection(texts))
    ):
        return False
    return all(text in _VERDICT_WORDS or is_negation(each) for text, each in zip(texts, words, strict=True))


def _is_english(word: Word) -> bool:
    """Not a variable, a term, or a name such as `S` or `G_{X}`."""
    is_name = len(word.text) == 1 and word.text != "i"
    letters = word.text.replace("-", "").replace("'", "")
    return letters.isalpha() and not (word.variable or is_name)


def _is_break(clause: Clause, at: int, is_of_a_formula: bool) -> bool:
    text, around = clause[at].text, clause[max(0, at - 1) : at + 2 : 2]
    if text in (",", "and"):
        return not all(word.variable for word in around)
    return text in (":", "(", "-", "—", "–", *_CAUSES) or (text == "by" and not is_of_a_formula)


def strays(clause: Clause) -> bool:
    """Whether there are words beside a yes or a no, and none is about the subject."""
    if clause[0].origin.is_heading or any(
        w.variable or w.kind == "TERM" or w.text in _SUBJECT_WORDS for w in clause
    ):
        return False
    return any(_is_english(word) and not is_negation(word) and word.text not in _BARE for word in clause)


def is_in_doubt(lines: Sequence[TextLine], names: Names) -> bool:
    """Whether the student says anywhere that they don't know, or didn't do the work."""
    for line in lines:
        words = list(words_of(line, names, with_comments=True))
        for at, word in enumerate(words):
            earlier = [each.text for each in words[max(0, at - 3) : at] if not each.variable]
            is_denied = any(text in ("not", "no", "out") for text in earlier[-2:]) and earlier[-1].isalpha()
            if word.text in _DOUBTS or (is_denied and word.text in _DENIED_DOUBTS):
                return True
            if word.text == "yet" and not any(map(_is_english, words[at + 1 : at + 2])):
                return True
            if is_negation(word) and "i" in earlier[-2:] and earlier[-1] != "think":
                return True
    return False
