"""The named rewrites: applying, recognising and documenting one share a definition."""
