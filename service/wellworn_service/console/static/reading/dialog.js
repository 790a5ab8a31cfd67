// The dialog that shows how a file was read, and in which the user corrects that.
//
// Every setting that applies to the file is in view here, and each change has the file read again.

import { events } from "../api.js";
import { byId, el, fill, say } from "../dom.js";
import { chooseFile } from "../files.js";
import { counted, joined } from "../words.js";
import { showColumns } from "./columns.js";
import { givenFleet, showFleet } from "./fleet.js";
import { habitsFor, rememberHabits } from "./habits.js";
import { FILE_FIELDS, NO_SETTINGS, linesOf, readFile, refusal, typedIn } from "./read.js";

const TYPING_PAUSE_MS = 400;
const HABIT_NAMES = { columns: "columns", depot: "depot", speed_kmh: "speed", fleet: "fleet" };
/** By the code of a refusal: the field that settles it, and a question to show in place of its message. */
const QUESTIONS = {
  needs_speed: ["speed_kmh", "This file has times, so the plan needs a speed. How fast do the vehicles go, on average?"],
  needs_depot: ["depot", "Where do the routes start? Give the depot as a row's id, or as coordinates like 51.22, 4.40."],
  needs_capacity: ["capacity"],
  needs_date: ["date"],
  needs_vehicles_sheet: ["vehicles_sheet"],
  needs_hidden_rows: ["hidden_rows"],
  needs_timezone: ["timezone"],
};

const dialog = byId("reading-dialog");
const form = byId("reading");
const fields = form.elements;

/** While the dialog is open: the `name`, the `file`, the corrected `columns` and `sheet`, and the habits `offered`. */
let draft = null;
let rereading = new AbortController();
let typingPause = null;

/**
 * Shows a `source`: a file's `name`, the `file`, its `settings` and their `reading`. Resolves to the source as the user
 * wants it planned, or to null. A file that `isNew` is offered the user's habits.
 */
export function review({ name, file, settings, reading }, { isNew = false } = {}) {
  return new Promise((resolve) => {
    begin(name, file, settings, isNew, resolve);
    dialog.showModal();
    if (isNew) show(reading);
    else reread();
    (missingInput() ?? fields.plan).focus();
  });
}

function begin(name, file, settings, isNew, resolve) {
  draft = { name, file, resolve, offered: new Set(), takesHabits: isNew };
  showSettings({ ...NO_SETTINGS, ...settings });
  say("reading-title", name);
  for (const id of ["summary", "error", "warnings", "reused"]) say(`reading-${id}`, "");
  for (const name of FILE_FIELDS) fields[name].ariaInvalid = false;
  for (const id of ["sheet-field", "fleet-part", "columns-part", "fleet-columns-part"]) byId(id).hidden = true;
}

function showSettings(settings) {
  for (const name of FILE_FIELDS) if (name in settings) fields[name].value = settings[name];
  if ("fleet" in settings) showFleet(settings.fleet, settings.fleetFile);
  if ("columns" in settings) draft.columns = settings.columns;
  if ("sheet" in settings) draft.sheet = settings.sheet;
}

const missingInput = () => form.querySelector("[aria-invalid=true]");

const currentSettings = () => ({ ...typedIn(form), sheet: draft.sheet, columns: draft.columns, ...givenFleet() });

/** Resolves to the reading, or to null if a newer one has taken its place. */
async function reread() {
  stopReading();
  const { signal } = (rereading = new AbortController());
  form.ariaBusy = true;
  const reading = draft.file
    ? await readFile(draft.file, currentSettings(), signal).catch(refusal)
    : refusal(new Error(`The page was reloaded, and no longer has ${draft.name}. Choose it again.`));
  if (signal.aborted) return null;
  if (reading.error?.code === "needs_columns" && reading.preview && forgetOtherHeadings(reading.preview)) return reread();
  form.ariaBusy = false;
  show(reading);
  return reading;
}

function stopReading() {
  clearTimeout(typingPause);
  rereading.abort();
  form.ariaBusy = false;
}

function show(reading) {
  const { preview, error, warnings } = reading;
  const [missingField, question] = QUESTIONS[error?.code] ?? [];
  say("reading-error", error ? (question ?? linesOf(error)) : "");
  fill(byId("reading-warnings"), warnings.map((warning) => el("li", {}, warning)));
  for (const name of FILE_FIELDS) {
    fields[name].ariaInvalid = name === missingField;
    fields[name].placeholder = name === missingField ? "needed" : meaningOfEmpty(name, preview);
  }
  const more = form.querySelector(".more-settings");
  const isWanted = (input) => input.value !== "" || error?.detail.includes(`“${input.labels[0].firstChild.data.trim()}”`);
  if ([...more.querySelectorAll("input, select")].some(isWanted)) more.open = true;
  if (preview) showPreview(preview);
  else say("reading-summary", "");
  if (draft.takesHabits) offerHabits(reading);
}

