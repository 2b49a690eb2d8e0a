"""The files under a folder or in a zip, with those of any zip among them.

A member of a zip is written to a numbered file. So its name decides nothing about where it goes.
"""

import itertools
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MOST_BYTES = 2_000_000_000  # that all the zips together may unpack to
MOST_BYTES_EACH = 200_000_000  # that one student's zip may unpack to, with the zips in it
MOST_FILES = 50_000  # in all the zips together
MOST_FILES_EACH = 5_000
DEEPEST = 3  # zips within zips

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,  # a password, or an unknown method of compression
    UnicodeDecodeError,
)


class File(NamedTuple):
    """A file that was handed in."""

    name: PurePosixPath  # within what the lecturer gave; a zip counts as a folder
    path: Path  # where it can be read
    fault: str = ""  # for a zip that could not be unpacked, the reason


class _Allowance:
    """How much may still be unpacked."""

    def __init__(self, size: int, count: int) -> None:
        self.limits = f"{size / 1e6:,g} MB or {count:,} files"
        self.size = size
        self.count = count

    def spend(self, members: list[zipfile.ZipInfo]) -> bool:
        """Take off the members' sizes, and say if they fit. No member unpacks to more."""
        self.size -= sum(member.file_size for member in members)
        self.count -= len(members)
        return self.size >= 0 and self.count >= 0


class _Refused(Exception):
    """One zip cannot be unpacked."""


class Unpacker:
    """Lists files, and unpacks zips into the empty folder `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self._paths = (scratch / str(number) for number in itertools.count())
        self._total = _Allowance(MOST_BYTES, MOST_FILES)

    def files(self, source: Path) -> list[File]:
        """Return the files of a folder or a zip. A zip among them gives way to its members."""
        if source.is_dir():
            paths = [path for path in sorted(source.rglob("*")) if path.is_file()]
            top = [File(PurePosixPath(path.relative_to(source).as_posix()), path) for path in paths]
        elif source.is_file():
            try:
                top = self._members(File(PurePosixPath(), source), None)
            except _Refused as error:
                raise ValueError(f"{source} {error}; give a folder or a zip of notebooks") from None
        else:
            raise ValueError(f"{source} does not exist; give the folder or zip of the submissions")
        files = []
        for file in top:
            try:
                files += list(self._expand(file, _Allowance(MOST_BYTES_EACH, MOST_FILES_EACH), 1))
            except _Refused as error:
                files.append(file._replace(fault=f"The zip {error}."))
        return files

    def _expand(self, file: File, allowance: _Allowance, depth: int) -> Iterator[File]:
        if not _is_zip(file):
            yield file
            return
        if depth > DEEPEST:
            raise _Refused(f"holds zips more than {DEEPEST} deep")
        for member in self._members(file, allowance):
            yield from self._expand(member, allowance, depth + 1)

    def _members(self, file: File, allowance: _Allowance | None) -> list[File]:
        try:
            with zipfile.ZipFile(file.path) as archive:
                members = [one for one in archive.infolist() if not one.is_dir()]
                if allowance and not allowance.spend(members):
                    raise _Refused(f"unpacks to more than {allowance.limits}")
                if not self._total.spend(members):
                    raise ValueError(
                        f"the zips unpack to more than {self._total.limits}; mark fewer at a time"
                    )
                files = [self._unpack(archive, member, file.name) for member in members]
        except _DAMAGE as error:
            raise _Refused(f"cannot be unpacked ({error})") from None
        return sorted(files)

    def _unpack(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, top: PurePosixPath
    ) -> File:
        path = next(self._paths)
        with archive.open(member) as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        parts = member.filename.replace("\\", "/").split("/")  # Windows may write backslashes
        return File(top.joinpath(*(part for part in parts if part.strip("."))), path)


def _is_zip(file: File) -> bool:
    """Say whether a file is a zip of other files. An ``.npz`` or a ``.docx`` is not."""
    if file.name.name.startswith("._"):  # what macOS keeps about another file
        return False
    suffix = file.name.suffix.lower()
    return suffix == ".zip" or (suffix == ".ipynb" and zipfile.is_zipfile(file.path))
