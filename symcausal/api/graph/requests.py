"""Questions about a graph, as lines of a batch. The fields are named like the command's options."""

from typing import Any

from symcausal.api.graph.graph import Graph
from symcausal.api.result import Result
from symcausal.base.errors import InputError, listing
from symcausal.formats.requests import Fields, flag_field, text_field, texts_field

GRAPH_FIELDS = tuple("question x y given include exclude test do effect selection optimal smallest".split())
_SETS = {
    "separators": ("minimal_separators", "is_separator"),
    "adjust": ("adjustment_sets", "is_adjustment_set"),
    "front-door": ("front_door_sets", "is_front_door_set"),
}
_QUESTIONS = (
    "separated",
    "connected",
    "independencies",
    *_SETS,
    "instruments",
    "relatives",
    "swig",
    "factorize",
)


def graph_answer(graph: Graph | None, request: Fields) -> Result:
    from symcausal.api.graph.sets import OptimalSet, Relatives  # most batches have no such line

    def names(field: str) -> Any:
        value = request.get(field)
        return value if value is None or isinstance(value, str) else texts_field(request, field)

    question, x, y = text_field(request, "question").strip().lower(), names("x"), names("y")
    if graph is None:
        raise InputError("the field graph is missing")
    if question in _SETS:
        search, test = (getattr(graph, method) for method in _SETS[question])
        kind = {name: text_field(request, name) for name in ("effect", "selection") if name in request}
        if kind and question != "adjust":
            raise InputError(f"the field {min(kind)} goes with the question adjust")
        if "test" in request:
            found: Result = test(x, y, names("test"), **kind)
            return found
        sets = search(x, y, names("include"), names("exclude"), **kind)
        found = sets.smallest() if flag_field(request, "smallest") else sets
        return OptimalSet(sets) if flag_field(request, "optimal") else found
    match question:
        case "separated":
            return graph.separated(x, y, names("given"))
        case "connected":
            return graph.connected(x, names("given"))
        case "independencies":
            return graph.independencies(names("given"))
        case "instruments":
            return graph.instruments(x, y)
        case "relatives":
            return Relatives(graph.diagram, x)
        case "swig":
            return graph.swig(x or names("do") or ())
        case "factorize":
            return graph.factorization(names("do") or ())
    raise InputError(f"unknown question {question}", advice=f"the questions are {listing(_QUESTIONS)}")
