"""Write an export that is a folder of files."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from biowarehouse.errors import SettingError


def fill_folder(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Write files, each given as its name and its text. A failure removes only what this call has written.

    The folder must be new or empty, since any other may hold a curator's corrections.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SettingError(f"{folder} exists, and may hold corrections. Export to a new folder.")
    try:
        with ExitStack() as undo:
            if not folder.exists():
                folder.mkdir()
                undo.callback(_remove_if_empty, folder)
            for name, content in files:
                with (folder / name).open("xb") as file:  # Even a file that has appeared since is not replaced.
                    undo.callback((folder / name).unlink, missing_ok=True)
                    file.write(content.encode())
            undo.pop_all()
    except OSError as error:
        raise SettingError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another place."
        ) from error


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
