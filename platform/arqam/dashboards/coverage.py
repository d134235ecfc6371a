"""What the corpus holds, and what to collect next."""

import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from django.db.models import Count
from django.http import HttpResponse
from django.utils.translation import gettext as _

from arqam.accounts.access import StaffRequest, researchers_only
from arqam.corpus import campaigns
from arqam.corpus.dialects import dialect_name
from arqam.corpus.models import Campaign, Clip, ClipStatus, Split
from arqam.dashboards import charts, downloads
from arqam.dashboards.failures import trait_name, trait_titles
from arqam.dashboards.panels import Cell, Column, Kind, Panel, shade
from arqam.training.evaluation import results
from arqam.training.evaluation.results import Results
from arqam.training.models import ModelVersion, Verdict
from arqam.training.versions import promotion
from arqam.web.selection import selected_campaign
from recognizer.evaluation.intervals import FEWEST_SPEAKERS

_TEST_SHARE = 0.15
_WORDS_LISTED = 3


def _judged_version(campaign: Campaign) -> ModelVersion | None:
    """The live version, or else the newest of the campaign's model."""
    newest = promotion.listed(campaign).exclude(verdict=Verdict.LOADED).filter(name=campaign.model_name)
    return promotion.measured_live_version(campaign) or newest.first()


class Coverage:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._people = list(campaigns.counted_speakers(campaign.pk).values(*results.TRAITS, "split"))
        self._speakers = Counter(person["dialect"] for person in self._people)
        approved = Clip.objects.unblocked().filter(status=ClipStatus.APPROVED, campaign=campaign)
        self._clips: dict[str, Counter[str]] = defaultdict(Counter)
        for dialect, label, count in (
            approved.order_by().values_list("take__speaker__dialect", "label").annotate(Count("pk"))
        ):
            self._clips[dialect][label] = count

    def panels(self, *, fewest: int = 0) -> list[Panel]:
        return [self._by_dialect(fewest), *(self._by(trait, fewest) for trait in ("gender", "age_band"))]

    def _by_dialect(self, fewest: int) -> Panel:
        words = self._campaign.vocabulary
        shown = [code for code in self._speakers | Counter(list(self._clips)) if self._speakers[code] >= fewest]
        shown.sort(key=lambda code: (-self._speakers[code], code))
        most = max((count for code in shown for count in self._clips[code].values()), default=1)
        counts = [[self._clips[code][word] for word in words] for code in shown]
        cells = [[Cell(count, shade=shade(count / most, good=True)) for count in row] for row in counts]
        names, drawn = list(map(dialect_name, shown)), [[(str(x.value), x.shade) for x in row] for row in cells]
        return Panel(
            "coverage",
            _("Approved clips by dialect and word"),
            [Column(_("Dialect")), *(Column(title, Kind.NUMBER) for title in (_("Speakers"), *words))],
            [[name, self._speakers[code], *row] for name, code, row in zip(names, shown, cells, strict=True)],
            chart=charts.grid(_("Word"), _("Dialect"), words, names, drawn),
            layout="wide grid",
        )

    def _by(self, trait: str, fewest: int) -> Panel:
        counts, title = Counter(person[trait] for person in self._people), trait_titles()[trait]
        rows = [[trait_name(trait, value), count] for value, count in sorted(counts.items()) if count >= fewest]
        return Panel(f"speakers-{trait}", title, [Column(title), Column(_("Speakers"), Kind.NUMBER)], rows)

    def collect_next(self, version: ModelVersion | None) -> Panel:
        campaign = self._campaign
        tested = results.load(version, Split.TEST).words if version else None
        rows = []
        groups = tested.by(results.trait_of(campaign, "dialect")) if tested else {}
        in_test = Counter(person["dialect"] for person in self._people if person["split"] == Split.TEST)
        for code in {*self._speakers, *campaign.targets, *campaign.own_dialects} - {"", "other", "unsure"}:
            to_target = max(0, campaign.targets.get(code, 0) - self._speakers[code])
            to_judge = math.ceil(max(0, FEWEST_SPEAKERS - in_test[code]) / _TEST_SHARE)
            score = groups[code].score() if code in groups else None
            weak = bool(tested and score and score.high is not None and score.high < tested.right.mean())
            reasons = {_("Recognised worse than the rest"): weak, _("Short of its target"): to_target}
            reasons[_("Too few test speakers to judge")] = to_judge
            why = " · ".join(reason for reason, holds in reasons.items() if holds) or None
            wanted = max(to_target, to_judge, self._speakers[code] // 2 if weak else 0)
            row: list[Any] = [dialect_name(code), self._speakers[code], wanted, score]
            rows.append(
                ((not weak, -to_target, -wanted, code), [*row, self._words_needed(code, groups.get(code)), why])
            )
        counts = [Column(_("Speakers"), Kind.NUMBER), Column(_("More wanted"), Kind.NUMBER)]
        columns = [Column(_("Dialect")), *counts, Column(_("Test"), Kind.SCORE), Column(_("Words")), Column(_("Why"))]
        note = _("Most needed first. The words are those that a dialect has fewest clips of, or that fail most in it.")
        if tested:
            note += " " + _("The accuracies are those of %(model)s.") % {"model": version}
        return Panel("next", _("Collect next"), columns, [row for _rank, row in sorted(rows)], note, layout="wide")

    def _words_needed(self, dialect: str, tested: Results | None) -> str | None:
        words = self._campaign.vocabulary
        clips = np.array([self._clips[dialect][word] for word in words])
        need = np.where(clips < 0.75 * clips.max(), 1 - clips / max(1, clips.max()), 0.0)
        if tested:
            wrong, said = (np.bincount(tested.said, x, len(words)) for x in (~tested.right, None))
            need = np.maximum(need, wrong / np.maximum(said, 1))
        return " · ".join(words[n] for n in np.argsort(-need, kind="stable")[:_WORDS_LISTED] if need[n]) or None


@researchers_only
def coverage(request: StaffRequest) -> HttpResponse:
    campaign = selected_campaign(request)
    held = Coverage(campaign)
    panels = [held.collect_next(_judged_version(campaign)), *held.panels()]
    return downloads.show(request, "dashboards/coverage.html", panels, {"campaign": campaign})
