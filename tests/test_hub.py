"""Saved folders and Hub repositories, used from other processes."""

import ast
import json
import sys

import pytest
from helpers import ROOT, STORY, python

from passage_ordering import Orderer, Ordering

# A None in sys.modules makes a package look as if it were not installed.
ONLY_TORCH_AND_TRANSFORMERS = f"""
import json, sys
for name in "modeling_bart_pointer passage_ordering accelerate datasets evaluate peft scipy".split():
    sys.modules[name] = None
from transformers import AutoModel, AutoTokenizer, pipeline
STORY = {STORY}
"""

USE_AND_SAVE_AGAIN = """
source, target = sys.argv[1:]
model = AutoModel.from_pretrained(source, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=True)
assert type(model).__module__.startswith("transformers_modules")
model(**model.collator(tokenizer)([{"passages": STORY}])).loss.backward()
order = pipeline("passage-ordering", model=source, trust_remote_code=True)
assert order([])["indices"] == [] and order(STORY, first=3)["indices"][0] == 3
assert order([STORY, ["One."]]) == [order(STORY), order(["One."])]
assert "<html" in model.order(STORY, tokenizer).to_html()
assert order(STORY)["indices"] == model.order(STORY, tokenizer).indices
try:
    order("One string.")
except ValueError as error:
    assert "not one string" in str(error)
else:
    raise AssertionError
model.save_pretrained(target)
print(json.dumps(order(STORY, beam_size=3)))
"""


@pytest.mark.slow
def test_a_folder_works_without_the_package_and_after_saving_again(saved, tmp_path):
    expected = Orderer(saved, precision="fp32").order(STORY, beam_size=3)
    for source, target in ((saved, tmp_path / "second"), (tmp_path / "second", tmp_path / "third")):
        script, env = (
            ONLY_TORCH_AND_TRANSFORMERS + USE_AND_SAVE_AGAIN,
            {"HF_HOME": f"{target}-home", "HF_HUB_OFFLINE": 1},
        )
        result = Ordering(**json.loads(python("-c", script, source, target, cwd=tmp_path, env=env).stdout))
        assert result == expected and result.confidence == pytest.approx(expected.confidence, abs=1e-4)
    assert {path.name for path in (tmp_path / "third").iterdir()} == {path.name for path in saved.iterdir()}


@pytest.mark.slow
def test_push_to_hub_and_load_by_name(saved, hub, tmp_path):
    hub.repos["ada/kept"] = {"README.md": b"---\nlicense: mit\n---\nAda's own card."}
    push = f"""
from modeling_bart_pointer import BartForPassageOrdering
from passage_ordering import ModelError, Orderer
model = BartForPassageOrdering.from_pretrained({str(saved)!r})
model.push_to_hub("ada/orderer")
model.push_to_hub("ada/kept")
print(Orderer("ada/orderer", precision="fp32").order({STORY}).indices)
try:
    Orderer("ada/nothing")
except ModelError as error:
    print(error)
"""
    indices, error = python("-c", push, env=hub.environment(tmp_path / "one")).stdout.splitlines()
    assert json.loads(indices) == Orderer(saved, precision="fp32").order(STORY).indices
    assert "Check the name" in error
    assert set(hub.repos["ada/orderer"]) == {path.name for path in saved.iterdir()}
    assert b"pointer network" in hub.repos["ada/orderer"]["README.md"]
    assert b"Ada's own card." in hub.repos["ada/kept"]["README.md"]

    use = ONLY_TORCH_AND_TRANSFORMERS + 'print(pipeline(model="ada/orderer", trust_remote_code=True)(STORY)["indices"])'
    assert python("-c", use, cwd=tmp_path, env=hub.environment(tmp_path / "two")).stdout.strip() == indices


def test_saving_writes_safetensors_and_a_card(saved):
    assert {path.suffix for path in saved.iterdir()} == {".py", ".json", ".md", ".safetensors"}
    assert "`ensemble`" in (saved / "README.md").read_text()


def test_the_models_code_imports_only_what_travels_with_it():
    for path in (ROOT / "modeling_bart_pointer").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level == 1 and node.module, path
            elif isinstance(node, ast.Import | ast.ImportFrom):
                name = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
                assert name.split(".")[0] in {"torch", "transformers", *sys.stdlib_module_names}, path
