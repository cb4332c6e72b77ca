"""A random configuration, and random edits to it."""

import itertools
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from .model import Block, Module, Reference, Resource, Style, meeting_point

T = TypeVar("T")

IGNORED = ["all", "[input]", "[triggers_replace]", "[input, triggers_replace]"]


class Case:
    """One seed's configuration. A pure case only refactors, and writes no `moved` block, so `--fix` can mend it."""

    def __init__(self, seed: int) -> None:
        self.name = f"case_{seed}"
        self.random = Random(seed)
        self.numbers = itertools.count()
        self.is_pure = self.chance(0.35)
        self.root = Module("root", "single", ["root"])
        for _ in range(self.random.randint(0, 3)):
            parent = self.random.choice([self.root, self.root, *self.root.calls()])
            call = self.new_module(*self.shape())
            call.has_own_values = len(call.keys) > 1
            call.is_switched = call.style != "single" and self.chance(0.05)
            parent.adopt(call)
        for _ in range(self.random.randint(2, 6)):
            self.add_resource()

    def edit(self) -> None:
        refactorings = [self.rename, self.rename, self.relocate, self.wrap, self.restyle, self.restyle, self.respell]
        others = [self.retune, self.retune, self.resize, self.rekey, self.delete, self.add_resource, self.rewire]
        edits: list[Callable[[], None]] = refactorings if self.is_pure else refactorings + others
        for _ in range(self.random.randint(1, 4)):
            self.random.choice(edits)()

    def rename(self) -> None:
        if (block := self.pick(list(self.root.walk()))) and block.parent:
            old = block.address()
            block.name = f"renamed{next(self.numbers)}"
            self.moved(block.parent, old, block.address())

    def relocate(self) -> None:
        homes = [module for module in [self.root, *self.root.calls()] if module.is_plain()]
        resource = self.pick([it for it in self.root.resources() if it.parent in homes])
        if resource and (home := self.pick([it for it in homes if it is not resource.parent])):
            self.rehouse(resource, home)

    def wrap(self) -> None:
        home = self.random.choice([self.root, *self.root.calls()])
        blocks = [block for block in home.blocks if self.chance(0.6)]
        wrapper = self.new_module("single", ["a"])
        home.adopt(wrapper)
        for block in blocks:
            self.rehouse(block, wrapper)

    def restyle(self) -> None:
        block = self.pick([it for it in self.root.walk() if it.keys and not (self.is_pure and it.is_switched)])
        if not block or not block.parent:
            return
        old = [block.address() + block.index(key) for key in block.keys]
        styles: list[Style] = ["count", "for_each", "single"] if len(block.keys) == 1 else ["count", "for_each"]
        block.style = self.random.choice([style for style in styles if style != block.style])
        for address, key in zip(old, block.keys, strict=True):
            self.moved(block.parent, address, block.address() + block.index(key))

    def respell(self) -> None:
        for resource in self.root.resources():
            resource.spelling = self.random.randrange(3)
        for call in self.root.calls():
            call.folder += "_moved" * self.chance(0.3)

    def retune(self) -> None:
        if resource := self.pick(self.root.resources()):
            if self.chance(0.8):
                resource.label += "x"
            else:
                resource.is_list = not resource.is_list

    def resize(self) -> None:
        if resource := self.pick(self.root.resources()):
            if self.chance(0.15) and resource.parent is self.root and not self.is_read(resource):
                resource.is_sensitive = not resource.is_sensitive
            else:
                resource.size = None if self.chance(0.15) else 100 + next(self.numbers)

    def rekey(self) -> None:
        if block := self.pick([it for it in self.root.walk() if it.style != "single"]):
            keys = block.keys
            block.keys = self.random.choice([keys[1:], keys[:-1], keys[::-1], [*keys, f"k{next(self.numbers)}"], []])

    def delete(self) -> None:
        if (block := self.pick(list(self.root.walk()))) and block.parent:
            if self.chance(0.95):
                block.parent.blocks.remove(block)
            if self.chance(0.4):
                lifecycle = self.random.choice(
                    ["", *(f"  lifecycle {{ destroy = {it} }}\n" for it in ("false", "true"))]
                )
                block.parent.statements.append(f"removed {{\n  from = {block.address()}\n{lifecycle}}}\n")

    def rewire(self) -> None:
        if resource := self.pick(self.root.resources()):
            self.wire(resource)

    def add_resource(self) -> None:
        rank = next(self.numbers)
        resource = Resource(f"r{rank}", *self.shape(), rank=rank, label=f"thing{rank}")
        resource.is_switched = resource.style != "single" and self.chance(0.08)
        resource.size = self.random.choice([None, 1, 2])
        resource.is_protected = self.chance(0.04)
        self.random.choice([self.root, *self.root.calls()]).adopt(resource)
        self.wire(resource)

    def wire(self, resource: Resource) -> None:
        earlier = [it for it in self.root.resources() if it.rank < resource.rank and not it.is_sensitive]
        siblings = [it for it in earlier if it.parent is resource.parent]
        resource.built_on = self.reference(earlier, 0.5, ["id", "id", "output", "input", "triggers_replace"])
        resource.reads = self.reference(earlier, 0.4, ["id", "output", "input"])
        resource.watches = self.reference(siblings, 0.3, ["", "", "id", "output", "input"])
        resource.ignores = self.random.choice(IGNORED) if self.chance(0.15) else ""

    def rehouse(self, block: Block, home: Module) -> None:
        assert block.parent
        ancestor = meeting_point(block.lineage(), [*home.lineage(), home])
        old = block.address_in(ancestor)
        block.parent.blocks.remove(block)
        home.adopt(block)
        self.moved(ancestor, old, block.address_in(ancestor))

    def moved(self, module: Module, old: str, new: str) -> None:
        """Writes the block as an author might: right, not at all, to a misspelt address, or the wrong way round."""
        if self.is_pure or self.chance(0.3):
            return
        if self.chance(0.05):
            new = new.replace(".", ".typo_", 1) if new.startswith("module") else f"module.typo.{new}"
        elif self.chance(0.03):
            old, new = new, old
        position = self.random.randint(0, len(module.statements))
        module.statements.insert(position, f"moved {{\n  from = {old}\n  to   = {new}\n}}\n")

    def new_module(self, style: Style, keys: list[str]) -> Module:
        name = f"m{next(self.numbers)}"
        return Module(name, style, keys, folder=name)

    def shape(self) -> tuple[Style, list[str]]:
        style: Style = self.random.choice(("single", "single", "count", "for_each"))
        return style, ["a", "b", "c"][: 1 if style == "single" else self.random.choice([1, 2, 2, 3])]

    def reference(self, targets: list[Resource], likelihood: float, attributes: list[str]) -> Reference | None:
        target = self.pick(targets)
        return Reference(target, self.random.choice(attributes)) if target and self.chance(likelihood) else None

    def is_read(self, resource: Resource) -> bool:
        return any(
            it and it.target is resource for other in self.root.resources() for it in (other.built_on, other.reads)
        )

    def pick(self, choices: Sequence[T]) -> T | None:
        return self.random.choice(choices) if choices else None

    def chance(self, likelihood: float) -> bool:
        return self.random.random() < likelihood
