"""Do the intervals mean what they say? These need the optimised program. Some read ../shared."""
import json
import math

from harness import SHARED, TwinqCase, needs_shared

KTH = SHARED / "data/swf/KTH-SP2-1996-2.1-cln.swf.gz"


def erlang_c_wait(servers, load, mean_runtime):
    offered = servers * load
    full = offered ** servers / math.factorial(servers) / (1 - load)
    some_free = sum(offered ** busy / math.factorial(busy) for busy in range(servers))
    return full / (full + some_free) * mean_runtime / (servers - offered)


class Intervals(TwinqCase):
    def compare(self, *arguments):
        return json.loads(self.twinq("compare", *arguments, "--json").stdout)

    @needs_shared
    def test_easy_is_better_than_fcfs(self):
        self.assertEqual(self.compare(KTH, "fcfs", "easy")["verdict"], "better")

    @needs_shared
    def test_a_random_tie_break_is_seldom_found_to_matter(self):
        self.twinq("convert", KTH, "--from", "100d", "--to", "130d", "-o", "month.swf")
        answers = [self.compare("month.swf", "policy.tie_seed=1", "policy.tie_seed=2",
                                "--replicates", 10, "--seed", seed) for seed in range(1, 101)]
        self.assertTrue(all(a["traces"][0]["arms"][1]["difference"]["mean"] for a in answers))
        self.assertGreaterEqual(sum(a["verdict"] == "inconclusive" for a in answers), 90)

    def test_intervals_cover_the_wait_of_erlang_c(self):
        wait = erlang_c_wait(4, 0.7, 3600)
        covered = 0
        for seed in range(1, 101):
            arm = self.compare("generate:model=mmc,jobs=5000,load=0.7", "--cores", 4, "fcfs",
                               "fcfs", "--metric", "wait.mean", "--warmup", "2d",
                               "--replicates", 10, "--seed", seed)["traces"][0]["arms"][0]
            covered += arm["low"] < wait < arm["high"]
        self.assertIn(covered, range(90, 100))
