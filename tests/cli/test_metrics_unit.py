"""`metrics` with only the capabilities that its systemd unit leaves it."""

import os
import re
import shutil

from support import CLI, QUICK_SAMPLES, SOURCE, CliTest

UNIT = (SOURCE / "packaging/prometheus/turboscope-metrics.service.in").read_text(encoding="utf-8")
NOBODY = 65534


class MetricsUnit(CliTest):
    def test_it_writes_in_a_folder_that_the_exporters_user_owns(self):
        if os.geteuid() != 0 or not shutil.which("setpriv"):
            self.skipTest("this needs root and setpriv")
        (self.folder / "textfiles").mkdir(mode=0o755)
        os.chown(self.folder / "textfiles", NOBODY, NOBODY)
        (names,) = re.findall(r"^CapabilityBoundingSet=(.*)$", UNIT, re.MULTILINE)
        kept = "".join(f",+{name.removeprefix('CAP_').lower()}" for name in names.split())
        self.execute(["setpriv", f"--bounding-set=-all{kept}", "--no-new-privs",
                      CLI, "metrics", "--demo", "hybrid", *QUICK_SAMPLES, "-o", "textfiles/a.prom"])
        self.assertIn("turboscope_info", self.read("textfiles/a.prom"))
