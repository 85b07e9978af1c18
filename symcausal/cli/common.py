"""What the subcommands share: exit statuses and output."""

import json
from typing import Any

import click

from symcausal.errors import printable

OK, WRONG, BAD_INPUT, UNDECIDED = 0, 1, 2, 3


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(record: Any) -> None:
    click.echo(json.dumps(record, indent=2))
