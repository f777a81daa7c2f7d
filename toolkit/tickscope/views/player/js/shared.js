// What all players on a page share. Each widget loads its own copy of this code, so it lives on globalThis.

export const shared = (globalThis.tickscope ??= { Plotly: null, loading: null, transports: new Map() });

/** Run plotly.js from the bytes that `fetchSource` gives, unless the page has it already. */
export async function loadPlotly(fetchSource) {
  while (!shared.Plotly) {
    if (shared.loading)
      await shared.loading.catch(() => {}); // another player's kernel may die first
    else await (shared.loading = importPlotly(fetchSource).finally(() => (shared.loading = null)));
  }
}

async function importPlotly(fetchSource) {
  const parts = ["const module = { exports: {} };", await fetchSource(), "\n;export default module.exports;"];
  const url = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  try {
    shared.Plotly = (await import(url)).default;
  } finally {
    URL.revokeObjectURL(url);
  }
}
