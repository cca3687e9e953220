"""Shows a summary as tables or as a plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from modeling_bart_pointer import InputError

from ..atomic import new_file
from ..extras import require

LABELS = {
    "kendall_tau": "Kendall's τ",
    "pmr": "perfect match (PMR)",
    "position_accuracy": "position accuracy",
    "lcs": "longest common subsequence",
    "first_accuracy": "first passage",
    "last_accuracy": "last passage",
}
SCORING_LABELS = {
    "accuracy": "original scores higher",
    "ties": "tied",
    "spearman": "Spearman",
    "pair_agreement": "pairs ranked as rated",
    "raw_spearman": "raw score: Spearman",
    "raw_same_length_agreement": "raw score: pairs of one length",
}
HEADLINE = ("kendall_tau", "pmr")
PLOT_FORMATS = (".png", ".svg", ".pdf")


def with_interval(figures: dict[str, Any], key: str) -> str:
    if figures[key] is None:
        return "undefined"
    low, high = figures["intervals"][key]
    return f"{figures[key]:.3f} [{low:.3f}, {high:.3f}]"


def _table(title: str, header: list[str], rows: list[list[str]]) -> Table:
    table = Table(title=Text(title), title_justify="left", box=box.SIMPLE_HEAD, min_width=60)
    for name in header:
        table.add_column(Text(name), overflow="fold")  # as Text, a user's names are not taken for markup
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _headline(figures: dict[str, Any]) -> list[str]:
    return [with_interval(figures, key) for key in HEADLINE]


def tables(summary: dict[str, Any]) -> Iterator[Table]:
    columns = summary["systems"] + summary["differences"]
    rows = [[label, *(with_interval(column, key) for column in columns)] for key, label in LABELS.items()]
    in_part = [system["read_in_part"] for system in summary["systems"]]
    rows.append(["documents read only in part", *("not stated" if n is None else f"{n:,}" for n in in_part)])
    title = f"{summary['documents']:,} documents, with 95% bootstrap intervals"
    yield _table(title, ["", *(column["name"] for column in columns)], rows)

    headline = [LABELS[key] for key in HEADLINE]
    for system in summary["systems"]:
        rows = [[group["passages"], f"{group['documents']:,}", *_headline(group)] for group in system["by_length"]]
        yield _table(f"By length: {system['name']}", ["passages", "documents", *headline], rows)
        if "heads" in system:
            rows = [[str(head["head"]), f"{head['weight']:.3f}", *_headline(head)] for head in system["heads"]]
            rows.append(["oracle (uses the answer)", "", *_headline(system["oracle"])])
            control = system["sampled_oracle"]
            rows.append([f"oracle over as many samples of head {control['head']}", "", *_headline(control)])
            yield _table(f"Each head alone: {system['name']}", ["head", "weight", *headline], rows)


def scoring_table(summary: dict[str, Any]) -> Table:
    """The shuffle test or the agreement with ratings, a system a row."""
    keys = [key for key in SCORING_LABELS if key in summary["systems"][0]]
    rows = [[x["name"], *(with_interval(x, key) for key in keys)] for x in summary["systems"] + summary["differences"]]
    sizes = ", ".join(f"{summary[key]:,} {key}" for key in ("documents", "texts", "pairs") if key in summary)
    return _table(f"{sizes}, with 95% bootstrap intervals", ["", *(SCORING_LABELS[key] for key in keys)], rows)


def check_plot(path: Path) -> None:
    require("evaluate", "matplotlib")
    if path.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"Cannot plot to '{path}'. End its name in one of: {', '.join(PLOT_FORMATS)}.")


def plot(summary: dict[str, Any], path: Path) -> None:
    """τ and PMR against the number of passages, with their intervals."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, key in zip(figure.subplots(1, 2), HEADLINE, strict=True):
        lines = []
        for number, system in enumerate(summary["systems"]):
            groups = system["by_length"]
            places = [place + 0.08 * (number - (len(summary["systems"]) - 1) / 2) for place in range(len(groups))]
            lines += axes.plot(places, [group[key] for group in groups], "o-")
            axes.vlines(
                places, *zip(*(group["intervals"][key] for group in groups), strict=True), lines[-1].get_color()
            )
        axes.set_xticks(range(len(groups)), [f"{group['passages']}\n({group['documents']:,})" for group in groups])
        axes.set(xlabel="passages (documents)", ylabel=LABELS[key], xlim=(-0.5, len(groups) - 0.5))
        axes.grid(axis="y", alpha=0.3)
    for text in axes.legend(lines, [system["name"] for system in summary["systems"]]).get_texts():
        text.set_parse_math(False)
    with new_file(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
