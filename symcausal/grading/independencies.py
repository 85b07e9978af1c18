"""The independencies that an answer states between its steps."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from symcausal.base.errors import InputError
from symcausal.base.parsing import TERM
from symcausal.checker.claims import Chain, Link
from symcausal.checker.reasons import speaks_of_a_cut
from symcausal.expr.nodes import Independence
from symcausal.grading.marks import MarkedAnswer
from symcausal.grading.questions import AskedIndependence
from symcausal.grading.statements import independence_at
from symcausal.grading.words import Clause, text_of, words_of
from symcausal.read.independence import as_symbols, claim_of, written_claim
from symcausal.read.problem import Problem

_SIGNS = ("_|", "⊥", "⫫", "⟂", "perp", "ndep", "separated", "\\ci")
_ASSERTING = {
    *"since because as so and also then now hence thus therefore note that we have know here clearly".split(),
    *"by from in the graph dag d-separation assumption step line item holds".split(),
}


def independence_lines(answer: MarkedAnswer, chains: Sequence[Chain]) -> list[Chain]:
    """Each as a chain of one step. In a sentence, or beside talk of a cut graph, it `is_fragment`."""
    if isinstance(answer.question.asked, AskedIndependence):
        return []
    problem, texts = answer.question.problem, [line.expanded() for line in answer.lines]
    links = [link for chain in chains for link in chain.links if isinstance(link, Link)]
    judged = {link.independence for link in links}.union(
        *(k.reason.independencies for k in links if k.reason)
    )
    found, filled = [], [at for at, text in enumerate(texts) if text.strip()]
    for at, line in enumerate(answer.lines):
        if not any(sign in texts[at] for sign in _SIGNS):
            continue
        place = line.text.stripped().place()
        rank = bisect_left(filled, at)
        beside = [texts[n] for n in filled[max(0, rank - 1) : rank + 2] if n != at]
        is_of_a_cut = any(speaks_of_a_cut(text) for text in beside if not TERM.search(text))
        for claim, is_affirmed, is_alone in _stated([*words_of(line, problem.names, False)], problem):
            if claim not in judged and (is_alone or not speaks_of_a_cut(texts[at])):
                judged.add(claim)
                link = Link(*claim.equation(), place, is_affirmed, independence=claim)
                link = replace(link, is_fragment=is_of_a_cut or not is_alone)
                found.append(
                    Chain(place.line, (link,), problem.setting, problem.names, (), problem.knowledge)
                )
    return found


def _stated(words: Clause, problem: Problem) -> Iterator[tuple[Independence, bool, bool]]:
    """Each statement, whether it is affirmed, and whether its line does no more than assert it."""
    for at in (at for at, word in enumerate(words) if word.kind == "PERP"):
        if found := independence_at(words, at, problem):
            claim, is_affirmed, first, last = found
            others = (
                word for word in (*words[:first], *words[last:]) if word.kind == "NAME" or word.text == "?"
            )
            yield claim, is_affirmed, all(word.text in _ASSERTING for word in others)
    with suppress(InputError):
        if words and (text := as_symbols(text_of(words), problem.names)):
            yield *claim_of(written_claim(text), problem.context), True
