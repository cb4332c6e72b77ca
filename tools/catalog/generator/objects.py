"""Configurations and states: nested dictionaries with every attribute present. They are never changed in place."""

from collections.abc import Callable, Iterable
from typing import Any

import msgpack

from .schema import Block

Object = dict[str, Any]
Path = tuple[str | int, ...]


def get(value: Any, path: Path) -> Any:
    """The value at `path`: None if nothing is there, and unknown if anything on the way is."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return value if isinstance(value, msgpack.ExtType) else None
    return value


def put(value: Any, path: Path, changes: Object) -> Any:
    """A copy in which the object at `path` has `changes`."""
    if not path:
        return value | changes
    copy = value.copy()
    copy[path[0]] = put(value[path[0]], path[1:], changes)
    return copy


def dotted(path: Path) -> str:
    return ".".join(step for step in path if isinstance(step, str))


def leads_to(prefix: Path, path: Path) -> bool:
    return path[: len(prefix)] == prefix


def inside(path: Path, name: str, block: Block) -> Path:
    """The path to the first repetition of a nested block."""
    return (*path, name) if block.nesting == "single" else (*path, name, 0)


def is_known(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    if isinstance(value, list):
        return all(map(is_known, value))
    return not isinstance(value, msgpack.ExtType)


def empty(block: Block) -> Object:
    """The value of a block in which nothing is written."""
    value: Object = dict.fromkeys(block.attributes)
    for name, nested in block.blocks.items():
        is_null = nested.nesting == "single" or nested.is_attribute
        value[name] = None if is_null else {} if nested.nesting == "map" else []
    return value


def minimal(block: Block) -> Object:
    """The value of a block with only what is required."""
    required = [name for name in block.probed if block.attributes[name].is_needed]
    blocks = {name: once(nested, minimal(nested)) for name, nested in block.blocks.items() if "r" in nested.flags}
    return empty(block) | samples(block, required, 0) | blocks


def samples(block: Block, names: Iterable[str], position: int) -> Object:
    return {name: block.attributes[name].sample(position) for name in names}


def once(block: Block, value: Object) -> Object | list[Object]:
    """The value of a nested block that is written once."""
    return value if block.nesting == "single" else [value]


def proposed(block: Block, config: Object, prior: Object) -> Object:
    """What Terraform proposes: the configuration, with computed values that it leaves unset taken from the state."""
    value = dict(config)
    for name, attribute in block.attributes.items():
        if config[name] is None and "c" in attribute.flags:
            value[name] = prior.get(name)
    for name, nested in block.blocks.items():
        if config[name] is None and "c" in nested.flags:
            value[name] = prior.get(name)
        elif config[name]:
            value[name] = merge_repetitions(nested, config[name], prior.get(name), proposed)
    return value


def merge_repetitions(block: Block, config: Any, other: Any, merge: Callable[[Block, Object, Object], Object]) -> Any:
    """Merges each configured repetition of a block with its counterpart in `other`, if it has one."""

    def counterpart(path: Path) -> Object:
        found = get(other, path)
        return found if isinstance(found, dict) else {}

    if not config:
        return config
    if block.nesting == "single":
        return merge(block, config, counterpart(()))
    return [merge(block, repetition, counterpart((index,))) for index, repetition in enumerate(config)]
