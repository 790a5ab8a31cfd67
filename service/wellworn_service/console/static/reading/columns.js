// A table's columns: what each was taken for, its first cells, and how they were understood.

import { el, fill } from "../dom.js";

const UNPLANNED = ["notes", "ignore"];

const UNIT_LABELS = { "12h": "12h: 4-7 is the afternoon", "24h": "24h: as written" };

/** `correct` is called with a heading, and what the user says that it holds: a field, or "field:unit". */
export function showColumns(list, { columns, fields }, correct) {
  const focused = list.contains(document.activeElement) ? document.activeElement.ariaLabel : null;
  fill(list, columns.map((column) => columnItem(column, fields, correct)));
  [...list.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus();
}

function columnItem({ heading, field, unit, cells, read, is_asked_about }, fields, correct) {
  const fieldOptions = fields.map((each) => [each.field, each.label]);
  const fieldSelect = select(`Column ${heading}`, fieldOptions, field, (chosen) => correct(heading, chosen));
  const unitOptions = (fields.find((each) => each.field === field)?.units ?? []).map((each) => [each, UNIT_LABELS[each] ?? each]);
  const correctUnit = (chosen) => correct(heading, chosen ? `${field}:${chosen}` : field);
  const unitSelect = unitOptions.length > 0 && select(`Unit of ${heading}`, [["", "no unit"], ...unitOptions], unit ?? "", correctUnit);
  const confirm = el("button", { type: "button", "aria-label": `${heading} is right`, click: () => correctUnit(unit) }, "This is right");
  const canBeConfirmed = is_asked_about && (unit || unitOptions.length === 0);
  return el(
    "li",
    { class: is_asked_about ? "asked-about" : UNPLANNED.includes(field) && "unplanned" },
    el("div", {}, el("strong", {}, heading), canBeConfirmed && confirm),
    el("div", { class: "meaning" }, fieldSelect, unitSelect),
    el("ul", { class: "cells" }, cells.map((cell, at) => cellItem(cell, read[at]))),
  );
}

/** A value that is none of the options is shown as it is, and not as the first of them. */
function select(label, options, value, choose) {
  const all = options.some(([each]) => each === value) ? options : [[value, value], ...options];
  const attributes = { "aria-label": label, change: ({ target }) => choose(target.value) };
  return el("select", attributes, all.map(([each, text]) => el("option", { value: each, selected: each === value }, text)));
}

function cellItem(written, understood) {
  const differs = understood && understood !== written;
  return el("li", { title: written }, el("span", {}, written || "–"), differs && el("span", { class: "understood" }, understood));
}
