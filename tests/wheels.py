"""Small wheels, made on the spot."""

import zipfile


def make_wheel(folder, name, version, *, needs=(), tag="py3-none-any", files=None):
    folder.mkdir(parents=True, exist_ok=True)
    path, info = folder / f"{name}-{version}-{tag}.whl", f"{name}-{version}.dist-info"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(
            f"{info}/METADATA", "\n".join([*fields, *(f"Requires-Dist: {need}" for need in needs)])
        )
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        for member, content in (files or {}).items():
            wheel.writestr(member, content)
    return path
