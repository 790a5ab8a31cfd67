// The fleet that the user gives: a typed row for each kind of vehicle, or a second file.

import { byId, fill, say } from "../dom.js";
import { chooseFile } from "../files.js";
import { rowsOf, slipsIn } from "./vehicles.js";

const BREAK_PARTS = ["breakMinutes", "breakFrom", "breakBy"];

const list = byId("fleet");

const inputsOf = (item) => [...item.querySelectorAll("input")];
const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value.trim());
const rowOf = (item) => Object.fromEntries(inputsOf(item).map((input) => [input.dataset.part, valueOf(input)]));

let fleetFile = null;
/** The vehicles that the site supplies, or null. Typing begins from them, so that one more does not replace them all. */
let sitesFleet = null;

export function offerFleet(vehicles) {
  sitesFleet = vehicles ?? null;
  say("add-vehicle", sitesFleet ? "Change the fleet" : "Add vehicles");
}

export function givenFleet() {
  return { fleet: [...list.children].map(rowOf), fleetFile };
}

export function showFleet(rows, file = null) {
  fill(list, rows.map(vehicleItem));
  showFleetFile(file);
}

function showFleetFile(file) {
  fleetFile = file;
  say("fleet-file", file ? "Remove the file" : "From a file…");
}

function vehicleItem(row) {
  const item = byId("vehicle-row").content.firstElementChild.cloneNode(true);
  for (const input of inputsOf(item)) {
    if (input.type === "checkbox") input.checked = Boolean(row[input.dataset.part]);
    else input.value = row[input.dataset.part] ?? input.value;
  }
  check(item);
  item.addEventListener("input", () => check(item));
  item.querySelector("button").addEventListener("click", () => {
    item.remove();
    byId("add-vehicle").focus();
    tellForm();
  });
  return item;
}

/** A break has all of its parts, or none, and nothing ends before it starts. */
function check(item) {
  const slips = slipsIn(rowOf(item));
  for (const input of inputsOf(item)) input.setCustomValidity(slips[input.dataset.part] || "");
  const parts = inputsOf(item).filter((input) => BREAK_PARTS.includes(input.dataset.part));
  const hasBreak = parts.some((input) => input.value !== "");
  for (const input of parts) input.required = hasBreak;
}

const tellForm = () => list.dispatchEvent(new Event("input", { bubbles: true }));

byId("add-vehicle").addEventListener("click", () => {
  showFleetFile(null);
  const kinds = list.children.length;
  const rows = sitesFleet && !kinds ? rowsOf(sitesFleet) : [kinds ? { id: `kind ${kinds + 1}` } : {}];
  list.append(...rows.map(vehicleItem));
  offerFleet(null);
  list.lastElementChild.querySelector("input").select();
  tellForm();
});

byId("fleet-file").addEventListener("click", async () => {
  const file = fleetFile ? null : await chooseFile().catch(() => null);
  if (file) showFleet([], file);
  else showFleetFile(null);
  tellForm();
});
