// The depth curves: a Plotly figure that each frame patches.

import { el, setText } from "./dom.js";
import { Graph } from "./graph.js";

const DEPTH_MARGIN = { l: 10, r: 58, t: 6, b: 22 };

export class DepthPanel {
  constructor(transport, name) {
    this.transport = transport;
    this.graph = new Graph(name, name);
    this.node = this.graph.node;
    this.text = el(".ts-depth-text");
    this.graph.holder.append(this.text);
  }

  onScene() {
    this.patch = this.drawn = null;
  }

  onResize() {
    if (!this.graph.measure()) return;
    this.onScene();
    this.onFrame();
  }

  onFrame() {
    const { frame, scene } = this.transport;
    const patch = frame.body.depth;
    if (!patch || patch === this.patch) return;
    this.patch = patch;
    const key = JSON.stringify(patch);
    if (key === this.drawn) return;
    const data = scene.depth.data.map((trace, index) => ({ ...trace, ...patch.data[index], name: patch.names[index] ?? trace.name }));
    const xaxis = { range: patch.x, fixedrange: true, nticks: Math.floor(this.graph.width / 70) };
    if (this.graph.draw({ ...scene.depth, data }, DEPTH_MARGIN, xaxis, { range: patch.y })) this.drawn = key;
    setText(this.text, patch.text);
    const keyed = data.filter((trace, index) => index < 3 || trace.x.length);
    this.graph.setLegend(keyed.map(({ meta, name }) => [meta.glyph, meta.colour, name]));
  }

  destroy() {
    this.graph.destroy();
  }
}
