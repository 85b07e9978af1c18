"""The `symcausal` command. Each subcommand is a module, imported only when it runs."""

import atexit
import gc
import io
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError
from symcausal.base.status import BAD_INPUT, CLOSED_PIPE, INTERRUPTED

_COMMANDS = ("check", "grade", "equal", "identify", "bounds", "simplify", "eval", "latex", "graph", "batch", "lsp")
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
        return super().parse_args(ctx, [f" {arg}" if _NEGATIVE.match(arg) else arg for arg in args])

    @seldom_collecting()
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        # Left to Python or to click, each of the rest would be status 1, which means refuted.
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except OSError as error:
            _discard_output()
            if isinstance(error, BrokenPipeError):
                ctx.exit(CLOSED_PIPE)
            click.echo(f"error: can't finish the output: {error.strerror or error}", err=True)
            ctx.exit(BAD_INPUT)
        except (RecursionError, MemoryError):
            click.echo("error: this is too large or too deeply nested to check", err=True)
            ctx.exit(BAD_INPUT)


def _discard_output() -> None:
    """Python would try once more at exit to write what is buffered, and fail with a status of its own."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symcausal")
def main() -> None:
    """Check causal derivations, identify effects, evaluate models, and typeset the results.

    Exit status: 0 all proved or identified; 1 something refuted, wrongly justified or not identifiable;
    2 bad usage or input; 3 nothing wrong, but something undecided or unreadable.
    """
    atexit.register(gc.freeze)  # collecting what the process is about to give back anyway takes a while
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
