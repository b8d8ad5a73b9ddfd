"""What a file's name says: which module reads it, how to convert it, or that it is no document."""

import re
from contextlib import suppress
from pathlib import Path

from askance._formats.blocks import UnreadableError


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words.split()}


_MODULES = _by_word(
    {
        "delimited": ".csv .tsv",
        "epub": ".epub",
        "html": ".htm .html .xhtml",
        "image": ".bmp .jpeg .jpg .png .tif .tiff .webp",
        "mail": ".eml",
        "markdown": ".markdown .md",
        "office.ods": ".ods",
        "office.odt": ".odt",
        "pdf.document": ".pdf",
        "rst": ".rst",
        "office.slides": ".pptm .pptx",
        "source": """.bash .bat .c .cc .cfg .cjs .clj .cmake .conf .cpp .cs .css .cxx .dart .erl .ex .exs .f90
            .go .gradle .groovy .h .hh .hpp .hs .ini .ino .java .jl .js .json .jsx .kt .kts .lua .m .mjs .mk
            .php .pl .pm .properties .proto .ps1 .py .pyi .r .rb .rs .scala .scss .service .sh .sql .svelte
            .swift .tex .tf .toml .ts .tsx .vb .vue .xml .yaml .yml .zig .zsh""",
        "text": ".log .text .txt",
        "office.word": ".docx",
        "office.xls": ".xls",
        "office.xlsx": ".xlsm .xlsx",
    }
)
TEXT_MODULES = ("delimited", "html", "markdown", "rst", "source", "text")  # they take text, not bytes
_MODULES_BY_NAME = _by_word(
    {
        "source": """cmakelists.txt containerfile dockerfile gemfile gnumakefile jenkinsfile justfile makefile
            rakefile vagrantfile""",
        "text": "authors changelog changes contributing copying install licence license news notice readme",
    }
)
_CONVERSIONS = _by_word(
    {
        "DOCX or PDF": ".doc .docm .dot .dotx .one .pages .rtf .wpd .wps",
        "EML": ".mbox .msg .ost .pst",
        "EPUB or PDF": ".azw .azw3 .chm .djvu .fb2 .mobi",
        "PNG": ".avif .gif .heic .svg",
        "PPTX or PDF": ".odp .potx .pps .ppsx .ppt",
        "XLSX or CSV": ".numbers .xlsb .xltx",
    }
)
_BINARY_SUFFIXES = _by_word(
    {
        "archives": ".7z .bz2 .cab .deb .dmg .gz .img .iso .lz4 .rar .rpm .tar .tgz .whl .xz .zip .zst",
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


def module_for(path: Path) -> str:
    suffix = path.suffix.lower()
    if module := _MODULES_BY_NAME.get(path.name.lower()) or _MODULES.get(suffix):
        return module
    kind = f"{path.suffix} files" if suffix else "files without an extension"
    if _BINARY_SUFFIXES.get(suffix) == "archives":
        raise UnreadableError(f"{kind} are not read; unpack it and add the folder")
    conversion = _CONVERSIONS.get(suffix, "PDF, DOCX, HTML, Markdown, CSV or .txt")
    raise UnreadableError(f"{kind} are not read; save it as {conversion}")


def is_binary_type(path: Path) -> bool:
    """Whether a folder walk may pass over the file in silence, since nobody takes it for a document."""
    name = path.name.lower()
    is_listed = path.suffix.lower() in _BINARY_SUFFIXES or _BINARY_NAMES.fullmatch(name) is not None
    is_known = path.suffix.lower() in {*_MODULES, *_CONVERSIONS, ".jsonl"} or name in _MODULES_BY_NAME
    return (is_listed or (not is_known and _holds_binary(path))) and not name.endswith(".jsonl.gz")


def _holds_binary(path: Path) -> bool:
    """Text in UTF-16 has NULs too, and a document may have lost its extension."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(1024)
            return b"\0" in start and not start.startswith(_DOCUMENT_MARKS)
    return False
