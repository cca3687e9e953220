"""`evaluate` modules, a folder each."""
