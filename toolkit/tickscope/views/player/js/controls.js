// Play, step, speed, loop and a typed time, with the caption of the last step.

import { el, fill, icon, iconButton, put, setOptions, setText } from "./dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100, 300, 1000];

export class Controls {
  constructor(transport) {
    this.transport = transport;
    this.play = el("button.ts-button.ts-primary", { type: "button", onclick: () => this.toggle() });
    this.by = el("select", { label: "by" });
    this.speed = el("select", { label: "speed", onchange: () => transport.setSpeed(Number(this.speed.value)) });
    this.loop = iconButton("loop", () => transport.setLoop(transport.loop ? null : transport.range));
    this.typed = el("input.ts-typed", {
      type: "text",
      label: "go_to",
      spellcheck: "false",
      "data-lm-suppress-shortcuts": "",
    });
    const form = el("form", { onsubmit: (event) => (event.preventDefault(), this.goTo()) }, this.typed);
    const [back, forward] = [iconButton("back", () => this.step(-1)), iconButton("forward", () => this.step(1))];
    this.caption = el(".ts-caption");
    this.trails = el(".ts-trail-texts");
    this.unfollow = iconButton("unfollow", () => transport.ask("setting", { name: "follow", value: null }));
    this.following = el(".ts-trails", {}, this.trails, this.unfollow);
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
    this.transport.setPlaying(!this.transport.playing);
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

  async goTo() {
    const { transport, typed } = this;
    const understood = await transport.ask("typed", { text: typed.value });
    if (understood) typed.value = "";
    else if (understood === false) transport.tell("Problem", transport.scene.words.bad_time);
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
      (value) => `${value}×`,
    );
    this.speed.value = speed;
    this.loop.ariaPressed = Boolean(loop);
  }

  onFrame() {
    const { caption, trails } = this.transport.frame.body;
    setText(this.caption, caption);
    put(this.following, "hidden", !trails.length);
    fill(this.trails, trails, () => el("div"), setText);
  }
}
