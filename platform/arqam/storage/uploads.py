"""Where a large upload waits while its request is handled."""

import tempfile
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, TemporaryFileUploadHandler


class UnnamedFileHandler(TemporaryFileUploadHandler):
    """Spools an upload to a file with no name.

    Django's own temporary files have names, so a killed process would leave a voice behind.
    """

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        FileUploadHandler.new_file(self, *args, **kwargs)
        unnamed = tempfile.TemporaryFile(dir=settings.SCRATCH_DIR)  # noqa: SIM115 (the request closes it)
        self.file = UploadedFile(unnamed, self.file_name, self.content_type, 0, self.charset)  # type: ignore[assignment]

    def upload_interrupted(self) -> None:
        if hasattr(self, "file"):
            self.file.close()
