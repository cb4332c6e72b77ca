#!/usr/bin/env python3
"""Records Terraform's answer to each case of expressions.jsonl, in place.

Expressions on standard input, one a line, are added first. `terraform` must be on PATH.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).with_name("expressions.jsonl")

# One failure would end the run, so each expression stands under `try`. The answer is encoded by
# Terraform and never decoded here, which keeps every digit of a number.
OUTPUT = """output "case{number}" {{
  value = nonsensitive(jsonencode(try({{ value = (
{expression}
  ) }}, {{ error = true }})))
}}
"""


def answers(expressions: list[str]) -> list[str]:
    """A JSON object for each expression, holding its `value` or `error`."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = (OUTPUT.format(number=number, expression=text) for number, text in enumerate(expressions))
        Path(folder, "main.tf").write_text("".join(outputs), encoding="utf-8")
        subprocess.run(["terraform", "apply", "-auto-approve"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        state = json.loads(Path(folder, "terraform.tfstate").read_text(encoding="utf-8"))
    return [state["outputs"][f"case{number}"]["value"] for number in range(len(expressions))]


def main() -> None:
    recorded = [json.loads(line)["expr"] for line in CASES.read_text(encoding="utf-8").split("\n") if line]
    added = [] if sys.stdin.isatty() else [line.strip() for line in sys.stdin if line.strip()]
    expressions = list(dict.fromkeys(recorded + added))
    lines = [
        f'{{"expr":{json.dumps(text, ensure_ascii=False)},{answer.removeprefix("{")}\n'
        for text, answer in zip(expressions, answers(expressions), strict=True)
    ]
    CASES.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
