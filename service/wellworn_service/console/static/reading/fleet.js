// The fleet that the user types in: a row for each kind of vehicle.

import { byId, fill } from "../dom.js";

const BREAK_PARTS = ["breakMinutes", "breakFrom", "breakBy"];

const list = byId("fleet");

const inputsOf = (item) => [...item.querySelectorAll("input")];

export function typedFleet() {
  const rowOf = (item) => Object.fromEntries(inputsOf(item).map((input) => [input.dataset.part, input.value.trim()]));
  return [...list.children].map(rowOf);
}

export function showFleet(rows) {
  fill(list, rows.map(vehicleItem));
}

function vehicleItem(row) {
  const item = byId("vehicle-row").content.firstElementChild.cloneNode(true);
  for (const input of inputsOf(item)) input.value = row[input.dataset.part] ?? input.value;
  item.addEventListener("input", () => requireWholeBreak(item));
  item.querySelector("button").addEventListener("click", () => {
    item.remove();
    byId("add-vehicle").focus();
    tellForm();
  });
  return item;
}

/** A break has all of its parts, or none. */
function requireWholeBreak(item) {
  const parts = inputsOf(item).filter((input) => BREAK_PARTS.includes(input.dataset.part));
  const hasBreak = parts.some((input) => input.value !== "");
  for (const input of parts) input.required = hasBreak;
}

const tellForm = () => list.dispatchEvent(new Event("input", { bubbles: true }));

byId("add-vehicle").addEventListener("click", () => {
  const kinds = list.children.length;
  list.append(vehicleItem(kinds ? { id: `kind ${kinds + 1}` } : {}));
  list.lastElementChild.querySelector("input").select();
  tellForm();
});
