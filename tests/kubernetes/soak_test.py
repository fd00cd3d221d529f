"""Random jobs, on nodes that fail, under a controller that is killed."""

import os
import random
import time
from collections import defaultdict
from contextlib import suppress

import pytest
from control_plane import wait_until
from machines import job, rack_of
from rackfit.controller.host import HostError
from sites import JOBS, LEASE, is_gated

RACKS, SIZE, AT_ONCE = 8, 8, 24
TOTAL = int(os.environ.get("RACKFIT_SOAK", "1000"))


class Soak:
    def __init__(self, site):
        self.site, self.machines = site, site.machines
        self.dice = random.Random(1)
        self.controller = site.controller("--cooldown=0", "--restart=0", "--patience=60").start()
        self.shapes = {}  # The pods and slice of each job that has not completed.
        self.ends = {}
        self.down = {}
        self.submitted = self.failures = self.kills = 0

    def submit(self):
        size, count = self.dice.choice([(1, 1), (1, 2), (2, 1), (3, 1), (2, 2), (4, 2), (7, 1)])
        words = {"movable": str(self.dice.random() < 0.7).lower()}
        small = [{"gpus": 1}, {"borrow": "true"}] if size < 3 else []
        words |= self.dice.choice([{}, {}, {"spares": 1}, *small])
        name = f"job-{self.submitted}"
        self.machines.submit(job(name, size * count, slice_size=size, **words))
        self.shapes[name] = (size * count, size)
        self.submitted += 1

    def end_jobs(self):
        for name, (pods, _) in self.shapes.items():
            runs = len(self.machines.nodes_of(name))
            if runs == pods:
                self.ends.setdefault(name, time.monotonic() + self.dice.expovariate(1 / 3))
            own = self.machines.pods(name)
            if time.monotonic() > self.ends.get(name, float("inf")) and runs == len(own):
                for pod in own:
                    with suppress(HostError):  # It may just have been moved.
                        self.machines.set_phase(pod, "Succeeded")
        for each in self.site.items(JOBS):
            name, states = each["metadata"]["name"], each["status"].get("conditions", [])
            assert "Failed" not in [state["type"] for state in states], name
            if "Complete" in [state["type"] for state in states]:
                self.site.delete(f"{JOBS}/{name}")
                del self.shapes[name]

    def fail_a_node(self):
        node = f"r{self.dice.randrange(RACKS)}-{self.dice.randint(1, SIZE):02}"
        self.machines.set_ready(node, is_ready=False)
        self.down[node] = time.monotonic() + 15
        self.failures += 1

    def tend_failed_nodes(self):
        for pod in self.machines.pods():
            if pod["spec"].get("nodeName") in self.down:
                with suppress(HostError):
                    self.machines.set_phase(pod, "Failed")
        for node in [node for node, until in self.down.items() if until < time.monotonic()]:
            self.machines.set_ready(node, is_ready=True)
            del self.down[node]

    def kill(self):
        assert self.controller.process.poll() is None
        self.controller.process.kill()
        self.controller.process.wait()
        self.site.delete(LEASE)
        self.controller.start()
        self.kills += 1

    def check_slices(self):
        racks = defaultdict(set)
        for pod in self.machines.pods():
            labels = pod["metadata"]["labels"]
            if not is_gated(pod) and "deletionTimestamp" not in pod["metadata"]:
                index = int(labels["batch.kubernetes.io/job-completion-index"])
                _, size = self.shapes.get(labels["job-name"], (1, 1))
                node = pod["metadata"]["annotations"]["rackfit/node"]
                racks[labels["job-name"], index // size].add(rack_of(node))
        assert {key: found for key, found in racks.items() if len(found) > 1} == {}

    def step(self):
        """Returns whether all the jobs have completed."""
        while self.submitted < TOTAL and len(self.shapes) < AT_ONCE:
            self.submit()
            if self.submitted % 20 == 0:
                self.fail_a_node()
            if self.submitted % 33 == 0:
                self.kill()
        time.sleep(0.3)
        self.tend_failed_nodes()
        self.site.check_gpus()
        self.check_slices()
        self.end_jobs()
        return not self.shapes and self.submitted == TOTAL


@pytest.mark.soak
def test_no_slice_crosses_racks_no_gpu_is_given_twice_and_no_job_is_lost(empty_site):
    empty_site.machines.add_racks(RACKS, SIZE)
    soak = Soak(empty_site)
    wait_until(soak.step, "every job has completed", seconds=300 + 3 * TOTAL)
    wait_until(lambda: not empty_site.taints(), "no taint is left")
    counts = {it: len(soak.controller.decisions(it)) for it in ("make_room", "mend", "withdraw")}
    print(f"{TOTAL} jobs, {soak.failures} failed nodes, {soak.kills} kills: {counts}")
    assert counts["make_room"] > 0
    assert counts["mend"] > 0
