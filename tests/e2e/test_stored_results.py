"""Each format of the result file opens. tests/stored has a file of each, and what the release that
wrote it said of its jobs."""
import gzip
import json

import h5py
from harness import STORED, TwinqCase, known_part


class StoredResults(TwinqCase):
    def test_every_format_opens(self):
        self.write("jobs.csv", "job,submit,runtime\n1,0,1\n")
        self.twinq("run", "jobs.csv", "--cores", 1, "-o", "new.h5")
        with h5py.File(self.folder / "new.h5") as run:
            latest = run.attrs["format_version"]
        for version in range(1, latest + 1):
            self.write("old.h5", gzip.decompress((STORED / f"result-{version}.h5.gz").read_bytes()))
            for line in (STORED / f"result-{version}.jsonl").read_text().splitlines():
                then = json.loads(line)
                done = self.twinq("explain", "old.h5", then["job"], "--json")
                self.assertEqual(known_part(json.loads(done.stdout), then), then)
                self.assertEqual(done.stderr, "")
            self.twinq("report", "old.h5", "-o", "old.html")
            self.assertIn("biology", (self.folder / "old.html").read_text())
