import django.db.models.deletion
from django.db import migrations, models

CASCADE = django.db.models.deletion.CASCADE


class Migration(migrations.Migration):
    dependencies = [("training", "0010_outcomes_of_evaluations")]

    operations = [
        migrations.CreateModel(
            name="SnapshotSeries",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "selection",
                    models.CharField(choices=[("all", "All"), ("test", "Test"), ("lesson", "Lesson")], max_length=12),
                ),
                ("latest", models.PositiveIntegerField(default=0)),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "campaign",
                    models.ForeignKey(on_delete=CASCADE, related_name="snapshot_series", to="corpus.campaign"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "selection"), name="one_series_per_selection")
                ]
            },
        ),
        migrations.AddField(model_name="snapshot", name="number", field=models.PositiveIntegerField(default=0)),
        migrations.AddField(
            model_name="snapshot",
            name="series",
            field=models.ForeignKey(
                null=True, on_delete=CASCADE, related_name="snapshots", to="training.snapshotseries"
            ),
        ),
        # It takes the place and the name of SnapshotClip, once it is filled.
        migrations.CreateModel(
            name="SharedClip",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.PositiveIntegerField()),
                ("until", models.PositiveIntegerField(null=True)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
                (
                    "split",
                    models.CharField(
                        choices=[("train", "Training"), ("validation", "Validation"), ("test", "Test")], max_length=12
                    ),
                ),
                ("clip", models.ForeignKey(on_delete=CASCADE, related_name="+", to="corpus.clip")),
                (
                    "series",
                    models.ForeignKey(
                        db_index=False, on_delete=CASCADE, related_name="+", to="training.snapshotseries"
                    ),
                ),
            ],
        ),
    ]
