"""`import_corpus` and `train` on `arabic-digits`, then again on ten copies of its training clips."""

from benchmarks.scratch import describe, measured, scratch_instance, shell
from benchmarks.subjects import loaded, print_table, share_right
from recognizer.models.bundle import Bundle
from recognizer.models.tagger import Tagger

MULTIPLY = """
from arqam.corpus.models import Clip, ClipFeatures
for clip in list(Clip.objects.filter(take__speaker__split="train").select_related("features")):
    mfcc = clip.features.mfcc
    for _ in range(9):
        clip.pk = None
        clip.save()
        ClipFeatures.objects.create(clip_id=clip.pk, mfcc=mfcc)
"""


def run(corpora):
    others, columns = loaded(corpora.other_words("test", unheard=True)), {}
    with scratch_instance() as instance:
        report, seconds, _ = measured(instance, "import_corpus", corpora.root / "arabic-digits", "--approve")
        print(f"Imported {report['imported']} clips in {seconds} s.\n", flush=True)
        for title, model in (
            ("lstm", "lstm"),
            ("whisper-lstm", "whisper-lstm"),
            ("lstm, ten times the training clips", "lstm"),
        ):
            if "times" in title:
                shell(instance, MULTIPLY)
            result, seconds, megabytes = measured(instance, "train", "--model", model)
            tagger = Tagger(Bundle.from_bytes(next(instance.folder.rglob(f"{result['model']}.arqam")).read_bytes()))
            rejected = share_right(lambda audio, tagger=tagger: tagger.predict(audio).label, others)
            columns[title] = {
                "Test accuracy": describe(result["test"]),
                "Unheard other words still rejected": f"{rejected:.1%}",
                "Time": f"{seconds} s",
                "Peak memory": f"{megabytes} MB",
            }
    print_table(columns)
