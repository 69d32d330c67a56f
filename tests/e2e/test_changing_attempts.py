"""What the simulator makes of a running job: exits, stops, checkpoints and launch delay."""
from test_changing import ONE, PER_EVENT, TWO, ChangingCase, events, jobs

LOSS = "job start end outcome lost"


def preemption(rule):
    return f"policy: {{preemption: [{{{rule}}}]}}\n"


class Exits(ChangingCase):
    def test_only_the_first_attempts_fail_and_a_node_failure_is_not_one_of_them(self):
        trace = jobs("job: a, submit: 0, runtime: 10, exit_code: 3, failing_attempts: 2, "
                     "retries: 2")
        self.expect(TWO + events("at: 5, down: n1"), trace,
                    ["a 0 5 node-failed 5", "a 5 15 failed 10", "a 15 25 failed 10",
                     "a 25 35 completed 0"], columns=LOSS)

    def test_each_instance_counts_its_own_failures(self):
        trace = jobs("job: a, submit: 0, sweep: 1-2, runtime: 10, exit_code: 1, "
                     "failing_attempts: 1, retries: 1")
        self.expect(TWO, trace, ["1 0 failed", "2 0 failed", "1 10 completed", "2 10 completed"],
                    columns="index start outcome")

    def test_a_timeout_is_retried_with_more_time(self):
        trace = jobs("job: a, submit: 0, runtime: 40, limit: 10, retries: 2, retry_time_factor: 2")
        self.expect(ONE, trace, ["a 0 10 timeout 10", "a 10 30 timeout 20", "a 30 70 completed 0"],
                    columns=LOSS)

    def test_each_task_runs_at_the_speed_of_its_own_nodes(self):
        site = "nodes: {f: {count: 1, cores: 1, speed: 2}, s: {count: 1, cores: 1, speed: 0.5}}\n"
        trace = jobs("job: a, submit: 0, tasks: [{name: x, runtime: 10, features: f}, "
                     "{name: y, runtime: 10, features: s}]")
        self.expect(site, trace, ["x 5 completed 5", "y 20 completed 20"],
                    columns="task end outcome limit")

    def test_a_task_is_reported_in_its_own_queue_on_a_site_with_no_rules(self):
        trace = jobs("job: a, submit: 0, queue: x, tasks: [{runtime: 1}, {runtime: 1, queue: y}]")
        self.expect(ONE, trace, ["0 x", "1 y"], columns="start queue")

    def test_a_task_in_a_queue_that_the_site_lacks_goes_by_unknown_queues(self):
        site = ONE + "queues: {batch: {default: true}}\n"
        trace = jobs("job: a, submit: 0, tasks: [{runtime: 1}, {runtime: 1, queue: bacth}]")
        self.assertIn('no queue "bacth"; did you mean "batch"?', self.refusal(site, trace))
        self.expect(site, trace, ["batch completed"] * 2, "--set", "sim.unknown_queues=default",
                    columns="queue outcome")
        self.expect(site, trace, ["rejected"], "--set", "sim.unknown_queues=reject",
                    columns="outcome")


class Filters(ChangingCase):
    def test_a_filter_reads_the_name_of_a_plain_row(self):
        self.write("f.lua", 'function submit(job) if job.name == "big" then '
                   'job.tasks[1].nodes = 2 end end')
        self.expect(TWO + "policy: {filter: f.lua}\n",
                    "job,submit,runtime,name\na,0,5,big\nb,0,5,small\nc,0,5,\n",
                    ["a 0 n1*1+n2*1", "b 5 n1*1", "c 5 n2*1"], columns="job start nodes")


class Dependencies(ChangingCase):
    def test_a_row_may_wait_for_one_that_has_ended_or_is_still_to_come(self):
        trace = ("job,submit,runtime,limit,cores,after\nearly,0,5,5,1,late\nok,0,10,10,1,\n"
                 "cut,0,99,10,1,\nhuge,0,1,1,9,\nmet,50,5,5,1,ok;failure:cut;end:huge\n"
                 "broken,50,5,5,1,cut\nunstarted,50,5,5,1,start:huge\nlate,70,5,5,1,start:ok\n")
        self.expect(TWO, trace,
                    ["ok 0 10 completed", "cut 0 10 timeout", "huge - - rejected",
                     "met 50 55 completed", "broken - - cancelled", "unstarted - - cancelled",
                     "late 70 75 completed", "early 75 80 completed"])

    def test_a_job_has_started_once_it_prepares_a_node_whenever_the_other_comes(self):
        trace = jobs("job: a, submit: 0, tasks: [{type: prepare, runtime: 10, exit_code: 1}, "
                     "{runtime: 5}]",
                     *(f"job: at{at}, submit: {at}, runtime: 1, after: ['start:a']"
                       for at in (0, 5, 20)))
        self.expect(TWO, trace, ["a 0 10 failed", "a - - cancelled", "at0 0 1 completed",
                                 "at5 5 6 completed", "at20 20 21 completed"])


