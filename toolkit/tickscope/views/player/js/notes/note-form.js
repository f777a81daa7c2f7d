// Writing a note, or changing one. What was typed stays in the form until it is saved or cancelled.

import { el } from "../dom.js";

export class NoteForm {
  /** `chapters` sends the form's requests, and shows its messages. */
  constructor(transport, chapters) {
    Object.assign(this, { transport, chapters });
    this.text = el("textarea", { label: "note_text", rows: 3 });
    this.tags = el("input", { type: "text", label: "note_tags" });
    const pins = ["moment", "span", "price", "order"].map((pin) => el("option", { value: pin, word: `pin_${pin}` }));
    this.pin = el("select", { label: "note_pin", onchange: () => this.suggestTarget() }, ...pins);
    this.target = el("input.ts-typed", { type: "text", label: "note_target", pattern: "\\s*[0-9]+([.][0-9]+)?\\s*" });
    const save = el("button.ts-button.ts-text.ts-primary", { type: "submit", word: "save" });
    const cancel = el("button.ts-button.ts-text", { type: "button", word: "cancel", onclick: () => this.close() });
    this.node = el(
      "form.ts-note-form",
      { hidden: "", onsubmit: (event) => (event.preventDefault(), this.save()) },
      this.text,
      el(".ts-note-bar", {}, this.tags, this.pin, this.target, cancel, save),
    );
  }

  get fields() {
    return { text: this.text.value, tags: this.tags.value };
  }

  /** The fields that differ from how the form opened. */
  get changes() {
    return Object.fromEntries(Object.entries(this.fields).filter(([name, value]) => value !== this.opened[name]));
  }

  /** For a new note at the moment on screen, or for `note`. */
  open(note) {
    this.transport.setPlaying(false);
    if (!this.node.hidden && Object.keys(this.changes).length) this.chapters.say("unsaved_note");
    else this.fillIn(note);
    this.node.hidden = false;
    this.text.focus();
  }

  fillIn(note) {
    this.note = note;
    this.text.value = note?.text ?? "";
    this.tags.value = note?.tags.join(", ") ?? "";
    this.opened = this.fields;
    for (const field of [this.text, this.tags]) field.placeholder = field.ariaLabel;
    this.pin.value = "moment";
    this.pin.hidden = Boolean(note);
    this.suggestTarget();
    this.chapters.say("");
  }

  suggestTarget() {
    const { frame, scene } = this.transport;
    const suggestion = { price: frame.body.header.last.replace("–", ""), order: scene.follow ?? "" }[this.pin.value];
    this.target.value = suggestion ?? "";
    this.target.required = suggestion !== undefined;
    this.target.hidden = !this.target.required;
  }

  async save() {
    if (this.saving) return;
    const { note, changes, chapters } = this;
    if ((!note || "text" in changes) && !this.text.value.trim()) return chapters.say("empty_note");
    // Nothing can be typed while the kernel is asked, since the form closes on its answer.
    this.saving = this.text.readOnly = this.tags.readOnly = true;
    const answer = note
      ? await chapters.send("edit", note, changes)
      : await chapters.send("add", null, { ...this.fields, pin: this.pin.value, target: this.target.value });
    this.saving = this.text.readOnly = this.tags.readOnly = false;
    if (!answer) return;
    this.close();
    chapters.turnTo(answer.id);
    if (answer.conflict) chapters.say("both_kept");
  }

  close() {
    this.node.hidden = true;
    this.chapters.say("");
    this.node.closest(".ts-player")?.focus({ preventScroll: true });
  }
}
