import pytest

from skuway.runtime.access.rights import Role
from skuway.runtime.access.sessions import verify
from skuway.runtime.access.users import add_user, find_user

PASSWORD = "a long password"


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("İpek", "İpek"),
        ("İpek", "ipek"),
        ("Zoé", "ZOE\u0301"),
        ("प्रिया", "प्रिया"),
        ("ΟΔΟΣ", "οδος"),
    ],
)
def test_a_user_signs_in_however_the_name_is_typed(tenant, name, typed):
    user = add_user(tenant, name, PASSWORD, Role.EDITOR)

    assert verify(tenant.installation, typed, PASSWORD) == user.id
    assert find_user(tenant, typed).id == user.id
