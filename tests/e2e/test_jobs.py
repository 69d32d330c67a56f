"""Each rule of docs/jobs.md, in a small story whose schedule was worked out on paper."""
from attempts import BACKFILLS, Attempts, one_node

TWO_NODES = "nodes: {n: {count: 2, cores: 2}}\n"
TWO_PLACES = "nodes: {e: {cores: 2, location: east}, w: {cores: 2, location: west}}\n"


class InTheQueue(Attempts):
    def test_a_sweep_goes_before_later_jobs_under_every_policy(self):
        jobs = """job: a, sweep: 1-3, runtime: 10
                  job: b, runtime: 5"""
        for backfill in BACKFILLS:
            with self.subTest(backfill):
                self.assertEqual(self.told(one_node(3), jobs, "-p", backfill),
                                 "a[1]=0-10 a[2]=0-10 a[3]=0-10 b=10-15")

    def test_a_task_that_does_not_fit_lets_a_later_one_be_backfilled(self):
        jobs = """job: a, runtime: 20
                  job: b, tasks: [{name: wide, cores: 2, runtime: 5}, {name: slim, runtime: 10}]"""
        self.assertEqual(self.told(one_node(2), jobs), "a=0-20 b.slim=0-10 b.wide=20-25")

    def test_a_cap_on_running_instances(self):
        self.assertEqual(self.told(one_node(4), 'job: a, sweep: "2-6:2%2", runtime: 10'),
                         "a[2]=0-10 a[4]=0-10 a[6]=10-20")

    def test_limits_count_instances_but_submissions_count_jobs(self):
        site = one_node(4) + "policy: {limits: [{max_jobs: 2, max_submitted: 1}]}"
        jobs = """job: a, sweep: 1-3, runtime: 10
                  job: b, submit: 1, runtime: 1
                  job: c, submit: 20, runtime: 1"""
        self.assertEqual(self.told(site, jobs),
                         "a[1]=0-10 a[2]=0-10 a[3]=10-20 b=rejected c=20-21")

    def test_one_task_that_could_never_run_rejects_the_job(self):
        self.assertEqual(self.told(one_node(2), "job: a, runtime: 1, tasks: [{}, {cores: 3}]"),
                         "a=rejected")


class Keeping(Attempts):
    JOBS = """job: a, sweep: 1-2, runtime: 10, keep: %s
              job: b, submit: 1, priority: 5, runtime: 5"""

    def test_a_job_keeps_unless_it_says_otherwise(self):
        self.assertEqual(self.told(one_node(1), self.JOBS % "true"), "a[1]=0-10 a[2]=10-20 b=20-25")
        self.assertEqual(self.told(one_node(1), self.JOBS % "false"),
                         "a[1]=0-10 a[2]=15-25 b=10-15")

    def test_a_promise_goes_before_keeping(self):
        self.assertEqual(self.told(one_node(1), self.JOBS % "true", "-p", "guaranteed"),
                         "a[1]=0-10 a[2]=10-20 b=20-25")
        jobs = """job: a, runtime: 10, tasks: [{name: x}, {name: y, after: x}]
                  job: b, submit: 1, runtime: 5"""
        self.assertEqual(self.told(one_node(1), jobs, "-p", "guaranteed"),
                         "a.x=0-10 a.y=15-25 b=10-15")

    def test_it_keeps_as_many_cores_as_it_gave_up_and_no_more(self):
        jobs = """job: o, runtime: 10
                  job: a, runtime: 10, tasks: [{name: x, cores: 2}, \\
                                               {name: y, after: x, sweep: 1-3}]
                  job: b, submit: 1, priority: 5, runtime: 5"""
        self.assertEqual(self.told(one_node(3), jobs),
                         "a.x=0-10 a.y[1]=10-20 a.y[2]=10-20 a.y[3]=15-25 b=10-15 o=0-10")


