"""Stored columns, and the rows that have changed since. Both can be rebuilt, so no backup has them."""

import uuid

from django.db import models


class StoredColumns(models.Model):
    """One owner's rows of one of the `tables.TABLES`."""

    table = models.CharField(max_length=16)
    owner = models.BigIntegerField()
    # With `changes`, it tells apart every state that the rows have been in.
    lineage = models.UUIDField(default=uuid.uuid4)
    # How many of its `Change` rows have been deleted.
    changes = models.BigIntegerField(default=0)
    # How often `content` has been written. At 0 there is none.
    revision = models.BigIntegerField(default=0)
    content = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["table", "owner"], name="columns_stored_once")]

    def __str__(self) -> str:
        return f"Columns of {self.table} {self.owner}"


class Change(models.Model):
    """A row that was added, altered or deleted. Only triggers write these."""

    table = models.CharField(max_length=16)
    owner = models.BigIntegerField()
    # 0 where no column has changed, but something that `store.state` covers.
    row_id = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["table", "owner"], name="changes_by_owner")]

    def __str__(self) -> str:
        return f"Change {self.pk}"
