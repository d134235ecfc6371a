import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("training", "0012_shared_snapshot_clips")]

    operations = [
        migrations.DeleteModel(name="SnapshotClip"),
        migrations.RenameModel(old_name="SharedClip", new_name="SnapshotClip"),
        migrations.AlterField(
            model_name="snapshot",
            name="series",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="snapshots", to="training.snapshotseries"
            ),
        ),
        migrations.AddIndex(
            model_name="snapshotclip", index=models.Index(fields=["series", "clip"], name="snapshot_clips_in_order")
        ),
        migrations.AddIndex(
            model_name="snapshotclip",
            index=models.Index(condition=models.Q(until__isnull=False), fields=["series", "until"], name="ended_clips"),
        ),
    ]
