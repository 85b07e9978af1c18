"""The `symcausal` command. Each subcommand is a module, imported only when it runs."""

import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn, TextIO

import click

from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError
from symcausal.base.status import BAD_INPUT, CLOSED_PIPE, INTERRUPTED

_COMMANDS = {
    "check": "Judge every step in worksheets, papers and notebooks.",
    "grade": "Mark a class's answers to an assignment, with feedback.",
    "equal": "Prove or refute one equation or inequality.",
    "identify": "Derive a formula for a query, or show that there is none.",
    "bounds": "Give sharp bounds on a query.",
    "simplify": "Write the shortest equal expression found.",
    "eval": "Give the exact value of an expression in a model.",
    "latex": "Typeset an expression, a chain or a worksheet.",
    "graph": "Separation, adjustment, projection, discovery, drawing.",
    "batch": "Answer JSON Lines, one line for each.",
    "lsp": "Serve an editor by the Language Server Protocol.",
}
_NEGATIVE = re.compile(r"-(?![-gmo])(.*[(\[]|[0-9.]+(/|$))")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"symcausal.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A space keeps an expression that starts with a minus sign from being taken for an option.
        args = [f" {arg}" if _NEGATIVE.match(arg) else arg for arg in args]
        with _failures_as_statuses():  # --help and --version are written here
            return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):  # click would import each command for its summary
            formatter.write_dl(list(_COMMANDS.items()))

    @seldom_collecting
    def invoke(self, ctx: click.Context) -> Any:
        with _failures_as_statuses():
            return super().invoke(ctx)

    def main(self, *args: Any, **options: Any) -> Any:
        with _failures_as_statuses():  # click's own messages may fail to be written
            return super().main(*args, **options)


@contextmanager
def _failures_as_statuses() -> Iterator[None]:
    """Left to Python or to click, each of these would be status 1, which means refuted."""
    try:
        yield
    except InputError as error:
        _leave(BAD_INPUT, f"error: {error}")
    except KeyboardInterrupt:
        _leave(INTERRUPTED, "interrupted")
    except BrokenPipeError:
        _discard(sys.stdout)
        _leave(CLOSED_PIPE)
    except OSError as error:
        _discard(sys.stdout)
        _leave(BAD_INPUT, f"error: can't finish the output: {error.strerror or error}")
    except (RecursionError, MemoryError):
        _leave(BAD_INPUT, "error: this is too large or too deeply nested to check")


def _leave(status: int, message: str = "") -> NoReturn:
    try:
        click.echo(message, err=True, nl=bool(message))
    except OSError:
        _discard(sys.stderr)
    sys.exit(status)


def _discard(stream: TextIO) -> None:
    """Python would try once more at exit to write what is buffered, and fail with a status of its own."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symcausal")
def main() -> None:
    """Check causal derivations, identify effects, evaluate models, and typeset the results.

    Exit status: 0 all proved or identified; 1 something refuted, wrongly justified or not identifiable;
    2 bad usage or input; 3 nothing wrong, but something undecided, unreadable or resting on an
    assumption that the document doesn't state.
    """
    atexit.register(gc.freeze)  # collecting what the process is about to give back anyway takes a while
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
