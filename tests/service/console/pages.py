"""What the tests in Chromium do again and again."""

from contextlib import contextmanager

from playwright.sync_api import expect

PATIENCE_MS = 120_000
HTML = "<img src=x onerror=alert(1)>"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def watched_page(browser, url, screen, *other_servers):
    """In a new browser. It fails on a script's error, a breach of the security policy, or a request to elsewhere."""
    faults, urls = [], []
    with browser.new_context(**screen) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
        context.on("request", lambda request: urls.append(request.url))
        page = context.new_page()
        page.goto(url)
        yield page
        assert page.locator("main img:not(.leaflet-tile), dialog img, b, i").count() == 0
    assert faults == []
    assert [each for each in urls if not each.removeprefix("blob:").startswith((url, *other_servers))] == []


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


def plan_routes(page, name):
    button(page, "Plan routes").click()
    expect(page.locator("#reading-dialog")).to_be_hidden()
    expect_plan(page, name)


def drop(page, name, text, on="#result"):
    script = (
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data }"
    )
    page.dispatch_event(on, "drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})
