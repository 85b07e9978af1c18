"""The values of a step's indices that its reading leaves out, since it takes different letters to differ.

A model in which two variables are one is a limit of models in which they differ, so an equation or a weak
inequality carries over to it. A strict inequality needn't.
"""

from collections.abc import Iterator
from itertools import combinations, permutations

from symcausal.base import limits
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.context import Index
from symcausal.expr.nodes import Expr

Corner = tuple[str, tuple[Expr, Expr] | None]  # where it is, and the sides there if they can be read


def corners(found: Elaboration, position: int, is_strict: bool) -> tuple[Corner, ...]:
    """Where a proof of the step must be made again. In a document, different letters are meant to differ."""
    if found.context.is_document or not any(cut.letter for cut in found.cuts):
        return ()
    reader = found.reader()
    found.pair(reader, position, found.scope)
    for family, spans in sorted(reader.found.ranges.items()):
        letters = {cut.letter for cut in reader.found.cuts[family]} - {""} - found.usage.bound
        long = {end.letter for first, last in spans if first.letter != last.letter for end in (first, last)}
        lengths = {last.letter for _, last in spans if last.letter.isupper() or last.letter in tuple("nmd")}
        for pair in combinations(sorted(letters), 2):
            if long.intersection(pair) and len(lengths.intersection(pair)) != 1 and not found.orders(*pair):
                return ((f"for every order of {pair[0]} and {pair[1]}", None),)
    return tuple(_coincidences(found, position)) if is_strict else ()


def _coincidences(found: Elaboration, position: int) -> Iterator[Corner]:
    pending: list[dict[str, Index]] = [{}]
    for count, indices in enumerate(pending):  # grows as it goes
        if count > limits.RELATIONS_USED:
            yield "wherever two of its indices are equal", None
            return
        reader = found.reader()
        sides = found.pair(reader, position, found.scope._replace(indices=indices))
        if indices:
            yield "where " + " and ".join(f"{letter} = {place}" for letter, place in indices.items()), sides
        for _, places in sorted(reader.found.places.items()):
            for first, second in permutations(sorted(places), 2):
                letter, place = first.letter, second.plus(-first.offset)
                is_free = letter not in (*indices, *found.usage.bound) and place.letter not in indices
                if is_free and letter > place.letter and (place.letter or place.offset >= 0):
                    moved = {k: place.plus(v.offset) if v.letter == letter else v for k, v in indices.items()}
                    if (new := {**moved, letter: place}) not in pending:
                        pending.append(new)