class Size(Attempts):
    def test_a_job_waits_for_its_minimum_and_then_grows_to_its_maximum(self):
        jobs = """job: o, cores: 2, runtime: 10
                  job: p, runtime: 15
                  job: a, min_cores: 2, max_cores: 3, sweep: 1-4, runtime: 20"""
        for backfill in BACKFILLS:
            with self.subTest(backfill):
                self.assertEqual(self.told(one_node(4), jobs, "-p", backfill),
                                 "a[1]=10-30 a[2]=10-30 a[3]=10-30 a[4]=30-50 o=0-10 p=0-15")

    def test_a_minimum_has_a_reservation(self):
        jobs = """job: o, runtime: 10
                  job: a, min_cores: 2, sweep: 1-2, runtime: 5
                  job: long, runtime: 11
                  job: short, runtime: 10"""
        self.assertEqual(self.told(one_node(2), jobs),
                         "a[1]=10-15 a[2]=10-15 long=15-26 o=0-10 short=0-10")

    def test_a_minimum_counts_against_limits_and_licences_as_a_whole(self):
        site = one_node(4) + "licences: {m: 2}"
        jobs = """job: o, runtime: 10, licences: m
                  job: a, min_cores: 2, sweep: 1-2, runtime: 5, licences: m
                  job: b, min_cores: 3, sweep: 1-3, runtime: 5, licences: m"""
        self.assertEqual(self.told(site, jobs), "a[1]=10-15 a[2]=10-15 b=rejected o=0-10")

    def test_a_minimum_starts_whole_over_a_soft_limit(self):
        site = one_node(2) + "policy: {limits: [{max_jobs: {soft: 1}}]}"
        self.assertEqual(self.told(site, "job: a, min_cores: 2, sweep: 1-2, runtime: 5"),
                         "a[1]=0-5 a[2]=0-5")

    def test_sizes_in_nodes(self):
        self.assertEqual(self.told(TWO_NODES, "job: a, max_nodes: 1, sweep: 1-3, runtime: 5",
                                   nodes=True), "a[1]=0-5@n1*1 a[2]=0-5@n1*1 a[3]=5-10@n1*1")
        self.assertEqual(self.told(TWO_NODES, "job: a, min_nodes: 2, sweep: 1-2, runtime: 5",
                                   nodes=True), "a[1]=0-5@n1*1 a[2]=0-5@n2*1")

    def test_a_job_that_gives_only_a_minimum_has_that_size(self):
        jobs = """job: a, min_cores: 4, max_cores: 8, runtime: 5
                  job: b, min_nodes: 2, runtime: 5
                  job: c, min_cores: 5, runtime: 5"""
        self.assertEqual(self.told(TWO_NODES, jobs, nodes=True),
                         "a=0-5@n1*2+n2*2 b=5-10@n1*1+n2*1 c=rejected")

    def test_exclusive_instances_of_a_minimum_have_nodes_of_their_own(self):
        jobs = """job: o, runtime: 5
                  job: a, min_cores: 2, sweep: 1-2, exclusive: true, runtime: 5
                  job: b, min_cores: 3, sweep: 1-3, exclusive: true, runtime: 5"""
        self.assertEqual(self.told(TWO_NODES, jobs), "a[1]=5-10 a[2]=5-10 b=rejected o=0-5")

    def test_sizes_that_cannot_be_had_are_rejected(self):
        jobs = """job: a, min_cores: 3, sweep: 1-3, runtime: 1
                  job: b, max_cores: 1, cores: 2, runtime: 1"""
        self.assertEqual(self.told(one_node(2), jobs), "a=rejected b=rejected")


class Dependencies(Attempts):
    def test_each_kind_between_jobs(self):
        jobs = """job: p, submit: 0, hold_until: 5, runtime: 10, exit_code: %d
                  job: q, runtime: 1, after: "start:p"
                  job: r, runtime: 1, after: "success:p"
                  job: s, runtime: 1, after: "failure:p"
                  job: t, runtime: 1, after: "end:p"
                  job: u, runtime: 1, after: r"""
        self.assertEqual(self.told(one_node(4), jobs % 0),
                         "p=5-15 q=5-6 r=15-16 s=cancelled t=15-16 u=16-17")
        self.assertEqual(self.told(one_node(4), jobs % 1),
                         "p=5-15:failed q=5-6 r=cancelled s=15-16 t=15-16 u=cancelled")

    def test_the_reason_is_given(self):
        jobs = """job: p, cores: 9, runtime: 1
                  job: q, submit: 5, runtime: 1, after: p"""
        self.assertEqual(self.rows(one_node(1), jobs)[1]["reason"],
                         "a dependency can no longer be met")

    def test_a_dependent_or_held_job_blocks_nobody(self):
        jobs = """job: p, runtime: 10
                  job: q, cores: 2, runtime: 1, after: p
                  job: h, cores: 2, runtime: 1, hold_until: 50
                  job: z, runtime: 30"""
        self.assertEqual(self.told(one_node(2), jobs, "-p", "fcfs"),
                         "h=50-51 p=0-10 q=30-31 z=0-30")

    def test_a_branch_that_is_not_taken_does_not_fail_the_job(self):
        jobs = """job: a, runtime: 1, tasks: [{name: x}, {name: y, after: "failure:x"}]
                  job: b, runtime: 1, after: a"""
        self.assertEqual(self.told(one_node(1), jobs), "a.x=0-1 a.y=cancelled b=1-2")


