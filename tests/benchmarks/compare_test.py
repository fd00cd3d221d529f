"""Runs benchmarks/compare.py on small runs."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "compare.py"


def entry(name, time, unit="ns", **more):
    return {"run_name": name, "cpu_time": time, "time_unit": unit, **more}


def compare(*runs, flags=()):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.json") for number in range(len(runs))]
        for path, run in zip(paths, runs, strict=True):
            path.write_text(run if isinstance(run, str) else json.dumps({"benchmarks": run}))
        done = subprocess.run(
            [sys.executable, SCRIPT, *paths, *flags], capture_output=True, text=True, check=False
        )
    rows = {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines()}
    return done.returncode, rows, done.stderr


class CompareTest(unittest.TestCase):
    def test_one_run_is_given_in_floors_by_its_medians(self):
        run = [entry("floor/128", 100), entry("other", 2, "ms")]
        run += [entry("cycle/128", time, "us") for time in (0.2, 0.3, 9)]
        run += [entry("cycle/128", 50, "us", aggregate_name="stddev")]
        _, rows, _ = compare(run)
        self.assertEqual(rows["cycle/128"], ["300", "ns", "3.0"])
        self.assertEqual(rows["other"], ["2", "ms", "-"])

    def test_a_slower_machine_is_no_slowdown_but_slower_code_is(self):
        old = [entry("floor/128", 100), entry("cycle/128", 300), entry("gone", 1)]
        flags = ["--fail-above", "10"]
        status, rows, _ = compare(
            old, [entry("floor/128", 200), entry("cycle/128", 600)], flags=flags
        )
        self.assertEqual((status, rows["cycle/128"][-2:]), (0, ["+100%", "+0%"]))
        self.assertEqual(rows["gone"], ["1", "ns", "-", "-", "-"])
        status, _, _ = compare(old, [entry("floor/128", 100), entry("cycle/128", 360)], flags=flags)
        self.assertEqual(status, 1)

    def test_a_file_that_is_no_run_is_named(self):
        for text, cause in (("{", "it is not JSON"), ("[]", "it is not the output")):
            status, _, said = compare([], text)
            self.assertEqual(status, 2)
            self.assertIn(f"1.json: {cause}", said)


if __name__ == "__main__":
    unittest.main()
