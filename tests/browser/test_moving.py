import os

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, calm_note, consent
from tests.running import Instance

pytestmark = pytest.mark.full


def test_a_campaign_moves_and_a_speaker_follows_their_link(site, slug, browse, corpora, tmp_path):
    phone = browse(f"/c/{slug}/")
    consent(phone)
    phone.set_input_files("#file", calm_note(corpora, "s07")[0])
    expect(phone.locator("#result .tile")).to_have_count(10)
    phone.goto(f"/c/{slug}/mine/")
    private_link = phone.input_value(".share input").removeprefix(site.address)

    admin = browse(f"/admin/campaigns/{slug}/manage/", language="en", size=DESKTOP, user="admin")
    with admin.expect_download() as download:
        admin.click("#pack")
    download.value.save_as(packed := tmp_path / download.value.suggested_filename)

    with Instance(tmp_path).migrated() as other:
        other.first_admin()
        host = browse(f"{other.address}/admin/", user="admin")
        host.click("a[href$='from-instance/']")
        host.set_input_files("[name=file]", packed)
        host.dblclick("#unpack")
        expect(host.locator("#arrived")).to_be_visible()
        if folder := os.environ.get("SCREENSHOTS"):
            host.screenshot(path=f"{folder}/arrived-ar-375.png", full_page=True)
        assert other.json("status", "--campaign", slug)["speakers"] == 1

        phone = browse(other.address + private_link, language="en")
        phone.wait_for_url(f"**/c/{slug}/**")
        phone.goto(f"{other.address}/c/{slug}/mine/")
        sound = phone.request.get(other.address + phone.locator("audio").first.get_attribute("src"))
        assert sound.ok and sound.body().startswith(b"RIFF")
