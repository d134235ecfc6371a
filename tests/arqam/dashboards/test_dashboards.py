import csv
import io
import zipfile

import pytest
from django.test import Client
from sklearn import metrics
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from arqam.corpus import speakers
from arqam.corpus.models import Campaign, Clip, SharedSound, Speaker
from arqam.privacy.withdrawal import withdraw
from arqam.training.models import Outcome
from arqam.training.versions import promotion
from tests import scored
from tests.cast import approve
from tests.pages import Page

PAGE = "/models/vowels/1/"


@pytest.fixture
def clips(vowels):
    return scored.crowd(vowels, {("north", "female"): 3, ("north", "male"): 3, ("south", "male"): 2})


def table(client, path, name, **query):
    response = client.get(path, {**query, "download": f"{name}.csv"})
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))[1:]


@pytest.mark.parametrize("chosen", [{}, {"dialect": "north"}, {"dialect": "north", "gender": "male"}])
def test_the_tables_equal_scikit_learns_under_any_filter(vowels, clips, researcher, chosen):
    scored.version(vowels, clips, scored.guesser(vowels, 0.5))
    kept = Outcome.objects.filter(**{f"clip__take__speaker__{name}": value for name, value in chosen.items()})
    said, heard = zip(*kept.values_list("label", "heard"), strict=True)
    expected = metrics.precision_recall_fscore_support(said, heard, labels=vowels.vocabulary)

    for show, normalise in (("counts", None), ("rates", "true")):
        matrix = metrics.confusion_matrix(said, heard, labels=[*vowels.vocabulary, ""], normalize=normalise)[:3]
        assert [
            list(map(float, row[1:])) for row in table(researcher, PAGE, "matrix", show=show, **chosen)
        ] == matrix.tolist()
    for row, wanted in zip(table(researcher, PAGE, "words", **chosen), zip(*expected, strict=True), strict=True):
        assert list(map(float, row[1:5])) == pytest.approx(wanted)


def test_a_small_group_says_so_and_has_no_interval(vowels, clips, researcher):
    scored.version(vowels, clips, lambda clip: "aa")
    north, south = table(researcher, PAGE, "dialects")
    assert float(north[2]) < float(north[1]) == 1 / 3 < float(north[3])
    assert north[4:6] == ["6", "36"]
    assert south[2:6] == ["", "", "2", "12"]
    assert "Too few to judge" in researcher.get(PAGE).text
    assert [row[5] for row in table(researcher, PAGE, "words")] == ["", "aa\xa0(16)", "aa\xa0(16)"]


def test_users_text_stays_text_in_every_form(vowels, researcher):
    hostile = "=1+1</script>\\input{x}_%"
    scored.version(vowels, scored.crowd(vowels, {(hostile, ""): 1}), lambda clip: clip.label)
    assert table(researcher, PAGE, "dialects")[0][0] == "'" + hostile
    assert r"\textbackslash{}input\{x\}\_\% &" in researcher.get(PAGE, {"download": "dialects.tex"}).text
    assert all("1+1</script>" not in researcher.get(path).text for path in (PAGE, PAGE + "report/"))


def test_a_cell_lists_its_clips_and_one_goes_back_to_the_reviewer_who_approved_it(vowels, clips, researcher, reviewer):
    wrong = clips[0]
    approve(reviewer, wrong.take)
    scored.version(vowels, clips, lambda clip: "oo" if clip == wrong else clip.label)
    link = researcher.get(PAGE).context["panels"][0].rows[0][3].link
    assert [outcome.clip for outcome in researcher.get(link).context["page"]] == [wrong]
    assert researcher.get(f"/models/clips/{wrong.pk}.wav").content.startswith(b"RIFF")

    assert researcher.post(f"/models/clips/{wrong.pk}/send-back/", {"next": "//elsewhere/"}).url == "/models/"
    assert reviewer.post("/review/next/?campaign=vowels").json()["take"]["url"] == f"/review/takes/{wrong.take_id}/"
    assert list(Clip.objects.filter(status="pending")) == [wrong]


def test_a_researcher_cannot_hear_a_clip_that_was_never_scored(clips, researcher):
    assert researcher.get(f"/models/clips/{clips[0].pk}.wav").status_code == 404


def test_a_comparison_counts_only_shared_clips_and_tests_over_speakers(vowels, clips, researcher):
    scored.version(vowels, clips[:-6], lambda clip: "aa" if clip.label == "ee" else clip.label)
    scored.version(vowels, clips, lambda clip: clip.label)
    shown = researcher.get("/models/compare/?campaign=vowels").context
    comparison = shown["comparison"]
    assert comparison.clip_count == 42
    assert comparison.right_only_in_second == 14
    assert comparison.right_only_in_first == 0
    assert comparison.p_value_text == f"{2 / 2**7:.3f}"
    assert comparison.conclusion.startswith("lstm-v2 is better")
    assert shown["page"][0][1:] == ("ee", "aa", "ee")


def test_kept_figures_follow_a_withdrawal_and_a_merge(vowels, clips, researcher):
    scored.version(vowels, clips, lambda clip: clip.label)

    def counts():
        return table(researcher, "/models/", "trend", campaign="vowels")[0][-2:]

    assert counts() == ["8", "48"]
    withdraw(clips[0].take.speaker)
    assert counts() == ["7", "42"]
    # The withdrawal found that the whole crowd has one sound, so all of it would follow the merge into training.
    SharedSound.objects.all().delete()
    speakers.merge(Speaker.objects.create(campaign=vowels, split="train"), clips[-1].take.speaker)
    assert counts() == ["6", "36"]


