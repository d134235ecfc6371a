from django.db import migrations, models


class Migration(migrations.Migration):
    """Renames three fields. Their columns keep their names, so no table is touched."""

    dependencies = [("corpus", "0013_unconfirmed_licences")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("take", "fingerprint", "digest"),
                migrations.AlterField(
                    "take", "digest", models.CharField(db_column="fingerprint", db_index=True, max_length=16)
                ),
                migrations.RenameField("tombstone", "marks", "keyed_digests"),
                migrations.AlterField("tombstone", "keyed_digests", models.JSONField(db_column="marks", default=list)),
                migrations.RenameField("tombstonekey", "mark", "keyed_digest"),
                migrations.AlterField(
                    "tombstonekey", "keyed_digest", models.CharField(blank=True, db_column="mark", max_length=64)
                ),
            ]
        )
    ]
