"""Each rule of a site, in a small story whose schedule was worked out on paper."""
from harness import TwinqCase

ONE_CORE = "nodes: {n: {cores: 1}}\n"
FOUR_CORES = "nodes: {n: {cores: 4}}\n"
BACKFILLS = "fcfs", "easy", "conservative", "guaranteed", "easy-per-queue"


class Story(TwinqCase):
    def play(self, site, columns, rows, *options):
        trace = self.write("t.csv", f"job,submit,runtime,{columns}\n" + "\n".join(rows.split()))
        return self.schedule(trace, "-c", self.write("s.yaml", site), "--check", *options)

    def column(self, name, *story):
        """Gives "a=0 b=10", in the order of the names; "-" for a job that never started."""
        return " ".join(f"{job}={row[name] if row['start'] else '-'}"
                        for job, row in sorted(self.play(*story).items()))

    def starts(self, *story):
        return self.column("start", *story)

    def nodes(self, *story):
        return self.column("nodes", *story)


class Queues(Story):
    def test_queues_keep_to_their_nodes_and_may_share_them(self):
        site = """{nodes: {n: {count: 3, cores: 1}},
                   queues: {low: {nodes: "n[1-2]"}, high: {nodes: "n[2-3]"}}}"""
        story = site, "queue", "a,0,10,high b,0,10,high c,0,20,high d,0,30,low"
        self.assertEqual(self.nodes(*story), "a=n2*1 b=n3*1 c=n2*1 d=n1*1")
        self.assertEqual(self.starts(*story), "a=0 b=0 c=10 d=0")

    def test_a_job_out_of_bounds_or_without_leave_is_rejected(self):
        site = FOUR_CORES + "queues: {q: {max_time: 1m, max_cores: 2, users: [u1]}}"
        self.assertEqual(self.starts(site, "limit,cores,user",
                                     "a,0,1,60,2,u1 b,0,1,61,1,u1 c,0,1,1,3,u1 d,0,1,1,1,u2"),
                         "a=0 b=- c=- d=-")

    def test_defaults_give_a_limit_cores_and_memory(self):
        site = """{nodes: {n: {cores: 8, memory: 8G}},
                   queues: {q: {default_time: 30, default_cores: 2, memory_per_core: 3G}}}"""
        story = site, "cores", "a,0,100, b,0,5,1"
        self.assertEqual(self.column("end", *story), "a=30 b=35")
        self.assertEqual(self.nodes(*story), "a=n1*2 b=n1*1")

    def test_a_route_ends_at_the_first_queue_that_takes_the_job(self):
        site = FOUR_CORES + """queues: {any: {route: [small, large]}, small: {max_cores: 1},
                                        large: {max_time: 1h}}"""
        rows = "a,0,1,2h,1 b,0,1,1,2 c,0,1,2h,2"
        self.assertEqual(self.column("queue", site, "limit,cores", rows), "a=small b=large c=-")

    def test_rank_goes_by_tier_then_queue_then_qos_then_the_jobs_own(self):
        site = ONE_CORE + """queues: {p: {}, q: {priority: 1}, t: {tier: 1, priority: -5}}
qos: {high: {priority: 1}}"""
        rows = "a,0,1,p,,0 b,0,1,p,,9 c,0,1,p,high,0 d,0,1,q,,-9 e,0,1,t,,-9"
        self.assertEqual(self.starts(site, "queue,qos,priority", rows), "a=4 b=3 c=2 d=1 e=0")

    def test_kept_nodes_take_only_jobs_that_need_them(self):
        site = """nodes: {std: {cores: 1, memory: 1G}, fat: {cores: 1, memory: 8G, kept: true},
                          gpu: {cores: 4, memory: 16G, gpus: 1, kept: true}}"""
        rows = "a,0,10,1G,0 b,0,10,1G,0 c,0,10,4G,0 d,0,10,4G,0 e,0,10,1G,1 f,0,10,9G,0"
        self.assertEqual(self.nodes(site, "memory,gpus", rows),
                         "a=std1*1 b=std1*1 c=fat1*1 d=fat1*1 e=gpu1*1 f=gpu1*1")

    def test_a_job_takes_what_it_prefers_and_never_waits_for_it(self):
        site = "nodes: {old: {cores: 1}, new: {cores: 1}}"
        for backfill in BACKFILLS:
            self.assertEqual(self.nodes(site, "prefer", "a,0,9,new b,0,9,new", "-p", backfill),
                             "a=new1*1 b=old1*1")


