"""Text to notation trees, which have no meaning yet."""
