"""Making a job through the web API: what may be chosen, where a fault lies, and what would happen.
"""
import json

from served import USERS, needs_root
from web import WebCase

HOUR_MS = 3600_000

SITE = """
nodes:
  small: {count: 2, cores: 4, memory: 4G, disk: 1G, location: east}
  big: {count: 1, cores: 8, memory: 16G, location: west, features: [fat]}
queues:
  main: {default: true, max_priority: 5}
  short: {max_time: 1h, max_memory: 2G}
  staff: {users: [nobody]}
templates:
  plain: {default: true}
  tight:
    defaults: {priority: 2}
    constraints: {min_priority: 1, max_priority: 3, max_time: 2h, max_cores: 2, max_retries: 1,
                  queues: [main], locations: [east], exclusive: false}
  secret: {users: [nobody]}
policy:
  filter:
    lua: |
      function submit(job)
        if job.name == "unwanted" then return reject("not here") end
      end
"""

MOUNT = {"bucket": "results", "path": "out"}

# What is typed, of which the last key is to be blamed, and words of the message.
FAULTS_OF_JOB = [
    ({"name": "a\tb"}, "control character"),
    ({"location": "north"}, 'no location "north"'),
    ({"priority": "high"}, "not a whole number"),
    ({"template": "none"}, 'no template "none"'),
    ({"template": "secret"}, "may not use template"),
    ({"template": "tight", "priority": "4"}, "over max_priority 3"),
    ({"template": "tight", "queue": "short"}, "is not allowed"),
    ({"template": "tight", "location": "west"}, "is not allowed"),
    ({"template": "tight", "exclusive": "true"}, "must be false"),
    ({"template": "tight", "limit": "3h"}, "over max_time"),
    ({"queue": "none"}, "queue"),
    ({"queue": "staff"}, "may not use its queue"),
    ({"limit": "soon"}, "not a duration"),
    ({"features": "a&"}, "features"),
    ({"features": "thin"}, "no node has its features"),
    ({"location": "east", "features": "fat"}, "no node has its features"),
    ({"on_nodes": "small9"}, "small9"),
    ({"on_nodes": "small[1-"}, "small["),
    ({"features": "fat", "on_nodes": "small1"}, "no node has its features"),
    ({"min_node_cores": "64"}, "no node has its features"),
    ({"max_node_cores": "2"}, "no node has its features"),
    ({"max_node_cores": "4", "min_node_cores": "8"}, "is more than max_node_cores"),
    ({"features": "fat", "min_node_memory": "1T"}, "no node has its features"),
    ({"max_node_memory": "4x"}, "not a size"),
    ({"exclusive": "perhaps"}, "true or false"),
    ({"after": "999"}, "not known"),
    ({"after": "first"}, "not the id of a job"),
    ({"colour": "red"}, "unknown key"),
]

FAULTS_OF_TASK = [
    ({"name": "n" * 300}, "longer than"),
    ({"directory": "{here}"}, "for a brace"),
    ({"command": ""}, "has no command"),
    ({"command": "x" * 140_000}, "127 KiB"),
    ({"image": "../etc"}, "not a path"),
    ({"cores": "0"}, "at least"),
    ({"cores": "9"}, "more cores"),
    ({"gpus": "1"}, "more GPUs"),
    ({"memory": "4x"}, "not a size"),
    ({"memory": "1T"}, "more memory"),
    ({"queue": "short", "memory": "3G"}, "does not take its size"),
    ({"disk": "9T"}, "more disk"),
    ({"vnodes": "1.5"}, "not a whole number"),
    ({"vnodes": "100"}, "more cores"),
    ({"retries": "-1"}, "at least 0"),
    ({"queue": "short", "limit": "2h"}, "does not take its time limit"),
    ({"stdin": "{x}"}, "for a brace"),
    ({"stdout": ["a"]}, "single value"),
    ({"stderr": "{"}, "for a brace"),
    ({"run_on": "some"}, "first or all"),
    ({"together": "2"}, "true or false"),
    ({"nodes": "2", "together": "false"}, "goes with vnodes"),
    ({"vnodes": "2", "nodes": "2"}, "both given"),
    ({"sweep": "9-1"}, "sweep"),
    ({"together": "false", "vnodes": "2", "sweep": "1-600000"}, "1,000,000 instances"),
]


def job_with(second=None, **keys):
    return {**keys, "tasks": [{"command": "true"}, {"command": "true", **(second or {})}]}


class DraftingCase(WebCase):
    def preview(self, job, **request):
        return self.api("preview", submission={"job": job}, **request)

    def answer(self, operation, token=None, **request):
        return json.loads(self.fetch(f"/api/{operation}", "POST", json.dumps(request), token).text)


