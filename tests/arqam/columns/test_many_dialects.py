"""A page shows a corner of a table of many dialects, and its download has the rest."""

import csv
import io

import pytest

from arqam.corpus.models import Campaign
from tests import scored

DIALECTS = [f"village {number:02}" for number in range(33)]


def table(client, address, name):
    panel = next(panel for panel in client.get(address).context["panels"] if panel.name == name)
    download = client.get(f"{address}&download={name}.csv").content.decode("utf-8-sig")
    return panel, list(csv.reader(io.StringIO(download)))


@pytest.mark.parametrize("words", [3, 31])
def test_the_largest_dialects_are_shown(vowels, researcher, words):
    vowels.vocabulary = [f"w{number}" for number in range(words)]
    vowels.own_dialects = DIALECTS
    vowels.save()
    clips = scored.crowd(vowels, {(dialect, ""): 1 + (dialect == DIALECTS[-1]) for dialect in DIALECTS}, takes=1)
    scored.version(vowels, clips, lambda clip: clip.label)

    for address, name in (("/models/vowels/1/?", "dialects"), ("/models/coverage/?campaign=vowels", "coverage")):
        panel, download = table(researcher, address, name)
        shown = panel.as_shown()
        if words == 3:
            names = [row[0] for row in shown.rows]
            downloaded = [row[0] for row in download]
        else:
            names = [column.title for column in shown.columns if column.title in DIALECTS]
            downloaded = download[0]
        assert names == [DIALECTS[-1], *DIALECTS][: 30 if words == 3 else 12]
        assert set(downloaded) >= set(DIALECTS)
        assert "The downloads have all 33." in panel.note


def test_many_campaigns_are_chosen_from_a_menu(vowels, researcher):
    assert '<select name="campaign"' not in researcher.get("/releases/").text
    Campaign.objects.bulk_create(Campaign(slug=f"c{number}", vocabulary=["a"]) for number in range(7))
    assert '<option value="vowels" selected>Vowels</option>' in researcher.get("/releases/?campaign=vowels").text
