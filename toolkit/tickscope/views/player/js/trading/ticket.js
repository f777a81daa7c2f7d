// The order ticket of a trading player, and one's own orders on its ladder. In any other player it stays out of sight.

import { el, fill, put, setText } from "../dom.js";

const ACCOUNT_FIGURES = ["position", "sellable", "profit", "fees"];
const LADDER_ROWS = "[data-panel=ladder] .ts-rungs > *";

export class Ticket {
  constructor(transport, columns) {
    Object.assign(this, { transport, columns });
    const said = (spec, say, properties = {}) => el(spec, { ...properties, "data-say": say });
    const button = (spec, say, onclick) => said(`button.ts-ticket-button${spec}`, say, { type: "button", onclick });
    const field = () => el("input", { type: "text", inputmode: "decimal" });
    [this.size, this.price, this.unit] = [field(), field(), el("span")];
    this.figures = Object.fromEntries(ACCOUNT_FIGURES.map((name) => [name, el("b", { "data-figure": name })]));
    this.form = el(
      ".ts-ticket-form",
      {},
      el("label", {}, el("span", {}, said("span", "size"), " ", this.unit), this.size),
      el("label", {}, said("span", "price"), this.price),
      ...["buy", "sell"].map((side) => button(`.ts-${side}`, side, () => this.order(side, this.price.value))),
    );
    [this.review, this.orders, this.fills] = ["review", "orders", "fills"].map((name) => el(`.ts-ticket-${name}`));
    this.hint = said(".ts-ticket-note", "hint");
    this.finish = button("", "finish", () => transport.ask("finish"));
    const figures = ACCOUNT_FIGURES.map((name) => el("div", {}, said("span", name), this.figures[name]));
    this.node = el(
      "section.ts-ticket",
      {},
      el(".ts-ticket-figures", {}, ...figures),
      this.form,
      el(".ts-ticket-lists", {}, this.review, this.orders, this.fills, this.hint, said(".ts-ticket-note", "meaning")),
      el(
        ".ts-ticket-actions",
        {},
        this.finish,
        button("", "save", () => this.save()),
      ),
    );
    // Rows change under the pointer while playing, so a press counts and not a click.
    columns.addEventListener("pointerdown", (event) => this.isOpen && !event.button && this.onPress(event));
  }

  get isOpen() {
    const trading = this.transport.scene?.trading;
    return trading && !trading.review;
  }

  order(side, price) {
    this.transport.ask("order", { t: this.transport.frame.t, side, price, size: this.size.value });
  }

  cancel(ids) {
    this.transport.ask("cancel", { t: this.transport.frame.t, ids });
  }

  onPress({ target, shiftKey }) {
    const own = target.closest(".ts-own");
    if (own) return this.cancel(own.ids);
    const row = target.closest(LADDER_ROWS);
    const price = row?.querySelector(".ts-cell-price").textContent;
    if (price) this.order(row.parentNode.matches(".ts-buy") === shiftKey ? "sell" : "buy", price);
  }

  async save() {
    const text = await this.transport.ask("orders");
    if (text === undefined) return;
    const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    el("a", { href, download: `${this.transport.scene.symbol}_orders.csv` }).click();
    URL.revokeObjectURL(href);
  }

  onScene() {
    const { trading, unit } = this.transport.scene;
    if (!trading) return;
    const { words, lot, review } = trading;
    this.columns.append(this.node);
    this.columns.parentNode.classList.add("ts-with-ticket");
    this.columns.classList.toggle("ts-trading", !review);
    for (const node of this.node.querySelectorAll("[data-say]")) setText(node, words[node.dataset.say]);
    this.node.ariaLabel = words.ticket;
    this.price.placeholder = words.market;
    setText(this.unit, `(${unit})`);
    if (lot !== this.lot) this.size.value = this.lot = lot;
    for (const node of [this.form, this.hint, this.finish]) node.hidden = Boolean(review);
    this.review.replaceChildren(...(review ?? []).map((sentence) => el("p", {}, sentence)));
    this.account = null;
  }

  onFrame() {
    const { frame, clock, scene } = this.transport;
    const account = frame.body.trading;
    if (!account || account === this.account) return;
    this.account = account;
    for (const name of ACCOUNT_FIGURES) setText(this.figures[name], account[name]);
    put(this.figures.profit, "className", `ts-${account.trend}`);
    fill(
      this.orders,
      account.orders,
      () => this.orderRow(),
      (row, order) => {
        const [text, cancel, place, bar] = row.children;
        put(row, "className", `ts-ticket-order ts-${order.side}`);
        setText(text, order.text);
        setText(cancel, scene.trading.words.cancel);
        setText(place, order.place);
        put(bar.firstChild, "style.marginLeft", `min(${order.bar[0]}%, 100% - 3px)`);
        put(bar.firstChild, "style.width", `${order.bar[1]}%`);
        row.ids = [order.id];
      },
    );
    fill(
      this.fills,
      account.fills,
      () => this.fillRow(),
      (row, each) => {
        put(row, "className", `ts-ticket-fill ts-${each.side}`);
        if (row.moment?.[0] !== each.t) setText(row.firstChild, clock.text(each.t).slice(0, 8));
        setText(row.lastChild, each.text);
        row.moment = [each.t, each.p];
      },
    );
    this.markLadder(this.isOpen ? account.orders : []);
  }

  orderRow() {
    const cancel = el("button.ts-ticket-button", { type: "button", onclick: () => this.cancel(row.ids) });
    const row = el("div", {}, el("span"), cancel, el("small"), el(".ts-ticket-queue", {}, el("i")));
    return row;
  }

  fillRow() {
    const row = el("div", { onclick: () => this.isOpen || this.transport.seek(...row.moment) }, el("small"), el("span"));
    return row;
  }

  /** Each rung shows the first of one's own orders at its price. A press on that cancels it. */
  markLadder(orders) {
    for (const row of this.columns.querySelectorAll(LADDER_ROWS)) {
      const [price, side] = [row.querySelector(".ts-cell-price").textContent, row.parentNode];
      const own = orders.filter((order) => order.price === price && side.matches(`.ts-${order.side}`));
      if (!own.length && !row.own) continue;
      row.own ??= row.insertBefore(el("b.ts-own"), row.lastChild);
      put(row.own, "hidden", !own.length);
      if (!own.length) continue;
      row.own.ids = [own[0].id];
      setText(row.own, `${own[0].size}${own.length > 1 ? "+" : ""} · ${own[0].place} ×`);
    }
  }
}
