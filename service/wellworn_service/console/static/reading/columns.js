// A table's columns: what each was taken for, its most telling cells, and how they were understood.

import { el, fill } from "../dom.js";

const UNPLANNED = ["notes", "ignore"];

const UNIT_LABELS = { "12h": "12h: 4-7 is the afternoon", "24h": "24h: as written" };
const ANSWERS = { "12h": "Yes, afternoons", "24h": "No, as written" };

/** `correct` is called with a heading, and what the user says that it holds: a field, or "field:unit". */
export function showColumns(list, { columns, fields }, correct) {
  const focused = list.contains(document.activeElement) ? document.activeElement : null;
  const label = focused?.ariaLabel ?? focused?.closest("li").querySelector("select").ariaLabel;
  fill(list, columns.map((column) => columnItem(column, fields, correct)));
  [...list.querySelectorAll("select")].find((select) => select.ariaLabel === label)?.focus();
}

function columnItem({ heading, field, unit, cells, read, refused, question }, fields, correct) {
  const fieldOptions = fields.map((each) => [each.field, each.label]);
  const fieldSelect = select(`Column ${heading}`, fieldOptions, field, (chosen) => correct(heading, chosen));
  const unitOptions = (fields.find((each) => each.field === field)?.units ?? []).map((each) => [each, UNIT_LABELS[each] ?? each]);
  const correctUnit = (chosen) => correct(heading, chosen ? `${field}:${chosen}` : field);
  const unitSelect = unitOptions.length > 0 && select(`Unit of ${heading}`, [["", "no unit"], ...unitOptions], unit ?? "", correctUnit);
  const answer = (meaning) => el("button", { type: "button", click: () => correct(heading, meaning) }, answerText(meaning, fields));
  return el(
    "li",
    { class: question ? "asked-about" : UNPLANNED.includes(field) && "unplanned" },
    el("strong", {}, heading),
    el("div", { class: "meaning" }, fieldSelect, unitSelect),
    el("ul", { class: "cells" }, cells.map((cell, at) => cellItem(cell, read[at], refused[at]))),
    question && el("div", { class: "question", role: "group", "aria-label": `Question about ${heading}` }, el("p", {}, questionText(question)), question.meanings.map(answer)),
  );
}

function questionText({ doubt, meanings }) {
  const isAboutAfternoons = meanings.some((meaning) => meaning.endsWith(":12h"));
  return `${doubt}. ${isAboutAfternoons ? "Are these afternoons?" : "What does the column hold?"}`;
}

function answerText(meaning, fields) {
  const [field, ...unitParts] = meaning.split(":");
  const unit = unitParts.join(":");
  const label = fields.find((each) => each.field === field)?.label ?? field;
  return ANSWERS[unit] ?? (unit ? `${label}, ${unit}` : label);
}

/** A value that is none of the options is shown as it is, and not as the first of them. */
function select(label, options, value, choose) {
  const all = options.some(([each]) => each === value) ? options : [[value, value], ...options];
  const attributes = { "aria-label": label, change: ({ target }) => choose(target.value) };
  return el("select", attributes, all.map(([each, text]) => el("option", { value: each, selected: each === value }, text)));
}

function cellItem(written, understood, isRefused) {
  const differs = understood && understood !== written;
  return el("li", { title: written, class: isRefused && "fault" }, el("span", {}, written || "–"), differs && el("span", { class: "understood" }, understood));
}
