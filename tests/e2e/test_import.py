"""twinq import, from Slurm's files."""
import csv
import re

from harness import TwinqCase

CONF = """\
ClusterName=lab  # a comment
NodeName=DEFAULT Sockets=2 CoresPerSocket=2 RealMemory=8192
nodename=n[01-02],n05 Feature=ib
NodeName=n06 Feature=ib \\
    Procs=4
NodeName=g[1-2] Gres=gpu:2,nvme:1 weight=5 CoreSpecCount=1 MemSpecLimit=1024
NodeSet=fast Feature=ib
PartitionName=DEFAULT MaxTime=1-12
PartitionName=cpu Nodes=fast Default=YES DefaultTime=90
PartitionName=gpu Nodes=g[1-2] MaxTime=30:00 PriorityTier=2
"""
QOS = """\
Name|Priority|GraceTime|Preempt|PreemptMode|GrpTRES|MaxTRES|MaxWall|MaxTRESPU|MaxJobsPU
normal|5|00:00:00||cluster|||||
low|1|00:01:00||cancel|cpu=2K,gres/gpu:a=1|node=2|01:00:00|mem=1T|3
top|9|00:00:00|low,normal|cluster|||||
"""
DUMP = """\
Cluster - 'lab':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'sci':Description='a: b':Fairshare=7:GrpTRES=cpu=8:MaxJobs=4
Parent - 'sci'
Account - 'bio':Fairshare=2147483647:MaxWallDurationPerJob=1:00:00
Parent - 'bio'
User - 'ann':DefaultAccount='bio':DefaultQOS='low':Fairshare=3
User - 'bo':MaxJobs=1
"""
LIMITS = "AccountingStorageEnforce=safe\n"
EVENTS = """\
Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User
lab||100|Unknown||Cluster Registered TRES|
lab|n05|0|600|DRAIN|fan | disk|root(0)
lab|n06|0|600|DOWN*|Not responding|root(0)
lab|n01|0|600|IDLE~|Powered down|root(0)
other|n02|0|600|DOWN||root(0)
"""
RESERVATION = """\
ReservationName=class StartTime=2030-01-01T13:00:00 EndTime=2030-01-01T15:00:00 Duration=02:00:00
   Nodes=n[05-06] NodeCnt=2 CoreCnt=8 Features=(null) PartitionName=(null) Flags=WEEKLY,FLEX
   TRES=cpu=8
   Users=ann Groups=(null) Accounts=(null) Licenses=(null) State=INACTIVE
"""


class ImportCase(TwinqCase):
    def load(self, *texts, status=0):
        """Imports the texts to site.yaml, and returns that, or the error, in one line."""
        paths = [self.write(f"file{i}", text).name for i, text in enumerate(texts)]
        done = self.twinq("import", *paths, "-o", "site.yaml", status=status)
        self.report = " ".join(done.stderr.split())
        if status:
            return self.report
        site = (self.folder / "site.yaml").read_text()
        return " ".join(re.sub(r"(?m)^ *#.*", "", site).split())

    def assert_has(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)


