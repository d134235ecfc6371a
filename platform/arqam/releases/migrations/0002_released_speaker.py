import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    """Only the model's name changes. Its table stays as it is."""

    dependencies = [("releases", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Share", "ReleasedSpeaker"),
                migrations.AlterModelTable("ReleasedSpeaker", "releases_share"),
                migrations.AlterField(
                    "ReleasedSpeaker",
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="released_speakers",
                        to="releases.release",
                    ),
                ),
            ]
        )
    ]
