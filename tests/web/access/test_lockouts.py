import pytest

from skuway.product import limits
from tests.support.app_clients import PASSWORD, ensure_user


@pytest.mark.parametrize("name", ["editor", "nobody-at-all"])
def test_a_locked_login_is_told_so_whether_or_not_the_name_exists(make_client, tenant, name):
    ensure_user(tenant, "editor")
    stranger = make_client(tenant, None)

    def answer(password):
        return stranger.post("/login", data={"username": name, "password": password}).text

    for _ in range(limits.LOGIN_FAILURES - 1):
        assert "The name or the password is wrong" in answer("wrong")
    answer("wrong")

    locked = answer(PASSWORD)
    assert "This login is locked" in locked
    assert "password is wrong" not in locked
