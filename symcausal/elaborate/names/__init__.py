"""What a name stands for: a variable in some world, a value, or a family of variables."""
