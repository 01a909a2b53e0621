"""The course's notebooks as a learner gets them: not yet run, linked together, and stamped."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

PACKED = Path(__file__).parent / "material"
MATERIAL = PACKED if PACKED.is_dir() else Path(__file__).parents[2]  # a wheel, or a checkout
KINDS = {"lectures": "lecture", "exercises": "exercises", "solutions": "solutions"}
PAGES = ("glossary", "which_method", "your_data", "corrections")  # of the manual
WELCOME = "welcome.ipynb"
FORMAT = 1


@cache
def lessons() -> dict[str, str]:
    """Each lesson's file name and title."""
    paths = sorted((MATERIAL / "lectures").glob("*.ipynb"))
    headings = {path.name: json.loads(path.read_bytes())["cells"][0]["source"][0] for path in paths}
    return {name: heading.strip("# \n") for name, heading in headings.items()}


def notebook_names(solutions: bool = True) -> list[str]:
    """The course's notebooks, as paths within a learner's folder."""
    names = [f"{kind}/{name}" for kind in _kinds(solutions) for name in lessons()]
    return [WELCOME, *names, *(f"course/{page}.ipynb" for page in PAGES)]


def version(cells: list[dict[str, Any]]) -> str:
    """A checksum of what the cells say. Shift+Enter adds an empty one, which does not count."""
    lines = ["".join(cell["source"]).splitlines(keepends=True) for cell in cells]
    return hashlib.sha256(json.dumps([x for x in lines if x]).encode()).hexdigest()[:12]


def fresh_copy(name: str, solutions: bool = True) -> dict[str, Any]:
    folder, _, file = name.rpartition("/")
    if folder in KINDS:
        cells = json.loads((MATERIAL / name).read_bytes())["cells"]
    else:
        page = (MATERIAL / "course" / file).with_suffix(".md").read_text(encoding="utf-8")
        cells = [_text("page", page if folder else f"{page}\n{_lesson_table(solutions)}")]
    for cell in cells:
        tags = cell["metadata"].get("tags", [])
        cell["metadata"] = {"tags": tags} if tags else {}
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
            cell["metadata"] |= {"jupyter": {"source_hidden": True}} if "hide-input" in tags else {}
        elif cell["cell_type"] == "markdown":
            cell["source"] = _with_local_links("".join(cell["source"]), folder)
    for question, box in zip(cells, cells[1:], strict=False):
        if box["cell_type"] == "raw":  # so that no key, pressed outside the box, can remove either
            question["metadata"] |= {"deletable": False, "editable": False}
            box["metadata"]["deletable"] = False
    if folder:
        links = _links(folder, file, solutions)
        cells = [_text("links-above", links), *cells, _text("links-below", links)]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "hte_teach": {"format": FORMAT, "version": version(cells)},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def with_lesson_links(text: str, lectures: str) -> str:
    """Make "lesson 04" a link, unless it stands in a heading, a link, code or a folded title."""
    files = {name[:2]: name for name in lessons()}

    def link(found: re.Match) -> str:
        return f"[{found[0]}]({lectures}/{files[found[1]]})" if found[1] in files else found[0]

    skipped = r"(?m:^#.*)|```(?s:.*?)```|`[^`]*`|\[[^\]]*\]|<summary>.*"
    return re.sub(rf"{skipped}|\b[Ll]esson\s(\d\d)\b", link, text)


def _kinds(solutions: bool) -> list[str]:
    return list(KINDS)[: 3 if solutions else 2]


def _text(name: str, source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source}


def _with_local_links(text: str, folder: str) -> str:
    """The manual's pages are notebooks here, and a link to one that is absent becomes plain words."""
    up = "../" if folder else ""

    def local(link: re.Match) -> str:
        return f"[{link[1]}]({up}course/{link[2]}.ipynb)" if link[2] in PAGES else link[1]

    text = re.sub(r"\[([^\]]*)\]\((?:\.\./course/)?(\w+)\.md[^)]*\)", local, text)
    return with_lesson_links(text, f"{up}lectures")


def _lesson_table(solutions: bool) -> str:
    rows = ["| Lesson | Open |", "|:--|:--|"]
    for name, title in lessons().items():
        links = ", ".join(f"[{KINDS[kind]}]({kind}/{name})" for kind in _kinds(solutions))
        rows.append(f"| {title} | {links} |")
    return "\n".join(rows)


def _links(folder: str, file: str, solutions: bool) -> str:
    links, names = {"Welcome": WELCOME}, list(lessons())
    if folder in KINDS:
        place = names.index(file)
        if place > 0:
            links["Previous lesson"] = f"lectures/{names[place - 1]}"
        links |= {KINDS[k].capitalize(): f"{k}/{file}" for k in _kinds(solutions) if k != folder}
        if place + 1 < len(names):
            links["Next lesson"] = f"lectures/{names[place + 1]}"
    links |= {"Glossary": "course/glossary.ipynb", "Which method?": "course/which_method.ipynb"}
    return " · ".join(f"[{words}](../{target})" for words, target in links.items())
