"""Generates the catalogue by asking provider binaries to plan made-up changes. See docs/catalog.md."""
