"""Proofs as an expert writes them: in the language of the claim, with like steps taken together."""
