// The dialog that starts an update.

import { change, get, post } from "../api.js";
import { byId, say } from "../dom.js";
import { clearError, reporting } from "../errors.js";
import { ChangedFileError, bytesOf } from "../files.js";
import { queryFor, typedIn } from "../reading/read.js";
import { counted } from "../words.js";
import { deleteTask } from "./tasks.js";

const LABELS = { name: "Name", instances: "Days", "budget.seconds": "Training time", "generator.size": "Stops" };

const dialog = byId("update-dialog");
const form = byId("update");
const fields = form.elements;
let uploading = new AbortController();

export function setUpUpdates() {
  byId("new-update").addEventListener("click", () => dialog.showModal());
  dialog.addEventListener("close", () => {
    uploading.abort();
    forgetFailure();
  });
  fields.name.addEventListener("input", forgetFailure);
  fields.source.addEventListener("change", showSource);
  showSource();
  fields.replace.addEventListener("click", () => reporting("update-error", replaceNamesake));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    forgetFailure();
    fields.start.disabled = true;
    await reporting("update-error", start);
    fields.start.disabled = false;
    fields.start.textContent = "Start";
    if (dialog.open) fields.start.focus({ preventScroll: true });
  });
}

function forgetFailure() {
  clearError("update-error");
  fields.replace.hidden = true;
}

function showSource() {
  for (const source of ["files", "generator"]) fields[source].disabled = fields.source.value !== source;
}

async function start() {
  const name = fields.name.value.trim();
  const files = fields.source.value === "files" ? [...fields.days.files] : [];
  const days = await stored(files);
  const generator = { problem: fields.problem.value, distribution: fields.distribution.value, size: fields.size.valueAsNumber };
  const task = {
    name,
    budget: { seconds: fields.seconds.valueAsNumber },
    promote: fields.promote.checked,
    ...(files.length ? { instances: days.map((day) => day.id) } : { generator }),
  };
  try {
    await change("POST", "tasks", task);
  } catch (error) {
    fields.replace.hidden = error.code !== "name_in_use";
    throw inTheFormsWords(error, files);
  }
  const remarks = remarksOn(days);
  say("tasks-warnings", remarks.length ? [`In the files for ${name}:`, ...remarks].join("\n") : "");
  form.reset();
  showSource();
  dialog.close();
}

/** Deletes the update that has the wanted name, and starts the new one. */
async function replaceNamesake() {
  const { tasks } = await get("tasks");
  const namesake = tasks.find((task) => task.name === fields.name.value.trim());
  if (!namesake || (await deleteTask(namesake))) form.requestSubmit();
}

/** One at a time, so that a month of large files fills neither the service nor the browser. Names every refused one. */
async function stored(files) {
  uploading = new AbortController();
  const days = [];
  const refusals = [];
  for (const [at, file] of files.entries()) {
    fields.start.textContent = `Reading ${at + 1} of ${files.length}…`;
    try {
      days.push(await storedDay(file));
    } catch (error) {
      if (error.name === "AbortError" || error.isPassing) throw error;
      refusals.push(error instanceof ChangedFileError ? error.message : `${file.name}: ${error.message}`);
    }
  }
  if (refusals.length) {
    throw new Error([`${refusals.length} of ${counted(files.length, "file")} cannot be used.`, ...refusals].join("\n"));
  }
  return days;
}

/** The columns are typed like `Paino=demand; Hinta=notes`. */
function fileSettings() {
  const pairs = fields.columns.value.split(";").filter((pair) => pair.trim());
  const columns = Object.fromEntries(pairs.map((pair) => pair.split(/=(?=[^=]*$)/)).map(([heading, field = ""]) => [heading, field]));
  return { ...typedIn(form), sheet: fields.sheet.value.trim(), columns };
}

async function storedDay(file) {
  const response = await post("console/instances", queryFor(file, fileSettings()), await bytesOf(file), uploading.signal);
  return { name: file.name, ...(await response.json()) };
}

/** A line for each warning, with the files that it is about. Two files that got one id hold the same day. */
function remarksOn(days) {
  const remarks = days.flatMap((day) => {
    const first = days.find((other) => other.id === day.id);
    const texts = first === day ? day.warnings : [`the same day as ${first.name}`];
    return texts.map((text) => ({ text, name: day.name }));
  });
  const names = (about) => (about.length === days.length ? "Every file" : about.map(({ name }) => name).join(", "));
  return [...Map.groupBy(remarks, ({ text }) => text)].map(([text, about]) => `${names(about)}: ${text}`);
}

function inTheFormsWords(error, files) {
  const labels = { ...LABELS, ...Object.fromEntries(files.map((file, at) => [`instances[${at}]`, file.name])) };
  const faults = error.faults?.map(({ field, message }) => `${labels[field] ?? field}: ${message}`);
  return faults?.length ? new Error(faults.join("\n")) : error;
}
