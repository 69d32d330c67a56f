"""What the tests of running jobs share."""
import os
import pwd
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from served import ServedCase

NODES = "nodes:\n  box: {count: 2, cores: 16, memory: 16G}\n"


def python(code):
    return f"{shlex.quote(sys.executable)} -ISc {shlex.quote(code)}"


def process_fields(pid):
    """From its state on, or None if there is no such process."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None


def is_alive(pid):
    return (process_fields(pid) or "Z")[0] != "Z"


class RunningCase(ServedCase):
    user = None  # who serves, and submits

    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "scratch"
        if self.user:
            self.share_programs()

    def start(self, site=NODES, settings="", **options):
        site += f"server: {{scratch: {self.scratch}, kill_delay: 0.1s, {settings}}}\n"
        self.serve(site, user=self.user, **options)

    def start_with_own_mounts(self, mounting, *arguments):
        """The shell command `mounting` changes only what this server and its jobs see."""
        if not shutil.which("unshare") or subprocess.run(["unshare", "-m", "sh", "-c", mounting],
                                                         capture_output=True).returncode:
            self.skipTest("needs a mount namespace")
        program = self.program
        inner = shlex.quote(f'{mounting} && exec {program} "$@"')
        self.program = self.write("wrapper", f'#!/bin/sh\nexec unshare -m sh -c {inner} sh "$@"\n',
                                  0o755)
        try:
            self.start(*arguments)
        finally:
            self.program = program

    def run_job(self, command, name=None, user=None, **job):
        """Submits it. Both streams go to the file `name`, if that is given."""
        job = {"command": command, **({"stdout": name, "join": True} if name else {}), **job}
        user = user or self.user
        if not user:
            return self.submit(**job)
        entry, own_gid = pwd.getpwnam(user), os.getegid()
        os.setegid(entry.pw_gid)
        os.seteuid(entry.pw_uid)
        try:
            return self.submit(**job)
        finally:
            os.seteuid(0)
            os.setegid(own_gid)

    def text(self, name):
        return (self.folder / name).read_text()

    def lines(self, name, count=1):
        """Waits until the file has so many."""
        path = self.folder / name
        self.until(lambda: path.exists() and path.read_text().count("\n") >= count,
                   f"{name} has {count} lines")
        return path.read_text().splitlines()

    def assert_ends(self, number, outcome, **keys):
        """Returns its last attempt."""
        self.reaches(number)
        attempt = self.attempts(number)[-1]
        self.assertEqual({key: attempt.get(key) for key in ("outcome", *keys)},
                         {"outcome": outcome, **keys}, attempt)
        return attempt

    def first_pid(self, number):
        return self.until(lambda: (attempts := self.attempts(number))
                          and attempts[-1].get("used", {}).get("pid"), f"job {number} runs")

    def launcher_of(self, number):
        return int(process_fields(self.first_pid(number))[1])

    def kill(self, pid):
        os.kill(pid, signal.SIGKILL)
        self.until(lambda: not is_alive(pid), "it has died")

    def cgroups_of(self, pid):
        """The folders of those that twinq made for it."""
        mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text().splitlines()]
        paths = {line.split(":")[2]
                 for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines()}
        paths -= {line.split(":")[2] for line in Path("/proc/self/cgroup").read_text().splitlines()}
        folders = [Path(mount[4] + path.removeprefix(mount[3].rstrip("/")))
                   for mount in mounts if mount[-3].startswith("cgroup") for path in paths]
        return [folder for folder in folders if folder.exists()]

    def assert_nothing_is_left(self, cgroups=()):
        self.until(lambda: not any(self.scratch.iterdir())
                   and [path.name for path in (self.state / "attempts").iterdir()] == ["boot"]
                   and not any(folder.exists() for folder in cgroups), "nothing is left")
