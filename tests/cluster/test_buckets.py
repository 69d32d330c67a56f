"""Tasks that mount buckets of a real S3 server, under the local executor."""
import json
import os
import signal
from pathlib import Path

from buckets import KEY_ID, SECRET, ObjectStore, needs_s3
from cluster import USERS, MachineCase, without

AWAIT_GO = "touch ready; while [ ! -e go ]; do sleep 0.05; done"


def command_lines():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield int(path.parent.name), path.read_bytes().decode().split("\0")
        except OSError:
            continue


def mounters():
    return [pid for pid, words in command_lines()
            if words[0].endswith("rclone") and words[1] == "mount"]


@needs_s3
class Buckets(MachineCase):
    def setUp(self):
        super().setUp()
        self.store = ObjectStore(self, USERS["ann"])
        self.data = self.store.folder / "data"
        self.serve()

    def send(self, command, *mounts, status=0, **keys):
        job = {"command": command, "mounts": list(mounts), **keys}
        return self.command("twinq", "submit", self.write("job.yaml", json.dumps(job)),
                            user="ann", status=status)

    def start(self, command, *mounts, **keys):
        return int(self.send(command, *mounts, **keys).stdout)

    def start_and_pause(self, before, after, *mounts):
        job = self.start(f"{before}; {AWAIT_GO}; {after}", *mounts)
        self.until(lambda: (self.folder / "ready").exists() or self.job(job)["state"] == "finished",
                   "it is ready")
        self.assertEqual(self.job(job)["state"], "running", self.job(job))
        return job

    def expect(self, job, outcome, message=""):
        ended = self.reaches(job)
        self.assertEqual(ended["outcome"], outcome, ended)
        self.assertIn(message, ended.get("message", ""))

    def expect_nothing_left(self):
        self.assertEqual(mounters(), [])
        self.assertNotIn("fuse.rclone", Path("/proc/mounts").read_text())

    def test_all_is_uploaded_by_the_end_and_no_key_shows(self):
        (self.data / "in").mkdir()
        (self.data / "in/a b").write_text("given\n")
        job = self.start_and_pause(
            "env; ! touch source/new || exit",
            "cp 'source/a b' bucket/copy && head -c 20000000 /dev/zero >bucket/large && "
            "exec 7>bucket/open && echo 1 >&7 && (sleep 999 &)",
            self.store.mount(bucket="s3://data/out"),
            self.store.mount(bucket="data/in/", path="~/source", read_only=True))
        self.assertEqual([os.stat(f"/proc/{pid}").st_uid for pid in mounters()], [USERS["ann"]] * 2)
        shown = [" ".join(words) for _, words in command_lines()]
        self.write("go", "")
        self.expect(job, "completed")
        self.assertEqual((self.data / "out/copy").read_text(), "given\n")
        self.assertEqual((self.data / "out/large").stat().st_size, 20000000)
        self.assertEqual((self.data / "out/open").read_text(), "1\n")
        self.assertFalse((self.data / "in/new").exists())
        self.expect_nothing_left()
        shown += [self.command(*words).stdout for words in (
            ("twinq", "status", job), ("twinq", "history"), ("qstat", "-f", job))]
        shown += [path.read_bytes().decode("latin-1") for path in (
            self.log, *self.folder.glob("twinq-*"), *self.state.glob("store.db*"))]
        for key in KEY_ID, SECRET:
            self.assertFalse([text for text in shown if key in text])

    def test_a_bucket_that_cannot_be_used_fails_the_task_before_its_command(self):
        wrong = self.write("wrong", f"access_key={KEY_ID}\nsecret_key=not-the-secret\n")
        cases = {
            "there is no bucket absent at http": {"bucket": "absent/folder"},
            "SignatureDoesNotMatch": {"credentials": str(wrong)},
            "connection refused": {"endpoint": "http://127.0.0.1:9001"},
            "cannot read the credentials": {"credentials": "~/missing"},
            "needs an `endpoint`": {"bucket": "oss://data", "endpoint": None},
        }
        jobs = {cause: self.start("touch ran", self.store.mount(),
                                  self.store.mount(path="other", **keys))
                for cause, keys in cases.items()}
        for cause, job in jobs.items():
            self.expect(job, "failed", cause)
        for helper in "rclone", "fusermount3":
            with without(helper):
                job = self.start("touch ran", self.store.mount(), environment={"PATH": "/usr/bin"})
                self.expect(job, "failed", f"a mount needs {helper}")
        self.assertFalse((self.folder / "ran").exists())
        self.expect_nothing_left()

    def test_an_upload_that_keeps_failing_fails_the_task(self):
        job = self.start_and_pause("exec 7>bucket/result", "echo 1 >&7",
                                   self.store.mount(patience=0))
        self.store.stop()
        self.write("go", "")
        self.expect(job, "failed", "cannot upload result to the bucket data")
        self.expect_nothing_left()

    def test_an_outage_within_the_patience_loses_nothing(self):
        job = self.start_and_pause("exec 7>bucket/result", "echo 1 >&7", self.store.mount())
        self.store.stop()
        self.write("go", "")
        log = Path(f"/proc/{mounters()[0]}/fd/2")
        self.until(lambda: "failed to upload" in log.read_text(), "an upload fails")
        self.store.start()
        self.expect(job, "completed")
        self.assertEqual((self.data / "result").read_text(), "1\n")

    def test_the_death_of_rclone_fails_the_task(self):
        job = self.start_and_pause("exec 7>bucket/result; echo 1 >&7", "true", self.store.mount())
        os.kill(mounters()[0], signal.SIGKILL)
        self.write("go", "")
        self.expect(job, "failed", "cannot upload result to the bucket data: rclone has died")

    def test_a_cancelled_task_uploads_within_its_kill_delay(self):
        job = self.start_and_pause("exec 7>bucket/result; echo 1 >&7", "true", self.store.mount())
        self.call("cancel", id=job, kill_delay_ms=100000)
        self.expect(job, "cancelled")
        self.assertEqual((self.data / "result").read_text(), "1\n")
        self.expect_nothing_left()

    def test_a_bad_mount_is_refused_without_being_quoted(self):
        mount = self.store.mount
        for cause, mounts in {
            "cannot hold a bucket's keys": [mount(secret_access_key=SECRET)],
            "with no keys in it": [mount(endpoint=f"http://id:{SECRET}@127.0.0.1:9000")],
            "must be a name": [mount(bucket=f"id:{SECRET}@data")],
            'cannot hold ".."': [mount(path="a/../..")],
            "other than /": [mount(path="/")],
            "needs a path": [{"bucket": "data"}],
            "overlap": [mount(), mount(path="./bucket/inner")],
            "at most 16": [mount(path=f"m{number}") for number in range(17)],
            "patience": [mount(patience="long")],
        }.items():
            errors = self.send("true", *mounts, status=2).stderr
            self.assertIn(cause, errors)
            self.assertNotIn(SECRET, errors)
