"""How a block of each language is checked. docs/contributing.md has the rules, for writers."""

import difflib
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pages import Block

HERE = Path(__file__).resolve().parent

# The tests compile and run each of these.
CPP_SOURCES = ("examples/*.[ch]pp", "tests/docs/*_test.cpp", "include/rackfit/rules/*.hpp")

# CI runs these, with the commands that are too slow for a test, or need root.
SCRIPTS = (".ci/run",)

# These pages need a live cluster, so their blocks must come from what the controllers' suites run.
CONTROLLER_PAGES = ("controller.md", "kubernetes.md", "slurm.md")
CONTROLLER_SCRIPTS = (*SCRIPTS, "tests/slurm/manual.sh", "tests/kubernetes/manual.sh")
CONTROLLER_PROGRAMS = ("*/demo.sh", "examples/*/demo.sh", "tests/*/run.sh", "benchmarks/*.sh")
CONTROLLER_EXAMPLES = ("examples/kubernetes/**/*", "examples/slurm/**/*")


@dataclass(frozen=True)
class Setup:
    """What every page is checked with. Without a `python`, its blocks are only compiled."""

    root: Path
    program: Path
    python: Path | None
    is_full: bool


class SnippetError(Exception):
    """A block is wrong, or nothing would notice if it were."""


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def commands_of(text: str) -> list[str]:
    """The commands of a script, each on one line, without indentation or comments."""
    lines = lines_of(re.sub(r"\\\n\s*", "", text))
    return [bare for line in lines if (bare := re.sub(r"(^|\s+)#.*", "", line))]


def calls_rackfit(commands: list[str]) -> bool:
    return any(re.search(r"(^|[|(]\s*)rackfit ", command) for command in commands)


def is_excerpt(part: list[str], whole: list[str]) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole)))


def compare(shown: list[str], found: list[str]) -> None:
    if shown != found:
        difference = difflib.unified_diff(shown, found, "the page", "the program", lineterm="")
        raise SnippetError("\n".join(["the output differs", *difference]))


