"""Keeping files that are private out of git, and from other users."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from ascertain._support.saving import replacing_together

_COMMENT = "# Private course files, listed by ascertain"


def keep_out_of_git(*paths: Path) -> None:
    """List each file or folder in a .gitignore beside it."""
    for path in map(Path.resolve, paths):
        listing = path.with_name(".gitignore")
        lines = listing.read_bytes().splitlines() if listing.exists() else []
        pattern = "/" + re.sub(r"([\\*?\[ ])", r"\\\1", path.name)
        if new := [x for x in (_COMMENT.encode(), pattern.encode()) if x not in lines]:
            listing.write_bytes(b"".join(line + b"\n" for line in lines + new))


def write_files(
    folder: Path, files: Mapping[str, str | bytes], *, public: str = "", replace: bool = False
) -> None:
    """Write all the files, or none. Each is private, unless it is named as ``public``."""
    for path in (folder / name for name in files if (folder / name).exists() and not replace):
        raise ValueError(
            f"{path} exists already, and a class may depend on it. Choose another --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    keep_out_of_git(*(folder / name for name in files if name != public))
    with replacing_together(folder) as drafts:
        for name, content in files.items():
            (drafts / name).touch(mode=0o666 if name == public else 0o600)
            (drafts / name).write_bytes(content.encode() if isinstance(content, str) else content)


def is_in_a_repository(path: Path) -> bool:
    return any((folder / ".git").exists() for folder in path.resolve().parents)
