"""Probes the arguments of one block: changes each in several ways, many in one plan where that is unambiguous."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, permutations
from typing import Any

from .objects import Object, Path, dotted, leads_to, minimal, once, put, samples
from .planner import Baseline, Planner
from .record import Change, Field, Outcome, has_same_schema, in_place, inherited
from .schema import Block

# How many of an enumeration's values are tried against each other, by depth; and for an argument with mixed answers.
_VALUES_BY_DEPTH = (4, 3, 2)
_VALUES_IF_MIXED = 8
_MAX_VARIATIONS = 30


@dataclass
class _Trial:
    """One way to change one argument, and its outcome."""

    name: str
    baseline: Baseline
    old: Any
    new: Any
    outcome: Outcome = "error"
    was_alone: bool = False


class ArgumentProbe:
    def __init__(self, planner: Planner, block: Block, baseline: Baseline, path: Path) -> None:
        self._planner = planner
        self._block = block
        self._baseline = baseline
        self._path = path
        self._is_in_set = planner.is_in_set(path)
        self._depth = sum(isinstance(step, str) for step in path)
        # By argument, then by a pair of sample positions or by "crowded", "adding" or "removing".
        self._trials: dict[str, dict[tuple[int, int] | str, _Trial]] = {name: {} for name in block.probed}
        self._blamed: dict[str, set[str]] = {name: set() for name in block.probed}
        self._panicking: set[str] = set()

    def run(self, fields: dict[str, Field], newer: dict[str, Field]) -> None:
        """Adds what it observes to the arguments' `fields`, taking from a `newer` release what proves unchanged."""
        paths = {name: dotted((*self._path, name)) for name in self._block.probed}
        known = {name: newer[path] for name, path in paths.items() if _is_plain(newer.get(path), fields[path])}
        self._change(list(known), (0, 1))
        self._change([name for name in known if name not in self._panicking], (1, 0))
        unchanged = {name for name in known if self._outcomes(name) == {known[name]["changes"][0]["outcome"]}}
        self._probe([name for name in paths if name not in unchanged])
        for name, path in paths.items():
            self._report(name, fields[path])
            if name in unchanged:
                fields[path] = inherited(known[name], fields[path])

    def _probe(self, names: list[str]) -> None:
        if not names:
            return
        # Top-level arguments matter most and often depend on each other, so each is first changed alone.
        for batch in [names] if self._path else [[name] for name in names]:
            self._change(batch, (0, 1))
        self._change([name for name in names if name not in self._panicking], (1, 0))
        plannable = [name for name in names if "error" not in self._outcomes(name)]
        self._change_among(plannable, _VALUES_BY_DEPTH[min(self._depth, 2)])
        if not self._path:
            self._add_and_remove(plannable)
        # The SDK often suppresses a difference until a sibling such as `enabled` is set.
        if not self._path or self._is_in_set or any("same" in self._outcomes(name) for name in plannable):
            self._change_in_a_crowd(plannable)
        for name in plannable:
            self._resolve_disagreement(name)
        for outcome in ("same", "error"):
            undecided = [name for name in names if self._outcomes(name) == {outcome} and name not in self._panicking]
            self._change_in_variations(undecided)

    def _change(self, names: list[str], pair: tuple[int, int]) -> None:
        self._try(pair, names, lambda name: self._between_samples(name, self._baseline, pair))

    def _change_among(self, names: list[str], values: int) -> None:
        for pair in permutations(range(values), 2):
            untried = [name for name in names if pair not in self._trials[name]]
            self._change([name for name in untried if max(pair) < len(self._block.attributes[name].samples)], pair)

    def _add_and_remove(self, names: list[str]) -> None:
        baseline = self._baseline

        def other_value(name: str) -> object:
            """A sample that differs from the default, and if possible from the zero value."""
            attribute = self._block.attributes[name]
            return attribute.sample(0 if attribute.sample(1) == baseline.state[name] else 1)

        unset = [name for name in names if baseline.config[name] is None]
        self._try("adding", unset, lambda name: _Trial(name, baseline, baseline.state[name], other_value(name)))
        self._try("removing", unset, lambda name: _Trial(name, baseline, other_value(name), None))

    def _change_in_a_crowd(self, names: list[str]) -> None:
        # Arguments that are settled already join the crowd too.
        members = [name for name in self._block.probed if "error" not in self._outcomes(name)]
        config = self._grown(self._baseline.config, members)
        if self._is_in_set:
            # A changed element of a set is added anew, so whatever forces replacement inside it then does.
            filled = {
                name: once(nested, minimal(nested) | samples(nested, nested.probed, 1))
                for name, nested in self._block.probed_blocks.items()
            }
            if filled and self._planner.create(put(config, self._path, filled)) is not None:
                config = put(config, self._path, filled)
        if not (crowd := self._planner.baseline(config)):
            return
        # Bools change apart, so that they stay true while the rest change.
        for are_bools in (False, True):
            batch = [name for name in names if (self._block.attributes[name].type == "bool") == are_bools]
            self._try("crowded", batch, lambda name: self._between_samples(name, crowd, (0, 1)))

    def _change_in_variations(self, names: list[str]) -> None:
        """Some arguments count, or may change, only while another, such as `type`, has a certain value."""
        crashes = self._planner.crashes
        for variation in islice(self._planner.variations(self._baseline, self._path), _MAX_VARIATIONS):
            if not names or self._planner.crashes > crashes:
                return
            prior = put(variation.state, self._path, samples(self._block, names, 0))
            plan = self._planner.plan(prior, put(variation.config, self._path, samples(self._block, names, 1)))
            if not plan:
                continue
            for name in [name for name in names if in_place(prior, plan.state, (*self._path, name)) != "same"]:
                trial = self._between_samples(name, variation, (0, 1))
                self._plan([trial])
                if trial.outcome in ("replace", "update"):
                    self._trials[name]["crowded"] = trial
                    names = [other for other in names if other != name]

    def _grown(self, config: Object, names: list[str]) -> Object:
        """The configuration with as many of the arguments set as the provider accepts."""
        larger: Object = put(config, self._path, samples(self._block, names, 1))
        if not names or self._planner.create(larger) is not None:
            return larger
        half = len(names) // 2
        return self._grown(self._grown(config, names[:half]), names[half:]) if half else config

    def _resolve_disagreement(self, name: str) -> None:
        """Arguments of one batch can mask each other, so answers that disagree are asked for again alone."""
        trials = self._trials[name]
        decisive = {trial.outcome for key, trial in trials.items() if key not in ("adding", "removing")}
        if decisive in ({"replace"}, {"update"}) and not self._is_mixed(name):
            return
        for trial in trials.values():
            if not trial.was_alone:
                self._plan([trial])
        if self._is_mixed(name):
            self._change_among([name], _VALUES_IF_MIXED)

    def _is_mixed(self, name: str) -> bool:
        return {"replace", "update"} <= self._outcomes(name)

    def _outcomes(self, name: str) -> set[Outcome]:
        return {trial.outcome for trial in self._trials[name].values()}

    def _between_samples(self, name: str, baseline: Baseline, pair: tuple[int, int]) -> _Trial:
        attribute = self._block.attributes[name]
        return _Trial(name, baseline, attribute.sample(pair[0]), attribute.sample(pair[1]))

    def _try(self, key: tuple[int, int] | str, names: list[str], make: Callable[[str], _Trial]) -> None:
        for name in names:
            self._trials[name][key] = make(name)
        if names:
            self._plan([self._trials[name][key] for name in names])

    def _plan(self, batch: list[_Trial]) -> None:
        """Sets each trial's outcome. The batch is halved until every replacing path names an argument of it."""
        baseline, crashes = batch[0].baseline, self._planner.crashes
        prior = put(baseline.state, self._path, {trial.name: trial.old for trial in batch})
        config = put(baseline.config, self._path, {trial.name: trial.new for trial in batch})
        plan = self._planner.plan(prior, config)
        paths = [path for path in plan.replacing if path not in baseline.noise] if plan else []
        owners = {self._owner(path) for path in paths}
        if len(batch) > 1 and not (plan and owners <= {trial.name for trial in batch}):
            self._plan(batch[: len(batch) // 2])
            self._plan(batch[len(batch) // 2 :])
            return
        for trial in batch:
            own = (*self._path, trial.name)
            trial.was_alone = len(batch) == 1
            if trial.name in owners:
                trial.outcome = "replace"
            elif paths and trial.was_alone:
                trial.outcome = "replace"
                # A path stops at a set, so one that leads to the argument names the argument.
                if not any(leads_to(path, own) for path in paths):
                    self._blamed[trial.name].update(map(dotted, paths))
            elif not plan or any(leads_to(path, own) for path in baseline.noise):
                trial.outcome = "error"
            else:
                trial.outcome = in_place(prior, plan.state, own)
        if self._planner.crashes > crashes:
            self._panicking.add(batch[0].name)

    def _owner(self, path: Path) -> str | int | None:
        """The argument of this block that `path` lies in."""
        return path[len(self._path)] if len(path) > len(self._path) and leads_to(self._path, path) else None

    def _report(self, name: str, field: Field) -> None:
        attribute, trials = self._block.attributes[name], self._trials[name]
        field["changes"] = [
            Change(old=attribute.samples[key[0]], new=attribute.samples[key[1]], outcome=trial.outcome)
            for key, trial in trials.items()
            if isinstance(key, tuple)
        ]
        if "crowded" in trials:
            field["crowded"] = trials["crowded"].outcome
        if "adding" in trials:
            field["adding"], field["removing"] = trials["adding"].outcome, trials["removing"].outcome
        if self._blamed[name]:
            field["blamed"] = sorted(self._blamed[name])
        if attribute.is_enumerated:
            field["is_enumerated"] = True
        if (default := self._planner.default(self._baseline, (*self._path, name))) is not None:
            field["default"] = default


def _is_plain(newer: Field | None, field: Field) -> bool:
    """Whether the newer release has the same argument, and gave one clear answer however it was changed."""
    if not newer or not has_same_schema(newer, field) or "blamed" in newer:
        return False
    outcomes = {change["outcome"] for change in newer.get("changes", [])}
    if outcomes not in ({"replace"}, {"update"}):
        return False
    return not {"replace", "update"} <= outcomes | {newer.get("crowded"), newer.get("adding"), newer.get("removing")}
