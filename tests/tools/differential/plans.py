"""Plans from both programs in one form, and where they disagree."""

import re
from dataclasses import dataclass, field
from typing import Any

ACTIONS = {("delete", "create"): "replace", ("create", "delete"): "replace", ("no-op",): "move"}
DESTROYING = {"delete", "replace"}


@dataclass(frozen=True, order=True)
class Change:
    address: str
    action: str
    previous: str
    is_certain: bool = field(default=True, compare=False)

    def covers(self, real: "Change") -> bool:
        """Whether it is about the real change's object. `[*]` stands for any key."""
        pairs = [(self.address, real.address), (self.previous or self.address, real.previous or real.address)]
        return any(re.fullmatch(re.escape(ours).replace(r"\[\*\]", r"\[[^\]]+\]"), theirs) for ours, theirs in pairs)


@dataclass
class Plan:
    changes: set[Change] = field(default_factory=set)
    refusals: list[str] = field(default_factory=list)

    def add_real(self, change: dict[str, Any], prefix: str) -> None:
        actions = tuple(change["change"]["actions"])
        action, previous = ACTIONS.get(actions, actions[0]), change.get("previous_address", "").removeprefix(prefix)
        if action != "move" or previous:
            self.changes.add(Change(change["address"].removeprefix(prefix), action, previous))

    def add_predicted(self, deployment: dict[str, Any]) -> None:
        self.refusals += [error["message"] for error in deployment["errors"]]
        for it in deployment["changes"]:
            self.changes.add(Change(it["address"], it["action"], it["previous_address"] or "", it["certain"]))

    def is_exactly(self, other: "Plan") -> bool:
        return bool(self.refusals) == bool(other.refusals) and (bool(self.refusals) or self.changes == other.changes)


def faults(predicted: Plan, real: Plan) -> list[str]:
    """A prediction may be unsure. It may not overlook harm, or be sure and wrong."""
    doubts = [change for change in predicted.changes if not change.is_certain]
    if real.refusals:
        is_foreseen = predicted.refusals or doubts or any("[*]" in it.address for it in predicted.changes)
        return [] if is_foreseen else [f"missed the refusal: {real.refusals[0]}"]
    if predicted.refusals:
        return [f"invented the refusal: {predicted.refusals[0]}"]

    found = []
    for change in sorted(real.changes - predicted.changes):
        covering = [it for it in predicted.changes if it.covers(change) and (not it.is_certain or "[*]" in it.address)]
        is_harmless = change.action not in DESTROYING
        if not (is_harmless and (covering or doubts)) and not any(it.action in DESTROYING for it in covering):
            found.append(f"missed: {change}")
    invented = [it for it in sorted(predicted.changes - real.changes) if it.is_certain and "[*]" not in it.address]
    return found + [f"invented: {change}" for change in invented]
