// Play, step, speed, loop and a typed time, with the caption of the last step.

import { MILLISECOND, clamp } from "../clock.js";
import { el, fill, icon, iconButton, put, setOptions, setText } from "../dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100, 300, 1000];
const MINUTE = 60_000 * MILLISECOND;

export class Controls {
  constructor(transport) {
    this.transport = transport;
    this.play = el("button.ts-button.ts-primary", { type: "button", onclick: () => this.toggle() });
    this.by = el("select", { label: "by" });
    this.speed = el("select", { label: "speed", onchange: () => transport.setSpeed(Number(this.speed.value)) });
    this.loop = iconButton("loop", () => transport.setLoop(transport.loop ? null : transport.range));
    this.typed = el("input.ts-typed", { type: "text", label: "go_to", spellcheck: "false" });
    const form = el("form", { onsubmit: (event) => (event.preventDefault(), this.goTo()) }, this.typed);
    const [back, forward] = [iconButton("back", () => this.step(-1)), iconButton("forward", () => this.step(1))];
    this.caption = el(".ts-caption");
    this.statuses = el(".ts-order-statuses");
    this.unfollow = iconButton("unfollow", () => transport.ask("setting", { name: "follow", value: null }));
    this.following = el(".ts-following", {}, this.statuses, this.unfollow);
    const row = el(
      ".ts-buttons",
      {},
      el(".ts-group", {}, back, this.play, forward),
      this.by,
      this.speed,
      this.loop,
      form,
    );
    this.node = el(".ts-footer", {}, el(".ts-controls", {}, row, this.caption), this.following);
  }

  toggle() {
    if (this.transport.playing) this.transport.setPlaying(false);
    else this.transport.start();
  }

  step(count) {
    this.transport.step(count, this.by.value);
  }

  /** To the next faster speed, or with -1 the next slower. */
  shiftSpeed(direction) {
    const { speed } = this.transport;
    this.transport.setSpeed(
      (direction > 0 ? SPEEDS.find((s) => s > speed) : SPEEDS.findLast((s) => s < speed)) ?? speed,
    );
  }

  /** Seek to the typed time. The minutes in which the data starts and ends count as inside it. */
  async goTo() {
    const { transport, typed } = this;
    const t = await transport.ask("typed", { text: typed.value });
    if (t === undefined) return;
    const { clock, scene } = transport;
    const [start, end] = scene.span;
    if (t === null) return transport.tell("Problem", scene.words.bad_time);
    if (t < Math.floor(start / MINUTE) * MINUTE || t >= (Math.floor(end / MINUTE) + 1) * MINUTE) {
      const [asked, from, to] = [t, start, end].map((time) => clock.text(time).slice(0, 8));
      const text = scene.words.outside_data.replace("{time}", asked).replace("{start}", from).replace("{end}", to);
      return transport.tell("Problem", text);
    }
    transport.seek(clamp(t, start, end));
    typed.value = "";
    typed.closest(".ts-player").focus({ preventScroll: true });
  }

  onScene() {
    const { steps, words, follow } = this.transport.scene;
    const chosen = this.by.value;
    setOptions(this.by, steps, (by) => words[`by_${by}`]);
    this.by.value = steps.includes(chosen) ? chosen : steps[0];
    this.typed.placeholder = words.go_to;
    this.unfollow.hidden = !follow;
  }

  onState() {
    const { playing, speed, loop, scene } = this.transport;
    const action = playing ? "stop" : "play";
    if (this.action !== action) this.play.replaceChildren(icon((this.action = action)));
    this.play.ariaLabel = this.play.title = scene.words[action];
    this.caption.ariaLive = playing ? "off" : "polite";
    setOptions(
      this.speed,
      [...new Set([...SPEEDS, speed])].sort((a, b) => a - b),
      (value) => `${Number(value.toPrecision(3))}×`,
    );
    this.speed.value = speed;
    this.loop.ariaPressed = Boolean(loop);
  }

  onFrame() {
    const { caption, followed } = this.transport.frame.body;
    setText(this.caption, caption);
    put(this.following, "hidden", !followed.length);
    fill(this.statuses, followed, () => el("div"), setText);
  }
}
