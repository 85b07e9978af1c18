"""Papers, notes and notebooks to chains, with the premises that are in force at each."""
