from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("privacy", "0003_deletable_imports")]

    operations = [
        migrations.AddField(
            model_name="deletion", name="exposing_key_file", field=models.CharField(blank=True, max_length=100)
        ),
    ]
