"""`symcausal lsp`."""

from importlib.util import find_spec

import click

from symcausal.base.errors import InputError


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients add it unasked
def command() -> None:
    """Serve an editor by the Language Server Protocol, on standard input and output."""
    if not find_spec("pygls"):
        raise InputError("the language server needs pygls", advice="pip install 'symcausal[editor]'")
    from symcausal.editor.server import server

    server.start_io()
