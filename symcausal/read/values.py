"""The declaration `values X: 0, 1`."""

import re
from dataclasses import replace

from symcausal.base.errors import InputError
from symcausal.base.parsing import unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant
from symcausal.expr.values import numeral
from symcausal.read.declarations import separated
from symcausal.syntax.lexemes import depth_change
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.notation import Atom, Notation, split, ungrouped
from symcausal.syntax.parser import parse
from symcausal.syntax.spelling import compact

_VALUE = re.compile(r'([-−]?[0-9]+(?:\.[0-9]+)?(?!\w))|("(?:[^"]|"")+"|\w+)|([^\s,;{}()\[\]\\])')


def with_values(domains: Domains, text: Excerpt, names: Names) -> Domains:
    """The domains with those that the text after `values` declares."""
    declared = dict(domains.declared)
    for part in separated(text, ";") if text.text.count(":") > 1 else [text]:
        try:
            variables, values = _declaration(part, names)
            for variable in variables:
                if declared.setdefault(variable, values) != values:
                    raise InputError(f"{variable} already has other values")
        except InputError as error:
            raise error.at(part.stripped().place()) from None
    return replace(domains, declared=declared)


def _unreadable() -> InputError:
    return InputError("can't read these values", advice="write values X: 0, 1")


def _declaration(text: Excerpt, names: Names) -> tuple[list[str], tuple[Constant, ...]]:
    lexemes = [lexeme for lexeme in lex_text(text) if not depth_change(lexeme)]
    sign = next((lexeme for lexeme in lexemes[1:] if lexeme.text in (":", "=", "in", ":=")), None)
    items = _VALUE.findall(text.text[sign.end - text.offsets[0] :]) if sign else []
    if not sign or any(stray for *_, stray in items):
        raise _unreadable()
    values = tuple(
        numeral(digits.replace("−", "-")) if digits else Constant(unquoted(word)) for digits, word, _ in items
    )
    if len(values) < 2 or len(set(values)) < len(values):
        raise InputError("a variable has two or more values, all different")
    head = text.part(len("values ") * text.text.startswith("values "), sign.start - text.offsets[0])
    return [_variable(item, names) for item in split(parse(lex_text(head), text.source))], values


def _variable(item: Notation, names: Names) -> str:
    if not isinstance(name := ungrouped(item), Atom) or name.kind != "NAME":
        raise _unreadable()
    scripts = (script if script.isalnum() else f"{{{script}}}" for script in map(compact, name.subs))
    return names.variable("_".join([name.text, *scripts]))
