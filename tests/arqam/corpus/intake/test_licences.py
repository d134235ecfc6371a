"""A source's licence reaches only the recordings that it was given for."""

import pytest

from tests import sounds
from tests.arqam.corpus.intake.conftest import form_in, released, zipped

PAGE = "/admin/campaigns/vowels/"


@pytest.fixture
def bring(run, tmp_path):
    def import_voices(voices, *options):
        members = {f"aa_s{voice}.wav": sounds.wav(["aa"], voice=voice) for voice in voices}
        return run(zipped(tmp_path / "same.zip", members), "--pattern", "{label}_{speaker}.wav", *options)

    return import_voices


def test_a_licence_does_not_reach_files_imported_later_with_none(bring, vowels):
    bring([1], "--licence", "CC0")
    assert "confirm their licence: 1" in bring([1, 2])["notices"][0]
    assert released(vowels) == {"CC0": 1}
    assert bring([2], "--licence", "CC0")["notices"] == []
    assert released(vowels) == {"CC0": 2}


def test_a_licence_does_not_reach_other_files_imported_earlier_with_none(bring, vowels):
    bring([1, 2])
    bring([2, 3], "--licence", "CC0")
    assert released(vowels) == {"CC0": 2}


def test_an_admin_confirms_the_takes_that_the_page_showed_and_only_once(bring, admin, vowels):
    bring([1], "--licence", "CC0")
    bring([2])
    page = admin.get(PAGE)
    assert "confirm their licence: 1" in page.text
    address, fields = form_in(page, 'name="confirm"')
    bring([3])

    answers = [admin.post(address, fields | {"confirm": "", "licence": "MIT"}, follow=True).text for _ in range(2)]
    assert "confirmed under “MIT”: 1" in answers[0]
    assert "settled already" in answers[1]
    assert released(vowels) == {"CC0": 1, "MIT": 1}


def test_the_sources_licence_is_named_but_not_filled_in_for_waiting_takes(bring, admin, vowels):
    bring([1], "--licence", "CC0")
    bring([2])
    page = admin.get(PAGE)
    assert '<bdi translate="no">CC0</bdi>' in page.text

    address, fields = form_in(page, 'name="confirm"')
    assert "Give the licence" in admin.post(address, fields | {"confirm": ""}, follow=True).text
    assert released(vowels) == {"CC0": 1}


def test_a_licence_typed_on_the_page_covers_what_the_page_showed(bring, admin, vowels):
    bring([1])
    address, fields = form_in(admin.get(PAGE), 'name="blocked"')
    bring([2])
    admin.post(address, fields | {"licence": "CC0"})
    assert released(vowels) == {"CC0": 1}
    assert "Nothing was saved" in admin.post(address, fields, follow=True).text


def test_blocking_a_source_blocks_its_waiting_takes(bring, admin, vowels):
    bring([1], "--licence", "CC0")
    bring([2])
    address, fields = form_in(admin.get(PAGE), 'name="blocked"')
    admin.post(address, fields | {"blocked": "on"})
    assert vowels.takes.blocked().count() == 2
