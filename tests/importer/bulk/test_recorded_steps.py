"""The REST steps that a real Magento recorded, posted under the threshold and over it."""

import json
import shutil

import pytest

from tests.support.shared_data import SHARED
from tests.support.shops import SERVER

CASES = SHARED / "magento/cases"
STEPS = sorted(str(path.relative_to(CASES)) for path in CASES.glob("*/rest-*"))


@pytest.fixture(scope="module")
def checker(shared, mariadb_database):
    """The recordings' own tool, and its database."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared / "tools")
        import check_cases

        database = check_cases.Database(SERVER)
        yield check_cases, database
        database.drop()
        database.connection.close()


@pytest.mark.parametrize("threshold", [0, 1_000_000])
@pytest.mark.parametrize("name", STEPS)
def test_a_recorded_step_leaves_the_expected_shop(checker, make_api, tmp_path, name, threshold):
    tool, database = checker
    folder, media = CASES / name, tmp_path / "media"
    step = json.loads((folder / "step.json").read_bytes())

    database.reset()
    media.mkdir()
    if (folder / "before.sql").exists():
        database.run((folder / "before.sql").read_text(encoding="utf-8"))
    for file, source in step.get("media_before", {}).items():
        target = media / "catalog/product" / file.lstrip("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SHARED / "magento/images" / source, target)
    api = make_api(f'shop.database = "{database.url}"\nshop.media = "{media}"', threshold=threshold)

    statuses = set()
    for file, _, store in step["imports"]:
        items = json.loads((folder / file).read_bytes())
        statuses.update(api.write(*items, path=f"/rest/{store}/async/bulk/V1/pacemaker/products"))

    state = tool.with_images_named(tool.Shop(database.connection).state(), media)
    expected = json.loads((folder / "expected.json").read_bytes())
    job = api.client.get("/api/jobs/1").text
    assert tool.differences(expected, tool.without_bookkeeping(state)) == [], job
    assert statuses - {1} == ({3} if step["exit"] else set())
