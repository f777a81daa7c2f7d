// Draws one page of a table of results, and tells Python what was clicked. Cells are only ever set as text.

import { watchKernel } from "../player/js/kernel-state.js";

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function heading({ name, amount }, column, [by, descending], send) {
  const button = make("button", { onclick: () => send({ do: "sort", column }) }, name);
  button.dataset.key = `column ${column}`;
  const cell = make("th", { scope: "col", className: amount ? "ts-amount" : "" }, button);
  if (by === column) cell.ariaSort = descending ? "descending" : "ascending";
  return cell;
}

function row({ place, cells }, page, send) {
  const open = (column) => send({ do: "open", row: place, column });
  const line = make("tr", { tabIndex: 0, ariaCurrent: String(place === page.opened) });
  line.dataset.key = `row ${place}`;
  cells.forEach((text, column) => {
    const { amount, time } = page.columns[column];
    const className = amount ? "ts-amount" : time && text ? "ts-moment" : "";
    line.append(make("td", { className, title: text.length > 40 ? text : "", onclick: () => open(column) }, text));
  });
  line.onkeydown = (event) => {
    const neighbour = { ArrowDown: line.nextSibling, ArrowUp: line.previousSibling }[event.key];
    if (event.key === "Enter" || event.key === " ") open(null);
    else if (neighbour === undefined) return;
    neighbour?.focus();
    event.preventDefault();
    event.stopPropagation();
  };
  return line;
}

function footer({ first, rows, total, problem, range, words }, send) {
  const turn = (label, sign, pages, disabled) => {
    const button = make("button", { ariaLabel: label, disabled, onclick: () => send({ do: "turn", pages }) }, sign);
    button.dataset.key = label;
    return button;
  };
  const hint = total ? words.hint : "";
  return make(
    "div",
    { className: "ts-results-foot" },
    make("span", { role: "status", className: problem ? "ts-problem" : "" }, problem || hint),
    total ? range : words.empty,
    turn(words.previous, "‹", -1, first === 0),
    turn(words.next, "›", 1, first + rows.length >= total),
  );
}

/** Show the model's player in `place`, and then each that replaces it. Gives a function that ends this. */
function showPlayers(model, host, place) {
  let shown;
  const show = async () => {
    shown?.abort();
    const { signal } = (shown = new AbortController());
    const player = model.get("player") && (await host.getWidget(model.get("player")));
    if (!player || signal.aborted) return;
    const el = make("div");
    place.replaceChildren(el);
    await player.render({ el, signal });
  };
  model.on("change:player", show);
  show();
  return () => {
    model.off("change:player", show);
    shown.abort();
  };
}

function render({ model, el, host }) {
  const root = make("div", { className: "ts-results tex2jax_ignore" });
  root.dataset.lmSuppressShortcuts = "true";
  let gone = false;
  const showStatus = () => root.querySelector("[role=status]").scrollIntoView({ block: "nearest" });

  const send = (message) => {
    if (gone) return showStatus();
    root.ariaBusy = "true";
    if (message.do === "open") root.querySelector("[role=status]").textContent = model.get("_page").words.opening;
    try {
      model.send(message);
    } catch {
      onGone(); // some hosts give no earlier sign of a kernel that was shut down
    }
  };
  const draw = () => {
    const page = gone ? { ...model.get("_page"), problem: model.get("_page").words.gone } : model.get("_page");
    const focused = root.querySelector(":focus")?.dataset.key;
    const scrolled = root.querySelector(".ts-results-scroll")?.scrollLeft ?? 0;
    const head = make("tr", {}, ...page.columns.map((column, index) => heading(column, index, page.sorted, send)));
    const body = make("tbody", {}, ...page.rows.map((each) => row(each, page, send)));
    const scroll = make("div", { className: "ts-results-scroll" }, make("table", {}, make("thead", {}, head), body));
    const failures = page.failures.length ? [make("div", { role: "alert" }, page.failures.join("\n"))] : [];
    root.replaceChildren(...failures, scroll, footer(page, send));
    root.ariaBusy = "false";
    root.ariaDisabled = String(gone);
    scroll.scrollLeft = scrolled;
    if (focused) root.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  };
  // Python answers every message, also one that leaves the page as it was.
  const onAnswer = () => {
    draw();
    if (model.get("_page").problem) showStatus();
  };
  const onGone = () => {
    gone = true;
    draw();
  };

  model.on("change:_page", draw);
  model.on("msg:custom", onAnswer);
  const stopWatching = watchKernel(model, onGone);
  const under = make("div");
  el.append(root, under);
  const stopShowing = showPlayers(model, host, under);
  draw();
  return () => {
    model.off("change:_page", draw);
    model.off("msg:custom", onAnswer);
    stopWatching();
    stopShowing();
  };
}

export default { render };
