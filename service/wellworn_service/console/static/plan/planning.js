// From a file or an example to a plan.

import { get, getFile, post } from "../api.js";
import { confirmed } from "../confirm.js";
import { byId } from "../dom.js";
import { reporting } from "../errors.js";
import { chooseFile, saveFile } from "../files.js";
import { review } from "../reading/dialog.js";
import { NO_SETTINGS, readFile } from "../reading/read.js";
import { cancelWork, rememberedDay, setDay, state, working } from "./day.js";
import { takeDrops } from "./drops.js";
import { useTiles } from "./map.js";
import { setUpResult, showNoPlan } from "./result.js";

const form = byId("solve");

/** Whether the page has had something to show: after that, the example would only be in the way. */
let hasBegun = false;
let hasTiles = false;

/** The source that could not be planned, while its error is shown. */
let failed = null;

function attempt(action) {
  byId("review-failed").hidden = true;
  reporting("solve-error", action);
}

export function setUpPlanning() {
  setUpResult();
  byId("open-file").addEventListener("click", () => attempt(async () => openFile(await chooseFile())));
  byId("sample").addEventListener("click", () => attempt(saveSample));
  byId("show-reading").addEventListener("click", () => attempt(() => reviewAndSolve(state.day)));
  byId("review-failed").addEventListener("click", () => attempt(() => reviewAndSolve(failed)));
  byId("cancel").addEventListener("click", cancelWork);
  for (const button of byId("examples").querySelectorAll("button")) {
    button.addEventListener("click", () => attempt(() => solveExample(button.value)));
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(solveAgain);
  });
  takeDrops((file) => attempt(() => openFile(file)));
  restoreDay();
}

/** Call it whenever the service has answered. The first time, it fetches the streets and shows an example. */
export async function welcome() {
  if (!hasBegun) attempt(() => solveExample("time-windows"));
  if (hasTiles) return;
  const tiles = await get("console/tiles");
  if (!hasTiles) useTiles(tiles);
  hasTiles = true;
}

function restoreDay() {
  const day = rememberedDay();
  if (!day) return;
  hasBegun = true;
  if (day.view) setDay(day);
  else showNoPlan(`The plan for ${day.name} was too large to keep over a reload. Open the file again.`);
}

/** A table is shown as it was read before it is solved. Any other file is solved at once, if it can be. */
async function openFile(file) {
  hasBegun = true;
  const source = await read({ file, settings: NO_SETTINGS });
  const { preview, error } = source.reading;
  await solve(preview || error ? await review(source, { isNew: true }) : source);
}

async function reviewAndSolve(source) {
  await solve(await review(source));
}

/** From the file as it is on disk now. After a reload the page has only what it read from it then. */
async function solveAgain() {
  const { day } = state;
  if (!day.file) return solve(day);
  const source = await read(day);
  return solve(source.reading.error ? await review(source) : source);
}

function read({ file, settings }) {
  return working({ kind: "solve", text: `Reading ${file.name}…` }, async (signal) => {
    return { name: file.name, file, settings, reading: await readFile(file, settings, signal) };
  });
}

async function solveExample(example) {
  hasBegun = true;
  const name = `example-${example}.json`;
  const fetchExample = (signal) => get(`console/examples/${example}`, signal);
  const request = JSON.stringify(await working({ kind: "solve", text: `Reading ${name}…` }, fetchExample));
  await solve({ name, file: new File([request], name), settings: NO_SETTINGS, reading: { request, warnings: [] } });
}

/** `source` has a day's `name`, `file`, `settings` and `reading`. It is null if the user has thought better of it. */
async function solve(source) {
  if (!source || !(await mayReplacePlan())) return;
  const { name, file, settings, reading } = source;
  const plan = async (signal) => {
    const response = await post("console/solve", { time_limit: form.elements.time_limit.value }, reading.request, signal);
    setDay({ name, file, settings, reading, view: await response.json() });
  };
  try {
    await working({ kind: "solve", text: `Planning ${name}…` }, plan);
  } catch (error) {
    if (error.name === "AbortError") return;
    failed = source;
    byId("review-failed").hidden = false;
    error.message = `${name} was not planned: ${error.message}`;
    throw error;
  }
}

function mayReplacePlan() {
  if (!state.day?.edit) return true;
  const effect = `The stops that you moved by hand in ${state.day.name} will not stay where you put them.`;
  return confirmed({ question: "Replace the edited plan?", effect, verb: "Replace it" });
}

async function saveSample() {
  saveFile("sample-orders.xlsx", await getFile("console/sample.xlsx"));
}
