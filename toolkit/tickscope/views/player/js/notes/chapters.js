// A case's notes, as chapters to step through.

import { el, fill, iconButton, put, setText } from "../dom.js";
import { NoteForm } from "./note-form.js";

export class Chapters {
  constructor(transport) {
    this.transport = transport;
    this.form = new NoteForm(transport);
    const button = (word, onclick) => el("button.ts-button.ts-text", { type: "button", word, onclick });
    this.add = button("add_note", () => this.form.open());
    this.edit = button("edit", () => this.form.open(this.note));
    this.remove = button("delete", () => this.askToDelete());
    this.remove.onblur = () => this.setRemoveWord("delete");
    this.label = el("span.ts-note-label");
    this.tags = el("span.ts-tags");
    this.text = el(".ts-note-text");
    const arrows = [
      iconButton("previous_chapter", () => this.turn(-1)),
      iconButton("next_chapter", () => this.turn(1)),
    ];
    const about = el(".ts-note-about", {}, this.label, this.tags);
    const bar = el(".ts-note-bar", {}, el(".ts-group", {}, ...arrows), about, this.edit, this.remove, this.add);
    this.node = el("section.ts-chapters", {}, bar, this.text, this.form.node);
  }

  /** The chapter that the cursor is in. Of several at one moment, it is the one that was turned to. */
  current() {
    const { scene, frame } = this.transport;
    const begun = scene.notes.filter((note) => note.p < frame.p || (note.p === frame.p && note.t <= frame.t));
    const together = begun.filter((note) => note.p === begun.at(-1).p && note.t === begun.at(-1).t);
    return together.find((note) => note.id === this.chosen) ?? together[0];
  }

  /** To the next chapter; or back to this one's start, and from there to the one before. */
  turn(direction) {
    const { scene, frame } = this.transport;
    const note = this.current();
    const within = direction < 0 && note && (note.p !== frame.p || note.t !== frame.t);
    const target = within ? note : scene.notes[scene.notes.indexOf(note) + direction];
    if (!target) return;
    this.chosen = target.id;
    this.transport.setPlaying(false);
    this.transport.seek(target.t, target.p);
  }

  askToDelete() {
    const sure = this.remove.dataset.word === "confirm_delete" && this.doomed === this.note.id;
    this.doomed = this.note.id;
    this.setRemoveWord(sure ? "delete" : "confirm_delete");
    if (sure) this.transport.ask("notes", { request: { action: "delete", id: this.doomed }, ...this.transport.moment });
  }

  setRemoveWord(word) {
    this.remove.textContent = this.transport.scene.words[(this.remove.dataset.word = word)];
  }

  onScene() {
    const { notes, editable, words } = this.transport.scene;
    this.node.hidden = !editable && !notes.length;
    this.node.ariaLabel = words.notes;
    this.add.hidden = !editable;
    this.note = null;
  }

  onFrame() {
    const note = this.current();
    if (note === this.note) return;
    this.note = note;
    const { notes, editable, words } = this.transport.scene;
    setText(this.label, note ? `${note.number} / ${notes.length} · ${note.label}` : `${words.notes}: ${notes.length}`);
    fill(this.tags, note?.tags ?? [], () => el("span.ts-badge"), setText);
    put(this.text, "innerHTML", note?.html ?? ""); // made by cases.note_html, which lets no markup of the user's through
    this.edit.hidden = this.remove.hidden = !editable || !note;
  }
}
