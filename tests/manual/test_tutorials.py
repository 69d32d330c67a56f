"""Runs the `sh` blocks of the README and of each tutorial, in one shell for each page. A `text`
block quotes what the commands before it print, with "..." for what it leaves out."""
import os
import signal
import subprocess
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

from harness import ROOT, TWINQ
from pages import README, TUTORIALS, blocks

PATIENCE_S = 300  # only a failing test waits so long

# If a page fails while it has a server, that would leave its jobs running.
PRELUDE = """
set -Eeuo pipefail
abandon() {
    echo "This failed: $BASH_COMMAND" >&2
    for job in $(twinq status | awk 'NR > 1 { print $1 }'); do twinq cancel "$job" || true; done
}
trap abandon ERR
"""
# A reader sees the server say that it is ready.
AWAIT_SERVER = "until twinq status 2>/dev/null; do kill -0 $!; sleep 0.05; done\n"


def script_of(page):
    """The output of each block goes to a file that is named by its number."""
    steps = [f"exec >../{number}\n" + block.text.replace(" &\n", " &\n" + AWAIT_SERVER)
             for number, block in enumerate(blocks(page)) if block.is_run]
    return PRELUDE + "".join(steps) + "wait\n"


class TutorialTest(unittest.TestCase):
    def run_commands(self, page, folder):
        work = folder / "work"
        work.mkdir()
        (work / "examples").symlink_to(ROOT / "examples")
        environment = dict(os.environ, PATH=f"{TWINQ.parent}:{os.environ['PATH']}",
                           TWINQ_STATE=str(folder / "state"))
        with (folder / "errors").open("w") as errors:
            shell = subprocess.Popen(["bash", "-c", script_of(page)], cwd=work, env=environment,
                                     stdin=subprocess.DEVNULL, stderr=errors,
                                     start_new_session=True)
        try:
            self.assertEqual(shell.wait(PATIENCE_S), 0, (folder / "errors").read_text())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
            shell.wait()

    def check_quotation(self, quoted, printed):
        rest = " ".join(printed.split())
        for piece in quoted.split("..."):
            piece = " ".join(piece.split())
            self.assertTrue(piece in rest, f"it quotes:\n{piece}\nbut this is printed:\n{printed}")
            rest = rest[rest.index(piece) + len(piece):]

    def follow(self, page, folder):
        self.assertTrue(any(block.is_run for block in blocks(page)))
        self.run_commands(page, folder)
        printed = ""
        for number, block in enumerate(blocks(page)):
            if block.is_run:
                printed = (folder / str(number)).read_text()
            elif block.language == "text":
                self.check_quotation(block.text, printed)

    def test_each_page_works_by_itself_and_prints_what_it_quotes(self):
        for page in (README, *TUTORIALS):
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                self.follow(page, Path(folder))
