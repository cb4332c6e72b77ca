"""Compares `infralint diff`, `diff --state` and `--fix` with real plans of random refactorings."""

import argparse
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .batch import Batch
from .generate import Case
from .plans import DESTROYING, faults

BATCH_SIZE = 20


def main() -> int:
    parser = argparse.ArgumentParser(prog="plans-agree", description=__doc__)
    parser.add_argument("--cases", type=int, default=20, help="how many to run")
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed; the others count on from it")
    parser.add_argument("--tool", choices=["terraform", "tofu"], default="terraform")
    parser.add_argument("--keep", type=Path, help="build the cases in this new folder and leave them")
    args = parser.parse_args()

    totals: Counter[str] = Counter()
    seeds = range(args.seed, args.seed + args.cases)
    with tempfile.TemporaryDirectory() as temporary:
        for start in range(0, len(seeds), BATCH_SIZE):
            cases = [Case(seed) for seed in seeds[start : start + BATCH_SIZE]]
            folder = (args.keep or Path(temporary)).resolve() / cases[0].name.replace("case", "batch")
            for fault in judge(cases, Batch(cases, folder, args.tool), totals):
                totals["faults"] += 1
                print(fault, flush=True)
    for name, number in {"faults": 0, **totals}.items():
        print(f"{number:6} {name}")
    return int(totals["faults"] > 0)


def judge(cases: list[Case], batch: Batch, totals: Counter[str]) -> Iterator[str]:
    real, predicted = batch.real(), batch.predicted()
    for name, plan in real.items():
        from_state = batch.predicted_from_state(name)
        totals["cases"] += 1
        totals["cases refused"] += bool(plan.refusals)
        totals["real deletes and replacements"] += sum(change.action in DESTROYING for change in plan.changes)
        totals["cases predicted exactly"] += predicted[name].is_exactly(plan)
        totals["cases predicted exactly from the state"] += from_state.is_exactly(plan)
        yield from (f"{name}: {fault}" for fault in faults(predicted[name], plan))
        yield from (f"{name}, from the state: {fault}" for fault in faults(from_state, plan))

    batch.fix()
    fixed = batch.real()
    for case in cases:
        before, after = real[case.name], fixed[case.name]
        left = sorted(change for change in after.changes if change.action != "move")
        if after.refusals and not before.refusals and "Instance cannot be destroyed" not in after.refusals:
            yield f"{case.name}: the fix is refused: {after.refusals[0]}"
        elif case.is_pure and any(change.action != "move" for change in before.changes):
            totals["refactorings that need a fix"] += 1
            totals["of those, with a zero-change plan after it"] += not left
            yield from (f"{case.name}: the fix leaves {change}" for change in left[:1])


sys.exit(main())
