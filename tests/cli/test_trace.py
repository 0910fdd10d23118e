import json

from tests.support.hub import sofa
from tests.support.installations import run_command


def test_trace_shows_the_way_from_the_supplier_file_to_the_id_and_url(site):
    site.send(sofa("B"), sofa("A"))
    site.edit(price=5)
    site.beat()

    text = run_command(site.installation, "trace", "a").output
    found = json.loads(run_command(site.installation, "trace", "a", "--json").output)

    assert (found["state"], found["magento_id"]) == ("live", site.in_shop().id)
    assert [step["stage"] for step in found["steps"]] == ["saved", "exported", "answered"] * 2
    for told in (
        found["url"],
        "Created from sofas.json, position 2",
        "Updated by anna",
        ": price.",
    ):
        assert told in text


def test_trace_tells_of_products_that_never_reached_the_catalog(make_site, each_database):
    site = make_site(database=each_database)
    site.send(sofa('É_"1%', price=-1), sofa("B", {"color": "Mauve"}))

    refused = run_command(site.installation, "trace", 'É_"1%').output
    waiting = run_command(site.installation, "trace", "b").output

    assert "is refused. -1 is negative." in refused
    assert 'is waiting. Not mapped: color "Mauve".' in waiting
    assert run_command(site.installation, "trace", "C").exit_code == 1
