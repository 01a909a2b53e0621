"""The `hte-teach` command."""

import argparse
import os
import sys
from pathlib import Path

from hte_teach.classroom.diagnose import diagnose
from hte_teach.classroom.folder import OPEN_COURSE, fill, locate, open_course, reset
from hte_teach.classroom.notebooks import MATERIAL, WELCOME


def _start(folder: Path, solutions: bool, launch: bool) -> None:
    if folder == MATERIAL.resolve():
        raise ValueError(
            f"{folder} holds the course's own sources. Name another folder to work in."
        )
    states = fill(folder, solutions)
    added, renewed = len(states["new"]), len(states["renewed"])
    print(f"Your course is in {folder}: {added} notebooks added, {renewed} brought up to date.")
    for state, heading in (
        ("older", "You changed these, so they stay as they are, though the course has newer ones"),
        ("unreadable", "These cannot be read as notebooks"),
    ):
        if states[state]:
            print(f"{heading}:", *states[state], sep="\n  ")
            print("To get the current one and keep yours as a backup:")
            print(f'  hte-teach reset "{folder / states[state][0]}"')
    if not solutions and (folder / "solutions").is_dir():
        print("This folder already has solutions, and they were left in place.")
    if launch:
        from jupyterlab.labapp import LabApp

        print("Opening JupyterLab. Leave this window open; press Ctrl+C twice to stop.", flush=True)
        os.environ[OPEN_COURSE] = str(folder)
        LabApp.launch_instance(
            [
                f"--ServerApp.root_dir={folder}",
                f"--LabApp.default_url=/lab/tree/{WELCOME}",
                # Our settings fetch no news, and save a notebook within seconds of each change.
                f"--LabApp.app_settings_dir={Path(__file__).parent / 'lab_settings'}",
                "--LabApp.extension_manager=readonly",
            ]
        )


def _parser() -> argparse.ArgumentParser:
    def path(text: str) -> Path:
        return Path(text).expanduser()

    about = "A course on who benefits from treatment."
    parser = argparse.ArgumentParser("hte-teach", description=about)
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser("start", help="copy the course to your folder and open JupyterLab")
    start.add_argument("folder", nargs="?", type=path, default="~/hte-course", help="%(default)s")
    start.add_argument("--no-launch", action="store_true", help="only copy the notebooks")
    start.add_argument("--no-solutions", action="store_true", help="leave the solutions out")
    restore = commands.add_parser("reset", help="restore a notebook, keeping yours as a backup")
    restore.add_argument("notebook", type=path, help="such as exercises/01_average_effect.ipynb")
    restore.add_argument("--folder", type=path, help="by default, the course that is open")
    commands.add_parser("check", help="test the installation")
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if arguments.command == "check":
        return 0 if diagnose() else 1
    try:
        if arguments.command == "start":
            _start(arguments.folder.resolve(), not arguments.no_solutions, not arguments.no_launch)
        else:
            folder, name = locate(arguments.notebook, arguments.folder or open_course())
            backup = reset(folder, name)
            kept = f" Your copy is now {backup.name}." if backup else ""
            print(f"Restored {folder / name}.{kept}")
            print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")
    except ValueError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        remedy = "Choose a folder that you may write to."
        print(f"Cannot write there ({error}). {remedy}", file=sys.stderr)
        return 1
    return 0
