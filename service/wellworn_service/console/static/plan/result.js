// Shows the day's plan in every part of the page.

import { byId, el, figure, fill, say } from "../dom.js";
import { amount, count, counted, elapsed, joined, timeOfDay } from "../words.js";
import { showFamiliarity } from "./again.js";
import { onState, state } from "./day.js";
import { showDownloads } from "./downloads.js";
import { showList } from "./list.js";
import { clearMap, drawMap } from "./map.js";
import { NO_ROUTE, Plan } from "./plan.js";
import { selectRoute, selectStop, selection } from "./selection.js";
import { showStep } from "./step.js";
import { hideTimeline, showTimeline } from "./timeline.js";

const SOLVERS = { policy: "Policy", "policy+search": "Policy and search", search: "Search" };

let shownDay = null;
let stopwatch = null;
let lastFocused = null;

export function setUpResult() {
  onState(() => {
    showWork();
    if (state.day === shownDay) return;
    const isEdit = shownDay !== null && (state.day.before === shownDay || shownDay.before === state.day);
    shownDay = state.day;
    showPlan(shownDay, isEdit);
  });
  onState(() => state.work || keepFocus());
  byId("result").addEventListener("focusin", ({ target }) => (lastFocused = target));
  document.addEventListener("pointerdown", () => (lastFocused = null));
}

/** A control that was disabled, hidden or replaced has dropped the focus. It gets it back, or else the nearest one does. */
function keepFocus() {
  const isDropped = document.activeElement === document.body || !document.activeElement.checkVisibility();
  if (!lastFocused || !isDropped) return;
  const stop = byId("listing").querySelector("[aria-current]");
  [lastFocused, stop, byId("undo"), byId("update-day")].find((control) => control?.checkVisibility())?.focus({ preventScroll: true });
}

/** While the service works on the next plan, this one can be neither edited nor saved. */
function showWork() {
  say("working-on", state.work?.text ?? "");
  countSeconds(state.work !== null);
  byId("result").dataset.work = state.work?.kind ?? "";
  byId("result").ariaBusy = state.work !== null;
  byId("downloads").disabled = state.work !== null;
  for (const id of ["undo", "reprint"]) byId(id).disabled = state.work !== null;
  byId("listing").inert = state.work?.kind === "solve";
}

function countSeconds(isWorking) {
  const began = performance.now();
  clearInterval(stopwatch);
  say("working-for", "");
  if (isWorking) stopwatch = setInterval(() => say("working-for", `${count((performance.now() - began) / 1000, 1)} s`), 100);
}

export function showNoPlan(reason) {
  for (const id of ["summary", "details"]) byId(id).hidden = true;
  hideTimeline();
  clearMap(reason);
}

function showPlan(day, isEdit) {
  const plan = new Plan(day.view);
  const hadFocus = byId("listing").contains(document.activeElement);
  const followed = isEdit ? plan.stop(day.step?.stop ?? selection.stop?.id) : null;
  Object.assign(selection, { route: NO_ROUTE, stop: null });
  for (const id of ["summary", "details"]) byId(id).hidden = false;
  showFigures(day, plan);
  showWarnings([...day.warnings, ...plan.warnings]);
  showStep(day);
  showFamiliarity(day);
  byId("show-reading").hidden = !day.settings;
  showDownloads(plan);
  showList(plan, { keepView: isEdit });
  showTimeline(plan);
  if (plan.hasMap) drawMap(plan, { keepView: isEdit });
  else clearMap("This file has distances but no coordinates, so there is no map.");
  if (followed) selectStop(followed, hadFocus ? "card" : "plan");
  else selectRoute(NO_ROUTE, "plan");
}

function showFigures(day, plan) {
  const late = plan.stops.filter((stop) => stop.late).length;
  const served = plan.routes.reduce((sum, route) => sum + route.done.length, 0);
  const isUnderWay = plan.now !== null;
  const figures = [
    [isUnderWay ? "Distance left" : "Distance", plan.lengthText(plan.distance)],
    plan.has_costs && ["Cost", amount(plan.cost)],
    ["Routes", count(plan.routes.length)],
    isUnderWay && ["Served", count(served)],
    [isUnderWay ? "To go" : "Stops served", count(plan.stops.length - plan.unassigned.length)],
    ["Unassigned", count(plan.unassigned.length), plan.unassigned.length > 0 && "fault"],
    late > 0 && ["Late", count(late), "fault"],
  ];
  fill(byId("figures"), figures.filter(Boolean).map(figure));
  say("day-name", day.name);
  say("made-by", joined(plan.site, plan.date, isUnderWay && `as of ${timeOfDay(plan.now)}`, plan.solver ? madeBy(plan) : "Edited by hand"));
}

function madeBy({ solver, model_version, elapsed_ms }) {
  return joined(SOLVERS[solver], solver !== "search" && model_version && `v${model_version}`, elapsed(elapsed_ms));
}

function showWarnings(warnings) {
  byId("warnings").hidden = warnings.length === 0;
  say("warnings-count", `${counted(warnings.length, "warning")}: ${warnings[0]}`);
  fill(byId("warnings-list"), warnings.map((message) => el("li", {}, message)));
}