class Priority(Story):
    def order(self, priority, columns, rows):
        """Of the jobs that wait behind one that runs until 1000."""
        first = "_,0,1000" + "," * len(columns.split(","))
        site = FOUR_CORES + f"policy: {{priority: {priority}, limits: [{{max_jobs: 1}}]}}"
        rows = self.play(site, columns, f"{first} {rows}")
        return "".join(sorted(rows, key=lambda job: float(rows[job]["start"])))[1:]

    def test_age_overtakes_a_higher_priority_until_its_cap(self):
        rows = "a,100,1,0 b,500,1,3 c,900,1,9"  # 9, 5 + 3 and 1 + 9 points
        self.assertEqual(self.order("{age: 10, max_age: 1000, job: 1}", "priority", rows), "cab")
        self.assertEqual(self.order("{age: 7, max_age: 700, job: 1}", "priority", rows), "cba")

    def test_a_period_counts_waits_as_of_its_last_multiple(self):
        rows = "a,900,1,0 b,990,1,1"
        self.assertEqual(self.order("{form: raw, age: 1, job: 1}", "priority", rows), "ab")
        self.assertEqual(self.order("{form: raw, age: 1, job: 1, period: 15m}", "priority", rows),
                         "ba")

    def test_the_plain_orders_and_the_expansion_factor(self):
        rows = "a,1,1,900,4 b,2,1,1000,1 c,900,1,300,4 d,3,1,700,2"
        for priority, order in [("shortest", "cdab"), ("smallest-area", "bcda"), ("wfp", "dabc"),
                                ("{xfactor: 1}", "dabc"), ("{cores: 1}", "acdb")]:
            self.assertEqual(self.order(priority, "limit,cores", rows), order, priority)

    def test_a_job_that_is_passed_over_comes_to_the_front(self):
        site = FOUR_CORES + "policy: {priority: {form: raw, job: 1, bypass: %d}}"
        rows = "a,0,100,3,0 wide,1,10,4,0 b,2,10,1,0 c,3,10,1,0 late,50,10,4,1"
        self.assertIn("late=100 wide=110", self.starts(site % 0, "cores,priority", rows))
        self.assertIn("late=110 wide=100", self.starts(site % 1, "cores,priority", rows))

    def test_dominant_resource_fairness_gives_the_textbook_split(self):
        site = "{nodes: {n: {cores: 9, memory: 18G}}, policy: {fairshare: drf}}"
        rows = " ".join([f"a{i},0,10,1,4G,u1" for i in range(5)] +
                        [f"b{i},0,10,3,1G,u2" for i in range(5)])
        started = [job for job, row in self.play(site, "cores,memory,user", rows).items()
                   if row["start"] == "0"]
        self.assertEqual(sorted(started), ["a0", "a1", "a2", "b0", "b1"])

    def test_a_new_period_alone_can_start_a_job(self):
        site = FOUR_CORES + "policy: {backfill: fcfs, fairshare: {period: 60}}"
        self.assertEqual(self.starts(site, "cores,user", "a,0,500,3,u1 b,1,9,4,u1 c,2,9,1,u2"),
                         "a=0 b=500 c=60")


