"""Times Hoist and its peers in turn, and prints the medians as a Markdown table."""

import argparse
import contextlib
import dataclasses
import statistics
import sys
import tempfile
from pathlib import Path

import chart
from measure import Figures, measure
from rows import ROWS, Row
from stage import MEMORY, Bench
from support import read_tree

Runs = dict[str, list[Figures]]

HEADER = """\
| Work | Program | Seconds | Ratio | Requests an item | CPU, s | Peak, MB | In flight | Half arrived, s |
|---|---|--:|--:|--:|--:|--:|--:|--:|"""
NOTABLE_LOAD = 0.25


def run_row(row: Row, repeats: int, without: list[str]) -> Runs:
    contenders = [c for c in row.contenders if not any(word in c.name for word in without)]
    runs: Runs = {contender.name: [] for contender in contenders}
    with contextlib.ExitStack() as cleanup:
        bench = Bench(row.server, cleanup)
        for repeat in range(repeats):
            with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
                source = Path(folder, "drop")
                row.work(source)
                tree = read_tree(source)
                for contender in contenders[:: -1 if repeat % 2 else 1]:
                    if repeat == 0 or not contender.once:
                        runs[contender.name].append(measure(row, contender, bench, source, tree))
    return runs


def ratio(runs: Runs, name: str) -> float:
    """A contender's time over the first one's on the same tree."""
    pairs = zip(runs[name], next(iter(runs.values())))
    return statistics.median(other.seconds / first.seconds for other, first in pairs)


def print_row(row: Row, runs: Runs) -> None:
    for index, (name, figures) in enumerate(runs.items()):
        median = Figures(*map(statistics.median, zip(*map(dataclasses.astuple, figures))))
        numbers = [
            (median.seconds, 2),
            (ratio(runs, name) if index else 0, 2),
            (median.requests_an_item, 2),
            (median.cpu_seconds, 2),
            (median.peak_mb, 0),
            (median.in_flight, 0),
            (median.median_arrival, 2),
        ]
        cells = [f"{number:.{digits}f}" if number > 0 else "" for number, digits in numbers]
        print("|", " | ".join(["" if index else row.title, name, *cells]), "|", flush=True)

    load = statistics.median(run.other_load for figures in runs.values() for run in figures)
    if load > NOTABLE_LOAD:
        print(f"Other programs kept {load:.1f} cores busy during that row.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: {', '.join(ROWS)}")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="WORD",
        help="leave out the programs whose name has this word",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the ratios as SVG")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"there is no row {unknown.pop()}; --help lists them")
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")

    print(HEADER)
    ratios = {}
    for row in (ROWS[name] for name in options.rows or ROWS):
        runs = run_row(row, options.repeats, options.without)
        print_row(row, runs)
        for name in runs:
            if name.startswith(("rclone", "s5cmd")) and "defaults" not in name:
                ratios[f"{row.title}: {name}"] = ratio(runs, name)
    if options.chart and ratios:
        options.chart.write_text(chart.draw(ratios))


if __name__ == "__main__":
    main()