class Failures(Attempts):
    def test_the_rest_carries_on_unless_the_task_fails_the_job(self):
        jobs = "job: a, tasks: [{name: x, runtime: 5, exit_code: 1, fail_fast: %s}, \\\n" \
               "{name: y, runtime: 9, sweep: 1-2}]"
        self.assertEqual(self.told(one_node(2), jobs % "false"),
                         "a.x=0-5:failed a.y[1]=0-9 a.y[2]=5-14")
        self.assertEqual(self.told(one_node(2), jobs % "true"),
                         "a.x=0-5:failed a.y[1]=0-5:cancelled a.y[2]=cancelled")

    def test_each_loose_vnode_has_its_own_limit_and_retries(self):
        jobs = "job: a, vnodes: 2, together: false, runtime: 15, limit: 10, retries: 1, " \
               "retry_time_factor: 2"
        self.assertEqual(self.told(one_node(1), jobs),
                         "a[0]=0-10:timeout a[0]=10-25 a[1]=25-35:timeout a[1]=35-50")

    def test_a_retry_that_could_never_run_is_cancelled(self):
        jobs = "job: a, runtime: 9, memory: 10G, memory_use: [[2, 11G]], retries: 3, " \
               "retry_memory_factor: 2"
        self.assertEqual(self.told(one_node(1), jobs), "a=0-2:out-of-memory a=cancelled")

    def test_the_limit_of_a_job_runs_from_its_first_start(self):
        jobs = """job: o, runtime: 5
                  job: a, limit: 25, tasks: [{sweep: 1-4, runtime: 10}]"""
        self.assertEqual(self.told(one_node(1), jobs),
                         "a[1]=5-15 a[2]=15-25 a[3]=25-30:timeout a[4]=cancelled o=0-5")

    def test_the_limit_of_a_job_goes_before_a_default_of_its_queue(self):
        site = one_node(1) + "queues: {q: {default_time: 5}}"
        self.assertEqual(self.told(site, "job: a, limit: 25, tasks: [{runtime: 10}]"), "a=0-10")


class Roles(Attempts):
    PREPARE = "{name: p, type: prepare, runtime: 2}"
    RELEASE = "{name: r, type: release, runtime: 3}"

    def times(self, site, jobs):
        return " ".join(f"{row['task'] or row['job']}={row['start']}-{row['end']}"
                        for row in self.rows(site, jobs) if row["start"])

    def test_a_node_that_is_kept_is_prepared_and_released_once(self):
        work = "{name: w, sweep: 1-2, runtime: 10}"
        self.assertEqual(self.times(one_node(1), f"job: a, tasks: [{self.PREPARE}, {work}]"),
                         "p=0-2 w=2-12 w=12-22")
        jobs = f"""job: a, tasks: [{self.PREPARE}, {work}, {self.RELEASE}]
                   job: b, runtime: 1"""
        self.assertEqual(self.times(one_node(1), jobs), "p=0-2 r=22-25 w=2-12 w=12-22 b=25-26")

    def test_a_node_is_released_when_its_job_is_cancelled(self):
        site = one_node(1) + "events: [{at: 4, cancel: a}]"
        jobs = f"job: a, tasks: [{{name: w, runtime: 9}}, {self.RELEASE}]"
        self.assertEqual(self.times(site, jobs), "r=4-7 w=0-4")

    def test_the_limit_of_a_job_ends_its_preparation(self):
        jobs = "job: a, limit: 5, runtime: 9, tasks: [{name: p, type: prepare, limit: 20}, {}]"
        self.assertEqual(self.times(one_node(1), jobs), "p=0-5")

    def test_a_failed_preparation_fails_the_job(self):
        jobs = "job: a, runtime: 2, tasks: [{name: p, type: prepare, exit_code: 1}, {name: w}]"
        self.assertEqual([row["outcome"] for row in self.rows(one_node(1), jobs)],
                         ["failed", "cancelled"])

    def test_preparation_counts_against_a_reservation(self):
        site = one_node(1) + "reservations: [{name: m, start: 11, duration: 9}]"
        jobs = f"job: a, tasks: [{self.PREPARE}, {{name: w, runtime: 10}}]"
        self.assertEqual(self.times(site, jobs), "p=20-22 w=22-32")


