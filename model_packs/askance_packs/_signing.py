"""Ed25519 keys and signatures, in the forms that openssl makes and reads."""

import os
from collections.abc import Callable
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from askance._errors import InputError

Signer = Callable[[bytes], bytes]

_PASSPHRASE = "ASKANCE_KEY_PASSPHRASE"
_LARGEST_KEY = 2**14
_PEM = serialization.Encoding.PEM


def make_keys(private: Path) -> Path:
    """Returns the public key's file."""
    public = private.with_name(f"{private.name}.pub")
    for path in (private, public):
        if os.path.lexists(path) or not path.parent.is_dir():
            raise InputError(f"Will not write {path}.\nName a new file in a folder that exists.")
    key, passphrase = Ed25519PrivateKey.generate(), _passphrase()
    lock = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    private.touch(mode=0o600, exist_ok=False)
    private.write_bytes(key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, lock))
    public.write_bytes(key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo))
    return public


def signer_from(private: Path) -> Signer:
    pem = _read(private)
    is_locked = b"ENCRYPTED" in pem
    try:
        key = serialization.load_pem_private_key(pem, _passphrase() if is_locked else None)
    except (TypeError, UnsupportedAlgorithm, ValueError):
        if is_locked:
            raise InputError(f"Cannot unlock {private}.\nPut its passphrase in {_PASSPHRASE}.") from None
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{private} is no Ed25519 private key.\nMake one with `askance bundle keygen FILE`.")
    return key.sign


def is_signed(data: bytes, signature: bytes, public: Path) -> bool:
    try:
        key = serialization.load_pem_public_key(_read(public))
    except (UnsupportedAlgorithm, ValueError):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{public} is no Ed25519 public key.\nName the signer's file that ends in .pub.")
    try:
        key.verify(signature, data)
    except InvalidSignature:
        return False
    return True


def _read(key: Path) -> bytes:
    if not key.is_file():
        raise InputError(f"There is no key {key}.\n`askance bundle keygen FILE` makes a pair.")
    with key.open("rb") as file:
        return file.read(_LARGEST_KEY)


def _passphrase() -> bytes | None:
    return os.fsencode(os.environ.get(_PASSPHRASE, "")) or None
