"""The page that `order --report` writes."""

from html import escape

from modeling_bart_pointer import Ordering

from .common import say

MOST = 20  # documents on a page
PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Ordered documents</title>
<style>:root{{color-scheme:light dark}}body{{font-family:system-ui,sans-serif;margin:1rem}}
summary{{cursor:pointer;padding:.4rem 0}}iframe{{width:100%;height:85vh;border:0}}</style>
<p>{count}</p>
{documents}
</html>
"""


class Report:
    """One document's own page, or a page that holds those of a bulk file's first documents."""

    def __init__(self) -> None:
        self.pages: list[tuple[str, str]] = []
        self.count = 0

    def add(self, where: str, result: Ordering) -> None:
        self.count += 1
        if self.count <= MOST:
            self.pages.append((where, result.to_html()))

    def render(self) -> str:
        if self.count == 1:
            return self.pages[0][1]
        if self.count > MOST:
            say(f"The report shows the first {MOST} of the {self.count:,} documents.")
        documents = "\n".join(
            f"<details{' open' * (not number)}><summary>{escape(where)}</summary>"
            f'<iframe title="{escape(where)}" srcdoc="{escape(page)}"></iframe></details>'
            for number, (where, page) in enumerate(self.pages)
        )
        return PAGE.format(count=f"Showing {len(self.pages)} of {self.count:,} documents.", documents=documents)
