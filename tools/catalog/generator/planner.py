"""Plans for one resource type, and the made-up states that they start from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from .objects import Object, Path, get, inside, is_known, merge_repetitions, minimal, once, proposed, put, samples
from .plugin import Plan, Plugin
from .schema import Attribute, Block
from .settings import made_up_id

# Each panic costs a restart, so a type is given up after this many.
_MAX_CRASHES = 24
_MAX_REPAIRS = 150
_MAX_VALUES = 8
_SETTLING_ROUNDS = 3


@dataclass
class Baseline:
    """A configuration and a state as it might be after applying it."""

    config: Object
    state: Object
    # The plan that creates it, or an empty object if that was refused.
    created: Object
    # Paths that force replacement even when nothing changes. Ideally none.
    noise: list[Path]


class Planner:
    def __init__(self, plugin: Plugin, kind: str, schema: Block) -> None:
        self.is_legacy: bool | None = None
        self._plugin = plugin
        self._kind = kind
        self._schema = schema
        self._earlier_crashes = plugin.crashes
        self._last_creation: tuple[Object, Object | None] = ({}, None)

    @property
    def crashes(self) -> int:
        return self._plugin.crashes - self._earlier_crashes

    def plan(self, prior: Object | None, config: Object) -> Plan | None:
        if self.crashes > _MAX_CRASHES:
            return None
        plan = self._plugin.plan(self._kind, prior, proposed(self._schema, config, prior or {}), config)
        if plan:
            self.is_legacy = plan.is_legacy
            # Terraform ignores a path whose value did not change. The SDK adds `id` to every replacement.
            changed = [path for path in plan.replacing if get(prior, path) != get(plan.state, path)]
            plan.replacing = [path for path in changed if path != ("id",)]
        return plan

    def create(self, config: Object) -> Object | None:
        if self._last_creation[0] != config:
            plan = self.plan(None, config)
            self._last_creation = config, plan.state if plan else None
        return self._last_creation[1]

    def baseline(self, config: Object) -> Baseline | None:
        """A state against which `config` plans, if possible without replacing."""
        created = self.create(config) or {}
        noisy = None
        # A null computed argument shows as a change on framework types; an invented one trips some SDK types' checks.
        for invents in (False, True) if self.is_legacy else (True, False):
            planned = created
            for _ in range(_SETTLING_ROUNDS):
                state = _applied(self._schema, config, planned, invents=invents)
                if "id" in self._schema.attributes and not state["id"]:
                    state["id"] = made_up_id(self._plugin.name)
                plan = self.plan(state, config)
                if not plan:
                    break
                if not plan.replacing:
                    return Baseline(config, state, created, [])
                planned, noisy = plan.state, Baseline(config, state, created, plan.replacing)
        return noisy

    def repaired_baseline(self, block: Block, config: Object, path: Path) -> Baseline | None:
        """For a configuration that is refused: the baseline of the first edit to the block at `path` that is not."""
        for edit in islice(_edits(block), _MAX_REPAIRS):
            edited = put(config, path, edit)
            if self.create(edited) is not None and (baseline := self.baseline(edited)):
                return baseline
            if self.crashes > _MAX_CRASHES // 4:
                break
        return None

    def default(self, baseline: Baseline, path: Path) -> object:
        """The value that creation planned for an argument that is not set, if any."""
        value = get(baseline.created, path)
        is_default = get(baseline.config, path) is None and is_known(value) and value not in ("", [], {})
        return value if is_default else None

    def is_in_set(self, path: Path) -> bool:
        """Whether the block at `path`, or one around it, is a set."""
        return any(block.nesting == "set" for _, block in self._blocks_to(path))

    def variations(self, baseline: Baseline, path: Path) -> Iterator[Baseline]:
        """The baseline with one enumeration or bool set otherwise, in the block at `path` or in one around it."""
        for place, block in reversed(self._blocks_to(path)):
            for name in block.probed:
                for position in _choices(block.attributes[name]):
                    edit = samples(block, [name], position)
                    yield replace(
                        baseline, config=put(baseline.config, place, edit), state=put(baseline.state, place, edit)
                    )

    def _blocks_to(self, path: Path) -> list[tuple[Path, Block]]:
        blocks: list[tuple[Path, Block]] = [((), self._schema)]
        for name in (step for step in path if isinstance(step, str)):
            place, outer = blocks[-1]
            blocks.append((inside(place, name, outer.blocks[name]), outer.blocks[name]))
        return blocks


def _applied(block: Block, config: Object, planned: Object, *, invents: bool) -> Object:
    """The state after applying a plan, with stand-ins for its unknown values."""
    state = {}
    for name, attribute in block.attributes.items():
        value = planned.get(name) if config[name] is None else config[name]
        state[name] = value if is_known(value) else _stand_in(attribute, invents)
    for name, nested in block.blocks.items():
        state[name] = merge_repetitions(nested, config[name], planned.get(name), partial(_applied, invents=invents))
        if state[name] is None and "c" in nested.flags and nested.nesting != "single":
            state[name] = []
    return state


def _stand_in(attribute: Attribute, invents: bool) -> object:
    if attribute.type[0] == "map":
        return {}
    if attribute.type[0] in ("list", "set"):
        return []
    return attribute.sample(0) if invents and attribute.samples else None


def _choices(attribute: Attribute) -> range:
    """The positions of the samples that may turn other arguments on."""
    if attribute.type == "bool":
        return range(1, 2)
    return range(min(_MAX_VALUES, len(attribute.samples)) if attribute.is_enumerated else 0)


def _edits(block: Block) -> Iterator[Object]:
    for name in block.probed:
        for position in range(min(3, len(block.attributes[name].samples))):
            yield samples(block, [name], position)
    for name, nested in block.probed_blocks.items():
        yield {name: once(nested, minimal(nested))}
    for name, nested in block.probed_blocks.items():
        yield {name: once(nested, minimal(nested) | samples(nested, nested.probed, 0))}
    yield samples(block, block.probed, 0)
