"""What is printed as JSON has the keys and the types that are declared."""

import json
import typing
from types import UnionType

import pytest

import symcausal as sc
from symcausal.write.records import FileRecord, VerdictRecord
from symcausal.write.views.evaluation import EvaluationRecord
from symcausal.write.views.identification import EstimandRecord
from tests.common import BOW, EXAMPLES, NAPKIN
from tests.write.test_findings import FAULTS, NOTES

RECORDS = [
    (FileRecord, lambda: sc.check(NOTES + FAULTS).to_dict()["files"][0]),
    (FileRecord, lambda: sc.check_file(EXAMPLES / "stuck.causal", hint=True).to_dict()["files"][0]),
    (FileRecord, lambda: sc.check_files("missing.causal").to_dict()["files"][0]),
    (VerdictRecord, lambda: sc.equal("E[f(X)]", "f(E[X])", let="function f").to_dict()),
    (VerdictRecord, lambda: sc.equal("P(X=1)", "0.5", let="P(X=1) = 0.4").to_dict()),
    (EstimandRecord, lambda: sc.identify("P(y|do(x))", NAPKIN).to_dict(steps=True, alternatives=True)),
    (EstimandRecord, lambda: sc.identify("P(y|do(x))", BOW, "P(x,y)").to_dict(witness=True)),
    (EvaluationRecord, lambda: sc.Model.read(EXAMPLES / "models" / "alarm.causal").query("P(b|a)").to_dict()),
]


def fits(value, kind):
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        fields = typing.get_type_hints(kind)
        has_keys = isinstance(value, dict) and kind.__required_keys__ <= value.keys() <= fields.keys()
        return has_keys and all(fits(value[key], fields[key]) for key in value)
    if origin in (UnionType, typing.Union):
        return any(fits(value, member) for member in arguments)
    if origin in (list, dict):
        members = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(fits(member, arguments[-1]) for member in members)
    return type(value) is kind


@pytest.mark.parametrize(("kind", "make"), RECORDS)
def test_a_record_fits_its_type(kind, make):
    record = json.loads(json.dumps(make()))
    assert fits(record, kind) and not fits({**record, "undeclared": 1}, kind)
