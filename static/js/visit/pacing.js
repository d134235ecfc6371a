// Shows the words of a prompt one at a time, at the pace of the voice.
const GIVE_UP_AFTER_SILENCE_MS = 8000;
// The prompt runs ahead when one word is taken for two, and the last word is then still to come.
const SILENCE_AFTER_LAST_WORD_MS = 1300;
// Left unused of the server's limit, for the recorder to start and stop in.
const LIMIT_MARGIN_MS = 3000;
// No word is shown with less time than this left to say it.
const TIME_FOR_A_WORD_MS = 2500;

export class Pacer {
  /** When each word appeared, in seconds from the start of the recording. */
  shownAt = [];
  #allShown = false;

  /** `words` is their number. `show(index, done)` is called for each, and once more when there are no more to show. */
  constructor({ words, follower, began, maxSeconds, show }) {
    Object.assign(this, { words, follower, began, show });
    this.deadline = began + maxSeconds * 1000 - LIMIT_MARGIN_MS;
  }

  advance(now) {
    if (this.#allShown) return;
    const next = this.shownAt.length;
    const outOfTime = next > 0 && now > this.deadline - TIME_FOR_A_WORD_MS;
    this.#allShown = outOfTime || next === this.words;
    if (!this.#allShown) this.shownAt.push(Math.round(now - this.began) / 1000);
    this.show(next, this.#allShown);
  }

  skip(now) {
    this.follower.lastSound = now;
    this.advance(now);
  }

  /** True when the recording should end. */
  hear(level, now) {
    if (this.follower.hear(level, now)) this.advance(now);
    const patience = this.#allShown ? SILENCE_AFTER_LAST_WORD_MS : GIVE_UP_AFTER_SILENCE_MS;
    return now - this.follower.lastSound > patience || now > this.deadline;
  }
}
