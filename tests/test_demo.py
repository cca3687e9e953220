"""The demo: its logic, its server, a real browser, and the Space."""

import os
import runpy
import socket
import sys
import tomllib
from pathlib import Path
from unittest import mock

import psutil
import pytest
import yaml
from helpers import ROOT, STORY

from passage_ordering import Orderer

gr = pytest.importorskip("gradio", reason='needs the demo extra: pip install ".[dev]"')

from browser import CHROMIUM, new_page  # noqa: E402
from playwright.sync_api import expect  # noqa: E402

from passage_ordering.demo import AUTO, UNPINNED, labels, offer_pins, order  # noqa: E402

TEXT, PINS = "\n".join(STORY), labels(STORY)
SPACE = ROOT / "examples" / "space"


@pytest.fixture(scope="module")
def orderer(saved):
    return Orderer(saved)


@pytest.fixture(autouse=True)
def _nothing_leaves(monkeypatch):
    """Gradio's ways to the outside are cut, and must go unused."""
    outside = mock.Mock()
    for name in ("networking.setup_tunnel", "analytics.version_check", "analytics._do_analytics_request"):
        monkeypatch.setattr(f"gradio.{name}", outside)
    with mock.patch.dict(os.environ):
        yield
    outside.assert_not_called()


@pytest.fixture
def serve(cli, saved, monkeypatch):
    """Runs the command, with `visit(app)` in place of its wait for Ctrl+C."""

    def run(visit):
        visited = []
        monkeypatch.setattr(gr.Blocks, "block_thread", lambda app: visited.append(visit(app)))
        code, _, messages = cli("demo", "--model", saved)
        assert (code, len(visited)) == (0, 1), messages
        assert "http://127.0.0.1:" in messages
        return visited[0]

    return run


def listening():
    return {link.laddr for link in psutil.Process().net_connections() if link.status == psutil.CONN_LISTEN}


def pin(page, which, label):
    page.get_by_label(which).click()
    page.get_by_role("option", name=label).click()
    expect(page.get_by_label(which)).not_to_have_value(UNPINNED)


def test_it_gives_the_orderers_order_and_obeys_pins(orderer):
    free = orderer.order(STORY)
    assert order(orderer, TEXT, None, AUTO, UNPINNED, UNPINNED)[0].splitlines() == free.passages
    lines = order(orderer, TEXT, None, AUTO, PINS[free.indices[-1]], PINS[free.indices[0]])[0].splitlines()
    assert (lines[0], lines[-1], sorted(lines)) == (free.passages[-1], free.passages[0], sorted(STORY))


def test_a_pin_lasts_as_long_as_its_passage():
    first, last = offer_pins("\n".join([*STORY[:4], "Another end."]), None, AUTO, PINS[0], PINS[4])
    assert first["choices"] == [UNPINNED, *PINS[:4], "4: Another end."]
    assert ("value" in first, last["value"]) == (False, UNPINNED)
    assert offer_pins("", None, AUTO, UNPINNED, UNPINNED)[0]["choices"] == [UNPINNED]


@pytest.mark.parametrize(
    ("text", "first", "last", "cause"),
    [
        (" \n", UNPINNED, UNPINNED, "nothing to order"),
        ("Again.\n" * 1001, UNPINNED, UNPINNED, "The text has 1,001 passages"),
        (TEXT, PINS[1], PINS[1], "both first and last"),
        ("One.\nTwo.", PINS[1], UNPINNED, "has changed"),
    ],
    ids=["empty", "too many", "one pin twice", "old pin"],
)
def test_bad_input_gets_its_cause(orderer, text, first, last, cause):
    with pytest.raises(gr.Error, match=cause):
        order(orderer, text, None, AUTO, first, last)


def test_a_bad_file_is_named_as_text_without_the_servers_folder(orderer, tmp_path):
    (path := tmp_path / "a&b.txt").write_bytes(b"")
    with pytest.raises(gr.Error, match=r"a&amp;b\.txt.* empty") as refusal:
        order(orderer, TEXT, str(path), AUTO, UNPINNED, UNPINNED)
    assert tmp_path.name not in refusal.value.message


