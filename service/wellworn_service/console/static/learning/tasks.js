// The updates, newest first: the progress of each, and then the gate's table.

import { change } from "../api.js";
import { confirmed } from "../confirm.js";
import { badge, byId, el, showEach, table } from "../dom.js";
import { reporting } from "../errors.js";
import { PROBLEMS, joined, moment, percent } from "../words.js";

const TONES = { running: "busy", promoted: "good", passed: "good", rejected: "alert", failed: "bad" };
const STAGES = { references: "Preparing the days", training: "Training", gate: "Judging on every task" };
const METHODS = { "llr-bc": "LLR-BC", offer: "new base model" };

export function showTasks(tasks, models) {
  const newestFirst = tasks.toReversed();
  const lastJudged = newestFirst.find((task) => task.gate);
  // Progress changes in place: a new element would swallow a click on Cancel.
  const steady = newestFirst.map(({ progress, stage, seconds_left, ...task }) => ({
    ...task,
    since: whatHappenedSince(task, models),
  }));
  showEach(byId("tasks"), steady, (task) => taskItem(task, task.id === lastJudged?.id));
  newestFirst.forEach((task, at) => showProgress(byId("tasks").children[at], task));
}

/** A verdict is of its time. This is null unless a later update or a rollback has outdated it. */
function whatHappenedSince({ state, model_version, problem }, models) {
  const live = models.find((model) => model.live && model.problem === problem).version;
  if (!model_version || (state === "promoted") === (model_version === live)) return null;
  return model_version === live ? "This version has since been made live by hand." : `Version ${live} is live now.`;
}

function taskItem(task, isLastJudged) {
  const version = task.model_version && `version ${task.model_version}`;
  const facts = joined(PROBLEMS[task.problem], METHODS[task.method] ?? task.method, version, moment(task.created_at));
  const isFinished = task.finished_at !== null;
  return el(
    "li",
    {},
    el("div", { class: "heading" }, el("strong", {}, task.name), task.since && task.state === "promoted" ? badge("was live", "quiet") : badge(task.state, TONES[task.state] ?? "quiet")),
    el("div", { class: "heading" }, el("p", { class: "note" }, facts), el("span", {}, isFinished && deleteButton(task))),
    !isFinished && progressBar(task),
    task.reason && el("p", { class: "verdict" }, task.since ? `${task.since} At the time: ${task.reason}` : task.reason),
    task.gate && gateTable(task.gate, isLastJudged),
  );
}

function deleteButton(task) {
  const click = () => reporting("tasks-error", () => deleteTask(task));
  return el("button", { class: "link", click, "aria-label": `Delete ${task.name}` }, "Delete");
}

/** Asks first, and resolves to whether the task was deleted. */
export async function deleteTask(task) {
  const effect = "Its days are removed, and the gate will not judge later updates on them. A version that it made stays.";
  const isWanted = await confirmed({ question: `Delete ${task.name}?`, effect, verb: "Delete it" });
  if (isWanted) await change("DELETE", `tasks/${task.id}`);
  return isWanted;
}

function progressBar(task) {
  const cancel = () => reporting("tasks-error", () => change("POST", `tasks/${task.id}/cancel`));
  return el(
    "div",
    { class: "progress" },
    el("label", {}, el("span", {}), el("progress", {})),
    el("button", { click: cancel, "aria-label": `Cancel ${task.name}` }, "Cancel"),
  );
}

function showProgress(item, { state, stage, progress, seconds_left }) {
  const bar = item.querySelector("progress");
  if (!bar) return;
  bar.value = progress;
  const doing = state === "queued" ? "Waiting its turn" : (STAGES[stage] ?? "Starting");
  const left = seconds_left && `up to ${Math.ceil(seconds_left / 60)} min left`;
  bar.previousSibling.textContent = joined(doing, `${Math.floor(100 * progress)}%`, left);
}

/** The newest table is open, and closes the one before it. */
function gateTable(gate, isOpen) {
  const row = ({ task, gap_before, gap_after, limit, passed }) => [
    task,
    ...[gap_before, gap_after, limit].map((gap) => el("td", {}, percent(gap))),
    el("td", { class: passed ? "passed" : "failed" }, passed ? "pass" : "fail"),
  ];
  const withChecks = (each) => [each, ...(each.checks ?? []).map((check) => ({ ...check, task: `with ${check.task}` }))];
  const rows = table(["Task", "Before", "After", "Limit", "Gate"], gate.flatMap(withChecks).map(row));
  if (isOpen) for (const other of byId("tasks").querySelectorAll("details")) other.open = false;
  const summary = `The gate: ${gate.filter((each) => each.passed).length} of ${gate.length} tasks pass`;
  return el("details", { class: "gate", open: isOpen }, el("summary", {}, summary), el("div", { class: "scroll" }, rows));
}
