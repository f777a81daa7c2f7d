// A panel with a title, a legend, and a Plotly figure that fills it.

import { el, fill, put, setText } from "../dom.js";
import { shared } from "../shared.js";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showAxisRangeEntryBoxes: false };

/** Roughly how wide a character is, against a digit. */
function digitsWide(character) {
  if (/[ ,.:·]/.test(character)) return 0.55;
  return /[\da-z]/.test(character) ? 1 : 1.5;
}

export class Graph {
  constructor(name) {
    this.plot = el(".ts-plot");
    this.holder = el(".ts-holder", {}, this.plot);
    this.legend = el("span.ts-legend");
    this.head = el(".ts-head", {}, el("span.ts-heading"), this.legend);
    this.node = el("section.ts-panel", { "data-panel": name }, this.head, this.holder);
    this.width = this.height = 0;
  }

  /** Read the size, and say whether it changed. A hidden panel keeps the size that it had. */
  measure() {
    const { clientWidth: width, clientHeight: height } = this.holder;
    const changed = width > 0 && (width !== this.width || height !== this.height);
    if (changed) Object.assign(this, { width, height });
    return changed;
  }

  /** `xaxis` and `yaxis` add to the layout's own. Margins are fixed, so that overlays and other panels line up. */
  draw({ data, layout }, margin, xaxis, yaxis) {
    if (!this.width && !this.measure()) return false;
    const { width, height } = this;
    const fitted = { ...layout, width, height, margin, showlegend: false, template: undefined };
    // Measuring tick labels for overflow would take nearly half of each redraw.
    const ticklabeloverflow = "allow";
    fitted.xaxis = { ...layout.xaxis, ticklabeloverflow, ...xaxis };
    fitted.yaxis = { ...layout.yaxis, ticklabeloverflow, side: "right", fixedrange: true, ...yaxis };
    shared.Plotly.react(this.plot, data, fitted, CONFIG);
    return true;
  }

  /** Each entry is a glyph, its colour, a name, and maybe a value. */
  setLegend(entries) {
    fill(
      this.legend,
      entries,
      () => el("span", {}, el("i"), el("span"), el("b")),
      (entry, [glyph, colour, name, value = ""]) => {
        setText(entry.firstChild, glyph);
        put(entry.firstChild, "style.color", colour);
        setText(entry.children[1], name);
        setText(entry.lastChild, value);
        // A value's room only grows, so that the legend does not wrap back and forth and resize the figure.
        const length = [...value].reduce((sum, character) => sum + digitsWide(character), 0);
        entry.longest = value ? Math.max(entry.longest ?? 0, length) : 0;
        put(entry.lastChild, "style.width", value ? `${Math.min(entry.longest + 0.5, 32)}ch` : "");
      },
    );
  }

  destroy() {
    shared.Plotly.purge(this.plot);
  }
}
