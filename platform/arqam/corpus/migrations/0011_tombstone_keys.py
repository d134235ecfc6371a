import hashlib

from django.db import migrations


def index_tombstones(apps, schema_editor):
    """Each mark so far is of a take's exact samples, and is its own key."""
    database = schema_editor.connection.alias
    TombstoneKey = apps.get_model("corpus", "TombstoneKey")
    for tombstone in apps.get_model("corpus", "Tombstone").objects.using(database):
        pseudonym = "s" + hashlib.sha256(tombstone.speaker_id.bytes).hexdigest()[:12]
        rows = [TombstoneKey(tombstone_id=tombstone.pk, key=pseudonym)]
        rows += [TombstoneKey(tombstone_id=tombstone.pk, key=mark, mark=mark) for mark in tombstone.marks]
        TombstoneKey.objects.using(database).bulk_create(rows, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0010_fingerprints")]

    operations = [migrations.RunPython(index_tombstones, migrations.RunPython.noop)]
