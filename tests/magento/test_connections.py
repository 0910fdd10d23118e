import asyncio
import getpass
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import trustme

from skuway.magento.database.mysql import Server
from skuway.magento.database.shop import ShopUnavailable, open_shop
from skuway.magento.rest.bulk_client import NotAuthorized, RestClient
from skuway.product.problem import ProblemError
from tests.support.installations import wait_until
from tests.support.stand_in_magento import OAUTH_KEYS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("ssl-ca=/ca.pem", 'unknown option "ssl-ca"'),
        ("SSL_CA=/ca.pem", 'unknown option "SSL_CA"'),
        ("ssl", 'unknown option "ssl"'),
        ("password=hunter2", 'unknown option "password"'),
        ("ssl_ca=", "has no value"),
        ("ssl_ca=/a.pem&ssl_ca=/b.pem", "twice"),
        ("unix_socket=/socket?ssl_ca=/ca.pem", "joined by &"),
        ("ssl_check_hostname=false", "needs ssl_ca"),
        ("ssl_ca=/ca.pem&ssl_check_hostname=maybe", "either true or false"),
        ("table_prefix=#&ssl_ca=/ca.pem", "cannot be read"),
    ],
)
def test_a_bad_option_is_refused_before_connecting(options, cause):
    with pytest.raises(ProblemError, match=cause) as refusal:
        open_shop(f"mysql://user:hunter2@shop.invalid/magento?{options}")

    assert "hunter2" not in str(refusal.value)


def test_a_sandbox_takes_no_servers_option(tmp_path):
    with pytest.raises(ProblemError, match='unknown option "ssl_ca"'):
        open_shop(f"sqlite:///{tmp_path}/shop.db?ssl_ca=/ca.pem")

    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def tls_server(tmp_path_factory):
    """A MariaDB whose certificate names another host. Yields its URL and its authority's file."""
    program = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    if not program:
        pytest.skip("The MariaDB server is absent")

    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert("db.example")
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    (folder / "data").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    options = {
        "user": getpass.getuser(),
        "datadir": folder / "data",
        "socket": folder / "socket",
        "bind-address": "127.0.0.1",
        "port": port,
        "ssl-cert": folder / "server.pem",
        "ssl-key": folder / "server.pem",
        "innodb-log-file-size": "4M",
        "innodb-buffer-pool-size": "16M",
        "log-error": folder / "log",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    with subprocess.Popen([program, "--no-defaults", "--skip-grant-tables", *arguments]) as process:
        try:
            wait_until(lambda: (folder / "socket").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "log").read_text()
            yield f"mysql://root@127.0.0.1:{port}/information_schema", folder / "ca.pem"
        finally:
            process.kill()


def cipher(url, authority, ending=""):
    connection = Server(f"{url}?ssl_ca={quote(str(authority))}{ending}").connect("")
    [(_, name)] = connection.rows("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
    connection.close()
    return name


def test_the_authority_can_be_checked_without_the_host_name(tls_server, tmp_path):
    url, authority = tls_server
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")

    assert cipher(url, authority, "&ssl_check_hostname=false")
    with pytest.raises(ShopUnavailable, match="mismatch"):
        cipher(url, authority)
    with pytest.raises(ShopUnavailable, match="certificate verify failed"):
        cipher(url, tmp_path / "other.pem", "&ssl_check_hostname=false")


def test_a_thread_that_runs_an_event_loop_can_use_the_shop(mariadb):
    async def ask():
        with mariadb.connect() as connection:
            return connection.value("SELECT 7")

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, ask()).result() == 7


def test_ctrl_c_during_a_statement_hangs_up_and_frees_the_locks(mariadb_url):
    program = (
        "import signal, sys; from skuway.magento.database.shop import open_shop\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with open_shop(sys.argv[1]) as shop:\n"
        "    shop.transact(lambda one: (one.lock('x'), one.rows('SELECT SLEEP(600)')))"
    )
    command = [sys.executable, "-W", "error", "-c", program, mariadb_url]
    sleeping = "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND info = ?"
    with open_shop(mariadb_url) as shop, shop.connect() as connection:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            wait_until(lambda: connection.rows(sleeping, "SELECT SLEEP(600)"))
            process.send_signal(signal.SIGINT)
            assert process.communicate()[1].endswith("KeyboardInterrupt\n")
        connection.lock("x")


def test_signed_requests_pass_where_a_bearer_token_is_refused(magento):
    magento.takes_bearer_tokens, magento.consumer_runs = False, False
    items = [b'{"product": {"sku": "A"}}']

    with RestClient(magento.url, **OAUTH_KEYS) as client:
        queued = client.send("PUT", "fr", items)
        assert [one.status for one in client.operations(queued.bulk_uuid)] == [4]

    for keys in ({"token": OAUTH_KEYS["token"]}, OAUTH_KEYS | {"token_secret": "wrong"}):
        with RestClient(magento.url, **keys) as client, pytest.raises(NotAuthorized):
            client.send("PUT", "fr", items)
    assert len(magento.received) == 1
