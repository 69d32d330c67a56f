"""Each format of the store opens. tests/stored has a store of each, its site, and what the release
that wrote it replied."""
import gzip
import json
import os
import sqlite3
from contextlib import closing

from harness import STORED, known_part
from served import ServedCase

HELD, DEPENDENT = 4, 5


class StoredStores(ServedCase):
    def test_every_format_opens(self):
        self.serve()
        self.stop_server()
        with closing(sqlite3.connect(self.state / "store.db")) as store:
            latest, = store.execute("PRAGMA user_version").fetchone()
        self.assertGreaterEqual(latest, 1)
        for version in range(1, latest + 1):
            self.serve_stored(version)
            self.says_what_it_said(version)
            self.goes_on()

    def serve_stored(self, version):
        self.clear_away()
        self.state = self.folder / f"state-{version}"
        self.state.mkdir(0o700)
        self.environment["TWINQ_STATE"] = str(self.state)
        (self.state / "store.db").write_bytes(
            gzip.decompress((STORED / f"store-{version}.db.gz").read_bytes()))
        self.serve((STORED / f"store-{version}.yaml").read_text())

    def says_what_it_said(self, version):
        for line in (STORED / f"store-{version}.jsonl").read_text().splitlines():
            request, then = json.loads(line)
            now = self.call(**request)
            if "events" in then:
                del now["events"][len(then["events"]):]
            self.assertEqual(known_part(now, then), then)

    def goes_on(self):
        self.assertEqual(self.submit("true", hold=True, account="physics"), 7)
        # The stored jobs are root's.
        if os.geteuid() == 0:
            self.call("release", id=HELD)
            self.assertEqual(self.reaches(DEPENDENT)["outcome"], "completed")
        self.assertIn("The audit passes", self.command("twinq", "audit").stdout)
