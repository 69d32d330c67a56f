"""Site files, presets and --set, as the commands see them."""
import json
import re

from harness import ROOT, TwinqCase

SITE = "nodes:\n  std:\n    cores: 4\n    memory: 8G\n    names: n[08-09]\n"
TRACE = "job,submit,runtime,nodes,cores\na,0,10,2,3\n"


class Site(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("site.yaml", SITE)
        self.write("jobs.csv", TRACE)

    def summary(self, *options):
        return json.loads(self.twinq("run", "jobs.csv", *options, "--json").stdout)

    def refusal(self, *options):
        done = self.twinq("run", "jobs.csv", *options, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_the_schedule_names_nodes_as_the_site_does(self):
        self.assertEqual(self.schedule("jobs.csv", "-c", "site.yaml")["a"]["nodes"], "n08*3+n09*3")

    def test_files_then_presets_then_settings_in_whatever_order_they_are_typed(self):
        self.write("more.yaml", "nodes: {std: {cores: 6}}\npolicy: {backfill: conservative}\n")
        files = ("-c", "site.yaml", "-c", "more.yaml")
        self.assertEqual(self.summary(*files)["machine"]["cores"], 12)
        for options, backfill in [((), "conservative"), (("-p", "fcfs"), "fcfs"),
                                  (("--set", "policy.backfill=easy", "-p", "fcfs"), "easy")]:
            self.assertEqual(self.summary(*options, *files)["policy"]["backfill"], backfill)

    def test_windows_encodings_give_the_same_site(self):
        for encoding in ("utf-8-sig", "utf-16"):
            self.write("saved.yaml", SITE.replace("\n", "\r\n").encode(encoding))
            self.assertEqual(self.summary("-c", "saved.yaml"), self.summary("-c", "site.yaml"))

    def test_a_site_can_come_through_a_pipe(self):
        rows = self.schedule("jobs.csv", "-c", "/dev/stdin", stdin=SITE.encode())
        self.assertEqual(rows["a"]["outcome"], "completed")

    def test_an_error_gives_file_line_and_cause(self):
        self.write("bad.yaml", SITE.replace("memory", "memroy"))
        self.assertEqual(self.refusal("-c", "bad.yaml"),
                         'twinq: bad.yaml:4: unknown key "memroy" in a node class; '
                         'did you mean "memory"?\n')
        self.assertEqual(self.refusal("-c", "site.yaml", "--set", "nodes.std.gpus=65"),
                         "twinq: --set nodes.std.gpus=65: gpus is 65, but must be at most 64\n")
        self.assertIn("missing.yaml: cannot read", self.refusal("-c", "missing.yaml"))

    def test_an_error_does_not_steer_the_terminal(self):
        self.write("bad.yaml", '"\\e[2J": 1\n')
        self.assertNotIn("\x1b", self.refusal("-c", "bad.yaml"))

    def test_tens_of_thousands_of_classes_load(self):
        classes = "".join(f"  c{i}x: {{<<: *base, count: 2}}\n" for i in range(20000))
        self.write("many.yaml", "nodes:\n  base: &base {count: 0, cores: 4}\n" + classes)
        done = self.twinq("inspect", "jobs.csv", "-c", "many.yaml", "--json")
        self.assertEqual(json.loads(done.stdout)["machine"]["nodes"], 40000)

    def test_help_lists_the_presets(self):
        self.assertIn("guaranteed", self.twinq("generate", "--help").stdout)

    def test_the_examples_in_the_manual_load(self):
        examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/site.md").read_text(), re.S)
        self.assertGreater(len(examples), 1)
        for example in examples:
            self.write("example.yaml", example)
            self.assertEqual(self.summary("-c", "example.yaml")["outcomes"]["completed"], 1)
