"""Fairness results, and how every result follows a site's rules."""
import json
import re

import h5py

from harness import TwinqCase

# On 4 cores the jobs run in turn, and wait 0, 100 and 150 s. With 3 shares to 1, physics is due
# 75% of the first 100 s and of the last 150 s but for the end, when it is alone.
TURNS = """\
job,submit,runtime,cores,user,account
p1,0,100,4,u1,physics
b1,0,100,4,u2,biology
p2,50,200,4,u3,physics
"""
SHARES = """\
nodes: {std: {count: 1, cores: 4, memory: 16G, gpus: 1}}
accounts: {physics: {shares: 3}, biology: {shares: 1}}
"""
QUEUES = """\
nodes: {std: {count: 2, cores: 8, memory: 32G}}
queues:
  any: {default: true, route: [short, a-long-queue]}
  short: {max_time: 1h, max_cores: 4, default_time: 60, default_cores: 2, memory_per_core: 1G}
  a-long-queue: {default_memory: 30G}
qos: {normal: {default: true}, urgent: {users: u2}}
accounts: {physics: {users: [u1]}}
"""
ROUTED = """\
job,submit,runtime,cores,user,qos
small,0,100,,u1,
large,10,100,6,u2,urgent
refused,20,100,1,u1,urgent
"""


class Case(TwinqCase):
    def inputs(self, trace, site):
        return self.write("t.csv", trace), "-c", self.write("site.yaml", site)

    def summary(self, *arguments):
        return json.loads(self.twinq("run", *arguments, "--json").stdout)

    def text(self, *arguments, command="run"):
        """The output as one line."""
        output = self.twinq(command, *arguments).stdout
        self.assertLessEqual(max(map(len, output.splitlines())), 80)
        return re.sub(r"\s+", " ", output)


class Fairness(Case):
    def test_waits_are_spread_over_users(self):
        options = (self.write("t.csv", TURNS), "--cores", 4)
        fairness = self.summary(*options)["fairness"]
        self.assertEqual(fairness["starved"],
                         {"job": "p2", "user": "u3", "submit_s": 50, "wait_s": 150})
        waits = fairness["user_waits"]
        self.assertEqual((waits["users"], waits["worst_user"]), (3, "u3"))
        self.assertEqual([waits["mean_wait_s"][key] for key in ("median", "p95", "max")],
                         [100, 145, 150])
        self.assertAlmostEqual(waits["jain_index"], 250**2 / (3 * (100**2 + 150**2)))
        text = self.text(*options)
        self.assertIn("150 s (the worst, user u3); Jain's index 0.64", text)
        self.assertIn("Starved job p2 of user u3, submitted at 50, waited 150 s", text)
        self.assertNotIn("Shares", text)
        self.assertEqual(self.summary(*options, "--warmup", 1)["fairness"]["user_waits"]["users"],
                         1)

    def test_one_user_has_no_lines_on_fairness(self):
        trace = "job,submit,runtime,cores,user\n1,0,9,4,u1\n2,0,9,4,u1\n"
        self.assertNotRegex(self.text(*self.inputs(trace, SHARES)), "Users|Starved|Shares")

    def test_groups_show_received_beside_due(self):
        options = (*self.inputs(TURNS, SHARES), "--by", "account,user")
        shares = {group["name"]: (group["received_share"], group["due_share"])
                  for groups in self.summary(*options)["by"].values() for group in groups}
        self.assertEqual(shares, {"physics": (0.75, 0.875), "biology": (0.25, 0.125),
                                  "u1": (0.25, 56.25 / 400), "u2": (0.25, 0.125),
                                  "u3": (0.5, 293.75 / 400)})
        self.assertRegex(self.text(*options), r"received due physics 2 [\d. ]+ 75.0% 87.5% bio")
        self.assertIn("account biology gains most (25.0% received, 12.5% due), and physics loses "
                      "most (75.0%, 87.5%); the gap over all accounts is 12.5%",
                      self.text(*self.inputs(TURNS, SHARES)))

    def test_shares_are_given_over_time(self):
        shares = self.summary(*self.inputs(TURNS, SHARES), "-o", "run.h5")["fairness"]["shares"]
        self.assertEqual((shares["interval_s"], len(shares["billed_over_time"])), (15, 27))
        physics = shares["account"]["largest"][0]
        self.assertEqual(physics["received_over_time"][:8], [1] * 6 + [0.666666666666667, 0])
        self.assertEqual(physics["due_over_time"][12:15], [0.75, 0.916666666666667, 1])
        self.assertEqual(shares["account"]["gap_over_time"][::10], [0.25, 0.75, 0])
        with h5py.File(self.folder / "run.h5") as run:
            tables = run["shares"]
            self.assertEqual(list(tables["accounts/name"].asstr()), ["physics", "biology"])
            self.assertEqual(list(tables["accounts/due_core_ms"]), [1400000, 200000])
            self.assertEqual(tables["intervals/end_ms"][-1], 400000)
            self.assertEqual(tables["intervals/billed_core_ms"][0], 60000)
            series = tables["users_over_time"]
            for row, due in enumerate(tables["users/due_core_ms"]):
                self.assertEqual(series["due_core_ms"][:][series["name_row"][:] == row].sum(), due)

    def test_usage_is_billed_by_the_weights_of_fairshare(self):
        trace = "job,submit,runtime,gpus,account\n1,0,10,1,physics\n2,0,10,0,biology\n"
        site = SHARES + "policy: {fairshare: {algorithm: classic, billing: {cores: 1, gpus: 8}}}"
        shares = self.summary(*self.inputs(trace, site))["fairness"]["shares"]
        largest = shares["account"]["largest"]
        self.assertEqual([(one["received_share"], one["due_share"]) for one in largest],
                         [(0.9, 0.75), (0.1, 0.25)])

    def test_jobs_that_use_nothing_have_no_shares(self):
        trace = "job,submit,runtime,cores,user\n1,0,0,1,u1\n2,0,0,1,u2\n3,0,5,9,u3\n"
        options = (*self.inputs(trace, SHARES), "--by", "user", "-o", "run.h5")
        self.assertNotRegex(self.text(*options), "nan|inf|Shares")
        self.assertIsNone(self.summary(*options)["fairness"]["shares"]["user"]["gap"])


