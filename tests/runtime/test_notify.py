import email
import email.policy
import hmac
import json
import ssl

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from skuway.runtime.jobs.records import list_jobs
from tests.support.exchange_servers import free_port, write_certificates
from tests.support.hub import sofa
from tests.support.installations import run_command


@pytest.fixture
def mail_server():
    class Inbox(list):
        """It answers an address that starts with a code, such as 550@, with that code."""

        quit_reply = "221 Bye"

        async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
            if address[:3].isdigit():
                return f"{address[:3]} No such mailbox"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_QUIT(self, server, session, envelope):  # noqa: N802
            return self.quit_reply

        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    controllers = []

    def start(**options):
        controllers.append(Controller(Inbox(), "127.0.0.1", free_port(), **options))
        controllers[-1].start()
        return f"127.0.0.1:{controllers[-1].port}", controllers[-1].handler

    yield start
    for controller in controllers:
        controller.stop()


def test_new_ids_reach_logidav_signed_and_through_an_outage(make_site, hook):
    site = make_site(f'[notify]\nlogidav_url = "{hook.url}"\nlogidav_secret = "key"')
    hook.statuses.append(503)

    [waiting] = site.send(sofa("A")).left
    assert "answered 503" in waiting.reason
    assert "private-path" not in waiting.reason
    assert site.beat().left == []

    (first, _), (headers, body) = hook.posts
    signed = f"{headers['Skuway-Timestamp']}.".encode() + body
    assert headers["Skuway-Signature"] == f"sha256={hmac.digest(b'key', signed, 'sha256').hex()}"
    assert headers["Skuway-Delivery"] == first["Skuway-Delivery"]
    [product] = json.loads(body)["products"]
    assert (product["sku"], product["magento_id"]) == ("A", site.in_shop("A").id)

    site.send(sofa("A", price=90))
    assert len(hook.posts) == 2


def test_failed_and_held_jobs_are_told_by_webhook_and_email(make_site, hook, mail_server):
    address, inbox = mail_server()
    site = make_site(
        "guards.logidav.zero_prices = true\n[notify]\n"
        f'webhook_url = "{hook.url}"\nwebhook_secret = "key"\napp_url = "https://skuway.example"\n'
        f'smtp = "smtp://{address}"\nemail_to = ["catalog@shop.example"]'
    )
    site.send(sofa("A"))
    site.put("cassé.json", b"{]")
    [failed] = site.beat(may_fail=True).ended[:1]
    site.send(sofa("A", price=0))
    site.beat()

    events = [json.loads(body) for _, body in hook.posts]
    assert [event["event"] for event in events] == ["job_failed", "job_held"]
    assert events[0]["job"]["reason"] == failed.reason
    assert len(inbox) == 2
    assert inbox[0]["Subject"] == f"Job {failed.id} failed: {failed.title}"
    assert f"https://skuway.example/jobs/{failed.id}" in inbox[0].get_content()


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
def test_a_login_is_sent_only_over_verified_tls(
    make_installation, mail_server, tmp_path, monkeypatch, scheme, option
):
    certificate, authority = write_certificates(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)
    address, inbox = mail_server(
        **{option: tls},
        auth_required=True,
        # The server counts only STARTTLS as TLS.
        auth_require_tls=scheme == "smtp",
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"p@ss"),
    )
    installation = make_installation(
        f'[notify]\nsmtp = "{scheme}://me:p%40ss@{address}"\nemail_to = ["catalog@shop.example"]'
    )

    untrusted = run_command(installation, "notify", "test")
    assert (untrusted.exit_code, "CERTIFICATE_VERIFY_FAILED" in untrusted.output) == (1, True)

    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    [result] = json.loads(run_command(installation, "notify", "test", "--json").stdout)
    assert (result["error"], len(inbox)) == (None, 1)


def test_an_admin_sends_a_test_from_the_page(make_installation, hook, open_page):
    tenant = make_installation(
        f'[notify]\nwebhook_url = "{hook.url}"\nwebhook_secret = "key"'
    ).tenant()
    page = open_page(tenant, "admin", worker=False)
    page.goto("/notifications")

    page.get_by_role("button", name="Send a test").click()

    page.get_by_text("The test reached").wait_for()
    assert json.loads(hook.posts[0][1]) == {"event": "test", "tenant": "default"}
    assert "private-path" not in page.content()


@pytest.fixture
def mail_failure(make_site, mail_server):
    """Let a job fail, run three heartbeats, and return its notification and the mails."""

    def run(recipients, quit_reply="221 Bye"):
        address, inbox = mail_server()
        inbox.quit_reply = quit_reply
        site = make_site(f'[notify]\nsmtp = "smtp://{address}"\nemail_to = {recipients}')
        site.put("broken.json", b"{]")
        for _ in range(3):
            site.beat(may_fail=True)
        [notification] = list_jobs(site.tenant, kinds=["notification"])
        return site, notification, inbox

    return run


@pytest.mark.parametrize(("code", "state"), [(550, "failed"), (452, "waiting")])
def test_a_refused_recipient_is_named_and_the_others_get_one_copy(mail_failure, code, state):
    site, notification, inbox = mail_failure(["catalog@shop.example", f"{code}@shop.example"])

    assert (notification.state, len(inbox)) == (state, 1)
    assert f"{code}@shop.example ({code} No such mailbox)." in notification.reason
    tested = run_command(site.tenant.installation, "notify", "test")
    assert (tested.exit_code, "No such mailbox" in tested.output) == (1, True)


def test_a_mail_that_was_taken_is_not_sent_again_whatever_follows(mail_failure):
    _, notification, inbox = mail_failure(["catalog@shop.example"], "421 Closing")

    assert (notification.state, len(inbox)) == ("finished", 1)
