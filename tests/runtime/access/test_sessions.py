from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from skuway.product.problem import Refused
from skuway.runtime.access import sessions, tables, users
from skuway.runtime.access.rights import Role
from skuway.runtime.access.sessions import Carrier, create_admin_token, identify_session
from skuway.runtime.tables import now
from tests.support.app_clients import PASSWORD


@pytest.fixture
def buyer(each_tenant):
    return users.add_user(each_tenant, " Buyer ", PASSWORD, Role.EDITOR)


def sign_in(tenant, password=PASSWORD):
    return create_admin_token(tenant.installation, "BUYER", password)


def whose(tenant, secret):
    return identify_session(tenant.installation, secret, Carrier.BEARER)


def test_neither_a_password_nor_a_session_is_stored_as_it_is(each_tenant, buyer):
    secret = sign_in(each_tenant)

    with each_tenant.database.read() as connection:
        stored = str(
            connection.execute(select(tables.users, tables.sessions).join(tables.sessions)).all()
        )

    assert whose(each_tenant, secret).name == "buyer"
    assert "$argon2id$" in stored
    assert PASSWORD not in stored
    assert secret not in stored


def test_six_wrong_passwords_lock_a_user_out_for_half_an_hour(each_tenant, buyer):
    for _ in range(6):
        assert sign_in(each_tenant, "wrong") is None

    def move_last_failure_back(minutes):
        with each_tenant.database.write() as connection:
            earlier = now() - timedelta(minutes=minutes)
            connection.execute(update(tables.users).values(failed_at=earlier))

    move_last_failure_back(29)
    assert sign_in(each_tenant) is None
    assert users.find_user(each_tenant, "buyer").is_locked

    move_last_failure_back(31)
    assert sign_in(each_tenant, "wrong") is None
    assert sign_in(each_tenant)


def test_a_right_password_forgets_the_wrong_ones(each_tenant, buyer):
    for _ in range(2):
        for _ in range(5):
            sign_in(each_tenant, "wrong")
        assert sign_in(each_tenant)


def test_guesses_sent_together_are_six_at_most(each_tenant, buyer, monkeypatch):
    compared = []
    monkeypatch.setattr(sessions, "is_password", lambda _, hashed: compared.append(hashed))

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda guess: sign_in(each_tenant, str(guess)), range(20)))

    assert len(list(filter(None, compared))) == 6


def test_a_program_that_signs_in_many_times_at_once_is_never_locked_out(each_tenant, buyer):
    with ThreadPoolExecutor(12) as pool:
        secrets = list(pool.map(lambda _: sign_in(each_tenant), range(12)))

    assert all(secrets)


def test_a_session_ends_with_its_time_its_password_or_its_user(each_tenant, buyer):
    installation = each_tenant.installation
    expired = sessions.sign_in(installation, "buyer", PASSWORD, Carrier.BEARER, timedelta(0))
    assert whose(each_tenant, expired) is None

    secret = sign_in(each_tenant)
    users.set_password(each_tenant, buyer, PASSWORD)
    assert whose(each_tenant, secret) is None

    secret = sign_in(each_tenant)
    users.remove_user(each_tenant, buyer)
    users.add_user(each_tenant, "successor", PASSWORD, Role.ADMIN)
    assert whose(each_tenant, secret) is None


def test_a_new_role_holds_for_open_sessions(each_tenant, buyer):
    secret = sign_in(each_tenant)

    users.set_role(each_tenant, buyer, Role.VIEWER)

    assert whose(each_tenant, secret).scopes == {"read"}


def test_the_last_admin_stays_one(each_tenant, buyer):
    users.set_role(each_tenant, buyer, Role.ADMIN)

    with pytest.raises(Refused, match="only admin"):
        users.remove_user(each_tenant, buyer)
    with pytest.raises(Refused, match="only admin"):
        users.set_role(each_tenant, buyer, Role.EDITOR)

    users.add_user(each_tenant, "second", PASSWORD, Role.ADMIN)
    users.remove_user(each_tenant, buyer)
    assert [user.name for user in users.list_users(each_tenant)] == ["second"]


@pytest.mark.parametrize(
    ("name", "password"),
    [("buyer\0", PASSWORD), ("", ""), ("nobody", PASSWORD), ("buyer", "\ud800")],
)
def test_odd_names_and_passwords_are_only_wrong(tenant, name, password):
    users.add_user(tenant, "buyer", PASSWORD, Role.EDITOR)

    assert create_admin_token(tenant.installation, name, password) is None
