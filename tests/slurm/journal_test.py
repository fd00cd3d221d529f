"""The journal that the Slurm controller of 1.0 saved."""

import json
import time
from pathlib import Path

import pytest
from jobs import nodes_of, reserve, runs, scontrol, show, start, steered, submit, wait_for
from local_slurm import wait_until
from rackfit.controller.record import Order, Record

RELEASED = Path(__file__).parents[1] / "compatibility/1.0/journal.json"


@pytest.mark.core
def test_each_field_keeps_its_meaning():
    record = Record.from_text(RELEASED.read_text())
    assert record.orders == [
        Order("41", [["a1", "a2"]], 1700000900, "rackfit-order-41"),
        Order("17", [["b3"]], 1700000960, "rackfit-order-17", stops=True, restarts=2, plan="plan"),
    ]
    assert record.withdrawn == {"23": 1700001800}
    assert Record.from_text(record.to_text()) == record


@pytest.mark.parametrize("has_requeued", [False, pytest.param(True, marks=pytest.mark.core)])
def test_its_plan_goes_on(controller, has_requeued):
    """The cluster is as 1.0 left it: with lists of nodes, and reservations that do not overlap."""
    cheap = submit(2, "--nodelist=a[1-2]", "--comment=rackfit:movable")
    wait_until(lambda: runs(cheap), "it runs")
    start("b1")
    start("c[1-2]")
    large = steered(4)
    orders = []
    for job, nodes in ((cheap, ["c3", "c4"]), (large, ["a1", "a2", "a3", "a4"])):
        name = f"rackfit-{job}-0a1b2c3d"
        reserve(name, ",".join(nodes), "Flags=IGNORE_JOBS,FLEX,NO_HOLD_JOBS_AFTER_END")
        moves = {"is_move": job == cheap, "restarts": int(job == cheap)}
        until = int(time.time()) + 900
        orders.append({"job": job, "nodes": nodes, "deadline": until, "reservation": name} | moves)
    controller.journal.write_text(json.dumps({"orders": orders, "withdrawn": {}}))
    if has_requeued:
        scontrol("requeuehold", "Incomplete", cheap)
        scontrol("update", f"JobId={large}", "ReqNodeList=a[1-4]", f"ReservationName={name}")
        scontrol("release", large)
        wait_for(cheap, "State", "PENDING")

    rival = submit(1, "--nodelist=c3", "--priority=TOP", user="root")
    controller.kill("after")
    controller.flags += ["--max-moves=0"]
    controller.settle(large, cheap)
    assert (nodes_of(large), nodes_of(cheap)) == ("a[1-4]", "c[3-4]")
    assert (show(cheap, "RestartCnt"), controller.decisions("withdraw")) == ("1", [])
    assert runs(rival) == []
