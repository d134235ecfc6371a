import os
import shutil
import subprocess
import sys

import polib
import pytest
from django.conf import settings

from tests import needs

CATALOGUE = "locale/ar/LC_MESSAGES/django"


def test_the_site_opens_in_arabic_whatever_the_phone_asks_for_and_english_is_one_tap(client, digits):
    assert '<html lang="ar" dir="rtl">' in client.get("/", headers={"Accept-Language": "fr, en"}).text
    assert '<html lang="en" dir="ltr">' in client.post("/language/", {"language": "en", "next": "/"}, follow=True).text


@pytest.mark.full
def test_every_string_in_the_source_has_a_compiled_translation(tmp_path):
    needs.program("xgettext")
    shutil.copytree(settings.PACKAGE_DIR, tmp_path, dirs_exist_ok=True)
    shutil.copytree(settings.ASSET_DIR / "templates", tmp_path / "templates")
    # With no settings, makemessages writes to the copy's catalogue and not to the real one.
    environment = {"PATH": os.environ["PATH"]}
    subprocess.run(
        [sys.executable, "-P", "-m", "django", "makemessages", "-l", "ar", "--no-obsolete"],
        cwd=tmp_path,
        check=True,
        env=environment,
    )

    wanted = {entry.msgid: entry.msgstr for entry in polib.pofile(tmp_path / f"{CATALOGUE}.po")}
    assert wanted == {
        entry.msgid: entry.msgstr for entry in polib.mofile(str(settings.PACKAGE_DIR / f"{CATALOGUE}.mo"))
    }
