"""scripts/check-includes, on small trees that break the layout."""
import subprocess

from harness import ROOT, TwinqCase


class IncludesTest(TwinqCase):
    def complaints(self, name, line):
        """Of a tree with that one file. The script fails if and only if it has any."""
        for folder in ("core", "sim", "live", name.rpartition("/")[0]):
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
        path = self.write(name, line + "\n")
        done = subprocess.run([ROOT / "scripts/check-includes", self.folder], capture_output=True,
                              text=True)
        path.unlink()
        self.assertEqual(done.returncode, 1 if done.stderr else 0)
        return done.stderr

    def test_a_folder_may_include_those_before_it(self):
        for line in ('#include "core/base/error.h"', '#include "sim/sim.h"',
                     "#include <sys/mman.h>"):
            self.assertEqual(self.complaints("sim/a.c", line), "")

    def test_an_include_that_points_back_fails_however_it_is_written(self):
        for line in ('#include "sim/sim.h"', "#include <sim/sim.h>", ' # include "sim/sim.h"',
                     '#include "../sim/sim.h"', '#include "core/../sim/sim.h"'):
            self.assertIn("core may include only", self.complaints("core/a.h", line))

    def test_a_folder_that_has_no_rule_fails(self):
        self.assertIn("live/new/a.c", self.complaints("live/new/a.c", ""))
