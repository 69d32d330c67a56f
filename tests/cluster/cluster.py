"""Runs a real Slurm of several nodes on loopback, within scripts/in-namespace.

Each node has a host name, an address and a /var/tmp of its own, and cannot see the server's state.
To try things by hand:

    TWINQ=build/twinq PYTHONPATH=tests/e2e:tests/served \\
        scripts/in-namespace python3 tests/cluster/cluster.py bash
"""
import contextlib
import functools
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from harness import TWINQ
from served import PATIENCE_S, ServedCase

needs_namespace = unittest.skipUnless(os.environ.get("TWINQ_IN_NAMESPACE"),
                                      "needs scripts/in-namespace, and so root")

USERS = {"ann": 2001, "bob": 2002}
ADDRESSES = {"n1": "127.0.0.11", "n2": "127.0.0.12", "n3": "127.0.0.13", "gpu1": "127.0.0.14"}
CONFIGURATION = Path("/etc/slurm")
PRIVATE = Path("/run/private")

# What has Slurm run on one machine. It says nothing of scheduling.
ON_LOOPBACK = """\
ClusterName=test
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny
StateSaveLocation={folder}/ctld
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
MessageTimeout=5
"""

SETTINGS = """\
ReturnToService=2
KillWait=5
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
JobAcctGatherType=jobacct_gather/linux
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/completions
GresTypes=gpu
NodeName=n[1-3] CPUs=4 RealMemory=4096 TmpDisk=10240
NodeName=gpu1 CPUs=4 RealMemory=8192 TmpDisk=10240 Gres=gpu:2
PartitionName=batch Nodes=n[1-3],gpu1 Default=YES
"""

# The same cluster, for twinq. It ends within `server`, so that a test can add keys there.
SITE = """\
nodes:
  n: {count: 3, cores: 4, memory: 4G, disk: 10G}
  gpu: {count: 1, cores: 4, memory: 8G, disk: 10G, gpus: 2}
server:
  executor: slurm
  partitions: [batch]
"""


def run(*words, check=True):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, timeout=PATIENCE_S,
                          stdin=subprocess.DEVNULL)
    if check and done.returncode:
        raise AssertionError(f"{words} exits with {done.returncode}: {done.stderr}")
    return done.stdout


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.1)


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


@contextlib.contextmanager
def without(program):
    """Meanwhile the system's folders seem to lack it."""
    path = os.path.realpath(shutil.which(program, path="/usr/sbin:/usr/bin"))
    run("mount", "--bind", "/dev/null", path)
    try:
        yield
    finally:
        run("umount", "--lazy", path)


@functools.cache
def furnish_machine():
    """Adds the users and the nodes' names, and returns a twinq that every user can reach."""
    assert os.environ.get("TWINQ_IN_NAMESPACE"), "this would change the real /etc"
    for user, number in USERS.items():
        home = Path("/run/home") / user
        home.mkdir(parents=True)
        os.chown(home, number, number)
        append("/etc/passwd", f"{user}:x:{number}:{number}::{home}:/bin/bash\n")
        append("/etc/group", f"{user}:x:{number}:\n")
        append("/etc/shadow", f"{user}:!:20000::::::\n")
    append("/etc/hosts", "".join(f"{address} {node}\n" for node, address in ADDRESSES.items()))
    PRIVATE.mkdir()
    programs = Path("/run/twinq")
    programs.mkdir()
    run("mount", "--bind", TWINQ.parent, programs)
    return programs / TWINQ.name


