"""The server's side of `executor: slurm`: starts, orders and nodes, on a Slurm that works."""
import re
import signal

from cluster import SETTINGS, SITE, ClusterCase, run

FAST = SITE + "  poll_interval: 0.3s\n"
WAIT = "until [ -e {} ]; do sleep 0.1; done"


class ExecutorCase(ClusterCase):
    def begin(self, name, command="exec sleep 600", **job):
        """Submits a job that makes a file of its name as it begins."""
        return self.submit(f"echo >>{name}; {command}", name=name, **job)

    def has_begun(self, *names):
        for name in names:
            self.until((self.folder / name).exists, f"{name} begins")

    def starts_of(self, name):
        return len((self.folder / name).read_text())

    def slurm_id(self, number):
        return str(self.until(lambda: (self.attempts(number) or [{}])[-1].get("slurm_id"),
                              f"job {number} is in Slurm"))

    def in_slurm(self, number, field):
        return run("squeue", "-h", "-t", "all", "-j", self.slurm_id(number), "-o", field).strip()

    def holdings(self, number):
        """The CPUs, MiB and GPUs that Slurm has given it on each node."""
        held = {}
        for nodes, cpus, memory, gres in re.findall(
                r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(\S*)",
                run("scontrol", "-d", "show", "job", self.slurm_id(number))):
            count = sum(int(span[-1]) - int(span[0]) + 1 for span in cpus.split(","))
            for node in run("scontrol", "show", "hostnames", nodes).split():
                held[node] = (count, int(memory), int((re.findall(r"gpu:(\d+)", gres) or [0])[0]))
        return held

    def requeue(self, slurm_id):
        def is_requeued():  # each post forbids it anew
            run("scontrol", "update", f"JobId={slurm_id}", "Requeue=1")
            run("scontrol", "requeue", slurm_id, check=False)
            return int(run("squeue", "-h", "-t", "all", "-j", slurm_id, "-O", "RestartCnt"))
        self.until(is_requeued, "it is requeued")

    def logs(self, text):
        self.until(lambda: text in self.log.read_text(), f"the log says {text}")

    def node(self, name):
        return next(node for node in self.call("nodes")["nodes"] if node["name"] == name)

    def outcomes(self, number):
        return [attempt.get("outcome") for attempt in self.attempts(number)]

    def ending(self, number):
        job = self.reaches(number)
        return job["outcome"], job.get("exit_code"), job.get("signal")


