"""Compares twinq with schedules that other programs computed. All of it reads ../shared."""
import gzip
import json
import subprocess

from harness import SHARED, TWINQ, TwinqCase, needs_shared

TRACES = SHARED / "schedules/traces"


@needs_shared
class Reference(TwinqCase):
    def run_check(self, *command):
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_every_start_of_the_reference_schedules(self):
        self.run_check(SHARED / "schedules/check", TWINQ,
                       "fcfs", "easy", "conservative", "guaranteed", "easy-per-event")

    def test_the_scenarios_of_a_pass(self):
        self.run_check(SHARED / "scenarios/check", TWINQ, *SHARED.glob("scenarios/pass-*"))

    def test_the_scenarios_of_fairness(self):
        self.run_check(SHARED / "scenarios/check", TWINQ, *SHARED.glob("scenarios/fair-*"))

    def test_the_scenarios_of_jobs(self):
        self.run_check(SHARED / "scenarios/check", TWINQ, *SHARED.glob("scenarios/jobs-*"))

    def test_the_published_easy_plus_plus_slowdown(self):
        """Gaussier, Glesser, Reis and Trystram, SC'15."""
        done = self.twinq("run", TRACES / "KTH-SP2-sc15.swf.gz", "-p", "easy++", "--json")
        self.assertAlmostEqual(json.loads(done.stdout)["bounded_slowdown"] / 63.5007, 1, delta=0.05)

    def test_the_published_easy_slowdowns(self):
        """Gaussier, Glesser, Reis and Trystram, SC'15."""
        for trace, options, published in [
            ("KTH-SP2-sc15", [], 92.5765397336),
            ("KTH-SP2-sc15", ["--exact-limits"], 71.7223851124),
            ("CTC-SP2", [], 49.5712902190),
            ("CTC-SP2", ["--exact-limits"], 37.1654014852),
        ]:
            with self.subTest(trace=trace, options=options):
                done = self.twinq("run", TRACES / f"{trace}.swf.gz", "--json",
                                  "--set", "sim.passes=per-event", *options)
                slowdown = json.loads(done.stdout)["bounded_slowdown"]
                self.assertAlmostEqual(slowdown, published, places=9)

    def test_every_archive_log_matches_the_textbook_program(self):
        flat = self.folder / "flat"
        subprocess.run(["cc", "-O2", "-o", flat, SHARED / "baseline/flat.c"], check=True)
        logs = sorted(SHARED.glob("data/swf/*.swf.gz"))
        self.assertTrue(logs)
        for log in logs:
            with self.subTest(log=log.name):
                text, options = gzip.decompress(log.read_bytes()), []
                if b"MaxProcs:" not in text and b"MaxNodes:" not in text:
                    text, options = b"; MaxProcs: 2176\n" + text, ["--cores", 2176]
                expected = subprocess.run([flat, "easy", self.write("log.swf", text), "--starts"],
                                          capture_output=True, text=True, check=True).stdout
                rows = self.schedule(log, "--check", *options)
                starts = {f"{job},{row['start']}" for job, row in rows.items() if row["start"]}
                self.assertEqual(len(starts ^ set(expected.split()[1:])), 0)