/** Corrections for a fleet that has since been replaced have no column left in which to take them back. */
function forgetOtherHeadings({ columns, fleet }) {
  const headings = new Set([...columns, ...fleet.columns].map((column) => column.heading));
  const corrections = Object.entries(draft.columns);
  draft.columns = Object.fromEntries(corrections.filter(([heading]) => headings.has(heading)));
  return Object.keys(draft.columns).length < corrections.length;
}

/** A table has no speed of its own, and a capacity only in its vehicles. */
function meaningOfEmpty(name, preview) {
  if (preview && name === "speed_kmh") return preview.needs_speed && fields.metric.value !== "road" ? "needed" : "not needed";
  if (preview && name === "capacity") return "as in the fleet";
  return "as in the file";
}

function showPreview(preview) {
  const { stops, depot, sheets, sheet, vehicles } = preview;
  const depotText = depot?.place && `depot at ${depot.place}, ${depot.is_given ? "as given here" : "from the file"}`;
  say("reading-summary", joined(stops > 0 && counted(stops, "stop"), depotText));
  say("fleet-note", fleetNote(vehicles));
  for (const id of ["fleet-part", "columns-part"]) byId(id).hidden = false;
  byId("sheet-field").hidden = sheets.length < 2;
  const choices = sheets.map((name) => new Option(name, name, false, name === sheet));
  fields.sheet.replaceChildren(...(sheet === null ? [new Option("choose one", "")] : []), ...choices);
  byId("fleet-columns-part").hidden = preview.fleet.columns.length === 0;
  showColumns(byId("columns"), preview, correctColumn);
  showColumns(byId("fleet-columns"), preview.fleet, correctColumn);
}

function correctColumn(heading, meaning) {
  draft.columns = { ...draft.columns, [heading]: meaning };
  reread();
}

function fleetNote(kindsInFile) {
  const { fleet, fleetFile } = givenFleet();
  const hasCapacity = fields.capacity.value.trim() !== "";
  const each = hasCapacity ? ", with the capacity above where they have none" : "";
  if (fleet.length > 0) return `These vehicles are used in place of any in the file${each}.`;
  if (fleetFile) return `The vehicles in ${fleetFile.name}${each}.`;
  if (kindsInFile > 0) return `${counted(kindsInFile, "kind")} of vehicle, from the file${each}.`;
  if (hasCapacity) return "As many vehicles as are needed, each with the capacity above.";
  return "None yet, so one vehicle visits every stop. Add vehicles, or give a capacity for as many as are needed.";
}

function offerHabits(reading) {
  const habits = habitsFor(reading, draft.offered);
  if (Object.keys(habits).length === 0) return;
  for (const name of Object.keys(habits)) draft.offered.add(name);
  showSettings(habits);
  say("reading-reused", `Filled in as for an earlier file: ${[...draft.offered].map((name) => HABIT_NAMES[name]).join(", ")}.`);
  reread();
}

/** The same name is a mended file, for which the settings stay. */
async function chooseAnother() {
  const file = await chooseFile().catch(() => null);
  if (!file) return;
  if (file.name === draft.name) draft.file = file;
  else begin(file.name, file, NO_SETTINGS, true, draft.resolve);
  reread();
}

async function submit(event) {
  event.preventDefault();
  draft.takesHabits = false;
  const reading = await reread();
  if (!reading) return;
  if (reading.error) {
    byId("reading-error").scrollIntoView({ block: "nearest" });
    missingInput()?.focus();
    return;
  }
  const settings = currentSettings();
  if (reading.preview) rememberHabits(settings, reading.preview);
  dialog.close();
  draft.resolve({ name: draft.name, file: draft.file, settings, reading });
}

form.addEventListener("submit", submit);
form.addEventListener("input", ({ target }) => {
  if (target.closest(".columns")) return;
  if (target === fields.sheet) Object.assign(draft, { sheet: target.value, columns: {} });
  else draft.takesHabits = false;
  stopReading();
  if (form.checkValidity()) typingPause = setTimeout(reread, TYPING_PAUSE_MS);
});
byId("choose-again").addEventListener("click", chooseAnother);
dialog.addEventListener("close", () => {
  if (dialog.open) return; // The event comes late, and another file may have opened the dialog again.
  stopReading();
  draft.resolve(null);
});
events.addEventListener("recovered", () => dialog.open && reread());
