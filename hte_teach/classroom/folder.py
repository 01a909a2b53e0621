"""The learner's own folder of notebooks. Nothing here ever overwrites a learner's work."""

import hashlib
import json
import os
import re
import shutil
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

from hte_teach.classroom.notebooks import MATERIAL, WELCOME, fresh_copy, notebook_names, version

OPEN_COURSE = "HTE_TEACH_FOLDER"  # set by `start`, for the terminals that JupyterLab opens


def _write(path: Path, notebook: dict[str, Any]) -> None:
    """All at once, so that an interruption cannot leave half a notebook."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    draft.replace(path)


def fill(folder: Path, solutions: bool = True) -> dict[str, list[str]]:
    """Add what is missing, and renew what is old and unchanged. Returns the notebooks by state."""
    solutions = solutions or (folder / "solutions").is_dir()
    states = defaultdict(list)
    for name in notebook_names(solutions):
        state = _state(folder, name, solutions)
        if state in ("new", "renewed"):
            _write(folder / name, fresh_copy(name, solutions))
        states[state].append(name)
    diagrams = "lectures/diagrams"
    shutil.copytree(MATERIAL / diagrams, folder / diagrams, dirs_exist_ok=True)
    return states


def _state(folder: Path, name: str, solutions: bool) -> str:
    if not (folder / name).exists():
        return "new"
    try:
        theirs = json.loads((folder / name).read_bytes())
        stamp = theirs["metadata"].get("hte_teach", {}).get("version")
        unchanged = stamp in (version(theirs["cells"]), _first_welcome(theirs["cells"]))
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return "unreadable"
    ours = [version(fresh_copy(name, linked)["cells"]) for linked in (solutions, not solutions)]
    if unchanged:
        return "current" if stamp == ours[0] else "renewed"
    return "current" if stamp in ours else "older"


def _first_welcome(cells: list[dict[str, Any]]) -> str:
    """The checksum that version 0.1 gave its welcome page: always with the solutions' links."""
    text = "".join("".join(cell["source"]) for cell in cells).replace("\n| Lesson |", "| Lesson |")
    text = re.sub(r"\(exercises/([^)]*)\) \|", r"(exercises/\1), [solutions](solutions/\1) |", text)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def open_course() -> Path:
    """The course folder that the terminal is in; else the one in JupyterLab; else the usual one."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / WELCOME).is_file():
            return folder
    return Path(os.environ.get(OPEN_COURSE, "~/hte-course")).expanduser()


def locate(notebook: Path, folder: Path) -> tuple[Path, str]:
    """The learner's folder and the course's name for a notebook, given by path or within `folder`."""
    names, wanted = notebook_names(), Path(f"{str(notebook).removesuffix('.ipynb')}.ipynb")
    for path in (wanted.resolve(), folder / wanted):
        depth = 1 if path.name == WELCOME else 2
        name, root = "/".join(path.parts[-depth:]), path.parents[min(depth, len(path.parents)) - 1]
        ours = root.resolve() == MATERIAL.resolve()
        if name in names and not ours and (path.exists() or (root / WELCOME).exists()):
            return root, name
    alike = [name for name in names if notebook.stem and notebook.stem in name] or names[1:2]
    raise ValueError(
        f"{notebook} is not a course notebook, here or in {folder}. Name one notebook by its path in "
        f"your course folder, such as {' or '.join(alike[:3])}; --folder says where that folder is."
    )


def reset(folder: Path, name: str) -> Path | None:
    """Restore a notebook. Returns the backup of the learner's copy, if there was one."""
    path, backup = folder / name, None
    notebook = fresh_copy(name, solutions=(folder / "solutions").is_dir())
    if path.exists():
        backups = (path.with_name(f"{path.stem}.backup-{number}.ipynb") for number in count(1))
        backup = path.rename(next(backup for backup in backups if not backup.exists()))
    _write(path, notebook)
    return backup
