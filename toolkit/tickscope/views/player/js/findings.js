// The entry point of a report whose findings open in a player.

import { el, hideStills, icon } from "./dom.js";
import { watchKernel } from "./kernel-state.js";

export default {
  render({ model, el: host }) {
    const report = el(".tex2jax_ignore");
    report.innerHTML = model.get("html"); // from Python's autoescaped templates
    const buttons = [...report.querySelectorAll("[data-finding]")].map((when) => {
      const finding = Number(when.dataset.finding);
      const properties = { type: "button", title: `Open finding ${finding} in a player` };
      const button = el("button.ts-open-finding", properties, icon("play"), ...when.childNodes);
      button.onclick = () => model.send({ finding });
      return when.appendChild(button);
    });
    const [status, hider] = [el(".ts-report-status", { role: "status" }), el("style")];
    hideStills(hider, [model.get("still")]);
    host.append(el(".jp-RenderedHTMLCommon", {}, report, status, hider));
    return watchKernel(model, () => {
      for (const button of buttons) button.disabled = true;
      status.textContent = model.get("gone");
    });
  },
};