class Slurm:
    """`settings` and `files`, by their names beside slurm.conf, may name {folder}."""

    def __init__(self, settings=SETTINGS, files=None):
        furnish_machine()
        self.folder = Path(tempfile.mkdtemp())
        self.folder.chmod(0o755)
        self.daemons = {}
        (self.folder / "ctld").mkdir()
        for device in range(2):
            os.mknod(self.folder / f"gpu{device}", 0o20666, os.makedev(1, 3))
        shutil.rmtree(CONFIGURATION, ignore_errors=True)
        CONFIGURATION.mkdir()
        files = {"gres.conf": "NodeName=gpu1 Name=gpu File={folder}/gpu[0-1]\n", **(files or {}),
                 "slurm.conf": ON_LOOPBACK + "".join(map(self.with_ports, settings.splitlines()))}
        for name, text in files.items():
            (CONFIGURATION / name).write_text(text.replace("{folder}", str(self.folder)))
        self.nodes = [node for line in settings.splitlines() for node in self.named_by(line)]

    @staticmethod
    def named_by(line):
        if not line.startswith("NodeName="):
            return []
        stem, _, span = line.split()[0].removeprefix("NodeName=").rstrip("]").partition("[")
        first, _, last = span.partition("-")
        return [f"{stem}{n}" for n in range(int(first), int(last) + 1)] if span else [stem]

    def with_ports(self, line):
        rest = line.partition(" ")[2]
        return "".join(f"NodeName={node} NodeAddr={ADDRESSES[node]} Port={17001 + place} {rest}\n"
                       for place, node in enumerate(ADDRESSES)
                       if node in self.named_by(line)) or line + "\n"

    def spawn(self, name, *words):
        with (self.folder / f"{name}.out").open("ab") as log:
            self.daemons[name] = subprocess.Popen([*map(str, words)], stdin=subprocess.DEVNULL,
                                                  stdout=log, stderr=log, cwd="/")

    def start(self):
        key = self.folder / "munge.key"
        key.write_bytes(os.urandom(64))
        key.chmod(0o600)
        Path("/run/munge").mkdir(exist_ok=True)
        self.spawn("munged", "munged", "--foreground", "--force", f"--key-file={key}",
                   f"--seed-file={self.folder}/munge.seed")
        wait_for(lambda: run("munge", "-n", check=False), "munged answers")
        self.start_controller()
        for node in self.nodes:
            self.start_node(node)
        wait_for(lambda: set(run("sinfo", "-h", "-o", "%T").split()) == {"idle"}, "nodes are idle")

    def start_controller(self):
        self.spawn("slurmctld", "slurmctld", "-D")
        wait_for(lambda: "UP" in run("scontrol", "ping", check=False), "slurmctld answers")

    def stop_controller(self):
        """It saves its state first."""
        daemon = self.daemons.pop("slurmctld")
        daemon.terminate()
        daemon.wait()

    def var_tmp(self, node):
        """What the node has as /var/tmp."""
        return self.folder / f"var-tmp-{node}"

    def start_node(self, node):
        self.var_tmp(node).mkdir(exist_ok=True)
        self.var_tmp(node).chmod(0o1777)
        self.spawn(node, "unshare", "--mount", "--uts", "sh", "-ec",
                   'hostname "$0"; mount --bind "$1" /var/tmp; mount -t tmpfs none "$2"; '
                   'exec slurmd -D -N "$0"', node, self.var_tmp(node), PRIVATE)

    def kill(self, name):
        """`slurmctld`, or a node's slurmd. Its jobs' processes go on."""
        daemon = self.daemons.pop(name)
        daemon.kill()
        daemon.wait()

    def jobs(self, *options):
        """The unfinished ones, or with other options those."""
        return run("squeue", "-h", "-r", "-o", "%i", *options).split()

    def cancel_all(self):
        if "slurmctld" not in self.daemons:
            self.start_controller()
        wait_for(lambda: not (jobs := self.jobs()) or run("scancel", *jobs, check=False),
                 "Slurm has no jobs")

    def stop(self):
        for name in list(self.daemons):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)


@needs_namespace
class MachineCase(ServedCase):
    """A server on a machine with the users ann and bob, and no Slurm."""

    def setUp(self):
        self.program = furnish_machine()
        super().setUp()
        private = Path(tempfile.mkdtemp(dir=PRIVATE))
        private.chmod(0o755)
        self.state = private / "state"
        self.environment["TWINQ_STATE"] = str(self.state)


class ClusterCase(MachineCase):
    """The tests of a class share one Slurm, and each has a server of its own."""

    settings = SETTINGS
    files = {}

    @classmethod
    def setUpClass(cls):
        cls.slurm = Slurm(cls.settings, cls.files)
        cls.addClassCleanup(cls.slurm.stop)
        cls.slurm.start()

    def setUp(self):
        self.addCleanup(self.slurm.cancel_all)
        super().setUp()

    def serve(self, site=SITE, *arguments, **options):
        super().serve(site, *arguments, **options)


if __name__ == "__main__":
    slurm = Slurm()
    try:
        slurm.start()
        (slurm.folder / "site.yaml").write_text(SITE)
        twinq = furnish_machine()
        os.environ.update(CLUSTER=str(slurm.folder), TWINQ_STATE=str(PRIVATE / "state"),
                          PATH=f"{twinq.parent}:{twinq.parent}/libexec/twinq:{os.environ['PATH']}")
        sys.exit(subprocess.call(sys.argv[1:]))
    finally:
        slurm.stop()
