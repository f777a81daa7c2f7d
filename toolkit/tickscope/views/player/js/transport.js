// A player's state, shared by all its views. A source answers requests: the kernel, or an offline page's own data.

import { Clock, MILLISECOND, clamp } from "./clock.js";
import { latestOnly } from "./latest.js";
import { Playback } from "./playback.js";
import { shared } from "./shared.js";

const REPORT_EVERY = 250; // real milliseconds, as is the next
const REDRAW_EVERY = 300;

export class Transport {
  constructor(source) {
    this.source = source;
    this.views = new Set();
    this.scene = this.frame = this.playback = this.window = this.loop = null;
    this.layers = {};
    this.marks = [];
    this.playing = this.driven = false;
    this.speed = 1;
    this.status = "";
    this.animation = this.reported = this.redrawAfter = 0;
    this.following = true; // whether the time panels turn the page with the cursor; not after a zoom away from it
    this.jumped = false; // whether the frame came from a seek or a step, and not from playing
    this.behind = false; // whether the cursor has moved since the time panels last caught up with it
    this.resumed = false; // whether Play was just pressed, which at the day's end starts again from the top
    this.seekLatest = latestOnly((at) => this.ask("seek", at));
    this.refresh = latestOnly(() => this.fetchLayers());
    this.report = latestOnly(() => this.ask("painted", { ...this.moment, epoch: this.epoch }));
  }

  get moment() {
    return { t: this.frame.t, p: this.frame.p };
  }

  /** The range of the time panels. */
  get range() {
    return this.window ?? this.scene.span;
  }

  get cursorInView() {
    const across = this.clock.fraction(clamp(this.frame.t, ...this.scene.span), this.range);
    return across >= 0 && across <= 1;
  }

  attach(view) {
    this.views.add(view);
    if (!this.scene) return;
    for (const change of ["Scene", "Layers", "Marks", "State"]) view[`on${change}`]();
    shared.transports.set(this.scene.id, this);
    this.wake();
  }

  detach(view) {
    this.views.delete(view);
    if (this.views.size) return;
    this.setPlaying(false);
    cancelAnimationFrame(this.animation);
    this.animation = 0;
    shared.transports.delete(this.scene?.id);
  }

  tell(change, ...args) {
    for (const view of this.views) view[`on${change}`](...args);
  }

  /** The answer; or undefined, once the reason has been shown. */
  ask(op, args = {}) {
    return this.source.ask(op, args).catch((error) => this.tell("Problem", error.message));
  }

  // What the source pushes

  /** "waiting", "gone" or "". Linked players wait too, since their frames come with this one's. */
  setStatus(word) {
    if (word === "gone") this.setPlaying(false);
    const linked = Object.keys(this.scene?.linked ?? {}).flatMap((id) => shared.transports.get(id) ?? []);
    for (const transport of [this, ...linked]) transport.tell("Status", (transport.status = word));
  }

  receive(kind, value) {
    if (kind === "scene") {
      this.scene = value;
      this.clock = new Clock(value);
      Object.assign(this, value.ranges, { staleMarks: true });
      if (this.views.size) shared.transports.set(value.id, this);
      this.jump(value.frame);
      this.tell("Scene");
    } else if (kind === "reveal") return requestAnimationFrame(() => this.tell("Reveal"));
    else if (!this.scene) return;
    else if (kind === "ranges") {
      if (this.loop && !value.loop) this.tell("Problem", this.scene.words.loop_ended);
      Object.assign(this, value, { playback: null });
    } else return this.jump(value);
    this.following = this.cursorInView;
    this.tell("State");
    this.refresh();
  }

  jump(frame) {
    Object.assign(this, { frame, epoch: frame.epoch, playback: null, jumped: true });
    this.wake();
  }

  /** The traits that Python and other widgets can set. */
  adopt({ playing, speed, driven }) {
    const resumed = playing && !this.playing;
    Object.assign(this, { playing, speed, driven, resumed, playback: null });
    if (this.scene) this.tell("State");
    this.wake();
  }

  // What the controls do

  setPlaying(playing) {
    if (playing === this.playing) return;
    if (!playing && this.frame) this.ask("painted", { ...this.moment, epoch: this.epoch });
    this.source.set("playing", playing);
  }

  setSpeed(speed) {
    this.source.set("speed", speed);
  }

  seek(t, p) {
    this.seekLatest({ t, p });
  }

  // After a zoom to somewhere away from the cursor, Play and Step go there.

