// Which panels show, how far they are zoomed, and the settings.

import { el, fill, icon, iconButton, setOptions, setText } from "../dom.js";

export class Toolbar {
  constructor(transport) {
    this.transport = transport;
    this.linked = el("span.ts-badge.ts-linked");
    this.chips = el(".ts-chips", { role: "group", label: "panels" });
    this.zoomOut = iconButton("zoom_out", () => transport.zoomBy(3));
    this.zoomAll = iconButton("zoom_all", () => transport.zoom(0, Infinity));
    this.zoom = el(
      ".ts-group",
      {},
      iconButton("zoom_in", () => transport.zoomBy(1 / 3)),
      this.zoomOut,
      this.zoomAll,
    );
    this.inputs = {};
    const setting = (name, input, read) => {
      this.inputs[name] = input;
      input.onchange = () => transport.ask("setting", { name, value: input[read] });
      return el("label", {}, el("span", { word: name }), input);
    };
    const menu = el(
      ".ts-menu",
      {},
      ...["teaching", "overlay"].map((name) => setting(name, el("input", { type: "checkbox" }), "checked")),
      ...["language", "units", "palette"].map((name) => setting(name, el("select", { label: name }), "value")),
      el("p", { word: "keys" }),
    );
    this.settings = el(
      "details.ts-settings",
      {},
      el("summary.ts-button", { label: "settings" }, icon("settings")),
      menu,
    );
    this.settings.addEventListener("focusout", (event) => {
      if (event.relatedTarget && !this.settings.contains(event.relatedTarget)) this.settings.open = false;
    });
    menu.tabIndex = -1;
    const fullScreen = iconButton("full_screen", () => this.toggleFullScreen());
    fullScreen.hidden = !document.fullscreenEnabled;
    this.node = el(".ts-toolbar", {}, this.chips, this.linked, this.zoom, this.settings, fullScreen);
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.node.closest(".ts-player").requestFullscreen();
  }

  onScene() {
    const { scene } = this.transport;
    const offered = scene.offered ?? [];
    const names = offered.map(([name]) => name).filter((name) => scene.panels.some((panel) => panel.name === name));
    fill(
      this.chips,
      offered,
      () => el("button.ts-chip", { type: "button" }),
      (chip, [name, title]) => {
        const shown = names.includes(name);
        const value = shown ? names.filter((other) => other !== name) : [...names, name];
        setText(chip, title);
        chip.ariaPressed = shown;
        chip.onclick = () => this.transport.ask("panels", { names: value });
      },
    );
    const partners = Object.values(scene.linked ?? {});
    this.linked.hidden = !partners.length;
    setText(this.linked, scene.words.linked_with.replace("{symbols}", () => partners.join(", ")));
    this.settings.hidden = !scene.settings;
    for (const name of ["teaching", "overlay"]) this.inputs[name].checked = scene[name];
    for (const [name, [value, choices]] of Object.entries(scene.settings ?? {})) {
      setOptions(this.inputs[name], choices, (choice) => scene.words[choice]);
      this.inputs[name].value = value;
    }
  }

  onState() {
    this.zoomOut.ariaDisabled = this.zoomAll.ariaDisabled = !this.transport.window;
  }
}
