// One run of playing: a virtual clock, and frames fetched ahead of it. A seek or a new speed starts a new run.

import { MILLISECOND } from "./clock.js";

const FRAME = 1000 / 60; // real milliseconds, as are the next three
const SLOWEST_FRAME = 100;
const AHEAD = 300;
const PATIENCE = 700;
const BATCH = 20;

export class Playback {
  /** Play from the time `from` to `until`. `fetch(times)` gives a frame for each time. */
  constructor(clock, from, until, speed, fetch) {
    Object.assign(this, { clock, until, fetch });
    this.rate = speed * MILLISECOND;
    this.now = this.asked = this.shown = clock.played(from);
    this.end = clock.played(until);
    this.frames = [];
    this.tick = null;
    this.pace = FRAME;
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
      this.pace += (Math.min(tick - this.tick, SLOWEST_FRAME) - this.pace) / 20;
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
    // Ask for no more frames than the browser has been painting, and for fewer still when they come late.
    const spacing = Math.max(0.8 * this.pace, FRAME) * (this.asked < this.now ? 2 : 1);
    this.asked = Math.max(this.asked, this.now);
    while (played.length < BATCH && !this.exhausted) {
      this.asked = Math.min(this.asked + spacing * this.rate, this.end);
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
