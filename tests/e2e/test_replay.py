"""The simulator's rules of time, and --check over random mixed workloads."""
import itertools
import random

from harness import TwinqCase

SITE = """
nodes:
  std: {count: 5, cores: 8, memory: 32G, disk: 100G, features: [ib]}
  fat: {count: 1, cores: 16, memory: 256G}
  gpu: {count: 2, cores: 8, memory: 64G, gpus: 4, gpu_model: a100}
"""


def random_trace(rng, jobs):
    lines = ["job,submit,runtime,limit,priority,nodes,vnodes,cores,memory,gpus,disk,"
             "total_cores,total_gpus,features,exclusive"]
    for job in range(jobs):
        request = rng.choice([
            f",{rng.randint(1, 20)},{rng.choice([0.5, 1, 2])},{rng.randint(0, 6)}G,,,,",
            f"{rng.randint(1, 4)},,{rng.randint(1, 8)},{rng.randint(1, 40)}G,,10G,,",
            f",{rng.randint(1, 3)},1,4G,{rng.choice([0.25, 0.6, 1, 2])},,,",
            f"{rng.choice(['', 2, 3])},,,,,,{rng.randint(1, 40)},{rng.choice(['', 1, 5])}",
        ])
        limit = rng.choice(["", "unlimited", *range(1, 100, 7)])
        lines.append(f"{job},{rng.randint(0, 15 * jobs)},{rng.randint(0, 90)},{limit},"
                     f"{rng.choice([0, 0, 1])},{request},{rng.choice(['', '', 'ib|a100'])},"
                     f"{rng.random() < 0.1}")
    return "\n".join(lines)


class Replay(TwinqCase):
    def times(self, rows, *options):
        trace = self.write("t.csv", "job,submit,runtime,limit,vnodes\n" + "\n".join(rows.split()))
        schedule = self.schedule(trace, "--cores", 4, "--check", *options)
        return {job: f"{row['start']}-{row['end']} {row['outcome']}"
                for job, row in schedule.items()}

    def test_a_job_ends_at_its_limit_unless_overruns_are_allowed(self):
        rows = "exact,0,10,10,4 late,0,20,15,4 next,0,1,1,4"
        self.assertEqual(self.times(rows), {
            "exact": "0-10 completed", "late": "10-25 timeout", "next": "25-26 completed"})
        self.assertEqual(self.times(rows, "--set", "policy.overrun=allow"), {
            "exact": "0-10 completed", "late": "10-30 completed", "next": "30-31 completed"})

    def test_jobs_of_zero_length_all_run_at_one_instant(self):
        rows = " ".join(f"{job},5,0,,4" for job in range(1000))
        for passes in "per-instant", "per-event":
            times = self.times(rows, "--set", f"sim.passes={passes}")
            self.assertEqual(list(times.values()), ["5-5 completed"] * 1000)

    def test_per_event_passes_see_a_submission_before_an_end_at_the_same_instant(self):
        rows = "early,0,10,100,3 wide,1,10,10,4 small,10,50,50,1"
        self.assertEqual(self.times(rows)["wide"], "10-20 completed")
        self.assertEqual(self.times(rows, "--set", "sim.passes=per-event")["wide"],
                         "60-70 completed")

    def test_rejected_jobs_hold_up_nobody(self):
        times = self.times(" ".join(f"{job},0,5,5,5" for job in range(10)) + " fits,0,5,5,4")
        self.assertEqual(times.pop("fits"), "0-5 completed")
        self.assertEqual(list(times.values()), ["- rejected"] * 10)

    def test_a_schedule_that_runs_beyond_the_year_9999_is_refused(self):
        trace = self.write("t.csv", "job,submit,runtime\n" + "a,0,200000000000\n" * 2)
        self.assertIn("year 9999", self.twinq("run", trace, "--cores", 1, status=2).stderr)

    def test_random_workloads_pass_the_check_under_every_policy(self):
        site = self.write("site.yaml", SITE)
        for seed, (backfill, placement, overrun) in enumerate(itertools.product(
                ["fcfs", "easy", "conservative", "guaranteed"],
                ["best-fit", "first-fit", "spread"], ["kill", "allow"])):
            with self.subTest(seed=seed):
                trace = self.write("t.csv", random_trace(random.Random(seed), 300))
                rows = self.schedule(trace, "-c", site, "-p", backfill, "--check", "--set",
                                     f"policy={{placement: {placement}, overrun: {overrun}}}")
                self.assertEqual(len(rows), 300)
                self.assertTrue(any(row["start"] not in ("", row["submit"])
                                    for row in rows.values()))
