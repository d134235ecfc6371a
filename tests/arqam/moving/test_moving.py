import io
import json
import zipfile
from unittest import mock

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models import AutoField
from django.test import Client
from django.utils import timezone
from PIL import Image

from arqam.accounts.models import AuditEntry, Role, User
from arqam.administration.moving import arrivals, tables
from arqam.corpus import speakers
from arqam.corpus.intake.speakers import SourceSpeakers
from arqam.corpus.models import Arrival, Campaign, Clip, Review, SharedSound, Speaker, Study, Take
from arqam.corpus.models.reviews import KeptTake
from arqam.corpus.review import decisions
from arqam.corpus.studies import participants
from arqam.corpus.takes import copies
from arqam.corpus.words import pictures
from arqam.errors import Refused
from arqam.languages.models import Language
from arqam.privacy import deletion, inventory, ledger, paying, revoking, sweeping
from arqam.privacy.models import Deletion
from arqam.privacy.withdrawal import apply_ledger, withdraw
from arqam.releases import building
from arqam.review.speakers.remaining import left_by_withdrawals
from arqam.training.runs import snapshots
from recognizer.audio.decoding import decode
from tests import sounds
from tests.arqam.moving.conftest import new_campaign, run, write_corpus
from tests.cast import Visitor, approve
from tests.conftest import signed_in

MOVED = """
    corpus.Agreement corpus.Answer corpus.Block corpus.Campaign corpus.Clip corpus.ClipFeatures corpus.Consent
    corpus.EntryLink corpus.Import corpus.KeptTake corpus.Participant corpus.Question corpus.Respelling corpus.Review
    corpus.Source corpus.Speaker corpus.Study corpus.Take corpus.Tombstone corpus.Vote corpus.WordDetails
    privacy.ImportDeletion privacy.Withdrawal privacy.Withdrawal_remaining releases.Release releases.ReleasedSpeaker
    training.Evaluation training.Experiment training.ModelVersion training.Outcome training.OutsideRecording
    training.OutsideSpeaker training.Snapshot training.SnapshotClip training.SnapshotSeries training.StringOutcome
    training.TestSet training.TrainingRun
"""
# What an arrival changes on purpose, beside ids.
CHANGED = {*Campaign.OF_A_MOVE, "slug", "reviewer"}
LINK = "a-private-link"
IMPORTED = [("aa", "huda", 71), ("ee", "omar", 72)]


def test_every_table_is_moved_or_knowingly_left():
    """A new table goes in `MOVED`, with rows in `fill`, or in `tables.LEFT`. Ids inside its text need renumbering."""
    labels = {table._meta.label for table in apps.get_models(include_auto_created=True) if not tables.is_left(table)}
    assert labels == {table._meta.label for table in tables.paths()} == set(MOVED.split())
    for table in tables.paths():
        assert all(key.related_model in {User, *tables.paths()} for key in tables.foreign_keys(table)), table
    assert all(apps.get_model(label) for label in " ".join(tables.LEFT.values()).split())


