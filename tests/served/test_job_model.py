"""The job model, live: what the simulator's tests show of it, with real commands."""
import unittest

from commands import CommandCase
from served import SITE, until_exists

FILTERS = SITE + """
queues:
  batch: {default: true}
  short: {max_time: 1h}
templates:
  quick: {defaults: {queue: short, limit: 10m, cores: 2}, constraints: {max_cores: 2}}
policy:
  filter:
    lua: |
      function submit(job, cluster)
        if job.name == "banned" then return reject("not on this cluster") end
        if job.name == "hangs" then while true do end end
        if job.name == "grown" then job.tasks[1].cores = 3 end
      end
      function activate(job, cluster)
        if job.name == "doomed" then return fail("no licence server") end
        if job.name == "stalls" then while true do end end
      end
"""

MODES = ("requeue", "checkpoint", "cancel", "suspend", "graceful")
PREEMPTION = (
    "nodes:\n" + "".join(f"  {mode}: {{count: 1, cores: 1, memory: 1G}}\n" for mode in MODES) +
    "queues: {low: {default: true}, high: {priority: 10}}\npolicy:\n  preemption:\n" +
    "".join(f"    - {{features: {mode}, mode: {mode}{grace}}}\n"
            for mode, grace in zip(MODES, ("", ", grace: 0.3", "", "", ""))))


