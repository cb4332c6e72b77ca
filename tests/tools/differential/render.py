"""Writing a configuration as files, with the variables and outputs that its references need."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

from .model import Block, Module, Reference, Resource, meeting_point

ROOT_HEAD = """terraform {
  backend "local" {}
}
variable "on" { type = bool }
variable "scope" { default = "" }
"""
MODULE_HEAD = """variable "on" { type = bool }
variable "scope" { type = string }
"""


def write(root: Module, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    wiring = Wiring(root)
    texts = {resource: resource_text(resource, wiring) for resource in root.resources()}
    for module in [root, *root.calls()]:
        parts = [ROOT_HEAD if module is root else MODULE_HEAD]
        for block in module.blocks:
            parts.append(texts[block] if isinstance(block, Resource) else call_text(block, wiring))
        parts += [f'variable "{name}" {{}}\n' for name in wiring.inputs[module]]
        parts += [f'output "{name}" {{\n  value = {value}\n}}\n' for name, value in wiring.outputs[module].items()]
        path = folder / ("" if module is root else f"modules/{module.folder}") / "main.tf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(parts + module.statements))


class Wiring:
    def __init__(self, root: Module) -> None:
        self.declared = set(root.resources())
        self.inputs: dict[Block, dict[str, str]] = defaultdict(dict)
        self.outputs: dict[Block, dict[str, str]] = defaultdict(dict)

    def read(self, reader: Resource, reference: Reference) -> str:
        """The expression for an attribute of the target's first instance."""
        target = reference.target
        if target not in self.declared or not all(block.keys for block in [*target.lineage(), target]):
            return '"gone"'
        name = f"{target.label[:3]}_{target.rank}_{reference.attribute}"
        value = f"{target.address()}{target.index(target.keys[0])}.{reference.attribute}"
        depth = len(meeting_point(reader.lineage(), target.lineage()).lineage()) + 1
        for module in reversed(target.lineage()[depth:]):
            self.outputs[module][name] = value
            value = f"{module.address()}{module.index(module.keys[0])}.{name}"
        for module in reader.lineage()[depth:]:
            self.inputs[module][name] = value
            value = f"var.{name}"
        return value


def repetition(block: Block) -> tuple[list[str], str]:
    """The `count` or `for_each` argument, if there is one, and the expression for an instance's key."""
    keys = json.dumps(block.keys)
    if block.style == "count":
        count = f"var.on ? {len(block.keys)} : 0" if block.is_switched else len(block.keys)
        return [f"count = {count}"], f"{keys}[count.index]" if len(block.keys) > 1 else f'"{"".join(block.keys)}"'
    if block.style == "for_each":
        return [
            f"for_each = toset(var.on ? {keys} : [])" if block.is_switched else f"for_each = toset({keys})"
        ], "each.key"
    return [], f'"{block.keys[0]}"'


def call_text(call: Block, wiring: Wiring) -> str:
    assert isinstance(call, Module)
    lines, key = repetition(call)
    source = f"./modules/{call.folder}" if len(call.lineage()) == 1 else f"../{call.folder}"
    scope = f'"${{var.scope}}/${{{key}}}"' if call.has_own_values else "var.scope"
    lines += [f'source = "{source}"', "on = var.on", f"scope = {scope}"]
    return block_text(f'module "{call.name}"', lines + [f"{name} = {it}" for name, it in wiring.inputs[call].items()])


def resource_text(resource: Resource, wiring: Wiring) -> str:
    lines, key = repetition(resource)
    name = [
        f'"{resource.label}-${{{key}}}${{var.scope}}"',
        f'format("%s-%s%s", "{resource.label}", {key}, var.scope)',
        f'join("", [lower("{resource.label.upper()}"), "-", {key}, var.scope])',
    ][resource.spelling]
    triggers = f"[{name}, {wiring.read(resource, resource.built_on)}]" if resource.built_on else f"[{name}]"
    lines.append(
        f"triggers_replace = {f'tolist({triggers})' if resource.is_list and not resource.built_on else triggers}"
    )
    if resource.size is not None:
        size = f"sensitive({resource.size})" if resource.is_sensitive else resource.size
        peer = f", peer = {wiring.read(resource, resource.reads)}" if resource.reads else ""
        lines.append(f"input = {{ size = {size}{peer} }}")
    return block_text(f'resource "terraform_data" "{resource.name}"', lines + lifecycle(resource, wiring))


def lifecycle(resource: Resource, wiring: Wiring) -> list[str]:
    lines = ["prevent_destroy = true"] if resource.is_protected else []
    if resource.ignores:
        lines.append(f"ignore_changes = {resource.ignores}")
    watched = resource.watches
    if (
        watched
        and watched.target in wiring.declared
        and watched.target.parent is resource.parent
        and watched.target.keys
    ):
        attribute = f"{watched.target.index(watched.target.keys[0])}.{watched.attribute}" if watched.attribute else ""
        lines.append(f"replace_triggered_by = [{watched.target.address()}{attribute}]")
    return ["lifecycle {", *(f"  {line}" for line in lines), "}"] if lines else []


def block_text(header: str, lines: list[str]) -> str:
    return "\n".join([f"{header} {{", *(f"  {line}" for line in lines), "}\n"])
