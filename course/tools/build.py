"""For authors: run the lessons' sources and write everything that is generated from them.

python course/tools/build.py          # every lesson
python course/tools/build.py 01 05    # these lessons
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from subprocess import DEVNULL

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from sheets import make_sheet

from hte_teach.classroom.checks import ANSWERS

ROOT = Path(__file__).parents[2]
QUIET = {"TQDM_DISABLE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
INLINE = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}  # or no figure is stored
TOOLS = {"PYTHONPATH": str(Path(__file__).parent)}
WIDGET = "application/vnd.jupyter.widget-view+json"


def run(notebook: NotebookNode, path: Path, answers: Path | None = None) -> None:
    """Execute a notebook in an empty folder, and store it with only what is the same every time.

    With `answers`, it records what it finds: see recording.py.
    """
    started = time.perf_counter()
    arguments = ["--InlineBackend.figure_formats=retina"]  # sharp enough for slides
    if answers:
        record = f"import recording; recording.start({str(answers)!r})"
        arguments += [f"--IPKernelApp.exec_lines={record}"]
    with tempfile.TemporaryDirectory() as course:
        (folder := Path(course) / path.parent.name).mkdir()  # lesson 15 saves beside this folder
        client = NotebookClient(
            notebook,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=arguments,
            resources={"metadata": {"path": str(folder)}},
        )
        client.execute(env=os.environ | QUIET | INLINE | TOOLS, stderr=DEVNULL)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata.jupytext.pop("text_representation", None)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise RuntimeError(f"{path} shows a warning:\n{cell.source}\n\n{output.text}")
            output.get("data", {}).pop(WIDGET, None)  # without its kernel it would show an error
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    print(f"{path.relative_to(ROOT).as_posix()}: {time.perf_counter() - started:.1f} s")


def build_lecture(source: Path) -> None:
    """Run a lecture, which records its row of the hypothetical patient's table."""
    run(jupytext.read(source), source.with_suffix(".ipynb"), ANSWERS)


def build_solution(source: Path) -> None:
    """Record the solution's answers, then write and run the exercise sheet."""
    with tempfile.TemporaryDirectory() as folder:
        run(jupytext.read(source), source.with_suffix(".ipynb"), Path(folder))
        Path(folder, f"{source.name[:2]}.json").copy_into(ANSWERS)
    path = ROOT / "exercises" / source.name
    text = jupytext.writes(make_sheet(jupytext.read(source)), "py:percent")
    path.write_text(text, encoding="utf-8", newline="\n")
    run(jupytext.read(path), path.with_suffix(".ipynb"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Run lessons, and write what is generated from them."
    )
    parser.add_argument("lessons", nargs="*", default=[""], help="such as 01; by default, all")
    parser.add_argument("--only", choices=["lectures", "solutions"])
    arguments = parser.parse_args()
    for lesson in arguments.lessons:
        if not list(ROOT.glob(f"*s/{lesson}*.py")):
            parser.error(f"no lesson starts with {lesson!r}")
        for folder, build in (("lectures", build_lecture), ("solutions", build_solution)):
            if arguments.only in (None, folder):
                for source in sorted((ROOT / folder).glob(f"{lesson}*.py")):
                    build(source)


if __name__ == "__main__":
    main()
