"""One offline page for any result: the answer, then pictures and tables, then how it was run."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from peermap.core.errors import InputError
from peermap.engine.workers import THIS_PROCESS, Workers
from peermap.report import parts
from peermap.report.facts import plugin_lines, setting_lines
from peermap.report.parts import Picture, Sections
from peermap.runs.html import as_html
from peermap.runs.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The first findings stand above the main picture, up to this many letters; the others below it.
OPENING_LENGTH = 480


@dataclass(frozen=True, eq=False)
class Page:
    """What a command says of its result. The findings and the notes are the result's own.

    Attributes
    ----------
    facts
        What was run, for the header.
    sections
        The first picture in them is the main one.
    attachments
        From the name of another file in the folder to the function that writes it.
    unused
        Settings, and kinds of plugin, that the manifest records but that played no part.
    """

    result: Result
    title: str
    facts: Mapping[str, str]
    sections: Sections
    attachments: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)
    unused: Sequence[str] = ()

    @property
    def pictures(self) -> dict[str, Picture]:
        every_part = [part for section in self.sections.values() for part in section]
        return {part.name: part for part in every_part if isinstance(part, Picture)}

    def plot(self, name: str | None = None) -> "Figure":
        """Draw one picture; by default the main one."""
        from peermap.report.canvas import draw_figure  # matplotlib is slow to load

        pictures = self.pictures
        if name is None:
            name = next(iter(pictures))
        if name not in pictures:
            raise InputError(f"There is no figure {name!r}. Choose from: {', '.join(pictures)}.")
        return draw_figure(pictures[name], self._stamp)

    @contextmanager
    def writing(self, folder: Path, workers: Workers = THIS_PROCESS) -> Iterator[None]:
        """Write the pictures, the attachments and ``report.html``, by the end of the block."""
        tasks = [(picture, self._stamp, folder) for picture in self.pictures.values()]
        drawn = workers.map(_save_picture, tasks, len(tasks), "Writing the report")
        yield
        for name, write in self.attachments.items():
            write(folder / name)
        list(drawn)
        images = {name: (folder / f"{name}.png").read_bytes() for name in self.pictures}
        (folder / "report.html").write_text(self.html(images), encoding="utf-8")

    def html(self, images: Mapping[str, bytes]) -> str:
        """The page, with these PNG files inside it. It has no script and loads nothing."""
        from peermap.report.templating import render_page  # a run with no folder needs no jinja2

        manifest = self.result.manifest
        findings = self.result.headlines()
        lengths = accumulate(map(len, findings))
        n_opening = max(1, sum(length <= OPENING_LENGTH for length in lengths))
        pdfs = [f"{name}.pdf" for name, picture in self.pictures.items() if picture.has_pdf]
        return render_page(
            "report.html",
            page=self,
            manifest=manifest,
            opening=findings[:n_opening],
            more_findings=findings[n_opening:],
            warns=any("Warning:" in note for note in self.result.notes),
            sections={title: section for title, section in self.sections.items() if section},
            main_picture=next(iter(self.pictures.values()), None),
            images={name: b64encode(png).decode() for name, png in images.items()},
            files=[*self.attachments, *sorted(pdfs)],
            settings=setting_lines(manifest, self.unused) | plugin_lines(manifest, self.unused),
            parts=parts,
            is_a=isinstance,
            prose=lambda message: Markup(as_html(message)),
        )

    @property
    def _stamp(self) -> str:
        return "Simulated market" if self.result.manifest["data"]["simulated"] else ""


def _save_picture(picture: Picture, stamp: str, folder: Path) -> None:
    from peermap.report.canvas import save_figure  # so that only a worker waits for matplotlib

    save_figure(picture, stamp, folder)
