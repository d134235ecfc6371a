from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0029_no_denoised_pruning"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="storedfingerprint",
            index=models.Index(
                condition=models.Q(("starter_digest__gt", "")),
                fields=["starter_digest", "take"],
                name="heard_by_starters",
            ),
        ),
        migrations.AddIndex(
            model_name="take",
            index=models.Index(fields=["campaign", "created_at"], name="takes_by_age"),
        ),
        migrations.AddIndex(
            model_name="take",
            index=models.Index(fields=["speaker", "status", "source"], name="takes_by_speaker"),
        ),
        migrations.AddIndex(
            model_name="take",
            index=models.Index(fields=["campaign", "status", "speaker", "source"], name="takes_by_status"),
        ),
        migrations.AddIndex(
            model_name="take",
            index=models.Index(
                condition=models.Q(("source__isnull", False)),
                fields=["source", "licence", "created_at"],
                name="takes_by_source",
            ),
        ),
    ]
