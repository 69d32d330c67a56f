"""An experiment's results do not depend on how its work was divided."""
import os
import pty
import shutil
import subprocess
import time
import unittest

from harness import TWINQ, TwinqCase
from test_compare import busy_trace

STUDY = ["compare", "jobs.csv", "--cores", "8", "fcfs", "easy", "--replicates", "40"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]


class Shards(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", busy_trace(100))
        self.text = self.twinq(*STUDY, "-j", 1, "-o", "whole").stdout

    def files(self, name):
        root = self.folder / name
        return {str(path.relative_to(root)): path.read_bytes()
                for path in root.rglob("*") if path.is_file()}

    def launch(self, launcher, *arguments, **variables):
        return subprocess.run([*launcher, TWINQ, *STUDY, *arguments], cwd=self.folder, check=True,
                              env={**os.environ, **variables}, capture_output=True, text=True,
                              timeout=300).stdout

    def test_any_number_of_workers(self):
        self.assertEqual(self.twinq(*STUDY, "--output=three", "-j3").stdout, self.text)
        self.assertEqual(self.files("three"), self.files("whole"))

    def test_a_kill_and_a_resumption(self):
        longer = subprocess.Popen([TWINQ, *STUDY, "--replicates", "100000", "-o", "killed"],
                                  cwd=self.folder)
        while not any(part.stat().st_size for part in self.folder.glob("killed/.replays/*")):
            self.assertIsNone(longer.poll())
            time.sleep(0.005)
        longer.kill()
        longer.wait()
        self.assertEqual(self.twinq(*STUDY, "-o", "killed").stdout, self.text)
        self.assertEqual(self.files("killed")["summary.json"], self.files("whole")["summary.json"])

    def test_changed_inputs_are_not_resumed(self):
        self.write("jobs.csv", busy_trace(100, seed=2))
        self.assertEqual(self.twinq(*STUDY, "-o", "whole").stdout, self.twinq(*STUDY).stdout)

    def test_shards_and_job_arrays(self):
        first = self.twinq(*STUDY, "-o", "parts", "--shard", "1/2")
        self.assertEqual(first.stdout, "")
        self.assertIn("others are not", first.stderr)
        self.assertEqual(self.launch([], "-o", "parts", SLURM_ARRAY_TASK_ID="5",
                                     SLURM_ARRAY_TASK_MIN="5", SLURM_ARRAY_TASK_MAX="6"), self.text)
        self.assertEqual(self.files("parts"), self.files("whole"))

    @unittest.skipUnless(shutil.which("mpirun"), "needs mpirun")
    def test_mpirun(self):
        self.assertEqual(self.launch(MPIRUN, "-o", "ranks"), self.text)
        self.assertEqual(self.files("ranks")["report.html"], self.files("whole")["report.html"])
        self.assertEqual(self.launch(MPIRUN), self.text)

    def test_a_terminal_shows_the_time_left(self):
        terminal, other_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([TWINQ, *STUDY, "--replicates", "100000", "-j", "1"],
                              cwd=self.folder, stderr=other_end) as process:
            os.close(other_end)
            shown = b""
            while b"left" not in shown:
                shown += os.read(terminal, 1000)
            process.kill()
        self.assertIn(b"of 200,000 replays, about", shown)
