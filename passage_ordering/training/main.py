"""The command line of `train.py`."""

import sys
from collections.abc import Sequence

from modeling_bart_pointer.errors import PassageOrderingError

from ..extras import require
from .arguments import parse_arguments


def main(argv: Sequence[str] | None = None) -> None:
    try:
        args = parse_arguments(argv)
        require("train", "accelerate")
        from .job import train

        train(args)
    except (PassageOrderingError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes from the last checkpoint.", file=sys.stderr)
        sys.exit(130)
