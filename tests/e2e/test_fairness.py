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

    def test_a_parent_account_is_counted_with_those_below_it(self):
        """Biology has 1 share of 4 in the first 200 s, and the others have all that is left."""
        trace = TURNS.replace("u3,physics", "u3,science")
        site = """\
nodes: {std: {cores: 4}}
accounts: {all: {}, science: {parent: all, shares: 3}, physics: {parent: science},
           biology: {parent: all}, idle: {}, unused: {parent: idle}}
"""
        options = (*self.inputs(trace, site), "--by", "account", "-o", "run.h5")
        self.assertIn("With accounts below received due all 100% 100% science 75.0% 87.5% "
                      "idle 0.0% 0.0%", self.text(*options))
        summary = self.summary(*options)
        self.assertEqual(sum(group["received_share"] for group in summary["by"]["account"]), 1)
        shares = summary["fairness"]["shares"]
        self.assertEqual(shares["account"]["count"], 3)
        self.assertEqual([(one["name"], one["received_share"], one["due_share"])
                          for one in shares["parent_accounts"]],
                         [("all", 1, 1), ("science", 0.75, 0.875), ("idle", 0, 0)])
        science = shares["parent_accounts"][1]
        self.assertEqual(science["received_over_time"][::10], [1, 0, 1])
        self.assertEqual(science["due_over_time"][::10], [0.75, 0.75, 1])
        with h5py.File(self.folder / "run.h5") as run:
            totals, series = run["shares/parent_accounts"], run["shares/parent_accounts_over_time"]
            self.assertEqual(list(totals["name"].asstr()), ["all", "science", "idle"])
            for column, wanted in (("received_core_ms", 1200000), ("due_core_ms", 1400000)):
                self.assertEqual(totals[column][1], wanted)
                self.assertEqual(series[column][:][series["name_row"][:] == 1].sum(), wanted)

    def test_a_script_that_reads_no_fairshare_reports_none(self):
        for field, has_fairshare in (("wait", False), ("fairshare", True)):
            site = "policy: {priority: {lua: 'function priority(j) return j.%s end'}}" % field
            text = self.text(*self.inputs(TURNS, site), "--cores", 4)
            self.assertEqual(("fair-tree" in text, "Shares" in text), (has_fairshare,) * 2)

    def test_maui_goes_by_targets(self):
        trace = "job,submit,runtime,account\n1,0,600,a\n2,1,600,b\n3,601,9,a\n4,602,9,b\n"
        site = "accounts: {a: {target: 10}, b: {target: 90}}\npolicy: {priority: {fairshare: 9}}"
        rows = self.schedule(*self.inputs(trace, site), "--cores", 1, "-p", "maui")
        self.assertEqual((rows["4"]["start"], rows["3"]["start"]), ("1200", "1209"))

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
