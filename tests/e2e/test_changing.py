"""Scripted events on nodes and jobs, and the end of a replay. Schedules are worked out by hand."""
import csv

from harness import TwinqCase

ONE = "nodes: {n: {count: 1, cores: 1}}\n"
TWO = "nodes: {n: {count: 2, cores: 1}}\n"
PER_EVENT = "--set", "sim.passes=per-event"


def events(*entries):
    return "events:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


def jobs(*entries):
    return "jobs:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


class ChangingCase(TwinqCase):
    maxDiff = None

    def inputs(self, site, trace):
        name = "trace.yaml" if trace.startswith("jobs:") else "trace.csv"
        return self.write(name, trace).name, "-c", self.write("site.yaml", site).name

    def attempts(self, site, trace, *options):
        output = self.twinq("run", *self.inputs(site, trace), "--check", "--jobs", "-", *options)
        return list(csv.DictReader(output.stdout.splitlines()))

    def expect(self, site, trace, lines, *options, columns="job start end outcome"):
        """Each line has those columns of one attempt, with - for an empty one."""
        told = [" ".join(row[column] or "-" for column in columns.split())
                for row in self.attempts(site, trace, *options)]
        self.assertCountEqual(told, lines)

    def refusal(self, site, trace, *options):
        return self.twinq("run", *self.inputs(site, trace), *options, status=2).stderr


class Outages(ChangingCase):
    JOB = "job,submit,runtime\na,0,100\n"

    def test_an_attempt_on_a_node_that_goes_down_starts_again_elsewhere(self):
        for options in (), PER_EVENT:
            self.expect(TWO + events("at: 30, down: n1"), self.JOB,
                        ["1 0 30 node-failed n1*1 30", "2 30 130 completed n2*1 0"], *options,
                        columns="attempt start end outcome nodes lost")

    def test_a_wide_job_fails_once_however_many_of_its_nodes_go(self):
        self.expect(TWO + events('at: 30, down: "n[1-2]", duration: 20'),
                    "job,submit,runtime,nodes\na,0,100,2\n",
                    ["a 0 30 node-failed", "a 50 150 completed"])

    def test_a_job_that_ends_as_its_node_goes_down_has_finished(self):
        trace = "job,submit,runtime,limit\na,0,100,500\nb,100,10,10\n"
        for options in (), PER_EVENT:
            self.expect(ONE + events("at: 100, down: n1, duration: 50"), trace,
                        ["a 0 100 completed", "b 150 160 completed"], *options)

    def test_a_node_is_down_while_any_event_keeps_it_so(self):
        for second in "at: 20, down: n1, duration: 40", "at: 40, down: n1, duration: 20":
            self.expect(ONE + events("at: 10, down: n1, duration: 30", second,
                                     "at: 25, down: n1, duration: 5"),
                        self.JOB, ["a 0 10 node-failed", "a 60 160 completed"])

    def test_up_ends_the_outages_so_far_and_no_later_one(self):
        site = ONE + events("at: 10, down: n1, duration: 40", "at: 15, drain: n1", "at: 20, up: n1",
                            "at: 30, down: n1, duration: 40")
        self.expect(site, self.JOB,
                    ["a 0 10 node-failed", "a 20 30 node-failed", "a 70 170 completed"])

    def test_a_drained_node_finishes_its_work_and_takes_no_more(self):
        self.expect(ONE + events("at: 10, drain: n1, duration: 200"), self.JOB + "b,20,5\n",
                    ["a 0 100 completed", "b 210 215 completed"])

    def test_a_node_that_comes_back_within_a_drain_is_still_drained(self):
        site = ONE + events("at: 10, drain: n1, duration: 70", "at: 20, down: n1, duration: 10")
        self.expect(site, self.JOB, ["a 0 20 node-failed", "a 80 180 completed"])

    def test_a_job_that_the_nodes_up_cannot_hold_blocks_nobody(self):
        site = TWO + events("at: 0, down: n2, duration: 500")
        trace = "job,submit,runtime,nodes\nwide,10,10,2\nslim,20,1000,1\n"
        for policy in "fcfs", "easy", "conservative", "guaranteed":
            self.expect(site, trace, ["slim 20 1020 completed", "wide 1020 1030 completed"],
                        "-p", policy)

    def test_a_job_that_may_not_rerun_has_failed_for_good(self):
        self.expect(TWO + events("at: 30, down: n1"),
                    jobs("job: a, submit: 0, runtime: 100, rerunnable: false, retries: 3"),
                    ["a 0 30 node-failed"])

    def test_a_date_is_put_on_the_clock_and_may_lie_before_it(self):
        site = ONE + "sim: {epoch: 2024-03-01T00:00:00Z}\n" + events(
            "at: 2024-02-01T00:00:00Z, down: n1, duration: 1d",
            "at: 2024-02-29T23:59:00Z, down: n1, duration: 70",
            "at: 2024-02-29T23:59:00Z, cancel: a",
            "at: 2024-03-01T00:01:00Z, down: n1, duration: 5")
        self.expect(site, self.JOB, ["a 10 60 node-failed", "a 65 165 completed"])


