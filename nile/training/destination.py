"""Where a training writes its front, and what it may replace there."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from nile.errors import InputError
from nile.files import check_writable, write_atomically


@dataclass(frozen=True)
class Destination:
    """A training replaces only what it wrote itself, or the very file that the user told it to overwrite."""

    path: Path
    ledger: Path
    """Holds the SHA-256 of each content that may be replaced."""

    def claim(self, overwrite: bool) -> None:
        check_writable(self.path)
        if overwrite and (present := self._present()):
            self._allow(present)
        if self.is_taken():
            raise InputError(f"{self.path}: exists already; choose another file, or add --overwrite")

    def is_taken(self) -> bool:
        present = self._present()
        return present is not None and present not in self._allowed()

    def expect(self, content: bytes) -> None:
        """Called before writing, so that a kill in between cannot make the training's own front look foreign."""
        self._allow(hashlib.sha256(content).hexdigest())

    def _present(self) -> str | None:
        if not self.path.is_file() or not self.path.stat().st_size:
            return None
        try:
            with self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}") from error

    def _allowed(self) -> list[str]:
        return self.ledger.read_text("ascii", "replace").split() if self.ledger.exists() else []

    def _allow(self, sha256: str) -> None:
        write_atomically(self.ledger, "\n".join([*self._allowed(), sha256]).encode())
