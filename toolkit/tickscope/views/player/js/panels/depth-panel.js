// The depth curves: a Plotly figure that each frame patches.

import { el, put, setText } from "../dom.js";
import { Graph } from "./graph.js";
import { sketch } from "./sketch.js";

const DEPTH_MARGIN = { l: 10, r: 58, t: 22, b: 22 };
const CALM = 250; // milliseconds without a change, after which a playing figure goes back to Plotly

export class DepthPanel {
  constructor(transport, { name }) {
    Object.assign(this, { transport, name });
    this.graph = new Graph(name);
    this.node = this.graph.node;
    this.text = el(".ts-depth-text");
    this.canvas = el("canvas.ts-sketch", { hidden: "" });
    this.graph.holder.append(this.canvas, this.text);
    this.changed = -Infinity;
  }

  /** Forget what was drawn, so that the next frame is drawn afresh. */
  onScene() {
    this.patch = this.key = null;
  }

  onResize() {
    if (!this.graph.measure()) return;
    this.onScene();
    this.onFrame();
  }

  onFrame() {
    const { frame, playing } = this.transport;
    const patch = frame.body[this.name];
    if (!patch) return;
    // While the book keeps changing, the canvas paints it. Once it is calm or paused, Plotly takes over again.
    const key = patch === this.patch ? this.key : JSON.stringify(patch);
    const hurried = playing && performance.now() < this.changed + CALM;
    if (key === this.key && (hurried || this.canvas.hidden)) return;
    if (key !== this.key) this.changed = performance.now();
    Object.assign(this, { patch, key });
    this.draw(hurried && this.graph.width > 0);
  }

  draw(hurried) {
    const { patch, graph, canvas } = this;
    const { data, layout } = this.transport.scene.panels.find(({ name }) => name === this.name).setup;
    const traces = data.map((trace, index) => ({
      ...trace,
      ...patch.data[index],
      name: patch.names[index] ?? trace.name,
    }));
    if (!graph.width) graph.measure();
    const thinned = (values) => values.filter((_, index) => graph.width > 360 || index % 2 === 0);
    const xaxis = {
      ...patch.x,
      tickvals: thinned(patch.x.tickvals),
      ticktext: thinned(patch.x.ticktext),
      fixedrange: true,
    };
    const figure = { data: traces, layout };
    if (hurried) sketch(canvas, graph, DEPTH_MARGIN, figure, xaxis, patch.y);
    else graph.draw(figure, DEPTH_MARGIN, xaxis, patch.y);
    put(canvas, "hidden", !hurried);
    put(graph.plot, "style.visibility", hurried ? "hidden" : "");
    setText(this.text, patch.text);
    const keyed = traces.filter((trace, index) => index < 3 || trace.x.length);
    graph.setLegend(keyed.map(({ meta, name }) => [meta.glyph, meta.colour, name]));
  }

  destroy() {
    this.graph.destroy();
  }
}