def fill(campaign, folder):
    """Give a campaign a row in every table that moves."""
    admin = signed_in("admin", Role.ADMIN)
    crowd = [Visitor(campaign) for _ in range(4)]
    takes = [visitor.record() for visitor in crowd]
    for take in takes:
        approve(admin, take)
    Speaker.objects.filter(pk=crowd[0].speaker.pk).update(link_digest=speakers.digest(LINK))
    Study.objects.create(campaign=campaign, id_parameter="PID")
    for visitor, name in ((crowd[0], "stayed"), (crowd[3], "left")):
        done = {"started": True, "finished_at": timezone.now(), "id_digest": participants.digest_of(campaign, name)}
        campaign.participants.create(speaker=visitor.speaker, external_id=name, **done)
    options = ("--campaign", campaign.slug)
    imported = run("import_corpus", write_corpus(folder / "in", IMPORTED), "--approve", "--licence", "CC0", *options)
    assert imported["imported"] == 2, imported
    building.build(building.request(campaign, "audiofolder", denoised=False, mfcc=False).pk)
    withdraw(campaign.speakers.get(name="omar"))
    left = withdraw(crowd[3].speaker)
    paying.set_paid(campaign, campaign.participants.filter(speaker=None).values_list("pk", flat=True), paid=True)
    building.build(building.request(campaign, "kaldi", denoised=False, mfcc=False).pk)
    run("train", "--model", "instant", *options)
    run("evaluate", "--model", "instant", "--on", write_corpus(folder / "outside", [("oo", "Zaid", 73)]), *options)

    left.remaining.add(takes[1])
    KeptTake.objects.create(take=takes[1], withdrawn_id=left.speaker_id)
    question = campaign.questions.create(key="town", text={"en": "Town?"}, kind="text")
    question.answers.create(speaker=crowd[0].speaker, value="Fes")
    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    pictures.set_picture(campaign, "aa", pictures.shrink(picture.getvalue()))
    campaign.entry_links.create(code="unused")
    campaign.respellings.create(old="a", new="aa")
    campaign.experiments.create(preset="dialects")
    campaign.evaluations.first().strings.create(clip=takes[0].clips.first(), said=["aa"], heard=[])
    apps.get_model("corpus.Block").objects.create(speaker=crowd[0].speaker, words=["aa"], passes=0)
    apps.get_model("privacy.ImportDeletion").objects.create(target=campaign.imports.get(), status="cancelled")
    Language.objects.create(code="kab", name="Taqbaylit")
    Campaign.objects.filter(pk=campaign.pk).update(name={"en": "Vowels", "kab": "Tiɣra"})
    campaign.refresh_from_db()
    return sounds.wav(voice=1000 * crowd[3].speaker.pk)


def contents(campaign):
    """Every row of a campaign, with each id replaced by its rank in its table."""
    rows = {table: list(tables.rows_of(table, campaign.pk).order_by("pk").values()) for table in tables.paths()}
    ranks = {table: {row[table._meta.pk.attname]: n for n, row in enumerate(rows[table])} for table in rows}

    def described(field, value):
        if field.name in CHANGED or tables.is_reset(field):
            return None
        if field.model is Review and field.name in ("before", "after"):
            return {ranks[Clip][int(pk)]: state for pk, state in value.items()}
        if value is not None and (field.is_relation or isinstance(field, AutoField)):
            return ranks[field.related_model or field.model][value]
        return value

    return {
        table._meta.label: [
            {field.name: described(field, row[field.attname]) for field in table._meta.concrete_fields} for row in found
        ]
        for table, found in rows.items()
    }


def stored(folder, pattern):
    return sorted(path.read_bytes() for path in folder.rglob(pattern))