class Sites(ImportCase):
    def test_nodes_and_partitions(self):
        site = self.load("NodeName=g[1-2] Name=gpu Type=t4 File=/dev/nvidia[0-1]\n", CONF)
        self.assert_has(
            site, '{count: 4, cores: 4, memory: 8G, features: ib, names: ["n[01-02,05-06]", ...]}',
            "count: 2, cores: 3, memory: 7G, gpus: 2, gpu_model: t4, weight: 5",
            "default: true, tier: 1, default_time: 90m, max_time: 36h}", "tier: 2, max_time: 30m}")

    def test_scheduler_and_priority(self):
        site = self.load(CONF + "PartitionName=gpu TRESBillingWeights=\"CPU=1,GRES/gpu=9\"\n" + """
            SchedulerParameters=bf_window=2880,bf_interval=-1,bf_max_job_user=20
            PriorityWeightFairshare = 500
            PriorityWeightQOS=10
            PriorityDecayHalfLife=14-0
            PriorityFlags=NO_FAIR_TREE,NO_NORMAL_QOS
            Licenses=solver:3,viewer
            """, QOS)
        self.assert_has(site, "bf_interval: never bf_window: 2d bf_max_job_user: 20",
                        "{fairshare: 500, qos: 90, job: 1}", "solver: 3 viewer: 1",
                        "{algorithm: classic, half_life: 14d, period: 5m, billing: {gpus: 9}}")

    def test_what_is_not_honoured_is_listed_in_the_file_and_on_stderr(self):
        self.load(CONF + "Frobnicate=3\nSchedulerParameters=defer,bf_typo=1\nSlurmdPort=1\n"
                  "KillWait=30\nPartitionName=gpu OverSubscribe=FORCE:4\n")
        for text in (self.report, (self.folder / "site.yaml").read_text()):
            self.assert_has(text, "Not honoured, or not in full:", "file0:11: Frobnicate=3",
                            "SchedulerParameters=defer", "SchedulerParameters=bf_typo=1",
                            "Gres=nvme:1", "partition gpu: OverSubscribe=FORCE:4")
            self.assertNotRegex(text, "SlurmdPort|KillWait")

    def test_preemption(self):
        self.assertIn("- {by: {queues: gpu}, of: {queues: cpu}, mode: suspend}", self.load(
            CONF + "PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n"))
        self.assert_has(self.load(CONF + "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n", QOS),
                        "{by: {qos: top}, of: {qos: normal}, mode: requeue}",
                        "{by: {qos: top}, of: {qos: low}, mode: cancel, grace: 1m}")

    def test_accounts_and_limits_in_any_order(self):
        usage = "Account|User|RawShares|RawUsage|FairShare\n  bio|ann|3|7200|0.5\n"
        site = self.load(usage, DUMP, QOS, CONF + LIMITS)
        self.assert_has(site, "sci: {shares: 7}", "ann: {qos: low}",
                        "{parent: sci, shares: parent, users: {ann: {shares: 3, usage: 2h}, bo: {",
                        "{accounts: sci, max_cores: 8}", "users: ann, max_jobs: 4}",
                        "users: bo, max_jobs: 1}", "max_time: 1h max_nodes: 2",
                        "{max_cores: 2048}", "{per: user, max_jobs: 3, max_memory: 1T}")
        self.assert_has(self.report, "account bio: MaxWall=1:00:00", "GrpTRES=gres/gpu:a=1")
        self.assertEqual(self.load(CONF + LIMITS, QOS + "|" * 9 + "\n", DUMP, usage), site)

    def test_limits_that_slurm_does_not_enforce_are_left_out(self):
        self.assertNotIn("limits", self.load(CONF, QOS, DUMP))
        self.assert_has(self.report, "AccountingStorageEnforce", "QOS low: MaxJobsPU=3")

    def test_memory_is_scheduled_only_if_slurm_does_so(self):
        self.assertNotIn("memory", self.load(CONF + "SelectTypeParameters=CR_Core\n"))

    def test_power_saving(self):
        site = self.load(CONF + "SuspendProgram=/bin/off\nSuspendTime=600\nSuspendExcParts=cpu\n")
        self.assert_has(site, "count: 4", "max: 2", "boot: 1m", "idle_timeout: 10m")

    def test_a_node_has_the_longest_idle_time_of_its_partitions(self):
        conf = ("NodeName=a CPUs=1\nSuspendProgram=/bin/off\nSuspendTime=3600\n"
                "PartitionName=p Nodes=a SuspendTime={}\nPartitionName=q Nodes=a SuspendTime={}\n")
        for times in (600, 60), (60, 600):
            self.assertIn("idle_timeout: 10m", self.load(conf.format(*times)))
        self.assertNotIn("idle_timeout", self.load(conf.format("INFINITE", 60)))

    def test_a_requeued_job_waits_for_its_credentials_to_expire(self):
        self.assertIn("requeue_delay: 5m", self.load(CONF + "AuthInfo=cred_expire=300,ttl=9\n"))

    def test_defaults_that_differ_between_releases_are_pointed_out(self):
        self.load(CONF + "PriorityWeightAge=10\n")
        self.assert_has(self.report, "No file sets SelectType", "No file sets PriorityType")
        self.load(CONF + "SelectType=select/cons_tres\n")
        self.assertNotIn("No file sets", self.report)

    def test_scontrol_shows_a_partition_s_power_saving_as_global(self):
        shown = ("PartitionName=gpu\n   Nodes=g[1-2] TotalNodes=2\n"
                 "   ResumeTimeout=GLOBAL SuspendTimeout=GLOBAL SuspendTime=GLOBAL\n")
        conf = CONF + "SuspendProgram=/bin/off\nSuspendTime=600\nResumeTimeout=120\n"
        self.assertEqual(self.load(conf, shown), self.load(conf))

    def test_a_node_is_out_from_the_time_of_its_reason(self):
        shown = ("NodeName=a CPUTot=4\n   State=IDLE+DRAIN\n"
                 "   Reason=fan {{1}} [root@2030-01-02T03:04:05]\n")
        self.assertTrue(self.load(shown).endswith("- {at: 2030-01-02T03:04:05, drain: a}"))
        site = self.load(shown, "NodeName|TimeStart|TimeEnd|State\na|0|Unknown|DRAIN\n")
        self.assertTrue(site.endswith("events: - {at: 1970-01-01T00:00:00, drain: a}"))
        self.assertNotIn("State=", self.report)

    def test_relative_limits_are_not_taken_for_amounts(self):
        site = self.load(CONF + LIMITS, "Name|Flags|MaxTRESPU|MaxJobsPU\n"
                         "part|Relative,PartitionQOS|cpu=25|3\n")
        self.assertIn("limits: [{per: user, max_jobs: 3}]", site)
        self.assertIn("QOS part: MaxTRESPU=cpu=25", self.report)
        self.assertNotIn("Flags=", self.report)

    def test_whole_nodes(self):
        self.write("jobs.csv", "job,submit,runtime,cores,queue\n" + "".join(
            f"{job},0,1000,1,gpu\n" for job in range(3)))
        for line, waiting in (("", 0), ("PartitionName=gpu OverSubscribe=EXCLUSIVE\n", 1),
                              ("SelectType=select/linear\n", 1)):
            self.load(CONF + line)
            self.assertNotRegex(self.report, "OverSubscribe|SelectType=")
            jobs = self.schedule("jobs.csv", "-c", "site.yaml", "--check")
            self.assertEqual(sum(float(job["start"]) >= 1000 for job in jobs.values()), waiting)

    def test_generated_jobs_go_to_a_queue_that_takes_them(self):
        self.load(CONF + "PartitionName=DEFAULT MaxTime=UNLIMITED\n"
                  "PartitionName=closed Nodes=g[1-2] AllowAccounts=staff\n"
                  "PartitionName=all Nodes=ALL\nPartitionName=long Nodes=g[1-2]\n")
        self.twinq("generate", "-c", "site.yaml", "--jobs", 150, "-o", "jobs.csv")
        rows = list(csv.DictReader(line for line in (self.folder / "jobs.csv").read_text()
                                   .splitlines() if not line.startswith("#")))
        self.assertEqual({row["queue"] for row in rows if row["kind"] == "gpu"} - {"gpu"}, {"long"})
        self.assertIn("", {row["queue"] for row in rows})
        done = self.twinq("run", "generate:jobs=100,workflows=0.1,sweeps=0.05", "-c", "site.yaml")
        self.assertNotIn("rejected", done.stdout)
        self.load(CONF)
        done = self.twinq("run", "generate:jobs=100", "-c", "site.yaml")
        self.assertIn("(its queue does not take its time limit)", done.stdout)
        self.assertNotIn("more GPUs", done.stdout)

    def test_outages_and_reservations(self):
        site = self.load(EVENTS, RESERVATION, CONF)
        self.assertTrue(site.endswith(
            'reservations: - {name: class, start: 13:00:00, days: tue, duration: 2h, '
            'nodes: "n[05-06]", users: ann} '
            'events: - {at: 1970-01-01T00:00:00, drain: "n[05-06]", duration: 10m}'), site)
        self.assertIn("Flags=FLEX", self.report)

    def test_a_count_can_rise_and_fall_though_events_name_nodes(self):
        self.load(EVENTS, RESERVATION, CONF)
        self.write("jobs.csv", "job,submit,runtime,cores\n" + "".join(
            f"{job},1970-01-01T00:00:10,100,4\n" for job in range(3)))
        for count, hosts in ((5, {"n01*4", "n02*4", "n-new1*4"}), (1, {"n01*4"})):
            jobs = self.schedule("jobs.csv", "-c", "site.yaml", "--check",
                                 "--set", f"nodes.n.count={count}")
            self.assertEqual({job["nodes"] for job in jobs.values()}, hosts)
        plan = self.twinq("plan", "jobs.csv", "-c", "site.yaml", "--draw", "none", "--replicates",
                          1, "--vary", "nodes.n.count=1..6", "--target", "wait.max<=60s")
        self.assertRegex(plan.stdout.splitlines()[0], r"\b5\b")

    def test_an_include_is_read_once_from_beside_or_from_the_arguments(self):
        self.write("nodes.conf", "NodeName=a[1-3]\n")
        self.write("slurm.conf", "NodeName=DEFAULT CPUs=6\ninclude /no/such/place/nodes.conf\n")
        for files in (["slurm.conf"], ["nodes.conf", "slurm.conf"]):
            self.assertIn("count: 3, cores: 6", self.twinq("import", *files).stdout)
        self.twinq("import", "slurm.conf", "-o", "nodes.conf", status=2)


