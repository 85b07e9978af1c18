"""Verdicts on chains, kept from one check to the next. They hold wherever in the text a chain has moved."""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import Any, NamedTuple

from symcausal.base.allowance import Allowance, charge, current_allowance
from symcausal.base.errors import Place
from symcausal.checker.chains import CheckedChain
from symcausal.checker.claims import Chain, Link
from symcausal.checker.open_numbers import is_about_numbers
from symcausal.checker.scope import Numbers, StepScope
from symcausal.expr.names import Names
from symcausal.graph.mixed import MixedGraph


class _Shape(NamedTuple):
    """A digest of all that a value holds but its places, and those places."""

    digest: bytes
    places: list[Place]


class _Verdicts(NamedTuple):
    checked: CheckedChain
    places: list[Place]  # of the chain and the facts, when they were judged
    work: float
    work_left: float | None  # of the file's allowance beforehand, if that cut some step short

    def fits(self, allowance: Allowance) -> bool:
        return self.work <= allowance.share if self.work_left is None else self.work_left == allowance.left


def _pickled(value: object, reducers: dict[type, Callable[[Any], Any]], is_tree: bool = False) -> bytes:
    pickler = pickle.Pickler(stream := io.BytesIO())
    pickler.dispatch_table = reducers
    pickler.fast = is_tree  # equal values then give equal bytes, whichever of their parts are one object
    pickler.dump(value)
    return stream.getvalue()


def _shape(value: object, is_tree: bool = True) -> _Shape:
    places: list[Place] = []

    def of_place(place: Place) -> object:
        places.append(place)
        return tuple, ()

    def of_names(names: Names) -> object:  # with no graph, they gather every variable of the file
        return tuple, ((names.style, names.signatures, None if names.is_open else list(names.variables)),)

    def of_graph(graph: MixedGraph) -> object:  # without what it has worked out since it was made
        return tuple, ((graph.declared, graph.directed, graph.bidirected, graph.latent, graph.notes),)

    data = _pickled(value, {Place: of_place, Names: of_names, MixedGraph: of_graph}, is_tree)
    return _Shape(blake2b(data, digest_size=16).digest(), places)


class _NumbersInUse:
    """Notices whether a chain has to do with its section's numbers, which each such chain adds to."""

    def __init__(self, numbers: Numbers) -> None:
        self._numbers, self.is_used = numbers, False

    def judge(self, link: Link, *arguments: Any) -> Any:
        self.is_used |= is_about_numbers(link)
        return self._numbers.judge(link, *arguments)

    def record(self, *arguments: Any) -> None:
        self.is_used = True
        self._numbers.record(*arguments)


class Memory:
    """The verdicts of one check, which takes from an earlier check's whatever still holds."""

    def __init__(self, earlier: "Memory | None" = None, chains: Sequence[Chain] = ()) -> None:
        self._earlier = earlier._verdicts if earlier else {}
        self._verdicts: dict[object, _Verdicts] = {}
        self._shapes: dict[int, tuple[object, _Shape]] = {}
        self.judged = 0  # chains that had to be judged anew
        for chain in chains:  # before judging adds to it
            self._shared_shape(chain.knowledge, is_tree=False)

    def _shared_shape(self, value: object, is_tree: bool = True) -> _Shape:
        if id(value) not in self._shapes:
            self._shapes[id(value)] = value, _shape(value, is_tree)
        return self._shapes[id(value)][1]

    def checked(
        self, chain: Chain, scope: StepScope, judge: Callable[[Chain, StepScope], CheckedChain]
    ) -> CheckedChain:
        """What `judge` gives, which is called only if the chain or what it may rest on has changed."""
        parts = (chain.setting, chain.knowledge, *chain.premises)
        alone = [_shape((chain.links, chain.given, chain.query, chain.written, chain.names, scope.work))]
        alone += map(self._shared_shape, parts)
        with_facts = [*alone, _shape(scope.facts)]
        allowance = current_allowance()
        for key, places in map(_key, (alone, with_facts)):
            found = self._verdicts.get(key) or self._earlier.get(key)
            if found and found.fits(allowance) and (moved := _moved(found, chain, places)):
                self._verdicts[key] = found._replace(checked=moved, places=places)
                charge(found.work)
                return moved
        numbers = scope.numbers and _NumbersInUse(scope.numbers)
        left, stops = allowance.left, allowance.stops
        checked = judge(chain, replace(scope, numbers=numbers))
        self.judged += 1
        if not (numbers and numbers.is_used):
            is_proved = all(step.decision.verdict in ("proved", "unreadable") for step in checked.steps)
            key, places = _key(alone if is_proved else with_facts)
            was_stopped = allowance.stops > stops
            self._verdicts[key] = _Verdicts(
                checked, places, left - allowance.left, left if was_stopped else None
            )
        return checked


def _key(shapes: Sequence[_Shape]) -> tuple[object, list[Place]]:
    """It says which of the places are the same, and not where they are."""
    numbers: dict[Place, int] = {}
    pattern = tuple(numbers.setdefault(place, len(numbers)) for shape in shapes for place in shape.places)
    return (b"".join(shape.digest for shape in shapes), pattern), list(numbers)


def _moved(found: _Verdicts, chain: Chain, places: list[Place]) -> CheckedChain | None:
    """The verdicts with the chain's present places. None if some message has a line number in its words."""
    checked = found.checked
    if places != found.places:
        if b"line " in _pickled([(step.obstacle, step.decision.limit) for step in checked.steps], {}):
            return None
        present = dict(zip(found.places, places, strict=True))
        data = _pickled(checked.steps, {Place: lambda place: (Place, tuple(present.get(place, place)))})
        checked = replace(checked, steps=pickle.loads(data))
    return replace(checked, chain=chain if checked.chain.links else replace(chain, links=()))
