"""Chooses values to try for each argument: a guess from its name, improved by the provider's validation errors."""

import re
from collections.abc import Sequence
from functools import reduce

from .objects import Object, Path, dotted, put, samples
from .plugin import Plugin
from .record import Field
from .schema import Attribute, Block, Primitive, type_text
from .settings import PLACES
from .tables import read_tables

VERSIONS = ["1.0", "2.0"]
_ARNS = [f"arn:aws:iam::123456789012:role/probe{letter}" for letter in "ab"]
_POLICIES = [f'{{"Version":"2012-10-17","Id":"probe{letter}","Statement":[]}}' for letter in "ab"]
_RANGES = ["10.0.0.0/24", "10.0.0.0/16"]

_BY_NAME = {
    r"(^|_)arns?$": _ARNS,
    r"(^|_)(policy|policy_document|json)$": _POLICIES,
    r"cidr": _RANGES,
    r"_pem$": [f"-----BEGIN PROBE-----\nprobe{letter}\n-----END PROBE-----\n" for letter in "ab"],
    r"^container_definitions$": [f'[{{"name":"probe","image":"probe{letter}"}}]' for letter in "ab"],
    r"(^|_)version$": VERSIONS,
}
_BY_ERROR = {
    r"\bARN\b|\barn:": _ARNS,
    r"JSON": _POLICIES,
    r"CIDR": _RANGES,
    r"[UG]UID": [f"00000000-0000-4000-8000-00000000000{digit}" for digit in "23"],
    r"RFC ?3339": ["2041-01-01T00:00:00Z", "2042-01-01T00:00:00Z"],
    r"(?i)ISO ?8601|period": ["PT5M", "PT30M"],
    r"(?i)duration": ["600s", "1200s"],
    r"(?i)\burl\b|to have a host": ["https://a.invalid/", "https://b.invalid/"],
    r"(?i)account.?id": ["123456789012", "123456789013"],
    r"IPv4|valid IP": ["10.0.0.4", "10.0.0.5"],
    r"(?i)\bboolean\b": ["false", "true"],
    r"(?i)base64": ["cHJvYmVh", "cHJvYmVi"],
}
_CONFLICT = re.compile(r"conflicts with|only one of|cannot be specified when")
_SUBJECT = re.compile(r"expected (?:\S+\.)?(\w+?)(?:\.\d+)? to be|Value\(.*\]\.(\w+)")


def guess(provider: str, resource: Block) -> None:
    """Gives every argument that can be probed its first samples."""
    for name, attribute in resource.arguments():
        if attribute.leaf == "bool":
            attribute.samples = [False, True]
        elif attribute.leaf == "number":
            attribute.samples = [10, 20]
        elif attribute.leaf == "string":
            known = PLACES.get(provider, {}).get(name) or _first_match(_BY_NAME, name)
            attribute.samples = list(known or ["probeaaa", "probebbb"])


def follow_hints(kind: str, resource: Block) -> None:
    """Gives the arguments named in `hints.toml` their samples. An older release may lack some."""
    for path, values in read_tables("hints.toml").get(kind, {}).items():
        *blocks, name = path.split(".")
        block = reduce(lambda outer, inner: outer.blocks.get(inner, Block()), blocks, resource)
        if attribute := block.attributes.get(name):
            attribute.samples, attribute.is_hinted = values, True


def reuse(block: Block, path: Path, newer: dict[str, Field]) -> bool:
    """Gives the block's arguments the samples that a newer release was probed with, if it has them all."""
    fields = {name: newer.get(dotted((*path, name))) for name in block.probed}
    usable = {
        name: field
        for name, field in fields.items()
        if field and field.get("changes") and field["type"] == type_text(block.attributes[name].type)
    }
    if len(usable) < len(fields):
        return False
    for name, field in usable.items():
        values = (value for change in field["changes"] for value in (change["old"], change["new"]))
        block.attributes[name].samples = list(dict.fromkeys(values))
        block.attributes[name].is_enumerated = field.get("is_enumerated", False)
    return True


def refine(plugin: Plugin, kind: str, block: Block, config: Object, path: Path) -> None:
    """Validates the block at `path` with every argument set, and takes better samples from the errors."""
    pending = {name for name in block.probed if block.attributes[name].leaf != "bool"}
    pending -= {name for name in pending if block.attributes[name].is_hinted}

    def ask(names: list[str]) -> list[str]:
        conflicting = []
        for place, message in plugin.validate(kind, put(config, path, samples(block, names, 0))):
            name = _subject(path, place, message, names)
            if name not in pending:
                continue
            if _CONFLICT.search(message):
                conflicting.append(name)
            elif learn(block.attributes[name], message):
                pending.remove(name)
        return conflicting

    # A conflict hides the argument's own errors, so those are asked about alone.
    for name in sorted(set(ask(block.probed) if pending else [])):
        ask([name])


def learn(attribute: Attribute, message: str) -> bool:
    """Takes samples from a validation error, and says whether it held any."""
    allowed = _allowed_values(attribute.leaf, message)
    values = list(dict.fromkeys(allowed or _fitting_values(attribute.leaf, message)))
    if not values:
        return False
    attribute.is_enumerated = bool(allowed) and len(values) > 1
    # Planning does not validate, so a second value can be made up where only one is allowed.
    first = values[0]
    attribute.samples = values if len(values) > 1 else [first, f"{first}x" if isinstance(first, str) else first + 1]
    return True


def _subject(block_path: Path, place: Path, message: str, names: list[str]) -> str | None:
    """The argument that an error is about. Inside a set, the path stops short and only the message tells."""
    here, there = (dotted(path).split(".") if path else [] for path in (block_path, place))
    if there[: len(here)] != here[: len(there)]:
        return None
    match = _SUBJECT.search(message)
    candidates = [*(match.groups() if match else ()), *there[len(here) : len(here) + 1]]
    return next((name for name in candidates if name in names), None)


def _allowed_values(leaf: str | None, message: str) -> Sequence[Primitive]:
    listed = re.search(r"(?:one of|Valid Values):? \[(.*?)\]", message, re.DOTALL)
    if leaf == "number" and listed:
        return [int(number) for number in re.findall(r"-?\d+", listed[1])]
    if leaf != "string":
        return []
    if listed:
        return [value for value in re.findall(r'"([^"]*)"', listed[1]) or listed[1].split() if value]
    bullets = re.search(r"(?i)valid values are:?((?:\s*- \S+)+)", message)
    return re.findall(r"- (\S+)", bullets[1]) if bullets else []


def _fitting_values(leaf: str | None, message: str) -> Sequence[Primitive]:
    if leaf == "string":
        azure_id = re.search(r"> (/(?:subscriptions|providers)/\S+)", message)
        return [azure_id[1], f"{azure_id[1]}b"] if azure_id else _first_match(_BY_ERROR, message)
    if leaf != "number":
        return []
    if bounds := re.search(r"(?:range \(|between )(-?\d+)[\d.]* (?:-|and) (-?\d+)", message):
        low, high = int(bounds[1]), int(bounds[2])
        # The SDK cannot tell zero from unset.
        low = 1 if low == 0 and high > 1 else low
        return [low, min(high, max(2 * low, low + 1))]
    least = re.search(r"at least \(?(\d+)", message)
    return [int(least[1]), 2 * int(least[1])] if least else []


def _first_match(table: dict[str, list[str]], text: str) -> list[str]:
    return next((values for pattern, values in table.items() if re.search(pattern, text)), [])
