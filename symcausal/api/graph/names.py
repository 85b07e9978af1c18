"""From the ways that callers name variables to their numbers in a graph."""

import re
from collections.abc import Iterable

from symcausal.base.errors import InputError
from symcausal.graph.mixed import MixedGraph, mask_of

Variables = str | Iterable[str]

_NAME = re.compile(r'"((?:[^"]|"")+)"|([^,;"]+)')


def spellings(variables: Variables) -> list[str]:
    """The names in `"A, B"`, `"{A, B}"` or a collection. A set's are sorted, so that output never varies."""
    if isinstance(variables, (set, frozenset)):
        return sorted(map(str, variables))
    if not isinstance(variables, str):
        return list(map(str, variables)) if isinstance(variables, Iterable) else [str(variables)]
    text = variables.strip()
    if text[:1] + text[-1:] in ("{}", "()", "[]", "∅∅"):
        text = text[1:-1]
    names = (inside.replace('""', '"') or bare.strip() for inside, bare in _NAME.findall(text))
    return [name for name in names if name]


def numbers(graph: MixedGraph, variables: Variables | None) -> list[int]:
    """The variables' numbers, each once."""
    index = graph.index
    if variables is None:
        return []
    if isinstance(variables, str):
        if variables in index:
            return [index[variables]]
        if name := graph.vocabulary.find(variables):
            return [index[name]]
    elif type(variables) in (list, tuple):
        # Exact names are the usual case, and a query on a small graph takes only microseconds.
        try:
            return [index[name] for name in dict.fromkeys(variables)]
        except (KeyError, TypeError):
            pass
    found = []
    for spelling in spellings(variables):
        if spelling in index:
            found.append(index[spelling])
        else:
            words = spelling.split()
            is_list = not graph.vocabulary.find(spelling) and words and all(map(graph.vocabulary.find, words))
            found += [index[graph.vocabulary.variable(word)] for word in (words if is_list else [spelling])]
    return list(dict.fromkeys(found))


def mask(graph: MixedGraph, variables: Variables | None) -> int:
    return mask_of(numbers(graph, variables))


def disjoint(graph: MixedGraph, required: int, *sets: Variables | None) -> list[list[int]]:
    """The numbers in each set. No two may share a variable, and the first `required` may not be empty."""
    lists = [numbers(graph, variables) for variables in sets]
    if not all(lists[:required]):
        raise InputError("a set of variables is empty", advice="name at least one on each side")
    seen: set[int] = set()
    for members in lists:
        if not seen.isdisjoint(members):
            name = graph.names[min(seen.intersection(members))]
            raise InputError(
                f"the sets overlap: {name} is in two of them", advice="give each variable one role"
            )
        seen.update(members)
    return lists
