import json

from tests.support.hub import sofa
from tests.support.installations import run_command


def mapping(site, *arguments):
    return run_command(site.installation, "mapping", *arguments)


def test_a_waiting_value_is_listed_mapped_and_removed(site):
    site.send(sofa("A", {"color": "Reed"}))
    assert mapping(site, "waiting").output.split()[-3:] == ["1", "Red,", "Green"]

    refused = mapping(site, "set", "option", "Reed", "Pink", "--attribute", "color")
    assert (refused.exit_code, "The shop has Red" in refused.output) == (1, True)
    done = mapping(site, "set", "option", "Reed", "Red", "--attribute", "color", "--json")
    assert json.loads(done.output) == {"products": 1}
    assert json.loads(mapping(site, "list", "--json").output)[0]["label"] == "Red"

    mapping(site, "remove", "option", "reed", "--attribute", "color")
    assert mapping(site, "list").output == "No mappings.\n"


def test_mappings_go_to_another_installation_as_csv(site, make_site, tmp_path):
    mapping(site, "set", "option", "=1, dark", "Red", "--attribute", "color")
    mapping(site, "set", "category", "902", "3")
    mapping(site, "set", "attribute", "ean", "--ignore")
    site.send(sofa("A", {"color": "Mauve"}))
    exported = mapping(site, "export").output
    assert exported.splitlines()[-1] == "logidav,option,color,Mauve,"

    file, other = tmp_path / "mappings.csv", make_site()
    file.write_text(exported + "logidav,shade,,1,2\n")
    imported = mapping(other, "import", file)

    assert imported.exit_code == 1
    assert 'mappings.csv, row 6, kind: "shade" is not a kind' in imported.output
    assert mapping(other, "list").output == mapping(site, "list").output
