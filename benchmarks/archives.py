"""Generate a news archive as one file, then print the time and the peak memory of reading it."""

import argparse
import random
import resource
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from passage_ordering.news import read_articles

WORDS = "the a of harbour council said bridge river on Monday after flood &AMP; ferry <3 engineers would people"


def generate(path: Path, size: float) -> str:
    """Write `size` bytes of Gigaword's markup, and return the last document's id."""
    rng, words = random.Random(0), WORDS.split()
    paragraphs = [f"<P>\n{textwrap.fill(' '.join(rng.choices(words, k=40)))}.\n</P>\n" for _ in range(1000)]
    count = 0
    with path.open("wb") as file:
        while file.tell() < size:
            count += 1
            name, text = f"EXA_ENG_20050307.{count:07}", "".join(rng.choices(paragraphs, k=rng.randint(3, 25)))
            head = f'<DOC id="{name}" type="story" >\n<HEADLINE>\nStory {count}\n</HEADLINE>\n'
            file.write(f"{head}<TEXT>\n{text}</TEXT>\n</DOC>\n".encode())
    return name


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000)
    size = parser.parse_args().megabytes * 1e6
    with TemporaryDirectory() as folder:
        path = Path(folder, "exa_eng_200503")
        last = generate(path, size)
        print(f"before reading: peak {peak_megabytes():.1f} MB")
        started = time.process_time()
        for count, _ in enumerate(read_articles(path), 1):
            if count in (1_000, 10_000, 100_000):
                print(f"after {count:,} documents: peak {peak_megabytes():.1f} MB")
        print(f"all {count:,} documents: peak {peak_megabytes():.1f} MB, {time.process_time() - started:.1f} CPU s")
        started = time.process_time()
        (article,) = read_articles(path, last)
        print(f"only {article.id}: peak {peak_megabytes():.1f} MB, {time.process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    main()
