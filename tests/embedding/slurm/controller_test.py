"""examples/slurm against real daemons. RACKFIT names the program."""

import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from datetime import datetime
from pathlib import Path

from cluster import Cluster, run, wait_until

CONTROLLER = Path(__file__).parents[3] / "examples/slurm/controller.py"

# It stands before the real scontrol, notes each change, and can kill the controller after one.
WATCHER = """\
#!/bin/sh
"$REAL_SCONTROL" "$@" || exit
case " $* " in *" show "*) exit 0 ;; esac
echo "$*" >>"$CHANGES"
[ -z "$KILL_AFTER_CHANGE" ] || kill -KILL $PPID
"""


def show(job, column):
    return run("squeue", "--noheader", f"--jobs={job}", f"--Format={column}:")


def nodes_of(job):
    return show(job, "NodeList") if show(job, "State") == "RUNNING" else ""


def racks_of(job):
    return "".join(node[0] for node in run("scontrol", "show", "hostnames", nodes_of(job)).split())


def reservations_in_force():
    ends = re.findall(r"EndTime=(\S+)", run("scontrol", "show", "reservations"))
    return sum(datetime.fromisoformat(end).timestamp() > time.time() + 1 for end in ends)


class ControllerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))
        cls.addClassCleanup(cls.cluster.stop)
        cls.cluster.start()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(self.cluster.clear)
        self.journal = self.folder / "journal.json"
        self.folder.chmod(0o755)
        self.records = self.folder / "records"
        self.records.mkdir()
        shutil.chown(self.records, "nobody")
        (self.folder / "changes").touch()
        (self.folder / "scontrol").write_text(WATCHER)
        (self.folder / "scontrol").chmod(0o700)

    def submit(self, size, *options, user="nobody"):
        """Each run of the job adds a line to a file."""
        script = f"--wrap=echo $SLURM_JOB_NODELIST >>{self.records}/$SLURM_JOB_ID; exec sleep 900"
        sbatch = ("sbatch", "--parsable", "--output=/dev/null", f"--nodes={size}")
        return run(*sbatch, *options, script, user=user)

    def submit_held(self, size, comment, *options):
        return self.submit(size, "--hold", f"--comment={comment}", *options)

    def start(self, size, nodes, *options):
        job = self.submit(size, f"--nodelist={nodes}", *options)
        wait_until(lambda: self.runs(job), f"job {job} runs")
        return job

    def runs(self, job):
        record = self.records / job
        return record.read_text().split() if record.exists() else []

    def changes(self):
        return (self.folder / "changes").read_text().splitlines()

    def orders(self):
        return json.loads(self.journal.read_text())["orders"]

    def command(self, *flags):
        files = (self.cluster.topology, self.journal)
        return [sys.executable, CONTROLLER, *files, "--rackfit", os.environ["RACKFIT"], *flags]

    def control(self, *flags, kill=False, statuses=(0,)):
        """One round. Returns its log."""
        done = subprocess.run(
            self.command(*flags),
            env=os.environ
            | {
                "PATH": f"{self.folder}:{os.environ['PATH']}",
                "REAL_SCONTROL": shutil.which("scontrol"),
                "CHANGES": str(self.folder / "changes"),
                "KILL_AFTER_CHANGE": "yes" if kill else "",
            },
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        print(done.stderr, end="")  # It is shown if the test fails.
        self.assertIn(done.returncode, (*statuses, -signal.SIGKILL) if kill else statuses)
        return done.stderr

    def control_until_running(self, *jobs, kill=False):
        def is_done():
            self.control("--apply", kill=kill)
            return all(map(nodes_of, jobs)) and not self.orders()

        wait_until(is_done, f"jobs {jobs} run")

    def fragment(self):
        """Seven nodes are free, but no rack is. Of the two that can be cleared, a costs less."""
        self.cheap = self.start(2, "a[1-2]", "--comment=rackfit:movable")
        self.dear = self.start(1, "b1", "--comment=rackfit:movable,cost=50")
        self.pinned = self.start(2, "c[1-2]")

    def test_the_commands_of_the_manual_start_both_jobs(self):
        (self.folder / "examples").symlink_to(CONTROLLER.parents[1])
        (self.folder / "rackfit").symlink_to(os.environ["RACKFIT"])
        shutil.copy(self.cluster.topology, self.folder)
        (self.folder / "scontrol").unlink()
        for name in ("train.sh", "eval.sh"):
            (self.folder / name).write_text("#!/bin/sh\nexec sleep 900\n")
        path = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        script = Path(__file__).resolve().with_name("manual.sh")
        subprocess.run([script], cwd=self.folder, env=os.environ | path, check=True)

        jobs = run("squeue", "--noheader", "--format=%i", "--sort=i").split()
        wait_until(lambda: all(map(nodes_of, jobs)), "both jobs run")
        self.assertEqual([racks_of(job) for job in jobs], ["aaaabbbb", "cc"])

    def test_a_plan_printed_for_scontrol_makes_the_room(self):
        self.fragment()
        large = self.submit(4, "--hold")
        state = self.folder / "state.json"
        listing = self.folder / "listing.txt"
        shown = [run("scontrol", "--oneliner", "show", what) for what in ("nodes", "jobs")]
        listing.write_text("\n".join(shown))
        rackfit = os.environ["RACKFIT"]
        sources = (self.cluster.topology, "--with", listing)
        terms = ("--movable", "--clear", "selector")  # It was started by a list of nodes.
        run(rackfit, "set-terms", *sources, self.cheap, *terms, "--save", state)
        job = ("--id", large, "--nodes", "4", "--slice", "4")
        run("sh", "-c", run(rackfit, "defrag", state, *job, "--as", "scontrol"))

        self.assertEqual(racks_of(large), "aaaa")
        self.assertNotIn("a", racks_of(self.cheap))
        wait_until(lambda: reservations_in_force() == 0, "the reservation has ended")

    def test_makes_room_though_killed_after_every_change(self):
        self.fragment()
        large = self.submit_held(4, "rackfit")
        bystander = self.submit(1, "--hold")

        self.assertIn(f"would run: scontrol requeuehold Incomplete {self.cheap}", self.control())
        self.assertEqual(self.changes(), [])
        self.assertFalse(self.journal.exists())

        while reservations_in_force() < 2:
            self.assertIn("running:", self.control("--apply", kill=True))
        # It would take rack a the moment that this is empty.
        rival = self.submit(4, "--nodelist=a[1-4]", "--exclusive", "--priority=TOP", user="root")
        self.control_until_running(large, self.cheap, kill=True)

        wait_until(lambda: self.runs(large) and len(self.runs(self.cheap)) == 2, "both have begun")
        self.assertEqual(self.runs(large), ["a[1-4]"])
        self.assertEqual(self.runs(self.cheap), ["a[1-2]", "c[3-4]"])
        self.assertEqual((self.runs(self.dear), nodes_of(self.dear)), (["b1"], "b1"))
        self.assertEqual((self.runs(self.pinned), nodes_of(self.pinned)), (["c[1-2]"], "c[1-2]"))
        self.assertEqual(show(bystander, "Reason"), "JobHeldUser")
        self.assertEqual(self.runs(rival), [])
        self.assertEqual(reservations_in_force(), 0)
        # Two reservations begun and ended, two jobs directed and released, and one requeued.
        self.assertEqual(len(self.changes()), 9, self.changes())

    def test_a_stopped_job_runs_again_when_its_plan_is_given_up(self):
        self.fragment()
        large = self.submit_held(4, "rackfit")
        self.control("--apply")
        self.assertIn(f"requeuehold Incomplete {self.cheap}", self.changes())
        run("scancel", large)
        self.control_until_running(self.cheap)
        self.assertIn(racks_of(self.cheap), ("aa", "bb", "cc"))
        self.assertEqual(show(self.cheap, "RestartCnt"), "1")
        self.assertEqual(reservations_in_force(), 0)

    def test_nobody_is_stopped_for_a_plan_that_has_gone_stale(self):
        self.fragment()
        self.submit_held(4, "rackfit")
        self.control("--apply", kill=True)
        run("scontrol", "update", "NodeName=a4,b4", "State=DRAIN", "Reason=test")
        self.assertIn("out of service", self.control("--apply"))
        self.assertEqual((show(self.cheap, "RestartCnt"), nodes_of(self.cheap)), ("0", "a[1-2]"))
        self.assertEqual(reservations_in_force(), 0)

    def test_moves_no_job_that_may_not_move(self):
        self.start(1, "a1", "--comment=rackfit")
        self.start(1, "b1", "--comment=rackfit:movable", "--no-requeue")
        self.start(1, "c1", "--comment=rackfit:movable")
        self.start(1, "c1")
        large = self.submit_held(4, "rackfit")
        self.assertIn(f"job {large} stays as it is: blocked", self.control("--apply"))
        self.assertEqual(self.changes(), [])

    def test_keeps_a_jobs_own_rules(self):
        jobs = [
            self.submit_held(2, "rackfit", "--partition=b", "--exclude=b[1-2]"),
            self.submit_held(3, "rackfit", "--constraint=new"),
            self.submit_held(4, "rackfit:slice=2,spread"),
        ]
        self.control_until_running(*jobs)
        self.assertEqual(nodes_of(jobs[0]), "b[3-4]")
        self.assertEqual([racks_of(job) for job in jobs[1:]], ["ccc", "aabb"])

    def test_goes_on_round_after_round(self):
        with subprocess.Popen(self.command("--apply", "--every=1"), stderr=subprocess.PIPE) as loop:
            try:
                first = self.submit_held(4, "rackfit")
                wait_until(lambda: nodes_of(first), "the first job runs")
                second = self.submit_held(4, "rackfit")
                wait_until(lambda: nodes_of(second), "the second job runs")
            finally:
                loop.terminate()
        self.assertEqual([racks_of(first), racks_of(second)], ["aaaa", "bbbb"])

    def test_places_a_job_again_when_its_node_fails(self):
        job = self.submit_held(4, "rackfit")
        self.control_until_running(job)
        first = racks_of(job)
        wait_until(lambda: self.runs(job), "it has begun")
        run("scontrol", "update", f"NodeName={first[0]}4", "State=DOWN", "Reason=test")
        self.control_until_running(job)
        self.assertIn(racks_of(job), {"aaaa", "bbbb", "cccc"} - {first})

    def test_holds_a_job_again_that_slurm_does_not_start(self):
        job = self.submit_held(4, "rackfit", "--partition=b")
        run("scontrol", "update", "PartitionName=b", "State=DOWN")
        self.addCleanup(run, "scontrol", "update", "PartitionName=b", "State=UP")
        self.control("--apply", "--patience=1")
        self.assertIn(f"release {job}", self.changes())
        wait_until(lambda: "not started in time" in self.control("--apply"), "patience runs out")
        self.assertEqual((show(job, "Reason"), self.orders()), ("JobHeldUser", []))

    def test_leaves_alone_what_it_cannot_or_may_not_place(self):
        plain = self.submit(1, "--hold", "--comment=not rackfit|\n|rackfit")
        causes = {
            self.submit_held(5, "rackfit"): "impossible",
            self.submit_held(3, "rackfit:slice=2"): "its 3 nodes are not a whole number",
            self.submit_held(1, "rackfit:$(date);\n"): r"'$(date);\n' is not slice=N",
            self.submit_held(1, "rackfit", "--array=1-2"): "it is an array",
            self.submit_held(1, "rackfit", "--constraint=new|new"): "its constraint",
            self.submit_held(1, "rackfit", "--begin=now+1hour"): "it may not begin",
            self.submit_held(1, "rackfit", f"--dependency=after:{plain}"): "it may not begin",
        }
        stopped = self.start(1, "a1", "--comment=rackfit")
        run("scontrol", "requeuehold", stopped)
        wait_until(lambda: show(stopped, "State") == "PENDING", "it has stopped")
        barred = self.submit_held(1, "rackfit")
        run("scontrol", "hold", barred)
        causes[stopped] = causes[barred] = "an administrator has held it"
        log = self.control("--apply")
        for job, cause in causes.items():
            self.assertIn(f"job {job} stays as it is: {cause}", log)
        self.assertEqual(self.changes(), [])

    def test_refuses_a_journal_that_is_damaged_or_in_use(self):
        self.submit_held(1, "rackfit")
        with (self.folder / "journal.json.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertIn("another controller", self.control("--apply", statuses=[1]))
        self.journal.write_text("{}")
        self.assertIn("is not a journal", self.control("--apply", statuses=[1]))
        self.assertEqual(self.changes(), [])


if __name__ == "__main__":
    unittest.main(buffer=True)
