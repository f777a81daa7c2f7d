// Building elements, and changing them only where they differ. Text is always set as text.

/** el("button.ts-play", {onclick}, ...children). `word` and `label` name entries of the wording; see `translate`. */
export function el(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "word" || name === "label") node.dataset[name] = value;
    else if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export function translate(root, words) {
  for (const node of root.querySelectorAll("[data-word]")) node.textContent = words[node.dataset.word];
  for (const node of root.querySelectorAll("[data-label]")) node.ariaLabel = node.title = words[node.dataset.label];
}

export function setText(node, text) {
  if (node.firstChild) {
    if (node.firstChild.data !== text) node.firstChild.data = text;
  } else node.append(text);
}

/** Set a property, unless it was last set to the same. `name` may also be a style, as in "style.width". */
export function put(node, name, value) {
  const known = (node.known ??= {});
  if (known[name] === value) return;
  known[name] = value;
  if (name.startsWith("style.")) node.style[name.slice(6)] = value;
  else node[name] = value;
}

/** Give `parent` a child for each item, reusing those that it has. */
export function fill(parent, items, create, update) {
  while (parent.childElementCount > items.length) parent.lastElementChild.remove();
  let child = parent.firstElementChild;
  items.forEach((item, index) => {
    child ??= parent.appendChild(create());
    update(child, item, index);
    child = child.nextElementSibling;
  });
}

export function setOptions(select, values, text) {
  fill(
    select,
    values,
    () => el("option"),
    (option, value) => {
      option.value = value;
      setText(option, text(value));
    },
  );
}

/** Fill a style element with rules that hide the outputs of these classes, for as long as it is on the page. */
export function hideStills(style, names) {
  const rule = (name) => `.${name}, .jp-OutputArea-child:has(.${name}) { display: none !important; }`;
  style.textContent = names.map(rule).join("");
}

const ICONS = {
  play: "M5 3l8 5-8 5z",
  stop: "M5 3.5v9M6 3.5v9M10 3.5v9M11 3.5v9",
  back: "M4 3.5v9M12 4L6.5 8l5.5 4z",
  forward: "M12 3.5v9M4 4l5.5 4L4 12z",
  loop: "M2.5 8V5h10M10.5 2.5L13 5l-2.5 2.5M13.5 8v3h-10M5.5 8.5L3 11l2.5 2.5",
  zoom_in: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5L14 14M5 7h4M7 5v4",
  next_queue: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5L14 14M6 5l2.2 2L6 9",
  zoom_out: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9M10.5 10.5L14 14M5 7h4",
  zoom_all: "M2 8h12M4.5 5.5L2 8l2.5 2.5M11.5 5.5L14 8l-2.5 2.5",
  settings: "M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4",
  previous_chapter: "M10 3.5L5.5 8l4.5 4.5",
  next_chapter: "M6 3.5L10.5 8 6 12.5",
  full_screen: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  unfollow: "M4 4l8 8M12 4l-8 8",
};

export function icon(name) {
  const holder = el("span.ts-icon", { "aria-hidden": "true" });
  holder.innerHTML = `<svg viewBox="0 0 16 16" class="ts-icon-${name}"><path d="${ICONS[name]}"/></svg>`;
  return holder;
}

export function iconButton(name, onclick) {
  return el("button.ts-button", { type: "button", label: name, onclick }, icon(name));
}