def test_the_environment_cannot_open_it_up(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("gradio.http_server.LOCALHOST_NAME", "127.0.0.2")  # GRADIO_SERVER_NAME, read on import
    os.environ.update(GRADIO_SHARE="true", GRADIO_ANALYTICS_ENABLED="True", GRADIO_ALLOWED_PATHS=str(tmp_path))
    before = listening()

    def visit(app):
        assert listening() - before == {("127.0.0.1", app.server_port)}
        assert not (app.share or app.analytics_enabled or app.allowed_paths)

    serve(visit)
    assert listening() == before


def test_a_port_in_use(cli, saved):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, messages = cli("demo", "--model", saved, "--port", taken.getsockname()[1])
    assert code == 1
    assert "--port" in messages


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "gradio", None)
    code, _, messages = cli("demo")
    assert code == 1
    assert 'pip install ".[demo]"' in messages


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:::gradio.queueing")  # its own use of pandas
@pytest.mark.skipif(not CHROMIUM, reason="needs chromium or google-chrome on the PATH")
def test_paste_pin_order_copy_and_upload_in_a_browser(serve, orderer, tmp_path):
    passages = [*STORY[:3], "It said <b>bold</b> &amp; {{value}}, ${1 + 1} and `so` on."]
    pinned = orderer.order(passages).indices[-1]
    expected = orderer.order(passages, first=pinned).passages
    (table := tmp_path / "chunks.csv").write_text("id;Text\nc-1;Un café.\nc-2;Then tea.\n", encoding="utf-16")
    expect.set_options(timeout=90_000)

    def visit(app):
        with new_page() as page:
            requests = []
            page.on("request", lambda request: requests.append(request.url))
            page.goto(app.local_url)
            button, after = page.get_by_role("button", name="Order", exact=True), page.get_by_role("list", name="After")

            pin(page, "Pin last", "1: ")
            page.get_by_label("Passages").fill("")
            expect(page.get_by_label("Pin last")).to_have_value(UNPINNED)
            button.click()
            expect(page.get_by_text("There is nothing to order")).to_be_visible()

            page.get_by_label("Passages").fill("\n".join(passages))
            pin(page, "Pin first", labels(passages)[pinned])
            button.click()
            expect(after.locator("p")).to_have_text(expected)
            page.get_by_role("button", name="Copy").click()
            assert page.evaluate("navigator.clipboard.readText()").splitlines() == expected

            page.locator("input[type=file]").set_input_files(table)
            expect(page.get_by_label("Passages")).to_be_hidden()
            expect(page.get_by_label("Pin first")).to_have_value(UNPINNED)
            pin(page, "Pin last", "0: Un café.")
            button.click()
            expect(after.get_by_role("listitem")).to_contain_text(["Then tea.id: c-2", "Un café.id: c-1"])
        assert [url for url in requests if not url.startswith((app.local_url, "data:", "blob:"))] == []
        (upload,) = Path(os.environ["GRADIO_TEMP_DIR"]).rglob(table.name)
        return upload

    assert not serve(visit).exists()


def test_the_space_starts_and_lists_what_it_needs(saved, monkeypatch):
    card = yaml.safe_load((SPACE / "README.md").read_text().split("---")[1])
    assert f"gradio=={card['sdk_version']}" in (ROOT / "constraints.txt").read_text().splitlines()
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(needed) <= set((SPACE / "requirements.txt").read_text().splitlines())

    monkeypatch.setenv("MODEL", str(saved))
    monkeypatch.setattr(gr.Blocks, "launch", launch := mock.Mock())
    app = runpy.run_path(str(SPACE / card["app_file"]), run_name="__main__")["demo"]
    assert "server_name" not in launch.call_args.kwargs
    (ordering,) = (event.fn for event in app.fns.values() if event.api_name == "order")
    assert ordering(TEXT, None, AUTO, PINS[3], UNPINNED)[0].startswith(STORY[3])
