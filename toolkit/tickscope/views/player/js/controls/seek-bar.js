// The seek slider, and under it the trust timeline: how each stretch checked out, with marks that seek.

import { MILLISECOND, clamp } from "../clock.js";
import { el, fill, put, setText } from "../dom.js";

export class SeekBar {
  constructor(transport) {
    this.transport = transport;
    this.slider = el("input.ts-slider", { type: "range", min: 0, step: 1, label: "seek" });
    this.slider.oninput = () => transport.seek(transport.clock.at(this.slider.value / this.slider.max));
    this.ranges = { window: el(".ts-range.ts-window"), loop: el(".ts-range.ts-loop") };
    this.strip = el(".ts-trust", { role: "group", label: "trust" });
    this.notes = el(".ts-note-marks");
    this.ends = [el("span.ts-end"), el("span.ts-end")];
    const lane = el(".ts-lane", {}, ...Object.values(this.ranges), this.strip, this.notes);
    this.node = el(".ts-seek", {}, this.ends[0], el(".ts-track", {}, lane, this.slider), this.ends[1]);
  }

  place(node, start, end = start) {
    const [left, right] = [start, end].map((t) => 100 * clamp(this.transport.clock.fraction(t), 0, 1));
    node.style.left = `${left}%`;
    node.style.width = end > start ? `${right - left}%` : "";
  }

  showMarks(parent, marks) {
    fill(
      parent,
      marks,
      () => el("button", { type: "button" }),
      (button, mark) => {
        button.className = `ts-mark ts-mark-${mark.kind}`;
        button.ariaLabel = button.title = mark.label;
        button.tabIndex = mark.backdrop ? -1 : 0;
        button.onclick = ({ clientX }) => {
          const { left, width } = parent.getBoundingClientRect();
          if (mark.backdrop) this.transport.seek(this.transport.clock.at((clientX - left) / width));
          else this.transport.seek(mark.t, mark.p);
        };
        this.place(button, mark.t, mark.end);
      },
    );
  }

  onScene() {
    const { clock, scene } = this.transport;
    this.slider.max = Math.max(Math.ceil(clock.length / MILLISECOND), 1);
    scene.span.forEach((t, index) => setText(this.ends[index], clock.text(t).slice(0, clock.length < 6e11 ? 8 : 5)));
  }

  onMarks() {
    const { marks, scene, frame } = this.transport;
    const notes = scene.notes.filter((note) => !scene.teaching || note.p <= frame.p);
    this.showMarks(this.strip, marks);
    this.showMarks(
      this.notes,
      notes.map(({ t, p, number, label }) => ({ t, p, kind: "note", label: `${number}. ${label}` })),
    );
  }

  onState() {
    for (const [name, node] of Object.entries(this.ranges)) {
      node.hidden = !this.transport[name];
      if (!node.hidden) this.place(node, ...this.transport[name]);
    }
  }

  onFrame() {
    const { frame, clock, seekLatest } = this.transport;
    if (!seekLatest.busy) this.slider.value = Math.round(clock.fraction(frame.t) * this.slider.max);
    put(this.slider, "ariaValueText", clock.text(frame.t).slice(0, 8));
  }
}
