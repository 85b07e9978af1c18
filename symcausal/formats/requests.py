"""A line of a batch: a JSON object, and its fields."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from symcausal.base import limits
from symcausal.base.errors import InputError

Fields = Mapping[str, Any]

_EXAMPLE = 'a line is like {"left": "P(y|do(x))", "right": "P(y|x)", "graph": "X -> Y"}'


def _no_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number")


def _finite(text: str) -> float:
    return float(text) if abs(float(text)) < float("inf") else _no_number(text)


def _once_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if fields.setdefault(name, value) != value:
            raise InputError(f"the field {name} is there twice")
    return fields


def read_request(line: Fields | str | bytes) -> dict[str, Any]:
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


def text_field(request: Fields, name: str) -> str:
    if name not in request:
        raise InputError(f"the field {name} is missing")
    value = request[name]
    if type(value) is int and name in ("left", "right"):
        return str(value)
    if not isinstance(value, str):
        raise InputError(f"the field {name} must be a string")
    return value


def texts_field(request: Fields, name: str) -> list[str]:
    value = request.get(name, [])
    if isinstance(value, str):
        return [value] if value.strip() else []
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise InputError(f"the field {name} must be a string or a list of strings")
    return list(value)


def flag_field(request: Fields, name: str) -> bool:
    if request.get(name, False) not in (True, False):
        raise InputError(f"the field {name} must be true or false")
    return bool(request.get(name))
