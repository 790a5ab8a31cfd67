// The heat map: each task's gap under the live version and its ancestors.

import { byId, el, figure, showEach, table } from "../dom.js";
import { joined, percent, points } from "../words.js";

const METRICS = { AP: "Mean gap", AF: "Forgetting", AMF: "At its worst" };
const LEAST_FULL_SHADE = 0.03; // so that small gaps all look small

export function showGaps({ tasks, versions, gaps, metrics }, models) {
  const learned = versions.map((version) => models.find((model) => model.version === version)?.task);
  const frame = byId("gaps");
  const shown = frame.firstChild;
  showEach(frame, [{ tasks, versions, gaps, learned }], heatMap);
  if (frame.firstChild !== shown) frame.scrollLeft = frame.scrollWidth; // The live version is the last.
  const figures = Object.entries(METRICS).map(([name, words]) => [`${words} (${name})`, percent(metrics[name])]);
  showEach(byId("lifelong"), figures, figure);
}

function heatMap({ tasks, versions, gaps, learned }) {
  const darkest = gaps.flat().reduce((most, gap) => Math.max(most, gap), LEAST_FULL_SHADE);
  const cell = (task, column) => {
    const [gap, before] = [gaps[column][task], gaps[column - 1]?.[task] ?? null];
    if (gap === null) return el("td", { class: "unmeasured", title: "Not measured" }, percent(gap));
    const attributes = { class: learned[column] === tasks[task] && "learned", "--heat": Math.max(0, gap) / darkest };
    return el("td", attributes, percent(gap), before !== null && el("small", {}, ` ${points(gap - before)}`));
  };
  const headings = versions.map((version) => joined(`v${version}`, version === versions.at(-1) && "live"));
  return table(["Task", ...headings], tasks.map((name, task) => [name, ...versions.map((_, at) => cell(task, at))]));
}