class Working(ExecutorCase):
    settings = SETTINGS.replace("NodeName=n[1-3]", "NodeName=n3 CPUs=4 RealMemory=4096 Gres=gpu:2\n"
                                "NodeName=n[1-2]")
    files = {"gres.conf": "NodeName=gpu1,n3 Name=gpu File={folder}/gpu[0-1]\n"}

    def test_uneven_gpus_reach_their_vnodes(self):
        self.serve("nodes:\n  g: {names: 'gpu1,n3', cores: 4, memory: 4G, gpus: 2}\n"
                   "server: {executor: slurm, partitions: batch, poll_interval: 0.3s}\n")
        self.begin("other", gpus=1, on_nodes="gpu1")
        self.has_begun("other")
        tell = "echo $TWINQ_NODE:$CUDA_VISIBLE_DEVICES >>"
        for number in (self.submit(tell + "each", vnodes=3, gpus=1, run_on="all"),
                       self.submit(tell + "total", nodes=2, total_gpus=3, cores=1, run_on="all")):
            self.assertEqual(self.ending(number)[0], "completed")
        self.assertCountEqual((self.folder / "each").read_text().split(),
                              ["gpu1:1", "n3:0", "n3:1"])
        self.assertCountEqual((self.folder / "total").read_text().split(), ["gpu1:1", "n3:0,1"])

    def test_jobs_get_what_the_core_chose_and_end_as_they_did(self):
        self.serve(FAST)
        first = self.begin("first", cores=3, memory="1G", on_nodes="n1")
        uneven = self.begin("uneven", vnodes=4, memory="200M", on_nodes="n[1-2]")
        gpu = self.begin("gpu", gpus=1, cores=2, memory="3G")
        other = int(self.command("twinq", "submit", "-o", "who", "id", "-un", user="ann").stdout)
        failing = self.submit("exit 3")
        late = self.submit("sleep 600", limit="1s")
        half = self.command("twinq", "submit", "-c", "0.5", "true")
        self.assertIn("fractions are rounded up", half.stderr)
        self.has_begun("first", "uneven", "gpu")
        self.assertEqual(self.holdings(first), {"n1": (3, 1024, 0)})
        self.assertEqual(self.holdings(gpu), {"gpu1": (2, 3072, 1)})
        chosen = {part["node"]: (part["millicores"] // 1000, part["memory_mib"], 0)
                  for part in self.attempts(uneven)[0]["runs"]}
        self.assertEqual(chosen, {"n1": (1, 200, 0), "n2": (3, 600, 0)})
        self.assertEqual(self.holdings(uneven), chosen)

        # Left to itself, Slurm would put four of these on the first node.
        self.call("cancel", id=first)
        self.call("cancel", id=uneven)
        self.assertEqual(self.ending(uneven), ("cancelled", None, signal.SIGTERM))
        self.assertEqual(self.ending(other), ("completed", 0, None))
        self.assertEqual((self.folder / "who").read_text(), "ann\n")
        self.assertEqual(self.ending(failing), ("failed", 3, None))
        self.assertEqual(self.ending(late)[0], "timeout")
        self.reaches(first)
        self.reaches(int(half.stdout))
        spread = int(self.command("twinq", "submit", "--nodes=2", "--set=total_cores=5",
                                  "--set=on_nodes=n1,n2", "sh", "-c", "touch spread; sleep 600",
                                  user="ann").stdout)
        self.has_begun("spread")
        self.assertEqual({node: held[0] for node, held in self.holdings(spread).items()},
                         {"n1": 3, "n2": 2})
        self.until(lambda: "No reservations" in run("scontrol", "show", "reservations"),
                   "the reservation goes")
        self.assertNotIn("Slurm gave it other", self.log.read_text())

    def test_stops_signals_and_limits_reach_the_job(self):
        self.serve(FAST + "  kill_delay: 0.5s\n")
        idle = "touch {0}.ready; while :; do sleep 0.1; done"
        deaf = self.begin("deaf", "trap 'echo >>termed' TERM; " + idle.format("deaf"))
        patient = self.begin("patient", "trap 'sleep 1.5; touch saved; exit 5' TERM; "
                             + idle.format("patient"))
        signalled = self.begin("signalled", "trap 'exit 7' USR2; " + idle.format("signalled"))
        shortened = self.begin("shortened", limit="1h")
        lengthened = self.begin("lengthened", "sleep 7", limit="6s")
        scancelled = self.begin("scancelled")
        self.slurm_id(lengthened)
        self.call("modify", id=lengthened, changes={"limit": "10m"})
        self.has_begun("deaf.ready", "patient.ready", "signalled.ready", "shortened", "scancelled")
        self.call("cancel", id=deaf)
        self.call("cancel", id=patient, kill_delay_ms=60000)
        self.call("signal", id=signalled, signal=signal.SIGUSR2)
        self.call("modify", id=shortened, changes={"limit": "1s"})
        run("scancel", self.slurm_id(scancelled))
        self.assertEqual(self.ending(deaf), ("cancelled", None, signal.SIGKILL))
        self.assertEqual(self.starts_of("termed"), 1)
        self.assertEqual(self.ending(patient), ("cancelled", 5, None))
        self.assertEqual(self.ending(signalled), ("failed", 7, None))
        self.assertEqual(self.ending(shortened)[0], "timeout")
        self.assertEqual(self.ending(lengthened)[0], "completed")
        self.assertEqual(self.in_slurm(lengthened, "%l"), "11:00")
        self.assertEqual(self.ending(scancelled)[0], "cancelled")
        self.assertEqual(self.job(scancelled)["message"], "cancelled in Slurm")

    def test_preemption_and_suspension_go_both_ways(self):
        site = FAST + ("policy:\n  preemption:\n    - {nodes: n1, mode: suspend}\n"
                       "    - {nodes: n2, mode: checkpoint, grace: 20s}\n")
        self.serve(site)
        paused = self.begin("paused", cores=4, on_nodes="n1")
        saver = self.begin("saver", "trap 'touch saved; exit' USR1; touch saver.ready; "
                           "while :; do sleep 0.1; done", cores=4, on_nodes="n2")
        meddled = self.begin("meddled", on_nodes="n3")
        self.has_begun("paused", "saver.ready", "meddled")
        takers = [self.begin(node, WAIT.format("go"), cores=4, on_nodes=node, priority=9)
                  for node in ("n1", "n2")]
        run("scontrol", "suspend", self.slurm_id(meddled))
        self.has_begun("n1", "n2", "saved")
        self.assertEqual(self.in_slurm(paused, "%T"), "SUSPENDED")
        self.assertEqual(self.attempts(saver)[0]["outcome"], "preempted")
        run("scontrol", "resume", self.slurm_id(paused))
        self.logs("so it is suspended again")
        self.logs("somebody suspended it in Slurm")
        self.assertIn("suspended it in Slurm", self.job(meddled)["message"])
        self.until(lambda: self.in_slurm(paused, "%T") == "SUSPENDED", "it is suspended again")
        self.kill_server()
        self.write("go", "")
        self.serve(site)
        for taker in takers:
            self.assertEqual(self.ending(taker)[0], "completed")
        self.until(lambda: self.in_slurm(paused, "%T") == "RUNNING", "it is resumed")
        self.assertEqual(self.starts_of("paused"), 1)
        self.assertEqual(self.in_slurm(meddled, "%T"), "SUSPENDED")
        self.call("cancel", id=meddled)
        self.assertEqual(self.ending(meddled)[0], "cancelled")

    def test_node_states_go_both_ways(self):
        self.serve(FAST)
        self.addCleanup(run, "scontrol", "update", "NodeName=n[1-3],gpu1", "State=RESUME",
                        check=False)
        ours, theirs = self.begin("ours", on_nodes="n1"), self.begin("theirs", on_nodes="n2")
        self.has_begun("ours", "theirs")
        self.command("twinq", "nodes", "down", "n1")
        self.command("twinq", "nodes", "drain", "n3", "--note", 'a "loud" fan')
        for state in "DRAIN", "DOWN":  # or its slurmd brings it back
            run("scontrol", "update", "NodeName=n2", f"State={state}", "Reason=on fire")
        run("scontrol", "update", "NodeName=gpu1", "State=DRAIN", "Reason=new driver")
        for number in ours, theirs:
            self.reaches(number, "waiting")
            self.assertEqual([one["outcome"] for one in self.attempts(number)], ["node-failed"])
        self.until(lambda: self.node("gpu1")["health"] == "drained", "gpu1 is drained")
        self.assertEqual([self.node(name)["note"] for name in ("n1", "n2", "n3", "gpu1")],
                         ["by root, with twinq", "on fire", 'a "loud" fan', "new driver"])
        self.assertEqual(run("sinfo", "-hN", "-n", "n3", "-o", "%T: %E"),
                         'drained: a "loud" fan\n')
        self.command("twinq", "nodes", "resume", "n2,n3,gpu1")
        run("scontrol", "update", "NodeName=n1", "State=RESUME")
        self.until(lambda: self.starts_of("ours") == self.starts_of("theirs") == 2, "both rerun")
        self.assertNotIn("note", self.node("n1"))
        self.assertNotIn("an order to Slurm has failed", self.log.read_text())

    def test_disagreements_are_told_and_the_executor_changes_only_at_rest(self):
        self.serve("nodes:\n  n: {count: 2, cores: 8, memory: 4G}\n"
                   "  x: {count: 1, cores: 1, memory: 1G}\n"
                   "server: {executor: slurm, partitions: [batch, nowhere]}\n")
        for sentence in ('Slurm has no partition "nowhere"', "which get no jobs: x1",
                         "the site lacks nodes of server.partitions, which get no jobs: gpu1, n3",
                         "more cores than Slurm does, so jobs may wait or fail: n1 (8 against 4)"):
            self.logs(sentence)
        self.assertEqual(self.node("x1")["health"], "drained")
        running = self.begin("running", WAIT.format("go"))
        local = ("twinq", "reload", "--set", "server.executor=local")
        self.assertIn("cannot change from slurm to local while 1 attempt is under way",
                      self.command(*local, status=2).stderr)
        self.write("go", "")
        self.reaches(running)
        self.command(*local)
        number = self.submit("true")
        self.assertEqual(self.ending(number)[0], "completed")
        self.assertNotIn("slurm_id", self.attempts(number)[0])
