// Building the page. Strings only ever become text nodes and attribute values, never markup.

export const byId = (id) => document.getElementById(id);

/** An HTML element. An attribute that is a function listens to the event of its name; falsy children are left out. */
export function el(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat().filter(Boolean)) element.append(child);
  return element;
}

const shown = new WeakMap();

/** Shows an element for each item. Those of unchanged items stay, and with them the user's focus and selection. */
export function showEach(container, items, build) {
  const before = shown.get(container) ?? new Map();
  const keys = items.map((item) => JSON.stringify(item));
  const now = new Map(keys.map((key, at) => [key, before.get(key) ?? build(items[at])]));
  const hadFocus = container.contains(document.activeElement);
  for (const [key, element] of before) if (!now.has(key)) element.remove();
  [...now.values()].forEach((element, at) => {
    if (container.children[at] !== element) container.insertBefore(element, container.children[at] ?? null);
  });
  shown.set(container, now);
  if (hadFocus && !container.contains(document.activeElement)) {
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
  }
}

/** Leaves equal text alone, so that a screen reader does not announce it again. */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Replaces an element's children. Falsy ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

export const badge = (text, tone) => el("span", { class: `badge ${tone}` }, text);

export const figure = ([name, value, tone]) => el("div", { class: tone }, el("dt", {}, name), el("dd", {}, value));

export function table(headings, rows) {
  const head = el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)));
  const row = ([name, ...cells]) => el("tr", {}, el("th", { scope: "row" }, name), cells);
  return el("table", {}, el("thead", {}, head), el("tbody", {}, rows.map(row)));
}
