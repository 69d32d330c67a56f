"""An output file appears whole or not at all."""
import os
import resource
import signal
import stat
import subprocess
import time
import unittest

from harness import TWINQ, TwinqCase

SMALL = ("generate", "--cores", "8", "--jobs", "20")
LARGE = ("generate", "--cores", "8", "--jobs", "20000")


class Output(TwinqCase):
    def setUp(self):
        super().setUp()
        self.expected = self.twinq(*SMALL).stdout

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start(self, *arguments, **options):
        process = subprocess.Popen([TWINQ, *arguments], cwd=self.folder, stderr=subprocess.PIPE,
                                   text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_stuck(self, **options):
        """Starts a replay that holds run.h5 unfinished until its standard output is read."""
        self.twinq(*LARGE, "-o", "jobs.csv")
        self.write("run.h5", "old")
        process = self.start("run", "jobs.csv", "--cores", "8", "-o", "run.h5", "--jobs", "-",
                             stdout=subprocess.PIPE, **options)
        deadline = time.monotonic() + 60
        while len(self.names()) < 3:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)
        return process

    def assert_only_the_old_result_is_left(self):
        self.assertEqual(self.names(), ["jobs.csv", "run.h5"])
        self.assertEqual((self.folder / "run.h5").read_text(), "old")

    def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(self):
        path = self.folder / "out.csv"
        self.assertEqual(self.start(*SMALL, "-o", path, umask=0o027).wait(), 0)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640)
        self.write("out.csv", "old").chmod(0o604)
        self.twinq(*SMALL, "-o", path)
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o604)
        self.assertEqual(path.read_text(), self.expected)
        self.assertEqual(self.names(), ["out.csv"])

    def test_the_longest_file_name_works(self):
        self.twinq(*SMALL, "-o", "x" * 255)
        self.assertEqual(self.names(), ["x" * 255])

    def test_a_failed_command_leaves_the_old_file(self):
        path = self.write("out.csv", "old")
        self.twinq(*SMALL, "--mix", "gpu", "-o", path, status=2)
        self.assertEqual((path.read_text(), self.names()), ("old", ["out.csv"]))

    def test_a_write_that_fails_midway_leaves_the_old_file(self):
        path = self.write("out.csv", "old")
        process = self.start(*LARGE, "-o", "out.csv", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (50000, 50000)))
        self.assertIn("out.csv: cannot write: File too large", process.stderr.read())
        self.assertEqual(process.wait(), 1)
        self.assertEqual((path.read_text(), self.names()), ("old", ["out.csv"]))

    def test_a_full_disk_is_a_failure_with_its_cause(self):
        for command in (SMALL, LARGE):
            self.assertIn("No space left", self.twinq(*command, "-o", "/dev/full", status=1).stderr)

    def test_every_command_fails_if_what_it_prints_is_lost(self):
        self.write("t.csv", "job,submit,start,runtime\n1,0,0,5\n2,1,5,5\n")
        self.write("slurm.conf", "NodeName=n1\nPartitionName=p Nodes=ALL\n")
        self.twinq("run", "t.csv", "--cores", 1, "-o", "run.h5")
        for command in ["--version", "run --help", "inspect t.csv", "convert t.csv", "bench --list",
                        "run t.csv --cores 1", "run t.csv --cores 1 -o -", "explain run.h5 2",
                        "validate t.csv --cores 1", "import slurm.conf", "export slurm -p easy",
                        "compare t.csv --cores 1 fcfs easy --replicates 2 -j 1"]:
            with self.subTest(command), open("/dev/full", "w") as full:
                process = self.start(*command.split(), stdout=full)
                self.assertRegex(process.stderr.read(), "standard output.*No space left")
                self.assertEqual(process.wait(), 1)

    def test_a_folder_that_cannot_be_made_has_its_true_cause(self):
        (self.folder / "out").symlink_to("nowhere")
        done = self.twinq("compare", "generate:jobs=9", "--cores", 8, "fcfs", "easy", "-o", "out",
                          status=2)
        self.assertIn("out: cannot make this folder: File exists", done.stderr)

    def test_a_signal_removes_what_is_unfinished(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number):
                process = self.start_stuck(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
                self.assert_only_the_old_result_is_left()

    def test_a_closed_pipe_removes_what_is_unfinished(self):
        process = self.start_stuck()
        process.stdout.close()
        self.assertEqual(process.wait(), -signal.SIGPIPE)
        self.assert_only_the_old_result_is_left()

    def test_nohup_is_respected(self):
        process = self.start_stuck(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        process.communicate()
        self.assertEqual(process.returncode, 0)

    def test_a_link_stays_and_its_target_is_replaced_whole(self):
        (self.folder / "sub").mkdir()
        link = self.folder / "sub/link.csv"
        link.symlink_to("../target.csv")
        self.twinq(*SMALL, "-o", "sub/link.csv")
        self.twinq(*SMALL, "--mix", "gpu", "-o", "sub/link.csv", status=2)
        self.assertTrue(link.is_symlink())
        self.assertEqual((self.folder / "target.csv").read_text(), self.expected)

    def test_a_named_pipe_is_written_through(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start(*SMALL, "-o", "pipe")
        self.assertEqual((self.folder / "pipe").read_text(), self.expected)
        self.assertEqual(process.wait(), 0)
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_dev_stdout_appends_where_the_shell_does(self):
        self.assertEqual(self.twinq(*SMALL, "-o", "/dev/stdout").stdout, self.expected)
        path = self.write("log", "before\n")
        with path.open("a") as log:
            self.assertEqual(self.start(*SMALL, "-o", "/dev/stdout", stdout=log).wait(), 0)
        self.assertEqual(path.read_text(), "before\n" + self.expected)

    def test_a_path_that_cannot_be_a_file_is_bad_input(self):
        (self.folder / "loop").symlink_to("loop")
        for path, cause in [("missing/out.csv", "its folder does not exist"), ("", "is empty"),
                            (".", "Is a directory"), ("loop", "symbolic links"),
                            ("x" * 5000, "too long")]:
            self.assertIn(cause, self.twinq(*SMALL, "-o", path, status=2).stderr)
        self.assertEqual(self.names(), ["loop"])

    @unittest.skipIf(os.geteuid() == 0, "root may write to any file")
    def test_a_read_only_file_is_not_replaced(self):
        self.write("out.csv", "old").chmod(0o444)
        self.assertIn("Permission denied", self.twinq(*SMALL, "-o", "out.csv", status=2).stderr)

    def test_an_input_is_never_overwritten(self):
        site = self.write("site", "nodes: {a: {cores: 4}}\n")
        (self.folder / "soft").symlink_to("site")
        os.link(site, self.folder / "hard")
        for name in ("site", "./site", "soft", "hard"):
            done = self.twinq("generate", "-c", "site", "-o", name, status=2)
            self.assertIn("also an input", done.stderr)
        self.assertEqual(site.read_text(), "nodes: {a: {cores: 4}}\n")

    def test_two_outputs_cannot_be_one_file_but_can_be_one_device(self):
        self.write("jobs.csv", self.expected)
        (self.folder / "link").symlink_to("new")
        replay = ("run", "jobs.csv", "--cores", 8)
        for other in ("./new", "link"):
            self.twinq(*replay, "--jobs", "new", "-o", other, status=2)
        self.twinq(*replay, "--jobs", "/dev/null", "-o", "/dev/null")
        self.assertEqual(self.names(), ["jobs.csv", "link"])
