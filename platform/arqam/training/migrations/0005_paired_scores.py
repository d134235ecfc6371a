from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("training", "0004_verdict_after_lost")]

    operations = [migrations.RenameField(model_name="modelversion", old_name="contest", new_name="paired_scores")]