def test_kept_figures_drop_a_speaker_whose_word_turns_up_in_training(vowels, clips, researcher):
    scored.version(vowels, clips, lambda clip: clip.label)
    assert table(researcher, "/models/", "trend", campaign="vowels")[0][-2:] == ["8", "48"]
    copy = scored.crowd(vowels, {("north", ""): 1}, split="train")[0].take
    SharedSound.objects.create(take=clips[0].take, seconds=0.8, other=copy, other_seconds=0.8)
    assert table(researcher, "/models/", "trend", campaign="vowels")[0][-2:] == ["7", "42"]


def test_a_public_dashboard_has_no_audio_filters_or_small_groups(vowels, clips, admin):
    clips += scored.crowd(vowels, {("east", "male"): 5})
    promotion.go_live(vowels, scored.version(vowels, clips, scored.guesser(vowels, 0.8)).ref, pinned=False)
    path = "/c/vowels/dashboard/"
    outsider = Client()
    assert outsider.get(path).status_code == 404
    admin.post("/models/publish/?campaign=vowels", {"public": ""})

    page = outsider.get(path).text
    assert "north" in page
    assert "south" not in page
    assert "/models/" not in page
    assert ".wav" not in page
    # With east shown, or the men, the few who are left could be worked out from the total.
    assert [row[0] for row in table(outsider, path, "dialects")] == ["north"]
    assert 'id="gender"' not in page
    assert table(outsider, path, "matrix", dialect="south") == table(outsider, path, "matrix")
    for speaker in Speaker.objects.order_by("pk")[2:11]:
        withdraw(speaker)
    assert outsider.get(path).context["panels"] == []


def test_a_public_dashboard_shows_no_model_but_the_live_one(vowels, clips):
    Campaign.objects.update(public_dashboard=True)
    live = scored.version(vowels, clips, lambda clip: "aa")
    scored.version(vowels, clips, lambda clip: clip.label)
    page = Client().get("/c/vowels/dashboard/")
    assert "lstm-v" not in page.text
    assert [panel.name for panel in page.context["panels"]] == ["coverage"]

    promotion.go_live(vowels, live.ref, pinned=True)
    page = Client().get("/c/vowels/dashboard/")
    assert page.context["score"].accuracy == 1 / 3
    assert "lstm-v1" in page.text
    assert "lstm-v2" not in page.text


@pytest.mark.parametrize(
    ("query", "speakers", "scope"),
    [
        ("", 8, ["Test", "All", "All", "All"]),
        ("?dialect=north&gender=male&show=rates", 3, ["Test", "north", "Male", "All"]),
        ("?split=validation", 1, ["Validation", "All", "All", "All"]),
    ],
)
def test_the_report_is_the_dashboard_as_filtered_and_says_how(vowels, clips, researcher, query, speakers, scope):
    clips += scored.crowd(vowels, {("south", ""): 1}, split="validation")
    scored.version(vowels, clips, scored.guesser(vowels, 0.5))
    page = Page(researcher, PAGE + query)
    report = researcher.get(next(link for link in page.links if "/report/" in link))

    assert report.context["score"] == page.response.context["score"]
    assert report.context["score"].speakers == speakers
    assert report.context["panels"][0].chart == page.response.context["panels"][0].chart
    assert list(report.context["scope"].values()) == scope
    assert f"Speakers: <bdi>{scope[0]}</bdi>" in report.text


def test_a_release_whose_file_is_lost_says_so(vowels, researcher):
    release = vowels.releases.create(format="kaldi", status="done", sha256="0" * 64)
    assert "missing from storage" in researcher.get(f"/releases/{release.pk}/download/", follow=True).text


def test_collect_next_puts_a_failing_dialect_first_and_names_its_word(vowels, researcher):
    clips = scored.crowd(vowels, {("north", ""): 12, ("south", ""): 6}, takes=6)
    scored.version(vowels, clips, lambda c: "" if (c.take.speaker.dialect, c.label) == ("south", "oo") else c.label)
    Campaign.objects.filter(pk=vowels.pk).update(targets={"east": 50})
    rows = table(researcher, "/models/coverage/", "next", campaign="vowels")
    assert [(row[0], row[2], row[-2]) for row in rows] == [("south", "3", "oo"), ("east", "50", ""), ("north", "0", "")]


def test_coverage_shows_a_wanted_dialect_that_has_no_speakers_yet(vowels, researcher):
    scored.crowd(vowels, {("north", ""): 1})
    Campaign.objects.filter(pk=vowels.pk).update(targets={"east": 50})
    assert table(researcher, "/models/coverage/", "coverage", campaign="vowels") == [
        ["north", "1", "2", "2", "2"],
        ["east", "0", "0", "0", "0"],
        ["south", "0", "0", "0", "0"],
    ]


def test_tensorboard_reads_a_runs_logs(vowels, researcher, tmp_path):
    scored.version(vowels, [], print)
    zipfile.ZipFile(io.BytesIO(researcher.get(PAGE + "tensorboard/").content)).extractall(tmp_path)
    events = EventAccumulator(str(tmp_path / "lstm-v1")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("accuracy/training")] == [(1, 0.25)]
