import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passage_ordering import InputError
from passage_ordering.files import UNITS, split_text
from passage_ordering.files.layout import Piece
from passage_ordering.files.text import lay_out

PARAGRAPHS = [
    "The ferry left before dawn, and Dr. Okafor was the only passenger. She slept through the crossing.",
    "On the island nobody had heard of her. The inn was shut, so she knocked at the lighthouse.",
    "By spring she ran the clinic, the post office and, on Sundays, the ferry itself.",
]
THREE = ["It rained all day.", "We stayed in.", "Then the sun came out."]


def wrapped(width, **indents):
    return [textwrap.fill(paragraph, width, **indents) for paragraph in PARAGRAPHS]


def reversed_text(text, unit=None):
    layout = lay_out(text.split("\n"), unit, "text")
    return layout.render(layout.pieces[::-1])


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PARAGRAPHS),
        "\n\n".join(PARAGRAPHS),
        "\r\n \r\n\r\n".join(wrapped(40)),
        "\n\n".join(wrapped(72)),
        "\n---\n".join(wrapped(50)),
        "# The doctor\n\n" + "\n\n".join(wrapped(60, initial_indent="    ")),
        "---\ntitle: The doctor\n---\nThe doctor\n===\n" + "\n".join(PARAGRAPHS),
        "```text\n" + "\n".join(PARAGRAPHS) + "\n```",
        "\n".join(wrapped(50, initial_indent="- ", subsequent_indent="  ")),
        "\n".join(wrapped(50, initial_indent="• ")),
        "What happened:\n\n" + "\n\n".join(f"{n}. {text}" for n, text in enumerate(wrapped(50), 9)) + "\n\nThe end.",
        "\n".join(f"({label}) {text}" for label, text in zip("abc", PARAGRAPHS, strict=True)),
    ],
)
def test_every_layout_gives_the_same_passages(text):
    assert split_text(text) == PARAGRAPHS


@pytest.mark.parametrize(
    "lines",
    [
        [*THREE[:2], "", THREE[2]],
        [*THREE, "", *THREE],
        [*PARAGRAPHS[:2], "", PARAGRAPHS[2]],
        ["A title with no stop", *THREE, "", "The end."],
        ["boil the water in a large pan", "add the pasta and some salt", "", "drain it and serve it at once"],
        ["The kettle is cold and the fire is out,", "and nobody here is up and about."],
        ["1969. A man walks on the moon.", "1961. A man goes into space."],
        ["A. Okafor took the ferry.", "J. Lind met her."],
        ["He asked.", "- Not today.", "He asked again.", "- Never.", "He left."],
        ["# one", "# two"],
        ["~~~", *THREE],
        ["Dr. Okafor paid $3.50 at 5 p.m. on the ferry."],
    ],
)
def test_a_passage_a_line_is_not_taken_for_anything_else(lines):
    assert split_text("\n".join(lines)) == [line for line in lines if line]


def test_running_prose_is_cut_into_sentences():
    sentences = [*THREE, "Dr. Okafor paid 3\xa0euros for the ferry."]
    assert split_text(" ".join(sentences)) == sentences
    assert split_text(textwrap.fill(" ".join(sentences), 30)) == sentences
    assert reversed_text(" ".join(sentences)) == " ".join(sentences[::-1]) + "\n"
    assert reversed_text("下雨了。我们在家。") == "我们在家。下雨了。\n"


def test_a_unit_overrides_the_detection():
    text = "# Title\n- One. Two.\n- Three.\n\n- Four."
    assert split_text(text, "lines") == ["# Title", "- One. Two.", "- Three.", "- Four."]
    assert split_text(text, "paragraphs") == ["- One. Two. - Three.", "- Four."]
    assert split_text("It rained. We\nstayed in.\n\nIt stopped.", "sentences") == [
        "It rained.",
        "We stayed in.",
        "It stopped.",
    ]
    assert split_text("One.\n\nTwo.\n\n- a\n- b", "list") == ["a", "b"]
    for unit, message in (("list", "no line that opens with a bullet"), ("words", "Use one of")):
        with pytest.raises(InputError, match=message):
            split_text("One.\nTwo.", unit)


def test_markdown_keeps_its_parts_together():
    parts = [
        "## Setting up\n\nInstall it, which\ntakes a minute.\n\n```sh\nmake\n\n# not a heading\n- nor a list\n```",
        "You will need:\n\n- a pan\n- a lid",
        "## Results\n\nThey were good.\n\n| a | b |\n|---|---|\n| 1 | 2 |",
    ]
    assert reversed_text("# Guide\n\n" + "\n\n".join(parts)) == "# Guide\n\n" + "\n\n".join(parts[::-1]) + "\n"
    assert reversed_text("One.\n\n***\n\nTwo.\n\nThree.") == "Three.\n\n***\n\nTwo.\n\nOne.\n"


@pytest.mark.parametrize(
    ("text", "expected", "new"),
    [
        ("1) a\n2) b\n3) c", "1) c\n2) b\n3) a\n", "4) new"),
        ("3. a\n1. b\n2. c", "2. c\n1. b\n3. a\n", "4. new"),
        ("1. a\n1. b", "1. b\n1. a\n", "1. new"),
        ("9. a\n   - x\n10. b\n    - y", "9. b\n   - y\n10. a\n    - x\n", "11. new"),
        ("* a\n  * x\n\n  more\n* b", "* b\n* a\n  * x\n\n  more\n", "* new"),
        ("1. a\n- x\n2. b", "1. b\n2. a\n- x\n", "3. new"),
    ],
)
def test_numbers_that_count_stay_and_all_else_travels(text, expected, new):
    assert reversed_text(text) == expected
    layout = lay_out(text.split("\n"), None, "text")
    assert layout.render([*layout.pieces, Piece("new", "new", layout.new_marker)]) == f"{text}\n{new}\n"


BITS = ["", "", " ", "# H", "## I", "---", "===", "```", "- a", "  - b", "1. c", "2. d", "  e", "| f |", "g:", "x y"]


@given(st.lists(st.lists(st.sampled_from([*BITS, *THREE, " ".join(THREE)]), max_size=12), min_size=5, max_size=5))
def test_no_text_is_lost_or_doubled(texts):
    for lines in texts:
        for unit in (None, *UNITS):
            try:
                written = reversed_text("\n".join(lines), unit)
            except InputError:
                assert unit == "list"
            else:
                assert sorted(written.split()) == sorted(" ".join(lines).split())
