"""The page's Python as zip files with bytecode. This runs under Pyodide, so that the bytecode is Pyodide's.

build.js mounts the checkout at /checkout and the wheels at /wheels, and takes the files in /packed.
"""

import importlib.util
import json
import marshal
import sys
import tomllib
import zipfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from shutil import copytree, ignore_patterns

CHECKOUT, WHEELS, UNPACKED, PACKED = map(Path, ("/checkout", "/wheels", "/unpacked", "/packed"))
HERE = CHECKOUT / "docs" / "playground"
# Each of these is downloaded when it is first imported, with the libraries that only it needs.
ON_DEMAND = {"sympy": ["mpmath"], "networkx": [], "ftfy": ["wcwidth"], "markdown_it": ["mdurl"]}


def unpack() -> dict[str, str]:
    """Gather everything importable in one folder, and return the licence of each wheel."""
    caches = ignore_patterns("__pycache__")
    copytree(HERE / "python", UNPACKED, ignore=caches)
    copytree(CHECKOUT / "symcausal", UNPACKED / "symcausal", ignore=ignore_patterns("__pycache__", "cli"))
    copytree(CHECKOUT / "grammar", UNPACKED / "symcausal_grammar", ignore=caches)
    licences = {}
    for path in sorted(WHEELS.glob("*.whl")):
        with zipfile.ZipFile(path) as wheel:
            notices = [name for name in wheel.namelist() if ".dist-info/" in name and "LICEN" in name]
            if not notices:
                raise FileNotFoundError(f"{path.name} has no licence")
            licences[" ".join(path.name.split("-")[:2])] = "\n".join(
                wheel.read(name).decode() for name in notices
            )
            folders = {name: Path(name).parts[:-1] for name in wheel.namelist()}
            wanted = (name for name, parts in folders.items() if parts and "tests" not in parts)
            wheel.extractall(UNPACKED, [name for name in wanted if "." not in folders[name][0]])
    return licences


def read_examples(playground: Path) -> list[dict[str, object]]:
    examples = tomllib.loads((playground / "examples.toml").read_text(encoding="utf-8"))["example"]
    for example in examples:
        if file := example["work"].pop("file", None):
            example["work"]["text"] = (playground.parent / "examples" / file).read_text(encoding="utf-8")
    return list(examples)


def bytecode(name: str, source: bytes) -> bytes:
    """A .pyc file. With no source beside it, the time and size in its header are never looked at."""
    cached = Path(importlib.util.cache_from_source(str(UNPACKED / name)))
    if cached.exists():
        return cached.read_bytes()
    return (
        importlib.util.MAGIC_NUMBER
        + bytes(12)
        + marshal.dumps(compile(source, name, "exec", dont_inherit=True))
    )


def write_zip(name: str, files: Iterable[tuple[str, bytes]], compiled: set[str]) -> None:
    """Uncompressed, since the whole compresses better, and the browser inflates it faster than Python."""
    with zipfile.ZipFile(PACKED / f"{name}.zip", "w") as archive:
        for path, content in files:
            entry = (f"{path}c", bytecode(path, content)) if path in compiled else (path, content)
            archive.writestr(zipfile.ZipInfo(entry[0]), entry[1])


def pack() -> str:
    PACKED.mkdir()
    licences, examples = unpack(), read_examples(HERE)
    standard_library = next(Path("/lib").glob("python*.zip"))

    # Importing shows which modules are worth compiling. The others stay source, and work too.
    sys.dont_write_bytecode = False
    sys.path.append(str(UNPACKED))
    for example in examples:
        list(import_module("answers").answer(json.dumps(example["work"])))
    for library in ON_DEMAND:
        import_module(library)
    imported = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    compiled = {path.removeprefix(f"{UNPACKED}/").removeprefix(f"{standard_library}/") for path in imported}
    compiled |= {str(path.relative_to(UNPACKED)) for path in UNPACKED.glob("symcausal/**/*.py")}

    with zipfile.ZipFile(standard_library) as archive:
        write_zip("stdlib", ((name, archive.read(name)) for name in archive.namelist()), compiled)
    homes = {part: library for library, needed in ON_DEMAND.items() for part in (library, *needed)}
    archives: dict[str, list[tuple[str, bytes]]] = {}
    for path in sorted(UNPACKED.rglob("*")):
        name = path.relative_to(UNPACKED)
        if path.is_file() and "__pycache__" not in name.parts:
            archives.setdefault(homes.get(name.parts[0], "symcausal"), []).append(
                (str(name), path.read_bytes())
            )
    for library, files in archives.items():
        write_zip(library, files, compiled)

    return json.dumps(
        {
            "examples": examples,
            "licences": licences,
            "onDemand": list(ON_DEMAND),
            "reportStyle": import_module("symcausal.write.html_style").STYLE,
            "fileBytes": import_module("symcausal.base").limits.FILE_BYTES,
        }
    )
