"""Real FTP, FTPS and SFTP servers on loopback, each serving a folder that the test can see."""

import getpass
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

PASSWORD = "s3cr3t-word"


@dataclass
class Served:
    url: str
    root: Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serve_ftp(root, port=0, handler=None, scheme="ftp", permissions="elradfmwMT"):
    """Serve a folder. Leaving the block cuts every connection, as an outage would."""
    from pyftpdlib.authorizers import DummyAuthorizer
    from pyftpdlib.handlers import FTPHandler
    from pyftpdlib.ioloop import IOLoop
    from pyftpdlib.servers import FTPServer

    root.mkdir(parents=True, exist_ok=True)
    authorizer = DummyAuthorizer()
    authorizer.add_user("hub", PASSWORD, str(root), perm=permissions)
    settings = {"authorizer": authorizer, "auth_failed_timeout": 0}
    handler = type("Handler", (handler or FTPHandler,), settings)
    server = FTPServer(("127.0.0.1", port), handler, ioloop=IOLoop())
    stop = threading.Event()

    def run():
        while not stop.is_set():
            server.ioloop.loop(0.02, blocking=False)
        server.close_all()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield Served(f"{scheme}://hub:{PASSWORD}@127.0.0.1:{server.address[1]}", root)
    finally:
        stop.set()
        thread.join()


def write_certificates(folder):
    """Return the files of a certificate for 127.0.0.1, and of the authority that signed it."""
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    certificate.write_to_path(folder / "server.pem")
    return folder / "server.pem", folder / "authority.pem"


@pytest.fixture
def folder_exchange(tmp_path):
    root = tmp_path / "exchange"
    root.mkdir(exist_ok=True)
    return Served(str(root), root)


@pytest.fixture
def ftp_exchange(tmp_path):
    with serve_ftp(tmp_path / "ftp") as served:
        yield served


@pytest.fixture
def ftps_exchange(tmp_path):
    from pyftpdlib.handlers import TLS_FTPHandler

    certificate, authority = write_certificates(tmp_path)

    class Handler(TLS_FTPHandler):
        certfile = str(certificate)
        ssl_context = None
        tls_control_required = tls_data_required = True

    with serve_ftp(tmp_path / "ftps", handler=Handler, scheme="ftps") as served:
        yield Served(f"{served.url}?cafile={authority}", served.root)


@pytest.fixture
def sftp_exchange(tmp_path):
    import asyncio

    import asyncssh

    root = tmp_path / "sftp"
    root.mkdir()
    key = asyncssh.generate_private_key("ssh-ed25519")
    connections = []

    class Server(asyncssh.SSHServer):
        def connection_made(self, connection):
            connections.append(connection)

        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == ("hub", PASSWORD)

    async def start():
        return await asyncssh.create_server(
            Server, "127.0.0.1", 0, server_host_keys=[key], sftp_factory=True, gss_host=None
        )

    async def stop():
        for closable in (*connections, server):
            closable.close()
            with suppress(OSError):
                await closable.wait_closed()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    port, known_hosts = server.get_port(), tmp_path / "known_hosts"
    known_hosts.write_text(f"[127.0.0.1]:{port} {key.export_public_key().decode()}")

    yield Served(f"sftp://hub:{PASSWORD}@127.0.0.1:{port}{root}?known_hosts={known_hosts}", root)

    asyncio.run_coroutine_threadsafe(stop(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@contextmanager
def _system_server(program, port, *arguments):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    if not path:
        pytest.skip(f"{program} is not installed")
    with subprocess.Popen([path, *arguments]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            yield
        finally:
            process.terminate()


@pytest.fixture
def vsftpd_exchange(tmp_path):
    """Debian's FTP server, with TLS and its demand that the data connection reuse the session."""
    root, port = tmp_path / "vsftpd", free_port()
    root.mkdir()
    certificate, authority = write_certificates(tmp_path)
    switched_on = """listen run_as_launching_user anonymous_enable write_enable anon_upload_enable
        anon_mkdir_write_enable anon_other_write_enable ssl_enable allow_anon_ssl require_ssl_reuse
        force_anon_logins_ssl force_anon_data_ssl"""
    settings = dict.fromkeys(switched_on.split(), "YES") | {
        "listen_address": "127.0.0.1",
        "listen_port": port,
        "anon_root": root,
        "anon_world_readable_only": "NO",
        "seccomp_sandbox": "NO",
        "rsa_cert_file": certificate,
    }
    config = tmp_path / "vsftpd.conf"
    config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    with _system_server("vsftpd", port, config):
        yield Served(f"ftps://anonymous:x@127.0.0.1:{port}?cafile={authority}", root)


@pytest.fixture
def openssh_exchange(tmp_path):
    import asyncssh

    root, port = tmp_path / "openssh", free_port()
    root.mkdir()
    key, key_file = asyncssh.generate_private_key("ssh-ed25519"), tmp_path / "key"
    key.write_private_key(key_file)
    key_file.chmod(0o600)
    key.write_public_key(tmp_path / "authorized_keys")
    known_hosts = tmp_path / "known_hosts"
    known_hosts.write_text(f"[127.0.0.1]:{port} {key.export_public_key().decode()}")
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": key_file,
        "AuthorizedKeysFile": tmp_path / "authorized_keys",
        "PasswordAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
        "Subsystem": "sftp internal-sftp",
        "ForceCommand": "internal-sftp",
    }
    config = tmp_path / "sshd_config"
    config.write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    with suppress(PermissionError):
        # Started by root, sshd wants this folder, which its service would have made.
        Path("/run/sshd").mkdir(exist_ok=True)
    with _system_server("sshd", port, "-D", "-f", config):
        options = f"known_hosts={known_hosts}&key={key_file}"
        yield Served(f"sftp://{getpass.getuser()}@127.0.0.1:{port}{root}?{options}", root)


@pytest.fixture(params=["folder", "ftp", "ftps", "sftp"])
def any_exchange(request):
    return request.getfixturevalue(f"{request.param}_exchange")
