from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("notifications", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="cause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("unreachable", "The server could not be reached."),
                    ("timed_out", "The server did not answer in time."),
                    ("insecure", "No secure connection could be made. Check the server's certificate."),
                    ("login_refused", "The mail server refused the user name or the password."),
                    ("refused", "The server refused it."),
                ],
                max_length=16,
            ),
        ),
    ]
