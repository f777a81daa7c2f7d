// The source of an exported page: the same requests as a kernel answers, looked up among embedded frames.

import { clamp } from "../clock.js";

const SECONDS = { "1s": 1, "10s": 10, "1min": 60 };

export class Recording {
  /** `body(index)` gives the body of each of `data.frames`, which are pairs of time and position. */
  constructor(data, body) {
    Object.assign(this, { data, body, traits: { playing: false, speed: 1, driven: false } });
  }

  start(transport) {
    this.transport = transport;
    const { scene, opening } = this.data;
    transport.receive("scene", { ...scene, frame: this.frame(opening) });
  }

  async ask(op, args) {
    return this[op]?.(args) ?? null;
  }

  set(trait, value) {
    this.traits[trait] = value;
    this.transport.adopt(this.traits);
    if (trait === "playing" && !value) this.seek(this.transport.moment);
  }

  frame(index, t = this.data.frames[index][0]) {
    if (index !== this.latest?.index) this.latest = { index, body: this.body(index) };
    return { t, p: this.data.frames[index][1], body: this.latest.body };
  }

  /** The last frame at or before a time and, if given, a position. */
  find(t, p = Infinity) {
    return Math.max(
      this.data.frames.findLastIndex(([time, position]) => time <= t && position <= p),
      0,
    );
  }

  frames({ times }) {
    return { [this.data.scene.id]: times.map((t) => this.frame(this.find(t), t)) };
  }

  seek({ t, p }) {
    t = clamp(t, ...this.data.scene.span);
    this.show(this.find(t, p), t);
  }

  /** Where steps were left out, a frame is known to be true only at its own time, so a paused clock shows that. */
  show(index, t) {
    const ownTime = this.data.thinned && !this.traits.playing;
    this.transport.receive("frame", this.frame(index, ownTime ? undefined : t));
  }

  typed({ text }) {
    const plain = text.normalize("NFKC").trim().replace(/^(\d\d?)(\d\d)(\d\d)(?=$|[.,])/, "$1:$2:$3");
    const parts = plain.match(/^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?$/);
    if (!parts) return null;
    const [hours, minutes, seconds] = parts.slice(1).map((part = "0") => Number(part.replace(",", ".")));
    const [start, end] = this.data.scene.span;
    const day = 86400e9;
    const t = Math.floor(start / day) * day + Math.round((hours * 3600 + minutes * 60 + seconds) * 1e9);
    return t < start && t + day <= end ? t + day : t;
  }

  step({ count, by }) {
    const { frame, clock } = this.transport;
    if (SECONDS[by]) {
      const t = clamp(clock.time(clock.played(frame.t) + count * SECONDS[by] * 1e9), ...clock.span);
      // If the next kept step is further off than that, go to it, or the button would do nothing.
      const stuck = this.data.thinned && count > 0 && this.find(t) === this.find(frame.t);
      return this.show(Math.min(this.find(t) + Number(stuck), this.data.frames.length - 1), t);
    }
    const { frames, stops } = this.data;
    // Marks may lie between two steps, and there is none to go to after the last.
    const ahead = ([t, p]) => p - frame.p || (by === "mark" ? t - frame.t : 0);
    const onward = stops[by].filter((index) => Math.sign(ahead(frames[index])) === Math.sign(count));
    if (count < 0) onward.reverse();
    const index = onward[Math.abs(count) - 1] ?? (by === "mark" ? onward.at(-1) : count > 0 ? frames.length - 1 : 0);
    if (index !== undefined) this.show(index);
  }

  layers() {
    return this.data.layers;
  }

  marks() {
    return this.data.marks;
  }
}
