import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from PIL import Image

from arqam.administration.moving.tables import is_left
from arqam.corpus import campaigns
from arqam.corpus.models import Campaign, Consent, Question, Study, WordDetails
from arqam.corpus.words import pictures
from arqam.languages.models import Language
from tests.pages import Page

MANAGE = "/admin/campaigns/full/manage/"
# The models that hold settings, each with its fields that are not settings.
SETTINGS = {
    Campaign: "id slug speaker_salt has_unsalted_ids stage paused live_bundle pinned pinned_starter "
    + " ".join(Campaign.OF_A_MOVE),
    Consent: "id campaign version",
    WordDetails: "id campaign",
    Study: "id campaign",
    Question: "id campaign",
    Language: "",
}
# The rest of what a campaign owns: what it has collected, and what was made from that.
NOT_SETTINGS = """
    Clip EntryLink Evaluation Experiment Import ModelVersion Participant Release Respelling Snapshot SnapshotSeries
    Source Speaker Take TestSet Tombstone TrainingRun Withdrawal
"""


@pytest.fixture
def full(db):
    """A campaign in which no setting has its default."""
    campaign = Campaign.objects.create(
        slug="full",
        name={"fr": "Plein", "kab": "Aččuran"},
        default_language="kab",
        language="fr",
        vocabulary=["ou", "où", "Oui, merci"],
        retired_words=["non"],
        spoken_forms={"Nord": {"ou": ["oux"]}},
        own_dialects=["Nord", "Sud"],
        targets={"Nord": 3},
        register="standard",
        shuffled=True,
        block_size=5,
        words_per_speaker=2,
        string_length=4,
        hide_spelling=True,
        play_references=True,
        release_references=True,
        takes_per_speaker=2,
        access="code",
        access_code="sésame 12",
        review_policy="two",
        audit_percent=20,
        model_name="dtw",
        public_dashboard=True,
    )
    clauses = [{"key": "publish", "required": False, "text": {"fr": "Publiez."}}]
    terms = {"text": {"fr": "# Titre\nOui."}, "licence": "CC0", "minors": "never", "age_required": True}
    campaigns.set_consent(campaign, clauses=clauses, **terms)
    campaign.word_details.create(word="où", gloss={"fr": "lieu"}, picture_name="ou.png")
    Image.effect_noise((40, 30), 50).save(png := io.BytesIO(), "PNG")
    pictures.set_picture(campaign, "où", pictures.shrink(png.getvalue()))
    completion = {"completion_code": "C1", "completion_url": "https://example.org/?id={id}", "usable_percent": 60}
    Study.objects.create(campaign=campaign, id_parameter="PID", quotas=True, **completion)
    choices = {"choices": ["a", "b"], "choice_texts": {"fr": "Ah\nBé"}}
    campaign.questions.create(key="town", text={"fr": "Ville ?"}, required=True, released=True, **choices)
    campaign.questions.create(key="years", text={"fr": "Années ?"}, kind="number")
    Language.objects.create(code="kab", name="Taqbaylit", right_to_left=True, fallback="fr", strings={"Stop": "Ḥbes"})
    return campaign


def setting_fields(model):
    return [field for field in model._meta.concrete_fields if field.name not in SETTINGS[model].split()]


def settings_of(slug):
    owners = {Campaign: {"slug": slug}, Language: {}}
    return {
        model: list(
            model.objects.filter(**owners.get(model, {"campaign__slug": slug}))
            .order_by("pk")
            .values(*(field.name for field in setting_fields(model)))
        )
        for model in SETTINGS
    }


def test_every_setting_is_in_the_campaign_that_these_tests_copy(full):
    """If this fails, give the new setting a value in `full`, or list it above as no setting."""
    owned = {
        relation.related_model for relation in Campaign._meta.get_fields(include_hidden=True) if relation.is_relation
    }
    assert {model.__name__ for model in owned - set(SETTINGS) if not is_left(model)} == set(NOT_SETTINGS.split())
    for model, rows in settings_of("full").items():
        for field in setting_fields(model):
            assert any(row[field.name] != field.get_default() for row in rows), field


