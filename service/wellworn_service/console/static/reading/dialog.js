// The dialog that shows how a file was read, and in which the user corrects that.
//
// Every setting that applies to the file is in view here, and each change has the file read again.

import { events } from "../api.js";
import { byId, el, fill, say } from "../dom.js";
import { chooseFile } from "../files.js";
import { openRecording } from "../site/recording.js";
import { workFor } from "../site/sites.js";
import { counted, joined } from "../words.js";
import { showColumns } from "./columns.js";
import { givenFleet, offerFleet, showFleet } from "./fleet.js";
import { FILE_FIELDS, NO_SETTINGS, linesOf, readFile, refusal, siteValues, sourceOf, typedIn } from "./read.js";

const TYPING_PAUSE_MS = 400;
const SITE_WORDS = { vehicles: "fleet", metric: "distances", vehicles_sheet: "sheet of vehicles", decimal: "decimal mark", timezone: "time zone" };
/** By the code of a refusal: the field that settles it, and a question to show in place of its message. */
const QUESTIONS = {
  needs_speed: ["speed", "This file has times, so the plan needs a speed. How fast do the vehicles go, on average?"],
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

/** While the dialog is open: the `name`, the `file`, the corrected `columns` and `sheet`, and its latest `reading`. */
let draft = null;
let rereading = new AbortController();
let typingPause = null;
let unfinished = {};

/** What was typed for a file that was left with a fault. The next one is likely to be that file, mended. */
export const unfinishedSettings = () => unfinished;

/** Shows a file, with its `reading` if there is one. Resolves to it as `sourceOf` gives it, or to null. */
export function review({ name, file, settings }, reading = null) {
  return new Promise((resolve) => {
    draft = { name, file, resolve };
    unfinished = {};
    begin({ ...NO_SETTINGS, ...settings });
    dialog.showModal();
    if (reading) show(reading);
    if (!reading || (reading.error && forgetWhatIsGone(reading))) reread();
    (missingInput() ?? fields.plan).focus();
  });
}

/** As `review`, but the dialog opens only if the file has a fault. */
export async function readOrReview(file, settings) {
  const reading = await readFile(file, settings);
  return reading.error ? review({ name: file.name, file, settings }, reading) : sourceOf(file, settings, reading);
}

/** Another file in the open dialog, such as the mended one. What was typed stays. */
export function swapFile(file) {
  Object.assign(draft, { name: file.name, file });
  say("reading-title", file.name);
  reread();
}

function begin(settings) {
  for (const name of FILE_FIELDS) fields[name].value = settings[name];
  showFleet(settings.fleet, settings.fleetFile);
  Object.assign(draft, { columns: settings.columns, sheet: settings.sheet });
  fields.keep.checked = true;
  say("reading-title", draft.name);
  for (const id of ["summary", "error", "warnings", "reused"]) say(`reading-${id}`, "");
  for (const name of FILE_FIELDS) fields[name].ariaInvalid = false;
  for (const id of ["sheet-field", "fleet-part", "columns-part", "fleet-columns-part"]) byId(id).hidden = true;
}

const missingInput = () => form.querySelector("[aria-invalid=true]");

const currentSettings = () => ({ ...typedIn(form), sheet: draft.sheet, columns: draft.columns, ...givenFleet() });

/** Resolves to the reading, or to null if a newer one has taken its place. */
async function reread({ keep = false } = {}) {
  stopReading();
  const { signal } = (rereading = new AbortController());
  form.ariaBusy = true;
  const reading = draft.file
    ? await readFile(draft.file, { ...currentSettings(), keep }, signal).catch(refusal)
    : refusal(new Error(`The page was reloaded, and no longer has ${draft.name}. Choose it again.`));
  if (signal.aborted) return null;
  if (reading.error && forgetWhatIsGone(reading)) return reread({ keep });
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
  const fromSite = siteValues(reading.from_site ?? {});
  draft.reading = reading;
  offerFleet(reading.from_site?.vehicles);
  const [missingField, question] = QUESTIONS[error?.code] ?? [];
  say("reading-error", error ? (question ?? linesOf(error)) : "");
  fill(byId("reading-warnings"), warnings.map((warning) => el("li", {}, warning)));
  for (const name of FILE_FIELDS) {
    fields[name].ariaInvalid = name === missingField;
    fields[name].placeholder = name === missingField ? "needed" : fromSite[name] || meaningOfEmpty(name, preview);
  }
  const more = form.querySelector(".more-settings");
  const isWanted = (input) => input.value !== "" || error?.detail.includes(`“${input.labels[0].firstChild.data.trim()}”`);
  if ([...more.querySelectorAll("input, select")].some(isWanted)) more.open = true;
  if (preview) showPreview(preview, fromSite);
  else say("reading-summary", "");
  const site = fields.site.value.trim();
  const supplied = Object.keys(reading.from_site ?? {}).map((name) => SITE_WORDS[name] ?? name);
  say("reading-reused", supplied.length ? `From the settings of ${site}: ${supplied.join(", ")}.` : "");
  byId("keep-part").hidden = !preview || !site;
  byId("as-driven").hidden = !preview || !draft.file;
}

/** A sheet or a correction of a file that has since been replaced could not be taken back. Tells if there was one. */
function forgetWhatIsGone({ preview, error }) {
  if (!preview) return false;
  const { columns, fleet, sheets } = preview;
  if (draft.sheet && !sheets.includes(draft.sheet)) {
    draft.sheet = "";
    return true;
  }
  if (error.code !== "needs_columns") return false;
  const headings = new Set([...columns, ...fleet.columns].map((column) => column.heading));
  const corrections = Object.entries(draft.columns);
  draft.columns = Object.fromEntries(corrections.filter(([heading]) => headings.has(heading)));
  return Object.keys(draft.columns).length < corrections.length;
}

/** A table has no speed of its own, and a capacity only in its vehicles. */
function meaningOfEmpty(name, preview) {
  if (name === "site") return "none";
  if (preview && name === "speed") return preview.needs_speed && fields.metric.value !== "road" ? "needed" : "not needed";
  if (preview && name === "capacity") return "as in the fleet";
  return "as in the file";
}

function showPreview(preview, fromSite) {
  const { stops, depot, sheets, sheet } = preview;
  const depotText = depot?.place && `depot at ${depot.place}, ${fromSite.depot ? "the site's" : depot.is_given ? "as given here" : "from the file"}`;
  say("reading-summary", joined(stops > 0 && counted(stops, "stop"), depotText));
  say("fleet-note", fleetNote(preview, fromSite));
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

function fleetNote({ vehicles: kindsInFile, capacity, load_units }, fromSite) {
  const { fleet, fleetFile } = givenFleet();
  const units = load_units.some(Boolean) ? ` Loads are in ${load_units.map((unit) => unit ?? "units").join(" / ")}.` : "";
  const each = capacity ? `, carrying ${capacity} where they have no capacity` : "";
  if (fleet.length > 0) return `These vehicles are used in place of any in the file${each}.${units}`;
  if (fromSite.vehicles) return `The site's fleet: ${fromSite.vehicles}.`;
  if (fleetFile) return `The vehicles in ${fleetFile.name}${each}.`;
  if (kindsInFile > 0) return `${counted(kindsInFile, "kind")} of vehicle, from the file${each}.`;
  if (capacity) return `As many vehicles as are needed, each carrying ${capacity}.`;
  return "None yet, so one vehicle visits every stop. Add vehicles, or give a capacity for as many as are needed." + units;
}

async function submit(event) {
  event.preventDefault();
  const reading = await reread({ keep: fields.keep.checked });
  if (!reading) return;
  if (reading.error) {
    byId("reading-error").scrollIntoView({ block: "nearest" });
    missingInput()?.focus();
    return;
  }
  const settings = currentSettings();
  if (reading.preview) workFor(settings.site);
  dialog.close();
  draft.resolve(sourceOf(draft.file, settings, reading));
}

form.addEventListener("submit", submit);
form.addEventListener("input", ({ target }) => {
  if (target.closest(".columns")) return;
  if (target === fields.sheet) Object.assign(draft, { sheet: target.value, columns: {} });
  stopReading();
  if (form.checkValidity()) typingPause = setTimeout(reread, TYPING_PAUSE_MS);
});
byId("choose-again").addEventListener("click", () => chooseFile().then(swapFile, () => {}));
byId("as-driven").addEventListener("click", () => {
  draft.reading = null;
  dialog.close();
  openRecording(draft.file);
});
dialog.addEventListener("close", () => {
  if (dialog.open) return; // The event comes late, and another file may have opened the dialog again.
  stopReading();
  if (draft.reading?.error) unfinished = currentSettings();
  draft.resolve(null);
});
events.addEventListener("recovered", () => dialog.open && reread());
