"""The demo's jobs. A second here stands for about a minute of a real cluster."""

import random
import statistics
from dataclasses import dataclass

RACKS, RACK_SIZE = "abcd", 18
SEGMENT = 16
SMALL_SIZES = (1, 2, 4, 8)
SMALL_WORK = (10, 120)
SMALL_LOAD = 0.5  # The share of the cluster that small jobs ask for, once it has been filled.
LARGE = {30: 16, 60: 16, 90: 32, 120: 16}  # The size of each, by the second of its arrival.
LARGE_WORK = 15
STARTUP = 2  # The seconds that each run loses before it does any work.

# It saves its progress when it is signalled, and exits. Work that was not saved is done again.
SCRIPT = f"""\
#!/bin/bash
record=$1
now() {{ echo $((${{EPOCHREALTIME/./}} / 1000)); }}
left=$(cat "$record.left")
began=$(now)
echo "$began" >>"$record.starts"
save() {{
    worked=$(($(now) - began - {STARTUP * 1000}))
    echo $((worked <= 0 ? left : worked >= left ? 0 : left - worked)) >"$record.left"
    exit 1
}}
trap save USR1
trap 'now >>"$record.ends"' EXIT
sleep "$((left + {STARTUP * 1000}))e-3" &
wait
echo 0 >"$record.left"
"""


@dataclass(frozen=True)
class Job:
    arrival: float
    nodes: int
    work: int

    @property
    def is_large(self) -> bool:
        return self.nodes >= SEGMENT


def draw(seed: int) -> list[Job]:
    """Small jobs fill the cluster, and more arrive at random until the last large job has."""
    dice = random.Random(seed)
    nodes = len(RACKS) * RACK_SIZE

    def small(arrival: float) -> Job:
        return Job(arrival, dice.choice(SMALL_SIZES), dice.randint(*SMALL_WORK))

    jobs: list[Job] = []
    while sum(job.nodes for job in jobs) <= nodes - max(SMALL_SIZES):
        jobs.append(small(0))
    rate = SMALL_LOAD * nodes / (statistics.mean(SMALL_SIZES) * statistics.mean(SMALL_WORK))
    while (arrival := jobs[-1].arrival + dice.expovariate(rate)) < max(LARGE):
        jobs.append(small(arrival))
    jobs += [Job(at, size, LARGE_WORK) for at, size in LARGE.items()]
    return sorted(jobs, key=lambda job: job.arrival)
