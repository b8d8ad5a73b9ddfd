"""Indexing gives way: to questions, to other programs, and to a battery."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

import psutil

from askance._errors import SetupError

_NICER_BY = 10
_QOS_CLASS_UTILITY = 0x11
_THREAD_PRIORITY_BELOW_NORMAL = -1

_in_background = ContextVar("in_background", default=False)


def is_gentle() -> bool:
    setting = os.environ.get("ASKANCE_INDEXING", "").strip()
    if setting.lower() not in ("", "gentle", "fast"):
        raise SetupError(f"ASKANCE_INDEXING is {setting!r}.\nSet it to gentle or fast, or unset it.")
    return setting.lower() != "fast"


@contextmanager
def in_background() -> Iterator[None]:
    """Marks the work that this thread gives to `Workers`. Other threads' work is as urgent as ever."""
    token = _in_background.set(True)
    try:
        yield
    finally:
        _in_background.reset(token)


def is_in_background() -> bool:
    return _in_background.get()


def lower_thread_priority() -> None:
    """For good: only root may raise it again. A sandbox may refuse, which costs nothing but courtesy."""
    with suppress(OSError):
        if sys.platform == "linux":  # where niceness belongs to a thread, not to its process
            thread = threading.get_native_id()
            os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + _NICER_BY)
        elif sys.platform == "darwin":
            ctypes.CDLL(None).pthread_set_qos_class_self_np(_QOS_CLASS_UTILITY, 0)
        elif sys.platform == "win32":
            this_thread = ctypes.c_void_p(-2)
            ctypes.windll.kernel32.SetThreadPriority(this_thread, _THREAD_PRIORITY_BELOW_NORMAL)


def is_on_battery() -> bool:
    with suppress(AttributeError, OSError):  # not every platform has the sensor, or lets it be read
        battery = psutil.sensors_battery()
        return battery is not None and battery.power_plugged is False  # None is unknown
    return False
