"""submit, status, logs, wait, events and the commands that change jobs, as a user types them."""
import json
import unittest

from commands import CommandCase
from harness import SHARED, needs_shared
from served import PATIENCE_S, SITE, USERS, needs_root, until_exists

HPC_JOB = """\ufeff<?xml version="1.0" encoding="utf-8"?>
<Job Name="render" CanGrow="false" xmlns="http://schemas.microsoft.com/HPCS2008R2/scheduler/">
  <EnvironmentVariables>
    <Variable><Name>A</Name><Value>job &amp; co</Value></Variable>
    <Variable><Name>B</Name><Value>job</Value></Variable>
  </EnvironmentVariables>
  <Tasks>
    <Task Type="ParametricSweep" StartValue="1" EndValue="2" CommandLine="cat; echo $A $B *"
          WorkDirectory="sub" StdInFilePath="../in.txt" StdOutFilePath="{f}**.txt">
      <EnvironmentVariables><Variable><Name>B</Name><Value>task</Value></Variable>
      </EnvironmentVariables>
    </Task>
  </Tasks>
</Job>
""".replace("\n", "\r\n")


class Submitting(CommandCase):
    def test_commands_scripts_and_files(self):
        self.serve()
        words = ["a b", "it's", "$HOME", "*", "", "--wait"]
        done = self.twinq("submit", "-w", "printf", "[%s]", *words,
                          environment={"ODD": "\udcff", "MINE": "1"})
        self.assertEqual(done.stdout, "1\n")
        self.assertIn("ODD is not UTF-8", done.stderr)
        self.assertEqual(self.read("twinq-1.out"), "".join(f"[{word}]" for word in words))
        self.assertEqual(self.shown(1)["submission"]["environment"]["MINE"], "1")

        self.write("run me.sh", "#!/bin/sh\r\n#PBS -N x\r\necho $1 $A ${MINE-no} >&2\r\nexit 3\r\n")
        done = self.twinq("submit", "--wait", "--json", "--clean-env", "--env", "A=b", "run me.sh",
                          "-x", status=1, environment={"MINE": "1"})
        self.assertEqual(json.loads(done.stdout)["name"], "run me.sh")
        self.assertIn("only by qsub", done.stderr)
        self.assertIn("job 2: failed: exit code 3", done.stderr)
        self.assertEqual(self.twinq("logs", "--stderr", 2).stdout, "-x b no\n")

        (self.folder / "sub").mkdir()
        self.write("sub/base.yaml", "vnodes: 3\nenvironment: {A: base, B: base}\n")
        self.write("sub/saved.yaml", "include: base.yaml\ncommand: echo $A $B $C $TWINQ_VNODE\n")
        self.write("sub/job.yaml", "\ufeffenvironment: {C: job}\r\nsubmit: 1h\r\nruntime: 5\r\n"
                   "tasks:\r\n- {include: saved.yaml, name: t, environment: {B: own}, run_on: all}")
        self.start("sub/job.yaml", "-o", "sub/", "--wait")
        self.assertEqual([self.read(f"sub/t_{vnode}_stdout.txt") for vnode in range(3)],
                         [f"base own job {vnode}\n" for vnode in range(3)])

        self.write("in.txt", "in\n")
        done = self.twinq("submit", self.write("job.xml", HPC_JOB), "--wait")
        self.assertIn("CanGrow is not honoured", done.stderr)
        self.assertEqual(self.read("sub/{f}02.txt"), "in\njob & co task 2\n")
        self.assertEqual(self.twinq("logs", "4[1]").stdout, "in\njob & co task 1\n")

        done = self.twinq("submit", "-w", "-o", "missing/", "true", status=1)
        self.assertIn("missing", done.stderr)

    def test_faults_name_their_place_and_submit_nothing(self):
        self.serve(SITE + "queues: {q: {default: true, max_time: 2h}}\n")
        for text, cause in [
                ("command: x\nmemry: 1G\n", 'job.yaml:2: unknown key "memry"'),
                ("- {command: x}\n- {runtime: 5}\n", "job.yaml:2: the job has no command"),
                ("- {command: x}\n- {command: x, after: nobody}\n", 'job.yaml:2: after: "nobody"'),
                ("- {job: a, command: x, after: b}\n- {job: b, command: x, after: a}\n",
                 "wait for each other"),
                ("command: x\ncores: 99\n", "job.yaml:1: the job is rejected"),
                ("command: x\ntasks: [{name: a}, {name: b, cores: 99}]\n", 'task "b": more cores'),
                ("command: x\ntasks: [{}, {licences: 'cad:1'}]\n", 'task 2: the site has no such '
                 'licence ("cad")'),
                ("command: x\nlimit: 3d\n", 'time limit (queue "q", max_time 2h)'),
                ("jobs: []\n", "has no job"), ("", "empty")]:
            done = self.twinq("submit", self.write("job.yaml", text), status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")
        for name in ("none.yaml", "none.sh"):
            self.assertIn("No such file", self.twinq("submit", name, status=2).stderr)
        self.assertIn('cores "x"', self.twinq("submit", "-c", "x", "true", status=2).stderr)
        self.assertEqual(self.shown("--all"), [])

        done = self.twinq("submit", "-", status=2,
                          stdin=b"- {command: x, hold: true}\n- {command: x, cores: 99}\n")
        self.assertIn("job 1 of the same file was submitted, and is cancelled", done.stderr)
        self.assertRegex(self.twinq("wait", 1, status=1).stderr, r"job 1: cancelled by \w+\n")

    def test_a_hold_ends_at_a_local_date_or_after_a_duration(self):
        self.serve()
        number = self.start("--hold-until", "2100-01-01T12:00", "true", environment={"TZ": "EET-2"})
        self.assertEqual(self.job(number)["hold_until_ms"], 4102480800000)
        number = self.start("--hold-until", "18:00:30", "true", environment={"TZ": "EET-2"})
        self.assertEqual(self.job(number)["hold_until_ms"] % 86400000, (16 * 3600 + 30) * 1000)
        self.twinq("wait", self.start("--hold-until", "1990-01-01", "true"))
        [number] = self.start_file("command: 'true'\nhold_until: 02:00:00\n")
        job = self.job(number)
        self.assertTrue(0 <= job["submit_ms"] + 7200000 - job["hold_until_ms"] < PATIENCE_S * 1000)
        self.twinq("hold", number, "--until", "0.05")
        self.twinq("wait", number)

    @needs_shared
    def test_the_published_files_of_hpc_pack(self):
        self.serve("nodes:\n  box: {count: 4, cores: 8, memory: 4G}\n")
        for path in sorted((SHARED / "data/hpcxml").glob("*.xml")):
            with self.subTest(path.name):
                if path.name == "no-licence.xml":
                    self.assertEqual(self.job(self.start("--hold", path))["state"], "held")
                else:
                    self.assertIn("licence", self.twinq("submit", path, status=2).stderr)


class Following(CommandCase):
    def test_wait_logs_and_events_outlast_the_server(self):
        self.serve()
        number = self.start(f"echo one; {until_exists('go')}; echo two")
        logs = self.background("logs", "--follow", number)
        events = self.background("events", "--follow", "--json", number)
        self.assertEqual(logs.stdout.readline(), "one\n")
        kinds = [json.loads(events.stdout.readline())["kind"] for _ in range(2)]
        waiter = self.background("submit", "--wait", "--after", f"start:{number},{number}", "true")
        self.assertEqual(waiter.stdout.readline(), "2\n")
        done = self.twinq("wait", "--timeout", "0.05", "--json", number, status=1)
        self.assertIn("the time is up", done.stderr)
        self.assertEqual(json.loads(done.stdout)[0]["state"], "running")
        self.kill_server()
        self.write("go", "")
        self.serve()
        self.assertEqual(waiter.wait(PATIENCE_S), 0)
        self.assertEqual((logs.stdout.read(), logs.wait(PATIENCE_S)), ("two\n", 0))
        kinds += [json.loads(events.stdout.readline())["kind"] for _ in range(2)]
        self.assertEqual(kinds, ["submitted", "started", "ended", "finished"])
        self.assertRegex(self.twinq("events", "--kind", "finished", 2).stdout,
                         r"^\S+ \S+ +finished +job 2 .*: completed\n$")
        for command in (["wait"], ["events", "--follow"]):
            self.assertIn("job 9 is not known", self.twinq(*command, 9, status=2).stderr)


class Changing(CommandCase):
    def test_hold_modify_copy_requeue_and_cancel(self):
        self.serve(SITE)
        wide = self.start("-N", "wide", "-c", 4,
                          f"echo $TWINQ_ATTEMPT; >a$TWINQ_ATTEMPT; {until_exists('go')}")
        waiting = self.start("-N", "first", "echo $TWINQ_CORES")
        self.appears("a1")
        self.assertRegex(self.twinq("status").stdout,
                         r"1 +wide .* running +4 .* on box1\*4\n +2 +first .* lack of free cores")
        self.assertEqual(self.shown(waiting)["waiting"][0]["cause"], "resources")
        self.twinq("hold", waiting)
        self.assertIn("its owner's release", self.twinq("status", waiting).stdout)
        self.twinq("requeue", wide)
        self.appears("a2")

        self.write("more.yaml", "{name: second, after: first, command: echo more}")
        self.twinq("modify", waiting, "--cores", 2, "--add-tasks", "more.yaml")
        self.twinq("modify", waiting, "--set", "min_node_cores=64", status=2)
        self.write("wide.yaml", "{command: x, cores: 64}")
        done = self.twinq("modify", waiting, "--add-tasks", "wide.yaml", status=2)
        self.assertIn("for task 3", done.stderr)
        self.write("go", "")
        self.twinq("release", waiting)
        self.twinq("wait", wide, waiting)
        self.assertEqual(self.read("twinq-1.out"), "1\n2\n")
        self.assertEqual(self.twinq("logs", waiting).stdout, "2\nmore\n")
        self.assertRegex(self.twinq("status", waiting).stdout, r"second +1 +0 +1 +0 .* first\n")

        self.write("tasks.yaml", "environment: {A: b}\ntasks: [{after: second, command: echo $A}]")
        copy = int(self.twinq("copy", waiting, "--add-tasks", "tasks.yaml", "--wait").stdout)
        self.assertEqual(self.twinq("logs", copy, "--task", 3).stdout, "b\n")

        sweep = self.start("--sweep", "1-6%2", "-o", "all", "-j", f"{until_exists('on')}; echo *")
        self.twinq("cancel", f"{sweep}[1]", f"{sweep}[4-5]")
        self.until(lambda: self.job(sweep)["instances"]["failed"] == 3, "three are cancelled")
        self.twinq("modify", sweep, "--limit", "1h")
        self.assertRegex(self.twinq("events", "--kind", "modified", sweep).stdout,
                         rf"job {sweep} \(\w+\)\n$")
        self.write("on", "")
        self.twinq("wait", sweep, status=1)
        self.assertEqual(sorted(self.read("all").split()), ["2", "3", "6"])
        [attempt] = self.shown(f"{sweep}[1]")["attempt_list"]
        self.assertEqual(attempt["outcome"], "cancelled")
        self.assertIn("no such member", self.twinq("logs", f"{sweep}[7-9]", status=2).stderr)
        replies = json.loads(self.twinq("cancel", "--json", sweep, 99, status=2).stdout)
        self.assertEqual([reply["error"] for reply in replies], ["wrong-state", "unknown-job"])

    @needs_root
    def test_a_job_is_its_owners(self):
        self.share_programs()
        self.serve()
        number = self.start("--hold", "echo secret", user=USERS[0])
        self.assertNotIn("secret", self.twinq("status", number, user=USERS[1]).stdout)
        for command in ("logs", "release", "cancel", "copy"):
            self.twinq(command, number, user=USERS[1], status=1)
        self.assertIn("only its owner", self.twinq("copy", number, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
