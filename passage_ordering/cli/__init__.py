"""`passage-order`. torch is imported only once a command has found its input sound."""
