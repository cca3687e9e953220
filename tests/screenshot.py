"""Remakes docs/images/demo.png with the default model: python tests/screenshot.py"""

import io
from pathlib import Path

from browser import new_page
from PIL import Image

from passage_ordering import Orderer
from passage_ordering.demo import build, launch

app = build(Orderer())
launch(app, server_name="127.0.0.1", quiet=True, prevent_thread_lock=True)
with new_page(viewport={"width": 1280, "height": 900}) as page:
    page.goto(app.local_url)
    page.get_by_role("button", name="Order", exact=True).click()
    end = page.get_by_role("list", name="Before").bounding_box()
    clip = {"x": 0, "y": 0, "width": 1280, "height": end["y"] + end["height"] + 20}
    image = Image.open(io.BytesIO(page.screenshot(full_page=True, clip=clip, animations="disabled")))
target = Path(__file__).parent.parent / "docs" / "images" / "demo.png"
image.convert("RGB").quantize(256).save(target, optimize=True)
