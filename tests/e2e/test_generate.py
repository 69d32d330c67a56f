"""twinq generate, and how its workloads replay."""
import collections
import csv
import gzip
import hashlib
import json
import statistics

from harness import ROOT, TwinqCase

EXAMPLE = ROOT / "examples/site.yaml"
SITES = {
    "one node": "{a: {cores: 16, memory: 64G}}",
    "one core": "{a: {cores: 1}}",
    "one-core nodes": "{a: {count: 128, cores: 1, memory: 2G}}",
    "no memory": "{a: {count: 40, cores: 24}}",
    "only GPU nodes": "{a: {count: 8, cores: 4, gpus: 8}, b: {cores: 64, memory: 1T, gpus: 1}}",
    "no GPUs": "{a: {count: 20, cores: 32, memory: 128G}, b: {count: 16, cores: 32, memory: 1T}}",
    "large": "{a: {count: 100000, cores: 64, memory: 256G}}",
}


class Generate(TwinqCase):
    def rows(self, *arguments):
        return list(csv.DictReader(self.twinq("generate", *arguments).stdout.splitlines()))

    def offered_load(self, *site):
        loads = json.loads(self.twinq("inspect", "jobs.csv", *site, "--json").stdout)
        return max(load or 0 for load in loads["offered_load"].values())

    def test_the_seed_decides_the_bytes(self):
        def output(seed):
            return self.twinq("generate", "-c", EXAMPLE, "--jobs", 300, "--seed", seed).stdout
        self.assertEqual(output(7), output(7))
        self.assertEqual(len({output(seed) for seed in (0, 1, 2, 2**32, 2**32 + 1)}), 5)

    def test_every_site_gets_its_load_and_rejects_nothing(self):
        for name, nodes in SITES.items():
            with self.subTest(name):
                site = ("--set", f"nodes={nodes}")
                self.twinq("generate", *site, "--jobs", 1000, "--load", "60%", "-o", "jobs.csv")
                self.assertAlmostEqual(self.offered_load(*site), 0.6, delta=0.005)
                summary = json.loads(self.twinq("run", "jobs.csv", *site, "--json").stdout)
                self.assertEqual(summary["outcomes"]["completed"], 1000)

    def test_a_pool_needs_no_site_file(self):
        self.twinq("generate", "--cores", 256, "--jobs", 500, "-o", "jobs.csv")
        self.assertAlmostEqual(self.offered_load(), 0.8, delta=0.005)

    def test_the_example_has_a_stable_queue_with_real_waiting(self):
        self.twinq("generate", "-c", EXAMPLE, "--duration", "42d", "-o", "jobs.csv")
        jobs = self.schedule("jobs.csv", "-c", EXAMPLE).values()
        waits = [float(job["start"]) - float(job["submit"]) for job in jobs]
        self.assertGreater(statistics.mean(waits), 600)
        self.assertGreater(sum(wait > 0 for wait in waits), len(waits) / 10)
        self.assertLess(max(waits), 6 * 86400)

    def test_users_differ_and_keep_their_accounts(self):
        rows = self.rows("-c", EXAMPLE, "--users", 30)
        self.assertEqual(len(rows), 10000)
        activity = sorted(collections.Counter(row["user"] for row in rows).values())
        self.assertEqual(len(activity), 30)
        self.assertGreater(activity[-1], 5 * activity[0])
        self.assertEqual(len({(row["user"], row["account"]) for row in rows}), 30)
        self.assertGreater(len({row["account"] for row in rows}), 1)

    def test_a_large_site_gets_a_week_by_default(self):
        rows = self.rows("--set", "nodes.a={count: 500, cores: 64}")
        self.assertGreater(len(rows), 10000)
        self.assertAlmostEqual(int(rows[-1]["submit"]) / 86400, 7, delta=0.1)

    def test_a_mix_gives_shares_of_the_jobs(self):
        for mix in ("gpu=25%, serial=75%", "gpu,serial=3,wide=0"):
            rows = self.rows("-c", EXAMPLE, "--jobs", 400, "--mix", mix)
            kinds = collections.Counter(row["kind"] for row in rows)
            self.assertEqual(kinds, {"gpu": 100, "serial": 300})

    def test_a_released_seed_gives_the_trace_that_it_did(self):
        output = self.twinq("generate", "-c", EXAMPLE, "--jobs", 300, "--seed", 7).stdout
        self.assertEqual(hashlib.sha256(output.encode()).hexdigest()[:16], "cbc49f5eb99ee2e5")

    def test_workflows_and_sweeps_go_through_a_pipe_and_complete(self):
        for site in (("-c", EXAMPLE), ("--cores", 256)):
            made = self.twinq("generate", *site, "--jobs", 200, "--workflows", "20%",
                              "--sweeps", 0.05).stdout.encode()
            table = self.twinq("run", "-", *site, "--check", "--jobs", "-", stdin=made).stdout
            rows = list(csv.DictReader(table.splitlines()))
            self.assertEqual({row["outcome"] for row in rows}, {"completed"})
            self.assertEqual(len({row["job"] for row in rows}), 200)
            self.assertEqual(len({row["job"] for row in rows if row["task"] == "step2"}), 40)

    def test_inspect_finds_the_load_of_workflows_and_sweeps(self):
        self.twinq("generate", "-c", EXAMPLE, "--jobs", 500, "--workflows", 0.3, "--sweeps", 0.1,
                   "-o", "jobs.yaml")
        loads = json.loads(self.twinq("inspect", "jobs.yaml", "-c", EXAMPLE, "--json").stdout)
        self.assertAlmostEqual(loads["offered_load"]["gpus"], 0.8, delta=0.005)

    def test_urgent_jobs_fit_in_csv(self):
        rows = self.rows("--cores", 64, "--jobs", 400, "--urgent", "2.5%", "--urgent-queue", "now")
        urgent = [(row["queue"], row["priority"]) for row in rows if row["kind"] == "urgent"]
        self.assertEqual(urgent, [("now", "1000")] * 10)

    def test_it_warns_when_the_site_will_not_be_filled(self):
        self.assertNotIn("Warning", self.twinq("generate", "-c", EXAMPLE).stderr)
        self.assertIn("too short", self.twinq("generate", "-c", EXAMPLE, "--jobs", 50).stderr)
        uneven = ("--set", "nodes={a: {count: 2, cores: 4}, b: {cores: 64}}", "--mix", "wide")
        self.assertIn("short of work", self.twinq("generate", *uneven).stderr)

    def test_a_gz_name_compresses(self):
        plain = self.twinq("generate", "--cores", 8, "--jobs", 20).stdout
        self.twinq("generate", "--cores", 8, "--jobs", 20, "-o", "jobs.csv.gz")
        self.assertEqual(gzip.decompress((self.folder / "jobs.csv.gz").read_bytes()).decode(),
                         plain)

    def test_bad_usage_is_named_and_leaves_no_file(self):
        cases = {
            "": "-c SITE.yaml or --cores N",
            "site.yaml": "name the site with -c",
            "--cores 4 --set nodes.a.cores=4": "not both",
            "--cores 4 --jobs 5 --duration 1d": "not both",
            "--cores 0": "--cores takes",
            "--cores 4 --jobs 0": "--jobs takes",
            "--cores 4 --jobs 200000001": "200000000",
            "--cores 4 --duration soon": "--duration takes",
            "--cores 4000 --duration 99999999d": "at most 200,000,000",
            "--cores 4 --load 80": "0.8 or 80%",
            "--cores 4 --load 0,8": "0.8 or 80%",
            "--cores 4 --seed -1": "--seed takes",
            "--cores 4 --users 0": "--users takes",
            "--cores 4 --sweeps 10": "0.1 or 10%",
            "--cores 4 --sweeps 60% --urgent 0.5": "more than all the jobs",
            "--cores 4 --urgent-queue now": "needs urgent jobs",
            "--cores 4 --set queues.now={} --urgent 1 --urgent-queue nwo": 'the nearest is "now"',
            "--cores 4 --workflows 0.1": "YAML",
            "--cores 4 --model mm1": "site or mmc",
            "--cores 4 --runtime 5m": "needs --model mmc",
            "--cores 4 --users 3 --model mmc": "--users does not go with",
            "--cores 4 --model mmc --runtime 0": "a second or more",
            "--cores 4 --model mmc --runtime 100000d": "year 9999",
            "--cores 4 --model mmc --duration 99999999d": "at most 200,000,000",
            "--cores 4 --mix big=1": "high-cpu or serial",
            "--cores 4 --mix serial=-1": "must be a number",
            "--cores 4 --mix serial,serial": "twice",
            "--cores 4 --mix serial=0": "leaves no jobs",
            "--cores 4 --mix gpu": "need a node with GPUs",
            "--set nodes.a={cores:\t1,count:\t0}": "no nodes",
        }
        for options, cause in cases.items():
            with self.subTest(options):
                words = filter(None, options.split(" "))
                self.assertIn(cause, self.twinq("generate", *words, "-o", "x.csv", status=2).stderr)
                self.assertEqual(list(self.folder.iterdir()), [])
