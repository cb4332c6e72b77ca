"""A shortcut that settles a block and all the blocks inside it with a few plans.

A plan costs in proportion to the whole type's schema, so probing a large type block by block is quadratic. Most nested
blocks force nothing, and most are in an older release what they are in the newer one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from .objects import Object, Path, dotted, empty, inside, leads_to, minimal, once, put, samples
from .planner import Baseline, Planner
from .record import Change, Field, has_same_schema, in_place, inherited
from .schema import Block

_BOTH_WAYS = [(0, 1), (1, 0)]
_WITH_A_THIRD_VALUE = [(0, 2), (2, 0)]
# Fewer blocks than this are as quickly probed one by one.
_MIN_BLOCKS = 3


@dataclass
class _Place:
    """One of the blocks swept."""

    block: Block
    parent: Block
    parent_path: Path
    name: str

    @property
    def path(self) -> Path:
        return inside(self.parent_path, self.name, self.block)


class Sweep:
    def __init__(self, planner: Planner, parent: Block, parent_path: Path, name: str) -> None:
        self._planner = planner
        self._places = list(_places(parent, parent_path, name))
        self._root = self._places[0]
        self._arguments = [(*place.path, name) for place in self._places for name in place.block.probed]
        self._observed: dict[str, Field] = {}
        self._changes: dict[Path, list[Change]] = {path: [] for path in self._arguments}

    def run(self, config: Object, fields: dict[str, Field], newer: dict[str, Field]) -> bool:
        """Completes the `fields` of all the blocks and returns True, or leaves them alone."""
        paths = [dotted(path) for path in (*self._arguments, *(place.path for place in self._places))]
        may_inherit = all(has_same_schema(newer.get(path), fields[path]) for path in paths)
        if not may_inherit and len(self._places) < _MIN_BLOCKS:
            return False
        root = self._root
        baseline = self._planner.baseline(put(config, root.parent_path, {root.name: _filled(root.block)}))
        if not baseline or baseline.noise:
            return False
        self._observed = {path: fields[path].copy() for path in paths}
        if not (self._inherit(baseline, newer) if may_inherit else self._find_nothing_forcing(baseline)):
            return False
        fields.update(self._observed)
        return True

    def _inherit(self, baseline: Baseline, newer: dict[str, Field]) -> bool:
        """Takes the newer release's observations, if changing everything both ways does here what it did there."""
        if not all(self._change(baseline, pair) for pair in _BOTH_WAYS):
            return False
        for path, changes in self._changes.items():
            expected = newer[dotted(path)].get("changes", [])[: len(changes)]
            if [change["outcome"] for change in changes] != [change["outcome"] for change in expected]:
                return False
        self._note_defaults(baseline)
        self._observed = {path: inherited(newer[path], field) for path, field in self._observed.items()}
        return True

    def _find_nothing_forcing(self, baseline: Baseline) -> bool:
        for pair in _BOTH_WAYS + _WITH_A_THIRD_VALUE:
            if not self._change(baseline, pair):
                return False
            if any(changes[-1]["outcome"] != "update" for changes in self._changes.values()):
                return False
        for path, changes in self._changes.items():
            self._observed[dotted(path)]["changes"] = changes
        self._note_defaults(baseline)
        levels: dict[int, list[_Place]] = {}
        for place in self._places:
            levels.setdefault(dotted(place.path).count("."), []).append(place)
        return all(self._remove_and_add(baseline, level) for level in levels.values())

    def _change(self, baseline: Baseline, pair: tuple[int, int]) -> bool:
        """Changes every argument that has the samples. False if that is refused, or something else is blamed."""
        prior, config, changed = baseline.state, baseline.config, []
        for place in self._places:
            names = [name for name in place.block.probed if max(pair) < len(place.block.attributes[name].samples)]
            prior = put(prior, place.path, samples(place.block, names, pair[0]))
            config = put(config, place.path, samples(place.block, names, pair[1]))
            changed += [((*place.path, name), place.block.attributes[name].samples) for name in names]
        if not changed:
            return True
        plan = self._planner.plan(prior, config)
        if not plan or not all(any(_overlap(forcing, path) for path, _ in changed) for forcing in plan.replacing):
            return False
        for path, values in changed:
            is_forcing = any(_overlap(forcing, path) for forcing in plan.replacing)
            outcome = "replace" if is_forcing else in_place(prior, plan.state, path)
            self._changes[path].append(Change(old=values[pair[0]], new=values[pair[1]], outcome=outcome))
        return True

    def _remove_and_add(self, baseline: Baseline, level: list[_Place]) -> bool:
        state, config = baseline.state, baseline.config
        for place in level:
            absent = {place.name: empty(place.parent)[place.name]}
            state, config = put(state, place.parent_path, absent), put(config, place.parent_path, absent)
        removal, addition = self._planner.plan(baseline.state, config), self._planner.plan(state, baseline.config)
        if not removal or not addition or removal.replacing or addition.replacing:
            return False
        for place in level:
            field, path = self._observed[dotted(place.path)], (*place.parent_path, place.name)
            field["removing"] = in_place(baseline.state, removal.state, path)
            field["adding"] = in_place(state, addition.state, path)
        return True

    def _note_defaults(self, baseline: Baseline) -> None:
        for path in self._arguments:
            if (default := self._planner.default(baseline, path)) is not None:
                self._observed[dotted(path)]["default"] = default


def _places(parent: Block, parent_path: Path, name: str) -> Iterator[_Place]:
    place = _Place(parent.blocks[name], parent, parent_path, name)
    yield place
    for inner_name in place.block.probed_blocks:
        yield from _places(place.block, place.path, inner_name)


def _filled(block: Block) -> Object | list[Object]:
    """The block written once, with its required arguments and one of every block inside it."""
    return once(block, minimal(block) | {name: _filled(nested) for name, nested in block.probed_blocks.items()})


def _overlap(left: Path, right: Path) -> bool:
    return leads_to(left, right) or leads_to(right, left)
