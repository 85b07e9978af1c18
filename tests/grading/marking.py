"""An assignment with a question of each kind, and the marks for one answer to it."""

import symcausal as sc

QUESTIONS = {
    "backdoor": "graph: Z -> X -> Y; Z -> Y\nquery: P(y|do(x))\ngiven: P(x,y,z)",
    "frontdoor": "graph: X -> Z -> Y; X <-> Y\nquery: P(y|do(x))",
    "bow": "graph: X -> Y -> Z; X <-> Y\nquery: P(y|do(x))",
    "collider": "graph: A -> B <- C\nquery: A _||_ C | B",
    "chain": "graph: A -> B -> C\nquery: A _||_ C | B",
    "bayes": "values E: 0, 1\nvalues C: 0, 1\nlet P(E=1) = 0.7; P(C=1|E=1) = 0.6; P(C=1|E=0) = 0.1\n"
    "query: P(E=1|C=1)",
    "either": "Y := M or T\nlet P(M=1) = m; P(T=1) = t\nquery: P(Y=1)",
    "contrast": "graph: L -> A -> Y; L -> Y\nquery: E[Y(A=1)] - E[Y(A=0)]",
    "arm": "assume: Y(a) _||_ A | L\nquery: E[Y(A=1)]",
    "treated": "assume: Y(0) _||_ A | L\nquery: E[Y(A=1)|A=1] - E[Y(A=0)|A=1]",
    "napkin": "graph: W -> Z -> X -> Y; W <-> X; W <-> Y\nquery: P(y|do(x))",
    "union": "assume: X _||_ Y, W | Z\nquery: X _||_ Y | Z, W",
    "adjust": "graph: Z1 -> X -> M -> Y; Z1 -> Z2 -> Y\nquery: adjustment set for P(y|do(x))",
    "empty": "graph: X -> M -> Y\nquery: adjustment set for P(y|do(x))",
    "hopeless": "graph: X -> Y; X <-> Y\nquery: adjustment set for P(y|do(x))",
}
BACK_DOOR = """P(y|do(x))
  = sum_z P(y|do(x),z) P(z|do(x))  by total probability
  = sum_z P(y|x,z) P(z|do(x))  by rule 2
  = sum_z P(y|x,z) P(z)  by rule 3
"""


def marked(folder, name, answer, suffix=".txt", settings=""):
    """The record of one answer, out of 100."""
    path = folder / f"student{suffix}"
    path.write_text(answer, encoding="utf-8")
    problem = f"question {name}, 100 points\n{QUESTIONS[name]}\n{settings}"
    return sc.grade(path, problem, feedback=False).submissions[0]["questions"][0]
