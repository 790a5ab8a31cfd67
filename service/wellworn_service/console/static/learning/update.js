// The dialog that starts an update.

import { change, get } from "../api.js";
import { byId, say } from "../dom.js";
import { clearError, reporting } from "../errors.js";
import { ChangedFileError } from "../files.js";
import { postFile, typedColumns, typedIn } from "../reading/read.js";
import { usualSite } from "../site/sites.js";
import { counted, typedNumber } from "../words.js";
import { deleteTask } from "./tasks.js";

const LABELS = { name: "Name", instances: "Days", "budget.seconds": "Training time", "generator.size": "Stops", "options.time_limit": "Time limit", site: "Site" };

const dialog = byId("update-dialog");
const form = byId("update");
const fields = form.elements;
let uploading = new AbortController();

export function setUpUpdates() {
  byId("new-update").addEventListener("click", async () => {
    dialog.showModal();
    const site = await usualSite().catch(() => "");
    for (const input of [fields.site, fields.habits_of]) input.value ||= site;
  });
  dialog.addEventListener("close", () => {
    uploading.abort();
    forgetFailure();
  });
  form.addEventListener("input", forgetFailure);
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
  for (const source of ["files", "habits", "generator"]) fields[source].disabled = fields.source.value !== source;
}

async function start() {
  const name = fields.name.value.trim();
  const files = fields.source.value === "files" ? [...fields.days.files] : [];
  const time_limit = files.length ? typedNumber(fields.time_limit.value, "The time limit") : null;
  const days = await stored(files);
  const generator = { problem: fields.problem.value, distribution: fields.distribution.value, size: fields.size.valueAsNumber };
  const sources = { files: { instances: days.map((day) => day.id) }, habits: { site: fields.habits_of.value.trim() }, generator: { generator } };
  const task = {
    name,
    budget: { seconds: typedNumber(fields.seconds.value, "The training time") },
    promote: fields.promote.checked,
    ...sources[fields.source.value],
    ...(time_limit !== null && { options: { time_limit } }),
  };
  try {
    await change("POST", "tasks", task);
  } catch (error) {
    fields.replace.hidden = error.code !== "name_in_use";
    throw inTheFormsWords(error, days);
  }
  const remarks = [...linesAbout(notCounting(days), days), ...linesAbout(days.flatMap(({ name, warnings }) => warnings.map((text) => ({ name, text }))), days)];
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
      const lines = error instanceof ChangedFileError ? ["it has changed or moved: choose it again"] : error.message.split("\n");
      refusals.push(...lines.map((text) => ({ name: file.name, text })));
    }
  }
  if (refusals.length) {
    throw new Error([`${files.length - days.length} of ${counted(files.length, "file")} cannot be used.`, ...linesAbout(refusals, files)].join("\n"));
  }
  return days;
}

async function storedDay(file) {
  const settings = { ...typedIn(form), sheet: fields.sheet.value.trim(), columns: typedColumns(fields.columns.value), fleetFile: fields.fleet.files[0] };
  return { name: file.name, ...(await postFile("console/instances", file, settings, uploading.signal)) };
}

/** The files that the update passes over, each with why. Two files that got one id hold the same day. */
function notCounting(days) {
  const remarks = days.map((day) => {
    const first = days.find((other) => other.id === day.id);
    return { name: day.name, text: first === day ? day.left_out : `not counted: the same day as ${first.name}` };
  });
  return remarks.filter(({ text }) => text);
}

/** A line for each text, with the files that it is about. One that differs only in a cell or a line is said once. */
function linesAbout(remarks, files) {
  const kindOf = ({ text }) => text.replace(/^(line|row) \d+: ('[^']*'|"[^"]*")?/, "");
  return [...Map.groupBy(remarks, kindOf).values()].map((about) => {
    const names = [...new Set(about.map(({ name }) => name))];
    const which = names.length === files.length && files.length > 1 ? "Every file" : names.join(", ");
    return `${which}: ${about[0].text}${about.some(({ text }) => text !== about[0].text) ? ` (first in ${names[0]})` : ""}`;
  });
}

function inTheFormsWords(error, days) {
  const labels = { ...LABELS, ...Object.fromEntries(days.map((day, at) => [`instances[${at}]`, day.name])) };
  const faults = error.faults?.map(({ field, message }) => ({ name: labels[field] ?? field, text: message }));
  return faults?.length ? new Error(linesAbout([...faults, ...notCounting(days)], days).join("\n")) : error;
}
