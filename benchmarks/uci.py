"""The UCI Spoken Arabic Digit set, which holds 13 MFCCs a frame and no audio."""

import numpy as np

from recognizer.models.tags import FIRST_WORD
from recognizer.system import Lesson, Words
from recognizer.systems.dtw import Dtw
from recognizer.systems.parts.cepstra import scaling, standardised

EPOCHS, BATCH, FRAMES = 30, 64, 48


def load(corpora, *, tuning=False):
    """Its own split; or, for choosing settings, every fifth training speaker held out in place of the test set."""
    data = np.load(corpora.root / "uci-spoken-arabic-digit.npz")
    clips = np.split(data["frames"].astype(np.float32), np.cumsum(data["lengths"])[:-1])
    train, held = data["split"] == "train", data["split"] == "test"
    if tuning:
        # Each digit lists the 66 training speakers in the same order, with ten takes each.
        held = train & (np.arange(len(clips)) % 660 // 10 % 5 == 0)
        train &= ~held
    return [Words([clips[n] for n in np.flatnonzero(part)], data["label"][part]) for part in (train, held)]


def warping(train, held, **settings):
    system = Dtw(**settings)
    described = Words([system.from_cepstra(clip) for clip in train.features], train.labels)
    score = system.scorer(system.fit(Lesson(described, Words([], np.zeros(0, int)), 10)))
    return np.mean([score(system.from_cepstra(clip)).argmax() for clip in held.features] == held.labels)


def network(train, held, seed=0):
    """The layers of `lstm`, from random weights. The missing coefficients are zero, and frames' scores are averaged."""
    import keras

    from recognizer.training.network import build_network

    keras.utils.set_random_seed(seed)
    rng, scale = np.random.default_rng(seed), scaling(np.concatenate(train.features))

    def framed(clips, *, altered):
        batch = np.zeros((len(clips), FRAMES, 40), np.float32)
        for row, clip in zip(batch, clips, strict=True):
            frames, times = standardised(clip, scale), np.linspace(0, 1, FRAMES)
            if altered:
                knots = np.cumsum(rng.uniform(0.5, 1.5, 5))
                start, end = rng.uniform(0, 0.08), rng.uniform(0.92, 1)
                times = start + (end - start) * np.interp(times, np.linspace(0, 1, 6), [0, *knots / knots[-1]])
                frames = frames * rng.normal(1, 0.15, 13) + rng.normal(0, 0.4, 13) + rng.normal(0, 0.25, frames.shape)
            row[:, 1:14] = 3 * frames[(times * (len(frames) - 1)).round().astype(int)]
        return batch

    tagger = build_network("lstm", 10)
    scores = keras.layers.GlobalAveragePooling1D()(tagger.output[..., FIRST_WORD : FIRST_WORD + 10])
    model, steps = keras.Model(tagger.input, scores), EPOCHS * (len(train) // BATCH)
    rate = keras.optimizers.schedules.CosineDecay(0.0, steps, warmup_target=3e-3, warmup_steps=steps // 25)
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)
    model.compile(keras.optimizers.AdamW(rate, weight_decay=0.05, global_clipnorm=1.0), loss, jit_compile=False)
    for _ in range(steps):
        drawn = rng.integers(len(train), size=BATCH)
        model.train_on_batch(framed([train.features[n] for n in drawn], altered=True), np.eye(10)[train.labels[drawn]])
    heard = model.predict(framed(held.features, altered=False), batch_size=256, verbose=0).argmax(axis=1)
    return np.mean(heard == held.labels)


def run(corpora):
    train, test = load(corpora)
    print(f"{len(train)} clips to train on, and {len(test)} to test on.")
    print(f"`dtw`, 200 templates a digit: {warping(train, test, templates=200):.2%}", flush=True)
    print(f"The network of `lstm`: {network(train, test):.2%}")
