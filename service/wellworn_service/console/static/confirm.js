// The question before a step that is hard to take back.

import { byId, el, fill, say } from "./dom.js";

/** `verbs` has each button's text, the advised one last. Resolves to the key of the one pressed, or to null. */
export function chosen({ question, effect, verbs }) {
  const dialog = byId("confirm-dialog");
  const buttons = Object.entries(verbs).map(([value, text]) => el("button", { value }, text));
  buttons.at(-1).className = "primary";
  say("confirm-title", question);
  say("confirm-effect", effect);
  fill(dialog.querySelector("footer"), el("button", { value: "" }, "Close"), buttons);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue || null), { once: true });
  });
}

/** Resolves to whether the user pressed the button that says `verb`. */
export const confirmed = async ({ verb, ...texts }) => (await chosen({ ...texts, verbs: { yes: verb } })) !== null;
