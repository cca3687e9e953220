"""The model card that is written on saving."""

from pathlib import Path

from .configuration_bart_pointer import BartPointerConfig

# In the empty template that transformers writes before an upload.
BLANK_CARD = "This model card has been automatically generated"

CARD = """\
---
library_name: transformers
tags:
- passage-ordering
- sentence-ordering
- custom_code
---

# BART with a pointer network, for ordering passages

This model puts shuffled sentences or paragraphs back in order. Its pointer is `{config.pointer_type}`,
and its {config.decoder_layers}-layer decoder is fed `{config.decoder_input}`.
It builds on Calizzano, Ostendorff and Rehm (2021), "Ordering Sentences and Paragraphs with
Pre-trained Encoder-Decoder Transformers and Pointer Ensembles".

## Use

It needs only torch and transformers. `MODEL` is this folder or its name on the Hub.

```python
from transformers import pipeline

order = pipeline("passage-ordering", model=MODEL, trust_remote_code=True)
order(["Then she poured the tea.", "Mara put the kettle on."])["passages"]
```

`indices` lists the input's positions in reading order, and `confidence` is the probability that all are right.
The model reads at most {config.max_passage_tokens} tokens of a passage, and fewer in a long document;
`truncated` lists the passages that it read only in part.
{notes}"""


def write_card(folder: Path, config: BartPointerConfig, notes: str | None = None) -> None:
    """Write README.md, unless it holds a card already and there are no new `notes` to give."""
    path = folder / "README.md"
    if notes is not None or not path.exists() or BLANK_CARD in path.read_text(encoding="utf-8", errors="replace"):
        path.write_text(CARD.format(config=config, notes=f"\n{notes}" if notes else ""), encoding="utf-8")
