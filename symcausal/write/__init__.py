"""Trees and results to text, LaTeX and SymPy."""
