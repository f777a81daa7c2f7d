// One drawing of a player. It lays out the parts and hands each change in the transport on to them.

import { Chapters } from "./notes/chapters.js";
import { Controls } from "./controls.js";
import { DepthPanel } from "./depth-panel.js";
import { el, setText, translate } from "./dom.js";
import { Header } from "./header.js";
import { onKey } from "./keys.js";
import { LadderPanel, TradesPanel } from "./lists.js";
import { QueuePanel } from "./queue-panel.js";
import { SeekBar } from "./seek-bar.js";
import { TimePanel } from "./time-panel.js";
import { Toolbar } from "./toolbar.js";

const PANEL_KINDS = {
  heatmap: [TimePanel, "times"],
  tape: [TimePanel, "times"],
  volume: [TimePanel, "times"],
  depth: [DepthPanel, "books"],
  queue: [QueuePanel, "books"],
  ladder: [LadderPanel, "lists"],
  trades: [TradesPanel, "lists"],
};

export class View {
  constructor(host, transport) {
    this.transport = transport;
    this.controls = new Controls(transport);
    this.chapters = new Chapters(transport);
    this.parts = [new Header(transport), new Toolbar(transport), this.controls, new SeekBar(transport), this.chapters];
    const [header, toolbar, controls, seekBar, chapters] = this.parts.map((part) => part.node);
    this.panels = new Map();
    this.areas = { times: el(".ts-times"), books: el(".ts-books"), lists: el(".ts-lists") };
    const { times, books, lists } = this.areas;
    this.status = el(".ts-message", { role: "status" });
    this.problem = el(".ts-message", { role: "alert" });
    this.hider = el("style");
    const messages = el(".ts-messages", {}, this.status, this.problem);
    const body = el(".ts-body", {}, el(".ts-charts", {}, times, books), lists);
    this.root = el(
      ".ts-player",
      { tabindex: 0, role: "group", onkeydown: (event) => onKey(event, this) },
      ...[header, toolbar, messages, body, seekBar, controls, chapters, this.hider],
    );
    for (const type of ["pointerdown", "keydown"])
      this.root.addEventListener(type, () => setText(this.problem, ""), true);
    this.resizes = new ResizeObserver(() => this.each("onResize"));
    this.resizes.observe(body);
    host.append(this.root);
  }

  each(method) {
    for (const part of [...this.parts, ...this.panels.values()]) part[method]?.();
  }

  onScene() {
    const { root, transport } = this;
    const { panels, style, words, stills = [], language, theme } = transport.scene;
    if (String([...this.panels.keys()]) !== String(panels)) {
      for (const panel of this.panels.values()) panel.destroy?.();
      for (const area of Object.values(this.areas)) area.replaceChildren();
      this.panels = new Map(panels.map((name) => [name, new PANEL_KINDS[name][0](transport, name)]));
      for (const [name, panel] of this.panels) this.areas[PANEL_KINDS[name][1]].append(panel.node);
    }
    for (const [name, value] of Object.entries(style)) root.style.setProperty(`--ts-${name}`, value);
    Object.assign(root, { lang: language, ariaLabel: words.player });
    root.style.colorScheme = theme;
    root.classList.add("ts-live");
    const rules = stills.map((name) => `.${name}, .jp-OutputArea-child:has(.${name}) { display: none !important; }`);
    this.hider.textContent = rules.join("");
    this.each("onScene");
    translate(root, words);
  }

  onFrame() {
    this.each("onFrame");
  }

  onState() {
    this.each("onState");
  }

  onLayers() {
    this.each("onLayers");
  }

  onMarks() {
    this.each("onMarks");
  }

  onStatus(word) {
    setText(this.status, this.transport.scene?.words[word] ?? "");
    this.root.classList.toggle("ts-gone", word === "gone");
  }

  onProblem(text) {
    setText(this.problem, text);
  }

  destroy() {
    this.resizes.disconnect();
    this.each("destroy");
    this.root.remove();
  }
}
