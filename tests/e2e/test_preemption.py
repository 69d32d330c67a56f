"""Each rule of docs/preemption.md, in a small story whose schedule was worked out on paper."""
from attempts import BACKFILLS, Attempts, one_node

LOW_AND_HIGH = """job: low, runtime: 100%s
                  job: top, submit: 10, priority: 1, runtime: 20"""
POOLS = "pools: {a: {}, b: {}}\nqueues: {a: {pool: a}, b: {pool: b}}\n"


def ruled(cores, rules):
    return one_node(cores) + f"policy: {{preemption: [{rules}]}}\n"


class Modes(Attempts):
    def test_each_mode_under_every_policy(self):
        for rule, told in [
            ("mode: requeue", "low=0-10:preempted low=30-130 top=10-30"),
            ("mode: requeue, grace: 5", "low=0-15:preempted low=35-135 top=15-35"),
            ("mode: requeue, grace: 200", "low=0-100 top=100-120"),
            ("mode: requeue, min_run: 40", "low=0-40:preempted low=60-160 top=40-60"),
            ("mode: checkpoint, grace: 5", "low=0-15:preempted low=35-120 top=15-35"),
            ("mode: cancel", "low=0-10:preempted top=10-30"),
            ("mode: suspend", "low=0-120 top=10-30"),
            ("mode: graceful", "low=0-100 top=100-120"),
            ("mode: none", "low=0-100 top=100-120"),
        ]:
            for backfill in BACKFILLS:
                with self.subTest(rule, backfill=backfill):
                    self.assertEqual(
                        self.told(ruled(1, f"{{{rule}}}"), LOW_AND_HIGH % "", "-p", backfill), told)

    def test_jobs_that_may_not_be_preempted_or_rerun(self):
        site = ruled(1, "{mode: requeue}")
        self.assertEqual(self.told(site, LOW_AND_HIGH % ", preemptible: false"),
                         "low=0-100 top=100-120")
        self.assertEqual(self.told(site, LOW_AND_HIGH % ", rerunnable: false"),
                         "low=0-10:preempted top=10-30")

    def test_a_cap_on_preemptions(self):
        jobs = LOW_AND_HIGH % "" + "\njob: two, submit: 40, priority: 1, runtime: 1"
        self.assertEqual(self.told(ruled(1, "{mode: requeue, max_preemptions: 1}"), jobs),
                         "low=0-10:preempted low=30-130 top=10-30 two=130-131")

    def test_one_instance_or_the_whole_job(self):
        jobs = LOW_AND_HIGH % ", sweep: 1-2"
        self.assertEqual(self.told(ruled(2, "{mode: cancel}"), jobs),
                         "low[1]=0-100 low[2]=0-10:preempted top=10-30")
        self.assertEqual(self.told(ruled(2, "{mode: cancel, scope: job}"), jobs),
                         "low[1]=0-10:preempted low[2]=0-10:preempted top=10-30")

    def test_the_first_rule_that_matches_applies(self):
        site = ruled(2, "{of: {user: u1}, mode: none}, {by: {user: u3}, mode: cancel}")
        jobs = """job: a, user: u2, runtime: 50
                  job: b, user: u1, runtime: 50
                  job: c, user: u4, submit: 5, priority: 1, runtime: 1
                  job: d, user: u3, submit: 9, priority: 2, runtime: 1"""
        self.assertEqual(self.told(site, jobs), "a=0-9:preempted b=0-50 c=10-11 d=9-10")


