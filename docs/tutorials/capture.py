"""Run the tutorials' commands on the public data, and renew their output and pictures.

    python docs/tutorials/capture.py [PAGE ...]

It needs playwright, and chromium on the PATH. In a page, each `console` block holds one command
after "$ ", and then its output. A block that follows "as `NAME`:" is saved under that name first.
"""

import argparse
import io
import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

TUTORIALS = Path(__file__).parent
IMAGES = TUTORIALS.parent / "images"
SAVED_FILE = re.compile(r"as `([\w./]+)`:\n\n```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^```console\n\$ ((?:[^\n]*\\\n)*[^\n]*)\n.*?^```", re.DOTALL | re.MULTILINE)
COLUMNS = 100
PROGRESS_BAR = "━"
# For each tutorial: a picture's name, the page that it shows, and what to search for on it.
PICTURES = {
    "peers-and-values": [
        ("visa.png", "groups/map.html", "Visa"),
        ("value.png", "ko/report.html", None),
    ],
    "replicate": [("study.png", "small/report.html", None)],
    "extend": [("scoreboard.png", "board/report.html", None)],
}


def run(command, folder):
    """What the command prints."""
    packages = str(folder / "packages")
    if command.startswith("pip install"):
        # Into the scratch folder, so that the environment stays as it was.
        command += " --no-deps --target packages"
    environment = os.environ | {
        "COLUMNS": str(COLUMNS),
        "PYTHONPATH": os.pathsep.join([packages, os.environ.get("PYTHONPATH", packages)]),
    }
    print(f"$ {command}", flush=True)
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != 0:
        raise SystemExit(done.stdout)
    if command.startswith("pip "):
        return ""  # what pip says depends on its version and settings
    return tidy(done.stdout)


def tidy(output):
    """Drop progress and padding, and wrap sentences. Tables are indented, and stay whole."""
    lines = []
    for line in output.splitlines():
        if PROGRESS_BAR in line or line.startswith("Compiling"):
            continue
        if line.startswith(" "):
            lines.append(line.rstrip())
        else:
            lines.append(textwrap.fill(line, COLUMNS, break_on_hyphens=False))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def photograph(pictures, folder):
    """Save the first screen of each page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, file, search in pictures:
            page = browser.new_page(viewport={"width": 1100, "height": 900})
            page.goto((folder / file).as_uri())
            if search:
                page.fill("#search", search)
                page.press("#search", "Enter")
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            # 256 colours keep the file small.
            picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
            picture.save(IMAGES / name, optimize=True)


def capture(name, folder):
    page = TUTORIALS / f"{name}.md"
    text = page.read_text(encoding="utf-8")
    for file, contents in SAVED_FILE.findall(text):
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_text(contents, encoding="utf-8")

    def renewed(block):
        session = f"$ {block[1]}\n{run(block[1], folder)}"
        return f"```console\n{session.rstrip()}\n```"

    page.write_text(COMMAND.sub(renewed, text), encoding="utf-8")
    photograph(PICTURES[name], folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=list(PICTURES), help=", ".join(PICTURES))
    for name in parser.parse_args().pages:
        with tempfile.TemporaryDirectory() as folder:
            capture(name, Path(folder))


if __name__ == "__main__":
    main()