class Limits(Story):
    def limited(self, limit, columns, rows, *options):
        site = "nodes: {n: {count: 4, cores: 4, memory: 8G, gpus: 2}}\n"
        site += "accounts: {top: {}, left: {parent: top}, right: {parent: top}}\n"
        return self.starts(site + f"policy: {{limits: [{limit}]}}", columns, rows, *options)

    def test_each_measure_holds_one_user_and_no_other_under_every_policy(self):
        rows = "a,0,10,2,2,2G,1,u1 b,0,10,2,2,2G,1,u1 c,1,10,2,2,2G,1,u2"
        for limit in "jobs: 1", "nodes: 3", "cores: 7", "memory: 7G", "gpus: 3":
            for backfill in BACKFILLS:
                self.assertEqual(self.limited(f"{{per: user, max_{limit}}}",
                                              "nodes,cores,memory,gpus,user", rows, "-p", backfill),
                                 "a=0 b=10 c=1", (limit, backfill))

    def test_core_time_falls_as_jobs_run(self):
        self.assertEqual(self.limited("{max_core_time: 500}", "cores", "a,0,100,4 b,0,100,2"),
                         "a=0 b=25")

    def test_a_job_that_alone_is_over_a_hard_limit_is_rejected(self):
        limit = "{max_cores: {soft: 1, hard: 2}}"
        self.assertEqual(self.limited(limit, "cores", "a,0,1,3 b,0,1,2"), "a=- b=0")

    def test_a_listed_account_is_counted_with_those_below_it(self):
        rows = "a,0,10,left b,0,10,right c,0,10,other"
        for only, starts in ("accounts: top", "a=0 b=10 c=0"), ("", "a=0 b=0 c=0"):
            limit = f"{{per: account, max_jobs: 1, {only}}}"
            self.assertEqual(self.limited(limit, "account", rows), starts)

    def test_limits_on_waiting_jobs_keep_some_out_or_reject_them(self):
        rows = "a,0,10,16,u1 b,1,10,16,u1 c,2,10,16,u1 d,3,10,16,u2"
        self.assertEqual(self.limited("{per: user, max_submitted: 2}", "vnodes,user", rows),
                         "a=0 b=10 c=- d=20")
        self.assertEqual(self.limited("{per: user, max_waiting: 1}", "vnodes,user", rows,
                                      "--set", "policy.priority.age=1"), "a=0 b=10 c=30 d=20")
        self.assertEqual(self.limited("{max_waiting: 1}", "vnodes", "a,0,9,1 b,0,9,1 c,0,9,1"),
                         "a=0 b=0 c=0")

    def test_a_job_that_a_backfill_puts_over_a_limit_blocks_nobody(self):
        rows = "a,0,100,12,u3 wide,1,10,16,u1 b,2,50,1,u1 c,2,500,2,u2"
        self.assertEqual(self.limited("{per: user, max_jobs: 1}", "vnodes,user", rows),
                         "a=0 b=2 c=2 wide=502")

    def test_nor_does_one_that_was_booked_behind_the_first(self):
        rows = "a,0,100,8,u3,p first,1,100,12,u4,p wide,1,100,16,u1,q b,2,50,1,u1,p c,%d,500,2,u2,p"
        for backfill in "conservative", "guaranteed", "easy-per-queue":
            for submit in 2, 3:
                self.assertIn(f"b=2 c={submit} ", self.limited(
                    "{per: user, max_jobs: 1}", "vnodes,user,queue", rows % submit,
                    "-p", backfill, "--set", "queues={p: {}, q: {}}"))

    def test_a_job_over_a_soft_limit_delays_no_reservation(self):
        rows = "a,0,100,12,u1 wide,1,10,16,u2 long,1,200,1,u1 short,1,50,1,u1"
        for backfill in "easy", "conservative", "guaranteed", "easy-per-queue":
            self.assertEqual(self.limited("{per: user, max_jobs: {soft: 1}}", "vnodes,user", rows,
                                          "-p", backfill), "a=0 long=110 short=1 wide=100")


