// The entry point of an exported page.

import { unpackColumn } from "./packing.js";
import { Recording } from "./recording.js";
import { loadPlotly, shared } from "../shared.js";
import { Transport } from "../transport.js";
import { View } from "../view.js";

function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** The player gets the height that the title leaves, so that its controls are on the first screen. */
function leaveRoomForTitle() {
  const header = document.querySelector(".ts-page > header");
  const fit = () => document.body.style.setProperty("--ts-room", `calc(100vh - ${header.offsetHeight}px)`);
  new ResizeObserver(fit).observe(header);
}

async function openPage() {
  leaveRoomForTitle();
  await loadPlotly(() => unpack("plotly").text());
  const data = await unpack("data").json();
  const recording = new Recording(data, unpackColumn(data.bodies, await unpack("numbers").arrayBuffer()));
  const transport = new Transport(recording);
  transport.attach(new View(document.getElementById("player"), transport));
  recording.start(transport);
  document.querySelectorAll(".ts-figure").forEach((node, index) => {
    const figure = JSON.parse(data.figures[index]);
    shared.Plotly.newPlot(node, figure.data, figure.layout, { responsive: true, displayModeBar: false });
  });
}

openPage();
