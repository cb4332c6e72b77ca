"""Writes the catalogue's files. docs/catalog.md describes their format."""

import json
from collections.abc import Iterator

from .verdict import Fact, Resource

_ABSENT = "-"


def render(provider: str, version: str, release: dict[str, Resource], newer: dict[str, Resource]) -> str:
    """The text of one release, as its differences from the `newer` one. That is empty for the newest."""
    paragraphs = [f"{provider}\t{version}"]
    for kind in sorted(release.keys() | newer.keys()):
        if kind not in release:
            paragraphs.append(f"{kind}\t{_ABSENT}")
        elif release[kind] != newer.get(kind):
            lines = _differences(release[kind].facts, newer[kind].facts if kind in newer else {})
            paragraphs.append("\n".join([f"{kind}\t{release[kind].toolkit}", *lines]))
    return "\n\n".join(paragraphs) + "\n"


def _differences(facts: dict[str, Fact], newer: dict[str, Fact]) -> Iterator[str]:
    changed = [path.split(".") for path in facts.keys() | newer.keys() if facts.get(path) != newer.get(path)]
    # Indentation stands for the path, so the blocks around a change are repeated.
    for names in sorted({tuple(path[:end]) for path in changed for end in range(1, len(path) + 1)}):
        fact = facts.get(".".join(names))
        yield " " * len(names) + "\t".join([names[-1], *(_fields(fact) if fact else [_ABSENT])]).rstrip("\t")


def _fields(fact: Fact) -> list[str]:
    if fact.removing:
        return [fact.type, fact.flags, fact.answer, fact.removing]
    return [fact.type, fact.flags, fact.answer, _json(fact.default), _json(fact.condition or None)]


def _json(value: object) -> str:
    return "" if value is None else json.dumps(value, separators=(",", ":"))
