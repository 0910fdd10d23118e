from sqlalchemy import select

from skuway.runtime.jobs.tables import scans
from skuway.runtime.storage.many_rows import among, insert_rows, upsert
from skuway.runtime.tables import now

NAMES = ["1", "01", 'a"b', "c\\d", "é,{x}", "NULL", "", *(f"name {n}" for n in range(250))]


def test_rows_are_inserted_updated_and_found_by_their_exact_keys(each_tenant):
    moment = now()
    with each_tenant.database.write() as connection:
        rows = [{"name": name, "runs": number} for number, name in enumerate(NAMES[:200])]
        insert_rows(connection, scans, rows, tenant="t", due_at=moment)
        rows = [{"tenant": "t", "name": name, "due_at": moment, "runs": -1} for name in NAMES[150:]]
        upsert(connection, scans, rows)

        def found(column, keys):
            query = select(scans.c.name).filter_by(tenant="t", due_at=moment)
            return sorted(connection.scalars(query.where(among(column, keys))))

        assert found(scans.c.name, NAMES) == sorted(NAMES)
        assert [found(scans.c.name, [name]) for name in NAMES[:7]] == [[one] for one in NAMES[:7]]
        assert found(scans.c.runs, [-1, 1, 2**40]) == sorted(["01", *NAMES[150:]])
        assert found(scans.c.name, []) == found(scans.c.name, ["1\0more"]) == []
