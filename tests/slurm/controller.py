"""Runs the real program, with a script before each of Slurm's commands that notes the call."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from jobs import nodes_of, reservations
from local_slurm import wait_until

# The cost of a job that is not named is its size, so `dear` would be the cheaper without its own.
RULES = """\
job_rules:
  - {name: cheap, movable: true}
  - {name: dear, movable: true, cost: 50}
  - {name: large, slice: 4}
"""

WATCHER = """\
#!/bin/sh
cd {folder}
call="{name} $*"
case "$call" in squeue* | *" show "* | *" ping") kind=queries ;; *) kind=changes ;; esac
. ./before
echo "$call" >>$kind
$AS {program} "$@"
status=$?
. ./after
exit $status
"""

KILLS = {
    "after": '[ $kind = queries ] || kill -KILL "$PPID"',
    # The same change is let through when it is tried again.
    "before": """[ $kind = queries ] || grep -qxF "$call" tried ||
        { echo "$call" >>tried; kill -KILL "$PPID"; exit 1; }""",
}


class Controller:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp())
        self.folder.chmod(0o755)
        self.journal = self.folder / "journal.json"
        self.rules = self.write("rules.yaml", RULES)
        self.flags = ["--grace=0", "--restart=1"]
        self.kills = 0
        self._daemon = None
        for name in ("before", "after", "tried", "queries", "changes", "audit", "log"):
            self.write(name, "")
        for name in ("scontrol", "squeue", "scancel"):
            text = WATCHER.format(folder=self.folder, name=name, program=shutil.which(name))
            self.write(name, text)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        path.chmod(0o755)
        return path

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def kill(self, when):
        """From now on, it is killed before or after each change that it makes."""
        self.write(when, KILLS[when])

    def spare(self):
        for when in KILLS:
            self.write(when, "")

    def report(self, *flags, status=0):
        """One round. Returns what it prints."""
        with self._popen("--once", *flags, output=subprocess.PIPE) as process:
            printed = process.communicate()[0]
        print(printed, end="")  # It is shown if the test fails.
        self.kills += process.returncode == -signal.SIGKILL
        assert process.returncode in (status, -signal.SIGKILL)
        return printed

    def apply(self, *flags, status=0):
        return self.report("--apply", *flags, status=status)

    def apply_until(self, condition, what):
        wait_until(lambda: (self.apply(), condition())[1], what)

    def settle(self, *jobs):
        """Until the jobs run, and the controller has left nothing behind."""
        self.apply_until(lambda: self.is_settled(*jobs), f"jobs {jobs} run")

    def is_settled(self, *jobs):
        kept = [name for name in reservations() if name.startswith("rackfit-")]
        is_clean = all("spares" in name for name in kept)
        return all(map(nodes_of, jobs)) and not self.orders() and is_clean

    def serve(self, *flags):
        with (self.folder / "log").open("a") as log:
            self._daemon = self._popen("--apply", "--every=1", "--port=0", *flags, output=log)
        return self._daemon

    def close(self):
        if self._daemon:
            self._daemon.terminate()
            self._daemon.wait()
        print(*self.lines("log"), *self.lines("audit"), sep="\n")

    def orders(self):
        return json.loads(self.journal.read_text())["orders"] if self.journal.exists() else []

    def decisions(self, kind):
        return [line for line in map(json.loads, self.lines("audit")) if line["decision"] == kind]

    def reasons(self, kind):
        """The last for each job."""
        return {line.get("job"): line["reason"] for line in self.decisions(kind)}

    def _popen(self, *flags, output):
        files = {"journal": self.journal, "rules": self.rules, "audit": self.folder / "audit"}
        paths = [f"--{flag}={path}" for flag, path in files.items() if path]
        return subprocess.Popen(
            ["rackfit-controller", "slurm", *paths, *self.flags, *flags],
            env=os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"},
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        )
