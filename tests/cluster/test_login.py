"""Submission from a login node, through libexec/twinq/remote and a real sshd."""
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from cluster import PRIVATE, SITE, USERS, ClusterCase, append, run, wait_for
from test_interactive import Session

ODD = "it's \"odd\" $HOME `id` ! * \\ é"
# The login node sees neither the server's state nor its socket.
ON_LOGIN = ("unshare", "--mount", "--uts", "sh", "-ec",
            f'hostname login; mount -t tmpfs none {PRIVATE}; '
            'exec setpriv --reuid ann --regid ann --clear-groups "$@"', "-")


def start_sshd(folder):
    """Lets ann in by a key."""
    keys = Path("/run/home/ann/.ssh")
    keys.mkdir()
    for key in folder / "host", keys / "id_ed25519":
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    shutil.copy(keys / "id_ed25519.pub", keys / "authorized_keys")
    append(keys / "known_hosts", "head " + (folder / "host.pub").read_text())
    run("chown", "-R", "ann:ann", keys)
    run("sed", "-i", "s/^ann:!/ann:*/", "/etc/shadow")
    Path("/run/sshd").mkdir(exist_ok=True)
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1\nHostKey {folder}/host\nPidFile {folder}/sshd.pid\n"
        "KexAlgorithms curve25519-sha256\nAcceptEnv TWINQ_CALL\n")
    sshd = subprocess.Popen([shutil.which("sshd"), "-D", "-f", folder / "sshd_config"])
    wait_for((folder / "sshd.pid").exists, "sshd listens")
    return sshd


class LoginNode(ClusterCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.slurm.daemons["sshd"] = start_sshd(cls.slurm.folder)

    def setUp(self):
        super().setUp()
        self.serve(SITE + "  poll_interval: 0.3s\n")
        self.work = self.folder / ODD
        self.work.mkdir()
        os.chown(self.work, USERS["ann"], USERS["ann"])
        self.login = {"TWINQ_HOST": "head", "HOME": "/run/home/ann", "USER": "ann", "ODD": ODD,
                      "PATH": f"{self.libexec}/remote:/usr/bin:/bin:/sbin"}

    def shell(self, script, **options):
        return self.command(*ON_LOGIN, "bash", "-ec", f'cd "$ODD"; {script}',
                            environment=self.login, **options)

    def test_commands_keep_their_folder_words_variables_and_input(self):
        (self.work / "my job.sh").write_text('#PBS -j oe\ncd "$PBS_O_WORKDIR"\n'
                                             'echo "$USER $(umask) $ODD" >"from-$1"\n')
        done = self.shell("""
            umask 027
            printf 'a\\nb\\n' | while read -r name; do qsub -v ODD -F $name 'my job.sh'; done
            echo 'echo piped' | qsub -o piped
            twinq submit --wait -o words printf '<%s>' "$ODD" '' $'two\\nlines'
            echo 'command: echo "$ODD"' | twinq submit -o variable -
            held=$(qsub -h -N idle -- true)
            qstat "$held" >listed
            qdel "$held"
            twinq wait 1 2 3 5""")
        self.assertEqual(done.stdout.split(), ["1.head", "2.head", "3.head", "4", "5"])
        self.assertEqual(done.stderr, "")
        for name, text in {"from-a": f"ann 0027 {ODD}\n", "from-b": f"ann 0027 {ODD}\n",
                           "piped": "piped\n", "words": f"<{ODD}><><two\nlines>",
                           "variable": f"{ODD}\n"}.items():
            self.assertEqual((self.work / name).read_text(), text)
        self.assertRegex((self.work / "listed").read_text(), r"6\.head +idle +ann +0 H")
        self.assertEqual(self.job(6)["outcome"], "cancelled")

    def test_failures_come_back_and_replays_stay(self):
        self.assertIn("Unknown Job Id", self.shell("qstat 99", status=153).stderr)
        self.assertIn(f"head has no folder {PRIVATE}/own",
                      self.shell(f"mkdir {PRIVATE}/own; cd {PRIVATE}/own; qstat", status=1).stderr)
        self.shell(f"cd {PRIVATE}; twinq generate --jobs 3 --cores 4 -o jobs.csv; test -s jobs.csv")

    def test_an_interactive_job_has_the_login_node_s_terminal(self):
        stand_in = self.folder / "bin"
        stand_in.mkdir()
        self.write("bin/qsub", "#!/bin/sh\nexec env {} {} qsub \"$@\"\n".format(
            shlex.join(f"{name}={value}" for name, value in self.login.items()),
            shlex.join(ON_LOGIN)), 0o755)
        self.environment["PATH"] = f"{stand_in}:{self.environment['PATH']}"
        session = Session(self, "-l", "host=n2").begin()
        session.type("echo $USER on $(hostname) $(stty size)\r")
        session.expect("ann on n2 30 100")
        session.type("sh -c 'echo $((6 * 7)); exec sleep 600'\r")
        session.expect("42")
        session.type("\x03")
        session.expect("prompt:")
        session.type("exit 0\r")
        self.assertEqual(session.ends()["outcome"], "completed")
