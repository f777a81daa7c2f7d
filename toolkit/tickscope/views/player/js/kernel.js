// The source of a live player: requests to Python over the widget's comm.

import { watchKernel } from "./kernel-state.js";

const SLOW = 2500; // milliseconds

export class Kernel {
  /** `listener` hears `push(kind, value)`, and `status(word)` with "waiting", "gone" or "". */
  constructor(model, listener) {
    Object.assign(this, { model, listener, pending: new Map(), count: 0, timer: 0, gone: false });
    // Two browser tabs can share one kernel, and each hears the other's answers.
    this.name = Math.random().toString(36).slice(2);
    model.on("msg:custom", (message, buffers) => this.receive(message, buffers[0]));
    this.stopWatching = watchKernel(model, () => this.close());
  }

  ask(op, args) {
    if (this.gone) return Promise.reject(new Error(""));
    const id = `${this.name}-${this.count++}`;
    this.timer ||= setTimeout(() => this.listener.status("waiting"), SLOW);
    return new Promise((resolve, reject) => {
      this.pending.set(id, { resolve, reject, raw: op === "plotly" });
      try {
        this.model.send({ id, op, args });
      } catch {
        this.close();
      }
    });
  }

  set(trait, value) {
    this.model.set(trait, value);
    if (!this.gone) this.model.save_changes();
  }

  receive({ id, push, error }, buffer) {
    const decoded = () => JSON.parse(new TextDecoder().decode(buffer));
    if (push) return this.listener.push(push, decoded());
    const request = this.pending.get(id);
    if (!request) return;
    this.pending.delete(id);
    clearTimeout(this.timer);
    this.timer = this.pending.size && setTimeout(() => this.listener.status("waiting"), SLOW);
    this.listener.status("");
    if (error) request.reject(new Error(error));
    else request.resolve(request.raw ? buffer : decoded());
  }

  close() {
    this.gone = true;
    this.stopWatching();
    clearTimeout(this.timer);
    for (const request of this.pending.values()) request.reject(new Error(""));
    this.pending.clear();
    this.listener.status("gone");
  }
}