class Refusals(ImportCase):
    def test_each_names_its_cause(self):
        for text, cause in (
                ("NodeName={{ name }} CPUs=4\n", "file1:1: this is a template"),
                ("NodeName=${HOST} CPUs=4\n", "file1:1: this is a template"),
                ("{% for n in all %}\n{{ n }} np=4\n", "file1:1: this is a template"),
                ("Include absent.conf\n", "absent.conf is missing"),
                ("Include file1\n", "include itself"),
                ("NodeName=n01\n", "n01 is defined twice"),
                ("NodeName=x CPUs=many\n", "CPUs=many is not a whole number"),
                ("NodeName=x[1-9999999]\n", "more than 1,000,000"),
                ("NodeName=x Gres=gpu:65\n", "64 GPUs"),
                ("PartitionName=p Nodes=ALL MaxTime=2h\n", "MaxTime=2h is not a time"),
                ("PartitionName=p Nodes ALL\n", "is not KEY=VALUE"),
                ("ClusterName=other\n", "one at a time"),
                ("   Name   Priority\n------ ----------\nnormal  0\n", "-P"),
                ("Name|Priority\nnormal\n", "file1:2: the row has 1 fields")):
            with self.subTest(text):
                self.assertIn(cause, self.load(CONF, text, status=2))
                self.assertFalse((self.folder / "site.yaml").exists())

    def test_the_database_alone_has_no_nodes(self):
        self.assertIn("scontrol show nodes", self.load(QOS, DUMP, status=2))
