"""What `make install` gives, used outside the sources."""
import re
import shlex

from harness import ROOT
from making import VERSION, MakingCase, contents, make, run

COMPLETE = """
source "$1"; COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
_twinq "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
"""


class Installed(MakingCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.folder / "my programs"
        cls.program = cls.prefix / "bin/twinq"
        make("install", f"PREFIX={cls.prefix}")
        cls.commands = re.findall(r"^  (\S+)", run(cls.program, "--help"), re.M)
        cls.links = [path for path in (cls.prefix / "libexec/twinq").iterdir() if path.is_symlink()]

    def twinq(self, *arguments, **options):
        return run(self.program, *arguments, **{"cwd": self.folder, **options})

    def flags(self, *options):
        return shlex.split(run("pkg-config", *options, "twinq",
                               PKG_CONFIG_PATH=str(self.prefix / "lib/pkgconfig")))

    def test_the_demo_runs_in_any_folder(self):
        self.twinq("generate", "-c", "examples/site.yaml", "--jobs", 200, "-o", "demo.csv")
        self.twinq("run", "demo.csv", "-c", "examples/site.yaml", "--by", "kind", "-o", "demo.h5")
        self.twinq("report", "demo.h5", "-o", "demo.html")
        self.assertIn("</html>", (self.folder / "demo.html").read_text())
        self.assertIn("routed", self.twinq(
            "sweep", "experiments/studies/routing.yaml", "--trace", "demo.csv", "--vary",
            "load=0.5", "--replicates", 2, "--warmup", 0))

    def test_an_installed_example_is_no_output_and_hides_no_folder(self):
        example = self.prefix / "share/twinq/examples/workflow-job.yaml"
        self.assertIn("cannot", self.twinq("generate", "-c", "examples/site.yaml", "--jobs", 9,
                                           "-o", "examples/workflow-job.yaml", status=2))
        self.assertEqual(example.read_text(), (ROOT / "examples/workflow-job.yaml").read_text())
        (self.folder / "own/examples").mkdir(parents=True)
        self.twinq("inspect", "examples/workflow-job.yaml", cwd=self.folder / "own", status=2)

    def test_every_command_has_a_version(self):
        for program in self.program, *self.links, self.prefix / "libexec/twinq/remote/qsub":
            self.assertIn(f"twinq {VERSION}", run(program, "--version", TWINQ_HOST=""))
        self.assertEqual(self.flags("--modversion"), [VERSION])

    def test_the_remote_script_does_not_run_itself(self):
        self.assertIn("no such command",
                      run(self.prefix / "libexec/twinq/twinq-remote", "--version", status=2))

    def test_every_command_has_a_page_with_its_options(self):
        pages = {f"twinq-{name}.1": (self.program, name) for name in self.commands}
        pages |= {f"{link.name}.1twinq": (link,) for link in self.links if link.name != "jobvis"}
        folder = self.prefix / "share/man/man1"
        self.assertEqual(contents(folder), sorted([*pages, "twinq.1"]))
        self.assertEqual(run("groff", "-man", "-ww", "-z", "-Tutf8", *folder.iterdir()), "")
        for page, command in pages.items():
            source = re.sub(r"\\f.|\\&|\\", "", (folder / page).read_text())
            self.assertEqual(re.findall(r"^\.TP\n(-[^ ,=\n]+)", source, re.M),
                             re.findall(r"^(?:  | {6})(-[^ ,=\n]+)", run(*command, "--help"), re.M))

    def test_completion(self):
        def complete(*words):
            return run("bash", "-c", COMPLETE, "bash",
                       self.prefix / "share/bash-completion/completions/twinq",
                       self.program, *words).split()

        self.assertEqual(complete(""), ["--help", "--version", *self.commands])
        self.assertEqual(complete("gen"), ["generate"])
        self.assertEqual(complete("help", "gen"), ["generate"])
        self.assertEqual(complete("run", "x.csv", "--pre"), ["--preset"])
        self.assertEqual(complete("serve", "--web"), ["--web", "--web-url"])
        self.assertEqual(complete("run", "-c", ""), [])
        self.assertEqual(complete("submit", "--", "make", "--"), [])

    def test_each_header_compiles_alone(self):
        headers = list((self.prefix / "include").rglob("*.h"))
        self.assertTrue(headers)
        run("cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", *self.flags("--cflags"),
            *headers, cwd=self.folder)

    def test_the_example_prints_what_its_page_says(self):
        run("cc", "-fno-lto", self.prefix / "share/twinq/examples/embed.c",
            *self.flags("--cflags", "--libs"), "-o", "embed", cwd=self.folder)
        self.assertIn(f"```\n{run(self.folder / 'embed')}```",
                      (ROOT / "docs/embedding.md").read_text())


class Uninstalled(MakingCase):
    def test_only_what_was_installed_goes(self):
        (self.folder / "opt/bin").mkdir(parents=True)
        place = f"DESTDIR={self.folder}", "PREFIX=/opt"
        for _ in range(2):
            make("install", *place)
        self.assertIn("ExecStart=/opt/bin/twinq serve",
                      (self.folder / "opt/lib/systemd/system/twinq.service").read_text())
        (self.folder / "opt/lib/other.a").touch()
        make("uninstall", *place)
        self.assertEqual(contents(self.folder), ["opt", "opt/bin", "opt/lib", "opt/lib/other.a"])
        self.assertIn("has put nothing", make("uninstall", *place, status=2))
