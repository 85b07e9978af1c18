"""The answers to questions about a graph, each in words, as JSON and as a picture."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.criteria import Fault
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.graph.paths import Triple
from symcausal.graph.pattern import Pattern
from symcausal.graph.separation import Path
from symcausal.graph.set_questions import SetQuestion, VariableSet
from symcausal.write.document import Figure
from symcausal.write.graph_formats import graph_record, graph_text
from symcausal.write.pictures.marks import Marks


class GraphView(NamedTuple):
    lines: list[str]
    record: dict[str, Any]
    figure: Figure | None = None
    notes: Sequence[str] = ()


class ExplainedPath(NamedTuple):
    path: Path
    triples: tuple[Triple, ...]

    @property
    def is_open(self) -> bool:
        return all(triple.is_open for triple in self.triples)

    def __str__(self) -> str:
        states = ("blocked", "open")
        steps = (
            f"  {step.path}: {step.kind}, {states[step.is_open]}: {step.reason}" for step in self.triples
        )
        return "\n".join([f"{states[self.is_open]}: {self.path}", *steps])

    def to_dict(self) -> dict[str, Any]:
        triples = [
            {
                "variables": list(step.path.variables),
                "kind": step.kind,
                "open": step.is_open,
                "reason": step.reason,
            }
            for step in self.triples
        ]
        path = {
            "path": str(self.path),
            "variables": list(self.path.variables),
            "arrows": list(self.path.arrows),
        }
        return {**path, "open": self.is_open, "triples": triples}


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def spelled(claim: Independence) -> str:
    return f"{_listed(claim.x)} _||_ {_listed(claim.y)}" + f" | {_listed(claim.given)}" * bool(claim.given)


def _claim_record(claim: Independence) -> dict[str, Any]:
    return {"x": list(claim.x), "y": list(claim.y), "given": list(claim.given), "statement": spelled(claim)}


def _shaded(graph: MixedGraph, given: Iterable[str] = (), path: Path | None = None) -> Figure:
    return Figure(graph, marks=Marks(tuple(given), path))


def _caveats(graph: MixedGraph, conditioned: Container[str]) -> list[str]:
    """dagitty conditions on the variables that a file marks. We don't unless asked, so an answer says so."""
    return [
        f"note: the graph marks {_listed(unused)} as {role}, which this answer doesn't assume"
        for role, names in (("adjusted", graph.notes.adjusted), ("selected", graph.notes.selected))
        if (unused := [name for name in names if name not in conditioned])
    ] + [f"note: this answer takes {_listed(graph.notes.missing)} as never missing"] * bool(
        graph.notes.missing
    )


def _counted(items: Sequence[str], is_complete: bool, one: str, many: str, of: str = "") -> list[str]:
    """A heading, then the items, then a warning if there are more."""
    heading = f"{'' if is_complete else 'the first '}{len(items):,} {one if len(items) == 1 else many}{of}:"
    warning = [] if is_complete else ["cut short: there are more; raise the limit to see them"]
    return [heading, *(f"  {line}" for item in items for line in item.split("\n")), *warning]


def separation(graph: MixedGraph, claim: Independence, path: Path | None) -> GraphView:
    lines = [f"separated: the graph implies {spelled(claim)}"]
    if path:
        lines = [f"connected: the graph doesn't imply {spelled(claim)}", f"  open path: {path}"]
        lines.append("  (dependence is possible, not implied)")
    verdict = {"verdict": "connected" if path else "separated", "separated": not path}
    record = {**verdict, **_claim_record(claim), "path": path and str(path)}
    return GraphView(lines, record, _shaded(graph, claim.given, path), _caveats(graph, claim.given))


def paths(answer: GraphView, found: Sequence[ExplainedPath], is_complete: bool) -> GraphView:
    listed = (
        _counted(list(map(str, found)), is_complete, "path", "paths") if found else ["no path joins them"]
    )
    record = answer.record | {"paths": [path.to_dict() for path in found], "complete": is_complete}
    return answer._replace(lines=answer.lines + listed, record=record)


