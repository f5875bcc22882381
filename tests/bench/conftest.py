import os
import shutil

import pytest


@pytest.fixture(scope="session")
def browser(needs):
    """Headless Chromium, which can reach no host."""
    needs("chromium", "chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync"]
    flags += ["disable-component-update", "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


class OpenPage:
    """A page in the browser. Each way to look at it first waits for the timelines that are being unpacked."""

    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.browser, 30, 0.02).until_not(
            lambda _: self.browser.find_elements("css selector", "[aria-busy]")
        )
        return self.browser.find_elements("css selector", selector)

    def one(self, selector, text=""):
        """The first that holds the text, scrolled into view."""
        found = self.all(selector)[[text in each for each in self.texts(selector)].index(True)]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def texts(self, selector):
        """Also of what is folded away."""
        return self.browser.execute_script("return arguments[0].map(each => each.textContent)", self.all(selector))

    @property
    def width(self):
        return self.browser.execute_script("return document.documentElement.scrollWidth")


@pytest.fixture
def open_page(browser):
    """Opens a page's file. The test fails if the browser's console has any complaint."""

    def open_page(path, width=1280, dark=False):
        screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "screen", "features": [scheme]})
        browser.get(path.resolve().as_uri())
        return OpenPage(browser)

    yield open_page
    assert browser.get_log("browser") == []
