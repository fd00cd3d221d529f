"""The demo's jobs. A second here stands for about a minute of a real cluster."""

import random
from dataclasses import dataclass

RACKS, RACK_SIZE = "abcd", 6
LARGE_SHARE = 0.2
LOAD = 0.8
ARRIVALS = 150  # The seconds over which jobs are submitted.
WORK = (20, 70)
STARTUP = 2  # The seconds that each run loses before it does any work.

# It saves its progress when it is signalled, and exits. Work that was not saved is done again.
SCRIPT = f"""\
#!/bin/bash
now() {{ echo $((${{EPOCHREALTIME/./}} / 1000)); }}
left=$(cat "$1.left")
began=$(now)
echo "$began" >>"$1.starts"
save() {{
    worked=$(($(now) - began - {STARTUP * 1000}))
    echo $((worked <= 0 ? left : worked >= left ? 0 : left - worked)) >"$1.left"
    exit 1
}}
trap save USR1
trap 'now >>"$1.ends"' EXIT
sleep "$((left + {STARTUP * 1000}))e-3" &
wait
echo 0 >"$1.left"
"""


@dataclass(frozen=True)
class Job:
    arrival: float
    nodes: int
    work: int

    @property
    def is_large(self) -> bool:
        return self.nodes >= RACK_SIZE


def draw(seed: int) -> list[Job]:
    """Small jobs of one to three nodes, and large ones of one or two racks, arriving at random."""
    dice = random.Random(seed)
    small, large = (1, 2, 3), (RACK_SIZE, RACK_SIZE, 2 * RACK_SIZE)
    nodes = (1 - LARGE_SHARE) * sum(small) / len(small) + LARGE_SHARE * sum(large) / len(large)
    rate = LOAD * len(RACKS) * RACK_SIZE / (nodes * (sum(WORK) / 2 + STARTUP))
    jobs, arrival = [], 0.0
    while arrival < ARRIVALS:
        sizes = large if dice.random() < LARGE_SHARE else small
        jobs.append(Job(arrival, dice.choice(sizes), dice.randint(*WORK)))
        arrival += dice.expovariate(rate)
    return jobs
