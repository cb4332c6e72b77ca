"""Reads the TOML files beside the package, whose headings list resource types."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_tables(file_name: str) -> dict[str, dict[str, Any]]:
    """The file's table for each resource type."""
    tables = tomllib.loads((Path(__file__).parent.parent / file_name).read_text())
    return {kind: table for kinds, table in tables.items() for kind in kinds.split()}
