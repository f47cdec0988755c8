"""The instructor's private file, which freezes every variant and key."""

from __future__ import annotations

import json
from pathlib import Path

from ascertain.course.forms import Json
from ascertain.course.graded.migration import upgraded_manifest

MANIFEST_FORMAT = 3


def read_manifest(path: Path) -> Json:
    try:
        manifest: Json = json.loads(path.read_bytes())
        version, _ = manifest["format"], manifest["exercises"]
    except (ValueError, LookupError, TypeError, IsADirectoryError):
        raise ValueError(
            f"{path} is not a manifest. Give the .private.json file from 'ascertain assign' first."
        ) from None
    if version > MANIFEST_FORMAT:
        raise ValueError(f"{path} was written by a newer ascertain. Upgrade the package.")
    return upgraded_manifest(manifest) | {"format": MANIFEST_FORMAT}


def parts_of(manifest: Json) -> dict[str, Json]:
    """Return each part as its source set it, but for what the instructor has since ``ruled``."""
    parts = (pair for each in manifest["exercises"].values() for pair in each["parts"].items())
    return {id: {"ruling": "", "shares": {}} | part | part.get("ruled", {}) for id, part in parts}


def points_of(manifest: Json) -> float:
    parts = parts_of(manifest).values()
    return float(sum(part["points"] for part in parts if part["ruling"] != "dropped"))
