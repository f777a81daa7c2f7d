// Writing a note, or changing one.

import { el } from "../dom.js";

export class NoteForm {
  constructor(transport) {
    this.transport = transport;
    this.text = el("textarea", { label: "note_text", rows: 3, required: "" });
    this.tags = el("input", { type: "text", label: "note_tags" });
    const pins = ["moment", "span", "price", "order"].map((pin) => el("option", { value: pin, word: `pin_${pin}` }));
    this.pin = el("select", { label: "note_pin", onchange: () => this.suggestTarget() }, ...pins);
    this.target = el("input.ts-typed", { type: "text", label: "note_target", pattern: "\\s*[0-9]+([.][0-9]+)?\\s*" });
    const save = el("button.ts-button.ts-text.ts-primary", { type: "submit", word: "save" });
    const cancel = el("button.ts-button.ts-text", { type: "button", word: "cancel", onclick: () => this.close() });
    this.node = el(
      "form.ts-note-form",
      { hidden: "", "data-lm-suppress-shortcuts": "", onsubmit: (event) => (event.preventDefault(), this.save()) },
      this.text,
      el(".ts-note-bar", {}, this.tags, this.pin, this.target, cancel, save),
    );
  }

  /** For a new note at the moment on screen, or for `note`. */
  open(note) {
    this.transport.setPlaying(false);
    if (this.node.hidden || this.id !== note?.id) {
      this.text.value = note?.text ?? "";
      this.tags.value = note?.tags.join(", ") ?? "";
      this.pin.value = "moment";
    }
    this.id = note?.id;
    for (const field of [this.text, this.tags]) field.placeholder = field.ariaLabel;
    this.pin.hidden = Boolean(note);
    this.suggestTarget();
    this.node.hidden = false;
    this.text.focus();
  }

  suggestTarget() {
    const { frame, scene } = this.transport;
    const suggestion = { price: frame.body.header.last.replace("–", ""), order: scene.follow ?? "" }[this.pin.value];
    this.target.value = suggestion ?? "";
    this.target.hidden = !(this.target.required = suggestion !== undefined);
  }

  /** The form stays open unless the note was saved, so that nothing typed is lost. */
  async save() {
    if (this.saving) return;
    this.saving = true;
    const [text, tags, pin, target] = [this.text, this.tags, this.pin, this.target].map((field) => field.value);
    const request = { action: "save", id: this.id, text, tags, pin, target };
    const answer = await this.transport.ask("notes", { request, ...this.transport.moment });
    this.saving = false;
    if (answer !== undefined) this.close();
  }

  close() {
    this.node.hidden = true;
    this.node.closest(".ts-player")?.focus({ preventScroll: true });
  }
}
