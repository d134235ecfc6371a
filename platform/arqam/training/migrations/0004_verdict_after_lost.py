from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("training", "0003_bundle_digest"),
    ]

    operations = [
        migrations.AlterField(
            model_name="modelversion",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("first", "First"),
                    ("no_worse", "No Worse"),
                    ("replacement", "Replacement"),
                    ("after_loaded", "After Loaded"),
                    ("after_lost", "After Lost"),
                    ("worse", "Worse"),
                    ("unmeasured", "Unmeasured"),
                    ("pinned", "Pinned"),
                    ("not_chosen", "Not Chosen"),
                    ("research", "Research"),
                    ("loaded", "Loaded"),
                ],
                max_length=16,
            ),
        ),
    ]
