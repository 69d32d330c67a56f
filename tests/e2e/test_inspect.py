"""twinq inspect."""
import gzip
import hashlib
import json

from harness import SHARED, TwinqCase, needs_shared

TRACE = """\
job,submit,runtime,limit,nodes,cores,memory,gpus,user,start,outcome
1,2024-03-01 00:00:00,100,400,1,1,1G,0,ann,2024-03-01 00:00:30,completed
2,2024-03-01 00:05:00,300,200,2,4,8G,0,ann,2024-03-01 00:05:00,timeout
3,2024-03-01 00:16:40,500,,1,2,4G,1,bob,,
"""
SITE = "nodes: {std: {count: 2, cores: 5, memory: 10G, gpus: 1}}\n"


class Inspect(TwinqCase):
    def describe(self, *arguments):
        return json.loads(self.twinq("inspect", *arguments, "--json").stdout)

    def test_json_describes_the_jobs(self):
        facts = self.describe(self.write("t.csv", TRACE))
        self.assertEqual((facts["trace"]["format"], facts["jobs"], facts["span_s"]),
                         ("csv", 3, 1000))
        self.assertEqual(facts["last_submit_date"], "2024-03-01T00:16:40Z")
        self.assertEqual((facts["size"]["cores"]["max"], facts["size"]["gpus"]["jobs"]), (8, 1))
        self.assertEqual(facts["runtime_s"]["median"], 300)
        self.assertEqual(facts["limit_used_share"]["mean"], 0.625)
        self.assertEqual((facts["missing_limit_jobs"], facts["over_limit_jobs"]), (1, 1))
        self.assertEqual(facts["recorded_wait_s"]["mean"], 15)
        self.assertEqual(facts["recorded_outcomes"]["timeout"], 1)
        self.assertEqual([(user["name"], user["jobs"]) for user in facts["by"]["user"]],
                         [("ann", 2), ("bob", 1)])
        self.assertEqual([kind["name"] for kind in facts["by"]["kind"]], ["gpu", "serial", "wide"])

    def test_load_is_measured_against_the_machine_given(self):
        trace = self.write("t.csv", TRACE)
        self.assertEqual(self.describe(trace, "-c", self.write("site.yaml", SITE))["offered_load"],
                         {"cores": 0.35, "memory": 0.345, "disk": None, "gpus": 0.25})
        self.assertEqual(self.describe(trace, "--cores", 7)["offered_load"]["cores"], 0.5)
        alone = self.describe(trace)
        self.assertEqual((alone["machine"], alone["offered_load"]["cores"]), (None, None))
        self.assertEqual(alone["mean_demand"]["cores"], 3.5)
        self.assertIn("give --cores or -c", self.twinq("inspect", trace).stdout)

    def test_text_describes_the_jobs(self):
        text = self.twinq("inspect", "-", "--cores", 7, stdin=TRACE.encode()).stdout
        for part in ("standard input", "2024-03-01", "cores 50.0%", "ann (66.7% of jobs)",
                     "1 (33.3%) ran past it", "1 not recorded"):
            self.assertIn(part, text)

    def test_checksums_are_of_the_unpacked_files(self):
        text = b"job,submit,runtime\n1,0,5\n"
        self.write("packed.csv.gz", gzip.compress(text))
        digest = hashlib.sha256(text).hexdigest()
        self.assertIn(digest, self.twinq("inspect", "packed.csv.gz", "--sha256").stdout)
        answer = json.loads(self.twinq("inspect", "packed.csv.gz", "--sha256", "--json").stdout)
        self.assertEqual(answer["files"], [{"path": "packed.csv.gz", "sha256": digest}])

    def test_one_instant_has_no_load(self):
        trace = self.write("t.csv", "job,submit,runtime,user\n1,5,0,\x1b[2J\n")
        self.assertIsNone(self.describe(trace, "--cores", 1)["offered_load"]["cores"])
        self.assertNotRegex(self.twinq("inspect", trace, "--cores", 1).stdout, "nan|inf|\x1b")

    def test_bad_input_is_refused(self):
        done = self.twinq("inspect", self.write("t.csv", "job,submit,runtime\n1,0,x\n"), status=2)
        self.assertIn("t.csv:2", done.stderr)

    @needs_shared
    def test_kth(self):
        log = SHARED / "data/swf/KTH-SP2-1996-2.1-cln.swf.gz"
        facts = self.describe(log)
        self.assertEqual((facts["trace"]["rows"], facts["jobs"]), (28476, 28475))
        self.assertEqual([note["rows"] for note in facts["trace"]["dropped"]], [1])
        self.assertEqual((facts["over_limit_jobs"], len(facts["by"]["user"])), (475, 214))
        lines = self.twinq("inspect", log).stdout.splitlines()
        self.assertLessEqual(len(lines), 24)
        self.assertLessEqual(max(map(len, lines)), 80)
