"""Applies `corrections.toml`: answers that made-up values cannot reach."""

import fnmatch
from typing import Any

from .tables import read_tables
from .verdict import Fact, Resource

Correction = str | dict[str, Any]
# By resource type, then by a pattern of dotted paths.
Corrections = dict[str, dict[str, Correction]]

_FILE = "corrections.toml"
_ANSWERS = ("yes", "no", "if")


def read_corrections(provider: str) -> Corrections:
    return {kind: table for kind, table in read_tables(_FILE).items() if kind.startswith(f"{provider}_")}


def correct(releases: list[dict[str, Resource]], corrections: Corrections) -> None:
    """Corrects the releases of one provider, given newest first.

    A correction describes the newest release that has the argument. It holds in an older one unless that was
    observed to behave otherwise.
    """
    for kind, table in corrections.items():
        holders = [release[kind].facts for release in releases if kind in release]
        settable = {path for holder in holders for path, fact in holder.items() if fact.answer}
        for pattern, correction in table.items():
            paths = fnmatch.filter(settable, pattern)
            if not paths:
                raise ValueError(f"{_FILE} names {kind}.{pattern}, which no release has")
            for path in paths:
                if not _correct_alike([holder[path] for holder in holders if path in holder], correction):
                    raise ValueError(f"{_FILE} holds {correction!r}, which does not suit {kind}.{path}")


def _correct_alike(facts: list[Fact], correction: Correction) -> bool:
    """Corrects the first fact and those like it. False if the correction is malformed."""
    observed = facts[0].answer, facts[0].removing
    alike = [fact for fact in facts if (fact.answer, fact.removing) == observed or fact.answer == "?"]
    return all((_correct_block if fact.removing else _correct_argument)(fact, correction) for fact in alike)


def _correct_argument(fact: Fact, correction: Correction) -> bool:
    if isinstance(correction, str):
        fact.answer, fact.condition = correction, {}
    else:
        fact.answer = correction.get("otherwise", "if")
        fact.condition = {key: value for key, value in correction.items() if key != "otherwise"}
    return fact.answer in _ANSWERS and set(fact.condition) <= {"yes", "no", "switch"}


def _correct_block(fact: Fact, correction: Correction) -> bool:
    if isinstance(correction, str):
        correction = {"adding": correction, "removing": correction}
    fact.answer, fact.removing = correction.get("adding", fact.answer), correction.get("removing", fact.removing)
    return set(correction) <= {"adding", "removing"} and all(answer in _ANSWERS for answer in correction.values())
