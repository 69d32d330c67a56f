"""Tasks whose vnodes are small hosts: images, ssh, disks, and how they end."""
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from cluster import SITE, USERS, ClusterCase, MachineCase, run, without
from test_interactive import Session

APPTAINER = shutil.which("apptainer")
AWAIT_GO = "until [ -e go ]; do sleep 0.05; done"
NODES = "nodes: {box: {count: 2, cores: 16, memory: 16G, disk: 10G}}\n"
HELPERS = {"twinq-vnode", "bwrap", "sshd", "fuse2fs", "starter", "squashfuse_ll", "sleep"}
MPI_PROGRAM = """
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char host[64];
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    gethostname(host, sizeof host);
    printf("%d %s %d\\n", rank, host, sum);
    return MPI_Finalize();
}
"""


def processes():
    """The id and the name of each that is alive."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            head, _, rest = path.read_text().rpartition(") ")
        except OSError:
            continue
        if rest[0] != "Z":
            yield int(path.parent.name), head.partition("(")[2]


class WithImages:
    """The store has `tiny`, a root folder that holds nothing but busybox."""

    def setUp(self):
        super().setUp()
        self.store = self.folder / "images"
        self.tiny = self.store / "tiny"
        (self.tiny / "bin").mkdir(parents=True)
        busybox = shutil.copy(shutil.which("busybox"), self.tiny / "bin")
        for name in set(run(busybox, "--list").split()) - {"busybox"}:
            (self.tiny / "bin" / name).symlink_to("busybox")

    def start(self, name, command, user="ann", **keys):
        job = {"command": command, "stdout": f"{name}.out", "join": True, **keys}
        done = self.command("twinq", "submit", self.write(f"{name}.yaml", json.dumps(job)),
                            user=user)
        self.assertEqual(done.stderr, "")
        return name, int(done.stdout)

    def output(self, job):
        path = self.folder / f"{job[0]}.out"
        return path.read_text() if path.exists() else ""

    def expect(self, job, outcome="completed", message=""):
        """Waits for its end, and returns its lines."""
        ended = self.reaches(job[1])
        self.assertEqual(ended["outcome"], outcome, f"{ended}\n{self.output(job)}")
        self.assertIn(message, ended.get("message", ""))
        return self.output(job).splitlines()

    def await_text(self, job, text):
        self.until(lambda: text in self.output(job) or self.job(job[1])["state"] == "finished",
                   f"it says {text}")
        self.assertIn(text, self.output(job), self.job(job[1]))

    def expect_no_helpers(self):
        self.until(lambda: not HELPERS & {name for _, name in processes()}, "all helpers are gone")
        self.assertNotIn(str(self.folder), Path("/proc/mounts").read_text())


class OnOneMachine(WithImages, MachineCase):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "scratch space"
        self.scratch.mkdir()
        self.serve(f"{NODES}server: {{images: {self.store}, scratch: {self.scratch}}}")

    def expect_nothing_left(self):
        self.expect_no_helpers()
        self.until(lambda: not list(self.scratch.iterdir()), "the scratch folders are gone")

    def check_hosts(self, image, *users):
        """daemon's shell is nologin, and ann's password is locked."""
        command = """
            hostname; id -un; cat "$PBS_NODEFILE"
            ssh batch-2 'echo $(hostname) $TWINQ_VNODE $GIVEN $PWD; ssh batch-0 hostname; exit 7'
            echo $?
            echo piped | ssh $USER@batch-1 'cat >"$TMPDIR/$USER"'
            ssh batch-1 'cat "$TMPDIR/$USER"'
            scp batch-1:/etc/hosts $USER.hosts && grep -c batch- $USER.hosts
            ssh -qtt batch-1 'test -t 0 && echo terminal' </dev/null
            ssh batch-3 true 2>&1 | head -n 1"""
        jobs = {user: self.start(user, command, user, vnodes=3, environment={"GIVEN": "own"},
                                 **({"image": image} if image else {"hosts": True}))
                for user in users}
        for user, job in jobs.items():
            self.assertEqual(self.expect(job), [
                "batch-0", user, "batch-0", "batch-1", "batch-2", f"batch-2 2 own {self.folder}",
                "batch-0", "7", "piped", "3", "terminal",
                "twinq: cannot reach batch-3: this task has no such vnode"])
            self.assertEqual(len(self.attempts(job[1])[0]["outputs"]), 1)
        self.expect_nothing_left()

    def test_hosts_in_a_root_folder_reach_each_other(self):
        self.check_hosts("tiny", "daemon", "root")

    def test_hosts_without_an_image_reach_each_other(self):
        self.check_hosts(None, "ann")

    @unittest.skipUnless(APPTAINER, "needs apptainer on PATH")
    def test_hosts_in_an_image_file_reach_each_other(self):
        run(APPTAINER, "--quiet", "build", self.store / "packed.sif", self.tiny)
        self.write("images/broken.sif", "no image")
        self.expect(self.start("broken", "true", image="broken.sif"), "failed", "format not recog")
        self.check_hosts("packed", "daemon", "root")

    def test_an_image_is_read_only_and_its_links_lead_within_it(self):
        (self.tiny / "etc").mkdir()
        (self.tiny / "var/running").mkdir(parents=True)
        (self.tiny / "run").symlink_to("/var/running")
        (self.tiny / "etc/resolv.conf").symlink_to("../run/resolver/resolv.conf")
        self.write("images/tiny/etc/passwd", "packaged:x:77:77::/:/bin/sh\n")
        self.write("images/tiny/etc/profile", "PATH=/bin; . /etc/profile.d/*.sh\n")
        before = sorted(self.tiny.rglob("*"))
        look = """touch /new || touch /bin/new || touch /etc/new || echo x >>/etc/passwd || echo no
            touch /tmp/a /var/tmp/a "$TMPDIR/a" $USER.made && id -u packaged; ls /usr
            sh -lc 'ssh batch-0 hostname' """
        jobs = [self.start(user, f"({look}) 2>/dev/null; cat /etc/resolv.conf; touch {home}/made",
                           user, image="tiny")
                for user, home in (("ann", "/run/home/ann"), ("root", "."))]
        for job in jobs:
            self.assertEqual(self.expect(job),
                             ["no", "77", "batch-0",
                              *Path("/etc/resolv.conf").read_text().splitlines()])
        self.assertEqual(Path("/run/home/ann/made").stat().st_uid, USERS["ann"])
        self.assertEqual(sorted(self.tiny.rglob("*")), before)

    def test_another_task_of_the_same_user_is_not_let_in(self):
        tell = "cat /etc/ssh/meeting/batch-0"
        first = self.start("first", f"{tell}; {AWAIT_GO}", hosts=True)
        self.await_text(first, "ssh-ed25519")
        address, port = self.output(first).split()[:2]
        second = self.start("second", f"{tell}; ssh -p {port} -i /etc/ssh/gate/key "
                            "-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null "
                            f"-oBatchMode=yes {address} true", hosts=True)
        lines = self.expect(second, "failed")
        self.assertNotEqual(lines[0].split()[0], address)
        self.assertIn("Permission denied (publickey)", lines[-1])
        self.assertEqual(list(self.scratch.rglob("key*")), [])
        self.write("go", "")
        self.expect(first)

    def test_vnodes_stay_for_all_commands_and_the_first_failure_counts(self):
        job = self.start("all", """
            if [ $TWINQ_VNODE = 1 ]; then setsid sleep 999 & exit 5; fi
            until [ -e /etc/ssh/meeting/done-1 ]; do sleep 0.05; done
            ssh batch-1 hostname; exit 6""", image="tiny", vnodes=2, run_on="all")
        self.assertEqual(self.expect(job, "failed"), ["batch-1"])
        self.assertEqual(self.attempts(job[1])[0]["exit_code"], 5)
        self.expect_nothing_left()

    def test_loose_vnodes_find_those_that_start_later(self):
        self.start("other", AWAIT_GO, cores=16)
        job = self.start("loose", """
            if [ $(hostname) = batch-0 ]; then
                grep -c batch- /etc/hosts; touch go; ssh batch-1 'hostname; ssh batch-0 hostname'
                touch end
            fi
            until [ -e end ]; do sleep 0.05; done""",
                         image="tiny", vnodes=2, cores=16, together=False)
        self.assertEqual(self.expect(job), ["2", "batch-1", "batch-0"])
        self.expect_nothing_left()

    def test_each_vnode_has_a_disk_of_its_own(self):
        fill = """dd if=/dev/zero of="$TMPDIR/a" bs=64k count=128 2>/dev/null && echo fits
            dd if=/dev/zero of=/tmp/b bs=64k count=16 2>&1 | grep -o "No space left"
            grep " /tmp " /proc/mounts | tail -n 1 | cut -d" " -f3"""
        job = self.start("disk", f"{fill}; ssh batch-1 '{fill}'; touch \"$TWINQ_SCRATCH/a\"",
                         image="tiny", vnodes=2, disk="8M")
        self.assertEqual(self.expect(job), ["fits", "No space left", "fuse.ext4"] * 2)
        Path("/dev/fuse").chmod(0o600)
        self.addCleanup(Path("/dev/fuse").chmod, 0o666)
        self.assertEqual(self.expect(self.start("memory", fill, image="tiny", disk="8M")), [
            "twinq: warning: files in $TMPDIR count as memory, since /dev/fuse is closed to you",
            "fits", "No space left", "tmpfs"])
        self.expect_nothing_left()

    def test_signals_reach_every_vnode(self):
        loop = "echo $$ >pid-$TWINQ_VNODE; echo up-$TWINQ_VNODE; while :; do sleep 0.05; done"
        job = self.start("signals", f"exec 2>/dev/null; trap 'echo usr1-$TWINQ_VNODE' USR1; {loop}",
                         image="tiny", vnodes=2, run_on="all", disk="1M")
        for vnode in 0, 1:
            self.await_text(job, f"up-{vnode}")
        self.command("qsig", "-s", "USR1", job[1])
        for vnode in 0, 1:
            self.await_text(job, f"usr1-{vnode}")
        self.command("qsig", "-s", "STOP", job[1])
        stat = Path(f"/proc/{(self.folder / 'pid-1').read_text().strip()}/stat")
        self.until(lambda: ") T " in stat.read_text(), "it is stopped")
        self.command("qsig", "-s", "CONT", job[1])
        self.command("qsig", "-s", "USR2", job[1])
        self.expect(job, "failed")
        self.assertEqual(self.attempts(job[1])[0]["signal"], signal.SIGUSR2)
        self.expect_nothing_left()

    def test_a_preempted_task_is_suspended_or_has_its_grace(self):
        self.stop_server()
        self.serve(f"""
            nodes: {{frozen: {{cores: 1, disk: 1G}}, saving: {{cores: 1}}}}
            queues: {{low: {{default: true}}, high: {{priority: 10}}}}
            policy:
              preemption: [{{features: frozen, mode: suspend}},
                           {{features: saving, mode: checkpoint, grace: 1h}}]
            server: {{images: {self.store}}}""")
        frozen = self.start("frozen", """echo up
            until [ -e go ]; do date >"$TMPDIR/a"; sleep 0.05; done; ssh batch-0 hostname""",
                            image="tiny", features="frozen", disk="1M")
        saving = self.start("saving", """[ $TWINQ_ATTEMPT = 1 ] || exit 0
            (trap 'sleep 0.3; echo saved; exit' USR1; echo up; sleep 999 & wait) & wait""",
                            image="tiny", features="saving")
        for job in frozen, saving:
            self.await_text(job, "up")
            self.start(f"{job[0]}-taker", AWAIT_GO, queue="high", features=job[0])
        self.reaches(frozen[1], "suspended")
        self.reaches(saving[1], "waiting")
        self.write("go", "")
        self.assertEqual(self.expect(frozen), ["up", "batch-0"])
        self.assertEqual(self.expect(saving), ["up", "saved"])

    def test_a_cancel_or_a_kill_leaves_nothing(self):
        command = """ssh batch-1 'setsid sleep 999 >/dev/null 2>&1 </dev/null &'
            trap 'ssh batch-1 echo tidied; exit' TERM; echo agent $PPID; sleep 999 & wait"""
        jobs = [self.start(name, command, image="tiny", vnodes=2, disk="1M", rerunnable=False)
                for name in ("cancelled", "command", "agent", "vnode", "launcher")]
        for height, job in enumerate(jobs):
            self.await_text(job, "agent")
            line = [int(self.output(job).split()[1])]
            for _ in range(3):  # bwrap, twinq-vnode and twinq-launch
                line.append(int(Path(f"/proc/{line[-1]}/stat").read_text().split()[3]))
            if height == 0:
                self.call("cancel", id=job[1], kill_delay_ms=100000)
            else:
                child = Path(f"/proc/{line[0]}/task/{line[0]}/children").read_text().split()[0]
                os.kill([int(child), line[0], line[2], line[3]][height - 1], signal.SIGKILL)
        self.assertEqual(self.expect(jobs[0], "cancelled")[-1], "tidied")
        self.expect(jobs[1], "failed")
        self.expect(jobs[2], "failed", "vnode 0 was killed")
        self.expect(jobs[3], "failed")
        self.expect(jobs[4], "node-failed")
        self.expect_nothing_left()

    def test_what_is_missing_fails_the_task_with_its_cause(self):
        (self.store / "empty").mkdir()
        (self.store / "closed").mkdir(0o700)
        jobs = {cause: self.start(image, "touch ran", image=image, vnodes=2)
                for image, cause in {"absent": f"there is no image absent in {self.store}",
                                     "empty": "the image's /bin/sh: No such file",
                                     "closed": "closed: Permission denied"}.items()}
        for cause, job in jobs.items():
            self.expect(job, "failed", cause)
        for helper, package in ("bwrap", "bubblewrap"), ("sshd", "openssh-server"):
            with without(helper):
                self.expect(self.start(helper, "touch ran", image="tiny", vnodes=2), "failed",
                            f"needs {helper} (from {package}), which is not installed")
        self.assertFalse((self.folder / "ran").exists())
        self.expect_nothing_left()

    def test_each_location_has_its_own_store(self):
        self.stop_server()
        self.serve("nodes: {a: {cores: 1, location: east}, b: {cores: 1, location: west}}\n"
                   f"server: {{images: {{east: {self.store}}}}}")
        east, west = (self.start(place, "hostname", image="tiny", location=place)
                      for place in ("east", "west"))
        self.assertEqual(self.expect(east), ["batch-0"])
        self.expect(west, "failed", "no store of images for this node")

    def test_an_interactive_job_has_its_terminal_in_the_image(self):
        session = Session(self, "-l", "image=tiny,nodes=2").begin()
        session.type("ssh batch-1\r")
        session.expect("BusyBox")
        session.type("echo $(hostname) $(stty size); exit\r")
        session.expect(r"batch-1 30 100[\s\S]*prompt:")
        session.type("exit\r")
        self.assertEqual(session.ends()["outcome"], "completed")


class UnderSlurm(WithImages, ClusterCase):
    def setUp(self):
        super().setUp()
        self.serve(f"{SITE}  images: {self.store}\n  poll_interval: 0.2s\n")

    def test_loose_vnodes_on_two_nodes_meet_in_the_home(self):
        job = self.start("loose", """
            if [ $(hostname) = batch-0 ]; then
                ssh batch-1 'hostname; ssh batch-0 hostname'
                until grep -Eq "^127.+ batch-1" /etc/hosts; do sleep 0.05; done
                grep batch- /etc/hosts | cut -d" " -f1 | sort -u | wc -l; touch end
            fi
            until [ -e end ]; do sleep 0.05; done""",
                         image="tiny", vnodes=2, cores=4, together=False)
        self.assertEqual(self.expect(job), ["batch-1", "batch-0", "2"])
        self.assertEqual(list(Path("/run/home/ann").glob(".twinq*")), [])

    def test_mpi_starts_its_ranks_in_the_vnodes(self):
        self.assertIn("disk is not enforced for", " ".join(self.call("info")["not_enforced"]))
        subprocess.run(["mpicc", "-o", self.folder / "ranks", self.write("ranks.c", MPI_PROGRAM)],
                       check=True)
        job = self.start("mpi", "mpiexec ./ranks", hosts=True, nodes=2, cores=2)
        self.assertEqual(sorted(self.expect(job)),
                         [f"{rank} batch-{rank // 2} 6" for rank in range(4)])
