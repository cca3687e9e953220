"""From a TAC topic file to an ordered summary of each topic.

python examples/summarise_topic.py examples/news/topics.xml examples/news/archive
"""

import argparse
from itertools import zip_longest
from typing import Any

from passage_ordering import Orderer, PassageOrderingError
from passage_ordering.news import Article, read_articles, read_topics


def select(articles: list[Article], words: int) -> list[dict[str, Any]]:
    """The lead baseline: every article's first sentence, then every second one, until the summary is full."""
    chosen: list[dict[str, Any]] = []
    for row in zip_longest(*(article.passages() for article in articles)):
        for sentence in filter(None, row):
            if (words := words - len(sentence["text"].split())) < 0:
                return chosen
            chosen.append(sentence)
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description="Print an ordered summary of each topic's first set of documents.")
    parser.add_argument("topics", help="a TAC topic file")
    parser.add_argument("archive", help="a file or folder of AQUAINT, AQUAINT-2 or Gigaword")
    parser.add_argument("--words", type=int, default=100, help="the most words in a summary")
    parser.add_argument("--model", help="default: the model in the package")
    args = parser.parse_args()
    try:
        topics = read_topics(args.topics).values()
        docsets = [topic.docsets.get("A", []) for topic in topics]
        # One pass over the archive serves every topic.
        wanted = [name for docset in docsets for name in docset]
        articles = {article.id: article for article in read_articles(args.archive, wanted)}
        orderer = Orderer(args.model)
        for topic, docset in zip(topics, docsets, strict=True):
            sentences = select([articles[name] for name in docset if name in articles], args.words)
            print(f"{topic.id}: {topic.title}")
            for sentence in orderer.order(sentences, keep_source_order=True).passages:
                print(f"  {sentence['text']} [{sentence['id']}]")
    except PassageOrderingError as error:
        parser.exit(1, f"Error: {error}\n")


if __name__ == "__main__":
    main()
