from tests.released import surface


def test_no_released_command_flag_setting_or_route_has_gone():
    assert sorted(surface.recorded() - surface.current()) == []


def test_whatever_the_docs_newly_show_has_been_recorded():
    new = sorted(surface.documented(surface.current()) - surface.recorded())

    assert new == [], "Run `python -m tests.released.surface` to record these as promised."


def test_a_fact_counts_as_documented_only_where_a_page_shows_it_as_code(tmp_path):
    (tmp_path / "README.md").write_text(
        "Run `skuway job list --json`, or call `GET /api/jobs/{id}` for its `state` and progress."
    )
    shown = {"skuway job list --json", "GET /api/jobs/{job_id} gives 200 .state"}
    others = {
        "skuway job list --limit",
        "GET /api/jobs/{job_id} gives 200 .progress",
        "GET /api/views",
        "setting shop.media",
    }

    assert surface.documented(shown | others, tmp_path) == shown
