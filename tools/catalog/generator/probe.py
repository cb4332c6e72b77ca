"""Probes one resource type, block by block."""

from collections.abc import Iterator

from . import sampling
from .arguments import ArgumentProbe
from .objects import Object, Path, dotted, get, inside, minimal, once, put, samples
from .planner import Baseline, Planner
from .plugin import Plugin
from .record import Field, Outcome, Record, in_place
from .schema import Block, type_text
from .sweep import Sweep

# The recursive schemas of WAF, QuickSight and Lex expand past this. The contents of their blocks are left out.
_MAX_ARGUMENTS = 1000
# Likewise for a smaller type that is nested so deeply that each plan takes seconds.
_TOO_DEEP = {"aws_lexv2models_slot"}


def probe(plugin: Plugin, kind: str, newer: Record | None) -> Record:
    """Probes `kind`. Its record from a `newer` release saves most of the plans."""
    return _Probe(plugin, kind, newer["fields"] if newer else {}).run()


class _Probe:
    def __init__(self, plugin: Plugin, kind: str, newer: dict[str, Field]) -> None:
        self._plugin = plugin
        self._newer = newer
        self._kind = kind
        self._schema = plugin.schema(kind)
        self._planner = Planner(plugin, kind, self._schema)
        self._is_truncated = kind in _TOO_DEEP or sum(1 for _ in self._schema.arguments()) > _MAX_ARGUMENTS
        self._fields = dict(self._describe(self._schema, ()))

    def run(self) -> Record:
        sampling.guess(self._plugin.name, self._schema)
        sampling.follow_hints(self._kind, self._schema)
        self._refine(self._schema, minimal(self._schema), ())
        if baseline := self._baseline(self._schema, minimal(self._schema), ()):
            ArgumentProbe(self._planner, self._schema, baseline, ()).run(self._fields, self._newer)
            self._probe_nested(self._schema, baseline.config, baseline, ())
        return Record(kind=self._kind, is_legacy=self._planner.is_legacy, fields=self._fields)

    def _describe(self, block: Block, path: Path) -> Iterator[tuple[str, Field]]:
        for name, attribute in block.attributes.items():
            yield dotted((*path, name)), Field(type=type_text(attribute.type), flags=attribute.flags)
        for name, nested in block.blocks.items():
            flags = nested.flags + ("t" if self._is_truncated else "")
            yield dotted((*path, name)), Field(type=f"{{{nested.nesting}}}", flags=flags)
            if not self._is_truncated:
                yield from self._describe(nested, (*path, name))

    def _refine(self, block: Block, config: Object, path: Path) -> None:
        if not path or not sampling.reuse(block, path, self._newer):
            sampling.refine(self._plugin, self._kind, block, config, path)
        for name, nested in [] if self._is_truncated else _probed_blocks(block, path):
            with_nested = put(config, path, {name: once(nested, minimal(nested))})
            self._refine(nested, with_nested, inside(path, name, nested))

    def _baseline(self, block: Block, config: Object, path: Path) -> Baseline | None:
        return self._planner.baseline(config) or self._planner.repaired_baseline(block, config, path)

    def _probe_nested(self, block: Block, config: Object, outer: Baseline | None, path: Path) -> None:
        """Probes the blocks inside `block`. One that cannot be planned alone may still be with one of its own."""
        for name, nested in _probed_blocks(block, path):
            if not self._is_truncated and Sweep(self._planner, block, path, name).run(
                config, self._fields, self._newer
            ):
                continue
            own, inner_path = (*path, name), inside(path, name, nested)
            if get(config, own):
                inner_config, inner = config, outer or self._baseline(nested, config, inner_path)
                fewer, more = inner, self._with_second(nested, config, own) if inner else None
            else:
                inner_config = put(config, path, {name: once(nested, minimal(nested))})
                inner = self._baseline(nested, inner_config, inner_path)
                fewer, more = outer, inner
            if fewer and more:
                field = self._fields[dotted(own)]
                field["removing"] = self._turn(more, fewer, own)
                # Deep blocks are many, and what can be taken out of one in place can be put in too.
                is_implied = bool(path) and field["removing"] == "update"
                field["adding"] = "update" if is_implied else self._turn(fewer, more, own)
            if self._is_truncated:
                continue
            if inner:
                ArgumentProbe(self._planner, nested, inner, inner_path).run(self._fields, self._newer)
            self._probe_nested(nested, inner.config if inner else inner_config, inner, inner_path)

    def _with_second(self, block: Block, config: Object, path: Path) -> Baseline | None:
        """The baseline with a second, different repetition of a block that is present already."""
        if not block.is_repeatable or not block.probed:
            return None
        first = get(config, path)[0]
        written = [name for name in block.probed if first[name] is not None] or block.probed[:1]
        repetitions = [first, first | samples(block, written, 1)]
        return self._planner.baseline(put(config, path[:-1], {str(path[-1]): repetitions}))

    def _turn(self, old: Baseline, new: Baseline, block_path: Path) -> Outcome:
        plan = self._planner.plan(old.state, new.config)
        if not plan or old.noise or new.noise:
            return "error"
        if plan.replacing:
            return "replace"
        return in_place(old.state, plan.state, block_path)


def _probed_blocks(block: Block, path: Path) -> list[tuple[str, Block]]:
    return [(name, nested) for name, nested in block.probed_blocks.items() if path or name != "timeouts"]
