"""Writing files, so that nothing is replaced unasked and a failed write leaves any old file whole."""

import os
from collections.abc import Mapping
from pathlib import Path

from symcausal.base.errors import InputError


def write_file(output: Path, text: str, force: bool) -> None:
    try:
        _write(text, output, force)
    except FileExistsError:
        raise _exists(output) from None
    except OSError as error:
        raise InputError(f"can't write {output}: {error.strerror}") from None


def write_folder(folder: Path, texts: Mapping[str, str], force: bool) -> None:
    """Without `force`, nothing is written if any of the files exists."""
    for name in () if force else texts:
        if os.path.lexists(folder / name):
            raise _exists(folder / name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't make the folder {folder}: {error.strerror}") from None
    for name, text in texts.items():
        write_file(folder / name, text, force)


def _exists(output: Path) -> InputError:
    return InputError(f"{output} already exists", advice="add --force to replace it")


def _write(text: str, output: Path, force: bool) -> None:
    if force and output.exists() and not output.is_file():  # a device or a pipe
        output.write_text(text, encoding="utf-8")
        return
    target = output.resolve() if force else output
    draft = target.with_name(f".{target.name}.{os.getpid()}") if force else target
    file = draft.open("x", encoding="utf-8")
    try:
        with file:
            file.write(text)
        if force and target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except BaseException:
        draft.unlink()
        raise
