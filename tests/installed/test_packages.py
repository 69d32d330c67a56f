"""`make deb`, `make dist` and `make deps`."""
import shutil
import unittest

from harness import ROOT
from making import BUILD, VERSION, MakingCase, contents, make, run


class Packages(MakingCase):
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_who_only_simulates_gets_no_server(self):
        self.assertNotIn("warning", make("deb"))
        architecture = run("dpkg", "--print-architecture").strip()
        simulator, server, library = (BUILD / f"{name}_{VERSION}_{architecture}.deb"
                                      for name in ("twinq", "twinq-server", "libtwinq-dev"))
        needs = run("dpkg-deb", "-f", simulator, "Depends", "Recommends")
        self.assertIn("libgsl", needs)
        self.assertNotRegex(needs, "libuv|sqlite|hwloc|microhttpd|slurm|server|bubblewrap|rclone")
        self.assertIn("libuv", run("dpkg-deb", "-f", server, "Depends"))

        root = self.folder / "root"
        twinq = root / "usr/bin/twinq"
        run("dpkg-deb", "-x", simulator, root)
        self.assertIn("install the package twinq-server", run(twinq, "serve", "--help", status=1))
        for package in server, library:
            run("dpkg-deb", "-x", package, root)
            self.assertNotIn("postinst", run("dpkg-deb", "-I", package))
        self.assertIn("Usage: twinq serve", run(twinq, "serve", "--help"))
        self.assertEqual(contents(root / "usr/bin"), ["twinq"])

    def test_the_tarball_has_all_that_the_build_reads(self):
        make("dist")
        run("tar", "-xf", BUILD / f"twinq-{VERSION}.tar.gz", cwd=self.folder)
        sources = self.folder / f"twinq-{VERSION}"
        files = contents(sources)
        self.assertNotIn("build", files)
        self.assertIn("cli/main.c", run("make", "-n", "install", cwd=sources))
        run("make", "dist", cwd=sources)
        packed = run("tar", "-tf", sources / f"build/twinq-{VERSION}.tar.gz").splitlines()
        self.assertEqual(sorted(path.split("/", 1)[1] for path in packed),
                         [path for path in files if not (sources / path).is_dir()])

    def test_a_goal_asks_only_for_what_it_needs(self):
        def missing(goal):
            """On a machine with no programs at all, so with no apt-get."""
            return run(shutil.which("bash"), ROOT / "scripts/deps", "build", goal, status=1,
                       PATH=str(self.folder / "nothing"))

        self.assertNotRegex(missing("all"), "gnuplot|valgrind")
        self.assertRegex(missing("demo"), "gnuplot-nox$")
        self.assertRegex(missing("test"), "gnuplot.*valgrind")
        self.assertNotRegex(missing("test"), "slurm|chromium|node|ssh")
        self.assertRegex(missing("test-cluster-buckets"), "valgrind.*slurmd")

    def test_the_compiler_is_asked_about_flags_only_after_deps(self):
        compiler = self.folder / "cc"
        compiler.write_text('#!/bin/sh\ntouch "$0.asked"\n')
        compiler.chmod(0o755)
        make("-n", "deps", f"CC={compiler}")
        self.assertFalse((self.folder / "cc.asked").exists())
