"""Job files, as inspect, convert and run take them."""
import gzip
import json
import re

from harness import ROOT, TwinqCase

EXAMPLE = ROOT / "examples/workflow-job.yaml"
SITE = ROOT / "examples/site.yaml"


class JobFiles(TwinqCase):
    def survey(self, *arguments, **options):
        return json.loads(self.twinq("inspect", *arguments, "--json", **options).stdout)

    def test_inspect_counts_instances_and_shows_commands(self):
        survey = self.survey(EXAMPLE)
        self.assertEqual([survey[key] for key in ("jobs", "tasks", "instances")], [2, 5, 204])
        self.assertAlmostEqual(survey["core_hours"], 200 * 4 / 2 + (10 + 60 + 1 + 15) / 60, 3)
        self.assertEqual(survey["first_tasks"][2]["last_command"], "./align part-200.fq")
        text = self.twinq("inspect", EXAMPLE).stdout
        self.assertIn("genome/align: 200 instances, 400 core-hours", text)
        self.assertIn("./align part-001.fq", text)
        self.assertIn("./merge part-*.bam", text)

    def test_a_long_command_is_cut_and_shown_safely(self):
        self.write("job.yaml", '{runtime: 1, command: "\\e[2J%s"}' % ("é" * 300))
        self.assertNotIn("\x1b", self.twinq("inspect", "job.yaml").stdout)
        self.assertTrue(self.survey("job.yaml")["first_tasks"][0]["first_command"].endswith("é..."))

    def test_convert_keeps_how_tasks_run(self):
        self.write("job.yaml", """
            - {runtime: 1, stdout: '{job}.txt', join: true, mail_on: end, environment: {A: null}}
            - runtime: 1
              mail_to: ann
              environment: {A: job, B: ''}
              tasks: [{environment: {A: 'null'}, kill_delay: 60}, {run_on: all, directory: d}]
            """)
        self.twinq("convert", "job.yaml", "-o", "copy.yaml")
        text = " ".join((self.folder / "copy.yaml").read_text().split())
        for part in ["stdout: '{job}.txt', join: true, environment: {A: null}, mail_on: [end]}",
                     "mail_to: ann tasks:", "kill_delay: 1m, environment: {A: 'null', B: ''}}",
                     "directory: d, run_on: all, environment: {A: job, B: ''}}"]:
            self.assertIn(part, text)
        self.twinq("run", "copy.yaml", "--cores", "4", "--check")
        self.write("one.yaml", "stdin: in\nruntime: 1")
        self.assertIn("only a job file holds", self.twinq("convert", "one.yaml", "-o", "-").stderr)

    def test_convert_keeps_images_hosts_and_mounts(self):
        self.write("job.yaml", """
            runtime: 1
            image: base-1.2
            mounts: [{bucket: "s3://data/in", path: /in, read_only: true}]
            tasks: [{name: a}, {name: b, image: null, hosts: true, mounts: null}]
            """)
        self.twinq("convert", "job.yaml", "-o", "copy.yaml")
        self.twinq("convert", "copy.yaml", "-o", "again.yaml")
        text = " ".join((self.folder / "again.yaml").read_text().split())
        self.assertIn("image: base-1.2, mounts: [{bucket: 's3://data/in', path: /in, "
                      "read_only: true}]}", text)
        self.assertRegex(text, "{name: b, [^}]*hosts: true}")
        self.assertEqual(text.count("image"), 1)

    def test_an_images_name_cannot_leave_its_store(self):
        for name in "../other", "/srv/root", "..", "a/b", "docker://debian", "x" * 201:
            self.write("job.yaml", f"runtime: 1\nimage: '{name}'")
            self.assertRegex(self.twinq("inspect", "job.yaml", status=2).stderr,
                             "job.yaml:2: image .* must be a name in the site's store")

    def test_a_store_of_images_is_a_folder_of_a_known_location(self):
        self.write("job.yaml", "runtime: 1")
        for images, cause in {"relative": "must be a folder that starts with /",
                              "[/a, /b]": "or a map from each location",
                              "{eats: /a}": 'the nearest is "east"'}.items():
            self.write("site.yaml", "nodes: {a: {cores: 1, location: east}}\n"
                                    f"server: {{images: {images}}}")
            self.assertIn(cause, self.twinq("run", "job.yaml", "-c", "site.yaml", status=2).stderr)

    def test_it_may_be_packed_or_piped(self):
        packed = gzip.compress(EXAMPLE.read_bytes())
        self.assertEqual(self.survey("-", stdin=packed), self.survey(EXAMPLE))
        error = self.twinq("inspect", "-", stdin=gzip.compress(b"runtime: 1\ncore: 2\n"), status=2)
        self.assertIn('standard input:2: unknown key "core"', error.stderr)

    def test_include_starts_from_the_including_file(self):
        (self.folder / "jobs/saved").mkdir(parents=True)
        self.write("jobs/job.yaml", "tasks: [include: saved/a.yaml]")
        self.write("jobs/saved/a.yaml", "{include: b.yaml, cores: 2}")
        self.write("jobs/saved/b.yaml", "runtime: 3h")
        self.assertEqual(self.survey("jobs/job.yaml")["core_hours"], 6)

    def test_a_copy_replays_as_its_source(self):
        expected = self.twinq("run", EXAMPLE, "-c", SITE, "--check", "--jobs", "-").stdout
        self.assertIn("out-of-memory", expected)
        for name in ("copy.yml", "copy.yaml.gz"):
            self.twinq("convert", EXAMPLE, "-o", name)
            self.assertEqual(self.twinq("run", name, "-c", SITE, "--jobs", "-").stdout, expected)

    def test_csv_refuses_tasks_and_swf_lists_its_losses(self):
        error = self.twinq("convert", EXAMPLE, "-o", "copy.csv", status=2).stderr
        self.assertRegex(error, "job genome.*--format yaml")
        self.assertFalse((self.folder / "copy.csv").exists())
        losses = self.twinq("convert", EXAMPLE, "--format", "swf").stderr
        for lost in ("tasks and sweeps", "retries", "commands: 2", "dependencies", "memory use"):
            self.assertIn(lost, losses)

    def test_a_table_is_replayed_in_the_order_of_after(self):
        self.write("t.csv", "job,submit,runtime,after,exit_code\n"
                            "a,0,10,,1\nb,0,5,failure:a;gone,\nc,0,5,a,\n")
        rows = self.schedule("t.csv", "--cores", 4)
        self.assertEqual((rows["b"]["start"], rows["c"]["outcome"]), ("10", "cancelled"))
        self.assertIn("mended 1 row: after names a job", self.twinq("convert", "t.csv").stderr)

    def test_a_table_may_name_what_the_site_has_none_of(self):
        self.write("t.csv", "job,submit,runtime,location,licenses,template\na,0,10,R00-M1,x,y\n")
        self.assertEqual(self.schedule("t.csv", "-c", SITE)["a"]["outcome"], "completed")
        self.assertRegex(self.twinq("run", "t.csv", "-c", SITE).stdout, r"location\s+ignored")

    def test_what_a_few_lines_may_stand_for_is_bounded(self):
        self.write("job.yaml", "runtime: 1\ncommand: %s\ntasks:\n%s"
                   % ("x" * 2**20, "- {}\n" * 600))
        self.assertIn("512 MiB", self.twinq("inspect", "job.yaml", status=2).stderr)

    def test_a_file_that_is_too_large_is_refused(self):
        packed = gzip.compress(b"jobs:\n") + gzip.compress(b"#" * 2**20 + b"\n") * 128
        self.assertIn("at most 128 MiB", self.twinq("inspect", "-", stdin=packed, status=2).stderr)

    def test_the_manual_has_every_key_and_its_examples_are_read(self):
        manual = (ROOT / "docs/job-files.md").read_text()
        keys = re.findall(r'\] = \{ "(\w+)"', (ROOT / "config/job_keys.c").read_text())
        self.assertGreater(len(keys), 60)
        self.assertEqual([key for key in keys if f"`{key}`" not in manual], [])
        self.write("align.yaml", "{command: align, runtime: 1}")
        for example in re.findall(r"```yaml\n(.*?)```", manual, re.S):
            self.twinq("inspect", self.write("example.yaml", example))
