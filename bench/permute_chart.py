"""Draws the report of peers_permute.py, and prints its table in Markdown."""

import argparse
import json
import statistics
from pathlib import Path
from typing import TypedDict

from matplotlib import pyplot
from matplotlib.axes import Axes

MARKERS = {"PyTorch": "s", "torch.compile": "D", "XLA": "^", "cuBLAS": "o"}
FERRY_COLOUR = "#9ecae1"


class Result(TypedDict):
    case: str
    first_call_seconds: float
    shares: dict[str, float]


def draw_suite(axes: Axes, suite: list[Result]) -> None:
    titles = [result["case"] for result in suite]
    shares = [result["shares"]["Ferry"] for result in suite]
    axes.barh(titles, shares, color=FERRY_COLOUR, label="Ferry")
    for peer, marker in MARKERS.items():
        ran = [result for result in suite if peer in result["shares"]]
        shares = [result["shares"][peer] for result in ran]
        axes.scatter(
            shares, [result["case"] for result in ran], 22, marker=marker, label=peer, zorder=2
        )
    axes.invert_yaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(MARKERS) + 1, frameon=False)


def draw_random(axes: Axes, results: list[Result]) -> None:
    shares = [result["shares"]["Ferry"] for result in results]
    axes.hist(
        shares, bins=[step / 100 for step in range(111)], color=FERRY_COLOUR, histtype="stepfilled"
    )
    axes.set_ylabel(f"{len(results)} random cases", rotation=0, horizontalalignment="right")


def print_table(suite: list[Result], drawn: list[Result]) -> None:
    names = ["Ferry", *MARKERS]
    print("| Case |", " | ".join(names), "|\n" + "|---" * (len(names) + 1) + "|")
    for result in suite:
        shares = result["shares"]
        cells = [f"{shares[name]:.2f}" if name in shares else "" for name in names]
        print(f"| {result['case']} |", " | ".join(cells), "|")
    columns = [
        [result["shares"][name] for result in suite if name in result["shares"]] for name in names
    ]
    means = [
        f"{statistics.geometric_mean(column):.2f}" if len(column) == len(suite) else ""
        for column in columns
    ]
    print("| Geometric mean |", " | ".join(means), "|\n")

    speeds = [result["shares"]["Ferry"] for result in drawn]
    waits = [result["first_call_seconds"] for result in drawn]
    print(f"Random cases: median {statistics.median(speeds):.2f}, worst {min(speeds):.2f}")
    print(f"First calls: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the chart goes beside it, as .svg")
    path = parser.parse_args().report
    report = json.loads(path.read_text())

    # Text stays text, and the same report gives the same file.
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ferry", "font.size": 9})
    figure, (top, bottom) = pyplot.subplots(
        2, figsize=(9, 6), height_ratios=(4, 1), sharex=True, layout="constrained"
    )
    draw_suite(top, report["suite"])
    draw_random(bottom, report["random"])
    for axes in (top, bottom):
        axes.axvline(1, color="black", linewidth=0.6)
    bottom.set(xlim=(0, 1.1), xlabel=f"Speed, as a share of a copy's on an {report['device']}")
    figure.savefig(path.with_suffix(".svg"), metadata={"Date": None})
    print_table(report["suite"], report["random"])


if __name__ == "__main__":
    main()
