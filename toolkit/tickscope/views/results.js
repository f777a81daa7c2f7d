// Draws one page of a table of results, and tells Python what was clicked. Cells are only ever set as text.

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

function footer({ first, rows, total, problem }, send) {
  const count = (number) => number.toLocaleString("en");
  const turn = (label, sign, pages, disabled) => {
    const button = make("button", { ariaLabel: label, disabled, onclick: () => send({ do: "turn", pages }) }, sign);
    button.dataset.key = label;
    return button;
  };
  const hint = total ? "Click a row to play it, a time to go there, or a heading to sort." : "";
  return make(
    "div",
    { className: "ts-results-foot" },
    make("span", { role: "status", className: problem ? "ts-problem" : "" }, problem || hint),
    total ? `${count(first + 1)}–${count(first + rows.length)} of ${count(total)}` : "No rows",
    turn("Previous page", "‹", -1, first === 0),
    turn("Next page", "›", 1, first + rows.length >= total),
  );
}

function render({ model, el }) {
  const root = make("div", { className: "ts-results tex2jax_ignore" });
  root.dataset.lmSuppressShortcuts = "true";
  const send = (message) => {
    root.ariaBusy = "true";
    if (message.do === "open") root.querySelector("[role=status]").textContent = "Opening…";
    model.send(message);
  };
  const draw = () => {
    const page = model.get("page");
    const focused = root.contains(document.activeElement) && document.activeElement.dataset.key;
    const scrolled = root.querySelector(".ts-results-scroll")?.scrollLeft ?? 0;
    const head = make("tr", {}, ...page.columns.map((column, index) => heading(column, index, page.sorted, send)));
    const body = make("tbody", {}, ...page.rows.map((each) => row(each, page, send)));
    const scroll = make("div", { className: "ts-results-scroll" }, make("table", {}, make("thead", {}, head), body));
    const alarm = page.alarm.length ? [make("div", { role: "alert" }, page.alarm.join("\n"))] : [];
    root.replaceChildren(...alarm, scroll, footer(page, send));
    root.ariaBusy = "false";
    scroll.scrollLeft = scrolled;
    if (focused) root.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  };
  model.on("change:page", draw);
  el.append(root);
  draw();
  return () => model.off("change:page", draw);
}

export default { render };
