"""A delegation's passphrase. It yields a key, of which only a hash is stored."""

import hashlib
import secrets
import unicodedata
from typing import Self

from nile.documents import Document
from nile.errors import InputError
from nile.language import _

LEAST_CHARACTERS = 8


def _normalised(phrase: str) -> str:
    # Keyboards compose letters differently, and a phone's adds a space after a word.
    return unicodedata.normalize("NFKC", phrase).strip()


def _key(phrase: str, salt: str) -> bytes:
    return hashlib.scrypt(_normalised(phrase).encode(), salt=salt.encode(), n=2**15, r=8, p=1, maxmem=2**26)


class Passphrase(Document):
    salt: str
    key_sha256: str

    @classmethod
    def made_from(cls, phrase: str) -> tuple[Self, bytes]:
        """With its key."""
        if len(_normalised(phrase)) < LEAST_CHARACTERS:
            raise InputError(_("A passphrase needs at least {least} characters", least=LEAST_CHARACTERS))
        salt = secrets.token_hex(16)
        key = _key(phrase, salt)
        return cls(salt=salt, key_sha256=hashlib.sha256(key).hexdigest()), key

    def key_from(self, phrase: str) -> bytes:
        return _key(phrase, self.salt)

    def opens_with(self, key: bytes) -> bool:
        return secrets.compare_digest(hashlib.sha256(key).hexdigest().encode(), self.key_sha256.encode())
