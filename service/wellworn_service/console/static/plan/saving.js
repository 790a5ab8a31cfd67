// Saving the day to a file, opening such a file, and asking before unsaved edits are lost.

import { post } from "../api.js";
import { byId } from "../dom.js";
import { saveFile } from "../files.js";
import { beginDay, bodyOf, markSaved, state, working } from "./day.js";

const OPENING = /^\s*\{\s*"wellworn_plan"/;

export const stemOf = (day) => day.name.replace(/\.[^.]*$/, "");

export const isSavedPlan = async (file) => OPENING.test(await file.slice(0, 64).text());

export function openSavedPlan(file) {
  return working({ kind: "solve", text: `Opening ${file.name}…` }, async (signal) => {
    const response = await post("console/open", {}, file, signal);
    beginDay(await response.json());
  });
}

byId("save").addEventListener("click", () => {
  const { day } = state;
  const { name, edited, typed, load_units } = day;
  saveFile(`${stemOf(day)}.wellworn`, bodyOf(day, { wellworn_plan: 1, name, edited, typed, load_units }));
  markSaved(day);
});

window.addEventListener("beforeunload", (event) => {
  if (state.day?.isUnsaved) event.preventDefault();
});
