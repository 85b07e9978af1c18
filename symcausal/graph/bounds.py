"""Bounds on questions about a graph. Work is counted, never timed, so each machine gives the same answer."""

# Input past these is refused.
DISCOVERY_VARIABLES = 12  # every statement about them is examined
ALL_INDEPENDENCIES_VARIABLES = 16  # likewise, not counting the observed ones
ANCESTRAL_VARIABLES = 200  # where every pair of variables is examined
PICTURE_VARIABLES = 200
PICTURE_EDGES = 600
PICTURE_SLOTS = 9_000  # variables, and layers that edges cross

# Past these, an answer says what it left out.
LISTED = 100  # unless the caller asks for more
FEWEST_EDGES_WORK = 300_000  # searches of the graph
INLINE_PICTURE_VARIABLES = 60
INLINE_PICTURE_EDGES = 150
