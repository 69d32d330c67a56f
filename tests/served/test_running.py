"""What a job's processes find, and how they are limited and ended: with whatever cgroups this
machine offers, under an unprivileged server, and under cgroups v2 without controllers."""
import os
import resource
import signal
import time
from pathlib import Path

from running import NODES, RunningCase, is_alive, python
from served import needs_root, until_exists

PREEMPTING = NODES + """  one: {count: 1, cores: 1, memory: 1G}
  two: {count: 1, cores: 1, memory: 1G}
policy:
  preemption:
    - {features: one, mode: suspend}
    - {features: two, mode: checkpoint, grace: 1h}
"""
# A child in the job's session, a daemon with no variables, and one that ignores TERM.
STRAYS = """sleep 999 & echo $!
(env -i setsid sleep 999 & echo $!)
(trap '' TERM; setsid sleep 999 & echo $!)
"""
TICKING = "while :; do echo >>ticks; sleep 0.01; done"


class Ending:
    def start_server(self):
        self.start(PREEMPTING)

    def test_whole_trees_are_suspended_stopped_and_cleared_away(self):
        self.start_server()
        cgroups = self.check_strays() + self.check_suspension()
        self.assert_nothing_is_left(cgroups)

    def check_strays(self):
        done = self.run_job(STRAYS + "exit 3", "done", features="box")
        cancelled = self.run_job("trap 'echo term' TERM; " + STRAYS + "while :; do wait; done",
                                 "cancelled", features="box")
        orphaned = self.run_job("[ $TWINQ_ATTEMPT = 2 ] && { while read -r pid; do "
                                "grep -s '^State:.[^Z]' /proc/$pid/status; done <lost; exit 0; }\n"
                                + STRAYS.replace("env -i", "") + "wait", "lost", features="box")
        pids = [pid for name in ("done", "cancelled", "lost") for pid in self.lines(name, 3)]
        cgroups = self.cgroups_of(pids[3]) + self.cgroups_of(pids[6])
        self.call("cancel", id=cancelled, kill_delay_ms=3600000)
        self.assertEqual(self.lines("cancelled", 4)[3], "term")
        self.assertTrue(is_alive(pids[5]))
        self.call("cancel", id=cancelled, kill_delay_ms=0)
        self.kill(self.launcher_of(orphaned))
        self.assert_ends(done, "failed", exit_code=3)
        self.assert_ends(cancelled, "cancelled", signal=signal.SIGKILL)
        self.assert_ends(orphaned, "completed", attempt=2)
        self.assertEqual([self.attempts(orphaned)[0][key] for key in ("outcome", "message")],
                         ["node-failed", "its launcher was killed"])
        self.assertNotIn("State", self.text("lost"))
        self.assertEqual([pid for pid in pids if is_alive(pid)], [])
        return cgroups

    def stands_still(self):
        before = self.text("ticks")
        time.sleep(0.1)
        return self.text("ticks") == before

    def suspend(self, victim, gate):
        taker = self.run_job(until_exists(gate), features="one")
        self.reaches(victim, "suspended")
        self.until(self.stands_still, "it stands still")
        return taker

    def check_suspension(self):
        victim = self.run_job(f"trap 'echo term; exit' TERM; setsid sh -c '{TICKING}' & wait",
                              "victim", features="one", priority=-1)
        self.lines("ticks")
        cgroups = self.cgroups_of(self.first_pid(victim))
        self.suspend(victim, "first")
        self.until(lambda: self.job(victim)["used"]["ran_ms"]
                   == (time.sleep(0.02), self.job(victim)["used"]["ran_ms"])[1], "its clock stops")
        self.write("first", "")
        self.lines("ticks", len(self.text("ticks")) + 2)
        taker = self.suspend(victim, "second")
        self.call("cancel", id=victim, kill_delay_ms=3600000)
        self.assert_ends(victim, "cancelled", attempt=1)
        self.assertIn("term", self.text("victim"))
        self.write("second", "")
        self.assert_ends(taker, "completed")
        return cgroups


