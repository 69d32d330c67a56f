"""Runs the Makefile's goals on the programs that are built already."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import ROOT, TWINQ

BUILD = TWINQ.parent
VERSION = re.search(r'TQ_VERSION "(.*)"', (ROOT / "core/version.h").read_text())[1]


def run(*words, cwd=ROOT, status=0, **variables):
    """Returns all that it printed. Nothing of an outer make reaches it."""
    environment = {name: value for name, value in os.environ.items()
                   if name not in ("MAKEFLAGS", "MAKELEVEL", "DESTDIR")}
    done = subprocess.run([*map(str, words)], cwd=cwd, env={**environment, **variables},
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=300)
    assert done.returncode == status, f"{words} exited with {done.returncode}:\n{done.stdout}"
    return done.stdout


def make(*words, **options):
    return run("make", "-s", "--assume-old=all", f"BUILD={BUILD}", *words, **options)


def contents(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


class MakingCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
