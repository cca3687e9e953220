"""What `passage-order evaluate` runs."""
