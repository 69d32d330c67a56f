"""Nodes, reservations and reloads, and the site's own commands."""
import email
import json
import os
import signal
import time

from served import SITE, ServedCase

GATED = "until [ -e gate ]; do sleep 0.05; done"
CARVED = """\
nodes:
  std: {count: 2, cores: 2, memory: 1G, features: batch}
  lab: {cores: 1, memory: 1G, features: course}
queues:
  batch: {default: true, features: batch, max_time: 1h, max_priority: 0}
  course: {features: course}
"""


class SiteCase(ServedCase):
    def twinq(self, *arguments, **options):
        return json.loads(self.command("twinq", *arguments, "--json", **options).stdout)

    def refusal(self, *arguments):
        return self.command("twinq", *arguments, status=2).stderr

    def nodes(self, key):
        return [node.get(key) for node in self.call("nodes")["nodes"]]

    def logs(self, text):
        self.until(lambda: text in self.log.read_text(), f"the log has {text}")


class Operating(SiteCase):
    def test_nodes_are_drained_moved_and_taken_down_and_stay_so(self):
        self.serve(CARVED)
        first = self.reaches(self.submit(GATED, cores=2), "running")["id"]
        self.assertRegex(self.command("twinq", "nodes", "drain", "std", "--note", "fan\x1b").stdout,
                         r"std1 +std +draining +2/2 +0/1G +- +batch +1 +fan\?\nstd2 +std +drained")
        second = self.submit("true", cores=2)
        self.assertEqual(self.job(second)["state"], "waiting")
        self.twinq("nodes", "resume", "std2")
        self.assertEqual(self.reaches(second)["nodes"], "std2*2")

        moved = self.twinq("nodes", "move", "std2", "--from", "batch", "--to", "course")
        self.assertEqual(moved[0]["features"], ["course"])
        self.assertEqual(self.reaches(self.submit("true", queue="course", cores=2))["nodes"],
                         "std2*2")
        for order, cause in ((["drain", "std[1-3]"], 'unknown node "std3"'),
                             (["move", "std2", "--from", "std"], "which is their class"),
                             (["move", "std2", "--from", "batch"], "none of those nodes"),
                             (["move", "std2", "--to", "a b"], "a b"),
                             (["move", "std2"], "needs --from"), (["down"], "which nodes")):
            self.assertIn(cause, self.refusal("nodes", *order))
        self.assertFalse(self.ask("set-nodes", nodes="all", health="gone", to="x")["ok"])

        self.kill_server()
        self.serve(CARVED + "policy: {backfill: fcfs}\n")
        self.assertEqual(self.nodes("health"), ["drained", "up", "up"])
        self.assertEqual(self.nodes("features"), [["batch"], ["course"], ["course"]])
        self.assertEqual(self.nodes("note"), ["fan\x1b", None, None])
        self.twinq("nodes", "down", "std1")
        self.reaches(first, "waiting")
        self.assertEqual(self.attempts(first)[0]["outcome"], "node-failed")
        self.twinq("nodes", "move", "std2", "--from", "course", "--to", "batch")
        self.assertEqual(self.reaches(first, "running")["nodes"], "std2*2")
        self.assertEqual(len(self.call("state")["deployment"]["moves"]), 1)
        events = self.call("events", after=0, kinds=["node"])["events"]
        self.assertEqual(events[-1]["message"], "moved from course to batch")
        self.command("twinq", "audit")

    def test_a_long_list_of_nodes_comes_in_pages(self):
        self.serve("nodes: {n: {count: 1, max: 2500, cores: 1}}\n")
        self.assertEqual([node["name"] for node in self.twinq("nodes", "n[2-2400]")],
                         [f"n{number}" for number in range(2, 2401)])

    def test_nodes_are_counted_and_listed_by_offset_and_health(self):
        self.serve("nodes: {n: {count: 30, cores: 1}}\n")
        self.call("set-nodes", nodes="n[2,9,21]", health="drained")
        self.call("set-nodes", nodes="n[7,30]", health="down")
        for request, names, total in (
                (dict(offset=28), "n29 n30", 30),
                (dict(offset=2, count=3, nodes="n[1-3,10-12]"), "n3 n10 n11", 6),
                (dict(offset=2 ** 62), "", 30),
                (dict(is_unwell=True, offset=1, count=2), "n7 n9", 5),
                (dict(is_unwell=True, nodes="n[3-8,20-29]"), "n7 n21", 2)):
            reply = self.call("nodes", **request)
            self.assertEqual(([node["name"] for node in reply["nodes"]], reply["total"]),
                             (names.split(), total))
            self.assertEqual(reply["health"], {"up": 25, "drained": 3, "down": 2})
        for request in (dict(count=0), dict(offset=-1)):
            self.assertEqual(self.ask("nodes", **request)["error"], "bad-request")

    def test_reservations_keep_nodes_until_they_end_or_are_removed(self):
        self.serve(CARVED + "reservations: [{name: night, days: daily, start: '2:00', end: '3:00',"
                            " nodes: lab1}]\n")
        self.twinq("reserve", "make", "work", "--duration", "1d", "--features", "batch")
        job = self.submit("true")
        made = self.twinq("reserve", "make", "class", "--start", "2099-07-01 09:00", "--end",
                          "11:00", "--nodes", "std[1-2]", "--users", "ann,bob",
                          environment={"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"})[-1]
        self.assertEqual([time.gmtime(made[key] / 1000)[2:4] for key in ("start_ms", "end_ms")],
                         [(1, 7), (1, 9)])
        self.assertEqual((made["nodes"], made["users"]), (["std1", "std2"], ["ann", "bob"]))
        for order, cause in ((["make", "x"], "no duration or end"),
                             (["make", "x", "--start", "soon"], "is not a time"),
                             (["make", "x", "--start", "2001-01-01", "--duration", "1h"], "over"),
                             (["make", "x", "--duration", "1h", "--nodes", "std9"], "unknown node"),
                             (["remove", "night"], "the site file's"),
                             (["remove", "x"], "no reservation")):
            self.assertIn(cause, self.refusal("reserve", *order))
        self.twinq("reload")
        self.assertRegex(self.command("twinq", "reserve").stdout,
                         r"night .* daily +lab1 +maintenance +file\nwork +active .* batch ")
        self.assertEqual(self.job(job)["state"], "waiting")
        self.twinq("reserve", "make", "work", "--duration", "0.5s")
        self.reaches(job)
        self.assertEqual([item["name"] for item in self.twinq("reserve", "remove", "class")],
                         ["night"])
        self.assertFalse(self.call("state")["deployment"].get("reservations"))

    def test_a_reload_touches_no_running_job_and_a_bad_one_nothing(self):
        self.write("order.lua", "function priority(job) return 1 end\n")
        self.serve(CARVED, "--set", "server.name=head", "--set", "policy.priority.script=order.lua")
        job = self.reaches(self.submit(GATED), "running")["id"]
        before = self.call("state")["deployment"]
        self.write("site.yaml", CARVED + "polcy: {}\n")
        self.assertIn('site.yaml:7: unknown key "polcy"', self.refusal("reload"))
        self.server.send_signal(signal.SIGHUP)
        self.logs('site.yaml:7: unknown key "polcy"')
        self.assertIn(f"job {job}", self.refusal("reload", "-c", self.write("box.yaml", SITE)))
        self.assertEqual(self.call("state")["deployment"], before)

        self.write("site.yaml", CARVED + "  extra: {max_time: 2h}\n")
        self.server.send_signal(signal.SIGHUP)
        self.logs("reloaded the site")
        batch, _, extra = self.call("site")["queues"]
        self.assertEqual((batch["priority_cap"], extra["most_limit_ms"]), (0, 7200000))
        self.command("env", "-C", "/", "twinq", "reload", "-p", "fcfs")
        info = self.call("info")
        self.assertEqual((info["name"], info["sources"]["presets"]), ("head", ["fcfs"]))
        self.twinq("reload", "-c", self.write("policy.yaml", "queues: {late: {max_time: 1h}}\n"))
        self.twinq("reload")
        self.assertEqual([queue["name"] for queue in self.call("site")["queues"]][2:],
                         ["extra", "late"])
        self.command("twinq", "reload", "-c", "/dev/stdin", stdin=CARVED.encode())
        self.assertIn("cannot be read again", self.refusal("reload"))
        self.write("gate", "")
        done = self.reaches(job)
        self.assertEqual((done["outcome"], done["attempts"]), ("completed", 1))
        self.command("twinq", "audit")


