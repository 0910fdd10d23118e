"""What a user installs holds everything that it needs, far from the checkout."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def built_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return str(next(folder.glob("*.whl")))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_demo_runs_from_an_installed_package(tmp_path, source):
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env/bin"
    pins = ["--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([programs / "pip", "install", *pins, source(tmp_path)], check=True)

    demo = subprocess.run(
        [programs / "skuway", "demo", "--once"], cwd=tmp_path, capture_output=True, text=True
    )

    assert demo.returncode == 0, demo.stderr
    assert "created" in demo.stdout
    assert list(
        tmp_path.glob("env/lib/*/site-packages/skuway/web/static/vendor/tabulator*/**/*.js")
    )
