"""Exits with the reason if the imported environment has packages that a job would not see."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path("/env")


def outside_packages(site: Path) -> Iterator[str]:
    for note in site.glob("*.dist-info/direct_url.json"):
        if json.loads(note.read_text()).get("dir_info", {}).get("editable"):
            yield f"{note.parent.stem} is an editable install. Install it without -e"
    # conda's own lists only folders of the environment, which problems() looks at itself.
    for listing in sorted(set(site.glob("*.pth")) - {site / "conda-site.pth"}):
        for line in listing.read_text(errors="replace").splitlines():
            is_path = line.strip() and not line.startswith(("#", "import ", "import\t"))
            if is_path and not (site / line.rstrip()).exists():
                yield f"{listing.name} points outside it. Install those packages into it"
    for folder, _, names in os.walk(site):
        for path in (Path(folder, name) for name in names):
            if not path.exists():
                yield f"{path.relative_to(site)} is a link that leads outside it. Install copies"


def problems() -> Iterator[str]:
    settings = ROOT / "pyvenv.cfg"
    lines = settings.read_text().lower().replace(" ", "").split() if settings.exists() else []
    if "include-system-site-packages=true" in lines:
        yield "it borrows the system's. Make it without --system-site-packages"
    searched = {Path(entry).resolve() for entry in sys.path}
    for site in sorted({path.resolve() for path in ROOT.glob("lib*/python*/site-packages")}):
        if site in searched:
            yield from outside_packages(site)
        elif not site.exists() or any(site.iterdir()):
            yield (
                f"they are in {site.parent.name}/{site.name}, where its Python "
                f"{sys.version_info.major}.{sys.version_info.minor} does not look. "
                "Make the environment again with that Python, or use conda"
            )


sys.exit(next(problems(), 0))
