import symcausal as sc
from tests.grading.marking import BACK_DOOR, QUESTIONS


def test_a_student_is_marked_the_same_alone_and_after_others(tmp_path):
    slip = BACK_DOOR.replace("P(z)  by", "P(z|x)  by")
    answers = [BACK_DOOR, slip, f"\n\n{slip}", BACK_DOOR.replace("rule 2", "rule 1"), f"\n{BACK_DOOR}"]
    for number, answer in enumerate(answers):
        (tmp_path / f"{number}.txt").write_text(answer)
    problem = f"question backdoor, 100 points\n{QUESTIONS['backdoor']}"
    together = sc.grade(tmp_path, problem)
    assert [each["points"] for each in together.submissions] == [100, 75, 75, 90, 100]
    for record in together.submissions:
        alone = sc.grade(record["path"], problem)
        assert alone.submissions == [record]
        assert alone.feedback == {record["student"]: together.feedback[record["student"]]}
