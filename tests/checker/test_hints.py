from random import Random

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW, FRONT_DOOR, NAPKIN, run
from tests.oracle.brute import holds

QUERY = "P(y|do(x))"


def derivation(text, graph):
    return sc.check(text, graph=graph, hint=True).to_dict()["files"][0]["derivations"][0]


@pytest.mark.parametrize(
    ("graph", "given"),
    [(BACK_DOOR, ""), (FRONT_DOOR, ""), (NAPKIN, ""), ("Z -> X -> Y; Z -> W -> Y", "given: P(x,y,w)\n")],
)
def test_following_the_hints_finishes_the_derivation(graph, given):
    text = given + QUERY
    for _ in range(15):
        hint = derivation(text, graph).get("hint")
        if hint is None:
            break
        text += f"\n= {hint['expression']} by {hint['rule']}"
    report = sc.check(text, graph=graph)
    assert report and "do(" not in report.steps[-1]["right"]
    assert {step["reason"] for step in report.steps} == {"ok"}


@pytest.mark.parametrize(
    ("graph", "line", "change"),
    [
        (BACK_DOOR, "sum_<z> P(y|x,z)", "the weight P(z)"),
        (BACK_DOOR, "sum_<z> P(y|x) P(z)", "P(y|x,z) in place of P(y|x)"),
        (BACK_DOOR, "sum_<z> P(y|x,z) P(z|x)", "P(z) in place of P(z|x)"),
        (BACK_DOOR, "sum_<z> P(y|x,z) P(x)", "P(z) in place of P(x)"),
        (BACK_DOOR, "sum_<z> P(y,x,z) P(z)", "P(y|x,z) in place of P(y,x,z)"),
        (BACK_DOOR, "P(y|x,z) P(z)", "a sum over z"),
        (FRONT_DOOR, "sum_<z,x> P(z|x) P(y|x,z) P(x)", "P(z|x) in place of P(z|x')"),
    ],
)
def test_a_false_step_gets_the_nearest_true_line(graph, line, change):
    (step,) = derivation(f"{QUERY} = {line}", graph)["steps"]
    assert (step["verdict"], step["hint"]["change"]) == ("refuted", change)
    assert holds(QUERY, step["hint"]["expression"], graph, Random(0))


def test_a_dead_end_is_named():
    assert "no derivation leads" in derivation(QUERY, BOW)["hint"]["message"]


def test_the_command_gives_hints_only_when_asked(tmp_path):
    (tmp_path / "stuck.causal").write_text(f"graph: {BACK_DOOR}\n{QUERY}\n")
    asked = run("check", tmp_path / "stuck.causal", "--hint")
    assert asked.exit_code == 3 and "by total probability" in asked.output
    assert "hint:" not in run("check", tmp_path / "stuck.causal").output


def test_an_inequality_is_no_line_to_go_on_from_or_to_mend():
    for text in ("P(y,z|do(x)) <= P(y|do(x))", "P(y|do(x)) <= P(y,z|do(x))"):
        assert "hint" not in str(sc.check(text, graph="Z -> X -> Y; Z -> Y", hint=True))
