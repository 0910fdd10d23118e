"""Puts the browser libraries pinned in package.json into the package, with their licences.

A source distribution carries them too, so only a build from a checkout needs npm.
"""

import filecmp
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VENDOR = "src/skuway/web/static/vendor"

FILES = {
    "@fontsource-variable/inter": [
        "files/inter-latin-wght-normal.woff2",
        "files/inter-latin-ext-wght-normal.woff2",
    ],
    "bootstrap": ["dist/css/bootstrap.min.css", "dist/js/bootstrap.bundle.min.js"],
    "bootstrap-icons": ["font/bootstrap-icons.min.css", "font/fonts/bootstrap-icons.woff2"],
    "swagger-ui-dist": ["swagger-ui.css", "swagger-ui-bundle.js", "NOTICE"],
    "tabulator-tables": ["dist/css/tabulator.min.css", "dist/js/tabulator_esm.min.js"],
}


class BrowserLibraries(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # The tests of an editable install take axe-core from node_modules.
        lacks_test_tools = version == "editable" and not (root / "node_modules").is_dir()
        if lacks_test_tools or not is_current(root):
            install(root)
            copy(root)

        build_data["artifacts"].append(f"/{VENDOR}")


def is_current(root: Path) -> bool:
    copied_pins = root / VENDOR / "package.json"
    return copied_pins.exists() and filecmp.cmp(copied_pins, root / "package.json", shallow=False)


def install(root: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise RuntimeError(
            "Building Skuway from a checkout needs npm, which fetches its browser libraries. "
            "Install Node.js, or install Skuway from a wheel."
        )
    options = ["--include=dev", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
    subprocess.run([npm, "install", *options], cwd=root, check=True)


def copy(root: Path) -> None:
    vendor = root / VENDOR
    shutil.rmtree(vendor, ignore_errors=True)

    for package, names in FILES.items():
        for name in ["LICENSE", *names]:
            target = vendor / Path(package).name / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / "node_modules" / package / name, target)

    # Last, so that an interrupted copy is never taken for a whole one.
    shutil.copyfile(root / "package.json", vendor / "package.json")