class Reservations(Story):
    TWO = "nodes: {n: {count: 2, cores: 1}}\n"

    def test_only_those_admitted_run_in_one_and_they_go_there_first(self):
        site = self.TWO + "reservations: [{name: r, start: 0, duration: 100, count: 1, users: u1}]"
        for backfill in BACKFILLS:
            story = site, "user", "a,0,10,u1 b,0,500,u2 c,0,10,u2", "-p", backfill
            self.assertEqual(self.nodes(*story), "a=n2*1 b=n1*1 c=n2*1")
            self.assertEqual(self.starts(*story), "a=0 b=0 c=100")

    def test_a_standing_one_leaves_only_the_gaps(self):
        site = ONE_CORE + "reservations: [{name: r, days: weekdays, start: '08:00', end: '18:00'}]"
        rows = "a,0,1,8h b,1,1,9h c,2,1,20h d,3,1,63h"  # time 0 is a Thursday
        for backfill in BACKFILLS:
            self.assertEqual(self.starts(site, "limit", rows, "-p", backfill),
                             "a=0 b=64800 c=151200 d=-")

    def test_a_prediction_does_not_get_a_job_past_one(self):
        site = ONE_CORE + """reservations: [{name: r, start: 50, duration: 50}]
policy: {predictor: trace}"""
        self.assertEqual(self.starts(site, "limit,predicted", "a,0,10,60,10"), "a=100")

    def test_jobs_with_one_prediction_and_two_limits_are_booked_apart(self):
        site = FOUR_CORES + """reservations: [{name: r, start: 200, duration: 50}]
policy: {predictor: trace, backfill: conservative}"""
        rows = "a,0,100,100,,3 b,1,50,50,50,2 c,1,50,150,50,2 d,2,120,120,,1"
        # c cannot run beside b at 100, as its limit reaches the reservation. So d has room.
        self.assertEqual(self.starts(site, "limit,predicted,cores", rows), "a=0 b=100 c=250 d=2")

    def test_last_available_takes_the_node_that_closes_soonest(self):
        site = """{nodes: {n: {count: 4, cores: 1}}, policy: {placement: last-available},
                   reservations: [{name: r, start: 90, duration: 9, nodes: n1},
                                  {name: s, start: 50, duration: 9, nodes: n2}]}"""
        self.assertEqual(self.nodes(site, "limit", "a,0,9,60 b,0,9,60 c,0,9,9"),
                         "a=n1*1 b=n4*1 c=n2*1")

    def test_a_plan_looks_past_an_unlimited_job_without_counting_the_days(self):
        site = """nodes: {n: {count: 2, cores: 1}, m: {cores: 1}}
reservations: [{name: r, days: daily, duration: 13h, nodes: n1},
               {name: s, days: daily, start: '12:00', duration: 13h, nodes: n2}]"""
        rows = "a,0,100,unlimited,1 b,1,10,10,2 c,2,10,10,1"
        for backfill in BACKFILLS:
            self.assertIn("b=3600", self.starts(site, "limit,nodes", rows, "-p", backfill))


class Backfill(Story):
    ROWS = "a,0,100,2 wide,1,10,4 b,1,90,1 c,1,80,2 d,1,70,1"

    def test_later_jobs_are_tried_in_the_order_and_to_the_depth_given(self):
        for keys, started in [("", "bd"), ("backfill_order: shortest", "bd"),
                              ("backfill_order: best-fit", "c"), ("backfill_depth: 2", "b"),
                              ("backfill_order: shortest, backfill_depth: 2", "c")]:
            for policy in "easy", "easy-per-queue", "conservative, reservation_depth: 1":
                site = FOUR_CORES + f"policy: {{backfill: {policy}, {keys}}}"
                rows = self.play(site, "cores", self.ROWS)
                self.assertEqual("".join(sorted(j for j in rows if rows[j]["start"] == "1")),
                                 started, site)

    def test_each_queue_can_have_a_reservation(self):
        site = """{nodes: {x: {cores: 2}, y: {cores: 2}},
                   queues: {p: {features: x}, q: {features: y}}}"""
        story = site, "cores,queue", "a,0,500,2,p b,0,100,1,q c,1,9,2,p d,2,9,2,q e,3,300,1,q"
        self.assertIn("d=303 e=3", self.starts(*story))
        self.assertIn("d=100 e=109", self.starts(*story, "-p", "easy-per-queue"))

    def test_easy_plus_plus_backfills_by_the_last_two_and_then_by_the_limit(self):
        rows = ("a,0,10,999,1,u1 b,0,30,999,1,u1 hold,40,100,100,2,u2 wide,41,10,10,4,u2 "
                "c,42,300,999,1,u1 d,43,200,200,1,u3")
        story = FOUR_CORES, "limit,cores,user", rows
        self.assertIn("c=150 d=150 hold=40 wide=140", self.starts(*story))
        # c is planned for 20 s. Once it outlives them, wide's reservation moves and d fits.
        self.assertIn("c=42 d=62 hold=40 wide=342", self.starts(*story, "-p", "easy++"))


class Placement(Story):
    def test_the_lowest_weight_goes_first(self):
        site = "{nodes: {a: {cores: 1, weight: 5}, b: {cores: 8}}, policy: {placement: weight}}"
        self.assertEqual(self.nodes(site, "cores", "j,0,1,1"), "j=b1*1")

    def test_gpu_pack_fills_split_devices_and_so_keeps_whole_ones_free(self):
        site = "nodes: {g: {count: 2, cores: 8, gpus: 2}}"
        story = site, "cores,gpus", "a,0,99,7,0 b,0,99,2,0.5 c,0,99,1,0.5 d,0,9,1,2"
        self.assertIn("d=99", self.starts(*story))
        self.assertIn("d=0", self.starts(*story, "--set", "policy.placement=gpu-pack"))
