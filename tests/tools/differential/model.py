"""A configuration as a tree of modules, in which references follow the resource and not its address."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Style = Literal["single", "count", "for_each"]


@dataclass(eq=False)
class Block:
    """A resource or a module call. Each instance is told its key, however the block is repeated."""

    name: str
    style: Style
    keys: list[str]
    parent: Module | None = None
    is_switched: bool = False  # by a variable that only Terraform is given

    def index(self, key: str) -> str:
        return {"single": "", "count": f"[{self.keys.index(key)}]", "for_each": f'["{key}"]'}[self.style]

    def lineage(self) -> list[Module]:
        """The modules around it, from the root down."""
        return [*self.parent.lineage(), self.parent] if self.parent else []

    def address(self) -> str:
        raise NotImplementedError

    def address_in(self, ancestor: Module) -> str:
        """Its address as `ancestor` writes it, through the first instance of each call between them."""
        between = self.lineage()[len(ancestor.lineage()) + 1 :]
        return ".".join([*(call.address() + call.index(call.keys[0]) for call in between), self.address()])


@dataclass
class Reference:
    target: Resource
    attribute: str


@dataclass(eq=False)
class Resource(Block):
    rank: int = 0  # it refers only to lower ranks, so there is no cycle
    label: str = ""
    spelling: int = 0
    is_list: bool = False
    size: int | None = None
    is_sensitive: bool = False
    built_on: Reference | None = None
    reads: Reference | None = None
    watches: Reference | None = None
    ignores: str = ""
    is_protected: bool = False

    def address(self) -> str:
        return f"terraform_data.{self.name}"


@dataclass(eq=False)
class Module(Block):
    folder: str = ""
    has_own_values: bool = False  # whether its key is part of the values inside it
    blocks: list[Block] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)

    def address(self) -> str:
        return f"module.{self.name}"

    def adopt(self, block: Block) -> None:
        block.parent = self
        self.blocks.append(block)

    def walk(self) -> Iterator[Block]:
        for block in self.blocks:
            yield block
            if isinstance(block, Module):
                yield from block.walk()

    def resources(self) -> list[Resource]:
        return [block for block in self.walk() if isinstance(block, Resource)]

    def calls(self) -> list[Module]:
        return [block for block in self.walk() if isinstance(block, Module)]

    def is_plain(self) -> bool:
        """Whether it has one instance and lends nothing to its contents, so that they can come and go unchanged."""
        return all(len(it.keys) == 1 and not it.has_own_values and not it.is_switched for it in [*self.lineage(), self])


def meeting_point(left: list[Module], right: list[Module]) -> Module:
    """The innermost module of two lineages."""
    return [ours for ours, theirs in zip(left, right, strict=False) if ours is theirs][-1]
