"""The graphs on which counterexamples are sought have the assumptions."""

from random import Random

from symcausal.model.shapes import _share_no_cause
from tests.oracle.brute import Diagram
from tests.prover.test_soundness import EDGES
from tests.prover.text import assumption, setting_of

CLAIMS = """B_{a} _||_ A
C_{b} _||_ B; C_{b} _||_ B | A; C_{a,b} _||_ A, B; C_{a,b} _||_ B_{a}; C_{a} _||_ A | B
C_{b} _||_ A | B; B_{a} _||_ A | C; B_{a} _||_ C_{b} | A; B_{A=0} _||_ B_{A=1}; C_{a,b} _||_ A | B_{a}"""


def test_members_that_share_no_cause_are_independent():
    answers = []
    for seed in range(8):
        random = Random(seed)
        graph = "; ".join(
            ["A -> B", "B -> C", *(edge for edge in EDGES[1::2] + EDGES[4:] if random.random() < 0.4)]
        )
        model = Diagram(graph).random_model(random, (2,), structural=True)
        for text in CLAIMS.replace("\n", "; ").split("; "):
            answers.append(_share_no_cause(setting_of(graph=graph).graph, assumption(text)))
            assert not answers[-1] or model.satisfies(text), (graph, text)
    assert min(answers.count(True), answers.count(False)) > 15
