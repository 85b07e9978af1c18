"""Small documents with the habits of real ones, checked with no options. The labels are model-labelled."""

from tests import cases
from tests.read.reports import check, letters


@cases.each("excerpts")
def test_no_false_alarm_and_no_slip_passed(row, tmp_path):
    report = check(tmp_path, row["text"], row["suffix"])
    verdicts, slips = letters(report), row["wrong_steps"]
    assert len(verdicts) >= row["steps"] and set(verdicts) <= set("pcCr"), report.text(steps=True)
    assert verdicts.count("r") <= len(slips), report.text()
    if slips:
        assert set(verdicts) & set("Cr"), report.text(steps=True)
    else:
        assert all(step["reason"] != "wrong" for step in report.steps), report.text()
    if row["self_contained"]:
        assert set(verdicts) <= set("pc"), report.text()
