import json

from skuway.runtime.access.sessions import create_admin_token
from skuway.runtime.access.tokens import identify_token
from tests.support.app_clients import PASSWORD
from tests.support.installations import run_command


def test_a_new_token_is_alone_on_standard_output_and_opens_both_apis(installation):
    (secret,) = run_command(installation, "token", "create", "erp").stdout.splitlines()

    assert identify_token(installation, secret).scopes == {"read", "write", "bulk"}
    assert secret not in run_command(installation, "token", "list", "--json").stdout


def test_a_token_takes_its_scopes_and_tenant(make_installation):
    installation = make_installation("[tenants.other]")

    made = run_command(
        installation, "token", "create", "erp", "--scope", "read", "--tenant", "other"
    )

    identity = identify_token(installation, made.stdout.strip())
    assert (identity.tenant, identity.scopes) == ("other", {"read"})
    assert run_command(installation, "token", "revoke", "erp").exit_code == 1


def test_oauth_keys_have_magentos_names(installation):
    keys = json.loads(
        run_command(installation, "token", "create", "erp", "--oauth", "--json").stdout
    )

    assert list(keys) == ["consumer_key", "consumer_secret", "access_token", "access_token_secret"]


def test_of_two_tokens_with_one_name_the_id_says_which_to_revoke(installation):
    old, new = (run_command(installation, "token", "create", "erp").stdout.strip() for _ in "12")

    unclear = run_command(installation, "token", "revoke", "erp")
    assert (unclear.exit_code, "1, 2" in unclear.stderr) == (1, True)

    run_command(installation, "token", "revoke", "1")
    assert identify_token(installation, old) is None
    assert identify_token(installation, new)


def test_a_user_is_added_changed_unlocked_and_removed(installation):
    def user(*arguments, stdin=None):
        result = run_command(installation, "user", *arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return result.stdout.strip()

    user("add", "buyer", stdin=f"{PASSWORD}\n")
    user("role", "buyer", "viewer")
    for _ in range(6):
        create_admin_token(installation, "buyer", "wrong")
    assert user("list").split()[-3:] == ["buyer", "viewer", "locked"]

    user("unlock", "buyer")
    assert create_admin_token(installation, "buyer", PASSWORD)
    assert create_admin_token(installation, "buyer", user("password", "buyer", "--generate"))

    user("remove", "buyer")
    assert user("list", "--json") == "[]"


def test_a_short_password_is_refused(installation):
    result = run_command(installation, "user", "add", "buyer", stdin="short\n")

    assert (result.exit_code, result.stderr) == (
        1,
        "password: A password has 10 to 256 characters.\n",
    )
