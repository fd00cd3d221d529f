#!/usr/bin/env python3
"""Compares two runs of rackfit-benchmarks, or gives one run as multiples of its floor.

A run is the file that `--benchmark_out=FILE` writes. Of repetitions, the median CPU time counts.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}

Times = dict[str, float]


class RunError(Exception):
    """A file is not a run."""


def read_run(path: Path) -> Times:
    """The nanoseconds of each benchmark that ran to its end."""
    samples: dict[str, list[float]] = {}
    try:
        for entry in json.loads(path.read_bytes())["benchmarks"]:
            if entry.get("error_occurred") or entry.get("aggregate_name", "median") != "median":
                continue
            time = entry["cpu_time"] * NANOSECONDS[entry["time_unit"]]
            samples.setdefault(entry["run_name"], []).append(time)
    except OSError as fault:
        raise RunError(f"{path}: {fault.strerror}") from fault
    except ValueError as fault:
        raise RunError(f"{path}: it is not JSON: {fault}") from fault
    except (KeyError, TypeError, AttributeError) as fault:
        raise RunError(f"{path}: it is not the output of --benchmark_out") from fault
    # A median among its own samples leaves their median as it is.
    return {name: statistics.median(times) for name, times in samples.items()}


def in_floors(run: Times, name: str) -> float | None:
    """A time as a multiple of the floor's on as many racks, if that was run."""
    floor = run.get("/".join(["floor", *name.split("/")[1:2]]))
    return run[name] / floor if floor else None


def duration(nanoseconds: float) -> str:
    unit = next(
        unit for unit, size in NANOSECONDS.items() if nanoseconds < 999.5 * size or unit == "s"
    )
    return f"{nanoseconds / NANOSECONDS[unit]:.3g} {unit}"


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        figures = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print(name.ljust(widths[0]), *figures, sep="  ")


def show(run: Times) -> None:
    rows = [["benchmark", "time", "floors"]]
    for name in sorted(run):
        floors = in_floors(run, name)
        rows.append([name, duration(run[name]), "-" if floors is None else f"{floors:.1f}"])
    print_table(rows)


def compare(old: Times, new: Times) -> float:
    """Prints the changes, and returns the greatest slowdown in percent."""
    rows = [["benchmark", "old", "new", "change", "beside floor"]]
    worst = 0.0
    for name in sorted(old.keys() | new.keys()):
        times = [duration(run[name]) if name in run else "-" for run in (old, new)]
        if not old.get(name) or name not in new:
            rows.append([name, *times, "-", "-"])
            continue
        change = 100 * (new[name] / old[name] - 1)
        before, after = in_floors(old, name), in_floors(new, name)
        relative = 100 * (after / before - 1) if before and after else None
        rows.append(
            [name, *times, f"{change:+.0f}%", "-" if relative is None else f"{relative:+.0f}%"]
        )
        worst = max(worst, change if relative is None else relative)
    print_table(rows)
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="a run")
    parser.add_argument("new", type=Path, nargs="?", help="a later run")
    parser.add_argument(
        "--fail-above",
        type=float,
        metavar="PERCENT",
        help="exit 1 if a benchmark has slowed by more: beside its floor, where both runs have one",
    )
    given = parser.parse_args()
    if given.new is None and given.fail_above is not None:
        parser.error("--fail-above needs two runs")
    try:
        if given.new is None:
            show(read_run(given.old))
            return 0
        worst = compare(read_run(given.old), read_run(given.new))
    except RunError as fault:
        print(fault, file=sys.stderr)
        return 2
    return int(given.fail_above is not None and worst > given.fail_above)


if __name__ == "__main__":
    sys.exit(main())
