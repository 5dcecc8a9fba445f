"""Drives a headless Chromium through ChromeDriver, as a person would."""

import base64
import contextlib
import http.client
import json
import os
import re
import shutil
import subprocess

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SELECT_ALL_AND_DELETE = "\ue009a\ue000\ue003"


class Browser:
    def __init__(self, port, options):
        self._port = port
        self._session = ""
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}}
        self._session = "/" + self.send("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]

    def send(self, command, body=None, method="POST"):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=120)) as connection:
            content = json.dumps(body or {}) if method == "POST" else None
            connection.request(method, f"/session{self._session}{command}", content)
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def open(self, path):
        self.send("/url", {"url": path.as_uri()})

    def run(self, script, *arguments):
        return self.send("/execute/sync", {"script": script, "args": arguments})

    def find_all(self, selector):
        found = self.send("/elements", {"using": "css selector", "value": selector})
        return [f"/element/{next(iter(element.values()))}" for element in found]

    def texts(self, selector):
        """Of those that can be seen."""
        texts = (self.send(f"{element}/text", method="GET") for element in self.find_all(selector))
        return [text for text in texts if text]

    def click(self, selector):
        (element,) = self.find_all(selector)
        self.send(f"{element}/click")

    def type(self, selector, text):
        (element,) = self.find_all(selector)
        self.send(f"{element}/value", {"text": SELECT_ALL_AND_DELETE + text})

    def tick(self, selector, wanted):
        for element, is_wanted in zip(self.find_all(selector), wanted, strict=True):
            if self.send(f"{element}/selected", method="GET") != is_wanted:
                self.send(f"{element}/click")

    def log(self, kind):
        """What has been added since it was last read."""
        return [entry["message"] for entry in self.send("/se/log", {"type": kind})]

    def requests(self):
        events = (json.loads(message)["message"] for message in self.log("performance"))
        return [one["params"]["request"]["url"] for one in events if one["method"] == "Network.requestWillBeSent"]

    def printed(self):
        return base64.b64decode(self.send("/print"))


@contextlib.contextmanager
def chromium(profile):
    programs = {name: shutil.which(name) for name in ("chromium", "chromedriver")}
    assert all(programs.values()), "This test needs chromium and chromedriver (Debian’s chromium-driver) on the PATH."
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium will not start in its sandbox
    flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])]
    with subprocess.Popen([programs["chromedriver"], "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        try:
            port = next(filter(None, (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)))[1]
            browser = Browser(int(port), {"binary": programs["chromium"], "args": flags})
            try:
                yield browser
            finally:
                browser.send("", method="DELETE")
        finally:
            driver.terminate()
