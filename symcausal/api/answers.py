"""`batch`: an answer to each of many requests. No request can make it read a file."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, NoReturn

from symcausal.api.equality import equal
from symcausal.api.graph import Graph
from symcausal.api.identification import identify
from symcausal.api.options import options_of
from symcausal.api.report import Report, check_source
from symcausal.api.result import BAD_INPUT, OK, Result
from symcausal.api.simplification import simplify
from symcausal.api.typeset import Typeset
from symcausal.api.workers import as_input_error
from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.base.source import Source
from symcausal.read.independence import SIGN

Request = Mapping[str, Any]
Record = dict[str, Any]

_CACHED_GRAPH_CHARACTERS = 2_000

_SETTING = ("id", "command", "graph", "assume", "let", "binary")
_FIELDS = {
    "equal": ("left", "right", "model", "steps"),
    "prove": ("left", "right", "model"),
    "identify": ("query", "given", "steps", "witness"),
    "check": ("claim", "text", "query", "given", "problem", "model", "hint"),
    "simplify": ("expression",),
    "latex": ("expression",),
    "eval": ("expression", "query", "model", "steps"),
}
_IMPLIED = {"text": "check", "claim": "check", "left": "equal", "right": "equal", "query": "identify"}
_EXAMPLE = 'a line is like {"left": "P(y|do(x))", "right": "P(y|x)", "graph": "X -> Y"}'


def batch(requests: Iterable[Request | str], **defaults: Any) -> Iterator[Record]:
    """The answer to each request, a dict or a line of JSON, as `symcausal batch` writes it. It never raises.

    >>> [own["verdict"] for own in batch([{"claim": "P(y|do(x)) = P(y|x)"}, "oops"], graph="X -> Y")]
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


def answer(number: int, line: Request | str | bytes, defaults: Request) -> Record:
    """`defaults` stand in for the fields that the line lacks."""
    identifier = None
    try:
        own = _request(line)
        identifier = own.get("id")
        command = _command(own)
        record = _answer(
            command, {name: value for name, value in defaults.items() if value is not None} | own
        )
        ignored = [name for name in own if name not in _SETTING + _FIELDS[command]]
        head = {"id": identifier, "line": number, "command": command}
        return head | record | ({"ignored": ignored} if ignored else {})
    except Exception as error:
        return failure(number, as_input_error(error), identifier)


def _no_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number")


def _finite(text: str) -> float:
    return float(text) if abs(float(text)) < float("inf") else _no_number(text)


def _once_each(pairs: Iterable[tuple[str, Any]]) -> Record:
    fields: Record = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise InputError(f"the field {name} is there twice")
    return fields


def _request(line: Request | str | bytes) -> Record:
    found: object = line
    if isinstance(line, str | bytes):
        if len(line) > limits.BATCH_LINE_BYTES:
            raise InputError(f"the line is longer than {limits.BATCH_LINE_BYTES:,} bytes")
        try:
            text = line if isinstance(line, str) else line.decode("utf-8-sig")
            found = json.loads(
                text, object_pairs_hook=_once_each, parse_float=_finite, parse_constant=_no_number
            )
        except UnicodeDecodeError:
            raise InputError("the line is not UTF-8 text", advice="save it with the encoding UTF-8") from None
        except InputError:
            raise
        except ValueError as error:
            cause = (
                f"{error.msg}, at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            )
            raise InputError(f"the line is not JSON: {cause}", advice=_EXAMPLE) from None
    if not isinstance(found, Mapping):
        raise InputError("the line is not a JSON object", advice=_EXAMPLE)
    fields = _once_each((name.strip().lower(), value) for name, value in found.items())
    # A missing answer beside its query must not turn into a request to identify the query, which succeeds.
    if "query" in fields and "text" in fields and "command" not in fields:
        fields["command"] = "check"
    return {name: value for name, value in fields.items() if value is not None}


def _command(request: Request) -> str:
    if "command" in request:
        command = _text(request, "command").strip().lower()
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


def _text(request: Request, name: str) -> str:
    if name not in request:
        raise InputError(f"the field {name} is missing")
    value = request[name]
    if type(value) is int and name in ("left", "right"):
        return str(value)
    if not isinstance(value, str):
        raise InputError(f"the field {name} must be a string")
    return value


def _texts(request: Request, name: str) -> list[str]:
    value = request.get(name, [])
    if isinstance(value, str):
        return [value] if value.strip() else []
    if not isinstance(value, list | tuple) or not all(isinstance(own, str) for own in value):
        raise InputError(f"the field {name} must be a string or a list of strings")
    return list(value)


def _flag(request: Request, name: str) -> bool:
    if request.get(name, False) not in (True, False):
        raise InputError(f"the field {name} must be true or false")
    return bool(request.get(name))


_cached_graph = lru_cache(maxsize=128)(Graph)


def _graph(request: Request) -> Graph | None:
    if isinstance(shared := request.get("graph"), Graph):
        return shared
    text = "\n".join(_texts(request, "graph"))
    return (_cached_graph if len(text) <= _CACHED_GRAPH_CHARACTERS else Graph)(text) if text else None


def _model(request: Request) -> Any:
    model = request.get("model")
    # Only a string of one line can be taken for a file's name.
    return model + "\n" if isinstance(model, str) else model


def _answer(command: str, request: Request) -> Record:
    setting: Record = {
        "graph": _graph(request),
        "assume": _texts(request, "assume"),
        "let": _texts(request, "let"),
        "binary": _flag(request, "binary"),
    }
    steps = _flag(request, "steps") or command == "prove"
    result: Result
    if command == "check":
        return _checked(request, setting)
    if command == "simplify":
        return {"status": OK, **simplify(_text(request, "expression"), **setting).to_dict()}
    if command == "identify":
        given = _texts(request, "given") if request.get("given", "") != "" else None
        result = identify(_text(request, "query"), given=given, **setting)
    elif command == "latex":
        result = Typeset(Source(_text(request, "expression"), "<expression>"), options_of(**setting), False)
    elif command == "eval":
        from symcausal.api.model import Model  # most requests have no numbers

        model = Model(_model(request), **setting)
        text = _text(request, "query" if "query" in request else "expression")
        result = model.test(text) if SIGN.search(text) else model.query(text)
    else:
        result = equal(_text(request, "left"), _text(request, "right"), model=_model(request), **setting)
    return {"status": result.exit_status, **result.to_dict(steps=steps, witness=_flag(request, "witness"))}


def _checked(request: Request, setting: Record) -> Record:
    """With a query or a problem, the text is an answer to it and can't change the setting."""
    name = "claim" if "claim" in request and "text" not in request else "text"
    stated = [f"{field}: {own}" for field in ("query", "given") for own in _texts(request, field)]
    lines = [*_texts(request, "problem"), *stated]
    options = replace(
        options_of(**setting, model=_model(request)),
        problem=Source("\n".join(lines), "<problem>") if lines else None,
    )
    file = check_source(Source(_text(request, name), f"<{name}>"), options, True, _flag(request, "hint"))
    if name == "claim" and file.errors:
        raise file.errors[0]
    report = Report([file])
    verdict = next(
        (own for own in ("refuted", "unreadable", "undecided", "conditional", "proved") if file.counts[own]),
        None,
    )
    return {
        "status": report.exit_status,
        "verdict": verdict or "undecided",
        "goal_reached": file.goal and file.goal.is_reached,
        **report.to_dict(),
    }
