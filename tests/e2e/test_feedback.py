"""Feedback and ties drawn by lot, as the commands show them."""
import json

import h5py

from harness import TwinqCase

# Ann's first job waits for Bob's, so Cy's, which is a later row, is submitted before her second.
TRACE = """job,submit,runtime,cores,user
b,0,100,4,bob
a1,0,10,4,ann
a2,15,10,4,ann
c1,105,100,4,cy
c2,106,10,4,cy
"""
FEEDBACK = ["trace.csv", "--cores", 4, "--set", "sim.feedback=true", "--check"]


class Feedback(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("trace.csv", TRACE)

    def test_a_wait_counts_from_the_later_submission(self):
        row = self.schedule(*FEEDBACK)["a2"]
        self.assertEqual([row[key] for key in ["submit", "eligible", "start", "wait"]],
                         ["115", "115", "220", "105"])
        summary = json.loads(self.twinq("run", *FEEDBACK, "--json").stdout)
        self.assertEqual(summary["wait_s"]["mean"], (100 + 105 + 5 + 104) / 5)
        self.assertEqual(summary["fairness"]["starved"]["submit_s"], 115)
        self.assertEqual(summary["feedback"]["jobs_put_off"], 1)
        self.assertEqual(summary["feedback"]["put_off_s"]["max"], 100)

    def test_the_summary_says_what_it_did(self):
        text = self.twinq("run", *FEEDBACK).stdout
        self.assertIn("Feedback  1 job submitted later than in the trace, by 100 s", text)
        self.assertNotIn("Held", text)
        self.assertNotIn("Feedback", self.twinq("run", "trace.csv", "--cores", 4).stdout)
        self.write("trace.csv", "job,submit,runtime,cores\n1,0,5,4\n2,0,5,4\n3,6,5,4\n")
        self.assertIn("no job has a user", self.twinq("run", *FEEDBACK).stdout)

    def test_a_job_waits_only_once_it_is_submitted(self):
        done = self.twinq("run", *FEEDBACK, "--json", "--waiting-at", 50, "--waiting-at", 120)
        self.assertEqual([[(job["job"], job["user"], job["submit_s"], job["wait_s"])
                           for job in snapshot["jobs"]]
                          for snapshot in json.loads(done.stdout)["waiting"]],
                         [[("a1", "ann", 0, 50)], [("c2", "cy", 106, 14), ("a2", "ann", 115, 5)]])

    def test_a_result_file_keeps_both_times(self):
        self.twinq("run", *FEEDBACK, "-o", "run.h5")
        with h5py.File(self.folder / "run.h5") as result:
            rows = list(result["attempts/job_row"])
            self.assertEqual(result["attempts/submit_ms"][rows.index(2)], 115000)
            self.assertEqual(result["workload/jobs/submit_ms"][2], 15000)


class Ties(TwinqCase):
    def order(self, *settings):
        jobs = "".join(f"{job},0,10,1,{job % 2}\n" for job in range(20))
        self.write("trace.csv", "job,submit,runtime,cores,priority\n" + jobs)
        rows = self.schedule("trace.csv", "--cores", 1, "--check",
                             *(f"--set=policy.{setting}" for setting in settings))
        return sorted(map(int, rows), key=lambda job: float(rows[str(job)]["start"]))

    def test_a_seed_orders_only_jobs_of_equal_priority(self):
        for order in ["priority=rank", "priority={job: 1000, age: 1}"]:
            orders = [self.order(order), self.order(order, "tie_seed=0"),
                      self.order(order, "tie_seed=1")]
            self.assertEqual(orders[0], [*range(1, 20, 2), *range(0, 20, 2)])
            self.assertEqual(len(set(map(tuple, orders))), 3)
            for jobs in orders:
                self.assertEqual([job % 2 for job in jobs], [1] * 10 + [0] * 10)
