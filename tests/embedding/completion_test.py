"""Presses Tab in bash, zsh and fish: `completion_test.py PROGRAM`."""

import os
import shutil
import sys
from pathlib import Path

import pexpect

SCRIPTS = Path(__file__).parents[2] / "examples/completion"
SHELLS = {
    "bash --norc": "source rackfit.bash",
    "zsh -f": "fpath=($PWD $fpath); autoload compinit; compinit -u -D",
    "fish --no-config": "source rackfit.fish",
}
# What is typed before Tab, and what the program's help or its message then shows that it was given.
CASES = {
    "rackfit defr\t--help": "Usage: rackfit defrag",
    "rackfit capacity --hel\t": "Usage: rackfit capacity",
    "rackfit place topology.c\t--nodes 2 --js\t": '"placement":["n1","n2"]',
}

for script in SCRIPTS.iterdir():
    shutil.copy(script, "_rackfit" if script.suffix == ".zsh" else ".")
Path("topology.conf").write_text("BlockName=r0 Nodes=n[1-2]\n")
Path("rackfit").symlink_to(sys.argv[1])
environment = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "HOME": Path.cwd(), "TERM": "xterm"}

for command, setup in SHELLS.items():
    shell = pexpect.spawn(command, env=environment, encoding="utf-8", timeout=120)
    shell.sendline(setup)
    for typed, shown in CASES.items():
        shell.sendline(typed)
        assert shell.expect_exact([shown, "Run with --help", "rackfit: "]) == 0, shell.before
    shell.sendline("exit")
    shell.expect(pexpect.EOF)
    print(f"{command.split()[0]} completes commands, flags and files")
