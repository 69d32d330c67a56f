"""The Slurm executor when Slurm is slow, away or forgetful, and when people go behind its back."""
import shutil

from cluster import SETTINGS, run
from test_executor import FAST, WAIT, ExecutorCase

TIMED_OUT = "echo 'error: Socket timed out on send/recv operation' >&2; exit 1"


class Faults(ExecutorCase):
    settings = SETTINGS + "PartitionName=short Nodes=n3 MaxTime=5\n"

    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"

    def wrap(self, program, script):
        """Replaces one of Slurm's commands. The script has the real one as `real`."""
        self.write(f"{program}.new", f'#!/bin/sh\ncd {self.folder}\n'
                   f'real() {{ {shutil.which(program)} "$@"; }}\n{script}\n',
                   0o755).rename(self.folder / "bin" / program)

    def unwrap(self, program):
        (self.folder / "bin" / program).unlink()

    def test_lost_answers_and_killed_servers_start_nothing_twice(self):
        self.serve(FAST + "  command_timeout: 3s\n")
        self.wrap("sbatch", f'mkdir lied && {{ real "$@"; {TIMED_OUT}; }}\n'
                  'mkdir hung && { real "$@"; exec sleep 600; }\nreal "$@"')
        numbers = [self.begin(name, "true") for name in "ab"]
        for number in numbers:
            self.reaches(number)

        # Killed before it knows the id, then before the release, and then after it.
        self.wrap("sbatch", 'real "$@"; touch sent; exec sleep 600')
        numbers.append(self.begin("c", WAIT.format("go") + "; exit 4"))
        self.has_begun("sent")
        self.kill_server()
        self.unwrap("sbatch")
        run("scontrol", "release", *self.slurm.jobs())  # as a hasty administrator might
        self.wrap("scontrol", '[ "$1" = release ] && touch asked && exec sleep 600\nreal "$@"')
        self.serve(FAST)
        self.has_begun("asked")
        self.kill_server()
        self.wrap("scontrol", 'real "$@" || exit\n[ "$1" != release ] || exec sleep 600')
        self.serve(FAST)
        self.has_begun("c")
        self.kill_server()
        self.unwrap("scontrol")
        self.write("go", "")
        self.until(lambda: not self.slurm.jobs(), "it ends with no server, and no stray is left")
        self.serve(FAST)
        self.assertEqual(self.ending(numbers[2]), ("failed", 4, None))
        self.assertEqual([self.starts_of(name) for name in "abc"], [1, 1, 1])
        self.assertEqual([len(self.attempts(number)) for number in numbers], [1, 1, 1])

    def test_orders_outlast_an_outage_and_a_restart(self):
        self.serve(FAST)
        self.addCleanup(run, "scontrol", "update", "NodeName=gpu1", "State=RESUME", check=False)
        doomed, lasting = self.begin("doomed"), self.begin("lasting", WAIT.format("go"))
        self.has_begun("doomed", "lasting")
        for program in "squeue", "sinfo", "scontrol", "scancel", "sbatch":
            self.wrap(program, TIMED_OUT)
        self.logs("Slurm cannot be asked")
        self.call("cancel", id=doomed)
        self.call("set-nodes", nodes="gpu1", health="drained", note="meanwhile")
        late, withdrawn = self.begin("late", "true"), self.begin("withdrawn")
        self.reaches(withdrawn, "running")
        self.call("cancel", id=withdrawn)
        self.assertEqual(self.ending(withdrawn)[0], "cancelled")
        self.kill_server()
        self.serve(FAST)
        shutil.rmtree(self.folder / "bin")
        self.write("go", "")
        self.assertEqual([self.ending(number)[0] for number in (doomed, lasting, late)],
                         ["cancelled", "completed", "completed"])
        self.assertEqual(run("sinfo", "-h", "-n", "gpu1", "-o", "%E"), "meanwhile\n")
        self.assertFalse((self.folder / "withdrawn").exists())

    def test_what_slurm_has_forgotten_is_looked_up_or_held(self):
        self.serve(FAST)
        logged = self.begin("logged")
        recalled = self.begin("recalled", WAIT.format("go") + "; exit 7")
        unknown = self.begin("unknown", WAIT.format("go"))
        self.has_begun("logged", "recalled", "unknown")
        ids = [self.slurm_id(number) for number in (logged, recalled, unknown)]
        self.kill_server()
        run("scancel", ids[0], ids[2])
        self.write("go", "")
        self.until(lambda: not self.slurm.jobs(), "all end")
        self.wrap("squeue", 'real "$@" --jobs=$(seq -s, %d %d)' % (
            int(max(ids, key=int)) + 1, int(max(ids, key=int)) + 5))
        self.wrap("sacct", f'real "$@" >records; s=$?; grep "^{ids[0]}|" records; exit $s')
        self.serve(FAST)
        self.assertEqual(self.ending(logged)[0], "cancelled")
        self.assertEqual(self.ending(recalled), ("failed", 7, None))
        self.assertIn("Slurm has forgotten it", self.reaches(unknown, "held")["message"])
        self.assertEqual(self.starts_of("unknown"), 1)
        self.call("release", id=unknown)
        self.assertEqual(self.ending(unknown)[0], "completed")

    def test_a_released_job_that_slurm_loses_before_it_begins_is_sent_again(self):
        self.serve(FAST)
        self.addCleanup(run, "scontrol", "update", "PartitionName=batch", "State=UP")
        run("scontrol", "update", "PartitionName=batch", "State=DOWN")
        number = self.begin("lost", "true", rerunnable=False)
        self.until(lambda: self.in_slurm(number, "%Q") != "0", "it is released")
        first = int(self.slurm_id(number))
        self.wrap("sacct", f'echo "{first}|0|COMPLETED|0:0|$(date +%s)|$(date +%s)"')  # not its own
        self.wrap("squeue", f'real "$@" --jobs={first + 1},{first + 2}')
        self.logs("Slurm lost it before it began")
        run("scancel", first)
        run("scontrol", "update", "PartitionName=batch", "State=UP")
        self.reaches(number)
        self.assertEqual((self.outcomes(number), self.starts_of("lost")), (["completed"], 1))

    def test_a_job_that_slurm_does_not_start_is_told_of_and_taken_back(self):
        # With another server's mark, it is neither adopted nor counted.
        foreign = run("sbatch", "--parsable", "-o", "/dev/null", "-w", "n1,n2", "-N2",
                      f"--comment=twinq:{'0' * 16}:1",
                      "--exclusive", "--wrap", "sleep 600").strip()
        self.until(lambda: self.slurm.jobs("-t", "running"), "another's job is in the way")
        self.serve(FAST.replace("[batch]", "[batch, short]") + "  start_timeout: 4s\n"
                   "queues: {batch: {default: true}, short: {}}\n")
        blocked = self.begin("blocked", "true", on_nodes="n1")
        unique = self.begin("unique", "true", on_nodes="n1", rerunnable=False)
        held = self.begin("held", "true", on_nodes="n2")
        hopeless = self.submit("true", on_nodes="n3", queue="short", limit="1h")
        self.until(lambda: self.in_slurm(held, "%Q") != "0", "it is released")
        run("scontrol", "hold", self.slurm_id(held))
        self.assertEqual(self.reaches(hopeless)["message"],
                         "Slurm will never start it (PartitionTimeLimit)")
        self.assertIn("held in Slurm (JobHeldAdmin)", self.reaches(held, "held")["message"])
        self.until(lambda: self.outcomes(blocked)[0] == "node-failed", "it is taken back")
        self.assertIn("Slurm does not start it", self.job(unique)["message"])
        run("scancel", foreign)
        self.call("release", id=held)
        for number in blocked, unique, held:
            self.assertEqual(self.ending(number)[0], "completed")
        self.assertEqual(self.outcomes(unique), ["completed"])
        self.assertEqual([self.starts_of(name) for name in ("blocked", "unique", "held")], [1] * 3)

    def test_a_refusal_fails_the_job_but_a_closed_partition_does_not(self):
        self.serve(FAST)
        self.wrap("sbatch", 'real "$@" --constraint=unheard-of')
        self.assertRegex(self.reaches(self.submit("true"))["message"],
                         "^Slurm refuses it: .*Invalid feature")
        self.unwrap("sbatch")
        self.addCleanup(run, "scontrol", "update", "PartitionName=batch", "State=UP")
        run("scontrol", "update", "PartitionName=batch", "State=DRAIN")
        number = self.submit("true")
        self.logs("it waits until Slurm takes it")
        self.assertIn("partition not available", self.command("twinq", "status", number).stdout)
        run("scontrol", "update", "PartitionName=batch", "State=UP")
        self.assertEqual(self.ending(number)[0], "completed")

    def test_a_newer_slurm_is_told_each_task_and_what_it_does_is_checked(self):
        self.wrap("scontrol", '[ "$2" = config ] || { real "$@"; exit; }\n'
                  'real "$@" | sed "/^SLURM_VERSION/s/=.*/= 24.05.1/"')
        self.wrap("sbatch", 'echo "$@" >arguments\nreal "$@" --distribution=block -w n1,n2 -N2')
        self.serve(FAST)
        number = self.begin("spread", nodes=2, total_cores=5)
        self.logs("Slurm gave it other amounts than twinq chose (n1: cpu=4; n2: cpu=1)")
        self.assertIn("--distribution=arbitrary --nodelist=n1,n1,n1,n2,n2",
                      (self.folder / "arguments").read_text())
        self.assertIn("other amounts", self.command("twinq", "status", number).stdout)

    def test_an_account_goes_to_slurm_unless_it_is_refused_there(self):
        self.serve(FAST)
        self.wrap("sbatch", 'case "$*" in *account=alien*) echo "sbatch: error: Invalid account '
                  'or account/partition combination specified" >&2; '
                  'exit 1; esac; real "$@"')
        numbers = [self.submit("true", account=name) for name in ("physics", "alien", "alien")]
        self.assertEqual([self.ending(number)[0] for number in numbers], ["completed"] * 3)
        self.assertEqual([self.in_slurm(number, "%a") for number in numbers],
                         ["physics", "(null)", "(null)"])
        self.assertEqual(self.log.read_text().count('refuses the account "alien"'), 1)

    def test_one_owners_stuck_sbatch_holds_up_no_other(self):
        self.serve(FAST)
        self.wrap("sbatch", '[ $(id -un) = ann ] && touch stuck && exec sleep 600\nreal "$@"')
        self.command("twinq", "submit", "--sweep", "1-12", "true", user="ann")
        self.has_begun("stuck")
        self.assertEqual(self.ending(self.submit("true"))[0], "completed")
        self.assertNotIn("no answer", self.log.read_text())

    def test_only_the_stored_id_counts(self):
        self.serve(FAST)
        self.wrap("sbatch", 'echo "$@" >arguments; real "$@"')
        renamed, requeued = self.begin("renamed", WAIT.format("go")), self.begin("requeued")
        self.has_begun("renamed", "requeued")
        mark = next(word for word in (self.folder / "arguments").read_text().split()
                    if word.startswith("--comment="))
        copy = self.command(shutil.which("sbatch"), "--parsable", "--hold", mark, "--wrap", "true",
                            user="bob").stdout.strip()
        run("scontrol", "update", f"JobId={self.slurm_id(renamed)}", "Name=x", "Comment=y")
        first = self.slurm_id(requeued)
        self.requeue(first)
        self.until(lambda: self.starts_of("requeued") == 2, "it runs again")
        self.assertEqual(self.outcomes(requeued), ["preempted", None])
        self.assertEqual(sorted(self.slurm.jobs()),
                         sorted(map(self.slurm_id, (renamed, requeued))), copy)
        self.write("go", "")
        self.assertEqual(self.ending(renamed)[0], "completed")
