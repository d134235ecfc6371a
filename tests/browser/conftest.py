import itertools
import json
import re
import signal
from contextlib import ExitStack

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from recognizer.audio import RATE, Audio
from recognizer.audio.wav import to_wav
from tests import needs
from tests.running import PASSWORD, Instance

PHONE, DESKTOP = {"width": 375, "height": 740}, {"width": 1280, "height": 860}
_campaign_numbers = itertools.count()

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each file has its own, so that none depends on which ran before it."""
    needs.program("chromium", "chromium-browser", "google-chrome")
    with Instance(tmp_path_factory.mktemp("site"), ARQAM_TRAINING_STEPS="10").migrated() as instance:
        instance.admin = instance.first_admin()
        yield instance
        # A clean stop waits for open connections. test_serving.py makes one.
        instance.stop(signal.SIGKILL)


@pytest.fixture
def slug(site):
    """A campaign of Arabic digits that no other test uses."""
    name = f"digits-{next(_campaign_numbers)}"
    form = {
        "name_ar": "أرقام",
        "name_en": "Digits",
        "slug": name,
        "language": "ar",
        "words": "0 1 2 3 4 5 6 7 8 9",
        "model": "lstm",
    }
    form |= {"text_ar": "نسجّل صوتك.", "licence": "CC0", "register": "dialect", "takes_per_speaker": 3}
    assert site.admin.post("/admin/new-campaign/", form | {"review_policy": "one", "audit_percent": 10}).history
    site.admin.post(f"/admin/campaigns/{name}/stage/", {"stage": "open"})
    return name


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


def launch(playwright, *flags, allow=True):
    """Chromium with a fake microphone, which pages may use or may not."""
    prompt = "--use-fake-ui-for-media-stream" + ("" if allow else "=deny")
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(
        executable_path=program, args=[*flags, "--use-fake-device-for-media-stream", prompt]
    )


@pytest.fixture(scope="module")
def chromium(playwright):
    """For the pages that need no flag of their own. Each gets its own context, and so its own cookies and storage."""
    with launch(playwright) as browser:
        yield browser


@pytest.fixture
def browse(site, playwright, chromium, tmp_path):
    """Opens pages in Chromium. The fake microphone plays `speech`, after a pause, each time it is opened."""
    errors = []
    with ExitStack() as browsers:

        def open_page(path, *, speech=None, size=PHONE, language="ar", allow=True, user=None, flags=(), **options):
            microphone = tmp_path / "microphone.wav"
            if speech:
                say(microphone, speech)
                flags = [*flags, f"--use-file-for-fake-audio-capture={microphone}%noloop"]
            browser = chromium
            if flags or not allow:
                browser = browsers.enter_context(launch(playwright, *flags, allow=allow))
            context = browser.new_context(base_url=site.address, viewport=size, **options)
            if language != "ar":
                context.add_cookies([{"name": "django_language", "value": language, "url": site.address}])
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
            page.say = lambda audio: say(microphone, audio)
            page.goto(path)
            if user:
                page.fill("[name=username]", user)
                page.fill("[name=password]", PASSWORD)
                with page.expect_navigation():
                    page.press("[name=password]", "Enter")
            return page

        yield open_page
    for context in chromium.contexts:
        context.close()
    assert errors == []


def say(file, audio):
    file.write_bytes(to_wav(Audio(np.pad(audio.samples, (4 * RATE, 0)))))


def calm_note(corpora, speaker):
    """A real note's path, and where each of its words is."""
    path = min((corpora.root / "voice-notes").glob(f"calm-{speaker}-*.opus"))
    return path, json.loads((path.parent / "truth.json").read_text())[path.name]["words"]


def consent(page, dialect="arz"):
    page.check(f"[name=dialect][value={dialect}]")
    page.click("#agree")
    expect(page).to_have_url(re.compile(r"/record/\?speaker="))
