"""The index by which a recording is known again in any encoding."""

from django.db import models

from arqam.corpus.models.takes import Take


class StoredFingerprint(models.Model):
    """What a take is known by in any encoding. `landmarks` holds a `Fingerprint`."""

    take = models.OneToOneField(Take, on_delete=models.CASCADE, related_name="stored_fingerprint")
    landmarks = models.BinaryField()
    # The digest of a recording that the starters heard and that this take holds, if there is one.
    starter_digest = models.CharField(max_length=16, blank=True)

    class Meta:
        db_table = "corpus_fingerprint"
        indexes = [
            models.Index(
                fields=["starter_digest", "take"], condition=models.Q(starter_digest__gt=""), name="heard_by_starters"
            )
        ]

    def __str__(self) -> str:
        return f"Fingerprint of take {self.take_id}"


class FingerprintKey(models.Model):
    """One way to find a landmark. Its short sketch rules out most chance hits without fetching the fingerprint."""

    fingerprint = models.ForeignKey(StoredFingerprint, on_delete=models.CASCADE, related_name="keys")
    key = models.BigIntegerField(db_index=True)
    short_sketch = models.BinaryField()

    def __str__(self) -> str:
        return str(self.key)


class SharedSound(models.Model):
    """A moment of one take that is the same sound as a moment of another. Each is stored in both directions."""

    take = models.ForeignKey(Take, on_delete=models.CASCADE, related_name="shared_sounds")
    seconds = models.FloatField()
    other = models.ForeignKey(Take, on_delete=models.CASCADE, related_name="+")
    other_seconds = models.FloatField()

    def __str__(self) -> str:
        return f"Take {self.take_id} at {self.seconds} s"