class Limits:
    def test_limits_and_measured_use(self):
        self.start(settings="sample_interval: 0.01s")
        os.mkfifo(self.folder / "fifo", 0o666)
        (self.folder / "fifo").chmod(0o666)
        slow = self.run_job("sleep 999", stderr="slow", limit="0.2s", kill_delay="1h")
        stuck = [self.run_job("cat", limit="0.2s", **{key: "fifo"})
                 for key in ("stdout", "stderr")]
        greedy = self.run_job(python("import time; x = b'x' * (96 << 20); time.sleep(999)")
                              + "; sleep 999", "greedy", memory="48M")
        forked = self.run_job(python("import os, time\nx = b'x' * (40 << 20)\n"
                                     "os.fork(); os.fork()\n"
                                     "while time.process_time() < 0.03: pass\n"
                                     "while not os.path.exists('gate'): time.sleep(0.02)"),
                              memory="100M")
        self.assertEqual(self.assert_ends(slow, "timeout", signal=signal.SIGTERM)["message"],
                         self.text("slow").removeprefix("=>> PBS: job killed: ").rstrip())
        self.assertRegex(self.text("slow"), r"^=>> PBS: job killed: walltime \d+ exceeded limit")
        for number in stuck:
            self.assert_ends(number, "timeout")
        self.assert_ends(greedy, "out-of-memory")
        self.assertIn("=>> PBS: job killed: mem exceeded limit 48M\n", self.text("greedy"))
        self.until(lambda: any(cpu_ms >= 30 and memory_mib >= 40
                               for _, cpu_ms, memory_mib in self.samples(forked)), "it is measured")
        self.write("gate", "")
        used = self.assert_ends(forked, "completed")["used"]
        self.assertGreaterEqual(used["cpu_ms"], 30)
        self.assertIn(used["peak_memory_mib"], range(40, 101))
        self.assertEqual(self.samples(forked), sorted(self.samples(forked)))
        self.assert_nothing_is_left()

    def samples(self, number):
        attempts = self.call("attempts", job=number, with_samples=True)["attempts"]
        return attempts[0].get("samples", []) if attempts else []


