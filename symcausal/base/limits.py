"""Every bound on input and on work."""

from typing import NamedTuple


class Limits(NamedTuple):
    """Work is counted, never timed, so that each machine gives the same answer."""

    # Input. Past these it is refused.
    FILE_BYTES: int = 20_000_000  # also all the files that a document includes
    NOTEBOOK_BYTES: int = 100_000_000  # with its pictures. Its cells may hold as much as any file
    EXPRESSION_CHARACTERS: int = 1_000_000
    EXPRESSION_NODES: int = 200_000  # parts once names and powers are expanded; each bit of a number is one
    NESTING: int = 150  # levels in a formula, of which a potential outcome's subscript takes about ten
    NUMBER_DIGITS: int = 1_000
    EXPONENT: int = 64
    FACTORIAL: int = 400
    EVENT_RELATIONS: int = 200  # values in one chain such as X = Y = 1
    EVENT_TERMS: int = 256  # conjunctions in a union, by inclusion and exclusion
    COMPARED_ARGUMENTS: int = 6  # of a maximum or minimum that an event compares one by one
    WRITTEN_OUT: int = 100  # values or indices in a range that is written out
    TERMS_KEPT: int = 12  # a longer range of whole-number arithmetic is read as its value,
    WORKED_OUT_BITS: int = 1_000  # unless that is longer than this
    SMALL_LENGTH: int = 8  # up to which assumptions for every index are written out, to refute a step
    TERMS_BEFORE_DOTS: int = 5
    OTHER_READINGS: int = 4  # tried for one step
    GRAPH_VARIABLES: int = 50_000
    GRAPH_EDGES: int = 1_000_000
    DOT_COPIES: int = 200_000  # characters of attributes, and members of subgraphs, counted at each use
    DOT_COPIES_PER_CHARACTER: int = 20  # more of them, for each character of the graph's text
    MECHANISM_CELLS: int = 500_000  # settings of a mechanism's inputs, times its values
    ALL_MECHANISM_CELLS: int = 5_000_000  # in the tables of all the mechanisms of a model
    MECHANISM_WORK: int = 3_000_000  # operations in working out the tables of all the mechanisms
    MECHANISM_INTEGER: int = 10**18
    TABLE_VARIABLES: int = 1_000  # columns of a CSV file
    GRID_EMPTY_CELLS: int = 300_000
    GRID_LABEL_COLUMNS: int = 50  # to the left of a grid's numbers
    DEFAULT_CELLS: int = 2_000_000  # that the default rows of one BIF file fill in
    SCALED_BITS: int = 200_000_000  # in a large table over one denominator; past this it keeps its fractions

    # Documents. Past these a document, or one of its formulas or pictures, is refused.
    FORMULA_CHARACTERS: int = 100_000  # also the tokens in a macro's argument
    FORMULA_EXPANSION: int = 50_000  # tokens that macros may add to one formula
    DOCUMENT_EXPANSION: int = 2_000_000  # and to a whole document,
    EXPANSION_PER_CHARACTER: int = 4  # with these for each character that it has
    SCAN_WORK_PER_CHARACTER: int = (
        4  # that a file is given for being scanned, once however often it is included
    )
    MACRO_DEPTH: int = 40
    INCLUDED_FILES: int = 500
    INCLUSION_DEPTH: int = 20
    PROJECT_FILES: int = 200  # looked into in one folder, in search of a chapter's main file
    MAIN_FILES: int = 6  # of which so many are followed
    LOOP_VALUES: int = 200  # in a range of \foreach
    STYLE_COMMANDS: int = 2_000
    TIKZ_OPTIONS: int = 2_000  # in one list, with its styles resolved

    # Work on one file. It is counted in steps of algebra, and past it the steps that remain are undecided.
    FILE_WORK: int = 600_000
    FILE_WORK_CHARACTERS: int = 100_000  # in a file that gets just that much
    WORK_PER_CHARACTER: int = 15  # for each character past those
    DOCUMENT_WORK: int = 750_000  # the most that a document gets besides, at that rate, for finding needs
    FILE_SEARCH_WORK: int = 150_000  # for any one search, so that a failed proof leaves some for the next
    RESERVED_WORK: int = 60_000  # of a file's work, for its easy steps
    EASY_STEP_WORK: int = 1_500  # the most that a step takes from that reserve
    CLAIM_WORK: int = 1_200_000  # for a claim that is in no file; one search may take two fifths
    CLAIM_EVENT_WORK: int = 120  # taken from that for each of its events
    WORK_PER_CLAIM_PART: int = 40  # the least that it gets for each event, variable and edge
    EXPLANATION_WORK: int = 400_000  # the same for the needs of a refuted claim, or what a proof uses
    SIMPLIFY_WORK: int = 400_000  # the same for finding shorter forms, and again for proving one
    PROOF_WORK: int = 600_000  # the same for writing out a proof
    ATTEMPT_WORK: int = 25  # what each comparison of two sides costs beside its algebra
    LEXEME_WORK: int = 7  # what reading one lexeme of a formula costs
    REPORTED_STEP_WORK: int = 400  # kept back from a document's searches, for writing out each step
    SHARED_RESULTS: int = 200  # graphs and rewritten sides that one chain's proofs share
    SHARED_FORMS: int = 20_000  # normal forms remembered for one graph

    # Grading. An answer past the first two is left to a person.
    ANSWER_CHARACTERS: int = 50_000
    ANSWER_STEPS: int = 200
    STEPS_REMEMBERED: int = 2_000  # of one question, whose verdicts serve for other students
    LEAPS_EXAMINED: int = 20  # long steps for which lemmas are sought, and last lines that are compared
    SLIPS_COMPARED: int = 8  # false steps that a later one may follow from
    SUBMISSION_WORK: int = 1_200_000  # for all the answers of one submission, in the units of FILE_WORK
    KEPT_FOR_ANSWERS: int = (
        200_000  # of that, in equal parts, so that hard answers leave some for the later ones
    )
    PROBLEM_FILE_WORK: int = (
        900_000  # for solving all the questions of a problem file, in the units of FILE_WORK
    )

    # Proofs and counterexamples. Work past these makes a verdict undecided.
    KERNEL_WORK: int = 3_000_000  # atoms and mechanism events handled in one proof
    QUICK_DOMAIN_WORK: int = 20_000  # spent on declared domains before looking for a counterexample
    EXPANSION_TERMS: int = 20_000  # in a product that a proof multiplies out
    INDEPENDENCE_STATEMENTS: int = 400  # consequences drawn from the assumptions
    VARIABLE_ORDERS: int = 150  # factorizations tried under the assumptions
    ORDERS_PROBED: int = 6  # of those, on which a claim is first tried for being false
    RELATIONS_USED: int = 40  # the nearest to a claim
    SUBSTITUTIONS_TRIED: int = 24  # of assumed equations in one normal form, after the first
    ELIMINATED_SIZE: int = 400  # of an equation that is solved in Gaussian elimination
    SUBSTITUTION_WORK: int = 60_000  # likewise, in kernel operations
    INSTANCES_TRIED: int = 32  # of one equation at one place
    ORDERS_SUBSTITUTED: int = 3  # factorizations on which equations are substituted
    SQUARES_TRIED: int = 24  # in search of the gap between the sides of an inequality
    UNIT_REWRITES_TRIED: int = 8  # ways to write in what holds of every unit
    TABLE_CELLS: int = 2_000_000  # in one table of an evaluation; a twentieth of that in a counterexample
    COUNTEREXAMPLE_CELLS: int = 4_000_000  # table cells computed in one search
    QUICK_COUNTEREXAMPLE_CELLS: int = 60_000  # before the kernel's detours
    INDEPENDENT_COUNTEREXAMPLE_CELLS: int = 300_000
    FITTING_PASSES: int = 3  # over the relations that one random model is changed to meet
    FITTED_GRAPHS: int = 6
    LAST_RESORT_CELLS: int = 1_000_000  # spent on solving for independencies
    RESULT_BITS: int = 13_000  # in a counterexample's values: Python prints no integer of over 4,300 digits
    COUNTEREXAMPLE_GRAPHS: int = 40  # tried where assumptions, or the lack of a graph, leave a choice
    IRRATIONAL_TERMS: int = 2_000  # in a product of numbers made with log and exp
    EXPONENTIAL_ARGUMENT: int = 2_000  # the largest argument of exp in a counterexample
    UNRELATED_VARIABLES: int = 120  # in a counterexample with no graph
    SEARCH_WORK: int = 4_000  # moves tried in search of a short chain of rules
    UNFOLDING_FACTOR: int = 20  # times as many, for the long way round

    # Needs. Past these, the search for what a step needs gives up.
    NEED_WORK: int = 60_000  # the kernel's, in each stage of the search for one step
    NEED_FILE_WORK: int = 120_000  # the same, shared out among a file's steps
    NEED_LEAST_WORK: int = 2_000  # the least share
    NEED_PROOF_WORK: int = 2_000  # the least that one set of assumptions is given
    NEED_PATIENCE: int = 2  # tries that may spend all of that, before the rest get a third
    NEED_STATED_WORK: int = 24_000  # the least that is given to stated independencies and values
    NEED_SLIP_WORK: int = 10_000  # the least that is given to likely slips, before a step is refuted
    NEED_COUNTEREXAMPLE_CELLS: int = 30_000  # where variables may depend on each other
    NEED_EVENTS: int = 2_000  # in a step, past which only what is stated is tried
    NEED_RELATIONS: int = 3  # equations tried at once
    NEED_TRY_WORK: int = 100  # what a try costs beside the kernel's work
    NEED_FACTS: int = 12  # premises and earlier results tried on one step
    NEED_RESULTS: int = 200  # earlier results and needs that a section remembers
    NEED_CONDITIONS: int = 16  # sets of covariates tried
    NEED_CANDIDATES: int = 12  # for each of those sets
    NEED_SINGLES: int = 5  # of those, tried alone
    NEED_TERMS: int = 8  # that just one side has, where one may equal another
    NEED_GRAPH_VARIABLES: int = 12
    NEED_PICTURE_VARIABLES: int = 30  # in the graph that needs amount to
    NEED_FEW: int = 2  # independencies that are each made as weak as can be
    NEED_MANY: int = 4  # independencies past which their graph is given

    # Short formulas. Work past these leaves a formula longer, or a model larger, than it might be.
    SHRINKING_WORK: int = 30_000  # variables and edges in the graphs tried while shrinking one
    SHORTENING_WORK: int = 40_000  # moves tried on one formula
    COLLAPSING_WORK: int = 300_000  # in folding a query's terms into fewer, in the units of FILE_WORK
    HIDING_WORK: int = 120_000  # likewise, while hiding variables for a short formula
    PROJECTIONS_TRIED: int = 120
    PROJECTION_WORK: int = 5_000  # variables in all the graphs projected
    PROJECTED_EDGES: int = 600_000  # in all the projections
    FORMULAS_SHORTENED: int = 3
    ALTERNATIVES: int = 20  # estimands listed of each kind
    ALTERNATIVE_EDGES: int = 100_000  # in a graph for which more formulas are sought after a back-door one

    # Identification. These bound the search over given distributions, and for the two models of a "no".
    QUERY_PARTS: int = 1_000  # terms, numbers and operations in a query to identify
    SIMPLIFIED_PARTS: int = 6_000  # the same in an expression to simplify
    FORMULA_EVENTS: int = 200_000  # in a formula that is shortened and proved, beside four for each arrow
    PLANNING_WORK: int = 600_000  # in using the assumptions to remove a query's potential outcomes
    SOURCE_SEARCH_TERMS: int = 1_000  # the default budget
    WORK_PER_SEARCH_TERM: int = 160  # on average; past it the budget counts as spent
    SOURCE_SUBSETS: int = 126  # tried when the search over all the sources fails: every one, for up to seven
    ONE_SOURCE_WORK: int = 200_000  # in reading a query as if one source were the population
    QUICK_SEARCH_TERMS: int = 25  # before looking for two models
    WITNESS_VARIABLES: int = 12
    WITNESS_GRAPHS: int = 6
    FITTING_GRAPHS_WORK: int = 8_000_000  # in fitting graphs to assumptions, times their variables squared
    WITNESS_TABLE_CELLS: int = 200  # in the table that is varied
    WITNESS_CELLS: int = 3_000_000
    WITNESS_STATES: int = 5_000  # of a model in which two tables are varied together
    ADVICE_VARIABLES: int = 40
    ADVICE_TRIES: int = 60  # changes to the graph that are tried, of each kind
    ADVICE_LISTED: int = 3  # of each kind
    ADVICE_EDGE_WORK: int = 300_000  # variables and edges in all the graphs that are built with one edge less
    ADVICE_PLANNING_WORK: int = (
        600_000  # for all the changes tried, under assumptions about potential outcomes
    )
    ADVICE_TERMS_WORK: int = 200_000  # likewise, for a query with several terms
    ADVISED_SOURCES: int = 100  # given distributions, past which a "no" gets no advice
    ADVISED_DISTRICT: int = 250  # confounded causes of the query, likewise
    ADVISED_TERMS: int = 40  # in a query that gets advice after a "no"
    ADVICE_RECOVERY_WORK: int = 300_000  # as RECOVERY_WORK, for all the changes to a missingness graph
    RECOVERY_WORK: int = 400_000  # variables in the separations tested, for a missingness graph
    RECOVERY_ALTERNATIVES: int = 4  # sets to adjust for, of which one may be seen where another isn't
    INDICATORS_SEARCHED: int = 4  # up to this many, the general search gets every pattern of missingness
    SHORTENED_TERMS: int = 40  # in a formula that is recovered from missing data
    RECOVERED_TERMS: int = 2_000  # in the formula for one term
    DIRECT_PROOF_TERMS: int = 4  # past this many, such a formula is proved term by term
    INSTRUMENTS_TRIED: int = 12  # variables whose covariance with an assumed equation is taken
    UNKNOWNS_SOLVED: int = 60  # terms and constants in the equations that the assumptions give
    ELIMINATION_WORK: int = 200_000  # products of coefficients in solving those

    # Short proofs. Work past these leaves a proof longer than it might be, or a hint out.
    LONG_PROOF_WORK: int = 100_000
    SHORTCUT_WORK: int = 150
    SHORTCUTS_TRIED: int = 30
    REPAIRS_TRIED: int = 1_500
    HINT_WORK: int = 160_000  # for all the hints of a file, or a tenth of its own work if that is more
    HINT_LEAST_WORK: int = 1_000  # with less of that left, no hint is sought

    # Graphs. Input past these is refused.
    DISCOVERY_VARIABLES: int = 12  # every statement about them is examined
    ALL_INDEPENDENCIES_VARIABLES: int = 16  # likewise, not counting the given ones
    CPDAG_EDGES: int = 200_000
    GRAPH_SEARCH_WORK: int = 20_000_000  # steps for one answer, or between one item of a list and the next
    INSTRUMENT_WORK: int = 4_000_000  # variables and edges searched between one instrument and the next
    ANCESTRAL_VARIABLES: int = 200  # for equivalent, cpdag and fewest-edges, with hidden common causes
    EDGE_CHARACTERS: int = 40_000_000  # in the names at the ends of a graph's edges, when it is written out
    CHARACTERS_PER_NAME: int = 20  # in an answer, a longer name counts as several
    PICTURE_VARIABLES: int = 200
    PICTURE_EDGES: int = 600
    PICTURE_POINTS: int = 150_000  # tried on curves, past which each edge keeps to its lane
    PICTURE_SLOTS: int = 9_000  # variables, and layers that edges cross

    # Lists and pictures. Past these, an answer says what it left out.
    LISTED: int = 100  # unless the caller asks for more
    LISTED_EDGES: int = 50_000  # in the DAGs of an equivalence class, likewise
    LISTED_WORK: int = (
        10_000_000  # steps of a graph search, past which a list ends early unless a limit is given
    )
    OPTIMAL_SET_VARIABLES: int = 12  # tried in every combination where there are hidden causes
    FEWEST_EDGES_WORK: int = 300_000  # searches of the graph
    INLINE_PICTURE_VARIABLES: int = 60  # a larger graph is drawn only on request
    INLINE_PICTURE_EDGES: int = 150
    REPORT_PICTURE_WORK: int = 8_000  # for one file: a picture of n variables and edges counts n + n*n/20

    # Numeric models. A query past these is refused.
    EVALUATION_CELLS: int = 60_000_000  # table cells computed for one query
    TABLE_BITS: int = 1_000_000_000  # in all the numbers of one table of an evaluation
    RESULT_ROWS: int = 100_000  # settings of the free symbols
    RESULT_LABELS: int = 2_000_000  # rows of a result, times its free symbols
    RESULT_CHARACTERS: int = 15_000_000  # in a table of values that is written out
    TYPESET_CHARACTERS: int = 1_000_000  # in one that is typeset as LaTeX, Markdown or HTML
    POLYNOMIAL_TERMS: int = 1_000  # in an answer with parameters

    # Bounds. Past these the verdict is undecided.
    RESPONSE_TYPES: int = 20_000  # unknowns of the linear program
    BOUNDED_CELLS: int = 1_024  # in one distribution of the data
    BOUND_EXPRESSIONS: int = 600  # in a lower or an upper bound without numbers
    BOUNDING_WORK: int = 12_000_000  # coefficients handled

    # Given numbers. Past these, facts that aren't rows of a graph's tables are used only in part.
    JOINT_CELLS: int = 512  # unknowns of one system of equations
    SYMBOLIC_STEP: int = 500  # the cost of a coefficient with parameters, beside a number
    EQUATION_WORK: int = 500_000  # coefficients handled in solving it
    PAIRWISE_VARIABLES: int = 5  # up to this many, every separation of two variables is used

    COMPLETIONS: int = 6  # models tried in search of one that meets the facts
    COMPLETION_CELLS: int = 2_000
    REGROUPED_PARTS: int = 6  # up to this many terms or factors, a decimal may replace any of them together
    LINES_LOOKED_BACK: int = 200  # of a chain, for what a decimal replaces and for its first value
    FACTS_IN_A_PROOF: int = 40  # handed to the kernel where the numbers leave a side open
    ROUNDED_NUMERALS: int = 60  # with slack, in one step
    ROUNDED_QUANTITIES: int = 300  # probabilities of a model that a decimal is compared with
    ROUNDED_VARIABLES: int = 40  # of a model whose probabilities are computed for that
    DERIVATION_WORK: int = 1_500  # events tried in deriving one step's terms from a document's numbers
    RESULTS_REMEMBERED: int = 200  # terms of a section whose values its steps gave
    NUMBERS_REMEMBERED: int = 6  # for each of them
    DERIVATION_DEPTH: int = 40  # of those, one inside another
    ROWS_READ_SINGLY: int = 5_000  # in a longer table, equal rows are counted first and read once
    DERIVED_NODES: int = 60  # past this, a formula in a document's numbers is kept only as its value
    PAIRING_WORK: int = 1_000  # pairs of parts tried in matching a formula with its numbers
    ROWS_IN_A_THEOREM: int = 1_000  # settings of the free symbols whose arithmetic the kernel repeats
    WORKED_PRODUCTS: int = 64  # written out in a worked solution
    WORKED_TERMS: int = 12  # a longer sum is written out in numbers only
    WORKED_SETTINGS: int = 1_024  # of exogenous variables, tried for one

    # Other searches and reports. These set how far a search goes, and how much is shown.
    INDEPENDENCE_CASES: int = 500  # of an independence between potential outcomes
    DETOURS_TRIED: int = 12  # of each kind
    ASSUMPTION_USES: int = 32  # one inside another, for one probability
    SPLITS: int = 4  # likewise, where they leave it unobserved
    POTENTIAL_VARIABLES: int = 120  # in one counterfactual probability
    PERTURBATION_DIRECTIONS: int = 3
    SYMBOL_ASSIGNMENTS: int = 8  # of values to free symbols, tried in one model
    COUPLED_GRAPHS: int = 6  # tried for a counterexample about other worlds
    COUPLED_SETTINGS: int = 2_000  # of one variable's parents
    EXPLAINED_TERMS: int = 200  # compared pair by pair
    SIMPLIFIED_EFFECTS: int = 20  # terms of a causal expression that is identified to shorten it
    ADVISED_BLOCKERS: int = 40  # variables among which a blocking set is sought
    DISTRIBUTED_SUMMANDS: int = 64
    QUICK_SEARCH_WORK: int = 40  # moves tried before counterfactuals are worked down
    PREPARING_STEPS: int = 24  # complements, linearity and the like, before a search for rules
    EQUATION_USES: int = 8  # tried as the place where a step uses an assumed equation
    NAMED_TERMS: int = 40  # that change in a checked step, past which no rules are sought
    NAMED_EVENTS: int = 300  # likewise, in a step that uses an assumed equation
    PLANNED_TERMS: int = 300  # tried while counterfactuals are worked down
    PLANNED_EXPANSIONS: int = 8  # one inside another
    SYMBOL_ALIGNMENTS: int = 24  # ways to match the bound symbols of two lines
    EDGE_LIST_ROWS_SEARCHED: int = 50  # for the separator
    SHEET_ROWS_SEARCHED: int = 200  # for the separator
    BATCH_LINE_BYTES: int = 2_000_000  # a longer request is refused
    REPORTED_USES: int = 3  # steps written out under an unstated assumption
    REPORTED_PLACES: int = 12  # lines named in one list
    REPORTED_CAUSES: int = 8  # of unreadable or undecided steps
    REPORTED_PREMISES: int = 25  # of more, only those that a step needs are written out
    PROOF_FIGURES: int = 40  # cut graphs drawn under one proof
    STEP_FIGURES: int = 4  # cut graphs drawn beside one step
    EVENLY_BROKEN_BOXES: int = 20_000  # a longer formula is broken one line at a time


limits = Limits()