class Victims(Attempts):
    def test_rank_goes_by_the_queue_and_never_by_age(self):
        site = one_node(1) + """queues: {low: {}, high: {priority: 1}}
policy: {priority: {age: 1000}, preemption: [{mode: cancel}]}"""
        jobs = """job: a, queue: low, priority: 9, runtime: 50
                  job: b, queue: low, submit: 1, priority: 9, runtime: 1
                  job: c, queue: high, submit: 2, runtime: 5"""
        self.assertEqual(self.told(site, jobs), "a=0-2:preempted b=7-8 c=2-7")

    def test_the_lowest_rank_goes_first_and_what_can_be_spared_is(self):
        jobs = """job: a, cores: 3, priority: 1, runtime: 50
                  job: b, runtime: 50
                  job: t, cores: 3, submit: 5, priority: 2, runtime: 1"""
        self.assertEqual(self.told(ruled(4, "{mode: cancel}"), jobs),
                         "a=0-5:preempted b=0-50 t=5-6")

    def test_takers_share_the_room_of_one_victim(self):
        jobs = """job: a, cores: 2, runtime: 50
                  job: b, cores: 2, runtime: 50
                  job: t, sweep: 1-2, submit: 5, priority: 1, runtime: 1"""
        self.assertEqual(self.told(ruled(4, "{mode: cancel, grace: 3}"), jobs),
                         "a=0-50 b=0-8:preempted t[1]=8-9 t[2]=8-9")

    def test_the_idle_part_is_kept_for_the_taker_through_the_grace(self):
        jobs = """job: a, runtime: 50
                  job: t, cores: 2, submit: 5, priority: 1, runtime: 10
                  job: z, submit: 6, runtime: 30"""
        self.assertEqual(self.told(ruled(2, "{mode: cancel, grace: 10}"), jobs),
                         "a=0-15:preempted t=15-25 z=25-55")

    def test_a_taker_delays_no_reservation_ahead_of_it(self):
        jobs = """job: fixed, priority: 9, runtime: 50
                  job: low, runtime: 50
                  job: wide, cores: 2, submit: 1, priority: 5, runtime: 1
                  job: t, submit: 10, priority: 3, runtime: %d"""
        for backfill in BACKFILLS[1:]:
            with self.subTest(backfill):
                site = ruled(2, "{mode: cancel}")
                self.assertEqual(self.told(site, jobs % 40, "-p", backfill),
                                 "fixed=0-50 low=0-10:preempted t=10-50 wide=50-51")
                self.assertEqual(self.told(site, jobs % 41, "-p", backfill),
                                 "fixed=0-50 low=0-50 t=51-92 wide=50-51")

    def test_a_wide_job_gets_a_promise_while_a_gpu_is_overdrawn(self):
        site = """{nodes: {n: {count: 2, cores: 4, gpus: 1}},
                   policy: {backfill: guaranteed, preemption: [{mode: cancel, grace: 5}]}}"""
        jobs = """job: a, nodes: 2, gpus: 1, runtime: 50
                  job: t, gpus: 1, submit: 1, priority: 1, runtime: 10
                  job: w, nodes: 2, submit: 2, runtime: 1"""
        self.assertEqual(self.told(site, jobs), "a=0-6:preempted t=6-16 w=6-7")

    def test_a_requeued_job_keeps_its_place(self):
        jobs = LOW_AND_HIGH % "" + "\njob: next, submit: 1, runtime: 1"
        self.assertEqual(self.told(ruled(1, "{mode: requeue}"), jobs),
                         "low=0-10:preempted low=30-130 next=130-131 top=10-30")

    def test_a_graceful_taker_has_whichever_instances_end_first(self):
        jobs = """job: a, runtime: 30, tasks: [{name: x}, {name: y, runtime: 20}, {name: z}]
                  job: t, submit: 1, priority: 1, runtime: 5"""
        self.assertEqual(self.told(ruled(2, "{mode: graceful}"), jobs),
                         "a.x=0-30 a.y=0-20 a.z=25-55 t=20-25")

    def test_a_graceful_victim_does_not_win_its_cores_back_by_age(self):
        site = one_node(2) + "policy: {priority: {age: 1000}, preemption: [{mode: graceful}]}"
        jobs = """job: a, sweep: 1-4, runtime: 100, keep: %s
                  job: t, cores: 2, submit: 50, priority: 1, runtime: 5"""
        for keeps in "true", "false":
            self.assertEqual(self.told(site, jobs % keeps),
                             "a[1]=0-100 a[2]=0-100 a[3]=105-205 a[4]=105-205 t=100-105")

    def test_nobody_is_taken_for_a_grace_that_outlasts_the_wait(self):
        site = """{nodes: {n: {count: 2, cores: 1}},
                   policy: {preemption: [{mode: cancel, grace: 60}]}}"""
        jobs = """job: x, priority: 9, runtime: 20, limit: %d
                  job: low, runtime: 500
                  job: t, submit: 10, priority: 5, runtime: 10"""
        self.assertEqual(self.told(site, jobs % 70), "low=0-500 t=20-30 x=0-20")
        self.assertEqual(self.told(site, jobs % 71), "low=0-70:preempted t=20-30 x=0-20")


