from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0007_shown_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="pinned_starter",
            field=models.CharField(blank=True, max_length=32),
        ),
    ]
