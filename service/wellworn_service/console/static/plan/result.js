// Shows the day's plan in every part of the page.

import { byId, el, figure, fill, say } from "../dom.js";
import { amount, count, counted, elapsed, joined } from "../words.js";
import { onState, state } from "./day.js";
import { showDownloads } from "./downloads.js";
import { showEdit } from "./editing.js";
import { showList } from "./list.js";
import { clearMap, drawMap } from "./map.js";
import { NO_ROUTE, Plan } from "./plan.js";
import { selectRoute, selectStop, selection } from "./selection.js";
import { hideTimeline, showTimeline } from "./timeline.js";

const SOLVERS = { policy: "Policy", "policy+search": "Policy and search", search: "Search" };
const MOST_OPEN_WARNINGS = 2;

let shownDay = null;
let stopwatch = null;

export function setUpResult() {
  onState(() => {
    showWork();
    if (state.day === shownDay) return;
    const isEdit = state.day.edit?.before === shownDay || shownDay?.edit?.before === state.day;
    const keepsPlace = isEdit && shownDay !== null;
    shownDay = state.day;
    showPlan(shownDay, keepsPlace);
  });
}

/** While the service works on the next plan, this one can be neither edited nor saved. */
function showWork() {
  say("working-on", state.work?.text ?? "");
  countSeconds(state.work !== null);
  byId("result").dataset.work = state.work?.kind ?? "";
  byId("result").ariaBusy = state.work !== null;
  byId("downloads").disabled = state.work !== null;
  byId("undo").disabled = state.work !== null;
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
  const followed = isEdit ? plan.stop(day.edit?.stop ?? selection.stop?.id) : null;
  Object.assign(selection, { route: NO_ROUTE, stop: null });
  for (const id of ["summary", "details"]) byId(id).hidden = false;
  showFigures(day, plan);
  showWarnings([...day.reading.warnings, ...plan.warnings]);
  showEdit(day);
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
  const figures = [
    ["Distance", plan.lengthText(plan.distance)],
    plan.has_costs && ["Cost", amount(plan.cost)],
    ["Routes", count(plan.routes.length)],
    ["Stops served", count(plan.stops.length - plan.unassigned.length)],
    ["Unassigned", count(plan.unassigned.length), plan.unassigned.length > 0 && "fault"],
    late > 0 && ["Late", count(late), "fault"],
  ];
  fill(byId("figures"), figures.filter(Boolean).map(figure));
  say("day-name", day.name);
  say("made-by", day.edit ? "Edited by hand" : madeBy(plan));
}

function madeBy({ solver, model_version, elapsed_ms }) {
  return joined(SOLVERS[solver], solver !== "search" && model_version && `v${model_version}`, elapsed(elapsed_ms));
}

function showWarnings(warnings) {
  byId("warnings").hidden = warnings.length === 0;
  byId("warnings").open = warnings.length <= MOST_OPEN_WARNINGS;
  say("warnings-count", counted(warnings.length, "warning"));
  fill(byId("warnings-list"), warnings.map((message) => el("li", {}, message)));
}
