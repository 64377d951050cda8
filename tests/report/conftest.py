import shutil
from functools import cache

import pytest

from tests.pictures import blank_pictures
from tests.report.runs import CASES


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    """From the name of a case to its folder. Each runs once; its figures are made, not painted."""

    @cache
    def run(name):
        folder = tmp_path_factory.mktemp("run")
        with blank_pictures():
            CASES[name].run(folder)
        return folder

    return run


@pytest.fixture(scope="package")
def context():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        context = browser.new_context(reduced_motion="reduce", offline=True, has_touch=True)
        context.set_default_timeout(20_000)
        yield context
