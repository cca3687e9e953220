"""The HTML report, read back with a parser."""

import base64
import io
import random
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from modeling_bart_pointer import Ordering
from modeling_bart_pointer.report_style import BLUE, ORANGE
from modeling_bart_pointer.result import Alternative

# The input was B, C, A.
RESULT = Ordering(
    indices=[2, 0, 1],
    passages=[{"text": "A.", "id": "a-7", "date": None}, "B.", "C."],
    truncated=[0],
    confidence=0.399,
    step_confidences=[0.998, 0.4, 1.0],
    alternatives=[Alternative(indices=[0, 1, 2], confidence=0.001)],
    precedence=[[0.5, 0.6, 0.1], [0.4, 0.5, 0.2], [0.9, 0.8, 0.5]],
)


def parse(html):
    """The tree. It fails on a tag that is left open, or closed out of turn."""
    builder, opened = TreeBuilder(), []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            builder.start(tag, dict(attributes))
            builder.end(tag) if tag in ("meta", "img") else opened.append(tag)

        def handle_endtag(self, tag):
            assert opened.pop() == tag
            builder.end(tag)

        handle_data = builder.data

    Parser().feed(f"<root>{html}</root>")
    assert not opened
    return builder.close()


def words(elements):
    return [" ".join(" ".join(element.itertext()).split()) for element in elements]


def items(tree, label):
    return tree.findall(f".//ol[@aria-label='{label}']/li")


def picture(tree):
    return Image.open(io.BytesIO(base64.b64decode(tree.find(".//img").get("src").split(",")[1]))).convert("RGBA")


def test_it_shows_every_field_the_right_way_round():
    tree = parse(RESULT.to_html())
    assert words(tree.iter("dd")) == ["40%", "1 of 3", "3 of 3", "1 of 3"]
    assert words(items(tree, "Before")) == ["0 B.", "1 C.", "2 A."]
    assert words(items(tree, "After")) == ["2 A. id : a-7 >99%", "0 B. read only in part 40%", "1 C. 100%"]
    assert words(items(tree, "Alternatives")) == ["0 1 2 Moves “ A. ” <1%"]
    assert words(tree.iter("mark")) == ["2"]
    assert words(tree.iter("tr")) == ["2 0 1", "2 A. 90 80", "0 B. 10 60", "1 C. 20 40"]


@pytest.mark.parametrize("unknown", [None, float("nan")])
def test_what_a_method_does_not_know_is_left_out(unknown):
    steps = unknown and [unknown] * 3
    result = replace(RESULT, confidence=unknown, step_confidences=steps, precedence=steps and [steps] * 3)
    tree = parse(replace(result, alternatives=[Alternative(indices=[0, 1, 2], confidence=unknown)]).to_html())
    assert not re.search(r"\bnan|None|sure|Chance", words(tree.iter("body"))[0])
    assert words(items(tree, "After"))[2] == "1 C."


def test_no_passages_and_one():
    assert words(parse(Ordering(indices=[], passages=[], precedence=[]).to_html()).iter("body")) == ["No passages"]
    tree = parse(Ordering(indices=[0], passages=["Alone."], precedence=[[0.5]]).to_html())
    assert words(items(tree, "After")) == ["0 Alone."]
    assert words(tree.iter("h2")) == ["Before", "After"]


MARKUP = st.sampled_from(["<script>", "</style>", "<img src=x>", "</p>", "&amp;", '"', "<!--", "${x}", "שלום", "\n"])


@given(st.lists(MARKUP | st.text(st.characters(exclude_categories=["Cc", "Cs"]))).map("".join))
def test_text_stays_text_and_whole(text):
    def tree_for(text):
        return parse(replace(RESULT, passages=[{"text": text, f"key {text}": [text]}] * 3).to_html())

    tree = tree_for(text)
    assert [element.tag for element in tree.iter()] == [element.tag for element in tree_for("plain").iter()]
    assert [item.find(".//p[@dir='auto']").text or "" for item in items(tree, "After")] == [text] * 3


def test_broken_characters_are_visible_and_can_be_saved():
    saved = Ordering(indices=[0], passages=["a\0b\ud83d"]).to_html().encode()
    assert words(items(parse(saved.decode()), "After")) == ["0 a␀b\ufffd"]


def test_the_notebook_shows_the_same_and_its_styles_stay_inside():
    style, report = parse(RESULT._repr_html_())
    assert words([report]) == words(parse(RESULT.to_html()).iter("main"))
    assert {"po-report", "mathjax_ignore"} <= set(report.get("class").split())
    selectors = ",".join(re.findall(r"([^{}]+)\{", re.sub(r"@media[^{]*\{", "", style.text))).split(",")
    assert {selector.split()[0] for selector in selectors} == {".po-report"}


def test_a_large_heat_map_is_in_reading_order():
    order = random.Random(0).sample(range(30), 30)
    precedence = [[float(order.index(a) < order.index(b)) for b in range(30)] for a in range(30)]
    tree = parse(Ordering(indices=order, passages=["Text."] * 30, precedence=precedence).to_html())
    image = picture(tree)
    assert {image.getpixel((x, y))[:3] for x in range(30) for y in range(x)} == {BLUE}
    assert {image.getpixel((x, y))[:3] for y in range(30) for x in range(y)} == {ORANGE}
    assert "435 of the 435 pairs agree" in words([tree])[0]


def test_a_thousand_passages_make_a_small_page_that_asks_for_nothing():
    rng, size = random.Random(0), 1000
    order = rng.sample(range(size), size)
    html = Ordering(
        indices=order,
        passages=[{"text": f"Passage {index} " + "goes on " * 12, "embedding": [0.25] * 768} for index in order],
        step_confidences=[rng.random() for _ in order],
        alternatives=[Alternative(indices=order[::-1]), Alternative(indices=[*order[1:], order[0]])],
        precedence=[[rng.random() for _ in order] for _ in order],
    ).to_html()
    tree = parse(html)
    assert len(html.encode()) < 1e6
    assert len(items(tree, "After")) == size
    assert picture(tree).size == (250, 250)
    assert words(items(tree, "Alternatives"))[1].startswith(f"… {order[-1]} {order[0]} Moves")
    assert not re.search(r"<script|<link|href=|url\(|@import|src=\"(?!data:)", html)


def test_a_saved_model_carries_the_report(saved):
    assert {"report.py", "report_style.py", "heat_map.py"} <= {path.name for path in saved.iterdir()}
