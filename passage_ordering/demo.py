"""The demo's page, for `passage-order demo` and for a Hugging Face Space."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gradio as gr

from modeling_bart_pointer import InputError, PassageOrderingError
from modeling_bart_pointer.checks import check_length
from modeling_bart_pointer.document import text_of
from modeling_bart_pointer.report import excerpt, fragment

from .files import UNITS, read_passages, split_text

if TYPE_CHECKING:
    from .orderer import Orderer

AUTO, UNPINNED = "detect", "none"
ALTERNATIVES = 3
MAX_UPLOAD = "20mb"
INTRODUCTION = """# Passage ordering
Paste shuffled sentences or paragraphs in English, or upload them as text, Markdown, CSV, JSON or Parquet."""
SAMPLE = """\
She patched the hole and pumped the tyre back up.
Nadia set off for work on her bicycle.
In the end, she arrived only five minutes late.
Luckily, she had a repair kit in her bag.
Halfway there, she rode over a nail and got a flat tyre."""


def read(text: str, file: str | None, unit: str) -> list[Any]:
    """The uploaded file's passages, or else the text's."""
    chosen = None if unit == AUTO else unit
    if file:
        return check_length(read_passages(file, chosen), "The file")
    if not (text or "").strip():
        raise InputError("There is nothing to order. Paste some passages, or upload a file.")
    return check_length(split_text(text, chosen), "The text")


def labels(passages: list[Any]) -> list[str]:
    """A pin holds its passage's words as well as its number, so an edit cannot move it to another passage."""
    return [f"{index}: {excerpt(text_of(passage), 80)}" for index, passage in enumerate(passages)]


def offer_pins(text: str, file: str | None, unit: str, first: str, last: str) -> tuple[Any, ...]:
    """Updates for the two lists of pins. A pin stays for as long as its passage does."""
    choices = [UNPINNED]
    with suppress(PassageOrderingError):  # half-typed text is no error until it is ordered
        choices += labels(read(text, file, unit))
    return tuple(
        gr.update(choices=choices) if pin in choices else gr.update(choices=choices, value=UNPINNED)
        for pin in (first, last)
    )


def order(orderer: "Orderer", text: str, file: str | None, unit: str, first: str, last: str) -> tuple[str, str]:
    """The ordered text to copy, and the report."""
    with _shown_to_the_user(file):
        passages = read(text, file, unit)
        opening, closing = (_position(pin, passages) for pin in (first, last))
        if opening is not None and opening == closing and len(passages) > 1:
            raise InputError("One passage is pinned both first and last. Change one of the pins.")
        result = orderer.order(passages, first=opening, last=closing, alternatives=ALTERNATIVES)
    paragraphs = any("\n" in passage or len(passage) > 200 for passage in result.texts)
    return ("\n\n" if paragraphs else "\n").join(result.texts), fragment(result)


def _position(pin: str | None, passages: list[Any]) -> int | None:
    if not pin or pin == UNPINNED:
        return None
    if pin not in (known := labels(passages)):
        raise InputError("A pinned passage has changed. Choose it again.")
    return known.index(pin)


@contextmanager
def _shown_to_the_user(file: str | None) -> Iterator[None]:
    try:
        yield
    except PassageOrderingError as error:
        message = str(error).replace(file, Path(file).name) if file else str(error)
        raise gr.Error(escape(message), print_exception=False) from None  # Gradio takes it for HTML


def build(orderer: "Orderer") -> gr.Blocks:
    with gr.Blocks(title="Passage ordering", analytics_enabled=False, delete_cache=(3600, 86400)) as app:
        gr.Markdown(INTRODUCTION)
        with gr.Row():
            with gr.Column():
                text = gr.Textbox(SAMPLE, label="Passages", lines=6, max_lines=16)
                file = gr.File(label="Or a file", height=140)
            with gr.Column():
                choices = [UNPINNED, *labels(read(SAMPLE, None, AUTO))]
                with gr.Row():
                    unit = gr.Dropdown([AUTO, *UNITS], value=AUTO, label="Split into", scale=2, min_width=130)
                    first = gr.Dropdown(choices, value=UNPINNED, label="Pin first", scale=3)
                    last = gr.Dropdown(choices, value=UNPINNED, label="Pin last", scale=3)
                button = gr.Button("Order", variant="primary")
                ordered = gr.Textbox(label="In order", lines=6, max_lines=16, interactive=False, buttons=["copy"])
        report = gr.HTML(apply_default_css=False)

        inputs = [text, file, unit, first, last]
        changes = [text.change, file.change, unit.change]
        gr.on(changes, offer_pins, inputs, [first, last], show_progress="hidden", trigger_mode="always_last")
        file.change(lambda path: gr.update(visible=not path), file, text, show_progress="hidden")
        button.click(lambda *values: order(orderer, *values), inputs, [ordered, report], api_name="order")
    return app


def launch(app: gr.Blocks, **options: Any) -> None:
    """Start the server with nothing but the page. `options` go to `Blocks.launch`."""
    app.launch(
        share=False,
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=[],
        max_file_size=MAX_UPLOAD,
        theme=gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        css=".gradio-container {width:100%; max-width:1280px !important; margin:auto}",
        **options,
    )
