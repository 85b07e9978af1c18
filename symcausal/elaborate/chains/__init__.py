"""What is read of a whole chain, beyond each of its sides alone."""
