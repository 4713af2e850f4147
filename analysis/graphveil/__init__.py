"""Python's side of graphveil. Import `graphveil.networkx` or `graphveil.pyg` to convert graphs."""