class Rules(Case):
    def test_the_jobs_csv_has_what_the_rules_gave(self):
        rows = self.schedule(*self.inputs(ROUTED, QUEUES))
        keys = ("queue", "account", "qos", "limit", "cores", "memory", "kind", "predicted")
        self.assertEqual([rows["small"][key] for key in keys],
                         ["short", "physics", "normal", "60", "2", "2048", "high-cpu", ""])
        self.assertEqual([rows["large"][key] for key in keys],
                         ["a-long-queue", "", "urgent", "100", "6", "30720", "high-memory", ""])

    def test_the_summary_has_what_the_rules_gave(self):
        trace = ROUTED.replace("refused,20,100,1,u1,urgent\n", "")
        summary = self.summary(*self.inputs(trace, QUEUES), "--by", "queue,qos,account,size")
        self.assertEqual({by: [group["name"] for group in groups]
                          for by, groups in summary["by"].items()},
                         {"queue": ["a-long-queue", "short"], "qos": ["normal", "urgent"],
                          "account": ["", "physics"], "size": ["2", "5-8"]})
        self.assertEqual((summary["missing_limit_share"], summary["core_hours"]), (0.5, 0.2))
        self.assertEqual(summary["work_cut_share"], 0.1)

    def test_a_refusal_is_not_blamed_on_the_machine(self):
        text = self.text(*self.inputs(ROUTED, QUEUES))
        self.assertRegex(text, r"Rejected 1 job \(.*could not run on this machine under its rules")

    def test_the_result_file_has_what_the_rules_gave(self):
        self.twinq("run", *self.inputs(ROUTED, QUEUES), "-o", "run.h5")
        with h5py.File(self.folder / "run.h5") as run:
            attempts = run["attempts"]
            self.assertEqual(list(attempts["job"].asstr())[1:], ["small", "large"])
            self.assertEqual(list(attempts["queue"].asstr())[1:], ["short", "a-long-queue"])
            self.assertEqual(list(attempts["limit_ms"])[1:], [60000, 100000])

    def test_inspect_counts_the_defaults_in(self):
        options = self.inputs(ROUTED.replace("refused,20,100,1,u1,urgent\n", ""), QUEUES)
        facts = json.loads(self.twinq("inspect", *options, "--json").stdout)
        self.assertEqual(facts["default_jobs"], {"limit": 1, "cores": 1, "memory": 2})
        self.assertEqual((facts["missing_limit_jobs"], facts["over_limit_jobs"]), (1, 1))
        self.assertEqual(facts["mean_demand"]["cores"], 80)
        text = self.text(*options, command="inspect")
        self.assertIn("a limit to 1 job, cores to 1 job, memory to 2 jobs", text)
        self.assertIn("Queues a-long-queue (50.0% of jobs), short", text)

    def test_inspect_describes_a_queue_that_run_would_refuse(self):
        options = self.inputs("job,submit,runtime,queue\n1,0,9,other\n", QUEUES)
        self.assertIn("Queues other", self.text(*options, command="inspect"))

    def test_the_policy_is_named_in_full(self):
        site = SHARES + """\
policy:
  priority: {fairshare: 1}
  fairshare: {algorithm: classic}
  predictor: recent-mean
  backfill_order: shortest
  backfill_depth: 7
  limits: [{max_jobs: 5}, {max_cores: 9}]
reservations: [{name: down, start: 390, duration: 5}]
"""
        options = self.inputs(TURNS, site)
        self.assertIn("Policy easy, backfill_order shortest, backfill_depth 7, weighted priority, "
                      "classic fairshare, recent-mean predictor, 2 limits, 1 reservation ",
                      self.text(*options))
        self.assertEqual(list(self.summary(*options)["policy"].values())[-7:],
                         ["weighted", "classic", "recent-mean", "shortest", 7, 2, 1])

    def test_a_predictor_is_scored(self):
        trace = "job,submit,runtime,limit,predicted\n1,0,100,500,40\n2,0,100,500,300\n"
        options = (self.write("t.csv", trace), "--cores", 1, "--set", "policy.predictor=trace")
        self.assertEqual(self.summary(*options)["predictions"],
                         {"jobs": 2, "outlived_share": 0.5, "mean_error_s": 70,
                          "mean_absolute_error_s": 130})
        self.assertIn("outlived by 50.0% of jobs, and off by 130 s", self.text(*options))
        self.assertEqual(self.schedule(*options)["1"]["predicted"], "40")

    def test_speed_cuts_no_work_but_a_limit_does(self):
        trace = "job,submit,runtime,limit\n1,0,100,150\n"
        for speed, cut, makespan in ((2, 0, 50), (0.5, 0.25, 150)):
            site = f"nodes: {{a: {{cores: 1, speed: {speed}}}}}"
            summary = self.summary(*self.inputs(trace, site))
            self.assertEqual((summary["work_cut_share"], summary["makespan_s"]), (cut, makespan))
            self.assertEqual(summary["use"]["cores"], 1)


