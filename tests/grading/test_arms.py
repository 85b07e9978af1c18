import pytest

from tests.grading.marking import marked

GENERAL = "E[Y(a)] = E[E[Y(a)|L]] = E[E[Y(a)|A=a,L]] = E[E[Y|A=a,L]]\n"
STATED = "E[Y(a)] = E[E[Y|A=a,L]]\n"
ONE, ZERO, STATED_ONE, STATED_ZERO = (line.replace("a", a) for line in (GENERAL, STATED) for a in "10")
FORMULA = "E[E[Y|A=1,L]] - E[E[Y|A=0,L]]"
RESULT = f"E[Y(1)] - E[Y(0)] = {FORMULA}"
TREATED = "E[Y(1)|A=1] = E[Y|A=1]"
UNTREATED = "E[Y(0)|A=1] = E[E[Y(0)|A=1,L]|A=1] = E[E[Y|A=0,L]|A=1]"
ON_THE_TREATED = "E[Y|A=1] - E[E[Y|A=0,L]|A=1]"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (
            "contrast",
            "E[Y(1) - Y(0)] = E[E[Y(1)|L] - E[Y(0)|L]] = E[E[Y(1)|A=1,L] - E[Y(0)|A=0,L]]"
            " = E[E[Y|A=1,L] - E[Y|A=0,L]]",
        ),
        ("contrast", GENERAL + RESULT),
        ("contrast", f"{ONE}{ZERO}ATE = {FORMULA}"),
        ("contrast", f"{ONE}{ZERO}Subtracting gives {FORMULA}"),
        ("contrast", f"Claim: {STATED_ONE}{ONE}Similarly {STATED_ZERO}{RESULT}"),
        ("arm", GENERAL),
        ("arm", GENERAL + STATED_ONE),
        ("treated", f"${TREATED}$\n\n${UNTREATED}$\n\n$$\\tau = {ON_THE_TREATED}$$"),
        ("treated", f"${TREATED}$\n\n${UNTREATED}$\n\nSo the effect is ${ON_THE_TREATED}$."),
    ],
)
def test_the_arms_may_be_worked_in_any_textbook_way(tmp_path, name, answer):
    found = marked(tmp_path, name, answer)
    assert (found["points"], found["remarks"]) == (100, [])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("contrast", STATED_ONE + STATED_ZERO + RESULT),
        ("contrast", STATED + RESULT),
        ("contrast", STATED_ZERO + RESULT),
        ("contrast", f"E[Y(1)] - E[Y(0)] = E[E[Y|A=1,L]] - E[Y(0)] = {FORMULA}"),
        ("arm", STATED + STATED_ONE),
        ("treated", f"{TREATED}\nThe other is similar.\nATT = {ON_THE_TREATED}"),
    ],
)
def test_stating_an_arm_does_not_derive_it(tmp_path, name, answer):
    found = marked(tmp_path, name, answer)
    assert found["points"] < 75 and {"leap", "unfinished"} & set(found["codes"])


@pytest.mark.parametrize("ending", ["", "ATE = E[E[Y|A=0,L]] - E[E[Y|A=1,L]]"])
def test_arms_that_are_not_rightly_joined_go_to_a_person(tmp_path, ending):
    found = marked(tmp_path, "contrast", GENERAL + ending)
    assert (found["points"], found["review"]) == (75, True)


def test_the_other_arm_is_another_question(tmp_path):
    assert marked(tmp_path, "arm", ZERO)["codes"] == ["other-question"]
