// Small charts. Each bar has its figure beside it, so they can also be read aloud.

import { el } from "../dom.js";

/** Each row has a `label`, a `text`, and its `values`: one, or one to compare with and then the main one. */
export function bars(rows, { upright = false, full = Math.max(...rows.flatMap((row) => row.values)) } = {}) {
  const bar = (value) => el("span", { "--size": full > 0 ? value / full : 0 });
  const item = ({ label, text, values }) =>
    el("li", {}, el("span", { class: "label" }, label), el("span", { class: "bar" }, values.map(bar)), el("small", {}, text));
  return el("ul", { class: upright ? "bars upright" : "bars" }, rows.map(item));
}