  start() {
    if (!this.following && !this.loop) this.seek(this.range[0]);
    this.setPlaying(true);
  }

  step(count, by) {
    this.setPlaying(false);
    if (this.following || by === "order" || by === "mark") this.ask("step", { count, by });
    else this.seek(this.range[count > 0 ? 0 : 1]);
  }

  stepToMark(count) {
    if (this.scene.steps.includes("mark")) this.step(count, "mark");
  }

  setLoop(span) {
    Object.assign(this, { loop: span, playback: null });
    this.ask("range", { name: "loop", span });
    this.tell("State");
  }

  /** Show so much playing time from `start`, kept within the day. */
  zoom(start, length) {
    const { clock } = this;
    length = Math.max(length, 10 * MILLISECOND);
    start = clamp(start, 0, clock.length - length);
    this.window = length < clock.length ? [clock.time(start), clock.time(start + length)] : null;
    this.following = this.cursorInView;
    this.ask("range", { name: "window", span: this.window });
    this.tell("State");
    this.refresh();
  }

  /** Multiply the length in view, with the cursor so far across it. */
  zoomBy(factor, across = 0.5) {
    const length = (this.clock.played(this.range[1]) - this.clock.played(this.range[0])) * factor;
    this.zoom(this.clock.played(this.frame.t) - length * across, length);
  }

  // Painting

  wake() {
    if (!this.animation && this.frame && this.views.size)
      this.animation = requestAnimationFrame((tick) => this.paint(tick));
  }

  paint(tick) {
    this.animation = 0;
    if (this.playing && !this.driven) {
      this.play(tick);
      this.wake();
    }
    this.show(this.frame);
  }

  show(frame) {
    const moved = this.shown && (frame.t !== this.shown.t || frame.p !== this.shown.p);
    this.frame = this.shown = frame;
    this.tell("Frame");
    // The time panels turn the page when the cursor runs off them or jumps, and in teaching mode they grow with it.
    const inView = this.cursorInView;
    this.following ||= inView;
    this.behind ||= moved;
    const idle = !this.refresh.busy && performance.now() > this.redrawAfter;
    if (this.behind && (this.jumped || !this.playing || idle)) {
      this.behind = false;
      if (!inView && (this.following || (moved && this.jumped))) this.zoomBy(1, this.playing ? 0.05 : 0.5);
      else if (this.scene.teaching) this.refresh();
    }
    this.jumped = false;
  }

  play(tick) {
    if (this.seekLatest.busy) return;
    const [start, end] = this.loop ?? this.scene.span;
    if (!this.playback) {
      const over = this.frame.t >= end;
      if (over && !this.loop && !this.resumed) return this.setPlaying(false);
      this.resumed = false;
      if (over || this.frame.t < start) return this.seek(start);
      this.playback = new Playback(this.clock, this.frame.t, end, this.speed, (times) => this.fetchFrames(times));
    }
    const due = this.playback.advance(tick);
    if (due) {
      this.frame = due;
      for (const [id, frame] of due.linked) shared.transports.get(id)?.show(frame);
    }
    if (this.playback?.finished) this.playback = null;
    if (due && tick > this.reported + REPORT_EVERY) {
      this.reported = tick;
      this.report();
    }
  }

  async fetchFrames(times) {
    const answer = await this.ask("frames", { times });
    if (!answer) this.setPlaying(false);
    for (const frames of Object.values(answer ?? {})) frames.forEach((frame, i) => (frame.body ??= frames[i - 1].body));
    const { [this.scene.id]: own = [], ...others } = answer ?? {};
    return own.map((frame, i) => ({ ...frame, linked: Object.entries(others).map(([id, frames]) => [id, frames[i]]) }));
  }

  async fetchLayers() {
    const began = performance.now();
    const until = this.scene.teaching ? this.frame.p : Infinity;
    this.columns = Math.max(...[...this.views].map((view) => view.columns), 240);
    this.layers = (await this.ask("layers", { ...this.moment, columns: this.columns })) ?? this.layers;
    this.layersUntil = until;
    this.tell("Layers");
    if (this.staleMarks || this.scene.teaching) {
      this.staleMarks = false;
      this.marks = (await this.ask("marks", this.moment)) ?? this.marks;
      this.tell("Marks");
    }
    // Redrawing takes at most a third of the time while playing.
    this.redrawAfter = performance.now() + clamp(2 * (performance.now() - began), REDRAW_EVERY, 2000);
  }
}