class Suspension(Attempts):
    def test_its_cores_are_of_use_while_a_reservation_keeps_it_from_resuming(self):
        site = ruled(2, "{mode: suspend}")
        site += "reservations: [{name: m, start: 100, duration: 50, users: u1}]"
        jobs = """job: low, cores: 2, runtime: 90
                  job: top, cores: 2, submit: 10, priority: 5, runtime: 30
                  job: own, cores: 2, submit: 100, user: u1, runtime: 50"""
        self.assertEqual(self.told(site, jobs), "low=0-230 own=100-150 top=10-40")

    def test_a_filler_may_not_delay_the_resumption(self):
        jobs = """job: low, cores: 4, runtime: 100
                  job: top, cores: 2, submit: 10, priority: 1, runtime: 100
                  job: long, cores: 2, submit: 11, runtime: 200
                  job: short, cores: 2, submit: 12, runtime: 50"""
        for backfill in "easy", "conservative", "easy-per-queue":
            with self.subTest(backfill):
                self.assertEqual(self.told(ruled(4, "{mode: suspend}"), jobs, "-p", backfill),
                                 "long=200-400 low=0-200 short=12-62 top=10-110")

    def test_a_job_that_needs_what_it_keeps_does_not_stop_it_resuming(self):
        jobs = """job: low, memory: 10G, runtime: 100
                  job: top, submit: 10, priority: 1, runtime: 10
                  job: fat, memory: 10G, submit: 11, priority: 1, runtime: 5"""
        for backfill in BACKFILLS:
            with self.subTest(backfill):
                self.assertEqual(self.told(ruled(1, "{mode: suspend}"), jobs, "-p", backfill),
                                 "fat=110-115 low=0-110 top=10-20")

    def test_it_still_counts_towards_limits(self):
        site = one_node(3) + """policy: {preemption: [{mode: suspend}],
                                         limits: [{users: u1, max_core_time: 300}]}"""
        jobs = """job: low, user: u1, cores: 3, runtime: 100
                  job: top, submit: 10, priority: 1, runtime: 50
                  job: more, user: u1, submit: 11, runtime: 31"""
        self.assertEqual(self.told(site, jobs), "low=0-150 more=150-181 top=10-60")


class Pools(Attempts):
    def test_a_job_within_its_guarantee_goes_first_with_no_rule(self):
        jobs = """job: a1, queue: a, runtime: 50
                  job: a2, queue: a, runtime: 10
                  job: a3, queue: a, priority: 9, submit: 1, runtime: 10
                  job: b1, queue: b, submit: 2, runtime: 10"""
        for backfill in "fcfs", "easy", "conservative", "easy-per-queue":
            with self.subTest(backfill):
                self.assertEqual(self.told(one_node(2) + POOLS, jobs, "-p", backfill),
                                 "a1=0-50 a2=0-10 a3=20-30 b1=10-20")

    def test_a_job_that_comes_to_lack_a_licence_leaves_the_reservation_to_the_next(self):
        site = """{nodes: {n: {cores: 4, memory: 8G}, m: {cores: 64, memory: 1G}},
                   licences: {l: 1}, pools: {p: {}}, queues: {q: {pool: p}}}"""
        jobs = """job: a, runtime: 100, memory: 4G
                  job: b, submit: 1, runtime: 100, memory: 8G, licences: l
                  job: c, submit: 1, runtime: 100, memory: 8G
                  job: d, submit: 1, runtime: 1000, licences: l
                  job: e, submit: 1, runtime: 1000, memory: 2G"""
        self.assertIn("c=100-200", self.told(site, jobs))

    def test_no_rank_takes_a_pool_below_its_guarantee(self):
        jobs = """job: a1, queue: a, cores: 2, runtime: 50
                  job: b1, queue: b, submit: 2, priority: 9, runtime: 10"""
        self.assertEqual(self.told(ruled(2, "{mode: cancel}") + POOLS, jobs), "a1=0-50 b1=50-60")

    def test_a_guarantee_follows_the_nodes_that_are_up(self):
        site = POOLS + """nodes: {n: {count: 2, cores: 2}}
policy: {preemption: [{mode: cancel}]}
events: [{at: 0, drain: n2}]"""
        jobs = """job: a1, queue: a, sweep: 1-2, runtime: 50
                  job: b1, queue: b, submit: 2, runtime: 10"""
        self.assertEqual(self.told(site, jobs), "a1[1]=0-50 a1[2]=0-2:preempted b1=2-12")
