"""Turn a retriever's hits into a context that reads in order, with each chunk's metadata kept for citing.

python examples/retrieved_chunks.py [MODEL]
"""

import sys

from passage_ordering import Orderer

# Best match first. `source` and `position` say where a chunk was cut from; any other key just comes along.
HITS = [
    {"id": "t9", "source": "ticket.md", "position": 9, "text": "By noon, the shop was taking orders again."},
    {"id": "a5", "source": "alerts.md", "position": 5, "text": "Minutes later, an alarm woke the engineer on call."},
    {"id": "t2", "source": "ticket.md", "position": 2, "text": "She traced the alarm to a full disk."},
    {"id": "a1", "source": "alerts.md", "position": 1, "text": "The online shop went down early on Sunday."},
    {"id": "t4", "source": "ticket.md", "position": 4, "text": "She cleared the disk and restarted the server."},
]

# The chunks of one source keep their order, and the model decides how the sources fit together.
result = Orderer(*sys.argv[1:]).order(HITS, keep_source_order=True)

for chunk in result.passages:
    print(f"[{chunk['id']}] {chunk['text']} ({chunk['source']})")
