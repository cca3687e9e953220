"""The demo as a Hugging Face Space, which chooses the address. The variable MODEL may name another model."""

import os

from passage_ordering import Orderer
from passage_ordering.demo import build, launch

demo = build(Orderer(os.environ.get("MODEL") or None))

if __name__ == "__main__":
    launch(demo)
