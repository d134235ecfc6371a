"""What reviewers call each flag."""

from django.utils.translation import gettext_lazy as _

from recognizer.flags import Flag

FLAG_NAMES = {
    Flag.NOISY: _("Noisy"),
    Flag.QUIET: _("Very quiet"),
    Flag.CLIPPED: _("Distorted"),
    Flag.MUFFLED: _("Muffled"),
    Flag.CUT_OFF: _("Cut off"),
    Flag.DOUBTFUL: _("Doubtful label"),
    Flag.OUT_OF_PLACE: _("Out of order or repeated"),
    Flag.STRAY: _("Stray sound"),
    Flag.MISSING: _("Missing word"),
    Flag.BY_POSITION: _("Labelled by position"),
    Flag.MISCOUNT: _("Wrong number of words"),
    Flag.TRUNCATED: _("Part of the file is lost"),
}
