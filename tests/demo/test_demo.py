import os
import re
import subprocess
import sys

SKUWAY = [sys.executable, "-c", "from skuway.cli.app import main; main()"]


def test_the_demo_prints_receipts_and_ignores_a_shop_in_the_environment(tmp_path):
    shop = tmp_path / "real.db"
    result = subprocess.run(
        [*SKUWAY, "demo", "--once"],
        env=os.environ | {"SKUWAY_SHOP__DATABASE": f"sqlite:///{shop}"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert (result.returncode, result.stderr) == (0, "")
    assert len(re.findall(r"(?m)^\S+ +\d+ +\d+ +(created|updated) +https://", result.stdout)) == 53
    assert '(SKU GAR-GREEN-LTD), price: "on request" is not a number' in result.stdout
    assert re.search(r"(?m)^nordlager +2 +20 +45.65 +109.9 +yes .* cost, price", result.stdout)
    assert list(tmp_path.iterdir()) == []


def test_the_printed_login_opens_the_filled_app(browser):
    with subprocess.Popen([*SKUWAY, "demo"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = {}
            while "Password" not in printed:
                name, _, value = next(demo.stdout).strip().partition(" ")
                printed[name] = value.strip()

            with browser.new_context(locale="en") as context:
                page = context.new_page()
                page.goto(f"{printed['Address']}/products")
                page.locator("[name=username]").fill(printed["User"])
                page.locator("[name=password]").fill(printed["Password"])
                page.keyboard.press("Enter")
                page.get_by_text("ARV1-BLUE").first.wait_for()
        finally:
            demo.terminate()
            demo.communicate()

    assert demo.returncode == 0
