"""What the team's pages call each kind of job."""

from django.utils.translation import gettext_lazy as _

BY_KIND = {
    "takes": _("Takes"),
    "runs": _("Training runs"),
    "evaluations": _("Evaluations"),
    "imports": _("Imports"),
    "arrivals": _("Campaigns from other instances"),
    "releases": _("Releases"),
    "withdrawals": _("Withdrawals"),
    "deletions": _("Deletions of campaigns"),
    "import_deletions": _("Deletions of imports"),
}
