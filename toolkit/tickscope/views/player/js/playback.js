// One run of playing: a virtual clock, and frames fetched ahead of it. A seek or a new speed starts a new run.

import { MILLISECOND } from "./clock.js";

const FRAME = 1000 / 60; // real milliseconds, as are the next two
const AHEAD = 350;
const PATIENCE = 700;
const BATCH = 15;

export class Playback {
  /** Play from the time `from` to `until`. `fetch(times)` gives a frame for each time. */
  constructor(clock, from, until, speed, fetch) {
    Object.assign(this, { clock, until, fetch });
    this.rate = speed * MILLISECOND;
    this.now = this.asked = this.shown = clock.played(from);
    this.end = clock.played(until);
    this.frames = [];
    this.tick = null;
    this.fetching = this.exhausted = false;
  }

  get finished() {
    return this.exhausted && !this.fetching && !this.frames.length;
  }

  /** The newest frame that is due at this real time, if any is. */
  advance(tick) {
    // The clock starts with the first frame, and waits for a busy kernel instead of skipping what it missed.
    if (this.tick !== null) {
      const limit = (this.frames.at(-1)?.played ?? this.shown) + PATIENCE * this.rate;
      this.now = Math.min(this.now + (tick - this.tick) * this.rate, limit);
    }
    if (this.tick !== null || this.frames.length) this.tick = tick;
    let due;
    while (this.frames[0]?.played <= this.now + (FRAME / 2) * this.rate) due = this.frames.shift();
    this.shown = due?.played ?? this.shown;
    if (!this.fetching && !this.exhausted && this.asked < this.now + AHEAD * this.rate) this.refill();
    return due;
  }

  async refill() {
    const played = [];
    // When frames come late, ask for fewer a second, so that they catch up with the clock.
    const late = this.asked < this.now;
    this.asked = Math.max(this.asked, this.now);
    while (played.length < BATCH && !this.exhausted) {
      this.asked = Math.min(this.asked + FRAME * this.rate * (late ? 2 : 1), this.end);
      this.exhausted = this.asked >= this.end;
      played.push(this.asked);
    }
    // Whole milliseconds, so that the clock's text names the frame exactly.
    const time = (at) => (at < this.end ? Math.floor(this.clock.time(at) / MILLISECOND) * MILLISECOND : this.until);
    this.fetching = true;
    const frames = await this.fetch(played.map(time));
    this.frames.push(...frames.map((frame, index) => ({ ...frame, played: played[index] })));
    this.fetching = false;
  }
}
