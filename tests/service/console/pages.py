"""What the tests in Chromium do again and again."""

from playwright.sync_api import expect

PATIENCE_MS = 120_000
HTML = "<img src=x onerror=alert(1)>"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE_MS)


def enter_key(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def sign_in(page, key="reader"):
    enter_key(page, key)
    expect_plan(page, "example-time-windows.json")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def file_of(name, content):
    return {"name": name, "mimeType": "", "buffer": content.encode() if isinstance(content, str) else content}


def choose(page, file, with_button="Open orders…"):
    with page.expect_file_chooser() as chooser:
        button(page, with_button).click()
    chooser.value.set_files(file)


def expect_plan(page, name):
    expect(page.locator("#day-name")).to_have_text(name)
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def figure(page, name):
    return page.locator("#figures div", has_text=name).locator("dd")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_bytes()


def find(page, text):
    page.get_by_label("Find a stop").fill(text)
    page.keyboard.press("Enter")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def hold(page, pattern):
    """The requests that match hang, as those to a frozen service do. They are collected in the returned list."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held
