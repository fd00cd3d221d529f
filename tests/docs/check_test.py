"""check_test.py PROGRAM shows that check.py passes a sound manual, and finds each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).with_name("check.py")
PROGRAM = sys.argv[1]

FILES = {
    "README.md": "# Title\n\n```cpp\nint main() {}\n```\n\n## The `pack` call, again\n\n## Title\n",
    "examples/one.cpp": "{\n    first();\n    second();\n    // gone();\n    third();\n}\n",
    ".ci/run": "stage() {\n    make all # Everything.\n    # make clean\n}\n",
    "examples/slurm/demo.sh": "",
    "examples/kubernetes/jobs/job.yaml": "kind: Job\nspec:\n  completions: 2\n",
    "tests/slurm/manual.sh": "sbatch train.sh\n",
}
PLACE = "$ rackfit place topology.conf --nodes 2\n"
PLACED = "job1: 2 nodes on 1 block, 1 rack\n"
STATE = '{"format":1,"levels":["rack","node"],"topology":[{"name":"r","nodes":"n1"}]}'
MESSAGE = '> {"op":"pack","items":[1],"capacity":1}\n'
ANSWER = '< {"status":"ok","bins":[[0]],"bins_used":1,"optimal":true,"lower_bound":1}\n'


def block(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```\n"


def check(page: str, name: str = "page.md") -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as root:
        for file, text in (FILES | {f"docs/{name}": page}).items():
            Path(root, file).parent.mkdir(parents=True, exist_ok=True)
            Path(root, file).write_text(text)
        command = [sys.executable, str(CHECK), PROGRAM, "--root", root, "--python", sys.executable]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class CheckTest(unittest.TestCase):
    def assert_faults(self, cases: list[tuple[str, str]], name: str = "page.md") -> None:
        for page, fault in cases:
            with self.subTest(page):
                done = check(f"# Page\n\n{page}", name)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stdout, f"(?s)^docs/{name}:3: .*{fault}.*faults: 1\n$")

    def test_a_sound_manual_passes(self) -> None:
        parts = [
            "# Page\n[a](#page) [b](../README.md#the-pack-call-again) [c](../README.md#title-1)\n",
            "![d](../examples) [e](https://example.org/#x) `[f](not-a-link)`\n",
            block("cpp", "first();\nsecond();"),
            block("sh", "make all   # A comment."),
            block("sh", "rackfit convert topology.conf --save new.json"),
            block("sh", "cat new.json | rackfit show -"),
            block("console", f"{PLACE}{PLACED}..."),
            block("protocol", MESSAGE + ANSWER),
            block("json", STATE),
            block("python", "print(1 + 1)  # 2"),
        ]
        done = check("\n".join(parts))
        self.assertEqual((done.returncode, done.stdout), (0, "pages: 2; blocks: 9; faults: 0\n"))

    def test_a_page_of_a_controller(self) -> None:
        parts = [
            block("sh", "examples/slurm/demo.sh --keep\nsbatch train.sh\nmake all"),
            block("sh", "rackfit show topology.conf"),
            block("text", "job 7 starts"),
            block("yaml", "spec:\n  completions: 2"),
        ]
        done = check("\n".join(parts), "slurm.md")
        self.assertEqual((done.returncode, done.stdout), (0, "pages: 2; blocks: 5; faults: 0\n"))
        faults = [
            (block("sh", "examples/gone/demo.sh"), "runs: examples/gone"),
            (block("sh", "sbatch other.sh"), "runs: sbatch other"),
            (block("sh", "rackfit show gone.json"), "status 2"),
            (block("yaml", "completions: 3"), "these lines are not in"),
        ]
        self.assert_faults(faults, "slurm.md")

    def test_broken_links(self) -> None:
        self.assert_faults(
            [
                ("[a](gone.md)", "gone.md leads nowhere"),
                ("[a](#title)", "#title leads nowhere"),
                ("[a](../README.md#page)", "#page leads nowhere"),
                ("| ![a](gone.svg) |\n|---|", "gone.svg leads nowhere"),
            ]
        )

    def test_blocks_that_nothing_runs(self) -> None:
        self.assert_faults(
            [
                (block("", "text"), "no test covers"),
                (block("rust", "fn main() {}"), "no test covers"),
                (block("text", "output"), "no test covers"),
                (block("sh", "sbatch train.sh"), "runs: sbatch"),
                ("    indented", "no test covers"),
                (block("sh", "# A comment."), "nothing to check"),
                (block("cpp", "first();\nthird();"), "these lines are not in"),
                (block("cpp", "gone();"), "these lines are not in"),
                (block("cpp", "int other() {}"), "these lines are not in"),
                (block("sh", "make all\nmake clean"), "runs: make clean"),
            ]
        )

    def test_blocks_that_are_wrong(self) -> None:
        self.assert_faults(
            [
                (block("sh", "rackfit show gone.json\nrackfit --version"), "status 2"),
                (block("sh", "rackfit show topology.conf --wrong | cat"), "status 2"),
                (block("console", f"{PLACE}{PLACED}"), "output differs"),
                (block("console", f"{PLACE}job1: 3 nodes\n..."), "output differs"),
                (block("console", PLACED), "must start with"),
                (block("protocol", MESSAGE + ANSWER.replace("true", "false")), "output differs"),
                (block("protocol", MESSAGE), "followed by"),
                (block("json", STATE.replace("levels", "tiers")), "status 2"),
                (block("csv", "node,rack\nn1,r\nn2,R"), "warning"),
                (block("python", "print(1 + 1)  # 3"), "output differs"),
                (block("python", "assert False"), "status 1"),
                (block("python", "print("), "never closed"),
                (block("cmake", "target_link_libraries(scheduler no::such)"), "no::such"),
            ]
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
