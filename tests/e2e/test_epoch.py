"""`sim.epoch`: when it counts, and what a result file keeps of it."""
import json

import h5py

from harness import TwinqCase

DATED = "job,submit,runtime\nmon,2026-01-05 10:00,60\nthu,2026-01-08 10:00,60\n"
MONDAYS = 'reservations=[{name: r, days: mon, start: "09:00", end: "17:00"}]'


class Epoch(TwinqCase):
    def codes(self, *arguments):
        summary = json.loads(self.twinq("run", *arguments, "--json").stdout)
        return [warning["code"] for warning in summary["warnings"]]

    def test_a_trace_with_dates_keeps_its_own_clock(self):
        self.twinq("convert", self.write("dated.csv", DATED), "-o", "converted.csv")
        for trace in ("dated.csv", "converted.csv"):
            options = (trace, "--cores", 4, "--set", MONDAYS)
            given = (*options, "--set", "sim.epoch=2026-01-05")
            rows = self.schedule(*given)
            self.assertEqual((rows["mon"]["wait"], rows["thu"]["wait"]), ("25200", "0"))
            self.assertEqual(self.schedule(*given, "--arrival-factor", 0.5),
                             self.schedule(*options, "--arrival-factor", 0.5))
            self.assertEqual(list(self.schedule(*given, "--from", "2026-01-06")), ["thu"])
            self.assertIn("epoch-ignored", self.codes(*given))
            self.assertIn("2026-01-06T00:00:00Z",
                          self.twinq("run", *given, "--waiting-at", "2026-01-06").stdout)
            self.assertNotIn("epoch-ignored", self.codes(*options, "--set", "sim.epoch=0"))

    def test_from_and_to_go_by_it(self):
        trace = self.write("t.csv", "job,submit,runtime\n1,0,9\n2,86400,9\n3,172800,9\n")
        options = (trace, "--cores", 1, "--set", "sim.epoch=2026-01-05")
        self.assertEqual(
            list(self.schedule(*options, "--from", "2026-01-06", "--to", "2026-01-07")), ["2"])
        self.assertNotIn("epoch-ignored", self.codes(*options))

    def test_the_stored_site_gives_a_count_the_same_nodes(self):
        trace = self.write("t.csv", "job,submit,runtime\n1,0,60\n")
        site = self.write("site.yaml", """\
nodes: {n: {count: 2, cores: 1}}
reservations:
- {name: d, days: daily, start: "13:00", end: "14:00", nodes: n2}
- {name: o, start: 0, duration: 1h, count: 1}
""")
        rows = self.schedule(trace, "-c", site, "-o", "run.h5")
        with h5py.File(self.folder / "run.h5") as run:
            stored = self.write("stored.yaml", run["site"][()])
        self.assertEqual(self.schedule(trace, "-c", stored), rows)
