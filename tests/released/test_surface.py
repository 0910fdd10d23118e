from tests.released import surface


def test_no_released_command_flag_setting_or_route_has_gone():
    assert sorted(surface.recorded() - surface.current()) == []


def test_whatever_is_new_has_been_recorded():
    new = sorted(surface.current() - surface.recorded())

    assert new == [], "If these are meant to be public, run `python -m tests.released.surface`."
