// A panel over time. Its figure is drawn once for each zoom, and the cursor moves over it.

import { clamp } from "../clock.js";
import { el, put } from "../dom.js";
import { Graph } from "./graph.js";

const TIME_MARGIN = { l: 10, r: 58, t: 4, b: 4 };

export class TimePanel {
  constructor(transport, { name, height }) {
    Object.assign(this, { transport, name });
    this.graph = new Graph(name);
    this.node = this.graph.node;
    this.node.style.setProperty("--ts-share", height);
    this.future = el(".ts-future");
    this.overlay = el(".ts-overlay", {}, this.future);
    this.graph.holder.append(this.overlay);
    this.graph.plot.addEventListener("click", (event) => this.clicked(event));
  }

  /** A click seeks. A second one takes that back, and zooms out. */
  clicked({ clientX, detail }) {
    const { transport } = this;
    const { left, width } = this.overlay.getBoundingClientRect();
    if (performance.now() < this.draggedAt + 100 || clientX < left || clientX > left + width) return;
    if (detail === 2 && this.before) {
      transport.seek(this.before.t, this.before.p);
      transport.zoom(0, Infinity);
    } else {
      this.before = transport.moment;
      transport.seek(transport.clock.at((clientX - left) / width, transport.range));
    }
  }

  zoomed(change) {
    const { clock } = this.transport;
    if (!Object.keys(change).some((key) => key.startsWith("xaxis.range"))) return;
    const [start, end] = this.graph.plot.layout.xaxis.range.map((stamp) => clock.played(clock.parse(stamp)));
    this.draggedAt = performance.now();
    this.range = null;
    this.transport.zoom(start, end - start);
  }

  draw(resized) {
    const { layers, range, clock } = this.transport;
    const figure = layers[this.name];
    if (!figure || (!resized && figure === this.figure && String(range) === String(this.range))) return;
    // The legend comes first, since a long one takes room from the figure.
    const keyed = new Map(figure.data.filter((trace) => trace.meta).map((trace) => [trace.name, trace.meta]));
    this.graph.setLegend([...keyed].map(([name, { glyph, colour }]) => [glyph, colour, name]));
    this.graph.measure();
    const lowest = !this.node.nextElementSibling;
    const margin = { ...TIME_MARGIN, b: lowest ? 22 : TIME_MARGIN.b };
    const xaxis = {
      range: range.map((t) => clock.stamp(t)),
      showticklabels: lowest,
      ticklabeloverflow: "hide past div",
    };
    if (!this.graph.draw(figure, margin, xaxis, { ticklabelstandoff: 3 })) return;
    if (!this.figure) this.graph.plot.on("plotly_relayout", (change) => this.zoomed(change));
    Object.assign(this, { figure, range });
    this.overlay.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
    this.onFrame();
  }

  onLayers() {
    this.draw(this.graph.measure());
    this.onFrame();
  }

  onState() {
    this.draw(false);
  }

  onResize() {
    if (this.graph.measure()) this.draw(true);
  }

  onFrame() {
    if (!this.range) return;
    const width = this.graph.width - TIME_MARGIN.l - TIME_MARGIN.r;
    const { clock, frame, scene, layersUntil } = this.transport;
    const x = clock.fraction(frame.t, this.range) * width;
    // In teaching mode a figure ends at the cursor, except for a moment after going back. Then a curtain covers it.
    put(
      this.future,
      "className",
      `ts-future${!scene.teaching ? " ts-dim" : layersUntil > frame.p ? " ts-curtain" : ""}`,
    );
    put(this.future, "style.transform", `translateX(${Math.round(clamp(x, -2, width + 2))}px)`);
  }

  destroy() {
    this.graph.destroy();
  }
}