class Stops(ChangingCase):
    TRACE = "job,submit,runtime,limit,priority\nlow,0,100,500,0\nhigh,30,10,10,5\n"

    def test_the_taker_starts_at_the_instant_at_which_its_victim_goes(self):
        for options in (), PER_EVENT:
            self.expect(ONE + preemption("mode: requeue"), self.TRACE,
                        ["low 0 30 preempted 30", "high 30 40 completed 0",
                         "low 40 140 completed 0"], *options, columns=LOSS)

    def test_a_victim_runs_through_its_grace_and_may_finish_in_it(self):
        self.expect(ONE + preemption("mode: requeue, grace: 69"), self.TRACE,
                    ["low 0 99 preempted", "high 99 109 completed", "low 109 209 completed"])
        self.expect(ONE + preemption("mode: requeue, grace: 70"), self.TRACE,
                    ["low 0 100 completed", "high 100 110 completed"])

    def test_checkpoint_keeps_the_work_of_the_grace_too(self):
        self.expect(ONE + preemption("mode: checkpoint, grace: 5"), self.TRACE,
                    ["low 0 35 preempted 0", "high 35 45 completed 0", "low 45 110 completed 0"],
                    columns=LOSS)

    def test_a_node_that_fails_in_the_grace_takes_the_checkpoint_with_it(self):
        site = ONE + preemption("mode: checkpoint, grace: 20") + events(
            "at: 40, down: n1, duration: 5")
        self.expect(site, self.TRACE, ["low 0 40 node-failed 40", "high 45 55 completed 0",
                                       "low 55 155 completed 0"], columns=LOSS)

    def test_a_job_that_ends_as_it_is_taken_has_finished(self):
        trace = self.TRACE.replace("high,30", "high,100")
        for mode in "requeue", "suspend":
            self.expect(ONE + preemption(f"mode: {mode}"), trace,
                        ["low 0 100 completed", "high 100 110 completed"], *PER_EVENT)

    def test_suspended_time_is_neither_work_nor_loss(self):
        site = ONE + preemption("mode: suspend")
        columns = "job end outcome suspended lost"
        self.expect(site, self.TRACE + "again,50,20,20,5\n",
                    ["low 130 completed 30 0", "high 40 completed 0 0", "again 70 completed 0 0"],
                    columns=columns)
        self.expect(site, self.TRACE.replace("100,500", "100,50"),
                    ["low 60 timeout 10 50", "high 40 completed 0 0"], columns=columns)
        self.expect(site + events("at: 34, cancel: low"), self.TRACE,
                    ["low 34 cancelled 4 30", "high 40 completed 0 0"], columns=columns)


class Checkpoints(ChangingCase):
    OUTAGES = events("at: 50, down: n1, duration: 10", "at: 80, down: n1, duration: 10")

    def test_only_the_work_since_the_last_one_is_lost(self):
        rows = ["a 0 50 node-failed 10", "a 60 80 node-failed 0", "a 90 130 completed 0"]
        self.expect(ONE + self.OUTAGES + "sim: {checkpoint_every: 20}\n",
                    "job,submit,runtime\na,0,100\n", rows, columns=LOSS)
        self.expect(ONE + self.OUTAGES + "sim: {checkpoint_every: 7}\n",
                    jobs("job: a, submit: 0, runtime: 100, checkpoint_every: 20"), rows,
                    columns=LOSS)

    def test_a_retry_goes_on_with_the_whole_limit_again(self):
        trace = jobs("job: a, submit: 0, runtime: 100, limit: 50, checkpoint_every: 20, retries: 2")
        self.expect(ONE, trace, ["a 0 50 timeout 10", "a 50 100 timeout 10",
                                 "a 100 120 completed 0"], columns=LOSS)

    def test_none_is_taken_as_a_job_exits_with_an_error(self):
        trace = jobs("job: a, submit: 0, runtime: 60, checkpoint_every: 20, exit_code: 1, "
                     "retries: 1")
        self.expect(ONE, trace, ["a 0 60 failed 20", "a 60 80 failed 20"], columns=LOSS)

    def test_progress_carries_over_to_a_node_of_another_speed(self):
        site = ("nodes: {f: {count: 1, cores: 1, speed: 2}, s: {count: 1, cores: 2, speed: 0.5}}\n"
                + events("at: 25, down: f1"))
        self.expect(site, jobs("job: a, submit: 0, runtime: 100, checkpoint_every: 10"),
                    ["a 0 25 node-failed 5", "a 25 145 completed 0"], columns=LOSS)

    def test_each_instance_has_its_own_progress(self):
        trace = jobs("job: a, submit: 0, sweep: 1-2, runtime: 100, checkpoint_every: 20")
        self.expect(ONE + events("at: 50, down: n1, duration: 10"), trace,
                    ["1 0 50", "1 60 120", "2 120 220"], columns="index start end")


class LaunchDelay(ChangingCase):
    SITE = ONE + "sim: {launch_delay: 10}\n"
    COLUMNS = "job start end outcome launch lost"

    def test_it_holds_the_nodes_and_does_not_count_against_the_limit(self):
        trace = "job,submit,runtime,limit\nfits,0,50,50\ncut,0,51,50\nnone,0,0,1\n"
        for policy in "fcfs", "easy", "conservative", "guaranteed":
            self.expect(self.SITE, trace,
                        ["fits 0 60 completed 10 0", "cut 60 120 timeout 10 50",
                         "none 120 130 completed 10 0"], "-p", policy, columns=self.COLUMNS)

    def test_every_attempt_is_launched_and_one_stopped_meanwhile_loses_no_work(self):
        self.expect(self.SITE + events("at: 4, requeue: a"), "job,submit,runtime\na,0,50\n",
                    ["a 0 4 preempted 4 0", "a 4 64 completed 10 0"], columns=self.COLUMNS)

    def test_a_suspension_holds_it_up(self):
        trace = "job,submit,runtime,priority\nlow,0,50,0\nhigh,4,5,5\n"
        self.expect(self.SITE + preemption("mode: suspend"), trace,
                    ["high 4 19 completed 10 0", "low 0 75 completed 10 0"], columns=self.COLUMNS)
