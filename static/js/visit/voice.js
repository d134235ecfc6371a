// Follows a voice from levels in decibels. It only paces the prompt: the server finds the words again.
const MEMORY_MS = 2500;
const DIGITAL_SILENCE_DB = -100;
const ABOVE_NOISE_DB = 11;
// Generous, since a take wrongly thought blank would be thrown away.
const AUDIBLE_ABOVE_NOISE_DB = 7;
const BELOW_VOICE_DB = 24;
const SHORTEST_WORD_MS = 110;
// Longer than the stop inside "sitta".
const WORD_ENDS_AFTER_MS = 340;
const LONGEST_STEP_MS = 100;
// The loudest level fades, so that one cough does not deafen it.
const MS_PER_DB_IN_SPEECH = 200;
const MS_PER_DB_IN_SILENCE = 500;

export class VoiceFollower {
  recent = [];
  loudest = -Infinity;
  heardSomething = false;
  lastSound = 0;
  #spoken = 0;
  #previous = 0;

  /** Forget the microphone check, but not the room's noise. */
  begin(now) {
    Object.assign(this, { loudest: -Infinity, heardSomething: false, lastSound: now });
    this.#spoken = 0;
  }

  /** True when a word has just ended. */
  hear(level, now) {
    const elapsed = Math.min(now - this.#previous, LONGEST_STEP_MS);
    this.#previous = now;
    this.recent = this.recent.filter(([, time]) => now - time < MEMORY_MS);
    if (level > DIGITAL_SILENCE_DB) this.recent.push([level, now]);
    const levels = this.recent.map(([value]) => value).sort((a, b) => a - b);
    const noise = levels[Math.floor(levels.length / 10)] ?? 0;
    if (level > noise + AUDIBLE_ABOVE_NOISE_DB) this.heardSomething = true;
    if (level > Math.max(noise + ABOVE_NOISE_DB, this.loudest - BELOW_VOICE_DB)) {
      this.#spoken += elapsed;
      this.loudest = Math.max(this.loudest - elapsed / MS_PER_DB_IN_SPEECH, level);
      this.lastSound = now;
      return false;
    }
    if (now - this.lastSound < WORD_ENDS_AFTER_MS) return false;
    const wasWord = this.#spoken >= SHORTEST_WORD_MS;
    this.#spoken = 0;
    this.loudest -= elapsed / MS_PER_DB_IN_SILENCE;
    return wasWord;
  }
}
