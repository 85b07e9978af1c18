import pytest

from tests.grading.marking import marked

UNCLEAR = {
    "bow": """I could not identify it, I ran out of time.
        We have not identified it
        It is not identifiable by the back-door criterion.
        My friend says it is not identifiable
        We need to show that it is not identifiable.
        It is not true that it is not identifiable.
        No formula yet
        Impossible to say
        Not calculated
        hedge
        None""",
    "collider": """False True
        No, I did not get to this one.
        Nope, can't do it
        I guess no
        Show that A and C are not independent given B.
        I was unable to prove A not _||_ C | B
        This question is incorrect""",
    "empty": "I have nothing\nI did not have the necessary time",
    "hopeless": "I could not find a set\nNot set",
    "adjust": "Some subset of {Z1, Z2}",
    "bayes": "See page 0.93",
}
PLAIN = {
    "bow": """The causal effect of X on Y is not identifiable from the observational distribution.
        We conclude that P(y|do(x)) cannot be identified.
        I think this is not identifiable, because of the confounder.
        Without monotonicity the effect is not point identified. We only get bounds.""",
    "collider": """No! Explaining away.
        The claim is false: conditioning on a collider makes A and C dependent.
        This is a v-structure, so A and C are dependent given B""",
    "adjust": "One valid set is {Z1}; {M} leaves a path open.",
    "bayes": "Posterior = 0.933, up from the prior of 0.7.",
    "union": "P(x,y|z,w) = P(x,y,w|z)/P(w|z) = P(x|z) P(y,w|z)/P(w|z) = P(x|z) P(y|w,z) = P(x|z,w) P(y|w,z)",
}


def cases(answers):
    return [(name, line.strip()) for name, lines in answers.items() for line in lines.splitlines()]


@pytest.mark.parametrize(("name", "answer"), cases(UNCLEAR))
def test_words_that_are_not_plain_go_to_a_person(tmp_path, name, answer):
    found = marked(tmp_path, name, answer)
    assert (found["points"], found["review"]) == (0, True)


@pytest.mark.parametrize(("name", "answer"), cases(PLAIN))
def test_a_plain_answer_needs_no_person(tmp_path, name, answer):
    found = marked(tmp_path, name, answer)
    assert (found["points"], found["review"]) == (100, False), found["remarks"]


def test_a_set_may_have_a_line_for_each_variable(tmp_path):
    assert marked(tmp_path, "adjust", "- Z1\n- M", ".md")["remarks"][0].startswith("{M, Z1} is no")