def test_a_copy_is_a_draft_with_every_setting(full, admin):
    form = Page(admin, MANAGE).form(MANAGE)
    for _ in range(2):
        assert "The copy was made" in form.send(admin, slug="second").text
    assert settings_of("second") == settings_of("full")
    assert Campaign.objects.get(slug="second").stage == "draft"


def test_the_file_makes_the_same_campaign_by_the_command_and_in_the_site(full, admin, tmp_path):
    before = settings_of("full")
    content = admin.get(MANAGE + "settings.json?with_codes=on").content
    Language.objects.all().delete()
    # As Notepad saves it.
    (tmp_path / "full.json").write_text(content.decode(), encoding="utf-8-sig", newline="\r\n")

    call_command("create_campaign", "typed", "--from", tmp_path / "full.json", stdout=io.StringIO())
    admin.post("/admin/new-campaign/from-file/", {"slug": "sent", "file": SimpleUploadedFile("a.json", content)})
    for slug in ("typed", "sent"):
        assert Campaign.objects.get(slug=slug).name == {code: f"{text} ({slug})" for code, text in full.name.items()}
    Campaign.objects.update(name=full.name)
    assert settings_of("typed") == settings_of("sent") == before
    assert [Campaign.objects.get(slug=slug).stage for slug in ("typed", "sent")] == ["open", "draft"]


def test_the_file_holds_no_code_unless_asked_and_its_campaign_gets_a_new_access_code(full, admin):
    content = admin.get(MANAGE + "settings.json").content
    assert not any(secret in content.decode() for secret in ("sésame", '"C1"', "example.org"))

    admin.post("/admin/new-campaign/from-file/", {"slug": "sent", "file": SimpleUploadedFile("a.json", content)})
    made = Campaign.objects.get(slug="sent")
    assert (made.access, len(made.access_code)) == ("code", 20)
    assert (made.study.id_parameter, made.study.has_completion) == ("PID", False)


def create(tmp_path, slug="made", **settings):
    described = {"arqam_campaign": 1, "language": "en", "vocabulary": ["yes", "no"], **settings}
    (tmp_path / "a.json").write_text(json.dumps(described))
    call_command("create_campaign", slug, "--from", tmp_path / "a.json", stdout=io.StringIO())


def test_a_short_file_gets_the_defaults(digits, tmp_path):
    create(tmp_path)
    made = Campaign.objects.listed().get(slug="made")
    assert (made.name, made.consent.terms, made.takes_per_speaker) == ({"en": "made"}, digits.consent.terms, 3)


def test_a_file_changes_no_translation_that_the_site_has_and_adds_no_markup(full, tmp_path):
    strings = {"Stop": "other", "Sorry": "<b>"}
    create(tmp_path, page_languages=[{"code": "kab", "name": "Other", "strings": strings}])
    assert Language.objects.values_list("name", "strings").get() == ("Taqbaylit", {"Stop": "Ḥbes", "Sorry": "‹b›"})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arqam_campaign": 2}, "newer Arqam"),
        ({"shufled": True}, "shufled: There is no such setting"),
        ({"vocabulary": ["yes", "YES"]}, "“YES” is given twice"),
        ({"takes_per_speaker": 0}, "takes_per_speaker: "),
        ({"block_size": 0}, "block_size: "),
        ({"model_name": "magic"}, "model: "),
        ({"access": "code", "access_code": "abc"}, "access_code: "),
        ({"consent": {"text": {"English": "Yes."}, "licence": "CC0"}}, "consent.text: Give the language's code"),
        ({"study": {"completion_url": "javascript:x"}}, "completion_url: "),
        ({"questions": [{"key": "town", "text": {"en": "Town?"}}]}, "choice_list: "),
        ({"word_details": [{"word": "yes", "picture": "bm8="}]}, "word_details.0.picture: The file is damaged"),
        ({"word_details": [{"word": "maybe"}]}, "“maybe” is not in the vocabulary"),
        ({"slug": "arabic-digits"}, "Another campaign"),
        ({"slug": "no/slash"}, "slug: "),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_stored(db, tmp_path, changes, message):
    with pytest.raises(CommandError, match=message):
        create(tmp_path, **changes)
    assert Campaign.objects.count() == 1