class Places(Attempts):
    def test_a_job_that_lacks_a_licence_blocks_nobody(self):
        jobs = """job: a, runtime: 10, licences: {m: 2}
                  job: b, runtime: 10, licences: {m: 2}
                  job: c, runtime: 20, licences: m
                  job: d, runtime: 1, licences: {m: 4}
                  job: e, runtime: 1, licences: other"""
        self.assertEqual(self.told(one_node(4) + "licences: {m: 3}", jobs, "-p", "fcfs"),
                         "a=0-10 b=10-20 c=0-20 d=rejected e=rejected")

    def test_filters_on_nodes(self):
        site = "nodes: {s: {count: 2, cores: 2, memory: 4G}, b: {cores: 8, memory: 64G}}"
        jobs = """job: a, runtime: 1, min_node_memory: 8G
                  job: b, runtime: 1, on_nodes: s2
                  job: c, runtime: 1, cores: 4, max_node_cores: 2"""
        self.assertEqual(self.told(site, jobs, nodes=True), "a=0-1@b1*1 b=0-1@s2*1 c=rejected")

    def test_a_job_never_spans_two_locations(self):
        jobs = """job: a, runtime: 10
                  job: b, vnodes: 2, runtime: 5
                  job: c, vnodes: 3, runtime: 1
                  job: d, submit: 20, sweep: 1-3, runtime: 5
                  job: e, submit: 40, runtime: 1, location: west"""
        for backfill in BACKFILLS:
            with self.subTest(backfill):
                self.assertEqual(self.told(TWO_PLACES, jobs, "-p", backfill, nodes=True),
                                 "a=0-10@e1*1 b=0-5@w1*2 c=rejected d[1]=20-25@e1*1 "
                                 "d[2]=20-25@e1*1 d[3]=25-30@e1*1 e=40-41@w1*1")

    def test_a_job_stays_in_its_location_through_failures_and_moves(self):
        site = TWO_PLACES + "events: [{at: 5, down: e1, duration: 10}, {at: 6, move: w1, to: x}]"
        self.assertEqual(self.told(site, "job: a, runtime: 10", nodes=True),
                         "a=0-5:node-failed@e1*1 a=15-25@e1*1")

    def test_a_job_that_a_move_rejects_breaks_a_dependency_of_that_instant(self):
        site = """{nodes: {n: {cores: 1, features: x}},
                   events: [{at: 5, move: n1, from: x, to: y}, {at: 5, cancel: b}]}"""
        jobs = """job: a, runtime: 10
                  job: b, runtime: 1, features: x
                  job: c, submit: 5, runtime: 1, after: "failure:b" """
        self.assertEqual(self.told(site, jobs), "a=0-10 b=rejected c=10-11")

    def test_a_route_leads_to_the_location(self):
        site = TWO_PLACES + "queues: {any: {route: [qe, qw]}, qe: {features: e}, qw: {features: w}}"
        self.assertEqual(self.told(site, "job: a, runtime: 1, location: west", nodes=True),
                         "a=0-1@w1*1")


class Reports(Attempts):
    def summary(self, site, job, *options):
        return self.twinq("run", self.write("t.yaml", job), "-c", self.write("s.yaml", site),
                          *options).stdout

    def test_an_event_outside_the_replay_draws_a_warning(self):
        for at, warns in ("0", True), ("95", False), ("105", False), ("1d", True):
            site = one_node(1) + f"events: [{{at: {at}, drain: n1, duration: 10}}]"
            self.assertEqual("scripted event" in self.summary(site, "{submit: 100, runtime: 9}"),
                             warns, at)

    def test_a_task_at_its_own_cap_is_said_to_wait_for_that(self):
        for cap in "max_running: 1", "max_cores: 1":
            job = f"{{sweep: 1-2, runtime: 9, {cap}}}"
            self.assertIn("of the job itself", self.summary(one_node(2), job, "--waiting-at", 1))

    def test_a_preparation_with_no_limit_does_not_count_as_a_job_with_none(self):
        job = "{limit: 12h, tasks: [{type: prepare, runtime: 5}, {runtime: 10}]}"
        self.assertNotIn("have none", self.summary(one_node(1), job))
