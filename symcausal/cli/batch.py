"""`symcausal batch`."""

import io
import json
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from symcausal.api.batch import Record, answer, failure
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.status import worst
from symcausal.base.workers import Workers
from symcausal.cli.common import jobs_option, model_option, setting_options
from symcausal.formats.requests import Fields

Line = tuple[int, bytes]

_BLOCK_BYTES = 1 << 18
_LINES_WORTH_A_POOL = 64


def _blocks(stream: io.BufferedIOBase) -> Iterator[list[Line]]:
    """The lines that have arrived, without waiting for more. An overlong line is cut short."""
    rest, count = b"", 0
    while data := stream.read1(_BLOCK_BYTES):
        if not (count or rest) and data.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise InputError("the input is not UTF-8 text", advice="save it with the encoding UTF-8")
        *lines, rest = (rest + data).split(b"\n")
        rest = rest[: limits.BATCH_LINE_BYTES + 1]
        yield [(number, line) for number, line in enumerate(lines, count + 1) if line.strip()]
        count += len(lines)
    if rest.strip():
        yield [(count + 1, rest)]


def _written(record: Record) -> tuple[int, str]:
    return record["status"], json.dumps(record)


def _answered(defaults: Fields, line: Line) -> tuple[int, str]:
    return _written(answer(*line, defaults))


def _failed(line: Line, error: InputError) -> tuple[int, str]:
    return _written(failure(line[0], error))


@click.command("batch")
@click.argument("file", type=click.File("rb"), default="-")
@setting_options
@model_option
@click.option("--steps", is_flag=True, help="Write the proofs.")
@click.option("--witness", is_flag=True, help="Write two models for each unidentifiable query.")
@jobs_option
def command(file: io.BufferedIOBase, jobs: int | None, **defaults: Any) -> None:
    """Answer JSON Lines from FILE or standard input, one line for each and in order.

    \b
    {"id": 1, "left": "P(y|do(x))", "right": "P(y|x)", "graph": "X -> Y"}
    {"id": 2, "claim": "X _||_ Y | Z", "graph": "X -> Z -> Y"}
    {"id": 3, "query": "P(y)", "given": ["P(y|x)", "P(x)"]}
    {"id": 4, "text": "P(x,y) = P(y|x) P(x)  by chain rule"}

    The options stand in for fields that a line lacks. The exit status is the worst of the lines'.
    """
    statuses = set()
    with Workers(
        partial(_answered, defaults), _failed, 0 if jobs == 1 else jobs, _LINES_WORTH_A_POOL
    ) as workers:
        for block in _blocks(file):
            for status, text in workers.map(block):
                statuses.add(status)
                print(text, file=sys.stdout, flush=True)
    if not statuses:
        raise InputError("there is no line to answer")
    click.get_current_context().exit(worst(statuses))
