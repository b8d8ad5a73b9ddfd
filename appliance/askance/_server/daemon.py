"""Listens, serves until it is told to stop, and then ends within seconds."""

import ipaddress
import os
import signal
import socket
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import uvicorn

from askance._errors import InputError, SetupError
from askance._log import log, log_only_our_lines
from askance._server.app import application
from askance._server.library import drop_uploads
from askance._server.service import Service
from askance._server.watch import watch

# Seconds after the signal: until connections are given up, and until the process ends whatever it does.
_GRACE, _LATEST = 3, 4


@dataclass(frozen=True, kw_only=True)
class Address:
    host: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int
    certificate: Path | None = None
    key: Path | None = None
    origins: tuple[str, ...] = ()  # of the web pages that may call it

    def url(self, port: int) -> str:
        host = f"[{self.host}]" if self.host.version == 6 else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{port}"


class Daemon(uvicorn.Server):
    """It listens from the moment that it is made."""

    def __init__(self, service: Service, address: Address, token: str) -> None:
        super().__init__(_config(service, address, token))
        self._service, self._listener = service, _listening(address)
        self.url = address.url(self._listener.getsockname()[1])

    def serve_until_stopped(self) -> None:
        drop_uploads(self._service.box)  # which a daemon that was killed may have left
        watcher = threading.Thread(target=watch, args=[self._service], name="watcher")
        watcher.start()
        try:
            self.run([self._listener])
        finally:
            self._service.close()
            watcher.join()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._service.stopping.set()  # at once, since uvicorn waits for requests and one may be indexing
        super().handle_exit(sig, frame)


def run(service: Service, address: Address, token: str, kept_in: str) -> None:
    log_only_our_lines()
    daemon = Daemon(service, address, token)
    # uvicorn raises the signal again when it has finished, which would else end the process there.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, daemon.handle_exit)
    log.info("Serving on %s with the token in %s", daemon.url, kept_in)
    if not (address.host.is_loopback or address.certificate):
        log.warning("The token and the answers cross the network unencrypted. Give --tls-cert.")
    threading.Thread(target=_end_in_time, args=[service], daemon=True).start()
    daemon.serve_until_stopped()
    log.info("Stopped")


def _end_in_time(service: Service) -> None:
    """For work that has no safe point, as to write the index. All that is stored survives a sudden end."""
    service.stopping.wait()
    time.sleep(_LATEST)
    drop_uploads(service.box)
    log.info("Stopped, with work left for the next start")
    os._exit(0)


def _config(service: Service, address: Address, token: str) -> uvicorn.Config:
    config = uvicorn.Config(
        application(
            service,
            token,
            is_local=address.host.is_loopback and not address.certificate,
            origins=address.origins,
        ),
        interface="asgi3",
        lifespan="off",
        ws="none",
        workers=1,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
        ssl_certfile=address.certificate,
        ssl_keyfile=address.key,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(
            f"Cannot use {address.certificate} and its key: {error.strerror}.\n"
            "Give --tls-cert and --tls-key as PEM files."
        ) from error
    return config


def _listening(address: Address) -> socket.socket:
    family = socket.AF_INET6 if address.host.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(address.host), address.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {address.url(address.port)}: {cause}.\nChoose another --port or --host."
        ) from error