class Moves(ChangingCase):
    SITE = ("nodes: {b: {count: 2, cores: 1, features: [batch]},\n"
            "        c: {count: 1, cores: 1, features: [course]}}\n"
            "queues: {batch: {features: batch, default: true}, course: {features: course}}\n")
    COLUMNS = "job start end nodes queue"

    def test_a_lent_node_finishes_its_work_serves_its_new_group_and_returns(self):
        site = self.SITE + events("at: 10, move: b2, from: batch, to: course, duration: 90")
        trace = ("job,submit,runtime,queue\nb1,0,500,\nb2,0,30,\nc1,0,500,course\n"
                 "b3,5,10,\nc2,6,80,course\nc3,7,10,course\n")
        self.expect(site, trace,
                    ["b1 0 500 b1*1 batch", "b2 0 30 b2*1 batch", "c1 0 500 c1*1 course",
                     "c2 30 110 b2*1 course", "b3 110 120 b2*1 batch", "c3 500 510 c1*1 course"],
                    columns=self.COLUMNS)

    def test_a_waiting_job_that_could_then_never_run_is_rejected(self):
        site = self.SITE + events("at: 10, move: b2, from: batch, to: course")
        self.expect(site, "job,submit,runtime,nodes\nruns,0,50,2\nwaits,1,50,2\n",
                    ["runs 0 50 completed", "waits - - rejected"])

    def test_undoing_a_move_leaves_what_a_node_had_before_it(self):
        site = self.SITE + events('at: 10, move: "b2,c1", from: batch, to: course, duration: 10')
        trace = "job,submit,runtime,queue,nodes\nc,30,5,course,1\nb,30,5,batch,3\n"
        self.expect(site, trace, ["c 30 35 c1*1 course", "b - - - batch"], columns=self.COLUMNS)

    def test_a_move_keeps_outages_progress_and_dependencies(self):
        site = self.SITE + events("at: 25, down: b1", "at: 30, move: c1, from: course, to: spare",
                                  "at: 50, down: b2, duration: 10")
        trace = jobs("job: a, submit: 0, runtime: 100, checkpoint_every: 20",
                     "job: b, submit: 0, runtime: 5, after: [a]")
        self.expect(site, trace, ["a 1 0 25 b1*1", "a 2 25 50 b2*1", "a 3 60 120 b2*1",
                                  "b 1 120 125 b2*1"], columns="job attempt start end nodes")

    def test_a_run_time_that_stands_for_a_limit_lasts_on_a_slow_node_that_joins(self):
        site = ("nodes: {f: {count: 1, cores: 1, features: [x]},\n"
                "        s: {count: 1, cores: 1, speed: 0.5}}\n" + events("at: 5, move: s1, to: x"))
        self.expect(site, "job,submit,runtime,features\na,0,100,x\nb,0,10,x\n",
                    ["a 0 100 completed", "b 5 25 completed"])


class NamedNodes(ChangingCase):
    SITE = "nodes: {n: {count: 4, cores: 1}}\n"

    def test_a_row_and_a_task_keep_to_the_nodes_that_they_name(self):
        self.expect(self.SITE, "job,submit,runtime,features\na,0,5,node=n3\nb,0,5,node=n[3-4]\n"
                    "c,0,5,node=n3\n", ["a 0 n3*1", "b 0 n4*1", "c 5 n3*1"],
                    columns="job start nodes")
        trace = jobs("job: a, submit: 0, tasks: [{name: x, runtime: 9}, "
                     "{name: y, runtime: 9, on_nodes: n4}, "
                     "{name: z, runtime: 9, after: [y], on_nodes: n3}]")
        self.expect(self.SITE + events("at: 5, move: n3, to: extra"), trace,
                    ["x 0 n1*1", "y 0 n4*1", "z 9 n3*1"], columns="task start nodes")

    def test_a_node_that_the_site_lacks_is_refused(self):
        message = self.refusal(self.SITE, "job,submit,runtime,features\na,0,5,node=n[4-5]\n")
        self.assertIn('a job asks for the nodes "n[4-5]"', message)
        self.assertIn("n5", message)


