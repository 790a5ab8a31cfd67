// Printing and downloading the plan that is on show. Each file is made when it is asked for.

import { post } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { reporting } from "../errors.js";
import { saveFile } from "../files.js";
import { localTime } from "../words.js";
import { bodyOf, state } from "./day.js";
import { stemOf } from "./saving.js";

const LABELS = { xlsx: "Workbook", csv: "CSV", json: "JSON", geojson: "GeoJSON", sol: "SOL" };

export function showDownloads({ formats }) {
  const button = (format) => el("button", { class: "link", click: () => download(format) }, LABELS[format]);
  fill(byId("formats"), Object.keys(LABELS).filter((format) => formats.includes(format)).map(button));
}

function download(format) {
  reporting("plan-error", async () => saveFile(`${stemOf(state.day)}-plan.${format}`, await fileOfPlan(format)));
}

/** In a tab of their own, from which they can be printed again or saved as a PDF. With no `numbers`, every route's. */
export function printSheets(numbers = []) {
  reporting("plan-error", async () => {
    const sheets = new Blob([await fileOfPlan("html", numbers)], { type: "text/html" });
    const tab = window.open(URL.createObjectURL(sheets));
    if (!tab) throw new Error("The browser blocked the tab with the sheets. Allow pop-ups for this page, and try again.");
    tab.addEventListener("load", () => tab.print());
  });
}

async function fileOfPlan(format, numbers = []) {
  const { day } = state;
  const query = { format, source: day.name, time: localTime(), routes: numbers.join(",") };
  const response = await post("console/download", query, bodyOf(day));
  const file = await response.blob();
  if (state.day !== day || state.work) throw new Error("The plan was changing while its file was made. Ask for it again.");
  return file;
}

byId("print").addEventListener("click", () => printSheets());
