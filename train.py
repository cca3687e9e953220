"""Train a passage orderer: `accelerate launch train.py --help`, and docs/training.md."""

from passage_ordering.training.main import main

if __name__ == "__main__":
    main()
