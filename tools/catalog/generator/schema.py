"""A resource type's schema, in which arguments that hold objects count as blocks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

# A type as the protocol writes it: "string", ["list", "string"] or ["object", {…}].
Type = Any
Primitive = str | int | bool

_NESTINGS = {2: "list", 3: "set", 4: "map"}


@dataclass
class Attribute:
    type: Type
    # r required, o optional, c computed, s sensitive, w write-only
    flags: str
    # Distinct values to try. Empty if the attribute cannot be probed.
    samples: list[Primitive] = field(default_factory=list)
    # The samples are the provider's own list of allowed values.
    is_enumerated: bool = False
    # The samples are from `hints.toml`, and the attribute is always set.
    is_hinted: bool = False

    @property
    def leaf(self) -> str | None:
        """The primitive type at the bottom of any collections."""
        inner = self.type
        while isinstance(inner, list) and inner[0] in ("list", "set", "map"):
            inner = inner[1]
        return inner if inner in ("string", "number", "bool") else None

    @property
    def is_needed(self) -> bool:
        return "r" in self.flags or self.is_hinted

    def sample(self, position: int) -> object:
        """One of the samples, as a value of this attribute's type."""
        return _wrap(self.type, self.samples[position])


@dataclass
class Block:
    attributes: dict[str, Attribute] = field(default_factory=dict)
    blocks: dict[str, "Block"] = field(default_factory=dict)
    nesting: str = "single"
    flags: str = "o"
    is_repeatable: bool = False
    # It is an attribute in the protocol, so it is null rather than empty when absent.
    is_attribute: bool = False

    @property
    def probed(self) -> list[str]:
        """The names of the arguments that have samples."""
        return [name for name, attribute in self.attributes.items() if attribute.samples]

    @property
    def probed_blocks(self) -> dict[str, "Block"]:
        return {name: block for name, block in self.blocks.items() if block.nesting != "map"}

    def arguments(self) -> Iterator[tuple[str, Attribute]]:
        """Every argument that reaches the state, at any depth, with its own name."""
        for name, attribute in self.attributes.items():
            if attribute.flags[0] in "ro" and "w" not in attribute.flags:
                yield name, attribute
        for block in self.blocks.values():
            yield from block.arguments()


def read_resource(message: Any) -> Block:
    """Reads a resource's schema. The SDK calls `id` and `tags_all` optional, though nobody sets them."""
    block = read_block(message)
    for name in ("id", "tags_all"):
        if name in block.attributes and block.attributes[name].flags == "oc":
            block.attributes[name].flags = "c"
    return block


def read_block(message: Any) -> Block:
    block = Block()
    for item in message.attributes:
        marks = (item.required, item.optional, item.computed, item.sensitive, item.write_only)
        flags = "".join(flag for flag, is_on in zip("rocsw", marks, strict=True) if is_on)
        _add(block, item.name, json.loads(item.type), flags)
    for item in message.blocks:
        nested = block.blocks[item.name] = read_block(item.block)
        nested.nesting = _NESTINGS.get(item.nesting, "single")
        nested.flags = "r" if item.min_items else "o"
        nested.is_repeatable = nested.nesting != "single" and item.max_items != 1
    return block


def type_text(type: Type) -> str:
    """A type as the catalogue writes it, such as `map list string`."""
    if isinstance(type, str):
        return type
    return f"{type[0]} {type_text(type[1])}" if type[0] in ("list", "set", "map") else "object"


def _add(block: Block, name: str, type: Type, flags: str) -> None:
    nesting, element = type if type[0] in ("list", "set") else ("single", type)
    if element[0] != "object" or flags[0] == "c":
        block.attributes[name] = Attribute(type, flags)
        return
    nested = Block(nesting=nesting, flags=flags, is_repeatable=nesting != "single", is_attribute=True)
    for inner_name, inner_type in element[1].items():
        _add(nested, inner_name, inner_type, "o")
    block.blocks[name] = nested


def _wrap(type: Type, value: Primitive) -> object:
    if isinstance(type, str):
        return value
    inner = _wrap(type[1], value)
    return {"key": inner} if type[0] == "map" else [inner]
