// Printing and saving the plan that is on show. Each file is made when it is asked for.

import { post } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { reporting } from "../errors.js";
import { saveFile } from "../files.js";
import { bodyOf, state } from "./day.js";

const LABELS = { csv: "CSV", json: "JSON", geojson: "GeoJSON", sol: "SOL" };

export function showDownloads({ formats }) {
  const button = (format) => el("button", { class: "link", click: () => download(format) }, LABELS[format]);
  fill(byId("formats"), Object.keys(LABELS).filter((format) => formats.includes(format)).map(button));
}

function download(format) {
  const stem = state.day.name.replace(/\.[^.]*$/, "");
  reporting("plan-error", async () => saveFile(`${stem}-plan.${format}`, await fileOfPlan(format)));
}

/** In a tab of their own, from which they can be printed again or saved as a PDF. */
async function printSheets() {
  const sheets = new Blob([await fileOfPlan("html")], { type: "text/html" });
  const tab = window.open(URL.createObjectURL(sheets));
  if (!tab) throw new Error("The browser blocked the tab with the sheets. Allow pop-ups for this page, and try again.");
  tab.addEventListener("load", () => tab.print());
}

async function fileOfPlan(format) {
  const { day } = state;
  const response = await post("console/download", { format }, bodyOf({ request: day.reading.request, plan: day.view.plan }));
  const file = await response.blob();
  if (state.day !== day || state.work) throw new Error("The plan was changing while its file was made. Ask for it again.");
  return file;
}

byId("workbook").addEventListener("click", () => download("xlsx"));
byId("print").addEventListener("click", () => reporting("plan-error", printSheets));
