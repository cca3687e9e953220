"""The models in the package, the README's examples and the wheel, as a user meets them."""

import json
import re
import shutil
import zipfile

import pytest
from helpers import ROOT, python, stories, write_jsonl

from passage_ordering import Orderer
from passage_ordering.locations import DEFAULT_MODEL, LARGE_MODEL, locate

SHUFFLED = (ROOT / "examples" / "shuffled.txt").read_text().splitlines()
IN_ORDER = [SHUFFLED[i] for i in (1, 4, 3, 0, 2)]


def test_together_they_are_at_most_20_mb():
    sizes = [sum(path.stat().st_size for path in folder.iterdir()) for folder in (DEFAULT_MODEL, LARGE_MODEL)]
    assert min(sizes) > 1e6 and sum(sizes) <= 20e6


def test_a_users_folder_named_large_is_not_hidden(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert locate("large") == str(LARGE_MODEL)
    shutil.copytree(saved, "large")
    assert Orderer("large").score(IN_ORDER) == Orderer(saved).score(IN_ORDER)


@pytest.mark.slow
def test_the_large_model_orders_the_demo():
    orderer = Orderer("large", device="cpu")
    result = orderer.order(SHUFFLED, alternatives=2)
    assert result.passages == IN_ORDER and result.confidence > result.alternatives[0].confidence
    assert orderer.score(IN_ORDER) > orderer.score(SHUFFLED)


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["fp32", "bf16", "int8"])
def test_it_orders_the_demo(precision):
    orderer = Orderer(precision=precision, device="cpu")
    assert orderer.order(SHUFFLED).passages == IN_ORDER
    assert orderer.score(IN_ORDER) > orderer.score(SHUFFLED)


@pytest.mark.slow
def test_the_readmes_examples_print_what_they_show(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("export", "my-orderer")[0] == 0
    assert "## Training" in (tmp_path / "my-orderer" / "README.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL))
    shown = re.findall(r"^print\(.*\)\s+# (.*)", code, re.MULTILINE)
    assert len(shown) > 1
    assert python("-c", code).stdout.splitlines() == shown


@pytest.mark.slow
def test_the_fine_tuning_example(saved, tmp_path):
    documents = write_jsonl(tmp_path / "train.jsonl", [{"passages": story} for story in stories(16)])
    python(ROOT / "examples" / "fine_tune.py", saved, documents, tmp_path / "tuned", env={"HF_HOME": tmp_path})
    assert Orderer(tmp_path / "tuned").score(IN_ORDER) != Orderer(saved).score(IN_ORDER)


FROM_THE_WHEEL = """
import json, sys, evaluate, passage_ordering as po
assert po.__file__.startswith(sys.argv[1]) and po.metric_path("pmr").startswith(sys.argv[1])
assert evaluate.load(po.metric_path("pmr")).compute(predictions=[[0]], references=[[0]]) == {"pmr": 1}
assert sum(po.prepare("text", sys.argv[2], "data").num_rows.values()) == 1
print(json.dumps(po.Orderer().order(open(sys.argv[2]).read().splitlines()).passages))
"""


@pytest.mark.slow
def test_a_wheel_holds_every_module_and_works_outside_the_checkout(tmp_path):
    packages = {"modeling_bart_pointer": "", "passage_ordering": ""}
    packages |= dict.fromkeys(["dataset_scripts", "metrics"], "passage_ordering/")
    source, site = tmp_path / "source", tmp_path / "site"
    for name in packages:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "*.lock"))
    expected = {
        prefix + path.relative_to(source).as_posix()
        for name, prefix in packages.items()
        for path in (source / name).rglob("*.*")
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(site)
    done = python(
        "-c", FROM_THE_WHEEL, site, ROOT / "examples" / "shuffled.txt", cwd=tmp_path, env={"PYTHONPATH": site}
    )
    assert json.loads(done.stdout) == IN_ORDER
