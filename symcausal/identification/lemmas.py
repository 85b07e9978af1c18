"""A long formula as a short one with its terms replaced in turn, which is also how it is proved."""

from collections.abc import Mapping
from functools import cache, partial
from typing import NamedTuple

from symcausal.expr.nodes import Expr, Prob, map_children, terms_of
from symcausal.kernel.setting import Setting
from symcausal.rules.steps import Step, lift, positions

Lemmas = Mapping[Prob, Expr]  # what each of some terms equals. No term leads back to itself.


class Outline(NamedTuple):
    start: Expr
    lemmas: Lemmas


def unfolded(expr: Expr, lemmas: Lemmas) -> Expr:
    if not isinstance(expr, Prob):
        return map_children(expr, partial(unfolded, lemmas=lemmas))
    return expr if lemmas.get(expr, expr) == expr else unfolded(lemmas[expr], lemmas)


def unfolded_size(term: Prob, lemmas: Lemmas) -> int:
    """The number of terms in what the term unfolds to."""

    @cache
    def size(part: Prob) -> int:
        return 1 if lemmas.get(part, part) == part else sum(map(size, terms_of(lemmas[part])))

    return size(term)


def outlined_proof(query: Expr, formula: Expr, outline: Outline, setting: Setting) -> list[Step] | None:
    from symcausal.rules.proofs import find_proof  # most answers need no proof

    proof_of = cache(partial(find_proof, setting=setting))
    steps = proof_of(query, outline.start)
    if steps is None:
        return None
    line, steps = outline.start, list(steps)
    while place := next(((node, put) for node, put in positions(line) if node in outline.lemmas), None):
        term, put = place
        lemma = outline.lemmas[term] if isinstance(term, Prob) else term
        if (part := proof_of(term, lemma)) is None:
            return None
        steps += lift(part, put)
        line = put(lemma)
    last = [] if line == formula else proof_of(line, formula)
    return None if last is None else steps + last
