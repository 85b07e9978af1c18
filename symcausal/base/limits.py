"""Bounds on input and on work, which is counted, never timed, so that each machine gives the same answer.

Those of graph questions and of numeric models are in `graph/bounds.py` and `model/bounds.py`.
"""

# Input past these is refused.
FILE_BYTES = 20_000_000
EXPRESSION_CHARACTERS = 1_000_000
EXPRESSION_NODES = 200_000  # after names and powers are expanded
NESTING = 150
NUMBER_DIGITS = 1_000
EXPONENT = 64
GRAPH_VARIABLES = 50_000
GRAPH_EDGES = 1_000_000
MECHANISM_CELLS = 500_000  # settings of a mechanism's inputs, times its values
MECHANISM_INTEGER = 10**18
TABLE_VARIABLES = 1_000  # columns of a CSV file

# Work past these makes a verdict undecided.
KERNEL_WORK = 3_000_000  # atoms and mechanism events handled in one proof
QUICK_DOMAIN_WORK = 20_000  # spent on declared domains before looking for a counterexample
EXPANSION_TERMS = 20_000
INDEPENDENCE_STATEMENTS = 400  # consequences drawn from the assumptions
VARIABLE_ORDERS = 150  # factorizations tried under the assumptions
TABLE_CELLS = 2_000_000
COUNTEREXAMPLE_CELLS = 4_000_000  # table cells computed in one search
QUICK_COUNTEREXAMPLE_CELLS = 60_000  # before the kernel's detours
RESULT_BITS = 13_000  # in a counterexample's values: Python prints no integer of over 4,300 digits
COUNTEREXAMPLE_GRAPHS = 40  # tried where assumptions, or the lack of a graph, leave a choice
UNRELATED_VARIABLES = 120  # in a counterexample with no graph
SEARCH_WORK = 4_000  # moves tried in search of a short chain of rules
UNFOLDING_FACTOR = 20  # times as many, for the long way round

# Work past these leaves a formula longer, or a model larger, than it might be.
SHRINKING_WORK = 30_000  # variables and edges in the graphs tried while shrinking one
SHORTENING_WORK = 40_000  # moves tried on one formula
HIDING_WORK = 120_000  # likewise, while hiding variables for a short formula
PROJECTIONS_TRIED = 120
PROJECTION_WORK = 5_000  # variables in all the graphs projected
FORMULAS_SHORTENED = 3
ALTERNATIVES = 20  # estimands listed of each kind

# Identification from given distributions, and the two models for a "no".
SOURCE_SEARCH_TERMS = 1_000  # the default budget
WORK_PER_SEARCH_TERM = 160  # on average; past it the budget counts as spent
SOURCE_SUBSETS = 126  # tried in turn when the search over all the sources fails: every one, for up to seven
QUICK_SEARCH_TERMS = 25  # before looking for two models
WITNESS_VARIABLES = 12
WITNESS_GRAPHS = 6
WITNESS_TABLE_CELLS = 200  # in the table that is varied
WITNESS_CELLS = 3_000_000
ADVICE_VARIABLES = 40

# Work past these leaves a proof longer than it might be, or a hint out.
LONG_PROOF_WORK = 100_000
SHORTCUT_WORK = 150
SHORTCUTS_TRIED = 30
REPAIRS_TRIED = 1_500
