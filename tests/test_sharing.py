"""`nile dashboard --share`: its certificate, and the options that it refuses."""

import hashlib
import os
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from browser import PHONE, Server, downloaded, open_page
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.x509.verification import PolicyBuilder, Store
from playwright.sync_api import expect
from wire import Client

from nile.cli.dashboard import dashboard
from nile.errors import InputError
from nile.files import shipped
from nile.workshop import certificates
from nile.workshop.certificates import Authority, made_certificate
from nile.workshop.sharing import MADE_CERTIFICATE, facilitator_key

MAIN = shipped("app") / "main.py"


def handshake(server, trusted, name="127.0.0.1"):
    """As a client that trusts this one certificate. Returns the server's."""
    context = ssl.create_default_context(cadata=trusted)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    with (
        socket.create_connection(("127.0.0.1", server.port)) as plain,
        context.wrap_socket(plain, server_hostname=name) as secure,
    ):
        return secure.getpeercert(binary_form=True)


def own_files(folder, address="127.0.0.1", age_days=0):
    """A certificate's file and its key's, as a facilitator would bring them."""
    pem = certificates._make([address], datetime.now(UTC) - timedelta(days=age_days))
    split = pem.index(b"-----BEGIN CERTIFICATE")
    folder.mkdir()
    (folder / "key.pem").write_bytes(pem[:split])
    (folder / "chain.pem").write_bytes(pem[split:])
    return folder / "chain.pem", folder / "key.pem"


def test_a_phone_gets_the_certificate_without_a_websocket_and_it_outlasts_a_restart(chromium, nile_home):
    with Server(MAIN, nile_home, shared=True) as server:
        with open_page(chromium, f"{server.url}/certificate", PHONE) as phone:
            offered = downloaded(phone, "Download the certificate").read_bytes()
            fingerprint = hashlib.sha256(offered).digest().hex(" ").upper()
            for text in (fingerprint, "Certificate Trust Settings", "Android", "macOS", "Windows"):
                expect(phone.get_by_text(text)).to_be_visible()
            assert all(url.startswith("https://") for url in phone.traffic.urls)
        served = handshake(server, offered)
        with pytest.raises(ssl.SSLCertVerificationError):
            handshake(server, offered, "127.0.0.2")
        server.kill()
        server.start()
        assert handshake(server, offered) == served
    log = server.log.read_text()
    assert f"https://127.0.0.1:{server.port}/workshop?key=" in log
    assert fingerprint in " ".join(log.split())


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost"])
def test_a_made_certificate_meets_the_webs_rules_and_apples(address):
    server, authority = x509.load_pem_x509_certificates(made_certificate(address).read_bytes())
    name = x509.DNSName(address) if address == "localhost" else x509.IPAddress(ip_address(address))
    PolicyBuilder().store(Store([authority])).build_server_verifier(name).verify(server, [])
    assert server.not_valid_after_utc - server.not_valid_before_utc <= timedelta(days=398)
    assert list(server.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value) == [x509.OID_SERVER_AUTH]


def test_only_the_servers_key_is_stored_and_it_is_private(nile_home):
    path = made_certificate("127.0.0.1")
    assert [each for each in nile_home.rglob("*") if each.is_file()] == [path]
    assert path.read_text().count("BEGIN PRIVATE KEY") == 1
    key = serialization.load_pem_private_key(path.read_bytes(), None)
    assert key.public_key() != Authority.of(path).certificate.public_key()
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_a_made_certificate_is_replaced_only_when_it_cannot_serve():
    first = (path := made_certificate("127.0.0.1")).read_bytes()
    assert made_certificate("127.0.0.2").read_bytes() != first
    assert made_certificate("127.0.0.1").read_bytes() == first
    for unfit in (b"damaged", certificates._make(["127.0.0.1"], datetime.now(UTC) - timedelta(days=363))):
        path.write_bytes(unfit)
        assert made_certificate("127.0.0.1").read_bytes() not in (unfit, first)