def connection(graph: MixedGraph, x: Sequence[str], given: Sequence[str], found: VariableSet) -> GraphView:
    line = (
        f"d-connected to {_listed(x)} given {_listed(given) or 'nothing'}: {_listed(found) or 'no variable'}"
    )
    record = {"x": list(x), "given": list(given), "connected": list(found)}
    return GraphView([line], record, _shaded(graph, given), _caveats(graph, given))


def independencies(
    graph: MixedGraph, observed: Sequence[str], claims: Sequence[Independence], is_complete: bool
) -> GraphView:
    setting = f" with {_listed(observed)} observed" * bool(observed)
    lines = [f"the graph implies no independence{setting}"]
    if claims:
        lines = _counted(list(map(spelled, claims)), is_complete, "independence", "independencies", setting)
    record = {
        "observed": observed,
        "independencies": list(map(_claim_record, claims)),
        "complete": is_complete,
    }
    return GraphView(lines, record, _shaded(graph, observed), _caveats(graph, observed))


def _subject(question: SetQuestion) -> str:
    x, y, include, exclude = (_listed(question.named(mask)) for mask in question[2:])
    forced = f", with {include}" * bool(include) + f", without {exclude}" * bool(exclude)
    return f" {question.criterion.relation.format(x, y)}{forced}"


def _assumed(question: SetQuestion, names: VariableSet) -> frozenset[str]:
    return names.union(question.graph.notes.selected if question.criterion.uses_selection else ())


def _shown(names: VariableSet) -> str:
    return repr(names) + " (the empty set)" * (not names)


def _search(question: SetQuestion, first: VariableSet | None, lines: list[str], **found: Any) -> GraphView:
    """`lines` are for a search that found something, of which `first` is drawn."""
    graph, name = question.graph, question.criterion.name
    fault = question.obstacle() if first is None else None
    masks = zip(("x", "y", "include", "exclude"), question[2:], strict=True)
    asked = {"kind": name, **{key: list(question.named(mask)) for key, mask in masks}}
    return GraphView(
        [f"there is no {name}{_subject(question)}", f"  {fault}"] if fault else lines,
        {**asked, "exists": not fault, "reason": fault and str(fault), **found},
        _shaded(graph, first or (), fault and fault.path),
        _caveats(graph, _assumed(question, question.named(question.include))),
    )


def found_set(question: SetQuestion, quality: str, found: VariableSet | None) -> GraphView:
    if found is None:
        return _search(question, None, [], set=None)
    line = f"a {quality} {question.criterion.name}{_subject(question)}: {_shown(found)}"
    return _search(question, found, [line], set=list(found))


def minimal_sets(question: SetQuestion, sets: Sequence[VariableSet], is_complete: bool) -> GraphView:
    name = f"minimal {question.criterion.name}"
    lines = _counted(list(map(_shown, sets)), is_complete, name, f"{name}s", _subject(question))
    return _search(
        question, sets[0] if sets else None, lines, sets=list(map(list, sets)), complete=is_complete
    )


def optimal_set(question: SetQuestion, found: VariableSet | None, exists: bool) -> GraphView:
    if found is not None:
        line = f"the optimal adjustment set{_subject(question)}: {_shown(found)}"
        return _search(question, found, [line], set=list(found))
    line = f"the graph shows no adjustment set{_subject(question)} to be the best in every model"
    return _search(question, VariableSet() if exists else None, [line], set=None)


def instruments(
    question: SetQuestion, found: Sequence[tuple[str, VariableSet]], is_complete: bool
) -> GraphView:
    items = [quoted(name) + f", given {_listed(given)}" * bool(given) for name, given in found]
    lines = _counted(items, is_complete, "instrument", "instruments", _subject(question))
    record = {
        "x": list(question.named(question.xs)),
        "y": list(question.named(question.ys)),
        "instruments": [{"instrument": name, "given": list(given)} for name, given in found],
        "complete": is_complete,
    }
    lines = lines if found else [f"no instrument was found{_subject(question)}"]
    return GraphView(lines, record, Figure(question.graph), _caveats(question.graph, ()))


