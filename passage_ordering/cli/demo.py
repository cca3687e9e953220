"""`passage-order demo`."""

import os
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from modeling_bart_pointer import InputError

from ..extras import require
from .common import Device, Model, Precision, load_orderer, say

LOCALHOST = "127.0.0.1"


def demo(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The port. Default: the first free one from 7860.")
    ] = None,
    model: Model = None,
    precision: Precision = "auto",
    device: Device = None,
) -> None:
    """Order text in a browser. Only this computer can reach the page."""
    require("demo", "gradio")
    orderer = load_orderer(model, precision, device)
    with TemporaryDirectory(prefix="passage-order-") as uploads:
        _confine_gradio(uploads)
        from ..demo import build, launch

        app = build(orderer)
        try:
            launch(app, server_name=LOCALHOST, server_port=port, quiet=True, prevent_thread_lock=True)
        except OSError:
            raise InputError(
                f"Cannot listen on port {port or 'numbers from 7860'}. Choose another with --port."
            ) from None
        try:
            say(f"The demo is at {app.local_url} until you press Ctrl+C.")
            app.block_thread()
        finally:
            app.close(verbose=False)


def _confine_gradio(uploads: str) -> None:
    """Its variables can open the server to the network, or serve other files. It reads some of them on import."""
    for name in [name for name in os.environ if name.startswith("GRADIO_")]:
        del os.environ[name]
    os.environ.update(GRADIO_TEMP_DIR=uploads, GRADIO_ANALYTICS_ENABLED="False")
    # It calls its own server on starting, which a proxy could not reach.
    unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ["no_proxy"] = f"{unproxied},{LOCALHOST}" if unproxied else LOCALHOST
