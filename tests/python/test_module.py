"""The compiled module: its threads, and its stubs."""

import ast
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rackfit
from rackfit import _core

# Each thread waits for the other at the pipe, one of them inside the library. Every planner is
# called through that same function.
MEETING = """
import os, threading, rackfit
os.mkfifo("pipe")
def write():
    with open("pipe", "w") as pipe:
        pipe.write("#\\n" * 100_000)
        pipe.write("BlockName=a Nodes=a1")
threading.Thread(target=write).start()
print(*rackfit.Cluster.read("pipe").topology.nodes)
"""

TYPED = """
import rackfit
cluster = rackfit.Cluster(rackfit.nvl72(1))
placed = rackfit.place(cluster, nodes=16, slice=16)
if placed:
    cluster.commit("train", placed, movable=True)
else:
    print(placed.message.upper())
rackfit.place(cluster, nodes="16")  # type: ignore[arg-type]
rackfit.place(cluster, colour=1)  # type: ignore[call-arg]
cluster.commit("train", placed)  # type: ignore[arg-type]
"""


def python(*arguments, folder):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_call_releases_the_gil(tmp_path):
    assert python("-c", MEETING, folder=tmp_path) == "a1\n"


def test_threads_that_share_a_cluster_get_each_node_once(empty):
    def start(number):
        return empty.ask("place", job={"id": str(number), "nodes": 1}, commit=True)

    with ThreadPoolExecutor(8) as threads:
        started = [each.placement[0] for each in threads.map(start, range(50)) if each]
    assert sorted(started) == empty.topology.nodes


def test_the_version_is_the_librarys(empty):
    assert rackfit.__version__ == empty.ask("version").version


def test_the_stubs_agree_with_the_module():
    def public(space):
        return {name for name in vars(space) if not name.startswith("_")}

    def arguments(function):
        return function.__nb_signature__[0][0].count("arg")

    stubs = ast.parse(Path(rackfit.__file__).with_name("_core.pyi").read_text())
    declared = {}
    for node in stubs.body:
        if isinstance(node, ast.AnnAssign):
            declared[node.target.id] = node
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            declared[node.name] = node
    assert declared.keys() == public(_core)
    methods = {each.name: each for each in declared["Session"].body}
    assert methods.keys() == public(_core.Session)
    for space, nodes in ((_core, declared), (_core.Session, methods)):
        for name, node in nodes.items():
            if isinstance(node, ast.FunctionDef):
                given = [each for each in node.args.posonlyargs if each.arg != "self"]
                assert len(given) == arguments(getattr(space, name)), name


def test_a_type_checker_knows_the_keywords_and_a_refusal(tmp_path):
    assert "Success" in python("-m", "mypy", "--strict", "-c", TYPED, folder=tmp_path)
