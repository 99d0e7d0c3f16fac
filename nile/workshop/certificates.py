"""The certificate that a shared dashboard serves: the facilitator's own, or one made for its address."""

import ipaddress
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NoReturn
from urllib.parse import quote

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically

VALIDITY = timedelta(days=365)  # Apple's devices refuse a server's certificate that lasts more than 825 days
LEAST_REMAINING = timedelta(days=7)  # so that it does not expire during a workshop
_SLOW_CLOCK = timedelta(days=1)


@dataclass(frozen=True)
class Authority:
    """The certificate that devices are asked to trust. Its key signed one server's certificate and is gone."""

    certificate: x509.Certificate

    @classmethod
    def of(cls, made: Path) -> "Authority":
        return cls(_read_chain(made)[-1])

    @property
    def name(self) -> str:
        return str(self.certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)[0].value)

    @property
    def fingerprint(self) -> str:
        """SHA-256, as devices show it."""
        return self.certificate.fingerprint(hashes.SHA256()).hex(" ").upper()

    @property
    def file(self) -> bytes:
        return self.certificate.public_bytes(serialization.Encoding.DER)


def made_certificate(*addresses: str) -> Path:
    """One private file with the server's key and chain. It is reused while valid, so that devices keep their trust."""
    path = home() / "certificates" / f"{quote(addresses[0], safe='')}.pem"
    try:
        for address in addresses:
            check_certificate(path, path, address, LEAST_REMAINING)
    except InputError:
        write_atomically(path, _make(addresses, datetime.now(UTC)), private=True)
    return path


def check_certificate(certificate: Path, key: Path, address: str, remaining: timedelta = timedelta()) -> None:
    """Refuse now what the server or every browser would refuse later."""
    leaf, now = _read_chain(certificate)[0], datetime.now(UTC)
    read_bytes(key, 1)  # says why a file cannot be read, which ssl does not

    def refuse_password() -> NoReturn:
        raise InputError(f"{key}: the key is locked with a password; give an unencrypted copy")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError as error:
        raise InputError(f"{key}: not a usable private key, in PEM format, for {certificate}") from error
    first, last = leaf.not_valid_before_utc, leaf.not_valid_after_utc
    if not first <= now <= last - remaining:
        raise InputError(f"{certificate}: the certificate is valid only from {first:%Y-%m-%d} to {last:%Y-%m-%d}")
    names = _certified_names(leaf)
    if not {address.lower(), f"*.{address.lower().partition('.')[2]}"} & set(names):
        raise InputError(
            f"{certificate}: the certificate is for {', '.join(names) or 'no address'}, not for {address}; "
            "--address must be a name or address that it is for"
        )


def _certified_names(certificate: x509.Certificate) -> list[str]:
    """Browsers read only the alternative names, not the common name."""
    extensions = [each.value for each in certificate.extensions]
    return [
        str(name.value).lower()
        for extension in extensions
        if isinstance(extension, x509.SubjectAlternativeName)
        for name in extension
        if isinstance(name, x509.DNSName | x509.IPAddress)
    ]


def _read_chain(path: Path) -> list[x509.Certificate]:
    content = read_bytes(path, 1)
    try:
        return x509.load_pem_x509_certificates(content)
    except ValueError as error:
        raise InputError(f"{path}: not a certificate in PEM format") from error


def _alternative_name(address: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(address))
    except ValueError:
        return x509.DNSName(address)


def _key_usage(signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not signs_certificates,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _make(addresses: Sequence[str], now: datetime) -> bytes:
    """The signing key never leaves this function, so a device that trusts it trusts this one server and no other."""
    signing_key, server_key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    # iOS lists only an authority with a common name, and the time tells one from an earlier one.
    issuer = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Nile workshop {now:%Y-%m-%d %H:%M:%S}")])

    def draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey, signs: bool) -> x509.CertificateBuilder:
        return (
            x509.CertificateBuilder()
            .subject_name(subject)
            .issuer_name(issuer)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _SLOW_CLOCK)
            .not_valid_after(now + VALIDITY)
            .add_extension(x509.BasicConstraints(ca=signs, path_length=0 if signs else None), critical=True)
            .add_extension(_key_usage(signs), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signing_key.public_key()), critical=False)
        )

    authority = draft(issuer, signing_key, signs=True)
    server = (
        draft(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Nile dashboard")]), server_key, signs=False)
        .add_extension(x509.SubjectAlternativeName(map(_alternative_name, addresses)), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
    pem = serialization.Encoding.PEM
    key = server_key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return key + b"".join(each.sign(signing_key, hashes.SHA256()).public_bytes(pem) for each in (server, authority))
