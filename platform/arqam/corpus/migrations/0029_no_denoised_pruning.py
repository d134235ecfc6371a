from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("corpus", "0028_no_stored_wavs")]

    operations = [migrations.RemoveField(model_name="take", name="denoised_pruned")]
