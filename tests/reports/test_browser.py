import os
import shutil

import pytest
from support import PROJECT


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_is_whole_by_itself_and_fits_the_window(cli, tmp_path, width):
    from playwright.sync_api import sync_playwright

    chromium = os.environ.get("LSQBENCH_CHROMIUM") or shutil.which("chromium")
    assert chromium, "install Chromium, or name it in LSQBENCH_CHROMIUM"
    assert cli("report", PROJECT / "results" / "study", "--out=page").code == 0
    figures = len(list((tmp_path / "page").glob("*.png")))
    alone = (tmp_path / "page" / "report.html").rename(tmp_path / "alone.html").as_uri()
    requests, complaints = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": width, "height": 900})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))  # such as a blocked request
        page.goto(alone)
        widths = page.evaluate("() => [...document.images].map(image => image.naturalWidth)")
        assert len(widths) == figures > 3 and all(widths)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [alone] and not complaints
