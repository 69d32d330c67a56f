"""What an attempt finds on Slurm's nodes, and what it leaves there."""
import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import test_interactive
from cluster import SITE, ClusterCase, run
from running import RunningCase, python
from served import until_exists

RING = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%s %d\n", getenv("SLURMD_NODENAME"), sum);
    return MPI_Finalize();
}
"""

# The prologue does as the job's name says.
HOOK = """\
#!/bin/sh
kind=${0##*/}
echo "$kind $(id -un) $(hostname) $(ls /var/tmp/twinq-${1%.*}-*/tmp 2>/dev/null): $*"
eval "cat \\"\\${$#:-/dev/null}\\""
case $kind-$4 in
prologue-refused) exit 1 ;;
prologue-once) mkdir /run/once 2>/dev/null && exit 2 ;;
prologue-slow) echo $$ >/run/slow; exec sleep 600 ;;
epilogue-sour) exit 5 ;;
esac
exit 0
"""


def spread(count, cores=1):
    return {"nodes": count, "cores": cores}


class Nodes(ClusterCase, RunningCase):
    def serve_with(self, *settings):
        self.serve(SITE + "".join(f"  {line}\n" for line in ("kill_delay: 1s", *settings)))

    def run_job(self, command, name=None, user="ann", **job):
        return super().run_job(command, name, user, **job)

    def leftovers(self):
        return [path for node in self.slurm.nodes for path in self.slurm.var_tmp(node).iterdir()]

    def assert_nodes_are_clean(self):
        self.until(lambda: not self.leftovers() and not list(self.state.glob("batch/*/*")),
                   "the nodes are clean")

    def nodes_of(self, number):
        return [run["node"] for run in self.attempts(number)[-1]["runs"]]

    def test_processes_find_what_they_would_on_one_machine(self):
        self.serve_with()
        self.write("everywhere", "stale\n", 0o666)
        self.write("input", "fed\n")
        everywhere = self.run_job(
            'echo $TWINQ_VNODE $TWINQ_NODE $(hostname) $(id -un) "$SECRET" $(cat) $(ls -A $TMPDIR) '
            '$(cat $PBS_NODEFILE); touch $TMPDIR/x; exit $((TWINQ_VNODE == 1 ? 3 : 0))',
            "everywhere", run_on="all", stdin="input", environment={"SECRET": "a 'b'"},
            **spread(3))
        gpus = self.run_job("echo $TWINQ_VNODE $CUDA_VISIBLE_DEVICES $(cat $PBS_GPUFILE)", "gpus",
                            run_on="all", vnodes=2, gpus=1)
        nested = self.run_job("echo ${SLURM_STEP_ID-none} $SLURM_JOB_ID", "nested",
                              environment={"SLURM_JOB_ID": "999", "SLURM_STEP_ID": "7"})
        lost = self.run_job("true", directory="/missing", stdout="/dev/null", join=True)
        self.write("input-0", "")
        half = self.run_job("sleep 600", "half", run_on="all", stdin="input-{vnode}", **spread(2))
        hosts = self.run_job("ssh batch-2 'echo $(hostname) $SLURMD_NODENAME'; exit 5", "hosts",
                             hosts=True, **spread(3))
        late = self.run_job("sleep 600", "late", limit="0.5s", **spread(2))
        greedy = self.run_job(python("import time; x = b'x' * (99 << 20); time.sleep(600)"),
                              "greedy", memory="50M")
        graph = self.submit(tasks=[
            {"name": "make", "command": "echo made >$TMPDIR/word", "on_nodes": "n3"},
            {"command": "cat $TMPDIR/word; echo $TWINQ_INDEX", "after": ["make"], "on_nodes": "n3",
             "sweep": "1-2", "stdout": "swept-{index}"}])

        self.assert_ends(everywhere, "failed", exit_code=3)
        nodes = self.nodes_of(everywhere)
        self.assertEqual(sorted(self.lines("everywhere")),
                         [f"{vnode} {node} {node} ann a 'b' fed {' '.join(nodes)}"
                          for vnode, node in enumerate(nodes)])
        self.assert_ends(gpus, "completed", exit_code=0)
        self.assertEqual(sorted(self.lines("gpus")),
                         ["0 0 gpu1-gpu0 gpu1-gpu1", "1 1 gpu1-gpu0 gpu1-gpu1"])
        attempt = self.assert_ends(nested, "completed")
        self.assertEqual(self.text("nested"), f"none {attempt['slurm_id']}\n")
        self.assert_ends(lost, "failed", exit_code=None, message="cannot enter the working folder "
                         "/missing: No such file or directory")
        self.assert_ends(half, "failed", exit_code=None, message="cannot read the input file "
                         f"{self.folder}/input-1: No such file or directory")
        self.assert_ends(hosts, "failed", exit_code=5)
        self.assertEqual(self.text("hosts"), f"batch-2 {self.nodes_of(hosts)[2]}\n")
        self.assert_ends(late, "timeout", signal=signal.SIGTERM)
        self.assertRegex(self.text("late"), r"=>> PBS: job killed: walltime \d+ exceeded limit 0.5")
        self.assert_ends(greedy, "out-of-memory")
        self.assertIn("=>> PBS: job killed: mem exceeded limit 50M", self.text("greedy"))
        self.assert_ends(graph, "completed")
        self.assertEqual([self.text(f"swept-{index}") for index in (1, 2)],
                         ["made\n1\n", "made\n2\n"])
        self.assert_nodes_are_clean()

    @unittest.skipUnless(shutil.which("mpicc"), "needs MPI")
    def test_srun_and_mpiexec_span_the_nodes_and_are_measured(self):
        self.serve_with()
        run("mpicc", self.write("ring.c", RING), "-o", self.folder / "ring")
        mpi = self.run_job("mpiexec ./ring", "mpi", **spread(2, cores=2))
        burn = python("import os, time\n"
                      "x = b'x' * ((30 + 60 * int(os.environ['SLURM_PROCID'])) << 20)\n"
                      "while time.process_time() < 0.2: pass\n"
                      "print(os.uname()[1], os.listdir(os.environ['TMPDIR']), flush=True)\n"
                      "while not os.path.exists('go'): time.sleep(0.1)")
        steps = self.run_job(f"srun {burn}", "steps", environment={"SECRET": "hush-hush"},
                             **spread(3))
        self.assertEqual(sorted(self.lines("steps", 3)),
                         sorted(f"{node} []" for node in self.nodes_of(steps)))
        self.assertNotIn("hush-hush", run("ps", "-ewwo", "args"))

        def ranks_by_memory():
            nodes = json.loads(self.command("jobvis", "--json", steps).stdout)["nodes"]
            return {node["node"]: (max([0] + [point[2] for point in node["points"]]) - 30) // 60
                    for node in nodes}
        ranks = {node: rank for rank, node in enumerate(sorted(self.nodes_of(steps)))}
        self.until(lambda: self.attempts(steps)[0]["used"].get("memory_mib", 0) >= 90,
                   "its nodes post its use")
        self.until(lambda: ranks_by_memory() == ranks, "each node has its own task's memory")
        self.write("go", "")
        hog = python("import time; x = b'x' * (99 << 20); time.sleep(600)")
        greedy = self.run_job(f"srun -N1 -n1 --relative=1 {hog}", "greedy", memory="50M",
                              **spread(2))
        used = self.assert_ends(steps, "completed")["used"]
        self.assertGreaterEqual(used["cpu_ms"], 500)
        self.assertGreaterEqual(used["peak_memory_mib"], 90)
        attempt, = self.call("attempts", job=steps, with_samples=True)["attempts"]
        self.assertGreaterEqual(max(memory for *_, memory in attempt["samples"]), 90)
        self.assertEqual(ranks_by_memory(), ranks)
        self.assert_ends(greedy, "out-of-memory")
        self.assertIn("=>> PBS: job killed: mem exceeded limit 50M", self.text("greedy"))
        self.assert_ends(mpi, "completed")
        self.assertEqual(sorted(self.lines("mpi")),
                         sorted(f"{node} 6" for node in self.nodes_of(mpi) * 2))

    def test_orders_reach_every_node_and_no_folder_outlasts_a_kill(self):
        self.serve_with()
        script = ("trap 'echo USR1' USR1; trap 'echo TERM' TERM; touch $TMPDIR/x; echo $PPID; "
                  "while :; do sleep 0.2; done 2>/dev/null")
        stopped, cancelled, killed, cut_off = (
            self.run_job(script, name, run_on="all", rerunnable=False, **spread(2))
            for name in ("stopped", "cancelled", "killed", "cut-off"))
        self.lines("stopped", 2)
        self.call("signal", id=stopped, signal=signal.SIGUSR1)
        self.lines("cancelled", 2)
        run("scancel", self.attempts(cancelled)[0]["slurm_id"])
        os.kill(int(self.lines("killed", 2)[1]), signal.SIGKILL)
        self.lines("cut-off", 2)
        run("scancel", "--signal=KILL", f"{self.attempts(cut_off)[0]['slurm_id']}.0")
        self.lines("stopped", 4)
        self.call("cancel", id=stopped)
        self.assert_ends(stopped, "cancelled", signal=signal.SIGKILL)
        self.assertEqual(self.lines("stopped")[2:], ["USR1", "USR1", "TERM", "TERM"])
        self.assert_ends(cancelled, "cancelled")
        self.assert_ends(killed, "node-failed", message="its launcher was killed")
        self.assertIn("it lost its other nodes",
                      self.assert_ends(cut_off, "node-failed")["message"])
        self.assert_nodes_are_clean()

    def test_a_node_without_twinq_fails_the_job_and_is_cleared_once_it_has_it(self):
        self.serve_with()
        shared = self.submit(tasks=[
            {"command": f"touch $TMPDIR/x; echo; {until_exists('go')}", "on_nodes": "n2",
             "stdout": "shared"}, {"command": "true", "on_nodes": "n1"}])
        self.lines("shared")
        on_n2 = ("nsenter", "--mount", "--target", self.slurm.daemons["n2"].pid)
        run(*on_n2, "mount", "-t", "tmpfs", "none", self.libexec)
        try:
            first = self.run_job("true", on_nodes="n2")
            later = self.run_job("true", on_nodes="n[1-2]", **spread(2))
            program = self.libexec / "twinq-batch"
            self.assert_ends(first, "failed", message=f"its first node cannot run {program}")
            self.assertIn(f"cannot run {program}", self.assert_ends(later, "failed")["message"])
            self.write("go", "")
            self.reaches(shared)
            self.until(lambda: "folders on n2 cannot be removed" in self.log.read_text(), "it says")
            self.kill_server()
        finally:
            run(*on_n2, "umount", self.libexec)
        self.assertTrue(self.leftovers())
        self.serve_with()
        self.assert_nodes_are_clean()

    def test_hooks_run_as_root_on_the_first_node(self):
        for kind in ("prologue", "epilogue"):
            Path("/run", kind).write_text(HOOK)
            Path("/run", kind).chmod(0o700)
        self.serve_with("name: head", "prologue: /run/prologue", "epilogue: /run/epilogue")
        self.write("plain", "stale\n", 0o666)
        self.command("qsub", "-N", "plain", "-l", "nodes=2:ppn=4,walltime=60", "-j", "oe", "-o",
                     "plain", stdin=b"touch $TMPDIR/kept; exit 3\n", user="ann")
        refused, once, slow, sour = (
            self.submit("echo ran", name=name, stdout=name, join=True)
            for name in ("refused", "once", "slow", "sour"))
        pid = self.until(lambda: Path("/run/slow").exists() and Path("/run/slow").read_text(),
                         "the prologue runs").strip()
        self.call("cancel", id=slow)
        self.assert_ends(slow, "cancelled")
        self.until(lambda: not Path("/proc", pid).exists(), "the prologue is killed")

        self.assert_ends(1, "failed", exit_code=3)
        node, request = self.nodes_of(1)[0], "nodes=2:ppn=4,walltime=00:01:00"
        self.assertRegex(self.text("plain"), re.compile(
            rf"\Aprologue root {node} : 1.head ann ann plain {request} .*/script\n"
            r"touch \$TMPDIR/kept; exit 3\n"
            rf"epilogue root {node} kept: 1.head ann ann plain \d+ {request} "
            r"cput=\S+,mem=\d+kb,walltime=\S+ .* 3 /\S+/script\ntouch"))
        self.assert_ends(refused, "failed", message="the prologue exited with 1")
        self.assertRegex(self.text("refused"), r"\Aprologue .*\n\Z")
        self.assert_ends(once, "completed", attempt=2)
        self.assertEqual([line.split()[0] for line in self.lines("once")],
                         ["prologue", "prologue", "ran", "epilogue"])
        self.assert_ends(sour, "completed")
        self.assertIn(f"job {sour}.head: the epilogue exited with 5", self.log.read_text())
        self.assert_nodes_are_clean()

    def test_an_interactive_job_is_reached_through_slurm(self):
        self.serve_with()
        session, left = (
            test_interactive.Session(self, "-v", f"HOME={self.folder}", "-l", "nodes=2")
            for _ in range(2))
        command = subprocess.Popen(["qsub", "-I", "-x", "hostname; cat; seq 100000; exit 4"],
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.DEVNULL, **self.as_user("ann"))
        output = command.communicate(b"fed\n")[0].decode().split("\n")
        self.assertEqual((command.returncode, output[:3], output[-2:], len(output)),
                         (4, [*self.nodes_of(3), "fed", "1"], ["100000", ""], 100003))
        session.begin().type("echo $PBS_ENVIRONMENT $(hostname) $(stty size)\r")
        session.expect(f"PBS_INTERACTIVE {self.nodes_of(session.number)[0]} 30 100")
        session.resize(40, 120)
        session.type("until [ \"$(stty size)\" = '40 120' ]; do sleep 0.05; done; "
                     f"sh -c 'echo be\"\"gun; {until_exists('never')}'\r")
        session.expect("begun")
        session.type("\x03")
        session.expect("prompt:")
        session.type("exit 3\r")
        session.expect(f"qsub: job {session.label} completed")
        self.assertEqual(session.ends()["exit_code"], 3)
        left.begin().qsub.kill()
        self.assert_ends(left.number, "failed")
        self.assert_nodes_are_clean()