class Warnings(Case):
    def warnings(self, rules="", column="name", value="x"):
        trace = f"job,submit,runtime,limit,{column}\n1,100,9,50,{value}\n2,100,9,50,{value}\n"
        site = "nodes: {std: {count: 1, cores: 1}}\n" + rules
        return {warning["code"]: warning["message"]
                for warning in self.summary(*self.inputs(trace, site))["warnings"]}

    def expect(self, code, *arguments):
        self.assertEqual(list(self.warnings(*arguments)), [code] if code else [])

    def test_predictions_need_both_the_column_and_the_predictor(self):
        self.expect("predictions-ignored", "", "predicted", 5)
        self.expect("predictions-missing", "policy: {predictor: trace}")
        self.expect(None, "policy: {predictor: trace}", "predicted", 5)

    def test_rules_by_user_need_users(self):
        for policy in ("limits: [{per: user, max_jobs: 1}]", "predictor: recent-mean",
                       "priority: {fairshare: 1}, fairshare: {algorithm: classic}"):
            self.expect("users-missing", f"policy: {{{policy}}}")
            self.expect(None, f"policy: {{{policy}}}", "user", "u1")

    def test_shares_need_a_weight(self):
        self.expect("shares-ignored", "accounts: {a: {shares: 2}}")
        self.expect("shares-ignored",
                    "policy: {priority: {age: 1}, fairshare: {algorithm: classic}}", "user", "u1")
        self.expect(None, "accounts: {a: {priority: 2}}")

    def test_a_preference_needs_a_node(self):
        self.expect("prefer-unmatched", "", "prefer", "fast")
        self.expect(None, "", "prefer", "fast|std")

    def test_a_reservation_must_meet_the_replay(self):
        """The last job starts at 109 with a limit of 50 s, on a Thursday."""
        cases = {"start: 0, end: 100": True, "start: 0, end: 101": False,
                 "start: 159, end: 200": True, "start: 158, end: 200": False,
                 "days: [fri], duration: 1h": True, "days: [thu], duration: 1h": False,
                 "days: [wed], duration: 25h": False}
        for times, is_missed in cases.items():
            with self.subTest(times):
                self.expect("reservation-missed" if is_missed else None,
                            f"reservations: [{{name: down, {times}}}]")
        dated = "reservations: [{name: down, start: 2026-03-02T08:00, duration: 8h}]\n"
        self.assertIn("sim.epoch", self.warnings(dated)["reservation-missed"])
        self.expect(None, dated + "sim: {epoch: 2026-03-02T08:00}")
