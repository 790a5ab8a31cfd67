// The question before a step that is hard to take back.

import { byId, say } from "./dom.js";

/** Resolves to whether the user pressed the button that says `verb`. */
export function confirmed({ question, effect, verb }) {
  const dialog = byId("confirm-dialog");
  say("confirm-title", question);
  say("confirm-effect", effect);
  say("confirm-verb", verb);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
