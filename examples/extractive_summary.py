"""Pick the central sentences of several reports on one event, and put them in an order that reads well.

An extractor ranks by importance, and sentences from different reports have no order to fall back on.

python examples/extractive_summary.py [MODEL]
"""

import re
import sys
from collections import Counter

from passage_ordering import Orderer

REPORTS = [
    [
        "The bridge finally reopened on Friday, after engineers had finished the repairs.",
        "A brass band played.",
        "Engineers inspected the bridge the next morning and found a crack in one pier.",
    ],
    [
        "A barge struck the Alder Street bridge during a storm on Monday night.",
        "Nobody was hurt.",
        "Its cargo was gravel.",
    ],
    [
        "Buses took a long detour.",
        "Because of the crack, the council closed the bridge and ordered repairs to the pier.",
    ],
]

words = {sentence: set(re.findall(r"\w{4,}", sentence.lower())) for report in REPORTS for sentence in report}
counts = Counter(word for own in words.values() for word in own)
extract = sorted(words, key=lambda sentence: -sum(counts[word] - 1 for word in words[sentence]))[:4]

result = Orderer(*sys.argv[1:]).order(extract)

print("By importance:", *extract, sep="\n  ")
print("In reading order:", *result.passages, sep="\n  ")
