"""Ways to order passages, each behind the one protocol in `protocol.py`."""
