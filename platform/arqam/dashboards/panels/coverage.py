"""What the corpus holds."""

from collections import Counter, defaultdict

from django.db.models import Count
from django.utils.translation import gettext as _

from arqam.corpus import campaigns
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign, Clip, ClipStatus, Split
from arqam.dashboards.panels import charts
from arqam.dashboards.panels.panel import Cell, Column, Kind, Panel, Row, shade
from arqam.dashboards.panels.traits import MINOR_TRAITS, trait_name, trait_titles
from arqam.training.evaluation import results

# Nobody can be asked to find speakers of these.
_UNNAMED_DIALECTS = {"", "other", "unsure"}


class Coverage:
    """Counts a campaign's speakers and approved clips. `speakers` and `test_speakers` are by dialect."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self._profiles = list(campaigns.counted_speakers(campaign.pk).values(*results.TRAITS, "split"))
        self.speakers = Counter(profile["dialect"] for profile in self._profiles)
        self.test_speakers = Counter(profile["dialect"] for profile in self._profiles if profile["split"] == Split.TEST)
        self._clips = _approved_clips(campaign)

    @property
    def wanted_dialects(self) -> set[str]:
        """The dialects that the campaign has, offers, or has set a target for."""
        return {*self.speakers, *self.campaign.targets, *self.campaign.own_dialects} - _UNNAMED_DIALECTS

    def clips_per_word(self, dialect: str) -> list[int]:
        """A dialect's approved clips of each word, in the vocabulary's order."""
        counts = self._clips.get(dialect, Counter())
        return [counts[word] for word in self.campaign.vocabulary]

    def panels(self) -> list[Panel]:
        """Clips by dialect and word, and speakers by their other traits."""
        return [self.by_dialect(), *(self._by_trait(trait) for trait in MINOR_TRAITS)]

    def by_dialect(self, *, fewest_speakers: int = 0) -> Panel:
        """A heat map of approved clips, without the dialects that have fewer than `fewest_speakers`."""
        words = self.campaign.vocabulary
        known = {*self.speakers, *self._clips, *self.wanted_dialects}
        dialects = [dialect for dialect in known if self.speakers[dialect] >= fewest_speakers]
        dialects.sort(key=lambda dialect: (-self.speakers[dialect], dialect))
        names = [dialect_name(dialect) for dialect in dialects]
        most_clips = max((count for dialect in dialects for count in self._clips.get(dialect, {}).values()), default=1)
        rows: list[Row] = []
        chart_cells = []
        for dialect, name in zip(dialects, names, strict=True):
            cells = [Cell(count, shade=shade(count / most_clips, good=True)) for count in self.clips_per_word(dialect)]
            rows.append([name, self.speakers[dialect], *cells])
            chart_cells.append([(str(cell.value), cell.shade) for cell in cells])
        return Panel(
            "coverage",
            _("Approved clips by dialect and word"),
            columns=[Column(_("Dialect")), *(Column(title, Kind.NUMBER) for title in (_("Speakers"), *words))],
            rows=rows,
            chart=charts.grid(_("Word"), _("Dialect"), words, names, chart_cells),
            layout="wide grid",
        )

    def _by_trait(self, trait: str) -> Panel:
        counts = Counter(profile[trait] for profile in self._profiles)
        title = trait_titles()[trait]
        rows = [[trait_name(trait, value), count] for value, count in sorted(counts.items())]
        return Panel(f"speakers-{trait}", title, [Column(title), Column(_("Speakers"), Kind.NUMBER)], rows)


def _approved_clips(campaign: Campaign) -> dict[str, Counter[str]]:
    """Counts by dialect, and then by word."""
    approved = Clip.objects.unblocked().filter(status=ClipStatus.APPROVED, campaign=campaign)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for dialect, word, count in (
        approved.order_by().values_list("take__speaker__dialect", "label").annotate(Count("pk"))
    ):
        counts[dialect][word] = count
    return dict(counts)
