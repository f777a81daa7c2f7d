// A case's notes, as chapters to step through.

import { el, fill, iconButton, put, setText } from "../dom.js";
import { NoteForm } from "./note-form.js";

export class Chapters {
  constructor(transport) {
    this.transport = transport;
    this.form = new NoteForm(transport, this);
    const button = (word, onclick) => el("button.ts-button.ts-text", { type: "button", word, onclick });
    this.add = button("add_note", () => this.form.open());
    this.edit = button("edit", () => this.form.open(this.note));
    this.remove = button("delete", (event) => this.askToDelete(event));
    this.remove.onblur = () => this.setRemoveWord("delete");
    this.deleted = []; // what Undo brings back, the latest last
    this.undo = button("undo", () => this.restore());
    this.undo.hidden = true;
    this.message = el("span.ts-note-message", { "aria-live": "polite" });
    this.label = el("span.ts-note-label");
    this.tags = el("span.ts-tags");
    this.text = el(".ts-note-text.ts-markdown");
    const arrows = [
      iconButton("previous_chapter", () => this.turn(-1)),
      iconButton("next_chapter", () => this.turn(1)),
    ];
    const about = el(".ts-note-about", {}, this.label, this.tags);
    const actions = [this.message, this.undo, this.edit, this.remove, this.add];
    const bar = el(".ts-note-bar", {}, el(".ts-group", {}, ...arrows), about, ...actions);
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
    if (target) this.turnTo(target.id);
  }

  turnTo(id) {
    const { transport } = this;
    const note = transport.scene.notes.find((each) => each.id === id);
    if (!note) return;
    this.chosen = id;
    transport.setPlaying(false);
    transport.seek(note.t, note.p);
    this.onFrame();
  }

  /** Ask Python to add, edit, delete or restore a note. It is told which version of the note was on screen. */
  send(action, note, fields = {}) {
    const request = { action, id: note?.id, digest: note?.digest, ...fields };
    return this.transport.ask("notes", { request, ...this.transport.moment });
  }

  say(word) {
    setText(this.message, word && this.transport.scene.words[word]);
  }

  /** The first click asks, and a second one on the same note deletes. A double-click counts as one. */
  async askToDelete(event) {
    if (event.detail > 1) return;
    const { note } = this;
    const confirmed = this.remove.dataset.word === "confirm_delete";
    this.setRemoveWord(confirmed ? "delete" : "confirm_delete");
    if (!confirmed || !(await this.send("delete", note))) return;
    this.deleted.push(note);
    this.undo.hidden = false;
    this.say("note_deleted");
  }

  async restore() {
    const note = this.deleted.at(-1);
    if (!(await this.send("restore", note))) return;
    this.deleted = this.deleted.filter((each) => each !== note);
    this.undo.hidden = !this.deleted.length;
    this.say("");
    this.turnTo(note.id);
  }

  setRemoveWord(word) {
    this.remove.dataset.word = word;
    this.remove.textContent = this.transport.scene.words[word];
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
    this.setRemoveWord("delete");
    const { notes, editable, words } = this.transport.scene;
    setText(this.label, note ? `${note.number} / ${notes.length} · ${note.label}` : `${words.notes}: ${notes.length}`);
    fill(this.tags, note?.tags ?? [], () => el("span.ts-badge"), setText);
    put(this.text, "innerHTML", note?.html ?? ""); // made by cases.note_html, which lets no markup of the user's through
    this.edit.hidden = this.remove.hidden = !editable || !note;
  }
}
