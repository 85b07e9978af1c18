"""The search for proofs. It proposes, and the kernel decides."""
