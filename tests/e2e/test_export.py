"""`twinq export slurm`, and importing what it wrote."""
import random
import subprocess

from harness import TwinqCase

NODES = """nodes:
  big: {count: 1, cores: 8, memory: 64G, gpus: 2, gpu_model: a100}
  std: {names: "n[01-04]", cores: 4, memory: 16G, features: ib}
"""
QUEUES = """queues:
  batch: {default: true, max_time: 2h, memory_per_core: 1G, priority: 1}
  debug: {nodes: "n[01-02]", max_time: 2h, max_nodes: 1, tier: 5, priority: 4, memory_per_core: 1G}
"""
ACCOUNTS = """accounts:
  physics: {parent: science, shares: 2, users: {ann: {shares: 3}, bob: {}}}
  science: {shares: 60}
  weather: {shares: 40, users: [cy]}
qos:
  normal: {default: true}
  high: {priority: 10, limits: [{per: user, max_jobs: 2}]}
"""
POLICIES = [
    "{bf_interval: 45s, bf_window: 30m, bf_max_job_user: 2, placement: best-fit}",
    "{priority: {age: 100, size: 500, queue: 50, cores: 90, max_age: 1h}}",
    "{priority: {fairshare: 1000, qos: 200}, fairshare: {algorithm: classic, half_life: 1h,"
    " billing: {gpus: 8}}}",
    "{priority: {fairshare: 1000}, limits: [{accounts: science, max_cores: 12},"
    " {per: user, queues: batch, max_submitted: 12}, {users: cy, accounts: weather, max_jobs: 1}]}",
    "{preemption: [{by: {queue: debug}, of: {queue: batch}, mode: requeue, grace: 30s}]}",
    "{preemption: [{by: {qos: high}, of: {qos: normal}, mode: cancel}]}",
]


def jobs():
    pick = random.Random(1).choice
    owners = ["ann,physics", "bob,physics", "cy,weather"]
    return "job,submit,runtime,limit,nodes,cores,gpus,user,account,queue,qos\n" + "".join(
        f"{i},{40 * i},{pick([90, 400, 1100])},{pick([1200, 3600])},{pick([1, 1, 1, 2, 3])},"
        f"{pick([1, 2, 4])},{pick([0] * 7 + [1])},{pick(owners)},"
        f"{pick(['batch', 'batch', 'debug'])},{pick(['normal', 'normal', 'high'])}\n"
        for i in range(80))


def dump(commands):
    """What `sacctmgr dump` would write after the commands."""
    entries = {}
    for verb, entity, *words in commands:
        settings = dict(word.split("=", 1) for word in words if "=" in word)
        key = entity, settings.pop("name"), settings.pop("account", None)
        if entity != "user" or key[2]:
            entries.setdefault(key, {}).update(settings)
    text = "Cluster - 'test'\n"
    for (entity, name, account), settings in entries.items():
        if entity != "qos":
            text += f"Parent - '{account or settings.pop('parent')}'\n"
        text += f"{entity.title()} - '{name}'" + "".join(
            f":{key}='{value}'" for key, value in settings.items()) + "\n"
    return text


class Export(TwinqCase):
    def export(self, site, *options, cluster=""):
        """Gives the commands' words, as a shell hands them to a stand-in for sacctmgr."""
        self.write("site.yaml", site)
        self.said = " ".join(self.twinq(
            "export", "slurm", "-c", "site.yaml", *options, "-o", "slurm.conf",
            "--sacctmgr", "db.sh").stderr.replace("#", "").split())
        self.conf = (self.folder / "slurm.conf").read_text()
        script = "sacctmgr() { shift; printf '%s\\t' \"$@\"; echo; }; "
        script += f"CLUSTER_NAME={cluster}; . ./db.sh"
        done = subprocess.run(["sh", "-c", script], cwd=self.folder, capture_output=True,
                              text=True, check=True)
        return [line.split("\t")[:-1] for line in done.stdout.splitlines()]

    def test_importing_it_gives_the_same_schedule(self):
        trace = self.write("jobs.csv", jobs())
        schedules = []
        for policy in POLICIES:
            with self.subTest(policy):
                options = "-p", "slurm", "--set", "policy=" + policy
                commands = self.export(NODES + QUEUES + ACCOUNTS, *options)
                self.assertEqual(self.said, "")
                self.twinq("import", "slurm.conf", self.write("db.cfg", dump(commands)),
                           "-o", "back.yaml")
                schedules.append(self.schedule(trace, "-c", "site.yaml", *options))
                self.assertEqual(self.schedule(trace, "-c", "back.yaml"), schedules[-1])
        self.assertEqual(len({str(schedule) for schedule in schedules}), len(POLICIES))

    def test_an_imported_database_keeps_its_root_and_who_may_use_a_qos(self):
        self.write("a.conf", "NodeName=n1\nPartitionName=p Nodes=n1 OverSubscribe=EXCLUSIVE\n")
        self.write("qos.psv", "Name|Priority\nnormal|0\nhigh|9\nold|5\n")
        self.write("db.cfg", "Cluster - 'c':QOS='normal'\nParent - 'root'\nUser - 'root'\n"
                   "Account - 'lab':QOS='+high'\nAccount - 'vip':QOS='high,normal'\n"
                   "Parent - 'lab'\nUser - 'ann'\nUser - 'bo':QOS='-high'\n"
                   "Parent - 'vip'\nUser - 'cy'\n")
        site = self.twinq("import", "a.conf", "qos.psv", "db.cfg").stdout
        self.assertIn("high: {priority: 9, users: ann, accounts: vip}", site)
        self.assertIn("normal: {default: true}", site)
        commands = self.export(site, cluster="c")
        self.assertEqual(
            {words[3]: word for words in commands if words[:2] == ["modify", "user"]
             for word in words if word.startswith("QOS=")},
            {"name=ann": "QOS=normal,high", "name=bo": "QOS=normal", "name=cy": "QOS=normal,high",
             "name=root": "QOS=normal,old"})
        for words in commands:
            self.assertEqual("cluster=c" in words, words[1] != "qos")
            self.assertFalse(words[1] == "account" and "name=root" in words)
        self.assertIn("OverSubscribe=EXCLUSIVE", self.conf)

    def test_names_stay_text(self):
        names = ["a b", "$(touch x)", "c;d", "-e"]
        commands = self.export(NODES + "queues: {ok: {}, 'a b=c': {}}\n"
                               f"accounts: {{lab: {{users: {names + ['o,k']}}}}}\n")
        self.assertEqual([words[2] for words in commands if words[:2] == ["add", "user"]],
                         ["name=" + name for name in names])
        self.assertEqual(self.conf.count("\nPartitionName="), 1)
        self.assertIn('"o,k": sacctmgr takes no comma', self.said)
        self.assertIn('"a b=c": slurm.conf cannot hold', self.said)

    def test_what_has_no_equivalent_is_listed(self):
        self.export(NODES + "policy: {priority: {form: raw, age: {weight: 2, cap: 600}, xfactor: 1}"
                    ", predictor: recent-mean, fairshare: windows, preemption: graceful,"
                    " limits: [{name: odd, users: [a, b], max_jobs: 1}]}\n")
        for part in ("nearest to easy", "xfactor", "predictor", "windows", "graceful", '"odd"'):
            self.assertIn(part, self.said)
        self.assertIn("PriorityWeightAge=1200\n", self.conf)
        self.assertIn("PriorityMaxAge=0-10:00:00\n", self.conf)

    def test_commands_are_comments_without_a_script(self):
        done = self.twinq("export", "slurm", "-c", self.write("site.yaml", ACCOUNTS))
        self.assertIn("\n# sacctmgr -i add account name=science parent=root ", done.stdout)

    def test_bad_usage(self):
        self.write("site.yaml", NODES)
        for arguments in ("pbs -c site.yaml", "slurm", "slurm -c site.yaml -o site.yaml",
                          "slurm -c site.yaml -o x --sacctmgr x"):
            self.twinq("export", *arguments.split(), status=2)
        self.assertEqual((self.folder / "site.yaml").read_text(), NODES)


