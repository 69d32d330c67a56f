"""The operations on jobs, through the socket alone."""
import json
import signal
import time

from served import SITE, USERS, ServedCase, needs_root

GATED = "until [ -e gate ]; do sleep 0.05; done"


class Jobs(ServedCase):
    def refusal(self, op, **request):
        reply = self.ask(op, **request)
        self.assertFalse(reply["ok"], reply)
        return reply["error"], reply["message"]

    def refused_job(self, **job):
        return self.refusal("submit", submission={"job": {"command": "true", **job},
                                                  "directory": str(self.folder)})

    def test_a_job_is_followed_from_submission_to_its_end(self):
        self.serve()
        cursor = self.call("events")["next"]
        number = self.submit(f"{GATED}; exit 3", cores=2, memory="1G", limit="1h", name="three")
        job = self.reaches(number, "running")
        self.assertEqual((job["nodes"], job["held_millicores"], job["limit_ms"]),
                         ("box1*2", 2000, 3600000))
        self.assertEqual(job["request"]["memory_mib"], 1024)
        with self.connect() as listener, listener.makefile("rb") as replies:
            listener.sendall(json.dumps({"op": "events", "after": cursor, "wait": True,
                                         "kinds": ["finished"]}).encode() + b"\n")
            self.write("gate", "")
            [event] = json.loads(replies.readline())["events"]
        self.assertEqual((event["job"], event["outcome"], event["exit_code"]),
                         (number, "failed", 3))
        self.assertEqual(self.job(number)["instances"],
                         {"total": 1, "running": 0, "completed": 0, "failed": 1})
        self.assertEqual([event["kind"] for event in self.call("events", after=cursor)["events"]],
                         ["submitted", "started", "ended", "finished"])
        self.assertEqual(self.call("jobs")["jobs"], [])
        self.assertEqual(len(self.call("jobs", finished_since_ms=0)["jobs"]), 1)

    def test_a_refusal_names_its_cause_and_uses_no_id(self):
        self.serve(SITE + "queues: {batch: {default: true, max_time: 1h}}\n"
                          "server: {max_jobs_per_user: 2, mail: 'true'}\n")
        self.assertEqual(self.refused_job(queue="nope")[0], "unknown-queue")
        self.assertEqual(self.refused_job(cores=5)[0], "rejected")
        self.assertEqual(self.refused_job(limit="2h")[0], "rejected")
        self.assertEqual(self.refused_job(after=1)[0], "unknown-job")
        self.assertIn("mail cannot", self.refused_job(mail_to="|tee file")[1])
        self.assertIn("cores", self.refused_job(corse=1)[1])
        self.assertEqual([self.submit("true", hold=True) for _ in range(2)], [1, 2])
        self.assertEqual(self.refused_job()[0], "too-many")
        self.assertEqual(self.refusal("cancel", id=9)[0], "unknown-job")
        self.assertEqual(self.refusal("cancel", id="1")[0], "bad-request")
        for member in (3, {"first": "1"}, {"last": 1}, {"frist": 1}, {"task": -2**32}):
            self.assertEqual(self.refusal("cancel", id=1, member=member)[0], "bad-request", member)
        self.assertEqual(self.refusal("requeue", id=1)[0], "wrong-state")
        self.assertEqual(self.refusal("dance")[0], "bad-request")
        self.call("cancel", id=1)
        self.assertEqual(self.refusal("cancel", id=1)[0], "wrong-state")
        self.assertEqual(self.submit("true"), 3)

    def test_counts_add_up_over_retries_drops_and_cancelled_members(self):
        self.serve()
        number = self.submit(hold=True, tasks=[
            {"name": "sweep", "sweep": "10-15", "command": "test * != 11", "retries": 1},
            {"name": "never", "after": "sweep", "command": "true"},
            {"name": "always", "after": "end:sweep", "command": "true"}])
        self.call("cancel", id=number, member={"task": 0, "first": 13, "last": 14})
        self.assertEqual(self.refusal("cancel", id=number, member={"first": 16})[0], "unknown-job")
        self.call("release", id=number)
        job = self.reaches(number)
        self.assertEqual((job["attempts"], job["exit_code"]), (6, 1))
        tasks = self.call("job", id=number)["tasks"]
        self.assertEqual([(task["instances"]["completed"], task["instances"]["failed"])
                          for task in tasks], [(3, 3), (0, 1), (1, 0)])
        expected = self.call("job", id=number)
        del expected["tasks"][2], expected["submission"]["job"]["tasks"][2]
        self.assertEqual(self.call("job", id=number, most_tasks=2), expected)
        self.assertEqual(self.refusal("job", id=number, most_tasks=0)[0], "bad-request")
        self.assertEqual([attempt.get("is_final", False) for attempt in self.attempts(number)
                          if attempt.get("index") == 11], [False, True])

    def test_attempts_are_listed_from_the_end_in_bounded_steps(self):
        self.serve()
        number = self.submit(command="true", tasks=[
            {"sweep": "1-3", "command": "test * != 2"}, *[{"after": 1}] * 1100])
        self.reaches(number)

        def listed(**request):
            reply = self.call("attempts", job=number, **request)
            return [attempt["id"] for attempt in reply["attempts"]], reply.get("next")

        self.assertEqual(listed(latest=2), ([1103, 1102], 1102))
        self.assertEqual(listed(latest=2, after=1101), ([1103, 1102], None))
        self.assertEqual(listed(latest=5, task=0), ([], 104))
        self.assertEqual(listed(latest=5, task=0, before=104), ([3, 2, 1], None))
        self.assertEqual(listed(latest=5, before=4, without_completed=True), ([2], None))
        self.assertEqual(listed(ids=[7, 2, 5000]), ([2, 7], None))
        self.assertEqual(self.call("attempts", job=number, latest=1, task=0)["newest"], 1103)
        for wrong in ({"latest": 0, "job": 1}, {"latest": 1}, {"latest": 1, "job": 1, "task": "a"}):
            self.assertEqual(self.refusal("attempts", **wrong)[0], "bad-request")

    def test_a_large_job_shortens_its_page_and_is_cancelled_in_bounded_steps(self):
        self.serve()
        indices = [[i + i % 2 * 1000] * 2 + [1] for i in range(300)]
        number = self.call("submit", submission={
            "job": {"command": "true", "sweep": "0-299", "hold": True}, "indices": indices,
            "directory": str(self.folder), "pbs": {"comment": "x" * 1000000}})["id"]
        self.assertEqual(self.call("jobs", ids=[number] * 1000)["next"], 9)
        self.assertIn("stretches",
                      self.refusal("cancel", id=number, member={"first": 0, "last": 999})[1])
        self.call("cancel", id=number, member={"first": 1299})
        self.assertEqual(self.attempts(number)[0]["instance"], 299)

    def test_holds_of_each_kind_are_lifted_apart(self):
        self.serve()
        tomorrow_ms = int(time.time() + 86400) * 1000
        number = self.submit("true", hold=True, hold_until=tomorrow_ms // 1000)
        self.call("hold", id=number, holds="s")
        self.call("release", id=number, holds="u")
        self.assertEqual(self.job(number)["holds"], "s")
        self.call("release", id=number, holds="s")
        job = self.job(number)
        self.assertEqual((job["state"], job["hold_until_ms"]), ("held", tomorrow_ms))
        self.call("modify", id=number, changes={"hold_until": None})
        self.assertEqual(self.reaches(number)["outcome"], "completed")

    def test_a_running_job_is_signalled_requeued_and_given_another_limit(self):
        self.serve()
        number = self.submit("trap 'touch told' USR1; echo >>runs; " + GATED, limit="1h")
        self.until((self.folder / "runs").exists, "it runs")
        self.call("signal", id=number, signal=signal.SIGUSR1)
        self.until((self.folder / "told").exists, "it is told")
        self.call("requeue", id=number)
        self.until(lambda: (self.folder / "runs").read_text() == "\n\n", "it runs again")
        self.assertEqual(self.refusal("modify", id=number, changes={"cores": 9})[0], "rejected")
        self.assertIn("later attempts",
                      self.call("modify", id=number, changes={"memory": "1G"})["warnings"][0])
        self.assertEqual(self.call("modify", id=number, changes={"limit": "1s"})["warnings"], [])
        self.assertEqual(self.reaches(number)["outcome"], "timeout")
        self.assertEqual([attempt["outcome"] for attempt in self.attempts(number)],
                         ["preempted", "timeout"])

    def test_a_timely_pass_has_the_time_that_the_core_asked_for(self):
        self.serve()
        lateness_ms = []
        while len(lateness_ms) < 10 and 0 not in lateness_ms:
            until_s = int(time.time()) + 1
            job = self.reaches(self.submit("true", hold_until=until_s))
            lateness_ms.append(job["start_ms"] - until_s * 1000)
        self.assertIn(0, lateness_ms)

    def test_old_history_is_pruned_and_its_ids_are_not_used_again(self):
        self.serve(SITE + "server: {keep_history: 1s}\n")
        done = self.submit(GATED)
        waiting = self.submit("true", hold=True, after=done)
        last = self.submit("true")
        self.write("gate", "")
        self.until(lambda: self.call("jobs", ids=[done, last])["unknown"] == [done, last],
                   "they are pruned")
        self.call("modify", id=waiting, changes={"name": "renamed"})
        self.assertEqual(self.call("attempts")["attempts"], [])
        self.assertEqual(self.job(waiting)["state"], "held")
        self.stop_server()
        self.serve()
        self.assertEqual(self.submit("true"), last + 1)

    def test_with_no_site_file_a_job_gets_its_share_of_memory(self):
        self.serve(None)
        [node] = self.call("nodes")["nodes"]
        reply = self.call("submit", submission={
            "job": {"command": "true", "queue": "long", "account": "lab"},
            "directory": str(self.folder)})
        self.assertEqual(len(reply["warnings"]), 2)
        capacity = node["capacity"]
        self.assertEqual(self.reaches(reply["id"])["request"]["memory_mib"],
                         capacity["memory_mib"] * 1000 // capacity["millicores"])


ASK = """
import os, socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(os.environ["TWINQ_STATE"] + "/socket")
connection.sendall(sys.stdin.buffer.read())
print(connection.makefile().readline())
"""


@needs_root
class Privilege(ServedCase):
    def ask_as(self, user, op, **request):
        line = json.dumps({"op": op, **request}).encode() + b"\n"
        return json.loads(self.command("/usr/bin/python3", "-c", ASK, stdin=line, user=user).stdout)

    def submit_as(self, who, **job):
        return self.ask_as(who, "submit", submission={
            "job": job, "directory": str(self.folder), "environment": {"TOKEN": "hush"}})

    def test_only_an_owner_or_an_operator_handles_a_job(self):
        owner, other = USERS
        self.serve(SITE + "queues: {batch: {default: true, max_priority: 5}}\n")
        number = self.submit_as(owner, command=GATED + " # hush", name="gated", limit="1h",
                                user="root")["id"]
        self.assertEqual(self.reaches(number, "running")["user"], owner)
        for op in ("cancel", "hold", "release", "requeue", "signal", "modify", "reload", "journal",
                   "reserve", "set-nodes"):
            self.assertEqual(self.ask_as(other, op, id=number)["error"], "not-allowed", op)
        failed = self.submit_as(owner, command="true", directory="/no/such/hush")["id"]
        self.assertIn("hush", self.reaches(failed)["message"])
        for op, job in [("job", number), ("job", failed), ("jobs", 0), ("attempts", 0),
                        ("state", 0), ("events", 0)]:
            reply = self.ask_as(other, op, id=job, with_submissions=True, after=0,
                                finished_since_ms=0)
            self.assertTrue(reply["ok"], reply)
            self.assertNotIn("hush", json.dumps(reply))
        self.assertIn("hush", json.dumps(self.ask_as(owner, "job", id=number)))

        for changes in ({"limit": "2h"}, {"limit": None}, {"priority": 6}, {"kill_delay": "1h"}):
            reply = self.ask_as(owner, "modify", id=number, changes=changes)
            self.assertEqual(reply["error"], "not-allowed", changes)
        for keys in ({"priority": 6}, {"kill_delay": "1h"}):
            self.assertEqual(self.submit_as(owner, command="true", **keys)["error"], "not-allowed")
        self.assertIn("max_kill_delay",
                      self.ask_as(owner, "cancel", id=number, kill_delay_ms=3600000)["message"])
        self.call("modify", id=number, changes={"limit": "2h", "priority": 6})
        self.assertTrue(self.ask_as(owner, "modify", id=number, changes={"limit": "90m"})["ok"])
        self.call("hold", id=number)
        self.assertEqual(self.ask_as(owner, "release", id=number)["error"], "not-allowed")
        self.assertTrue(self.ask_as(owner, "cancel", id=number)["ok"])
        self.assertEqual(self.reaches(number)["message"], f"cancelled by {owner}")

    def test_an_owner_cannot_get_round_the_hold_of_a_filter(self):
        owner = USERS[0]
        self.serve(SITE + """policy:
  filter:
    lua: |
      function submit(job, cluster)
        if job.cores == 2 then job.hold = true end
        if job.cores == 3 then job.hold_until = cluster.now + 3600 end
      end
""")
        for cores in (2, 3):
            own = {"hold": True, "hold_until": int(time.time()) + 86400}
            masked = self.submit_as(owner, command="true", cores=cores, **own)["id"]
            changed = self.submit_as(owner, command="true", **own)["id"]
            self.assertFalse(self.ask_as(owner, "modify", id=changed, changes={"cores": 9})["ok"])
            self.assertEqual(self.job(changed)["holds"], "u")
            self.ask_as(owner, "modify", id=changed, changes={"cores": cores})
            for number in (masked, changed):
                self.assertTrue(self.ask_as(owner, "release", id=number)["ok"])
                self.assertEqual(self.job(number)["state"], "held", (cores, number))
                self.call("release", id=number)
                self.assertEqual(self.reaches(number)["request"]["millicores"], cores * 1000)
        self.command("twinq", "audit")
