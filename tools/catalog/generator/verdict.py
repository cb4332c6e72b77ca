"""Turns what probing observed into the catalogue's facts."""

from dataclasses import dataclass, field

from .record import Change, Field, Outcome, Record
from .sampling import VERSIONS
from .settings import PLACES

# A direction ("set", "unset", "change", "increase", "decrease") or a pair of values.
Case = str | list[str]

_ANSWERS: dict[Outcome | None, str] = {"replace": "yes", "update": "no", "same": "no"}
# Computed attributes that merge an argument with the provider's defaults, and force replacement in its place.
_MIRRORS = ("effective_annotations", "effective_labels", "tags_all", "terraform_labels")


@dataclass
class Fact:
    """One line of the catalogue."""

    type: str
    flags: str
    # yes, no, if or ?. For a block it is about adding one. Empty for what only the provider sets.
    answer: str = ""
    # For a block, the answer about removing one.
    removing: str = ""
    default: object = None
    condition: dict[str, object] = field(default_factory=dict)


@dataclass
class Resource:
    # sdk or framework
    toolkit: str
    facts: dict[str, Fact]

    def borrow(self, other: "Resource") -> None:
        """Takes from another release what this one lacks, where it has a block to hold it."""
        for path in sorted(other.facts.keys() - self.facts.keys()):
            parent = self.facts.get(path.rpartition(".")[0])
            if "." not in path or (parent and parent.type.startswith("{")):
                self.facts[path] = other.facts[path]


def judge(provider: str, record: Record) -> Resource:
    # Nearly every type that cannot be planned at all is an old one.
    is_legacy = record["is_legacy"] is not False
    facts = {}
    for path, observed in record["fields"].items():
        is_block = observed["type"].startswith("{")
        if observed["flags"].startswith("c"):
            fact = Fact(observed["type"], observed["flags"])
        elif "w" in observed["flags"] or path.split(".")[0] == "timeouts":
            fact = Fact(observed["type"], observed["flags"], "no", removing="no" if is_block else "")
        elif is_block:
            fact = _block(observed)
        else:
            fact = _argument(observed)
            fact.default = _default(provider, path, observed, is_legacy)
        facts[path] = fact
    return Resource("sdk" if is_legacy else "framework", facts)


def _block(observed: Field) -> Fact:
    flags = observed["flags"]
    # The protocol does not say that a block is computed, but then the plan ignores its removal.
    is_kept = observed.get("removing") == "same" and observed.get("adding") != "same"
    if is_kept and flags[0] == "o" and "c" not in flags:
        flags = f"oc{flags[1:]}"
    adding, removing = (_ANSWERS.get(outcome, "?") for outcome in (observed.get("adding"), observed.get("removing")))
    return Fact(observed["type"], flags, adding, removing)


def _argument(observed: Field) -> Fact:
    outcomes = {change["outcome"] for change in observed.get("changes", [])} | {observed.get("crowded")}
    toggles: list[tuple[Case, Outcome | None]] = [("set", observed.get("adding")), ("unset", observed.get("removing"))]
    fact = Fact(observed["type"], observed["flags"], "?")
    if blamed := observed.get("blamed"):
        # Any other attribute may have forced only because its made-up value was null.
        fact.answer = "yes" if all(path.split(".")[-1] in _MIRRORS for path in blamed) else "if"
    elif "replace" in outcomes and "update" in outcomes:
        fact.answer, fact.condition = "if", _condition(_value_cases(observed))
    elif "replace" in outcomes:
        fact.answer, fact.condition = "yes", _condition([case for case in toggles if case[1] == "update"])
    elif "update" in outcomes and any(outcome == "replace" for _, outcome in toggles):
        fact.answer, fact.condition = "if", _condition([*toggles, ("change", "update")])
    elif "update" in outcomes:
        fact.answer = "no"
    return fact


def _value_cases(observed: Field) -> list[tuple[Case, Outcome | None]]:
    """The cases that generalise from the changes tried. None do if the answer depends on other arguments."""
    changes = observed["changes"]
    if {observed.get("crowded"), changes[0]["outcome"]} == {"replace", "update"}:
        return []
    if observed.get("is_enumerated") or observed["type"] == "bool":
        return [([_text(change["old"]), _text(change["new"])], change["outcome"]) for change in changes]
    if observed["type"] == "number" or changes[0]["old"] in VERSIONS:
        return [(_direction(change), change["outcome"]) for change in changes]
    return []


def _direction(change: Change) -> str:
    return "increase" if float(change["old"]) < float(change["new"]) else "decrease"


def _condition(cases: list[tuple[Case, Outcome | None]]) -> dict[str, object]:
    lists = {
        answer: [case for case, outcome in cases if outcome == wanted]
        for answer, wanted in (("yes", "replace"), ("no", "update"))
    }
    return {answer: listed for answer, listed in lists.items() if listed}


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _default(provider: str, path: str, observed: Field, is_legacy: bool) -> object:
    default = observed.get("default")
    is_made_up = default in PLACES.get(provider, {}).get(path, []) or "probe" in str(default)
    # An SDK type may plan a first value for a computed argument without going back to it when the argument is unset.
    is_sticky = is_legacy and "c" in observed["flags"] and observed.get("removing") not in ("replace", "update")
    # In some nested blocks the SDK plans zero values for whatever is unset.
    is_filler = is_legacy and "." in path and not default
    return None if is_made_up or is_sticky or is_filler else default