class Running(Ending, Limits, RunningCase):
    def test_a_job_finds_its_own_things_and_none_of_the_servers(self):
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (500, limits[1]))
        self.start(environment={"SERVERS_SECRET": "x"})
        self.write("input", "given\n")
        self.write("env", "what an earlier job wrote\n" * 500)
        self.write("no-hash-bang", "echo by a shell\n", 0o755)
        plain = [self.run_job(command, name, stdin="input", environment={"MINE": "a b"})
                 for name, command in {"env": "env", "status": "cat /proc/self/status",
                                       "fds": "ls /proc/self/fd", "cat": "cat -",
                                       "script": "./no-hash-bang", "files": "ulimit -n"}.items()]
        launcher = self.run_job("cat /proc/$PPID/cmdline /proc/$PPID/environ", "launcher")
        for number in (*plain, launcher):
            self.assert_ends(number, "completed", exit_code=0)
        variables = dict(line.split("=", 1) for line in self.lines("env"))
        self.assertNotIn("SERVERS_SECRET", variables)
        self.assertEqual([variables[name] for name in ("MINE", "PWD", "CUDA_VISIBLE_DEVICES")],
                         ["a b", str(self.folder), ""])
        self.assertEqual(variables["TMPDIR"], variables["PBSTMPDIR"])
        self.assertIn(self.scratch, Path(variables["TMPDIR"]).parents)
        self.assertRegex(self.text("status"), r"SigBlk:\t0+\nSigIgn:\t0+\n")
        self.assertEqual(self.lines("fds"), ["0", "1", "2", "3"])
        self.assertEqual([self.text(name) for name in ("cat", "script", "files")],
                         ["given\n", "by a shell\n", "500\n"])
        self.assertEqual(self.text("launcher").split("/")[-1], "twinq-launch\0run\0")
        self.check_failures()
        self.check_several_processes()
        self.assert_nothing_is_left()

    def check_failures(self):
        cases = {"working folder": {"directory": "nowhere"}, "input file": {"stdin": "nowhere"},
                 "output file": {"stdout": "nowhere/"}, "error file": {"stderr": "nowhere/x"}}
        numbers = {kind: self.run_job("touch ran", **keys) for kind, keys in cases.items()}
        unknown, killed = self.run_job("no-such-program", "unknown"), self.run_job("kill -ALRM $$")
        for kind, number in numbers.items():
            self.assertRegex(self.assert_ends(number, "failed", exit_code=None)["message"],
                             f"{kind} {self.folder}/nowhere.*: No such file")
        self.assertFalse((self.folder / "ran").exists())
        self.assert_ends(unknown, "failed", exit_code=127)
        self.assertIn("not found", self.text("unknown"))
        self.assert_ends(killed, "failed", exit_code=None, signal=signal.SIGALRM)

    def check_several_processes(self):
        self.write("all", "old\n")
        number = self.run_job("[ $TWINQ_VNODE = 1 ] && { echo first; exit 5; }; "
                              "until grep -q first all; do sleep 0.02; done; "
                              "sleep 0.05; echo later", "all", vnodes=3, run_on="all")
        self.assert_ends(number, "failed", exit_code=5)
        self.assertEqual(self.text("all"), "first\nlater\nlater\n")

    def test_signals_and_checkpoints(self):
        self.start(PREEMPTING, "checkpoint_signal: USR2")
        self.write("saves", "trap 'echo saved; exit 0' USR2; "
                   "(trap '' USR2; echo ready; sleep 999) & while :; do wait; done")
        self.write("saves-late", "trap '' USR2; echo ready; " + until_exists("orphaned")
                   + "; echo saved")
        number = self.run_job("case $TWINQ_ATTEMPT in 1) trap 'echo one' USR1; echo started; "
                              "until grep -q one log; do sleep 0.02; done; exec sh saves;; "
                              "2) sh saves-late; exit 1;; esac 2>/dev/null", "log", features="two",
                              priority=-1)
        self.lines("log")
        self.call("signal", id=number, signal=signal.SIGUSR1)
        self.lines("log", 3)
        self.run_job("true", features="two")
        self.lines("log", 5)
        shell = self.first_pid(number)
        self.run_job("true", features="two")
        self.until(lambda: not is_alive(shell), "the signal has killed the shell")
        self.write("orphaned", "")
        self.assert_ends(number, "completed", attempt=3)
        self.assertEqual([attempt["outcome"] for attempt in self.attempts(number)[:2]],
                         ["preempted"] * 2)
        self.assertEqual(self.lines("log"), ["started", "one", *["ready", "saved"] * 2])

    def test_cgroups_hold_the_request_and_serve_again(self):
        self.start()
        if self.call("info")["not_enforced"]:
            self.skipTest("needs to make cgroups")
        number = self.run_job(until_exists("gate"), cores=0.25, memory="64M")
        cgroups = self.until(lambda: self.cgroups_of(self.first_pid(number)), "it has joined")
        quotas = {path.read_text().split()[0] for folder in cgroups
                  for name in ("cpu.max", "cpu.cfs_quota_us") for path in folder.glob(name)}
        self.assertEqual(quotas, {"25000"})
        self.write("gate", "")
        sweep = self.run_job("cat /proc/self/cgroup", "cgroups", sweep="1-20", cores=16, nodes=2)
        self.assert_ends(sweep, "completed")
        names = {line.rpartition("/")[2] for line in self.lines("cgroups") if "/twinq-" in line}
        self.assertLess(len(names), 20)
        self.assert_nothing_is_left([folder.with_name(name) for folder in cgroups
                                     for name in (*names, folder.name)])


@needs_root
class Unprivileged(Ending, Limits, RunningCase):
    user = "daemon"

    def start_server(self):
        super().start_server()
        self.assertRegex(self.log.read_text(), r"(?s)cores are not enforced.*memory is not")


@needs_root
class VersionTwo(Ending, RunningCase):
    def start_server(self):
        if " cgroup2 " not in Path("/proc/self/mountinfo").read_text():
            self.skipTest("needs cgroups v2")
        self.start_with_own_mounts("umount -a -t cgroup", PREEMPTING)
