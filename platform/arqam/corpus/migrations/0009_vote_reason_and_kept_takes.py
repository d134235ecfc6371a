import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0008_pinned_starter"),
    ]

    operations = [
        migrations.AddField(
            model_name="vote",
            name="reason",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.CreateModel(
            name="KeptTake",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withdrawn_id", models.UUIDField()),
                (
                    "take",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="corpus.take"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("take", "withdrawn_id"), name="kept_once")],
            },
        ),
    ]
