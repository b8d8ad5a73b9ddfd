"""What a file's name says: which module reads it, how to convert it, or that it is no document."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from askance._formats.blocks import UnreadableError


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words.split()}


_MODULES = _by_word(
    {
        "archive": ".zip",
        "data_files": ".json .xml",
        "delimited": ".csv .tsv",
        "epub": ".epub",
        "html": ".htm .html .xhtml",
        "image": ".bmp .jpeg .jpg .png .tif .tiff .webp",
        "mail": ".eml",
        "mailbox": ".mbox",
        "outlook": ".msg",
        "markdown": ".markdown .md",
        "office.opendocument": ".ods",
        "office.odt": ".odt",
        "pdf.document": ".pdf",
        "rst": ".rst",
        "office.slides": ".pptm .pptx",
        "source": """.bash .bat .c .cc .cfg .cjs .clj .cmake .conf .cpp .cs .css .cxx .dart .erl .ex .exs .f90
            .go .gradle .groovy .h .hh .hpp .hs .ini .ino .java .jl .js .jsx .kt .kts .lua .m .mjs .mk
            .php .pl .pm .properties .proto .ps1 .py .pyi .r .rb .rs .scala .scss .service .sh .sql .svelte
            .swift .tex .tf .toml .ts .tsx .vb .vue .yaml .yml .zig .zsh""",
        "text": ".log .text .txt",
        "office.doc": ".doc .dot",
        "office.rtf": ".rtf",
        "office.word": ".docm .docx .dotx",
        "office.xls": ".xls",
        "office.xlsx": ".xlsm .xlsx",
    }
)
# These take text, not bytes.
TEXT_MODULES = ("data_files", "delimited", "html", "markdown", "rst", "source", "text")
_MODULES_BY_NAME = _by_word(
    {
        "source": """cmakelists.txt containerfile dockerfile gemfile gnumakefile jenkinsfile justfile makefile
            rakefile vagrantfile""",
        "text": "authors changelog changes contributing copying install licence license news notice readme",
    }
)
_CONVERSIONS = _by_word(
    {
        "DOCX or PDF": ".one .pages .wpd .wps",
        "EML or mbox": ".ost .pst",
        "EPUB or PDF": ".azw .azw3 .chm .djvu .fb2 .mobi",
        "PNG": ".avif .gif .heic .svg",
        "PPTX or PDF": ".odp .potx .pps .ppsx .ppt",
        "XLSX or CSV": ".numbers .xlsb .xltx",
    }
)
_BINARY_SUFFIXES = _by_word(
    {
        "archives": ".7z .bz2 .cab .deb .dmg .gz .img .iso .lz4 .rar .rpm .tar .tgz .whl .xz .zst",
        "audio": ".aac .aiff .flac .m4a .mid .mp3 .ogg .opus .wav .wma",
        "databases": """.accdb .db .db-journal .db-shm .db-wal .mdb .parquet .sqlite .sqlite-shm .sqlite-wal
            .sqlite3 .usearch""",
        "fonts and icons": ".eot .icns .ico .otf .ttc .ttf .woff .woff2",
        "lock files": ".lck .lock .pid .swp",
        "models": ".gguf .npy .npz .onnx .pickle .pkl .pt .pth .safetensors",
        "programs": """.a .apk .appimage .bin .class .dll .dylib .elf .exe .jar .ko .lib .lnk .msi .o .obj
            .pdb .pyc .pyd .pyo .rlib .so .sys .war .wasm""",
        "video": ".avi .flv .m4v .mkv .mov .mp4 .mpeg .mpg .webm .wmv",
    }
)
_DOCUMENT_MARKS = (b"\xff\xfe", b"\xfe\xff", b"%PDF", b"PK", b"\xd0\xcf")
_BINARY_NAMES = re.compile(r".+\.so(?:\.\d+)+|package-lock\.json|pnpm-lock\.yaml|go\.sum|desktop\.ini")
_LOCK_FILE_PREFIX = "~$"
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
DEPENDENCIES = ("node_modules", "bower_components", "site-packages", "dist-packages", "__pycache__")
_SETTINGS = ("", *".cfg .conf .csv .env .ini .json .properties .toml .txt .xml .yaml .yml".split())  # noqa: SIM905
_NAMED_FOR_SECRETS = re.compile(
    r"(?:^|[\W_])(?:credentials?|secrets?|passwords|(?:api|access)[\W_]?keys?|kubeconfig)(?:$|\.)"
    r"|^client[_-]secret|^service[_-]?account|^id_(?:rsa|dsa|ecdsa|ed25519)$"
)
_KEY_FILES = (".env", ".jks", ".kdbx", ".key", ".p12", ".pem", ".pfx", ".ppk", ".tfstate", ".tfvars")
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\[rn]){0,40}[A-Za-z0-9+/]"
)
_LOOKED_AT = 2**16  # bytes


def module_for(path: Path) -> str:
    suffix = path.suffix.lower()
    if module := _MODULES_BY_NAME.get(path.name.lower()) or _MODULES.get(suffix):
        return module
    kind = f"{path.suffix} files" if suffix else "files without an extension"
    if _BINARY_SUFFIXES.get(suffix) == "archives":
        raise UnreadableError(f"{kind} are not read; unpack it and add the folder")
    conversion = _CONVERSIONS.get(suffix, "PDF, DOCX, HTML, Markdown, CSV or .txt")
    raise UnreadableError(f"{kind} are not read; save it as {conversion}")


def is_clutter(name: str) -> bool:
    """A hidden file or folder, or one that a program keeps for itself."""
    return name.startswith((".", _LOCK_FILE_PREFIX)) or name.lower() in _SYSTEM_FILES


def is_binary_name(path: Path) -> bool:
    name = path.name.lower()
    is_listed = path.suffix.lower() in _BINARY_SUFFIXES or _BINARY_NAMES.fullmatch(name) is not None
    return is_listed and not name.endswith(".jsonl.gz")


def is_binary_type(path: Path) -> bool:
    """Whether a folder walk may pass over the file in silence, since nobody takes it for a document."""
    is_known = path.suffix.lower() in {*_MODULES, *_CONVERSIONS, *_BINARY_SUFFIXES, ".jsonl"}
    if is_known or path.name.lower() in _MODULES_BY_NAME:
        return is_binary_name(path)
    start = opening_of(path, 1024)  # text in UTF-16 has NULs too, and a document may have lost its extension
    return is_binary_name(path) or (b"\0" in start and not start.startswith(_DOCUMENT_MARKS))


def holds_credentials(path: Path, opening: Callable[[int], bytes]) -> bool:
    """A heuristic, by its name or by a private key near its start. A document about passwords is none."""
    suffix = path.suffix.lower()
    if suffix not in _SETTINGS:
        return suffix in _KEY_FILES
    return bool(_NAMED_FOR_SECRETS.search(path.stem.lower()) or _PRIVATE_KEY.search(opening(_LOOKED_AT)))


def opening_of(path: Path, size: int) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""