def test_a_campaign_arrives_whole_beside_others_and_carries_on(elsewhere, tmp_path, settings):
    with elsewhere():
        campaign = new_campaign("vowels")
        neighbour = Visitor(new_campaign("neighbour"))
        withdrawn_recording = fill(campaign, tmp_path)
        neighbour.record(sounds.wav(voice=1000 * campaign.speakers.earliest("pk").pk))
        assert SharedSound.objects.exists()
        exported = run("export", tmp_path / "release before", "--campaign", "vowels")
        before, digest = contents(campaign), snapshots.corpus_digest(campaign)
        run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
        secrets = [neighbour.speaker.public_id.hex, "neighbour", User.objects.get().password, "omar"]
    assert all(before.values()), [label for label, rows in before.items() if not rows]
    assert [secret for secret in secrets if secret.encode() in (tmp_path / "packed").read_bytes()] == []
    assert (tmp_path / "packed").stat().st_mode & 0o077 == 0

    own = new_campaign("vowels")
    admin = signed_in("admin", Role.ADMIN)
    for voice in (5, 6):
        approve(admin, Visitor(own).record(sounds.wav(voice=voice)))
    building.build(building.request(own, "audiofolder", denoised=False, mfcc=False).pk)
    own_before, own_release = contents(own), default_storage.open(own.releases.get().key).read()
    with pytest.raises(CommandError, match="is called “vowels” already"):
        run("unpack_campaign", tmp_path / "packed")
    answer = run("unpack_campaign", tmp_path / "packed", "--slug", "moved")
    moved = Campaign.objects.get(slug="moved")

    assert answer == {"campaign": "moved", "speakers": 4, "takes": 4, "withdrawn": 0}
    assert min(moved.id_shift, moved.speaker_shift, moved.clip_shift) > 0
    assert contents(moved) == before and contents(own) == own_before
    assert default_storage.open(own.releases.get().key).read() == own_release
    sweeping.sweep_storage()
    for pattern in ("*.original", "*.arqam", "*.zip", "*.recording"):
        assert stored(tmp_path / "old", pattern), pattern
        assert set(stored(tmp_path / "old", pattern)) <= set(stored(settings.MEDIA_ROOT, pattern)), pattern
    kept_zip = b"".join(admin.get(f"/releases/{moved.releases.get(format='kaldi').pk}/download/").streaming_content)
    assert "train/wav.scp" in zipfile.ZipFile(io.BytesIO(kept_zip)).namelist()
    assert Language.objects.get().name == "Taqbaylit"

    # Its reviewer is not the admin here, and cannot sign in.
    reviewer = User.objects.filter(review__take__campaign=moved).distinct().get()
    assert (reviewer.username, reviewer.is_active, reviewer.has_usable_password()) == ("admin (moved)", False, False)
    # Nothing is new to the schedule, or to those who hold a release or predictions for one.
    assert snapshots.corpus_digest(moved) == digest
    assert run("export", tmp_path / "release after", "--campaign", "moved")["version"] == exported["version"]
    table = (tmp_path / "release before/test/metadata.csv").read_text()
    assert (tmp_path / "release after/test/metadata.csv").read_text() == table
    (tmp_path / "predicted.csv").write_text(table.replace(",label,", ",prediction,"))
    test_sets = moved.test_sets.count()
    scored = run("evaluate", "--predictions", tmp_path / "predicted.csv", "--name", "theirs", "--campaign", "moved")
    assert (scored["accuracy"], scored["clips"], moved.test_sets.count()) == (1, 3, test_sets)

    # Keyed digests still know a withdrawn recording, a paid id, and imported names, though the key here is another.
    assert copies.was_withdrawn(copies.identify(decode(sounds.reencoded(decode(withdrawn_recording)))))
    for name in ("left", "stayed"):
        with pytest.raises(Refused, match="already been used"):
            participants.require_unused(moved, participants.digest_of(moved, name))
    write_corpus(tmp_path / "in", [("oo", "huda", 74), ("oo", "omar", 75)])
    assert run("import_corpus", tmp_path / "in", "--licence", "CC0", "--campaign", "moved")["imported"] == 1
    assert [(one.name, one.takes.count()) for one in moved.speakers.exclude(name="")] == [("huda", 2)]

    first_import = moved.imports.earliest("created_at")
    assert moved.releases.get(format="kaldi") in revoking.holding_takes(moved, first_import.takes.all())

    speaker = speakers.find_by_link(LINK)
    assert Client().get(f"/s/{LINK}/").cookies and speaker.campaign == moved
    decisions.undo(Review.objects.get(take__speaker=speaker))
    assert set(moved.clips.filter(take__speaker=speaker).values_list("status", flat=True)) == {"pending"}
    withdraw(speaker)
    assert moved.versions.get().retired and not moved.releases.filter(revoked_at=None).exists()
    assert len(ledger.on_file()) == 4

    with pytest.raises(CommandError, match=r"here already, as “moved”.*delete that copy first"):
        run("unpack_campaign", tmp_path / "packed", "--slug", "twice")
    assert AuditEntry.objects.filter(action="campaign_unpacked").get().campaign == moved


