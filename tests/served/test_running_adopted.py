"""Attempts across the death of their server, and of their machine."""
import signal
from pathlib import Path

from running import RunningCase, is_alive
from served import needs_root, until_exists

ONCE_THEN_QUICK = "echo $TWINQ_ATTEMPT; touch $TMPDIR/x; [ $TWINQ_ATTEMPT = 2 ] || exec sleep 999"


class Adoption(RunningCase):
    def test_jobs_end_and_keep_to_their_limits_without_a_server(self):
        self.start()
        early = self.run_job(f"echo ran; {until_exists('early')}; exit 7", "early.out")
        late = self.run_job(f"echo ran; {until_exists('late')}; exit 8", "late.out")
        stopped = self.run_job("sleep 999")
        shared = self.run_job("echo $TWINQ_INDEX >>$TMPDIR/seen; cat $TMPDIR/seen; "
                              + until_exists("late"), "shared", sweep="1-2", cores=13, nodes=2)
        launcher = self.launcher_of(early)
        self.lines("early.out")
        cgroups = self.cgroups_of(self.first_pid(early))
        self.first_pid(stopped), self.lines("late.out"), self.lines("shared")
        slow = self.run_job("sleep 999", "slow", limit="0.3s")
        self.until((self.folder / "slow").exists, "the last has begun")
        self.kill_server()
        self.write("early", "")
        self.until(lambda: not is_alive(launcher), "the first has ended")
        self.assertEqual([folder for folder in cgroups if folder.exists()], [])
        self.assertIn("job killed: walltime", self.lines("slow")[0])
        self.start()
        self.assert_ends(early, "failed", exit_code=7, attempt=1)
        self.assert_ends(slow, "timeout")
        self.call("cancel", id=stopped, kill_delay_ms=3600000)
        self.assert_ends(stopped, "cancelled", signal=signal.SIGTERM)
        self.write("late", "")
        self.assert_ends(late, "failed", exit_code=8, attempt=1)
        self.assert_ends(shared, "completed")
        self.assertEqual(self.text("early.out") + self.text("late.out"), "ran\nran\n")
        self.assertEqual(self.text("shared"), "1\n1\n2\n")
        self.assert_nothing_is_left()

    def test_a_start_that_cannot_be_made_waits_and_is_made_once(self):
        self.share_programs()
        self.start()
        launcher = self.libexec / "twinq-launch"
        launcher.chmod(0o644)
        delayed, cancelled = self.run_job("echo ran", "delayed"), self.run_job("touch never")
        self.until(lambda: "waits to start" in self.log.read_text(), "the server says so")
        self.call("cancel", id=cancelled)
        self.assert_ends(cancelled, "cancelled")
        launcher.chmod(0o755)
        self.assert_ends(delayed, "completed", attempt=1)
        launcher.chmod(0o644)
        unbegun = self.run_job("echo ran >>delayed")
        self.reaches(unbegun, "running")
        self.kill_server()
        launcher.chmod(0o755)
        self.start()
        self.assert_ends(unbegun, "completed", attempt=1)
        self.assertEqual(self.text("delayed"), "ran\nran\n")
        self.assertFalse((self.folder / "never").exists())

    @needs_root
    def test_a_reboot_loses_what_ran_even_if_its_record_is_gone(self):
        self.start()
        numbers = [self.run_job(ONCE_THEN_QUICK, name) for name in ("kept", "gone")]
        self.lines("kept"), self.lines("gone")
        cgroups = self.cgroups_of(self.first_pid(numbers[0]))
        doomed = [self.launcher_of(numbers[0]), self.first_pid(numbers[0])]
        record = self.state / "attempts" / str(self.attempts(numbers[1])[0]["id"])
        launcher, pid = self.launcher_of(numbers[1]), self.first_pid(numbers[1])
        self.kill_server()
        for process in (*doomed, pid):
            self.kill(process)
        self.until(lambda: not is_alive(launcher), "the second has cleared up")
        record.unlink()
        boot_id = self.write("boot_id", "0a0a0a0a-0000-4000-8000-000000000000\n")
        self.start_with_own_mounts(f"mount --bind {boot_id} /proc/sys/kernel/random/boot_id")
        for number, name in zip(numbers, ("kept", "gone")):
            self.assert_ends(number, "completed", attempt=2)
            self.assertEqual([self.attempts(number)[0][key] for key in ("outcome", "message")],
                             ["node-failed", "the machine was restarted while it ran"])
            self.assertEqual(self.text(name), "1\n2\n")
        self.assert_nothing_is_left(cgroups)

    def test_the_shared_scratch_of_a_finished_job_goes_at_the_next_start(self):
        self.start()
        job = self.run_job(f"echo $TMPDIR; {until_exists('go')}", "out", sweep="1-2", cores=13,
                           nodes=2)
        folder, note = Path(self.lines("out")[0]), self.state / "attempts" / f"scratch-{job}"
        noted = note.readlink()
        self.write("go", "")
        self.assert_ends(job, "completed")
        self.assert_nothing_is_left()
        self.kill_server()
        folder.mkdir()
        note.symlink_to(noted)
        self.start()
        self.assert_nothing_is_left()
