"""Loading and saving a job or a task through the web API."""
import random

from web import WebCase

JOB = {"name": "genome", "priority": "3", "memory": "2G", "tasks": [
    {"name": "fetch", "command": "echo a\necho b\n", "memory": None},
    {"command": "echo " + "long " * 30 + "line", "after": ["1"],
     "mounts": [{"bucket": "results", "path": "out"}]}]}

TEXT = f"""\
name: genome
priority: 3
memory: 2G
tasks:
- name: fetch
  command: |
    echo a
    echo b
  memory: null
- command: {JOB["tasks"][1]["command"]}
  after: [1]
  mounts:
  - bucket: results
    path: out
"""

XML = """<?xml version="1.0" encoding="utf-16"?>
<Job Name="old" RunUntilCanceled="true"><Tasks><Task Name="a" CommandLine="hostname"/></Tasks></Job>
"""

PIECES = [*"\n\n\r\t  a#'\"\\~{[*&!%|><é\x85\u2028\ufeff\x1b\U0001f600\xa0\x7f\uffff",
          ": ", "- ", "null", "---", "..."]


class JobFilesTest(WebCase):
    def read(self, text, kind="job", status=200):
        return self.api("read-file", status, text=text, kind=kind)

    def test_what_is_saved_is_loaded_and_submitted(self):
        self.serve()
        self.assertEqual(self.api("write-file", job={"tasks": 0, **JOB})["text"], TEXT)
        for text in TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"):
            self.assertEqual(self.read(text), {"ok": True, "job": JOB, "warnings": []})

        task = {"command": "echo saved", "after": "1", "stdout": "{job}.out"}
        saved = self.write("task.yaml", self.api("write-file", task=task)["text"])
        self.assertEqual(self.read(saved.read_text(), "task")["task"], task)
        self.command("twinq", "submit", self.write(
            "job.yaml", "tasks: [{command: 'true'}, {include: task.yaml}]"))
        self.reaches(1)
        self.assertEqual((self.folder / "1.out").read_text(), "saved\n")

        draw = random.Random(1)
        texts = ["".join(draw.choices(PIECES, k=draw.randrange(6))) for _ in range(3000)]
        odd = {"tasks": [{"command": text, "memory": text, "after": [text]} for text in texts]}
        loaded = self.read(self.api("write-file", job=odd)["text"])["job"]
        self.assertEqual([task for task, back in zip(odd["tasks"], loaded["tasks"], strict=True)
                          if task != back], [])
        self.assertIn("unknown key", self.api("write-file", 400, job={"colour": "red"})["message"])
        self.api("write-file", 400, job={}, task={})

    def test_other_files_are_loaded_or_refused_with_the_cause(self):
        self.serve()
        self.assertEqual(self.read('{"jobs": [{"job": "x", "tasks": [{"cores": 2}]}]}'),
                         {"ok": True, "job": {"name": "x", "tasks": [{"cores": "2"}]},
                          "warnings": []})
        old = self.read(XML)
        self.assertEqual((old["job"]["name"], old["job"]["tasks"][0]["command"]),
                         ("old", "hostname"))
        self.assertIn("RunUntilCanceled", old["warnings"][0])
        self.assertEqual(self.read(XML, "task")["task"]["command"], "hostname")
        self.assertEqual(self.read("cores: 2\ntasks: [{command: a}]", "task")["task"],
                         {"cores": "2", "command": "a"})
        for text, warning in [("command: a\nmemory: 4x", 'line 2: memory "4x"'),
                              ("tasks:\n- {after: 2}\n- {after: 1}", "line 2: dependency cycle")]:
            self.assertIn(warning, self.read(text)["warnings"][0])

        private = self.write("private.yaml", "command: secret")
        for text, kind, words in [
            ("command: a\n  cores: [", "job", "line 2: "),
            ("tasks:\n- command: a\n  corse: 2", "job", 'line 3: unknown key "corse"'),
            ("command: [a]", "job", "line 1: command has a list"),
            ("mounts: [{bucket: a, path: b, secret_key: c}]", "task", "a bucket's keys"),
            ("priority: 1", "task", "belongs in a job"),
            (f"include: {private}", "job", "line 1: include names another file"),
            (f"tasks:\n- <<: {{include: {private}}}", "job", "include names another file"),
            ("jobs: [{command: a}, {command: b}]", "job", "has 2 jobs"),
            ("tasks: [{command: a}, {command: b}]", "task", "has 2 tasks"),
            ("<Job>\n<Tasks>", "job", "line 2: "),
            ("#!/bin/sh\nmake all", "job", "no job file"),
            ("", "job", "has no job"),
            ("# nothing\n", "task", "has no task"),
            ("command: a", "site", "job or task"),
        ]:
            with self.subTest(text):
                self.assertIn(words, self.read(text, kind, 400)["message"])
