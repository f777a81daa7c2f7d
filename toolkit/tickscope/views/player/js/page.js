// The entry point of an offline page.

import { Recording } from "./recording.js";
import { loadPlotly, shared } from "./shared.js";
import { Transport } from "./transport.js";
import { View } from "./view.js";

function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function openPage() {
  await loadPlotly(() => unpack("plotly"));
  const [first, ...bodies] = (await unpack("data")).split("\n");
  const data = JSON.parse(first);
  const recording = new Recording(data, bodies);
  const transport = new Transport(recording);
  transport.attach(new View(document.getElementById("player"), transport));
  recording.start(transport);
  document.querySelectorAll(".ts-figure").forEach((node, index) => {
    const figure = JSON.parse(data.figures[index]);
    shared.Plotly.newPlot(node, figure.data, figure.layout, { responsive: true, displayModeBar: false });
  });
}

openPage();
