"""`batch`: an answer to each of many requests. No request can make it read a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from symcausal.api.equality import equal
from symcausal.api.graph.graph import Graph
from symcausal.api.graph.requests import GRAPH_FIELDS, graph_answer
from symcausal.api.identification import identify
from symcausal.api.options import options_of
from symcausal.api.report import Report, check_source
from symcausal.api.result import Result
from symcausal.api.simplification import simplify
from symcausal.api.typeset import Typeset
from symcausal.base.errors import InputError, listing
from symcausal.base.source import Source
from symcausal.base.status import BAD_INPUT, OK
from symcausal.base.workers import as_input_error
from symcausal.checker.status import worst_verdict
from symcausal.formats.requests import Fields, flag_field, read_request, text_field, texts_field
from symcausal.read.independence import is_independence

Record = dict[str, Any]

_CACHED_GRAPH_CHARACTERS = 2_000

_SETTING = ("id", "command", "graph", "assume", "let", "binary")
_FIELDS = {
    "equal": ("left", "relation", "right", "model", "steps"),
    "prove": ("left", "relation", "right", "model"),
    "identify": ("query", "given", "steps", "witness"),
    "bounds": ("query", "given", "model"),
    "graph": GRAPH_FIELDS,
    "check": ("claim", "text", "query", "given", "problem", "model", "hint"),
    "simplify": ("expression",),
    "latex": ("expression",),
    "eval": ("expression", "query", "model", "steps"),
}
_IMPLIED = {"text": "check", "claim": "check", "left": "equal", "right": "equal", "query": "identify"}


def batch(requests: Iterable[Fields | str], **defaults: Any) -> Iterator[Record]:
    """The answer to each request, a dict or a line of JSON, as `symcausal batch` writes it. It never raises.

    >>> [line["verdict"] for line in batch([{"claim": "P(y|do(x)) = P(y|x)"}, "oops"], graph="X -> Y")]
    ['proved', 'error']
    """
    for number, request in enumerate(requests, 1):
        if not isinstance(request, str) or request.strip():
            yield answer(number, request, defaults)


def failure(number: int, error: InputError, identifier: Any = None) -> Record:
    return {
        "id": identifier,
        "line": number,
        "status": BAD_INPUT,
        "verdict": "error",
        "error": error.to_dict(),
    }


def answer(number: int, line: Fields | str | bytes, defaults: Fields) -> Record:
    """`defaults` stand in for the fields that the line lacks."""
    identifier = None
    try:
        request = read_request(line)
        identifier = request.get("id")
        command = _command(request)
        record = _answer(
            command, {name: value for name, value in defaults.items() if value is not None} | request
        )
        ignored = [name for name in request if name not in _SETTING + _FIELDS[command]]
        head = {"id": identifier, "line": number, "command": command}
        return head | record | ({"ignored": ignored} if ignored else {})
    except Exception as error:
        return failure(number, as_input_error(error), identifier)


def _command(request: Fields) -> str:
    if "command" in request:
        command = text_field(request, "command").strip().lower()
        if command not in _FIELDS:
            raise InputError(
                f"unknown command {command}", advice=f"the commands are {listing(list(_FIELDS))}"
            )
        return command
    if "left" in request and "right" in request:
        return "equal"
    for name, command in _IMPLIED.items():
        if name in request:
            return command
    raise InputError("the line asks nothing", advice="give left and right, claim, query, text, or a command")


_cached_graph = lru_cache(maxsize=128)(Graph)


def _graph(request: Fields) -> Graph | None:
    if isinstance(shared := request.get("graph"), Graph):
        return shared
    text = "\n".join(texts_field(request, "graph"))
    return (_cached_graph if len(text) <= _CACHED_GRAPH_CHARACTERS else Graph)(text) if text else None


def _model(request: Fields) -> Any:
    model = request.get("model")
    # Only a string of one line can be taken for a file's name.
    return model + "\n" if isinstance(model, str) else model


def _answer(command: str, request: Fields) -> Record:
    setting: Record = {
        "graph": _graph(request),
        "assume": texts_field(request, "assume"),
        "let": texts_field(request, "let"),
        "binary": flag_field(request, "binary"),
    }
    steps = flag_field(request, "steps") or command == "prove"
    result: Result
    if command == "check":
        return _checked(request, setting)
    if command == "simplify":
        return {"status": OK, **simplify(text_field(request, "expression"), **setting).to_dict()}
    if command == "identify":
        given = texts_field(request, "given") if request.get("given", "") != "" else None
        result = identify(text_field(request, "query"), given=given, **setting)
    elif command == "bounds":
        from symcausal.api.bounds import bounds  # most requests have no numbers

        query, given = text_field(request, "query"), texts_field(request, "given")
        result = bounds(query, given=given, model=_model(request), **setting)
    elif command == "graph":
        result = graph_answer(setting["graph"], request)
    elif command == "latex":
        result = Typeset(
            Source(text_field(request, "expression"), "<expression>"), options_of(**setting), False
        )
    elif command == "eval":
        from symcausal.api.model import Model  # most requests have no numbers

        model = Model(_model(request), **setting)
        text = text_field(request, "query" if "query" in request else "expression")
        result = model.test(text) if is_independence(text) else model.query(text)
    else:
        left, right = text_field(request, "left"), text_field(request, "right")
        relation = text_field(request, "relation").strip() if "relation" in request else "="
        result = equal(left, right, relation=relation, model=_model(request), **setting)
    return {
        "status": result.exit_status,
        **result.to_dict(steps=steps, witness=flag_field(request, "witness")),
    }


def _checked(request: Fields, setting: Record) -> Record:
    """With a query or a problem, the text is an answer to it and can't change the setting."""
    name = "claim" if "claim" in request and "text" not in request else "text"
    stated = [f"{field}: {text}" for field in ("query", "given") for text in texts_field(request, field)]
    lines = [*texts_field(request, "problem"), *stated]
    options = replace(
        options_of(**setting, model=_model(request)),
        problem=Source("\n".join(lines), "<problem>") if lines else None,
    )
    file = check_source(
        Source(text_field(request, name), f"<{name}>"), options, True, flag_field(request, "hint")
    )
    if name == "claim" and file.errors:
        raise file.errors[0]
    report = Report([file])
    return {
        "status": report.exit_status,
        "verdict": worst_verdict(file),
        "goal_reached": file.goal and file.goal.is_reached,
        **report.to_dict(),
    }
