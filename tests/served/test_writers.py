"""Every client that prints fails when what it prints is lost."""
import os
import signal
import subprocess

from served import PATIENCE_S
from web import WebCase

PRINTERS = """\
twinq submit --hold true; twinq copy 1; twinq status; twinq status 1; twinq status --json
twinq logs 2; twinq logs -f 2; twinq events; twinq events -f; twinq nodes; twinq web
twinq forecast; twinq history; twinq audit; twinq serve --help; jobvis 2; qsub job.sh; qstat
qstat -f; qstat --help; qselect; pbsnodes -a; showq; showbf; showstart 3; checkjob 2
diagnose -p""".replace("\n", "; ").split("; ")


class Writers(WebCase):
    def outcome(self, command, out):
        done = subprocess.run(command.split(), stdout=out, stderr=subprocess.PIPE, text=True,
                              timeout=PATIENCE_S, **self.as_user(None))
        return done.returncode, done.stderr

    def test_a_full_disk_is_named_and_a_closed_pipe_ends_it(self):
        self.serve()
        self.write("job.sh", "true\n")
        self.reaches(self.submit("true"))
        self.submit("echo hello; sleep 600", cores=4)
        self.submit("true")
        self.until(lambda: "hello" in self.command("twinq", "logs", 2).stdout, "it has written")
        self.until(lambda: not self.outcome("jobvis 2", subprocess.DEVNULL)[0], "it is sampled")
        unread, closed = os.pipe()
        os.close(unread)
        self.addCleanup(os.close, closed)
        for command in PRINTERS:
            with self.subTest(command), open("/dev/full", "w") as full:
                status, complaint = self.outcome(command, full)
                self.assertRegex(complaint, "standard output.*No space left")
                self.assertEqual(status, 1)
                self.assertIn(self.outcome(command, closed)[0], (1, -signal.SIGPIPE))
