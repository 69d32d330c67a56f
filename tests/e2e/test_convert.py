"""twinq convert."""
import csv
import gzip
import io

from harness import SHARED, TwinqCase, needs_shared

SWF = """; UnixStartTime: 1000
; MaxProcs: 4
2 10 5 50 4 -1 -1 4 60 -1 1 7 -1 -1 -1 -1 -1 -1
1 0 0 100 2 -1 -1 2 90 -1 0 8 -1 -1 -1 -1 -1 -1
3 20 -1 -1 1 -1 -1 1 60 -1 5 7 -1 -1 -1 -1 -1 -1
"""
CSV = """job,submit,runtime,limit,vnodes,user,start,outcome,machine_cores,unix_start_time
1,0,100,90,2,8,0,failed,4,1000
2,10,50,60,4,7,15,completed,4,1000
"""


class Convert(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("log.swf", SWF)

    def test_csv_goes_to_standard_output_and_counts_to_standard_error(self):
        done = self.twinq("convert", "log.swf")
        self.assertEqual(done.stdout, CSV)
        self.assertEqual(done.stderr, "twinq: dropped 1 row: negative run time\n")

    def test_the_name_chooses_format_and_compression(self):
        swf = self.twinq("convert", "log.swf", "--format", "swf").stdout
        self.assertIn("; MaxProcs: 4\n1 0 0 100 2 ", swf)
        for name, expected in {"a.csv": CSV, "b": CSV, "c.SWF": swf, "d.csv.gz": CSV,
                               "e.swf.gz": swf}.items():
            self.twinq("convert", "log.swf", "-o", name)
            content = (self.folder / name).read_bytes()
            self.assertEqual(gzip.decompress(content) if name.endswith(".gz") else content,
                             expected.encode())
            self.assertEqual(self.schedule(name), self.schedule("log.swf"))

    def test_transforms_and_cores_are_written(self):
        done = self.twinq("convert", "log.swf", "--from", 5, "--arrival-factor", 2,
                          "--exact-limits", "--cores", 9)
        self.assertEqual(done.stdout.splitlines()[1:], ["2,20,50,50,4,7,25,completed,9,990"])

    def test_a_refusal_leaves_every_file_as_it_was(self):
        self.write("old.csv", "kept")
        self.write("bad.swf", SWF + "4 30 0")
        for arguments, message in [("log.swf -o out.csv.xz", "cannot be written as .xz"),
                                   ("log.swf --format xml", "neither csv nor swf"),
                                   ("log.swf -o ./log.swf", "also an input"),
                                   ("bad.swf -o old.csv", "bad.swf:6:")]:
            self.assertIn(message, self.twinq("convert", *arguments.split(), status=2).stderr)
        self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()},
                         {"log.swf": SWF, "old.csv": "kept", "bad.swf": SWF + "4 30 0"})

    def test_a_full_disk_is_a_failure(self):
        self.write("long.csv", "job,submit,runtime\n"
                   + "".join(f"{n},{n * n},{n % 997}\n" for n in range(20000)))
        for name in "full.csv", "full.swf.gz":
            (self.folder / name).symlink_to("/dev/full")
            for trace in "log.swf", "long.csv":
                done = self.twinq("convert", trace, "-o", name, status=1)
                self.assertIn(f"{name}: cannot write: No space left", done.stderr)

    def test_names_stay_text_in_a_spreadsheet(self):
        table = 'job,submit,runtime,user\n=1+1,0,5,"@a,""b"""\n'
        output = self.twinq("convert", "-", stdin=table.encode()).stdout
        self.assertEqual(list(csv.reader(io.StringIO(output)))[1], ["'=1+1", "0", "5", '\'@a,"b"'])
        self.assertEqual(self.twinq("convert", "-", stdin=output.encode()).stdout, output)

    def test_a_copy_replays_the_same_under_default_cores_predictions_and_preferences(self):
        self.write("site.yaml", "nodes: {a: {count: 1, cores: 4}, b: {count: 1, cores: 4}}\n"
                   "queues: {batch: {default_cores: 3}}\npolicy: {predictor: trace}\n")
        table = ("job,submit,runtime,limit,cores,predicted,prefer\n"
                 "none,0,50,60,,,b\none,0,50,60,1,20,\n")
        self.twinq("convert", self.write("jobs.csv", table), "-o", "copy.csv")
        self.assertEqual((self.folder / "copy.csv").read_text(), table)
        rows = self.schedule("copy.csv", "-c", "site.yaml")
        self.assertEqual((rows["none"]["nodes"], rows["one"]["nodes"]), ("b1*3", "b1*1"))

    def test_swf_says_what_it_cannot_hold(self):
        self.write("gpu.csv", "job,submit,runtime,gpus\n1,0,5,1\n2,0,5,2\n3,0,5,\n")
        done = self.twinq("convert", "gpu.csv", "-o", "gpu.swf")
        self.assertIn("SWF cannot hold GPUs: 2 jobs", done.stderr)
        self.assertIn("no MaxProcs", done.stderr)

    @needs_shared
    def test_an_archive_log_replays_the_same_after_csv_and_back(self):
        log = SHARED / "data/swf/KTH-SP2-1996-2.1-cln.swf.gz"
        self.twinq("convert", log, "-o", "kth.csv.gz")
        self.twinq("convert", "kth.csv.gz", "-o", "kth.swf")
        expected = self.schedule(log)
        for name in "kth.csv.gz", "kth.swf":
            self.assertTrue(self.schedule(name) == expected, name)