def test_the_facilitators_own_certificate_is_served(nile_home, tmp_path):
    chain, key = own_files(tmp_path / "own")
    with Server(MAIN, nile_home, shared=True, options=["--certificate", chain, "--certificate-key", key]) as server:
        handshake(server, Authority.of(chain).file)
        assert server.fetch("/certificate")[0] == 404
    assert not (nile_home / "certificates").exists()


def test_plain_http_is_a_choice(nile_home):
    with (
        Server(MAIN, nile_home, shared=True, options=["--plain-http"]) as server,
        Client(server, f"key={facilitator_key()}") as lead,
    ):
        lead.run("workshop")
        assert lead.shows("Run a workshop")
    assert "This is plain HTTP" in server.log.read_text()
    assert not (nile_home / "certificates").exists()


def test_on_every_network_phones_are_let_in_by_the_machines_own_addresses(monkeypatch, capsys):
    options, own = [], ["127.0.0.2", "127.0.0.3"]
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("nile.workshop.sharing.room_addresses", lambda: own)
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: options.extend(arguments))
    dashboard(share=True, address="0.0.0.0")
    assert "--server.address=0.0.0.0" in options
    assert [each for each in options if "allowedHosts" in each] == [f"--server.allowedHosts={host}" for host in own]
    assert "https://127.0.0.2:8501/workshop?key=" in capsys.readouterr().err
    for address in own:
        certificates.check_certificate(made := Path(os.environ[MADE_CERTIFICATE]), made, address)


def test_what_cannot_work_is_refused_before_anything_starts(nile_home, tmp_path, monkeypatch):
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: pytest.fail("the server was started"))
    chain, key = own_files(tmp_path / "own")
    other, other_key = own_files(tmp_path / "other", "127.0.0.2")
    old, old_key = own_files(tmp_path / "old", age_days=400)
    (locked := tmp_path / "locked.pem").write_bytes(
        serialization.load_pem_private_key(key.read_bytes(), None).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"x")
        )
    )
    shared = {"share": True, "address": "127.0.0.1"}
    for options, message in [
        ({"plain_http": True}, "--plain-http goes with --share"),
        ({"certificate": chain, "certificate_key": key}, "--certificate goes with --share"),
        ({"address": "127.0.0.1"}, "--address goes with --share"),
        ({"new_key": True}, "--new-key goes with --share"),
        ({"share": True, "address": "0"}, "--address 0: 0.0.0.0 is not an address of this machine"),
        (shared | {"certificate": chain}, "go together"),
        (shared | {"certificate_key": key}, "go together"),
        (shared | {"certificate": chain, "certificate_key": key, "plain_http": True}, "uses no certificate"),
        (shared | {"certificate": tmp_path / "missing.pem", "certificate_key": key}, "missing.pem: cannot be read"),
        (shared | {"certificate": key, "certificate_key": chain}, "key.pem: not a certificate"),
        (shared | {"certificate": chain, "certificate_key": other_key}, "not a usable private key"),
        (shared | {"certificate": chain, "certificate_key": locked}, "locked with a password"),
        (shared | {"certificate": other, "certificate_key": other_key}, "is for 127.0.0.2, not for 127.0.0.1"),
        (shared | {"certificate": old, "certificate_key": old_key, "new_key": True}, "valid only from"),
    ]:
        with pytest.raises(InputError, match=message):
            dashboard(**options)
    assert not nile_home.exists()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for a browser is a Unix script")
def test_the_unshared_dashboard_opens_in_the_browser(nile_home, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.draft" && mv "{opened}.draft" "{opened}"\n')
    browser.chmod(0o700)
    with Server(MAIN, nile_home, {"BROWSER": browser}, options=["--server.headless=false"]) as server:
        for _ in range(300):
            if opened.exists():
                break
            time.sleep(0.1)
    assert opened.read_text().strip() == server.url
