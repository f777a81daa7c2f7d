// The entry point in a notebook.

import { Kernel } from "./kernel.js";
import { loadPlotly } from "./shared.js";
import { Transport } from "./transport.js";
import { View } from "./view.js";

const THEME_ATTRIBUTES = ["data-jp-theme-light", "data-vscode-theme-kind", "data-theme"];

function pageIsDark() {
  const [lab, code, marimo] = THEME_ATTRIBUTES.map((name) => document.body.getAttribute(name));
  return lab === "false" || marimo === "dark" || code === "vscode-dark" || code === "vscode-high-contrast";
}

export default () => {
  let transport;
  return {
    initialize({ model }) {
      const kernel = new Kernel(model, {
        push: (kind, value) => transport.receive(kind, value),
        status: (word) => transport.setStatus(word),
      });
      transport = new Transport(kernel);
      const adopt = () =>
        transport.adopt({ playing: model.get("playing"), speed: model.get("speed"), driven: model.get("_driven") });
      for (const trait of ["playing", "speed", "_driven"]) model.on(`change:${trait}`, adopt);
      adopt();
      return () => kernel.close();
    },

    render({ el: host }) {
      const view = new View(host, transport);
      const hello = () => transport.ask("hello", { dark: pageIsDark() });
      const theme = new MutationObserver(hello);
      let removed = false;
      loadPlotly(() => transport.source.ask("plotly")).then(
        () => {
          if (removed) return;
          transport.attach(view);
          theme.observe(document.body, { attributeFilter: THEME_ATTRIBUTES });
          hello();
        },
        (error) => view.onProblem(error.message),
      );
      return () => {
        removed = true;
        theme.disconnect();
        transport.detach(view);
        view.destroy();
      };
    },
  };
};
