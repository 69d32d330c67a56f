"""The warnings of rules that cannot do what was meant."""
import json

from harness import TwinqCase

NODES = "nodes: {std: {count: 1, cores: 1}}\n"


class Warnings(TwinqCase):
    def warnings(self, rules="", column="name", value="x", options=(), nodes=NODES):
        """`value` may be a pair, with one for each of the two jobs."""
        first, second = value if isinstance(value, tuple) else (value, value)
        self.write("t.csv", f"job,submit,runtime,limit,{column}\n1,100,9,50,{first}\n"
                            f"2,100,9,50,{second}\n")
        self.write("site.yaml", nodes + rules)
        summary = json.loads(self.twinq("run", "t.csv", "-c", "site.yaml", "--json",
                                        *options).stdout)
        return {warning["code"]: warning["message"] for warning in summary["warnings"]}

    def expect(self, code, *arguments, **options):
        """Returns the message."""
        warnings = self.warnings(*arguments, **options)
        self.assertEqual(list(warnings), [code] if code else [])
        return warnings.get(code)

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
        self.expect(None, "accounts: {a: {}}")

    def test_the_slurm_preset_alone_asks_for_no_shares(self):
        self.expect(None, options=("-p", "slurm"))
        self.expect("shares-ignored", "accounts: {a: {shares: 2}}", options=("-p", "slurm"))
        self.expect("shares-ignored", options=("-p", "slurm", "--set", "policy.fairshare=drf"))

    def test_targets_and_windows_need_each_other(self):
        for owner in ("accounts", "users", "queues", "qos"):
            site = owner + ": {a: {target: 10}}\npolicy: {fairshare: %s}"
            self.expect("targets-ignored", site % "classic", "user", "u1")
            self.expect(None, site % "windows", "user", "u1")
        self.expect("targets-missing", "policy: {fairshare: windows}", "user", "u1")

    def test_priorities_need_an_order_that_uses_them(self):
        cases = (("queue", "queues: {a: {}, b: {priority: 9}}", True),
                 ("qos", "qos: {a: {priority: 9}}", True),
                 ("job", "", True),
                 ("user", "users: {a: {priority: 9}}", False),
                 ("user", "accounts: {a: {users: {u1: {priority: 9}}}}", False),
                 ("account", "accounts: {a: {priority: 9}}", False))
        for term, site, is_in_rank in cases:
            orders = {"rank": is_in_rank, "shortest": False, "{age: 1}": False,
                      "{%s: 1}" % term: True, "{lua: 'function priority() return 0 end'}": True}
            for order, is_used in orders.items():
                with self.subTest(site=site, order=order):
                    message = self.expect(None if is_used else "priorities-ignored",
                                          f"{site}\npolicy: {{priority: {order}}}",
                                          "priority", (5, 6 if term == "job" else 5))
                    self.assertTrue(is_used or f"weight to `{term}` under" in message)
        self.expect(None, "queues: {a: {priority: 9}, r: {route: a}}\npolicy: {priority: wfp}")

    def test_a_name_must_be_in_the_site_or_the_trace(self):
        for site in ("policy: {limits: [{account: %s, max_jobs: 1}]}",
                     "policy: {limits: [{except: {account: %s}, max_jobs: 1}]}",
                     "queues: {a: {}, b: {accounts: %s}}", "qos: {a: {accounts: %s}}",
                     "reservations: [{name: r, start: 0, end: 101, accounts: %s}]",
                     "users: {u1: {account: %s}}"):
            with self.subTest(site):
                self.assertIn('account "phsy" (the nearest is "phys")',
                              self.expect("names-unknown", site % "phsy", "account", "phys"))
                self.expect(None, site % "phys", "account", "phys")
                self.expect(None, site % "phys" + "\naccounts: {phys: {}}")
        for kind in ("user", "queue", "qos"):
            site = "policy: {limits: [{%s: '*', max_jobs: 1}]}" % kind
            self.assertIn('"*".', self.expect("names-unknown", site))
            self.expect(None, site, kind, "*")
        site = ("accounts: {x: {users: [a]}}\nusers: {b: {}}\n"
                "policy: {limits: [{users: [a, b, c, d, e, f, g, h, i, c], max_jobs: 1}]}")
        self.assertRegex(self.expect("names-unknown", site), r': user "c".*"g".* and 2 more\.$')

    def test_a_limit_per_credential_needs_jobs_that_have_one(self):
        defaults = {"account": "accounts: {a: {users: [u1]}}", "queue": "queues: {a: {}}",
                    "qos": "qos: {a: {default: true}}"}
        for kind, default in defaults.items():
            site = "policy: {limits: [{per: %s, max_jobs: 1}]}\n" % kind
            self.expect("credential-missing", site, "user", "u1")
            self.expect(None, site + default, "user", "u1")
            self.expect(None, site, kind, "a")

    def test_a_pool_has_only_cores_to_limit(self):
        pool = {"nodes": "", "options": ("--cores", 1)}
        cases = {"policy: {limits: [{max_nodes: 2, max_gpus: {soft: 1}}]}": "on nodes and GPUs",
                 "queues: {a: {max_memory: 1G}}": "on memory", "qos: {a: {max_gpus: 0}}": "on GPUs"}
        for site, words in cases.items():
            self.assertIn(words + " need", self.expect("pool-limits", site, **pool))
            self.expect(None, site)
        self.expect(None, "policy: {limits: [{max_cores: 2, max_jobs: 2}]}", **pool)

    def test_a_pool_does_not_deny_the_site_file(self):
        self.write("t.csv", "job,submit,runtime,gpus\n1,0,9,1\n")
        done = self.twinq("run", "t.csv", "-c", self.write("s.yaml", "policy:"), "--cores", 1,
                          "--jobs", "-")
        self.assertIn("ignored, as the machine is one pool of cores", done.stderr)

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
