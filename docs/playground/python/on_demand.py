"""Downloading a large library only when something imports it."""

import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from symcausal.base.errors import InputError

Download = Callable[[str], Any]  # gives a JavaScript array of the gzipped archive's bytes, or None


class Downloader:
    """An import hook that finds nothing itself. It puts the library where the usual finders will."""

    def __init__(self, libraries: Iterable[str], download: Download, folder: str) -> None:
        self.missing, self.download, self.folder = set(libraries), download, Path(folder)

    def find_spec(self, name: str, *_: object) -> None:
        if name not in self.missing:
            return
        if (packed := self.download(name)) is None:
            advice = "check the connection, or reload the page"
            raise InputError(f"this needs {name}, which couldn't be downloaded", advice=advice)
        archive = self.folder / f"{name}.zip"
        archive.write_bytes(zlib.decompress(packed.to_bytes(), wbits=31))
        sys.path.append(str(archive))
        self.missing.remove(name)


def install(libraries: Iterable[str], download: Download, folder: str) -> None:
    sys.meta_path.insert(0, Downloader(libraries, download, folder))