def test_a_chat_and_its_withdrawals_are_known_after_two_moves(elsewhere, tmp_path):
    def chat(*notes):
        (tmp_path / "chat").mkdir(exist_ok=True)
        lines = [f"1/2/24, 10:0{n} - {who}: PTT-20240102-WA000{n}.opus (file attached)" for n, who in enumerate(notes)]
        (tmp_path / "chat/WhatsApp Chat with us.txt").write_text("\n".join(lines))
        for number in range(len(notes)):
            (tmp_path / f"chat/PTT-20240102-WA000{number}.opus").write_bytes(sounds.wav(voice=number + 1))
        return run("import_corpus", tmp_path / "chat", "--campaign", "vowels")

    with elsewhere("first"):
        campaign = new_campaign("vowels")
        chat("Huda", "Omar", "Zaid")
        withdraw(campaign.speakers.order_by("pk")[1])
        run("pack_campaign", tmp_path / "once", "--campaign", "vowels")
    with elsewhere("second"):
        new_campaign("own")
        run("unpack_campaign", tmp_path / "once")
        withdraw(Speaker.objects.latest("pk"))
        run("pack_campaign", tmp_path / "twice", "--campaign", "vowels")
    for slug in "abc":
        new_campaign(slug)
    run("unpack_campaign", tmp_path / "twice")

    assert chat("Huda", "Omar", "Zaid", "Huda", "Omar", "Zaid")["imported"] == 1
    assert (Speaker.objects.get().takes.count(), Campaign.objects.get(slug="vowels").sources.count()) == (2, 1)
    assert [copies.was_withdrawn(copies.identify(sounds.note(voice=voice))) for voice in (1, 2, 3)] == [0, 1, 1]


@pytest.mark.parametrize("list_comes_first", [False, True])
def test_whoever_withdraws_after_the_packing_is_left_out(elsewhere, tmp_path, digits, list_comes_first):
    with elsewhere():
        crowd = [Visitor(digits, dialect="arz") for _ in range(3)]
        leaving = crowd[0].send(sounds.wav()).json()["id"]
        withdraw(crowd[1].speaker)
        run("pack_campaign", tmp_path / "packed")
        withdraw(crowd[0].speaker)

    def unpack():
        return run("unpack_campaign", tmp_path / "packed")["withdrawn"]

    def apply_their_list():
        ledger.add(ledger.read(tmp_path / "old.jsonl"))
        return apply_ledger()

    steps = (apply_their_list, unpack) if list_comes_first else (unpack, apply_their_list)
    assert [step() for step in steps] == [0, 1]
    sweeping.delete_loose_files()
    # It has taken the place of the unused campaign that every instance starts with.
    moved = Campaign.objects.get()
    assert (moved.slug, moved.speakers.get().public_id) == (digits.slug, crowd[2].speaker.public_id)
    assert moved.tombstones.count() == 2 and not Take.objects.filter(pk=leaving).exists()
    assert list(inventory.stored_keys()) == [moved.moved_key_file]
    assert copies.was_withdrawn(copies.identify(decode(sounds.wav())))


def test_a_recording_that_was_withdrawn_here_is_shown_to_the_admin(elsewhere, tmp_path):
    with elsewhere():
        arriving = Visitor(new_campaign("vowels")).record(sounds.wav(voice=9))
        run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
    withdraw(Visitor(own := new_campaign("own")).record(sounds.wav(voice=9)).speaker)
    run("unpack_campaign", tmp_path / "packed")
    assert [row.take for row in left_by_withdrawals(own)] == [arriving]