class Session:
    """A reader who tries the blocks of one page in order, in a folder of sample files."""

    def __init__(self, setup: Setup, folder: Path) -> None:
        self._setup = setup
        self._folder = folder
        self._environment = os.environ | {
            "RACKFIT": str(setup.program),
            "PYTHON": str(setup.python or ""),
            "FULL": "yes" if setup.is_full else "",
        }
        checkout = HERE.parents[1]
        shutil.copytree(HERE / "files", folder, dirs_exist_ok=True)
        shutil.copytree(checkout / "examples/site", folder / "examples/site")
        for source in checkout.glob("examples/*.[ch]pp"):
            shutil.copy(source, folder / "examples")
        (folder / "include").symlink_to(checkout / "include")

    def check(self, block: Block) -> None:
        checks = self._checks()
        if block.language not in checks:
            raise SnippetError(f"no test covers this block: make it one of {', '.join(checks)}")
        if not commands_of(block.text):
            raise SnippetError("the block has nothing to check")
        checks[block.language](block.text)

    def _checks(self) -> dict[str, Callable[[str], None]]:
        return {
            "cpp": self._cpp,
            "cmake": self._cmake,
            "python": self._python,
            "sh": self._shell,
            "console": self._console,
            "protocol": self._protocol,
            **dict.fromkeys(("json", "yaml", "conf", "csv"), self._sample),
        }

    def _cpp(self, text: str) -> None:
        # tests/package builds and runs the README's first block.
        (readme,) = self._read("README.md")
        sources = self._read(*CPP_SOURCES) + re.findall(r"```cpp\n([^`]*)```", readme)[:1]
        if not any(is_excerpt(lines_of(text), lines_of(source)) for source in sources):
            raise SnippetError(f"these lines are not in {' or '.join(CPP_SOURCES)}")

    def _cmake(self, text: str) -> None:
        host = self._folder / "host"
        shutil.rmtree(host, ignore_errors=True)
        host.mkdir()
        (host / "rackfit").symlink_to(self._setup.root)
        (host / "main.cpp").write_text("int main() {}\n")
        (host / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.24)\nproject(host LANGUAGES CXX)\n"
            f"add_executable(scheduler main.cpp)\n{text}"
        )
        self._run("cmake -S host -B host/build -DRACKFIT_DOWNLOAD=ON")

    def _python(self, text: str) -> None:
        try:
            compile(text, "the block", "exec")
        except SyntaxError as fault:
            raise SnippetError(str(fault)) from fault
        if self._setup.python:
            shown = re.findall(r"^\s*print\(.*\)  # (.*)$", text, flags=re.MULTILINE)
            compare(shown, self._run('"$PYTHON" -', text).splitlines())

    def _shell(self, text: str) -> None:
        commands = commands_of(text)
        if calls_rackfit(commands):
            self._run(text)
        else:
            self._require_in(SCRIPTS, commands)

    def _require_in(self, scripts: tuple[str, ...], commands: list[str]) -> None:
        run_by_ci = commands_of("\n".join(self._read(*scripts)))
        for command in commands:
            if command not in run_by_ci:
                raise SnippetError(f"no line of {' or '.join(scripts)} runs: {command}")

    def _console(self, text: str) -> None:
        before, *entries = re.split(r"^\$ ", text, flags=re.MULTILINE)
        if before:
            raise SnippetError("it must start with '$ ' and a command")
        for entry in entries:
            command, *shown = entry.splitlines()
            # Compiling is slow, and ctest builds and runs the examples in any case.
            if command.startswith("c++ ") and not self._setup.is_full:
                continue
            # Status 1 is an answer, such as a refusal, and its text is compared like any other.
            found = self._run(command, statuses=(0, 1)).splitlines()
            if shown[-1:] == ["..."]:
                found[len(shown) - 1 :] = ["..."] if len(found) >= len(shown) else []
            compare(shown, found)

    def _protocol(self, text: str) -> None:
        lines = text.splitlines()
        if [line[:2] for line in lines] != ["> ", "< "] * (len(lines) // 2):
            raise SnippetError("each '> ' and a message must be followed by '< ' and its answer")
        messages = "".join(f"{line[2:]}\n" for line in lines[::2])
        answers = self._run("rackfit serve", messages).splitlines()
        compare([line[2:] for line in lines[1::2]], answers)

    def _sample(self, text: str) -> None:
        # A site's rules name no nodes, so they are read beside a cluster and its jobs.
        is_rules = text.startswith("job_rules:")
        source = "topology.conf --with <(squeue --json) --with -" if is_rules else "-"
        compare([], self._run(f"rackfit show {source} >/dev/null", text).splitlines())

    def _files(self, *patterns: str) -> list[Path]:
        return [path for each in patterns for path in self._setup.root.glob(each) if path.is_file()]

    def _read(self, *patterns: str) -> list[str]:
        return [path.read_text("utf-8", errors="replace") for path in self._files(*patterns)]

    def _run(self, script: str, given: str = "", statuses: tuple[int, ...] = (0,)) -> str:
        """Returns what it prints, errors and warnings included."""
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f'source "$0"\n{script}', HERE / "stand_ins.sh"],
            cwd=self._folder,
            env=self._environment,
            input=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        if done.returncode not in statuses:
            raise SnippetError(f"it ended with status {done.returncode}\n{done.stdout.rstrip()}")
        return done.stdout


class ControllerSession(Session):
    """A reader of one of the CONTROLLER_PAGES, whose cluster only the suites can provide."""

    def _checks(self) -> dict[str, Callable[[str], None]]:
        return super()._checks() | {"text": lambda _: None, "yaml": self._excerpt}

    def _shell(self, text: str) -> None:
        root = self._setup.root
        programs = {str(path.relative_to(root)) for path in self._files(*CONTROLLER_PROGRAMS)}
        others = [command for command in commands_of(text) if command.split()[0] not in programs]
        try:
            self._require_in(CONTROLLER_SCRIPTS, others)
        except SnippetError:
            if not calls_rackfit(others):
                raise
            self._run(text)

    def _excerpt(self, text: str) -> None:
        examples = self._read(*CONTROLLER_EXAMPLES)
        if not any(is_excerpt(lines_of(text), lines_of(example)) for example in examples):
            raise SnippetError(f"these lines are not in {' or '.join(CONTROLLER_EXAMPLES)}")