class FieldsTest(DraftingCase):
    def assert_refused(self, job, field, words, token=None):
        """Alike by submit and its preview, and at the same field by modify and its preview."""
        with self.subTest(job=str(job)[:200]):
            refusal = self.answer("submit", token, submission={"job": job})
            self.assertEqual(refusal.get("field"), field, refusal)
            self.assertRegex(refusal["message"], words.replace("[", r"\["))
            self.assertNotIn("line", refusal)
            self.assertEqual(self.answer("preview", token, submission={"job": job}), refusal)
            changes = {"command": None, **job}
            refusal = self.answer("modify", token, id=self.waiting, changes=changes)
            self.assertEqual(refusal.get("field"), field, refusal)
            self.assertEqual(
                self.answer("preview", token, id=self.waiting, submission={"job": job}), refusal)

    def hold_a_job(self, token=None):
        self.waiting = self.api("submit", token=token, submission={"job": {"command": "true",
                                                                           "hold": True}})["id"]

    def test_each_refusal_names_its_field(self):
        self.serve(SITE)
        self.hold_a_job()
        for keys, words in FAULTS_OF_JOB:
            self.assert_refused(job_with(**keys), {"key": list(keys)[-1]}, words)
        for keys, words in FAULTS_OF_TASK:
            self.assert_refused(job_with(keys), {"task": 1, "key": list(keys)[-1]}, words)
        for job, field, words in [
            (job_with({"after": "3"}), {"task": 1, "key": "after"}, "no task 3"),
            (job_with({"after": ["1", "2"]}), {"task": 1, "key": "after"}, "cycle"),
            (job_with({"cores": "3"}, template="tight"), {"task": 1, "key": "cores"}, "max_cores"),
            (job_with({"retries": "2"}, template="tight"), {"task": 1, "key": "retries"}, "over"),
            (job_with({"total_cores": "99"}), {"task": 1, "key": "total_cores"}, "cores"),
            (job_with({"cores": "8", "disk": "1G"}), {"task": 1}, "no one node"),
            (job_with({"cores": "1"}, cores="9"), {"key": "cores"}, "more cores"),
            (job_with(name="unwanted"), None, "not here"),
            ({"tasks": [{"command": "true", "disk": "1T"}]}, {"task": 0, "key": "disk"}, "more"),
            ({"tasks": [{"command": "true"}, {}]}, {"task": 1, "key": "command"}, "no command"),
            ({"tasks": ["true"]}, {"task": 0}, "pairs"),
            ({"command": "true", "memory": "1T"}, {"key": "memory"}, "more memory"),
            ({"cores": "1"}, {"key": "command"}, "no command"),
        ]:
            self.assert_refused(job, field, words)
        for mount, part, words in [({"bucket": "a b", "path": "in"}, "bucket", "must be a name"),
                                   ({"path": "in"}, "bucket", "needs a bucket"),
                                   ({"bucket": "b"}, "path", "needs a path"),
                                   (MOUNT, "path", "overlap"),
                                   ({**MOUNT, "read_only": "x"}, "read_only", "true or false")]:
            self.assert_refused(job_with({"mounts": [MOUNT, mount]}),
                                {"task": 1, "key": "mounts", "item": 1, "part": part}, words)
        on_socket = self.ask("submit", submission={"job": job_with({"cores": "x"}),
                                                   "directory": "/"})
        self.assertEqual(on_socket["field"], {"task": 1, "key": "cores"})

    @needs_root
    def test_a_preview_has_only_its_users_rights(self):
        self.share_programs()
        self.serve(SITE)
        owner, other = (self.sign_in(user=user) for user in USERS)
        self.hold_a_job(owner)
        self.assert_refused(job_with(priority="6"), {"key": "priority"}, "only an operator", owner)
        self.assert_refused(job_with({"kill_delay": "1d"}), {"task": 1, "key": "kill_delay"},
                            "only an operator", owner)
        self.preview({"command": "true"}, id=self.waiting, token=other, status=403)
        self.call("modify", id=self.waiting, changes={"priority": 9})
        self.preview({"command": "false", "priority": "9"}, id=self.waiting, token=owner)


