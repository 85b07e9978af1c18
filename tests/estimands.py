"""Standard estimands, each with its setting and its formula as textbooks write it."""

CONFOUNDED = {"graph": "L -> A -> Y; L -> Y"}
EXCHANGEABLE = {"assume": "Y(a) _||_ A | L"}
MEDIATED = {"graph": "A -> M -> Y; A -> Y"}
MEDIATED_WITH_COVARIATES = {"graph": "A -> M -> Y; A -> Y; C -> {A, M, Y}"}
FRONT_DOOR = {"graph": "A -> M -> Y; A <-> Y"}
TWO_PERIODS = {"assume": ["Y(a0,a1) _||_ A0 | L0", "Y(a0,a1) _||_ A1 | A0=a0, L0, L1"]}
THREE_PERIODS = {
    "graph": "L0 -> {A0, L1, A1, L2, A2, Y}; A0 -> {L1, A1, L2, A2, Y}; L1 -> {A1, L2, A2, Y}; "
    "A1 -> {L2, A2, Y}; L2 -> {A2, Y}; A2 -> Y"
}
TRIAL = {"graph": "L -> {S, Y}; S -> A -> Y", "given": "P(y,a,l|S=1); P(l|S=0)"}
CASE_CONTROL = {"graph": "X -> Y -> S", "given": "P(x,y|S=1)"}
ODDS_RATIO = "(P(Y=1|X=1) P(Y=0|X=0)) / (P(Y=0|X=1) P(Y=1|X=0))"
EFFECT = "E[Y(1) - Y(0)]"
DIRECT, INDIRECT = "E[Y(1,M(0)) - Y(0,M(0))]", "E[Y(1,M(1)) - Y(1,M(0))]"

STANDARD = {
    "average effect": (EFFECT, CONFOUNDED, "sum_<l> (E[Y|A=1,l] - E[Y|A=0,l]) P(l)"),
    "average effect, no graph": (EFFECT, EXCHANGEABLE, "sum_<l> (E[Y|A=1,l] - E[Y|A=0,l]) P(l)"),
    "on the treated": ("E[Y(1) - Y(0)|A=1]", CONFOUNDED, "E[Y|A=1] - sum_<l> E[Y|A=0,l] P(l|A=1)"),
    "on the untreated": ("E[Y(1) - Y(0)|A=0]", CONFOUNDED, "sum_<l> E[Y|A=1,l] P(l|A=0) - E[Y|A=0]"),
    "conditional effect": (
        "E[Y(1) - Y(0)|v]",
        {"graph": "L -> A -> Y; L -> Y; V -> {L, A, Y}"},
        "sum_<l> (E[Y|v,A=1,l] - E[Y|v,A=0,l]) P(l|v)",
    ),
    "risk ratio": (
        "P(Y(1)=1) / P(Y(0)=1)",
        CONFOUNDED,
        "(sum_<l> P(Y=1|A=1,l) P(l)) / (sum_<l> P(Y=1|A=0,l) P(l))",
    ),
    "attributable fraction": (
        "1 - P(Y(0)=1) / P(Y=1)",
        CONFOUNDED,
        "1 - (sum_<l> P(Y=1|A=0,l) P(l)) / P(Y=1)",
    ),
    "natural direct": (DIRECT, MEDIATED, "sum_<m> (E[Y|A=1,m] - E[Y|A=0,m]) P(m|A=0)"),
    "natural indirect": (INDIRECT, MEDIATED, "sum_<m> E[Y|A=1,m] (P(m|A=1) - P(m|A=0))"),
    "natural direct, covariates": (
        DIRECT,
        MEDIATED_WITH_COVARIATES,
        "sum_<c,m> (E[Y|A=1,m,c] - E[Y|A=0,m,c]) P(m|A=0,c) P(c)",
    ),
    "natural indirect, covariates": (
        INDIRECT,
        MEDIATED_WITH_COVARIATES,
        "sum_<c,m> E[Y|A=1,m,c] (P(m|A=1,c) - P(m|A=0,c)) P(c)",
    ),
    "mediation formula": ("E[Y(a,M(a'))]", MEDIATED_WITH_COVARIATES, "sum_<c,m> E[Y|a,m,c] P(m|a',c) P(c)"),
    "controlled direct": (
        "E[Y(A=1,m) - Y(A=0,m)]",
        MEDIATED_WITH_COVARIATES,
        "sum_<c> (E[Y|A=1,m,c] - E[Y|A=0,m,c]) P(c)",
    ),
    "controlled direct, confounder after treatment": (
        "E[Y(A=1,m) - Y(A=0,m)]",
        {"graph": "A -> M -> Y; A -> Y; A -> L -> {M, Y}"},
        "sum_<l> E[Y|A=1,m,l] P(l|A=1) - sum_<l> E[Y|A=0,m,l] P(l|A=0)",
    ),
    "front door": (EFFECT, FRONT_DOOR, "sum_<m> (P(m|A=1) - P(m|A=0)) sum_<a> E[Y|a,m] P(a)"),
    "front door, on the treated": (
        "E[Y(A=1) - Y(A=0)|A=1]",
        FRONT_DOOR,
        "E[Y|A=1] - sum_<m> E[Y|A=1,m] P(m|A=0)",
    ),
    "napkin": (
        "E[Y|do(x)]",
        {"graph": "W -> Z -> X -> Y; W <-> X; W <-> Y"},
        "(sum_<w> E[Y|x,w,z] P(x|w,z) P(w)) / (sum_<w> P(x|w,z) P(w))",
    ),
    "two periods": ("E[Y(a0,a1)]", TWO_PERIODS, "sum_<l0,l1> E[Y|a0,a1,l0,l1] P(l1|a0,l0) P(l0)"),
    "three periods": (
        "E[Y(a0,a1,a2)]",
        THREE_PERIODS,
        "sum_<l0,l1,l2> E[Y|a0,a1,a2,l0,l1,l2] P(l2|a0,a1,l0,l1) P(l1|a0,l0) P(l0)",
    ),
    "transport": (
        "P(y|do(x),S=0)",
        {"graph": "S -> Z -> {X, Y}; X -> Y; X <-> Y", "given": "P(y,z|do(x),S=1); P(z|S=0)"},
        "sum_<z> P(y|do(x),S=1,z) P(z|S=0)",
    ),
    "trial to target": (
        "E[Y(A=1) - Y(A=0)|S=0]",
        TRIAL,
        "sum_<l> (E[Y|S=1,A=1,l] - E[Y|S=1,A=0,l]) P(l|S=0)",
    ),
    "selection back door": (
        "P(y|do(x))",
        {"graph": "Z -> {X, Y, S}; X -> {Y, S}", "given": "P(x,y,z|S=1); P(z)"},
        "sum_<z> P(y|x,S=1,z) P(z)",
    ),
    "odds ratio under selection": (
        ODDS_RATIO,
        CASE_CONTROL,
        "(P(Y=1|X=1,S=1) P(Y=0|X=0,S=1)) / (P(Y=0|X=1,S=1) P(Y=1|X=0,S=1))",
    ),
}
