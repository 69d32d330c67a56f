"""Seeded random replays that must give the same attempts by two ways through the simulator."""
import os
import random

from test_changing import ChangingCase, events, jobs

SEEDS = range(int(os.environ.get("TWINQ_TEST_SEEDS", 12)))


def policy_options(dice):
    return ("-p", dice.choice(["fcfs", "easy", "conservative", "guaranteed"]),
            "--set", "sim.passes=" + dice.choice(["per-instant", "per-event"]))


def plain_job(dice, number):
    return (f"job: j{number}, submit: {dice.randrange(200)}, runtime: {dice.randrange(60)}, "
            f"cores: {dice.randint(1, 4)}, nodes: {dice.choice([1, 1, 1, 2, 3, 9])}, "
            f"priority: {dice.randrange(3)}" + dice.choice(["", ", limit: 30", ", limit: 90"]))


def any_job(dice, number):
    extras = ["sweep: 1-4", "checkpoint_every: 7", "exit_code: 1, failing_attempts: 1, retries: 1",
              "memory: 1G, memory_use: [[9, 2G]], retry_memory_factor: 2", "hold_until: 150",
              f"after: [j{dice.randrange(number)}]" if number else "keep: false"]
    if dice.random() < 0.15:
        return (f"job: j{number}, submit: {dice.randrange(200)}, tasks: [{{runtime: 20, sweep: 1-3"
                ", cores: 3}, {type: prepare, runtime: 3}, {type: release, runtime: 2}]")
    return ", ".join([plain_job(dice, number), *dice.sample(extras, dice.randrange(3))])


def any_event(dice):
    on_nodes = dice.choice(["down", "drain"]) + f": a{dice.randint(1, 2)}"
    on_jobs = dice.choice(["cancel", "hold", "release", "requeue"]) + f": j{dice.randrange(20)}"
    effect = dice.choice([on_nodes + f", duration: {dice.randint(1, 50)}", on_nodes, on_jobs])
    return f"at: {dice.randrange(300)}, {effect}"


class Twins(ChangingCase):
    NODES = ("nodes: {a: {count: 2, cores: 4, memory: 8G},\n"
             "        b: {count: 2, cores: 4, memory: 8G, %s}}\n")

    def rows(self, site, trace, options):
        return sorted(tuple(row.values()) for row in self.attempts(site, trace, *options))

    def test_plain_jobs_fare_the_same_where_something_could_happen_and_nothing_does(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                dice = random.Random(seed)
                site, options = self.NODES % "speed: 0.5", policy_options(dice)
                trace = jobs(*(plain_job(dice, number) for number in range(40)))
                self.assertEqual(self.rows(site + events("at: 9999d, down: a1"), trace, options),
                                 self.rows(site, trace, options))

    def test_a_move_that_no_job_cares_about_changes_nothing(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                dice = random.Random(seed)
                mode = dice.choice(["requeue", "suspend", "checkpoint, grace: 5", "graceful"])
                site = (self.NODES % "max: 4, boot: 9, idle_timeout: 20"
                        + f"policy: {{preemption: [{{mode: {mode}}}]}}\n"
                        + f"sim: {{seed: {seed}, launch_delay: {dice.choice([0, 2])}, "
                        "failures: [{mtbf: 400, repair: 20}]}\n")
                trace = jobs(*(any_job(dice, number) for number in range(20)))
                script, options = [any_event(dice) for _ in range(5)], policy_options(dice)
                times = dice.sample(range(300), 6)
                moves = [f"at: {at}, move: b1, to: g{at}" for at in times]
                idle = [f"at: {at}, up: b1" for at in times]
                self.assertEqual(self.rows(site + events(*script, *moves), trace, options),
                                 self.rows(site + events(*script, *idle), trace, options))
