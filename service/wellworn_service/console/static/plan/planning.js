// From a file or an example to a plan.

import { get, getFile, post } from "../api.js";
import { chosen } from "../confirm.js";
import { byId, say } from "../dom.js";
import { reporting } from "../errors.js";
import { chooseFile, saveFile } from "../files.js";
import { review, unfinishedSettings } from "../reading/dialog.js";
import { readFile, sourceOf } from "../reading/read.js";
import { usualSite } from "../site/sites.js";
import { typedNumber } from "../words.js";
import { beginDay, cancelWork, onState, rememberedDay, setDay, state, working } from "./day.js";
import { takeDrops } from "./drops.js";
import { useTiles } from "./map.js";
import { setUpResult, showNoPlan } from "./result.js";
import { isSavedPlan, openSavedPlan } from "./saving.js";
import { openUpdate } from "./updating.js";

const NO_TABLE = /\.(json|vrp|a?tsp)$/i;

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
  byId("show-reading").addEventListener("click", () => attempt(async () => solve(await review(state.day))));
  byId("review-failed").addEventListener("click", () => attempt(async () => solve(await review(failed))));
  byId("cancel").addEventListener("click", cancelWork);
  for (const button of byId("examples").querySelectorAll("button")) {
    button.addEventListener("click", () => attempt(() => solveExample(button.value)));
  }
  onState(() => state.work && say("solve-error", ""));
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
  if (day.request) setDay(day);
  else showNoPlan(`The plan for ${day.name} was too large to keep over a reload. Open its saved plan, or its file.`);
}

/** A table is shown as it was read before it is solved. Any other file is solved at once, if it can be. */
async function openFile(file) {
  hasBegun = true;
  if (await isSavedPlan(file)) return (await whatBecomesOfPlan(null)) && openSavedPlan(file);
  const settings = NO_TABLE.test(file.name) ? {} : { site: await usualSite(), ...unfinishedSettings() };
  const reading = await working({ kind: "solve", text: `Reading ${file.name}…` }, (signal) => readFile(file, settings, signal));
  const isToBeSeen = reading.preview || reading.error;
  await solve(isToBeSeen ? await review({ name: file.name, file, settings }, reading) : sourceOf(file, settings, reading));
}

async function solveExample(example) {
  hasBegun = true;
  const name = `example-${example}.json`;
  const fetchExample = (signal) => get(`console/examples/${example}`, signal);
  const request = JSON.stringify(await working({ kind: "solve", text: `Reading ${name}…` }, fetchExample));
  await solve({ name, file: new File([request], name), settings: {}, request, isExample: true });
}

/** `source` is as `sourceOf` gives it, or null if the user has thought better of it. */
async function solve(source) {
  const choice = source && (await whatBecomesOfPlan(source));
  if (!choice) return;
  if (choice === "update") return openUpdate(source);
  const plan = async (signal) => {
    const time_limit = typedNumber(byId("solve").elements.time_limit.value, "The time limit") ?? "";
    const response = await post("console/solve", { time_limit }, source.request, signal);
    beginDay({ ...source, view: await response.json() });
  };
  try {
    await working({ kind: "solve", text: `Planning ${source.name}…` }, plan);
  } catch (error) {
    if (error.name === "AbortError") return;
    failed = source;
    byId("review-failed").hidden = false;
    error.message = `${source.name} was not planned: ${error.message}`;
    throw error;
  }
}

/** Resolves to "replace", "update" or null. The same file again may bring late orders for sheets that are out already. */
function whatBecomesOfPlan(source) {
  const { day } = state;
  const mayUpdate = day && source && !source.isExample && !day.isExample;
  const isWorkedOn = day && (day.isUnsaved || day.edited.length > 0 || day.view.now !== null);
  if (!isWorkedOn && !(mayUpdate && source.name === day.name && source.file !== day.file)) return "replace";
  const loss = day.isUnsaved ? `Your changes to ${day.name} are not saved, and a new plan loses them.` : "A new plan may move any order.";
  return chosen({
    question: `Replace the plan of ${day.name}?`,
    effect: mayUpdate ? `${loss} If this is the same day, update its plan: edits stay, and few orders move.` : loss,
    verbs: { replace: "Replace it", ...(mayUpdate && { update: "Update the plan" }) },
  });
}

async function saveSample() {
  saveFile("sample-orders.xlsx", await getFile("console/sample.xlsx"));
}
