"""Taking a voice out of everything."""

from uuid import UUID

from django.db import connection, transaction
from django.db.models import Q

from arqam.corpus import campaigns, files
from arqam.corpus.intake import uploads
from arqam.corpus.models import Campaign, Speaker, Split, Take
from arqam.corpus.takes import copies
from arqam.jobs.models import JobStatus
from arqam.privacy import ledger
from arqam.privacy.models import Withdrawal
from arqam.releases import revoking
from arqam.training import runs


def withdraw(speaker: Speaker) -> Withdrawal:
    """Files go before rows: if this is cut short, the speaker still exists and can withdraw again."""
    with transaction.atomic():
        campaign = campaigns.lock(speaker.campaign_id)
        job = campaign.withdrawals.create(status=JobStatus.DONE)
        if not Speaker.objects.filter(pk=speaker.pk).exists():
            return job
        job.remaining.set(copies.held_by_others(speaker))
        campaign.snapshots.filter(clips__take__speaker=speaker, clips__split=Split.TRAIN).update(tainted=True)
        revoking.revoke_for(speaker)
        # The same recording may have been sent, and refused, under another name.
        takes = Take.objects.filter(Q(speaker=speaker) | Q(duplicate_of__speaker=speaker))
        for take_id in takes.values_list("pk", flat=True):
            files.delete_all(take_id)
        marks = copies.marks_of(takes)
        takes.delete()
        gone: dict[UUID, list[str]] = {speaker.public_id: marks} | {
            alias.public_id: [] for alias in speaker.aliases.all()
        }
        for public_id, own in gone.items():
            copies.bury(campaign, public_id, own)
        ledger.add_or_log(ledger.entry(campaign.slug, public_id, own) for public_id, own in gone.items())
        if speaker.source_id or speaker.aliases.exists():
            uploads.forget_speaker(speaker)
        Speaker.objects.filter(pk=speaker.pk).delete()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        # The write-ahead log still holds the pages as they were before the deletion.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    # Another campaign may have loaded a model that was trained in this one.
    for affected in Campaign.objects.all():
        runs.replace_tainted(affected)
    return job


def apply_ledger() -> int:
    """Withdraws again whoever an older copy of the database has brought back. Returns how many."""
    buried, count = {entry["speaker"] for entry in ledger.in_database()}, 0
    entries = [entry for entry in ledger.on_file() if entry["speaker"] not in buried]
    for entry in entries:
        if speaker := Speaker.objects.filter(public_id=entry["speaker"]).first():
            withdraw(speaker.merged_into or speaker)
            count += 1
    for campaign in Campaign.objects.filter(slug__in={entry["campaign"] for entry in entries}):
        own = [entry for entry in entries if entry["campaign"] == campaign.slug]
        for entry in own:
            campaign.tombstones.update_or_create(speaker_id=entry["speaker"], defaults={"marks": entry["marks"]})
    return count
