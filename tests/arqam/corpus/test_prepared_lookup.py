import pytest

from arqam.corpus.models import Campaign, Stage
from arqam.storage.prepared import PreparedLookup


def test_it_finds_what_the_plain_query_finds_each_time(db):
    lookup = PreparedLookup(lambda slug: Campaign.objects.filter(slug=slug))
    found = vars(lookup.first(Campaign.DEFAULT_SLUG))
    assert found | {"_state": None} == vars(Campaign.objects.get()) | {"_state": None}
    assert lookup.first("%' OR ''='") is None
    Campaign.objects.update(stage=Stage.DELETED)
    assert lookup.first(Campaign.DEFAULT_SLUG) is None


def test_a_query_that_changes_its_text_is_refused(db):
    with pytest.raises(ValueError, match="changes the text"):
        PreparedLookup(lambda slug: Campaign.objects.filter(slug__startswith=slug)).first("arabic")