class SiteCommands(SiteCase):
    def serve_with(self, site, **server):
        self.serve(site + f"server: {json.dumps(server)}\n")

    def lines(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def test_nodes_boot_and_are_released_and_a_failed_boot_is_tried_again(self):
        node = "a$b`c`'"
        self.serve_with(
            f'nodes: {{cloud: {{max: 1, names: "{node}", cores: 1, idle_timeout: 0}}}}\n',
            boot='echo "boot $1 $TWINQ_CLASS" >>calls; test -e works',
            release='echo "release $TWINQ_NODE" >>calls')
        job = self.submit("true")
        self.logs("is down: its boot command exited with 1")
        self.assertEqual((self.nodes("health"), self.job(job)["state"]), (["down"], "waiting"))
        self.write("works", "")
        self.assertEqual(self.reaches(job)["outcome"], "completed")
        self.until(lambda: self.lines("calls")[-1] == f"release {node}", "it is released")
        self.assertEqual(set(self.lines("calls")[:-1]), {f"boot {node} cloud"})
        self.assertEqual([self.nodes(key) for key in ("health", "power", "note")],
                         [["up"], ["off"], [None]])

        self.twinq("reload", "--set", "nodes.cloud.idle_timeout=1h")
        self.reaches(self.submit("true"))
        self.twinq("reload", "--set", "nodes={cloud: null, box: {cores: 1}}")
        self.until(lambda: self.lines("calls")[-1] == f"release {node}", "a lost node is released")

    def test_a_hung_boot_is_killed_and_a_restart_boots_again(self):
        site = "nodes: {cloud: {max: 1, cores: 1, boot: 0.1s}}\n"
        self.serve_with(site, boot="echo $$ >>pids; exec sleep 1000", hook_limit="0.2s")
        job = self.submit("true")
        self.logs("its boot command was killed after 0.2 s")
        self.stop_server()
        self.assertFalse([pid for pid in self.lines("pids") if os.path.exists(f"/proc/{pid}")])
        self.serve(site)
        self.assertEqual(self.reaches(job)["nodes"], "cloud1*1")
        self.command("twinq", "audit")

    def test_mail_keeps_what_users_wrote_as_text(self):
        self.serve_with(SITE, mail='[ "$1" != lost ] && cat >new.$$ && echo "$#:$*" >>new.$$ && '
                                   'mv new.$$ "mail.$TWINQ_JOB_ID.$TWINQ_OCCASION"')
        name = "$(touch hacked)`touch hacked`"
        job = self.submit("exit 3", name=name, mail_to="ann,bob@lab.org", mail_on=["begin", "end"])
        for occasion in ("begin", "end"):
            self.until((self.folder / f"mail.{job}.{occasion}").exists, "mail is sent")
        message = email.message_from_string((self.folder / f"mail.{job}.end").read_text())
        self.assertEqual(message["Subject"], f"Job {job} ({name}) ended: failed")
        self.assertEqual(message["To"].split(), ["ann,", "bob@lab.org"])
        self.assertRegex(message.get_payload(), r"Exit code: +3\n(.*\n)*2:ann bob@lab.org\n$")
        self.assertFalse((self.folder / "hacked").exists())
        lost = self.submit("true", mail_to="lost", mail_on="end")
        self.logs(f"mail about job {lost} was not sent: the mail command exited with 1")
