"""Memory use over time, against what an attempt holds."""
from test_changing import ChangingCase, events, jobs

SITE = "nodes: {n: {count: 2, cores: 4, memory: 16G}}\n"


def job(keys):
    return jobs(f"job: a, submit: 0, runtime: 100, {keys}")


class MemoryUse(ChangingCase):
    def end(self, keys, site=SITE):
        row, = self.attempts(site, job(keys))
        return f"{row['end']} {row['outcome']}"

    def test_use_up_to_the_request_is_fine_and_above_it_is_fatal_at_that_moment(self):
        self.assertEqual(self.end("memory: 2G, memory_use: [[0, 1G], [40, 2G]]"), "100 completed")
        self.assertEqual(self.end("memory: 2G, memory_use: [[0, 1G], [40, 2049M], [41, 1G]]"),
                         "40 out-of-memory")
        self.assertEqual(self.end("memory: 2G, memory_use: [[0, 3G]]"), "0 out-of-memory")

    def test_a_step_that_the_attempt_does_not_live_to_see_has_no_effect(self):
        self.assertEqual(self.end("memory: 2G, memory_use: [[0, 1G], [100, 9G]]"), "100 completed")
        self.assertEqual(self.end("memory: 2G, limit: 40, memory_use: [[0, 1G], [40, 9G]]"),
                         "40 timeout")

    def test_it_is_of_each_vnode_or_of_all_where_the_request_is_a_total(self):
        steps = "memory_use: [[0, 2G], [10, 3G], [20, 7G]]"
        self.assertEqual(self.end(f"vnodes: 3, memory: 2G, {steps}"), "10 out-of-memory")
        self.assertEqual(self.end(f"nodes: 2, total_memory: 6G, {steps}"), "20 out-of-memory")

    def test_an_exclusive_job_may_use_its_whole_node(self):
        keys = "exclusive: true, memory: 1G, memory_use: [[0, 8G], [10, 16G], [20, 17G]]"
        self.assertEqual(self.end(keys), "20 out-of-memory")
        self.assertEqual(self.end(keys + ", vnodes: 2"), "10 out-of-memory")

    def test_it_has_no_effect_where_memory_is_not_scheduled(self):
        self.assertEqual(self.end("memory: 1G, memory_use: [[0, 9G]]",
                                  "nodes: {n: {count: 1, cores: 1}}"), "100 completed")

    def test_the_request_is_kept_from_the_start(self):
        trace = jobs("job: a, submit: 0, runtime: 100, memory: 14G, features: node=n1, "
                     "memory_use: [[0, 1G], [90, 14G]]",
                     "job: b, submit: 1, runtime: 5, memory: 4G, features: node=n1")
        self.expect(SITE, trace, ["a 0 100 completed", "b 100 105 completed"])

    def test_retries_grow_until_one_fits_or_none_could(self):
        keys = "memory: 4G, retries: 5, retry_memory_factor: 2, memory_use: [[0, 1G], [30, %s]]"
        failures = ["a 0 30 out-of-memory", "a 30 60 out-of-memory"]
        self.expect(SITE, job(keys % "9G"), failures + ["a 60 160 completed"])
        self.expect(SITE, job(keys % "17G"),
                    failures + ["a 60 90 out-of-memory", "a - - cancelled"])

    def test_it_goes_by_the_attempt_s_own_run_time(self):
        keys = "memory: 2G, memory_use: [[0, 1G], [60, 3G]]"
        self.assertEqual(self.end(keys, SITE + "sim: {launch_delay: 7}"), "67 out-of-memory")
        self.expect(SITE + events("at: 50, down: n1"), job(keys + ", checkpoint_every: 10"),
                    ["a 0 50 node-failed", "a 50 100 completed"])
        trace = jobs(f"job: a, submit: 0, runtime: 100, nodes: 2, cores: 4, {keys}",
                     "job: high, submit: 10, runtime: 25, priority: 5")
        self.expect(SITE + "policy: {preemption: [{mode: suspend}]}", trace,
                    ["a 0 85 out-of-memory", "high 10 35 completed"])
