"""The regions of a paper, of notes or of a notebook."""
