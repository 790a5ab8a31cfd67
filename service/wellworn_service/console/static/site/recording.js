// The dialog that records what was driven: the plan on show, or the days in a file.

import { post } from "../api.js";
import { byId, say } from "../dom.js";
import { reporting } from "../errors.js";
import { bytesOf, chooseFile } from "../files.js";
import { bodyOf, state } from "../plan/day.js";
import { typedColumns } from "../reading/read.js";
import { counted, localTime } from "../words.js";
import { sitePath, usualSite, workFor } from "./sites.js";

const dialog = byId("record-dialog");
const form = byId("record");
const fields = form.elements;

/** Null while the plan is what is recorded. */
let file = null;

export async function openRecording(chosenFile = null) {
  const view = chosenFile ? {} : state.day.view;
  file = chosenFile;
  form.reset();
  fields.site.value = view.site ?? (await usualSite().catch(() => ""));
  fields.date.value = file ? "" : (view.date ?? localTime().slice(0, 10));
  fields.date.required = !file;
  fields.export.disabled = !file;
  say("record-title", file ? `Record the days in ${file.name}` : "This is what we drove");
  const ofPlan = "The routes on show, with your edits, teach the site who drives where. Move any stop that went otherwise first.";
  say("record-effect", file ? "Its routes and times inform the site's next plans. Give a date only if the file has none." : ofPlan);
  say("record-error", "");
  dialog.showModal();
}

async function record() {
  const site = fields.site.value.trim();
  const path = `console/${sitePath(site)}`;
  const date = fields.date.value;
  const about = file && { name: file.name, date, timezone: fields.timezone.value.trim(), columns: JSON.stringify(typedColumns(fields.columns.value)) };
  const response = await (file ? post(`${path}/file`, about, await bytesOf(file)) : post(`${path}/plan`, { date }, bodyOf(state.day)));
  const { new: recorded, known, warnings } = await response.json();
  if (recorded + known === 0) throw new Error(warnings.join("\n"));
  say("recorded", `${counted(recorded, "day")} recorded for ${site}${known ? `, and ${known} stored already` : ""}.`);
  say("record-warnings", warnings.join("\n"));
  workFor(site);
  dialog.close();
  byId("site-title").focus({ preventScroll: true });
  byId("site").scrollIntoView();
}

byId("drove").addEventListener("click", () => openRecording());
byId("record-file").addEventListener("click", () => reporting("site-error", async () => openRecording(await chooseFile())));
form.addEventListener("input", () => say("record-error", ""));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  reporting("record-error", record);
});
