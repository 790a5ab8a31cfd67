// Asks for a key when the service wants one.

import { announce, events, key, tryKey } from "./api.js";
import { byId } from "./dom.js";
import { clearError, reporting } from "./errors.js";

const dialog = byId("key-dialog");
const form = byId("key-form");

/** The page asks once for each time that the key stops working, and not on every refused call. */
let hasAsked = false;

export function setUpKey() {
  byId("change-key").hidden = !key();
  byId("change-key").addEventListener("click", () => dialog.showModal());
  events.addEventListener("unauthorized", askOnce);
  events.addEventListener("recovered", stopAsking);
  dialog.addEventListener("close", () => {
    form.reset();
    clearError("key-error");
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    reporting("key-error", useTypedKey);
  });
}

function askOnce() {
  byId("change-key").hidden = false;
  if (!hasAsked && !dialog.open) dialog.showModal();
  hasAsked = true;
}

function stopAsking() {
  if (hasAsked) dialog.close();
  hasAsked = false;
}

async function useTypedKey() {
  await tryKey(form.elements.key.value.trim());
  dialog.close();
  announce("recovered");
  announce("change");
}