class EventsOnJobs(ChangingCase):
    TRACE = "job,submit,runtime\na,0,100\nb,0,10\n"

    def test_cancel_ends_what_runs_and_what_waits(self):
        for options in (), PER_EVENT:
            self.expect(ONE + events("at: 30, cancel: a"), self.TRACE,
                        ["a 0 30 cancelled", "b 30 40 completed"], *options)
        self.expect(ONE + events("at: 30, cancel: b"), self.TRACE,
                    ["a 0 100 completed", "b - - cancelled"])

    def test_each_instance_that_waits_has_a_row(self):
        self.expect(ONE + events("at: 15, cancel: a"),
                    jobs("job: a, submit: 0, sweep: 1-4, runtime: 10"),
                    ["1 0 completed", "2 10 cancelled", "3 - cancelled", "4 - cancelled"],
                    columns="index start outcome")

    def test_it_applies_to_the_jobs_of_that_name_that_are_there(self):
        trace = jobs(*(f"job: a, submit: {submit}, runtime: 10" for submit in (0, 15, 20, 21)))
        self.expect(TWO + events("at: 20, cancel: a"), trace,
                    ["0 0 10 completed", "15 15 20 cancelled", "20 - - cancelled",
                     "21 21 31 completed"], columns="submit start end outcome")

    def test_a_hold_lasts_for_its_duration_or_until_a_release(self):
        for site in (events("at: 0, hold: a, duration: 50"),
                     events("at: 0, hold: a", "at: 50, release: a")):
            self.expect(ONE + site, self.TRACE, ["b 0 0 10", "a 50 50 150"],
                        columns="job eligible start end")

    def test_the_end_of_a_hold_leaves_another_in_force(self):
        self.expect(ONE + events("at: 0, hold: a, duration: 50", "at: 80, release: a"),
                    jobs("job: a, submit: 0, runtime: 5, hold: true"), ["a 80 85 completed"])

    def test_requeue_starts_it_over_at_its_own_place(self):
        self.expect(ONE + events("at: 30, requeue: a"), self.TRACE,
                    ["a 0 30 preempted", "a 30 130 completed", "b 130 140 completed"])

    def test_a_job_that_the_trace_lacks_is_refused(self):
        self.assertIn('name the job "c", which the trace does not have',
                      self.refusal(ONE + events("at: 30, cancel: c"), self.TRACE))


class WhenNothingMoreCanHappen(ChangingCase):
    HELD = jobs("job: a, submit: 0, runtime: 100", "job: held, submit: 0, runtime: 5, hold: true",
                "job: next, submit: 0, runtime: 5, after: [held]")
    ROWS = ["a 0 100 completed", "held - - cancelled", "next - - cancelled"]
    WEEKLY = "reservations: [{name: r, days: [sun], start: '03:00', duration: 1h}]\n"

    def test_jobs_that_wait_for_a_release_are_cancelled(self):
        self.expect(ONE, self.HELD, self.ROWS)
        rows = {row["job"]: row for row in self.attempts(ONE, self.HELD)}
        self.assertIn("nothing more could happen", rows["held"]["message"])

    def test_jobs_that_wait_for_a_node_are_cancelled(self):
        for extra in "", self.WEEKLY, "sim: {failures: [{nodes: n2, mtbf: 1h, repair: 1h}]}\n":
            self.expect(TWO + extra + events("at: 30, down: n1"),
                        "job,submit,runtime,features\na,0,100,node=n1\n",
                        ["a 0 30 node-failed", "a - - cancelled"])

    def test_failures_and_standing_reservations_do_not_keep_it_going(self):
        for extra in self.WEEKLY, "sim: {failures: [{nodes: n2, mtbf: 1h, repair: 1h}]}\n":
            self.expect(TWO + extra, self.HELD, self.ROWS)

    def test_a_long_wait_with_an_end_is_sat_out(self):
        site = (ONE + "policy: {priority: {age: 1, fairshare: 1}, fairshare: {period: 1h}}\n"
                "reservations: [{name: r, start: 0, duration: 100d}]\n"
                "sim: {launch_delay: 1}\n")
        self.expect(site, "job,submit,runtime,user\na,0,9,u1\nb,0,9,u2\n",
                    ["a 8640000 8640010 completed", "b 8640010 8640020 completed"])
        self.expect(ONE + self.WEEKLY, jobs("job: a, submit: 0, runtime: 5, hold_until: 700d"),
                    ["a 60480000 60480005 completed"])

    def test_waiting_at_names_a_node_that_is_down(self):
        inputs = self.inputs(ONE + events("at: 10, down: n1, duration: 50"),
                             "job,submit,runtime\nsolver,0,100\n")
        summary = self.twinq("run", *inputs).stdout
        asked = self.twinq("run", *inputs, "--waiting-at", 20).stdout
        self.assertTrue(asked.startswith(summary))
        self.assertRegex(asked[len(summary):], r"solver .*(down|nodes)")
