from huggingface_hub import constants

from recognizer.models import whisper


def test_the_pinned_weights_are_used_after_the_hubs_main_branch_has_moved(tmp_path, monkeypatch):
    cached = tmp_path / "models--openai--whisper-tiny"
    pinned = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
    newer = "f" * 40
    for revision in (pinned, newer):
        (cached / "snapshots" / revision).mkdir(parents=True)
        (cached / "snapshots" / revision / whisper.WEIGHTS).write_text(revision)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(newer)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.delenv(whisper.FOLDER_VARIABLE, raising=False)

    assert whisper.find_weights().read_text() == pinned