class ChoicesTest(DraftingCase):
    def test_it_offers_what_the_user_may_choose(self):
        store = self.folder / "images"
        for name in "debian", "both", ".hidden", "two words":
            (store / name).mkdir(parents=True)
        for name in "r-4.sif", "both.sif":
            (store / name).touch()
        (store / "broken").symlink_to("gone")
        self.serve(f"{SITE}server: {{images: {{east: {store}, west: {self.folder}/away}}}}\n")
        choices = self.api("choices")
        self.assertEqual([(queue["name"], queue.get("is_default"), queue.get("priority_cap"))
                          for queue in choices["queues"]],
                         [("main", True, 5), ("short", None, None)])
        self.assertEqual(choices["templates"], [
            {"name": "plain", "is_default": True},
            {"name": "tight", "least_priority": 1, "most_priority": 3, "default_priority": 2,
             "queues": ["main"], "locations": ["east"]}])
        self.assertEqual(choices["locations"], ["east", "west"])
        self.assertIn("fat", choices["features"])
        self.assertEqual(choices["images"],
                         {"east": ["both", "both.sif", "debian", "r-4"], "west": []})

        def warnings(image, location):
            return self.preview(job_with({"image": image}, location=location))["warnings"]
        self.assertEqual(warnings("r-4", "east") + warnings("r-5", "west"), [])
        self.assertIn('no image "r-5"', warnings("r-5", "east")[0])


class PreviewTest(DraftingCase):
    def forecast_start(self, number):
        def start():
            jobs = self.api("queue", id=number)["jobs"]
            return jobs and jobs[0].get("forecast", {}).get("start_ms")
        return self.until(start, "it has a forecast")

    def test_it_tells_what_then_happens(self):
        self.serve("nodes:\n  box: {count: 2, cores: 4, memory: 4G}\n")
        whole = {"command": "sleep 600", "cores": "4", "limit": "1h", "on_nodes": "box1"}
        at_once = self.preview(whole)
        self.assertEqual((at_once["start_ms"], at_once["end_ms"]),
                         (at_once["now_ms"], at_once["now_ms"] + HOUR_MS))
        self.assertNotIn("held_by", at_once)
        self.assertEqual(self.call("events", after=0, kinds=["submitted"])["events"], [])
        self.assertEqual(self.submit(**whole), 1)
        free_ms = self.reaches(1, "running")["start_ms"] + HOUR_MS

        behind = self.preview(whole)
        self.assertEqual((behind["start_ms"], behind["cause"]), (free_ms, "resources"))
        self.assertIn("cores", behind["held_by"])
        second, third = self.submit(**whole), self.submit(**whole)
        self.assertEqual(self.forecast_start(second), free_ms)
        self.assertEqual(self.preview(whole)["start_ms"], free_ms + 2 * HOUR_MS)
        self.assertEqual(self.preview({**whole, "priority": "1"})["start_ms"], free_ms)
        self.assertEqual(self.preview({"command": "true", "after": third})["start_ms"],
                         free_ms + 2 * HOUR_MS)

        # A job that is modified keeps its place.
        shorter = self.preview({**whole, "limit": "30m"}, id=second)
        self.assertEqual((shorter["start_ms"], shorter["end_ms"]),
                         (free_ms, free_ms + HOUR_MS // 2))
        self.assertEqual(self.job(second)["limit_ms"], HOUR_MS)
        self.assertIn("has begun", self.preview(whole, id=1, status=409)["message"])
        self.preview(whole, id=99, status=404)

        held = self.preview({**whole, "hold": "true"})
        self.assertEqual((held["cause"], held.get("start_ms")), ("hold", None))
        self.call("hold", id=second)
        self.assertEqual(self.preview(whole, id=second)["cause"], "hold")
        self.call("cancel", id=third)
        self.assertIn("never start", self.preview({**whole, "after": third})["warnings"][0])

        endless = self.preview({"command": "true", "sweep": "1-1000000", "limit": "1h"})
        self.assertEqual(endless["start_ms"], endless["now_ms"])
        self.assertNotIn("is_cut_short", endless)

    def test_tasks_are_replaced_until_the_job_begins(self):
        self.serve()
        number = self.submit("echo old", cores=2, hold=True)
        tasks = [{"command": "echo one"}, {"command": "echo two", "after": "1"}]
        self.api("modify", id=number, changes={"command": None, "cores": None, "tasks": tasks})
        self.assertEqual(self.job(number)["task_count"], 2)
        self.api("modify", id=number, changes={"tasks": None, "command": "sleep 600"})
        self.assertEqual(self.call("job", id=number)["submission"]["job"],
                         {"hold": True, "command": "sleep 600"})
        self.api("modify", id=number, changes={"command": None, "tasks": tasks + [
            {"command": "sleep 600", "after": "2", "stdout": "last.out"}]})
        self.call("release", id=number)
        self.until((self.folder / "last.out").exists, "the third task runs")
        refusal = self.api("modify", 409, id=number, changes={"tasks": tasks + tasks[:1]})
        self.assertIn("has begun", refusal["message"])
