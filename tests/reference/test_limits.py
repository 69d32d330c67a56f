"""Stated limits, and too little memory. The sanitized program cannot run under such a limit."""
import resource
import subprocess

from harness import TWINQ, TwinqCase

MIB = 1 << 20
NODES = "nodes: {n: {count: 2, cores: 4}}\n"
JOBS = "job,submit,runtime\n1,0,5\n2,1,5\n"
AS_SITE = "run jobs.csv -c /dev/stdin"


def numbered(text, count):
    return "".join(text.replace("@", str(number)) for number in range(count))


# The command, the limit and how it is named, and an input of a given size.
LIMITS = [
    (AS_SITE, 10 ** 6, "1,000,000", lambda n: f"nodes: {{n: {{count: {n}, cores: 1}}}}"),
    (AS_SITE, 64, "64", lambda n: f"nodes: {{n: {{gpus: {n}, cores: 1}}}}"),
    (AS_SITE, 10 ** 4, "10,000", lambda n: NODES + "licences:\n" + numbered(" l@: 1\n", n)),
    (AS_SITE, 4 * MIB, "4 MiB", lambda n: NODES + "#" * n + "\n"),
    ("inspect -", 4 * MIB, "4 MiB", lambda n: "job,submit,runtime\n" + ",0,5\n".rjust(n + 1, "x")),
    ("inspect -", 253402300799, "9999", lambda n: f"job,submit,runtime\n1,{n},0\n"),
    ("inspect -", 10 ** 6, "1,000,000", lambda n: f"job: a\nruntime: 1\nsweep: 1-{n}\n"),
    ("inspect -", 64, "64 deep", lambda n: '<Job><Tasks><Task CommandLine="x"/></Tasks>'
     + "<a>" * (n - 1) + "</a>" * (n - 1) + "</Job>"),
]


class Limits(TwinqCase):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", JOBS)

    def within(self, memory, command, stdin=""):
        def confine():
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        return subprocess.run([TWINQ, *command.split()], input=stdin, capture_output=True,
                              text=True, cwd=self.folder, preexec_fn=confine, timeout=300)

    def test_at_a_limit_it_works_and_past_it_the_limit_is_named(self):
        for command, limit, name, make in LIMITS:
            with self.subTest(make(3)):
                self.assertEqual(self.within(1024 * MIB, command, make(limit)).returncode, 0)
                past = self.within(1024 * MIB, command, make(limit + 1))
                self.assertIn(name, past.stderr)
                self.assertEqual(past.returncode, 2)

    def test_with_any_memory_the_answer_is_whole_or_the_lack_is_named(self):
        self.write("site.yaml", NODES + "accounts:\n" + numbered(f" {'a' * 200}@: {{}}\n", 3000))
        self.write("batsim.json", '{"nb_res": 1, "profiles": {"p": {"type": "delay", "delay": 1}},'
                   '"jobs": [{"id": 1, "subtime": 0, "res": 1, "profile": "p"}], "more": ['
                   + "{}," * 20000 + "0]}")
        self.twinq("run", "jobs.csv", "--cores", 1, "-o", "run.h5")
        sizes = range(4 * MIB, 1024 * MIB, MIB)
        least = next(size for size in sizes if self.within(size, "--version").returncode == 0)
        for command in "export slurm -c site.yaml", "inspect batsim.json", "explain run.h5 2":
            with self.subTest(command):
                whole, memory = self.twinq(*command.split()).stdout, least + MIB
                while (done := self.within(memory, command)).returncode:
                    self.assertIn("out of memory", done.stderr)
                    self.assertEqual(done.returncode, 1)
                    memory += MIB
                self.assertEqual(done.stdout, whole)
