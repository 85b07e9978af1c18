"""The manual's limits and codes are those of the source."""

import ast

from symcausal.base import limits
from symcausal.base.codes import ERRORS, FINDINGS
from symcausal.grading.marks import REMARKS
from tests import commands_page
from tests.test_layout import nodes

# Where a call that has no `code=` takes its code.
POSITIONS = {
    "InputError": 3,
    "Unparsable": 3,
    "error": 3,
    "Diagnostic": 0,
    "Skipped": 1,
    "Remark": 0,
    "remark": 0,
}


def test_the_commands_page_is_current():
    written = commands_page.PATH.read_text(encoding="utf-8")
    assert written == commands_page.page(), "run python -m tests.commands_page"
    assert [name for name in limits._fields if f"`{name}`" not in written] == []


def test_each_code_in_the_source_is_defined():
    used = set()
    for _, node in nodes("**/*.py"):
        if isinstance(node, ast.Call):
            position = POSITIONS.get(getattr(node.func, "id", None) or getattr(node.func, "attr", None))
            codes = [keyword.value for keyword in node.keywords if keyword.arg == "code"]
            codes += node.args[position : position + 1] if position is not None else []
            used |= {code.value for code in codes if isinstance(code, ast.Constant)}
    assert len(used) > 40 and used - {*FINDINGS, *ERRORS, *REMARKS} == set()
