"""Python's side of graphveil: `graphveil.report` reads results; `graphveil.networkx` and `.pyg` convert graphs."""
