"""Real Chromium, used as a person would: by the words on links, buttons and labels."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service as Driver
from selenium.webdriver.common.by import By

from support.cli import HAS_PEERS, TOOLS
from support.service import eventually

AXE = TOOLS / "browser" / "node_modules" / "axe-core" / "axe.min.js"
DESKTOP, PHONE = (1280, 900), (360, 740)
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# Every test's hostile text holds this element. A page that has one took the text for markup.
HOSTILE = "\"'></textarea></pre></option><img class=planted src=x onerror=alert(1)>&amp;{{me.csrf}}"


def program(name):
    found = shutil.which(name)
    assert found, f"{name} is missing: run scripts/install-packages test"
    return found


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in [*FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Driver(program("chromedriver")), options=options)
        self.devtools(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads)
        )
        self.devtools("Emulation.setTimezoneOverride", timezoneId="Europe/Berlin")
        self.devtools("Emulation.setLocaleOverride", locale="en-GB")
        self.resize(DESKTOP)

    def devtools(self, command, **arguments):
        return self.driver.execute_cdp_cmd(command, arguments)

    def evaluate(self, script):
        """Outside the page's content policy, which allows no script but the page's own."""
        reply = self.devtools(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **metrics)

    def forget(self):
        self.driver.get("about:blank")
        self.devtools("Network.clearBrowserCookies")
        self.driver.get_log("browser")

    def open(self, url):
        self.driver.get(url)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = (
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())"
        )
        return self.driver.execute_script(script, selector)

    @property
    def text(self):
        return self.evaluate("document.body.innerText")

    @property
    def path(self):
        return self.evaluate("location.pathname")

    def holds(self, script):
        """False too while one page gives way to the next."""
        try:
            return self.driver.execute_script(f"return {script}")
        except WebDriverException:
            return False

    def wait_for(self, text):
        loaded = "document.readyState == 'complete' && document.body.innerText"
        eventually(lambda: text in (self.holds(loaded) or ""))

    @contextmanager
    def leaving(self):
        """Waits for the page that the block leads to."""
        self.evaluate("window.isOld = true")
        yield
        eventually(lambda: self.holds("!window.isOld && document.readyState == 'complete'"))

    def control(self, words):
        path = f'//*[self::a or self::button or self::summary][normalize-space() = "{words}"]'
        return self.driver.find_element(By.XPATH, path)

    def follow(self, what):
        """Clicks the link or button with these words, or this element, and waits for the page."""
        with self.leaving():
            (self.control(what) if isinstance(what, str) else what).click()

    def fill(self, selector, text):
        self.find(selector).send_keys(text)

    def sign_in(self, caller, path="/"):
        self.forget()
        self.open(caller.service.url + path)
        self.fill("#token", caller.token)
        self.follow("Sign in")

    def save(self, words, name):
        """Clicks a link that saves a file of this name. Returns its path."""
        path = self.downloads / name
        path.unlink(missing_ok=True)
        self.control(words).click()
        eventually(path.exists)
        return path

    def download(self, name):
        return self.save(name, name).read_bytes()

    def picture(self, path, size):
        self.resize(size)
        self.driver.save_screenshot(str(path))

    def violations(self, size):
        """Colours are the same at any width, and are the slowest thing to check."""
        rules = {"color-contrast": {"enabled": size == DESKTOP}}
        options = json.dumps({"resultTypes": ["violations"], "rules": rules})
        summary = "r => r.violations.map(v => [v.id, v.nodes[0].html, v.nodes[0].failureSummary])"
        return self.evaluate(f"axe.run({options}).then({summary})")

    def audit(self, name):
        """Holds the page to its content policy, and in a run with peers to axe-core, on a desktop
        and on a phone.

        With LAZARET_PICTURES set to a folder, it also saves the page there, to be looked at."""
        assert self.texts(".planted") == []
        if HAS_PEERS:
            self.evaluate(AXE.read_text() + ";0")
        for size in (PHONE, DESKTOP):
            if folder := os.environ.get("LAZARET_PICTURES"):
                self.resize(size)
                height = min(self.evaluate("document.body.scrollHeight"), 2000)
                self.picture(Path(folder) / f"{name}-{size[0]}.png", (size[0], height))
            self.resize(size)
            if HAS_PEERS:
                assert self.violations(size) == [], name
            assert self.evaluate("document.documentElement.scrollWidth") <= size[0], name
        complaints = [e for e in self.driver.get_log("browser") if e["source"] != "network"]
        assert [e["message"] for e in complaints if e["level"] == "SEVERE"] == []
