"""Nodes that fail by themselves, and nodes that boot and are released."""
import json

from test_changing import PER_EVENT, ChangingCase, events, jobs


class Failures(ChangingCase):
    SITE = "nodes: {n: {count: 2, cores: 1}}\nsim: {seed: 1, failures: [{mtbf: 100, repair: 20}]}\n"
    WATCH = jobs("job: a, submit: 0, runtime: 2000, checkpoint_every: 0.001, on_nodes: n2")

    def spells(self, site, trace, *options):
        """When the job `a` ran, which is whenever its node was up."""
        return sorted((float(row["start"]), float(row["end"]))
                      for row in self.attempts(site, trace, *options) if row["job"] == "a")

    def test_they_depend_only_on_the_seed_and_the_name(self):
        spells = self.spells(self.SITE, self.WATCH)
        self.assertGreater(len(spells), 5)
        larger = self.SITE.replace("{n: {count: 2", "{m: {count: 3, cores: 2}, n: {count: 4")
        busier = self.WATCH + "  - {job: b, submit: 7, runtime: 50, on_nodes: n1}\n"
        self.assertEqual(self.spells(larger, busier, "-p", "conservative", *PER_EVENT), spells)
        self.assertNotEqual(self.spells(self.SITE, self.WATCH.replace("n2", "n1")), spells)
        other = self.spells(self.SITE, self.WATCH, "--seed", 2, "--set", "sim.seed=1")
        self.assertNotEqual(other, spells)
        self.assertEqual(self.spells(self.SITE.replace("seed: 1", "seed: 2"), self.WATCH), other)

    def test_they_begin_with_the_first_submission(self):
        later = self.spells(self.SITE, self.WATCH.replace("submit: 0", "submit: 5000"))
        self.assertEqual([(round(start - 5000, 3), round(end - 5000, 3)) for start, end in later],
                         self.spells(self.SITE, self.WATCH))

    def test_times_up_and_down_are_exponential_with_those_means(self):
        spells = self.spells(self.SITE, self.WATCH.replace("2000", "200000"))
        ups = [end - start for start, end in spells]
        downs = [after[0] - before[1] for before, after in zip(spells, spells[1:])]
        for lengths, mean in (ups, 100), (downs, 20):
            self.assertAlmostEqual(sum(lengths) / len(lengths) / mean, 1, delta=0.1)
            self.assertAlmostEqual(sum(length > mean for length in lengths) / len(lengths), 0.368,
                                   delta=0.05)

    def test_a_node_goes_by_the_first_entry_that_matches(self):
        site = self.SITE.replace("[{", "[{nodes: n2, mtbf: 100000d, repair: 1}, {")
        self.assertEqual(self.spells(site, self.WATCH), [(0, 2000)])
        self.assertGreater(len(self.spells(site, self.WATCH.replace("n2", "n1"))), 5)

    def test_up_does_not_mend_a_failed_node_and_a_repair_does_not_end_a_scripted_outage(self):
        spells = self.spells(self.SITE, self.WATCH)
        fails, repaired, fails_again = spells[0][1], *spells[1]
        midway = round((fails + repaired) / 2, 3)
        self.assertEqual(self.spells(self.SITE + events(f"at: {midway}, up: n2"), self.WATCH),
                         spells)
        until = round((repaired + fails_again) / 2, 3)
        site = self.SITE + events(f"at: {midway}, down: n2, duration: {until - midway:.3f}")
        self.assertEqual(self.spells(site, self.WATCH)[1], (until, fails_again))

    def test_a_job_that_they_never_let_finish_or_start_is_named(self):
        for count, repair in (4, "1"), (2000, "1"), (60, "1000d"):
            site = (f"nodes: {{n: {{count: {count}, cores: 1}}}}\n"
                    f"sim: {{failures: [{{mtbf: 1000d, repair: {repair}}}]}}\n")
            trace = f"job,submit,runtime,nodes\nslim,0,1,1\nwide,0,20000d,{count}\n"
            self.assertIn("nodes fail too often for job wide ever to finish",
                          self.refusal(site, trace))

    def test_the_seed_is_a_whole_number(self):
        for seed in "x", "-1", "1.5":
            self.assertIn("--seed takes a whole number",
                          self.refusal(self.SITE, self.WATCH, f"--seed={seed}"))


class Autoscaling(ChangingCase):
    SITE = "nodes: {n: {count: 1, max: 3, cores: 2, boot: 60, idle_timeout: 100, cost: 3600}}\n"
    COLUMNS = "job start end nodes"

    def test_a_job_boots_the_nodes_that_it_lacks(self):
        trace = "job,submit,runtime,nodes,cores\na,0,500,1,2\nb,10,50,1,1\nc,20,50,1,1\n"
        for options in (), PER_EVENT:
            self.expect(self.SITE, trace, ["a 0 500 n1*2", "b 70 120 n2*1", "c 70 120 n2*1"],
                        *options, columns=self.COLUMNS)
        self.expect(self.SITE, "job,submit,runtime,nodes\na,0,5,3\nb,0,5,4\n",
                    ["a 60 65 n1*1+n2*1+n3*1", "b - - -"], columns=self.COLUMNS)

    def test_a_node_is_used_again_until_its_idle_timeout(self):
        trace = "job,submit,runtime,nodes\na,0,40,2\nb,199,1,2\nc,301,10,2\n"
        self.expect(self.SITE, trace, ["a 60 100", "b 199 200", "c 361 371"],
                    columns="job start end")

    def test_a_boot_may_take_no_time(self):
        self.expect(self.SITE.replace("boot: 60", "boot: 0"), "job,submit,runtime,nodes\na,5,1,2\n",
                    ["a 5 6 n1*1+n2*1"], columns=self.COLUMNS)

    def test_a_node_that_is_down_is_not_booted(self):
        self.expect(self.SITE + events("at: 0, down: n2"), "job,submit,runtime,nodes\na,5,1,2\n",
                    ["a 65 66 n1*1+n3*1"], columns=self.COLUMNS)

    def test_a_move_does_not_disturb_a_boot(self):
        self.expect(self.SITE + events("at: 30, move: n2, to: extra"),
                    "job,submit,runtime,nodes\na,0,1,2\n", ["a 60 61 n1*1+n2*1"],
                    columns=self.COLUMNS)


class CostAndEnergy(ChangingCase):
    """A node costs 1 a second, and draws 0.001 kWh a second when idle and 0.003 when full."""
    RATES = "cost: 3600, idle_watts: 3600, busy_watts: 10800"

    def figures(self, site, trace):
        output = self.twinq("run", *self.inputs(site, trace), "--check", "--json").stdout
        nodes = json.loads(output)["nodes"]
        return round(nodes["cost"], 6), round(nodes["energy_kwh"], 6)

    def test_an_elastic_node_counts_from_its_boot_to_its_release_in_whole_steps(self):
        for step, cost in ("", 200), ("billing_step: 150, ", 300):
            site = ("nodes: {n: {count: 0, max: 2, cores: 2, boot: 60, idle_timeout: 100, "
                    f"{step}{self.RATES}}}}}\n")
            self.assertEqual(self.figures(site, "job,submit,runtime\na,0,40\n"), (cost, 0.24))

    def test_a_node_that_is_always_on_is_charged_while_down_and_draws_nothing(self):
        site = (f"nodes: {{n: {{count: 2, cores: 1, {self.RATES}}}}}\n"
                + events("at: 20, down: n2", "at: 900, up: n2"))
        self.assertEqual(self.figures(site, "job,submit,runtime\na,0,100\n"), (200, 0.32))
