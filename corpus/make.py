"""Writes the binary samples: `python3 corpus/make.py [FOLDER]`. Every run gives the same bytes."""

import sys
from pathlib import Path

from makers import archives, images, odf, ooxml, pdf


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "samples"
    for maker in (archives, images, odf, ooxml, pdf):
        for name, content in maker.samples().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


if __name__ == "__main__":
    main()
