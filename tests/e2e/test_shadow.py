"""`forecast --slurm`, on a Slurm that is newer, larger, broken or with accounts."""
import json
import os
from unittest import mock

from fake_slurm import FakeSlurm
from harness import SHARED, TwinqCase, needs_shared

SHARES = """\
Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare
root|||0.000000|900000|1.000000|
 lab||1|1.000000|900000|1.000000|
  lab|ann|1|0.500000|900000|1.000000|0.500000
  lab|bob|1|0.500000|0|0.000000|1.000000
"""


class ShadowTest(TwinqCase):
    def setUp(self):
        super().setUp()
        self.slurm = FakeSlurm(self.folder / "slurm")

    def forecast(self, *arguments, **options):
        with mock.patch.dict(os.environ, PATH=f"{self.slurm.install()}:{os.environ['PATH']}"):
            return self.twinq("forecast", "--slurm", *arguments, **options)

    def report(self, *arguments):
        report = json.loads(self.forecast("--json", *arguments).stdout)
        report["jobs"] = {job["slurm_id"]: job for job in report["jobs"]}
        report["left_out"] = " ".join(gap["what"] for gap in report["left_out"])
        return report

    def minutes(self, report, other=False):
        """Until each job's start, which is None if it is unknown."""
        starts = {name: (job["other"] if other else job).get("start_ms")
                  for name, job in report["jobs"].items()}
        return {name: start and (start // 1000 - self.slurm.now) // 60
                for name, start in starts.items()}

    def test_gpus_threads_and_whole_nodes_as_newer_releases_spell_them(self):
        slurm = self.slurm
        slurm.add_node("a1", Gres="gpu:a100:4(S:0-1)", GresUsed="gpu:a100:3(IDX:0-1,3)")
        slurm.add_node("h1", Gres="gpu:h100:2(S:0),shard:8")
        slurm.add_node("t1", cpus=8, PartitionName="smt")
        slurm.add_running("a1,h1", 20, cpus=3, NumNodes=2,
                          details="Nodes=a1 CPU_IDs=0,2 Mem=200 GRES=gpu:a100:3(IDX:0-1,3) "
                                  "Nodes=h1 CPU_IDs=0 Mem=100 GRES=gpu:h100:1(IDX:0)")
        slurm.add_running("t1", 40, cpus=2, Partition="smt")
        short = {"TimeLimit": "5:00"}
        slurm.add_job(**short, **{"tres-per-node": "gres/gpu:h100:1"})
        slurm.add_job(**short, **{"tres-per-task": "cpu=1,gres/gpu:a100=2"})
        slurm.add_job(cpus=4, Partition="smt", Threads=1, **short)
        slurm.add_job(cpus=5, Partition="smt", **short)
        slurm.add_job(details="Exclusive=NODE", **{"tres-per-job": "gres/gpu:h100:1,gres/nic:1"})
        report = self.report()
        self.assertEqual(self.minutes(report), {"3": 0, "4": 20, "5": 40, "6": 0, "7": 20})
        self.assertIn("generic resources other than GPUs", report["left_out"])

    def test_slurms_own_order_holds_until_the_weights_change(self):
        slurm = self.slurm
        slurm.add_node("n1")
        slurm.add_running("n1", 10)
        slurm.add_job(4, TimeLimit="30:00", StartTime=slurm.now + 4200)
        slurm.add_job(4, PriorityLong=4_100_000_000, SubmitTime=slurm.now - 30)
        report = self.report("--set", "policy.priority.age=1000")
        self.assertEqual(self.minutes(report), {"3": 10, "2": 70})
        self.assertEqual(self.minutes(report, other=True), {"2": 10, "3": 40})
        self.assertEqual(report["jobs"]["2"]["slurm_start_ms"], (slurm.now + 4200) * 1000)
        report = self.report("--set", "policy.backfill=easy")
        self.assertEqual(self.minutes(report, other=True), {"3": 10, "2": 70})

    def test_usage_and_reservations_count_under_a_whole_other_site(self):
        slurm = self.slurm
        slurm.add_node("n1")
        slurm.texts["sshare"] = SHARES
        slurm.texts["reservations"] = (
            f"ReservationName=mend StartTime={slurm.now - 60} EndTime={slurm.now + 600} Nodes=n1 "
            "Flags=MAINT TRES=cpu=4 Users=ann,bob Accounts=(null) Comment=StartTime=0\n")
        slurm.add_job(4, Account="lab")
        slurm.add_job(4, Account="lab", UserName="bob", UserID=2002)
        site = self.write("other.yaml", "nodes: {n: {count: 1, cores: 4, memory: 4G}}\n"
                                        "policy: {fairshare: {algorithm: fair-tree}}\n")
        report = self.report("-c", site)
        self.assertEqual(self.minutes(report), {"1": 10, "2": 70})
        self.assertEqual(self.minutes(report, other=True), {"2": 10, "1": 70})

    @needs_shared
    def test_the_databases_limits_count(self):
        slurm, data = self.slurm, SHARED / "slurm/sacct"
        slurm.texts.update(qos=(data / "sacctmgr-qos.psv").read_text(),
                           assoc=(data / "sacctmgr-assoc.psv").read_text(),
                           sshare=(data / "sshare.psv").read_text())
        slurm.settings.update(ClusterName="demo", AccountingStorageEnforce="limits,qos",
                              AccountingStorageType="accounting_storage/slurmdbd",
                              PriorityType="priority/multifactor", PriorityWeightFairShare=1000)
        slurm.add_node("n1")
        for _ in range(3):
            slurm.add_job(QOS="debug", UserName="alice", Account="physics", TimeLimit="10:00")
        report = self.report()
        self.assertEqual(self.minutes(report), {"1": 0, "2": 0, "3": 10})
        self.assertEqual(report["left_out"], "")

    def test_partitions_licences_and_dependencies_on_arrays(self):
        slurm = self.slurm
        slurm.add_node("n1", PartitionName="batch,short")
        slurm.partitions["short"] = "MaxTime=00:10:00"
        slurm.texts["licenses"] = "LicenseName=cad@db Total=1 Used=1 Free=0 Remote=yes\n"
        slurm.add_running("n1", 15, cpus=1, Licenses="cad@db:1")
        slurm.add_job(Licenses="cad@db")
        slurm.add_job(Partition="short,batch")
        slurm.add_job(Partition="short", Reason="PartitionTimeLimit")
        for index in range(3):
            slurm.add_job(JobID=5, ArrayTaskID=index, TimeLimit="5:00",
                          details="ArrayTaskThrottle=1")
        slurm.add_job(Dependency="afternotok:1(failed)?afterany:5_*(unfulfilled)")
        slurm.add_job(Dependency="afterok:77(unfulfilled)")
        slurm.add_job(Dependency="afterok:78(failed)")
        report = self.report()
        self.assertEqual(self.minutes(report), {"2": 15, "3": 0, "4": None, "5_[0-2]": 0, "8": 15,
                                                "9": None, "10": None})
        self.assertEqual(report["jobs"]["3"]["queue"], "batch")
        self.assertEqual([name for name, job in report["jobs"].items() if "refusal" in job],
                         ["4", "10"])
        self.assertIn("which Slurm does not show", report["left_out"])
        self.assertEqual(self.minutes(self.report("5_2")), {"5_2": 10})

    def test_a_job_that_slurm_lets_past_a_bound_starts(self):
        slurm = self.slurm
        slurm.add_node("n1")
        slurm.partitions["batch"] = "MaxTime=00:10:00"
        slurm.add_job(Reason="PartitionTimeLimit")
        slurm.add_job(Reason="Resources")
        report = self.report("-p", "easy")
        self.assertEqual(self.minutes(report), {"1": None, "2": 0})
        self.assertEqual(self.minutes(report, other=True), {"1": None, "2": 0})
        self.assertIn("bounds and access lists", report["left_out"])

    def test_a_running_job_lies_unevenly_on_unlike_nodes(self):
        slurm = self.slurm
        slurm.add_node("large", cpus=64, Cores=64, Gres="gpu:4")
        slurm.add_node("small", cpus=2, Cores=2)
        slurm.add_running("large,small", 10, cpus=65, NumNodes=2,
                          details="Nodes=large CPU_IDs=0-63 Mem=100 GRES=gpu:4(IDX:0-3) "
                                  "Nodes=small CPU_IDs=0 Mem=100 GRES=")
        slurm.add_job(TimeLimit="5:00")
        slurm.add_job(2)
        self.assertEqual(self.minutes(self.report()), {"2": 0, "3": 10})

    def test_overbooked_nodes_and_a_job_that_preemption_suspended(self):
        slurm = self.slurm
        slurm.add_node("n1", allocated=4)
        slurm.add_node("n2", allocated=1, StateComplete="mixed+drain", Reason="a\nNodeName=b")
        slurm.add_running("n[1-2]", 10, cpus=5, NumNodes=2)
        slurm.add_running("n1", 20)
        slurm.add_running("n1", 0, State="SUSPENDED", TimeUsed="15:00")
        slurm.add_job(4)
        report = self.report()
        self.assertEqual(self.minutes(report), {"3": 10, "4": 55})
        self.assertIn("shares its cores", report["left_out"])

    def test_what_cannot_be_had_is_left_out_by_cause(self):
        slurm = self.slurm
        slurm.add_node("n1")
        slurm.add_job(Name="\x1b[31m", Account="\x1b[31m")
        slurm.add_job(cpus=2_000_000_000, NumNodes=2_000_000_000)
        slurm.settings["AccountingStorageType"] = "accounting_storage/slurmdbd"
        slurm.scripts["sshare"] = "printf 'sshare: error: \\033[31mno database\\n' >&2; exit 1"
        slurm.texts["qos"] = "Name|Priority\nnormal|high\n"
        done = self.forecast()
        self.assertRegex(done.stdout, r"(?m)^ +1 +ann +batch +0:00:0")
        self.assertRegex(done.stderr, "usage, since sshare failed: sshare: error: .*no database")
        self.assertIn("all that the database has, since sacctmgr show qos", done.stderr)
        self.assertNotIn("\x1b", done.stdout + done.stderr)

    def test_a_slurm_that_is_absent_down_silent_or_cut_short(self):
        self.slurm.add_node("n1")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("cannot read Slurm: scontrol is not on PATH",
                          self.twinq("forecast", "--slurm", status=1).stderr)
        for script, message in {
            "echo 'error: Unable to contact slurm controller' >&2; exit 1":
                "squeue failed: error: Unable to contact slurm controller",
            "printf 'JOBID|'": "the output of squeue is cut short",
        }.items():
            self.slurm.scripts = {"squeue": script}
            self.assertIn(message, self.forecast(status=1).stderr)
        self.slurm.scripts = {"scontrol": "sleep 1000"}
        self.assertIn("scontrol gave no answer within 0.1 s",
                      self.forecast("--timeout", "0.1s", status=1).stderr)

    def test_bad_usage(self):
        self.slurm.add_node("n1")
        self.assertIn("as 17_3", self.forecast("17_x", status=2).stderr)
        self.assertIn("job 17 has finished", self.forecast("17", status=2).stderr)
        self.assertIn("need --slurm", self.twinq("forecast", "--timeout", "1m", status=2).stderr)

    def test_thousands_of_jobs(self):
        for node in range(100):
            self.slurm.add_node(f"n{node}")
            self.slurm.add_running(f"n{node}", 10)
        for _ in range(2000):
            self.slurm.add_job(4)
        minutes = self.minutes(self.report("--cpu-limit", "4m"))
        self.assertEqual(list(minutes.values()), [10 + 60 * (n // 100) for n in range(2000)])

    def test_starts_beyond_the_cpu_limit_are_rough(self):
        self.slurm.settings["SchedulerParameters"] = "bf_max_job_test=2000,bf_window=43200"
        for node in range(100):
            self.slurm.add_node(f"n{node}")
            self.slurm.add_running(f"n{node}", 10 + node)
        for number in range(2000):
            nodes = 1 if number % 3 else 2 + number % 11
            self.slurm.add_job(nodes * (1 + number % 4), NumNodes=nodes, MaxNodes=nodes,
                               TimeLimit=f"{10 + number * 7 % 300}:00")
        done = self.forecast("--cpu-limit", "0.2s")
        self.assertRegex(done.stdout, r"batch +~[-\d:]+ +~\w")
        self.assertRegex(done.stderr, "(?s)cut short.*is rough")
