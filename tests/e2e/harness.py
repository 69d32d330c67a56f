"""Runs the twinq program named by $TWINQ in a scratch folder."""
import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TWINQ = Path(os.environ.get("TWINQ", ROOT / "build/twinq")).resolve()
STORED = ROOT / "tests/stored"
SHARED = ROOT.parent / "shared"

needs_shared = unittest.skipUnless(SHARED.is_dir(), "needs the reference data in ../shared")


def known_part(now, then):
    """`now` less the keys that were added since `then` was written."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


class TwinqCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def twinq(self, *arguments, status=0, stdin=b""):
        """Checks the exit status, and returns the process with its output as text."""
        done = subprocess.run([TWINQ, *map(str, arguments)], input=stdin, capture_output=True,
                              cwd=self.folder, timeout=300)
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def schedule(self, *arguments, **options):
        """Replays, and returns the rows of --jobs by job."""
        output = self.twinq("run", *arguments, "--jobs", "-", **options).stdout
        return {row["job"]: row for row in csv.DictReader(output.splitlines(keepends=True))}
