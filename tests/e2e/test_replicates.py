"""--load and the other options that draw a replicate for run, inspect and convert."""
import csv
import json

from harness import ROOT, TwinqCase

SITE = ("-c", ROOT / "examples/site.yaml")


class Replicates(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", "job,submit,runtime,cores,memory,user\n" + "".join(
            f"{i},{i * 9000},{1000 + i * 7919 % 9000},{1 + i % 8},{1 + i % 5}G,u{i * i % 31}\n"
            for i in range(400)))

    def summary(self, *arguments):
        return json.loads(self.twinq(*arguments, "--json").stdout)

    def test_inspect_shows_the_load_that_was_asked_for(self):
        defaults = ("--set", "nodes.a={count: 2, cores: 16, memory: 64G}",
                    "--set", "queues.q={default_memory: 60G}")
        self.write("bare.csv", "job,submit,runtime\n" + "".join(
            f"{i},{i * 9000},{1000 + i * 7919 % 9000}\n" for i in range(400)))
        for trace in ("jobs.csv", "--cores", 16), ("jobs.csv", *defaults), ("bare.csv", *defaults):
            loads = self.summary("inspect", *trace, "--load", "90%")["offered_load"]
            self.assertAlmostEqual(max(load or 0 for load in loads.values()), 0.9, delta=0.018)

    def test_the_summary_says_how_the_trace_was_drawn(self):
        run = ("run", "jobs.csv", "--cores", 16)
        self.assertNotIn("Drawn", self.twinq(*run).stdout)
        self.assertIn("users resampled to a load of 0.5", self.twinq(*run, "--load", 0.5).stdout)
        self.assertIn("shaken by up to 90 s", self.twinq(*run, "--shake", 90, "--jobs", "-").stderr)
        drawn = self.summary(*run, "--draw", "weeks", "--replicate", 3)["trace"]["drawn"]
        self.assertEqual((drawn["method"], drawn["block"], drawn["replicate"]),
                         ("weeks", "week", 3))

    def test_convert_writes_the_replicate_that_run_replays(self):
        draw = ("--cores", 16, "--load", 0.8, "--replicate", 2, "--draw-seed", 5)
        self.twinq("convert", "jobs.csv", *draw, "-o", "drawn.csv")
        self.assertEqual(self.twinq("run", "drawn.csv", "--jobs", "-").stdout,
                         self.twinq("run", "jobs.csv", *draw, "--jobs", "-").stdout)

    def test_run_remakes_a_replicate_of_an_experiment(self):
        failing = ("--set", "nodes.a={count: 2, cores: 8, memory: 64G}",
                   "--set", "sim={seed: 9, failures: [{mtbf: 2d, repair: 4h}]}")
        for number, given in enumerate([("jobs.csv", *failing),
                                        ("jobs.csv", "--cores", 8, "--load", 0.8),
                                        ("generate:jobs=100", *failing)]):
            self.twinq("compare", given[0], "easy", "fcfs", *given[1:], "--replicates", 2,
                       "--seed", 4, "-j", 1, "-o", f"out{number}")
            table = (self.folder / f"out{number}/replicates.csv").read_text().splitlines()
            wanted, = (float(row["value"]) for row in csv.DictReader(table)
                       if (row["arm"], row["metric"], row["by"], row["replicate"])
                       == ("easy", "wait.mean", "", "2"))
            summary = self.summary("run", *given, "--replicate", 2, "--draw-seed", 4)
            self.assertGreater(wanted, 0)
            self.assertAlmostEqual(summary["wait_s"]["mean"], wanted, places=3)

    def test_a_recipe_stands_for_a_trace(self):
        recipe = ("generate:jobs=100,workflows=20%", *SITE)
        tables = [self.twinq("run", *recipe, "--replicate", number, "--jobs", "-").stdout
                  for number in (1, 2)]
        self.assertNotEqual(*tables)
        self.twinq("convert", *recipe, "--replicate", 2, "-o", "made.yaml")
        self.assertEqual(self.twinq("run", "made.yaml", *SITE, "--jobs", "-").stdout, tables[1])

    def test_bad_options_are_refused(self):
        for options, cause in [
            (("--load", 0.5), "needs the size of the machine"),
            (("--load", 0), "from 0.001 to 10"),
            (("--load", 10, "--cores", 1000000000), "200,000,000 rows"),
            (("--growth", "much"), "--growth takes"),
            (("--growth", "20%", "--draw", "shake"), "cannot change the load"),
            (("--growth", "20%", "--shake", "1m"), "--shake is for --draw shake"),
            (("--replicate", 0), "from 1 up"),
            (("--draw", "days"), "shake, users, weeks"),
        ]:
            self.assertIn(cause, self.twinq("convert", "jobs.csv", *options, status=2).stderr)