class JobModel(CommandCase):
    def outcomes(self, number):
        return [attempt["outcome"] for attempt in self.attempts(number)]

    def test_dependencies_retries_and_node_tasks(self):
        self.serve("nodes:\n  box: {count: 2, cores: 2, memory: 2G}\n")
        numbers = self.start_file(f"""
            - {{job: on-start, command: '>begun', after: {{start: fails}}}}
            - {{job: fails, command: '{until_exists("begun")}; exit 4'}}
            - {{job: on-failure, command: 'true', after: 'failure:fails'}}
            - {{job: on-end, command: 'true', after: 'afterany:fails'}}
            - {{job: on-success, command: 'true', after: fails}}
            - job: steps
              after: on-end
              stdout: steps.txt
              tasks:
                - {{type: prepare, command: echo prepare $TWINQ_NODE >>$TMPDIR/nodes}}
                - {{name: flaky, retries: 2, nodes: 2, command: 'test $TWINQ_ATTEMPT = 3'}}
                - {{name: part-*, after: flaky, sweep: '2-6:2',
                    command: echo ** >$TMPDIR/$TWINQ_TASK}}
                - {{after: part-*, command: cat $TMPDIR/part-*; sort -u $TMPDIR/nodes}}
                - {{after: 'failure:flaky', command: echo never}}
                - {{type: release, command: '>released-$TWINQ_NODE'}}
            - {{job: slow, limit: 0.1, retries: 1, retry_time_factor: 1000,
                command: 'test $TWINQ_ATTEMPT = 2 || sleep 100'}}
            - job: fast
              tasks: [{{command: 'false', fail_fast: true}}, {{command: sleep 100}}]
            - {{job: whole, limit: 0.1, tasks: [{{command: sleep 100}}, {{after: 1, command: x}}]}}
            """)
        self.twinq("wait", *numbers, status=1)
        self.assertEqual({job["name"]: job["outcome"] for job in self.shown(*numbers)}, {
            "on-start": "completed", "fails": "failed", "on-failure": "completed",
            "on-end": "completed", "on-success": "cancelled", "steps": "completed",
            "slow": "completed", "fast": "failed", "whole": "timeout"})
        self.assertEqual(self.read("steps.txt"), "02\n04\n06\nprepare box1\nprepare box2\n")
        self.assertEqual(sorted(path.name for path in self.folder.glob("released-*")),
                         ["released-box1", "released-box2"])
        self.assertEqual(self.outcomes(numbers[6]), ["timeout", "completed"])
        self.twinq("audit")

    def test_a_retry_has_more_memory(self):
        self.serve()
        if any("emory" in text for text in self.call("info").get("not_enforced", [])):
            self.skipTest("needs cgroups")
        number = self.start("--wait", "-m", "16M", "--retries", 1,
                            "--set", "retry_memory_factor=16",
                            "dd if=/dev/zero of=/dev/null bs=48M count=1")
        self.assertEqual(self.outcomes(number), ["out-of-memory", "completed"])
        self.assertRegex(self.twinq("status", number).stdout, r"a peak of \d\dM of 256M")

    def test_growth_and_licences(self):
        self.serve(SITE + "licences: {solver: 1}\n")
        first, second = self.start("-c", 2, until_exists("a")), self.start(until_exists("b"))
        number = self.start("--sweep", "1-4", "--set", "min_cores=2", "--set", "max_cores=3",
                            until_exists("c"))
        self.assertEqual(self.job(number)["state"], "waiting")
        for name, freed, running in [("b", second, 2), ("a", first, 3)]:
            self.write(name, "")
            self.reaches(freed)
            self.assertEqual(self.job(number)["instances"]["running"], running)
        self.write("c", "")
        self.twinq("wait", number)

        numbers = [self.start("--licences", "solver", until_exists("d")) for _ in range(2)]
        self.assertIn('a lack of licence "solver"', self.twinq("status", numbers[1]).stdout)
        self.write("d", "")
        self.twinq("wait", *numbers)

    def test_templates_and_filters(self):
        self.serve(FILTERS)
        job = self.job(self.start("--template", "quick", "true"))
        self.assertEqual((job["queue"], job["limit_ms"], job["request"]["millicores"]),
                         ("short", 600000, 2000))
        for arguments, cause in [(("--template", "quick", "-c", 3), "max_cores"),
                                 (("-N", "banned"), "not on this cluster"),
                                 (("-N", "hangs"), "instructions")]:
            self.assertIn(cause, self.twinq("submit", *arguments, "true", status=2).stderr)
        self.assertIn("no licence server",
                      self.twinq("submit", "-w", "-N", "doomed", "true", status=1).stderr)
        self.assertEqual(self.job(self.start("-N", "stalls", "true"))["state"], "held")
        self.assertIn("activate filter", self.twinq("events", "--kind", "notice").stdout)
        number = self.start("--wait", "-N", "grown", "echo $TWINQ_CORES")
        self.assertEqual(self.read(f"twinq-{number}.out"), "3\n")
        self.twinq("audit")

    def test_every_mode_of_preemption(self):
        self.serve(PREEMPTION)
        victims = dict(zip(MODES, self.start_file("".join(
            f"- features: {mode}\n  sweep: 1-{2 if mode == 'graceful' else 1}\n  command: "
            f"trap '>saved' USR1; >{mode}.*; {until_exists('end-' + mode)}\n" for mode in MODES))))
        for mode in MODES:
            self.appears(f"{mode}.1")
        takers = dict(zip(MODES, self.start_file("".join(
            f"- {{features: {mode}, queue: high, "
            f"command: '>took-{mode}; {until_exists('done')}'}}\n"
            for mode in MODES))))
        for mode in MODES[:-1]:
            self.appears(f"took-{mode}")
        self.assertEqual([self.job(victims[mode])["state"] for mode in MODES],
                         ["waiting", "waiting", "finished", "suspended", "running"])
        self.assertIn("its suspension", self.twinq("status", victims["suspend"]).stdout)
        for mode in MODES:
            self.write(f"end-{mode}", "")
        self.appears("took-graceful")
        self.assertFalse((self.folder / "graceful.2").exists())
        self.assertEqual(self.job(victims["suspend"])["state"], "suspended")
        self.write("done", "")
        self.twinq("wait", *takers.values(), *(victims[mode] for mode in MODES if mode != "cancel"))
        self.assertEqual([self.outcomes(victims[mode]) for mode in MODES],
                         [["preempted", "completed"]] * 2 +
                         [["preempted"], ["completed"], ["completed"] * 2])
        self.twinq("audit")


if __name__ == "__main__":
    unittest.main()
