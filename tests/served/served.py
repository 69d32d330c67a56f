"""Runs a real server on a state folder of its own, and the commands that talk to it."""
import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import TWINQ

OPTIMISED = Path(os.environ.get("TWINQ_OPTIMISED", TWINQ)).resolve()
PATIENCE_S = 120  # only a failing test waits so long

SITE = "nodes:\n  box: {count: 1, cores: 4, memory: 4G}\n"

needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root, to act as other users")
# Every Debian system has these, so the tests add no account.
USERS = ("daemon", "games")


def until_exists(name):
    """A command that runs until the test writes that file."""
    return f"until [ -e {name} ]; do sleep 0.02; done"


class ServedCase(unittest.TestCase):
    program = TWINQ

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.folder.chmod(0o1777)
        self.state = self.folder / "state"
        self.log = self.folder / "server.log"
        self.server = None
        self.environment = dict(os.environ, TWINQ_STATE=str(self.state), TZ="UTC")
        self.use_programs(self.program)
        self.addCleanup(self.clear_away)

    def use_programs(self, twinq):
        self.program = twinq
        self.libexec = twinq.parent / "libexec/twinq"
        self.environment["PATH"] = f"{twinq.parent}:{self.libexec}:{os.environ['PATH']}"

    def share_programs(self):
        """Other users may not reach the build folder. Call it before serving."""
        copy = self.folder / "programs"
        shutil.copytree(self.libexec, copy / "libexec/twinq", symlinks=True)
        self.use_programs(Path(shutil.copy(self.program, copy)))

    def write(self, name, content, mode=0o644):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return path

    def as_user(self, user, environment=None):
        """Options for a subprocess."""
        options = {"cwd": self.folder, "env": {**self.environment, **(environment or {})}}
        if user:
            entry = pwd.getpwnam(user)
            options.update(user=entry.pw_uid, group=entry.pw_gid, extra_groups=[])
            options["env"].update(USER=user, LOGNAME=user, HOME=str(self.folder))
        return options

    def serve(self, site=SITE, *arguments, user=None, environment=None):
        """Starts a server and waits until it answers. With `site` None it has no site file."""
        if site is not None:
            arguments = ("-c", self.write("site.yaml", site), *arguments)
        with self.log.open("ab") as log:
            self.server = subprocess.Popen([self.program, "serve", *map(str, arguments)],
                                           stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                           **self.as_user(user, environment))
        self.until(self.answers, "the server answers")

    def answers(self):
        self.assertIsNone(self.server.poll(), self.log.read_text())
        try:
            return self.ask("info")["ok"]
        except (OSError, ValueError):
            return False

    def kill_server(self):
        self.server.kill()
        self.server.wait()
        self.server = None

    def stop_server(self):
        server, self.server = self.server, None
        server.send_signal(signal.SIGTERM)
        self.assertEqual(server.wait(PATIENCE_S), 0, self.log.read_text())

    def clear_away(self):
        if self.server:
            try:
                self.assertIsNone(self.server.poll(), self.log.read_text())
                while jobs := self.call("jobs")["jobs"]:
                    for job in jobs:
                        self.ask("cancel", id=job["id"], kill_delay_ms=0)
                    self.until(lambda: self.job(jobs[-1]["id"])["state"] == "finished", "it ends")
                self.stop_server()
            finally:
                if self.server:
                    self.kill_server()

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE_S)
        try:
            connection.connect(str(self.state / "socket"))
        except OSError:
            connection.close()
            raise
        return connection

    def ask(self, op, **request):
        """The reply, whatever it is."""
        with self.connect() as connection, connection.makefile("rb") as replies:
            connection.sendall(json.dumps({"op": op, **request}).encode() + b"\n")
            return json.loads(replies.readline())

    def call(self, op, **request):
        reply = self.ask(op, **request)
        self.assertTrue(reply["ok"], reply)
        return reply

    def submit(self, command=None, **job):
        if command:
            job["command"] = command
        submission = {"job": job, "directory": str(self.folder),
                      "environment": {"PATH": self.environment["PATH"]}}
        return self.call("submit", submission=submission)["id"]

    def job(self, number):
        return self.call("jobs", ids=[number])["jobs"][0]

    def attempts(self, number):
        return self.call("attempts", job=number)["attempts"]

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail(f"gave up waiting until {what}\n{self.log.read_text()}")
            time.sleep(0.02)
        return result

    def reaches(self, number, state="finished"):
        """Waits, and returns the job."""
        return self.until(lambda: (job := self.job(number))["state"] == state and job,
                          f"job {number} is {state}")

    def command(self, *arguments, status=0, stdin=b"", user=None, environment=None):
        """Runs twinq, qsub or any other program. Returns the process, with its output as text."""
        done = subprocess.run([*map(str, arguments)], input=stdin, capture_output=True,
                              timeout=PATIENCE_S, **self.as_user(user, environment))
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done