def test_through_the_site(elsewhere, settings, django_capture_on_commit_callbacks):
    with elsewhere():
        Visitor(campaign := new_campaign("vowels")).record()
        admin, limited = signed_in("admin", Role.ADMIN), signed_in("limited", Role.ADMIN)
        limited.user.limit_to([campaign.pk])
        address = "/admin/campaigns/vowels/manage/pack/"
        assert limited.post(address).status_code == 403
        packed = b"".join(admin.post(address).streaming_content)
        assert list(AuditEntry.objects.values_list("action", "user")) == [("campaign_packed", admin.user.pk)]
        limit, settings.MAX_CAMPAIGN_UPLOAD_BYTES = settings.MAX_CAMPAIGN_UPLOAD_BYTES, 1000
        assert "arqam pack_campaign" in admin.post(address, follow=True).text
        settings.MAX_CAMPAIGN_UPLOAD_BYTES = limit
    admin = signed_in("host", Role.ADMIN)

    def upload(content, **form):
        form["file"] = SimpleUploadedFile("vowels.campaign", content)
        return admin.post("/admin/new-campaign/from-instance/", form, follow=True)

    def work(job):
        with django_capture_on_commit_callbacks(execute=True):
            arrivals.run(job.pk)
        return admin.get(f"/admin/new-campaign/from-instance/{job.pk}/").text

    assert "is not a packed campaign" in upload(json.dumps({"arqam_campaign": 1}).encode()).text
    upload(packed, once="a double click"), upload(packed, once="a double click")
    upload(packed, slug="from-another-tab")
    first, second = Arrival.objects.order_by("created_at")
    sweeping.sweep_storage()
    assert "/admin/campaigns/vowels/" in work(first) and "/admin/campaigns/vowels/" in work(first)
    assert "It is paused" not in work(first)
    Campaign.objects.filter(slug="vowels").update(paused=True)
    assert "It is paused" in work(first)
    assert "here already" in work(second) and "is called “vowels” already" in upload(packed).text
    assert Take.objects.count() == 1 and not list(default_storage.keys_under("arrivals"))
    assert AuditEntry.objects.get(action="campaign_unpacked").user == admin.user


def test_a_packed_campaigns_secrets_do_not_give_the_pseudonyms_of_another(vowels, tmp_path):
    """They are public, so whoever could work one out from a name would know that this person is in that corpus."""
    other = new_campaign("other")
    run("import_corpus", write_corpus(tmp_path / "in", IMPORTED), "--campaign", "other")
    run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
    assert other.speaker_salt.encode() not in (tmp_path / "packed").read_bytes()
    huda = other.speakers.get(name="huda")
    scope = huda.source.speaker_scope
    assert huda.public_id in SourceSpeakers(other.pk, scope)._public_ids("huda")
    Campaign.objects.filter(pk=other.pk).update(speaker_salt=vowels.speaker_salt)
    assert huda.public_id not in SourceSpeakers(other.pk, scope)._public_ids("huda")


def test_a_file_that_would_give_anothers_unsalted_pseudonyms_needs_a_trusted_holder(vowels, tmp_path):
    other = new_campaign("other")
    Campaign.objects.filter(pk=other.pk).update(has_unsalted_ids=True)
    admin = signed_in("admin", Role.ADMIN)
    page = "/admin/campaigns/vowels/manage/"

    with pytest.raises(CommandError, match=r"another campaign \(other\).*--trusted"):
        run("pack_campaign", tmp_path / "packed", "--campaign", "vowels")
    assert not (tmp_path / "packed").exists()
    assert "--trusted" in admin.post(f"{page}pack/", follow=True).text
    assert 'name="trusted"' in admin.get(page).text

    assert run("pack_campaign", tmp_path / "packed", "--campaign", "vowels", "--trusted")["bytes"]
    assert admin.post(f"{page}pack/", {"trusted": "on"}).streaming
    # Its own speakers are in the file anyway.
    assert run("pack_campaign", tmp_path / "own", "--campaign", "other")["bytes"]

    Campaign.objects.filter(pk=other.pk).update(moved_key_file="keys/another.key")
    assert 'name="trusted"' not in admin.get(page).text


def test_deleting_a_campaign_with_unsalted_ids_does_not_make_the_key_safe(vowels, tmp_path):
    def delete(slug, **fields):
        Campaign.objects.filter(pk=new_campaign(slug).pk).update(**fields)
        deletion.request(Campaign.objects.get(slug=slug))
        # It cannot run inside a test's transaction.
        with mock.patch("arqam.privacy.scrubbing.scrub"):
            deletion.finish(Deletion.objects.latest("pk").pk)

    delete("salted", has_unsalted_ids=False)
    assert run("pack_campaign", tmp_path / "before", "--campaign", "vowels")["bytes"]

    delete("unsalted", has_unsalted_ids=True)
    assert not Campaign.with_deleted.filter(has_unsalted_ids=True).exists()
    with pytest.raises(CommandError, match=r"one that has been deleted.*--trusted"):
        run("pack_campaign", tmp_path / "after", "--campaign", "vowels")
