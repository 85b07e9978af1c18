"""Other programs' files, read as data."""
