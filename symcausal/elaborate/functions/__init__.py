"""Names in arithmetic, alone or with arguments: definitions, functions and constants."""