class WholeConfiguration(TwinqCase):
    """tests/cluster/test_acceptance.py runs a Slurm on one."""

    SERVER = "server: {executor: slurm, partitions: [debug, batch, debug], scratch: /my scratch}\n"

    def export(self, site, *options, status=0):
        return self.twinq("export", "slurm", "-c", self.write("site.yaml", site), "--whole", "out",
                          *options, status=status).stderr

    def settings(self, name):
        return [line for line in (self.folder / "out" / name).read_text().splitlines()
                if line and line[0] != "#"]

    def test_it_has_the_hardware_and_none_of_the_policy(self):
        site = NODES.replace("features: ib", "disk: 1G") + QUEUES + self.SERVER
        self.assertEqual(self.export(site + "licences: {matlab: 2}\n", "--controller", "head"), "")
        settings = self.settings("slurm.conf")
        self.assertIn("SlurmctldHost=head", settings)
        self.assertEqual(settings[settings.index("SelectType=select/cons_tres") + 1:], [
            "SelectTypeParameters=CR_CPU_Memory", "DefMemPerCPU=4096", "Licenses=matlab:2",
            'TmpFS="/my scratch"', "GresTypes=gpu",
            "NodeName=big1 CPUs=8 RealMemory=65536 Gres=gpu:a100:2 Features=big",
            "NodeName=n[01-04] CPUs=4 RealMemory=16384 TmpDisk=1024 Features=std",
            "PartitionName=debug Nodes=ALL DefMemPerCPU=1024",
            "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1024"])
        self.assertEqual(self.settings("gres.conf"),
                         ["NodeName=big1 Name=gpu Type=a100 File=/dev/nvidia[0-1]"])
        self.assertIn("ConstrainRAMSpace=yes", self.settings("cgroup.conf"))
        self.assertIn('local managed = { "debug", "batch"',
                      (self.folder / "out/job_submit.lua").read_text())

    def test_what_needs_mending_is_said(self):
        said = self.export(NODES + "queues: {long: {}}\n" + self.SERVER)
        self.assertIn("Give every queue a memory_per_core", said)
        self.assertIn("queues.long: sbatch can name it only", said)
        self.assertIn("Not all nodes have `memory`",
                      self.export("nodes: {n: {count: 2, cores: 4}}\n" + self.SERVER))
        self.assertIn("SelectTypeParameters=CR_CPU", self.settings("slurm.conf"))
        self.assertNotIn("ConstrainRAMSpace=yes", self.settings("cgroup.conf"))

    def test_a_site_s_own_files_are_never_replaced(self):
        (self.folder / "out").mkdir()
        own = self.write("out/job_submit.lua", "-- ours\n")
        self.assertIn("lua is not from twinq", self.export(NODES + self.SERVER, status=2))
        self.assertEqual(list((self.folder / "out").iterdir()), [own])
        self.assertEqual(own.read_text(), "-- ours\n")

    def test_bad_usage(self):
        self.assertIn("executor: slurm", self.export(NODES, status=2))
        self.assertIn("no `nodes`", self.export(self.SERVER, status=2))
        for options in ("-o", "x"), ("--sacctmgr", "x"), ("--controller", "a b"), ("--whole", "-"):
            self.export(NODES + self.SERVER, *options, status=2)
        self.twinq("export", "slurm", "-c", "site.yaml", "--controller", "head", status=2)
        self.assertFalse((self.folder / "out").exists())
