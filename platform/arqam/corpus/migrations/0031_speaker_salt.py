from django.db import migrations, models

import arqam.privacy.digests


def forwards(apps, schema_editor):
    campaigns = apps.get_model("corpus", "Campaign")._base_manager.using(schema_editor.connection.alias)
    # A new column's default is one value for all rows.
    for pk in list(campaigns.values_list("pk", flat=True)):
        campaigns.filter(pk=pk).update(speaker_salt=arqam.privacy.digests.new_salt())
    with_imports = campaigns.filter(sources__isnull=False).values("pk")
    campaigns.filter(pk__in=with_imports).update(has_unsalted_ids=True)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0030_indexes_for_pages")]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="speaker_salt",
            field=models.CharField(default=arqam.privacy.digests.new_salt, max_length=32),
        ),
        migrations.AddField(model_name="campaign", name="has_unsalted_ids", field=models.BooleanField(default=False)),
        migrations.RunPython(forwards, migrations.RunPython.noop),
    ]
