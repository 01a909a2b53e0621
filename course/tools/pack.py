"""Hatch's build hook: put the lessons into the wheel, without the outputs that no learner gets."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MATERIAL = "hte_teach/classroom/material"
PAGES = ("welcome", "glossary", "which_method", "your_data", "corrections")


class Pack(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # it reads the checkout
            return
        root, self.scratch = Path(self.root), TemporaryDirectory()
        packed = build_data["force_include"]
        for name in ["lectures/diagrams", *(f"course/{page}.md" for page in PAGES)]:
            packed[str(root / name)] = f"{MATERIAL}/{name}"
        for kind in ("lectures", "exercises", "solutions"):
            for path in (root / kind).glob("*.ipynb"):
                notebook = json.loads(path.read_bytes())
                for cell in notebook["cells"]:
                    cell.get("outputs", []).clear()
                bare = Path(self.scratch.name, f"{kind}-{path.name}")
                bare.write_text(json.dumps(notebook), encoding="utf-8")
                packed[str(bare)] = f"{MATERIAL}/{kind}/{path.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self.scratch.cleanup()
