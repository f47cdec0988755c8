"""The explorer as Voilà serves it, and a chapter in JupyterLab, in a real browser."""

import csv
import os
from pathlib import Path

import nbformat
import numpy as np
import psutil
import pytest
from browsing import jupyter_server
from playwright.sync_api import expect
from running import run

import ascertain as asc
from ascertain.cli import main

SLOWLY = {"timeout": 90_000}


def opened(browser, address):
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    host = "/".join(address.split("/")[:3])
    page.route(lambda url: not url.startswith(host), lambda route: route.abort())
    page.goto(address)
    return page


def test_the_explorer_from_start_to_stop(browser):
    with jupyter_server("ascertain", "explore") as (server, address):
        stranger = browser.new_context().request
        home = address.split("?")[0]
        assert stranger.post(f"{home}api/kernels").status in (403, 404, 405)
        assert stranger.get(home, max_redirects=0).status in (302, 403)

        page = opened(browser, address)
        plot = page.locator("img[alt^=Simulated]")
        first = plot.get_attribute("src", **SLOWLY)

        def saved(label):
            with page.expect_download() as download:
                page.get_by_text(label).click()
            return Path(download.value.path())

        # With no Enter, the click itself is what sends the new value.
        page.get_by_label("Recruitment, k").clear()
        page.keyboard.type("2")
        rows = csv.DictReader(saved("Save the raw values").read_text().splitlines())
        found = [float(row["drop_one"] or "nan") for row in rows if row["n_families"] == "4"]
        expected = asc.SibshipStudy(2, 0.5, k=2).simulate(4, 1000, seed=0)["drop_one"]
        np.testing.assert_allclose(found, expected, atol=1e-6)
        expect(plot).not_to_have_attribute("src", first)
        assert len(saved("Save the summary").read_text().splitlines()) == 1 + 8 * 2
        for _ in range(2):
            assert saved("Save the plot").read_bytes().startswith(b"\x89PNG")

        (old_kernel,) = psutil.Process(server.pid).children()
        page.reload()
        plot.wait_for(**SLOWLY)
        old_kernel.wait(60)
        page.wait_for_timeout(15_000)  # long enough for a kernel in use to be stopped by mistake
        page.get_by_text("Mean against gamma and k").click()
        expect(page.locator("img[alt^=Means]")).to_be_visible(**SLOWLY)
        expect(page.get_by_text("The explorer has stopped")).to_be_hidden()
    expect(page.get_by_text("The explorer has stopped")).to_be_visible(**SLOWLY)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Serve a course whose second chapter has been run elsewhere, and so is not trusted."""
    home = tmp_path_factory.mktemp("lab")
    main(["start", str(home / "course")])
    path = home / "course" / "chapters" / "02-one-proband.ipynb"
    nbformat.write(run(nbformat.read(path, 4)), path)
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_DATA_DIR": str(home / "data"),
    }
    options = ["--ip=127.0.0.1", "--allow-root", "--LabApp.news_url=", "--expose-app-in-browser"]
    with jupyter_server("jupyterlab", home / "course", *options, env=os.environ | folders) as found:
        yield lambda name: found[1].replace("/lab?", f"/lab/tree/chapters/{name}.ipynb?reset&")


def test_sliders_in_jupyterlab(browser, lab):
    page = opened(browser, lab("02-one-proband"))
    still = page.locator("img[alt^='Three curves against the risk']")
    expect(still).to_be_visible(**SLOWLY)
    expect(page.get_by_text("Idle").last).to_be_visible(**SLOWLY)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    slider = page.locator(".ascertain-sliders input")
    expect(slider).to_be_visible(**SLOWLY)
    expect(still).to_be_hidden()
    slider.click(position={"x": 2, "y": 5})
    for key, value in [("ArrowRight", "1"), ("ArrowUp", "2"), ("ArrowLeft", "1")]:
        page.keyboard.press(key)
        expect(slider).to_have_value(value)
    expect(page.locator(".ascertain-sliders [role=status]")).to_contain_text("1.6 times")


def test_a_link_in_jupyterlab_opens_its_section(browser, lab):
    page = opened(browser, lab("glossary"))
    page.locator("a[href*='An-arrow-is-not']").first.click(**SLOWLY)
    expect(page.get_by_role("heading", name="An arrow is not a")).to_be_in_viewport(**SLOWLY)
