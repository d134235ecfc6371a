"""Set aside the takes whose source's licence may not be theirs, and name the zips that are staged."""

from datetime import timedelta
from itertools import pairwise

from django.db import migrations

_CHATS = "whatsapp"
_PUBLIC = "arabic-speech-commands"
# One run of an import stores its takes closer together than this.
_LONGEST_PAUSE_IN_A_RUN = timedelta(minutes=1)


def _came_in_several_runs(source, takes, imports):
    """After one run, the licence was given with it or for it. After more, any of them may have given none."""
    reports = imports.filter(campaign_id=source.campaign_id, name=source.name).values_list("report", flat=True)
    if sum(bool(report.get("imported")) for report in reports) > 1:
        return True
    stored_at = takes.order_by("created_at").values_list("created_at", flat=True)
    return any(later - earlier > _LONGEST_PAUSE_IN_A_RUN for earlier, later in pairwise(stored_at))


def set_takes_aside(apps, schema_editor):
    alias = schema_editor.connection.alias
    sources = apps.get_model("corpus", "Source").objects.using(alias)
    imports = apps.get_model("corpus", "Import").objects.using(alias)
    for source in list(sources.exclude(licence="").exclude(key=_PUBLIC)):
        takes = apps.get_model("corpus", "Take").objects.using(alias).filter(source_id=source.pk)
        doubtful = takes.filter(licence="")
        if not doubtful.exists():
            continue
        if source.key == _CHATS or _came_in_several_runs(source, takes, imports):
            waiting = sources.create(
                campaign_id=source.campaign_id,
                key=f"waiting-{source.pk}",
                name=source.name,
                credit=source.credit,
                blocked=source.blocked,
                waits_for_id=source.pk,
            )
            doubtful.update(source_id=waiting.pk)


def name_staged_zips(apps, schema_editor):
    imports = apps.get_model("corpus", "Import").objects.using(schema_editor.connection.alias)
    for job in imports.iterator(chunk_size=1):
        if job.plan:
            # A withdrawal used to leave the zips of queued and running imports as they were.
            imports.filter(pk=job.pk).update(staged_file=f"imports/{job.pk}.zip", needs_redaction=True)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0012_sources_and_staging")]

    operations = [
        migrations.RunPython(set_takes_aside),
        migrations.RunPython(name_staged_zips),
    ]
