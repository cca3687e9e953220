"""`datasets` builders for the five benchmarks, and for a user's own text."""
