"""What probing a type observed, as it is kept between runs: one line of JSON per type."""

import json
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from .objects import Object, get
from .objects import Path as ValuePath
from .schema import Primitive

# `same`: the provider suppressed the difference. `error`: it refused to plan, or panicked.
Outcome = Literal["replace", "update", "same", "error"]


class Change(TypedDict):
    old: Primitive
    new: Primitive
    outcome: Outcome


class Field(TypedDict):
    """An attribute or a block."""

    # A block's is its nesting in braces.
    type: str
    flags: str
    changes: NotRequired[list[Change]]
    # The first change again, with as many other arguments set as the provider accepts, or one that makes it count.
    crowded: NotRequired[Outcome]
    adding: NotRequired[Outcome]
    removing: NotRequired[Outcome]
    # Other attributes that the provider blamed for a replacement instead of this one.
    blamed: NotRequired[list[str]]
    default: NotRequired[object]
    is_enumerated: NotRequired[bool]


class Record(TypedDict):
    kind: str
    # None if no plan succeeded.
    is_legacy: bool | None
    # By dotted path.
    fields: dict[str, Field]


def in_place(prior: Object, planned: Object, path: ValuePath) -> Outcome:
    """The outcome for `path` of a plan that does not replace."""
    return "same" if get(planned, path) == get(prior, path) else "update"


def has_same_schema(newer: Field | None, field: Field) -> bool:
    return newer is not None and (newer["type"], newer["flags"]) == (field["type"], field["flags"])


def inherited(newer: Field, field: Field) -> Field:
    """The newer release's fuller observations, with this release's default."""
    result = newer.copy()
    result.pop("default", None)
    if "default" in field:
        result["default"] = field["default"]
    return result


def record_files(folder: Path, provider: str) -> dict[int, tuple[str, Path]]:
    """The version and file of each recorded major of a provider, newest first."""
    files = {file.stem.removeprefix(f"{provider}-"): file for file in folder.glob(f"{provider}-*.jsonl")}
    by_major = {major_of(version): (version, file) for version, file in files.items()}
    if len(by_major) < len(files):
        raise ValueError(f"{folder} holds records of two releases of one major of {provider}; delete the older")
    return dict(sorted(by_major.items(), reverse=True))


def major_of(version: str) -> int:
    return int(version.split(".")[0])


def read_records(file: Path) -> list[Record]:
    """The records in a file. A last line that an interruption cut short is not one."""
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]]


def note_kinds(file: Path, kinds: list[str]) -> None:
    """Notes which types the records in `file` must cover."""
    file.with_suffix(".kinds").write_text("\n".join(kinds))


def read_complete(file: Path) -> list[Record]:
    """The records of a whole release. A type that is merely unprobed must not pass for one that the release lacks."""
    records = read_records(file)
    missing = set(file.with_suffix(".kinds").read_text().split()) - {record["kind"] for record in records}
    if missing:
        raise ValueError(f"{file} lacks {min(missing)} and perhaps more; run `probe` again to finish it")
    return records
