"""A real Slurm on this machine, in a folder of its own. Start it through `sandbox.sh`."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

# With Slurm's own delays, a requeued job waits for minutes. With these, for seconds.
CONFIGURATION = """\
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0,bf_interval=1
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SlurmdParameters=config_overrides
ReturnToService=1
MailProg=/bin/true
PluginDir={plugins}
TopologyPlugin=topology/{plugin}
StateSaveLocation={folder}/slurmctld
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""


def run(*command: str, user: str | None = None) -> str:
    return subprocess.check_output(command, cwd="/", user=user, text=True).strip()


def wait_until(condition: Callable[[], object], what: str, seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}\n{run('squeue', '-l')}")
        time.sleep(0.3)


def has_blocks() -> bool:
    return run("slurmctld", "-V").split()[-1] >= "23.11"


class LocalSlurm:
    """Racks a, b and so on, of nodes a1, a2 and so on. They are blocks if this Slurm has those."""

    def __init__(
        self, racks: str, size: int, more: str = "", port: int = 7000, gpus: int = 0
    ) -> None:
        # The daemons authenticate nobody, and they bind to the address of the host's name.
        links = run("ip", "-oneline", "link", "show", "up").splitlines()
        if len(links) > 1 or socket.gethostname() != "localhost":
            raise OSError("this must run in a network of its own: start it with sandbox.sh")
        self.folder = folder = Path(tempfile.mkdtemp())
        self.nodes = [f"{rack}{slot}" for rack in racks for slot in range(1, size + 1)]
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}
        folder.chmod(0o755)  # Jobs run as another user.

        blocks = has_blocks()
        kind = "Block" if blocks else "Switch"
        lines = [f"{kind}Name={rack} Nodes={rack}[1-{size}]" for rack in racks]
        lines.append(
            f"BlockSizes={size}" if blocks else f"SwitchName=top Switches={','.join(racks)}"
        )
        (folder / "topology.conf").write_text("\n".join(lines) + "\n")
        (folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n" if blocks else "")
        if gpus:
            for index in range(gpus):
                (folder / f"gpu{index}").symlink_to("/dev/null")
            (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-{gpus - 1}]\n")
            more += "GresTypes=gpu\n"
        nodes = "\n".join(
            f"NodeName={node} NodeHostname=localhost NodeAddr=127.0.0.1 Port={port + at} "
            f"CPUs=2 RealMemory=1000 Features=rack-{node[0]}" + f" Gres=gpu:{gpus}" * bool(gpus)
            for at, node in enumerate(self.nodes, 1)
        )
        text = CONFIGURATION.format(
            folder=folder,
            plugin="block" if blocks else "tree",
            plugins=os.environ["SLURM_PLUGINS"],
            nodes=nodes,
            port=port,
        )
        (folder / "slurm.conf").write_text(text + more)
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")

    def __enter__(self) -> Self:
        self.start("slurmctld", "slurmctld", "-D")
        for node in self.nodes:
            self.start(node, "slurmd", "-D", "-N", node)
        wait_until(self.is_idle, "the nodes are up")
        return self

    def __exit__(self, *_: object) -> None:
        for name in list(reversed(self.daemons)):
            self.stop(name)

    def start(self, name: str, *command: str) -> None:
        (self.folder / name).mkdir(exist_ok=True)
        with (self.folder / f"{name}.log").open("a") as log:
            # In a session of its own, it is out of reach of an interrupt from the terminal.
            self.daemons[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def stop(self, name: str) -> None:
        daemon = self.daemons.pop(name)
        daemon.terminate()
        daemon.wait()

    def is_idle(self) -> bool:
        for name, daemon in self.daemons.items():
            if daemon.poll() is not None:
                raise OSError((self.folder / f"{name}.log").read_text())
        return set(run("sinfo", "--noheader", "--format=%T").split()) == {"idle"}


if __name__ == "__main__":
    with LocalSlurm("abc", 4):
        print("Slurm is up, with racks a, b and c of four nodes. `exit` ends it all.", flush=True)
        shell = os.environ | {"PS1": "slurm$ "}
        home = tempfile.mkdtemp()
        shutil.copy(Path(__file__).with_name("rules.yaml"), home)
        status = subprocess.call(["bash", "--norc"], cwd=home, env=shell)
    raise SystemExit(status)
