"""Two other campaigns, each from no model to a trained one."""

import csv

from benchmarks.support.common import print_table
from benchmarks.support.scratch import format_score, measured, scratch_instance


def run(corpora):
    columns = {}
    for name, language in (("english-digits", "en"), ("arabic-other-words", "ar")):
        with (corpora.root / name / "metadata.csv").open() as table:
            words = ",".join(sorted({row["label"] for row in csv.DictReader(table)}))
        with scratch_instance() as instance:
            instance.output("create_campaign", name, "--language", language, "--words", words)
            instance.output("import_corpus", corpora.root / name, "--approve", "--campaign", name)
            result, seconds, _ = measured(instance, "train", "--campaign", name)
        columns[f"`{name}`"] = {
            "Test accuracy": format_score(result["test"]),
            "Promoted": result["promoted"],
            "Time": f"{seconds} s",
        }
    print_table(columns)
