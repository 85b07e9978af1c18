"""What stands inside a probability."""
