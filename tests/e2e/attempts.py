"""Replays a few jobs with --check, and tells their attempts as one line of text."""
import csv

from harness import TwinqCase

BACKFILLS = "fcfs", "easy", "conservative", "guaranteed", "easy-per-queue"


def one_node(cores):
    return f"nodes: {{n: {{cores: {cores}, memory: 16G}}}}\n"


def label(row):
    return row["job"] + (row["task"] and "." + row["task"]) + (row["index"] and f"[{row['index']}]")


class Attempts(TwinqCase):
    def rows(self, site, jobs, *options):
        """`jobs` has one job a line, without its braces."""
        lines = [f"- {{{line.strip()}}}" for line in jobs.strip().replace("\\\n", "").splitlines()]
        trace = self.write("t.yaml", "jobs:\n" + "\n".join(lines))
        done = self.twinq("run", trace, "-c", self.write("s.yaml", site), "--check", "--jobs", "-",
                          *options)
        rows = csv.DictReader(done.stdout.splitlines())
        return sorted(rows, key=lambda row: (label(row), float(row["start"] or "inf")))

    def told(self, *story, nodes=False):
        """Gives "a=0-10 b.t[1]=0-5:preempted c=cancelled"; or with nodes, "a=0-10@n1*2"."""
        def tell(row):
            if not row["start"]:
                return row["outcome"]
            outcome = "" if row["outcome"] == "completed" else ":" + row["outcome"]
            return f"{row['start']}-{row['end']}{outcome}" + ("@" + row["nodes"] if nodes else "")
        return " ".join(f"{label(row)}={tell(row)}" for row in self.rows(*story))