def set_verdict(
    question: SetQuestion, tested: VariableSet, fault: Fault | None, smaller: VariableSet | None
) -> GraphView:
    what = f"a valid {question.criterion.name}{_subject(question)}"
    size = "it is minimal" if smaller is None else f"{_shown(smaller)} is enough"
    lines = (
        [f"no: {tested} is not {what}", f"  {fault}"] if fault else [f"yes: {tested} is {what}", f"  {size}"]
    )
    record = {
        "kind": question.criterion.name,
        "x": list(question.named(question.xs)),
        "y": list(question.named(question.ys)),
        "set": list(tested),
        "valid": fault is None,
        "minimal": fault is None and smaller is None,
        "reason": fault and fault.reason,
        "path": fault and fault.path and str(fault.path),
    }
    graph = question.graph
    return GraphView(
        lines,
        record,
        _shaded(graph, tested, fault and fault.path),
        _caveats(graph, _assumed(question, tested)),
    )


def equivalence(
    other: MixedGraph, claim: Independence | None, which: str | None, path: Path | None
) -> GraphView:
    lines = ["equivalent: the graphs imply the same independencies"]
    if claim:
        lines = [f"not equivalent: only the {which} graph implies {spelled(claim)}"]
        lines.append(f"  open path in the other: {path}")
    record = {"equivalent": not claim, "difference": claim and _claim_record(claim), "implied_by": which}
    return GraphView(
        lines, {**record, "path": path and str(path)}, claim and _shaded(other, claim.given, path)
    )


def reduction(graph: MixedGraph, is_fewest: bool, is_ancestral: bool) -> GraphView:
    count, rivals = (
        len(graph.directed) + len(graph.bidirected),
        "ancestral graph" if is_ancestral else "graph",
    )
    verdict = f"no {rivals} has fewer" if is_fewest else "the search for fewer reached its limit"
    # Comments, so that the output can be read as a graph.
    size = f"# the same independencies with {count} edge{'s' * (count != 1)}; {verdict}"
    record = graph_record(graph) | {"fewest": is_fewest, "ancestral": is_ancestral}
    return GraphView([graph_text(graph), size, "# its arrows need not be causal"], record, Figure(graph))


def cpdag_text(pattern: Pattern) -> str:
    kinds = ("->", pattern.directed_edges()), ("--", pattern.undirected_edges())
    edges = [f"{quoted(a)} {arrow} {quoted(b)}" for arrow, pairs in kinds for a, b in pairs]
    alone = zip(pattern.names, pattern.adjacent, strict=True)
    return "; ".join(edges + [quoted(name) for name, others in alone if not others])


def equivalence_class(
    pattern: Pattern | None, dags: Sequence[MixedGraph], is_complete: bool, reason: str | None
) -> GraphView:
    """With a `reason` there is no such DAG, and the pattern is that of the nearest class."""
    cpdag, texts = cpdag_text(pattern) if pattern else None, list(map(graph_text, dags))
    lines = [f"CPDAG: {cpdag}", *_counted(texts, is_complete, "DAG", "DAGs")]
    if reason:
        lines = ["no DAG implies exactly these independencies", f"  {reason}"]
        lines += [f"  their CPDAG: {cpdag}"] * bool(pattern)
    undirected: Sequence[Edge] = pattern.undirected_edges() if pattern and not reason else ()
    record = {
        "exists": bool(dags),
        "cpdag": None if reason else cpdag,
        "directed": list(map(list, pattern.directed_edges())) if pattern and not reason else [],
        "undirected": list(map(list, undirected)),
        "dags": texts,
        "complete": is_complete,
        "reason": reason,
        "nearest": cpdag if reason else None,
    }
    return GraphView(
        lines, record, Figure(dags[0], marks=Marks(undirected=tuple(undirected))) if dags else None
    )
