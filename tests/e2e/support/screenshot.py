"""For scripts/screenshot: starts the demo, signs in as its reviewer and pictures the report."""

import sys
import tempfile
from pathlib import Path

from support.browser import Browser
from support.pages import running_demo


def take(picture, folder):
    with running_demo(folder) as ready:
        browser = Browser(folder)
        try:
            browser.open(ready["sign_in_links"]["reviewer"])
            browser.follow("Continue")
            browser.follow("How did spending change from month to month?")
            browser.picture(picture, (1280, 1024))
        finally:
            browser.driver.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        take(Path(sys.argv[1]), Path(scratch))
