"""Put each snapshot into a series, and keep one row for a clip that did not change from one to the next."""

from django.db import migrations

FROZEN = ("clip_id", "label", "start", "end", "split")
ROWS_AT_ONCE = 2000


def selection_of(snapshot):
    if snapshot.runs.filter(purpose="automatic").exists():
        return "lesson"
    return "all" if snapshot.clips.exclude(split="test").exists() else "test"


def share(series, rows):
    def store(first_seen, until):
        made = (
            rows.model(series_id=series.pk, since=since, until=until, **dict(zip(FROZEN, clip, strict=True)))
            for clip, since in first_seen
        )
        while batch := [row for _place, row in zip(range(ROWS_AT_ONCE), made, strict=False)]:
            rows.bulk_create(batch)

    # The number of the snapshot since which each clip has been as it is.
    current = {}
    for snapshot in series.snapshots.order_by("number"):
        ended = current
        current = {clip: ended.pop(clip, snapshot.number) for clip in snapshot.clips.values_list(*FROZEN).iterator()}
        store(ended.items(), snapshot.number)
    store(current.items(), None)


def forwards(apps, schema_editor):
    alias = schema_editor.connection.alias
    all_series = apps.get_model("training", "SnapshotSeries").objects.using(alias)
    for snapshot in apps.get_model("training", "Snapshot").objects.using(alias).order_by("pk"):
        series, _is_new = all_series.get_or_create(campaign_id=snapshot.campaign_id, selection=selection_of(snapshot))
        series.latest += 1
        series.save()
        snapshot.series = series
        snapshot.number = series.latest
        snapshot.save()
    for series in all_series.all():
        share(series, apps.get_model("training", "SharedClip").objects.using(alias))


class Migration(migrations.Migration):
    dependencies = [("training", "0011_snapshot_series")]

    operations = [migrations.RunPython(forwards)]
