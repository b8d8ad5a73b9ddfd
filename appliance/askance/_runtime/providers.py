"""Which of onnxruntime's execution providers runs the models."""

import importlib
import importlib.util
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from weakref import WeakKeyDictionary

import onnxruntime

from askance._errors import SetupError

CPU = "CPU"

Graphs = Literal["dynamic", "static", "float"]  # how a pack is quantised


@dataclass(frozen=True)
class Provider:
    """`devices` are best first; with none, it picks its own. The module `plugin` adds it to onnxruntime.

    One that `wants_floats` has no use for a static pack's scales.
    """

    title: str
    name: str
    devices: tuple[str, ...]
    source: str
    plugin: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    wants_floats: bool = False


# An allow-list, in the order in which `auto` looks: onnxruntime also offers one that calls a cloud service.
_PROVIDERS = {
    "qnn": Provider(
        "QNN", "QNNExecutionProvider", ("NPU",), "onnxruntime-qnn", "onnxruntime_qnn", {"backend_type": "htp"}
    ),
    "openvino": Provider(
        "OpenVINO",
        "OpenVINOExecutionProvider",
        ("NPU", "GPU", "CPU"),
        "onnxruntime-ep-openvino",
        "onnxruntime_ep_openvino",
    ),
    "vitisai": Provider(
        "Vitis AI", "VitisAIExecutionProvider", ("NPU",), "AMD's Ryzen AI software", wants_floats=True
    ),
    "coreml": Provider(
        "CoreML",
        "CoreMLExecutionProvider",
        (),
        "onnxruntime for macOS",
        None,
        {"ModelFormat": "MLProgram"},
        wants_floats=True,
    ),
    "directml": Provider("DirectML", "DmlExecutionProvider", ("GPU",), "onnxruntime-directml"),
}
_OPENVINO = _PROVIDERS["openvino"]
_SETTINGS = ("auto", "cpu", *_PROVIDERS, *(f"openvino:{device.lower()}" for device in _OPENVINO.devices))

_in_use: WeakKeyDictionary[object, str] = WeakKeyDictionary()
_lock = threading.Lock()


@dataclass(frozen=True)
class Accelerator:
    """A provider on one device. Only a plugin has a `handle` for it."""

    provider: Provider
    device: str | None
    handle: Any = None

    def __str__(self) -> str:
        return f"{self.provider.title} ({self.device})" if self.device else self.provider.title

    def attach(self, options: Any, threads: int) -> list[Any] | None:
        """Fills in a session's options, and returns its list of providers if it needs one."""
        own = dict(self.provider.options)
        if self.provider is _OPENVINO and self.device == CPU:
            own["load_config"] = json.dumps({CPU: {"INFERENCE_NUM_THREADS": str(threads)}})
        if self.handle:
            options.add_provider_for_devices([self.handle], own)
            return None
        if self.provider is _OPENVINO:
            own["device_type"] = str(self.device)
        return [(self.provider.name, own), "CPUExecutionProvider"]


@dataclass(frozen=True)
class Choice:
    """With no accelerator the CPU runs the models, and `complaint` says why if another was asked for."""

    accelerator: Accelerator | None = None
    complaint: str | None = None


def choose(graphs: Graphs) -> Choice:
    """`auto` leaves the CPU only for a static pack, and only for other hardware."""
    if (setting := _setting()) not in _SETTINGS:
        raise SetupError(f"ASKANCE_PROVIDER is {setting!r}.\nSet it to one of {', '.join(_SETTINGS)}.")
    if setting == "cpu" or (setting == "auto" and graphs != "static"):
        return Choice()
    if setting == "auto":
        return Choice(
            next((each for each in _accelerators_for_static() if each.device in ("NPU", "GPU")), None)
        )
    name, _, device = setting.partition(":")
    provider = _PROVIDERS[name]
    if graphs == "dynamic":  # these are onnxruntime's own operators, and they crash OpenVINO outright
        return Choice(
            complaint=f"{provider.title} cannot run this pack, so the models run on the CPU. "
            f"Build one for it with `askance pack build {'--fp32' if provider.wants_floats else '--static'}`."
        )
    try:
        found = _accelerators(provider)
    except LookupError as error:
        return Choice(complaint=f"{error}, so the models run on the CPU. It comes with {provider.source}.")
    if chosen := next((each for each in found if not device or each.device == device.upper()), None):
        return Choice(chosen)
    lack = f"{provider.title} finds no {device.upper() or 'device'}"
    return Choice(complaint=f"{lack}, so the models run on the CPU. Check the driver and its permissions.")


def note_use(session: object, accelerator: Accelerator | None) -> None:
    """For `provider_in_use`, for as long as the session lives."""
    with _lock:
        _in_use[session] = str(accelerator or CPU)


def provider_in_use() -> str:
    """A few words for a status bar: where the models that are loaded run. Loads no model."""
    with _lock:
        places = sorted(set(_in_use.values()), key=lambda place: (place == CPU, place))
    asked = _PROVIDERS.get(_setting().partition(":")[0])
    return " + ".join(places) or (f"{asked.title}, not loaded" if asked else CPU)


def _setting() -> str:
    return os.environ.get("ASKANCE_PROVIDER", "").strip().lower() or "auto"


def _accelerators_for_static() -> Iterator[Accelerator]:
    for provider in _PROVIDERS.values():
        if not provider.wants_floats:
            with suppress(LookupError):
                yield from _accelerators(provider)


def _accelerators(provider: Provider) -> list[Accelerator]:
    """Best first. Raises LookupError if the provider is not to be had."""
    if provider.plugin and importlib.util.find_spec(provider.plugin):
        with _lock:
            _register(provider.plugin, provider.name, provider.title)
        handles = [each for each in onnxruntime.get_ep_devices() if each.ep_name == provider.name]
        kinds = {handle.device.type.name: handle for handle in reversed(handles)}
        return [Accelerator(provider, kind, kinds[kind]) for kind in provider.devices if kind in kinds]
    if provider.name not in onnxruntime.get_available_providers():
        raise LookupError(f"{provider.title} is not installed")
    if provider is _OPENVINO:
        names = onnxruntime.capi._pybind_state.get_available_openvino_device_ids()  # such as GPU.1
        present = {name.partition(".")[0] for name in names}
        return [Accelerator(provider, device) for device in provider.devices if device in present]
    return [Accelerator(provider, next(iter(provider.devices), None))]


@cache
def _register(plugin: str, name: str, title: str) -> None:
    try:
        library = importlib.import_module(plugin).get_library_path()
        onnxruntime.register_execution_provider_library(name, library)
    except Exception as error:  # onnxruntime's errors have no common base
        cause = str(error).partition("\n")[0]
        raise LookupError(f"The {title} plugin does not load ({cause})") from error
