import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("table", models.CharField(max_length=16)),
                ("owner", models.BigIntegerField()),
                ("row_id", models.BigIntegerField()),
            ],
            options={
                "indexes": [models.Index(fields=["table", "owner"], name="changes_by_owner")],
            },
        ),
        migrations.CreateModel(
            name="StoredColumns",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("table", models.CharField(max_length=16)),
                ("owner", models.BigIntegerField()),
                ("lineage", models.UUIDField(default=uuid.uuid4)),
                ("changes", models.BigIntegerField(default=0)),
                ("revision", models.BigIntegerField(default=0)),
                ("content", models.BinaryField(default=b"")),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("table", "owner"), name="columns_stored_once")],
            },
        ),
    ]
