"""Installs the committed sources outside the checkout, and runs them as a newcomer would. Needs maturin."""

import shutil
import sys
from pathlib import Path

from support import Case, output

CHECKOUT = Path(__file__).parents[4]


class Install(Case):
    def works_with_nothing_else(self, installed, runner):
        tools = self.folder / "tools"
        tools.mkdir()
        for tool in ["bash", "cat", "cp", "dirname", "env", "grep", "mkdir", "mv", "ps", "rm", "uname"]:
            (tools / tool).symlink_to(shutil.which(tool))
        self.command = [installed]
        self.env |= {"PATH": str(tools), "GCBENCH_CACHE": str(self.folder / "cache")}
        self.folder /= "empty"
        self.folder.mkdir()
        self.ends(self.start("run", "caching", "--runner", runner), 0, "Installing Spark", "Confirmed")

    def test_from_a_wheel(self):
        output("maturin", "build", "--profile", "release", "--out", self.folder / "wheels", cwd=CHECKOUT)
        output(sys.executable, "-m", "venv", self.folder / "venv")
        output(self.folder / "venv/bin/pip", "install", *self.folder.glob("wheels/*.whl"))
        self.works_with_nothing_else(self.folder / "venv/bin/gcbench", "auto")

    def test_from_a_git_url(self):
        output("cargo", "install", "--locked", "--git", CHECKOUT.as_uri(), "--root", self.folder, "gcbench")
        self.works_with_nothing_else(self.folder / "bin/gcbench", "native")
