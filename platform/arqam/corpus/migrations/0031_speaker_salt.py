from django.db import migrations, models

import arqam.privacy.digests


def forwards(apps, schema_editor):
    """A new column's default is one value for all rows."""
    campaigns = apps.get_model("corpus", "Campaign")._base_manager.using(schema_editor.connection.alias)
    for pk in list(campaigns.values_list("pk", flat=True)):
        campaigns.filter(pk=pk).update(speaker_salt=arqam.privacy.digests.new_salt())


class Migration(migrations.Migration):
    dependencies = [("corpus", "0030_indexes_for_pages")]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="speaker_salt",
            field=models.CharField(default=arqam.privacy.digests.new_salt, max_length=32),
        ),
        migrations.RunPython(forwards, migrations.RunPython.noop),
    ]
