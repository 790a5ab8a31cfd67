// Has the service read a file, with what the user has said about it.

import { post } from "../api.js";
import { ChangedFileError, bytesOf } from "../files.js";
import { vehiclesOf } from "./vehicles.js";

const KMH_IN_ONE_METRE_A_SECOND = 3.6;

/** The fields that the dialogs for a day and for an update share. */
export const FILE_FIELDS = ["depot", "speed_kmh", "capacity", "metric", "date", "vehicles_sheet", "hidden_rows", "decimal", "timezone", "traffic", "site"];

/**
 * Each setting overrides the file, unless it is empty. `columns` has the user's corrections, by heading. The vehicles
 * are either the rows of `fleet`, which were typed in, or those in `fleetFile`.
 */
export const NO_SETTINGS = {
  ...Object.fromEntries(FILE_FIELDS.map((name) => [name, ""])),
  sheet: "",
  columns: {},
  fleet: [],
  fleetFile: null,
};

export const typedIn = (form) => Object.fromEntries(FILE_FIELDS.map((name) => [name, form.elements[name].value.trim()]));

export function queryFor(file, settings) {
  const { speed_kmh, columns, fleet, fleetFile, ...others } = { ...NO_SETTINGS, ...settings };
  return {
    name: file.name,
    ...others,
    speed: speed_kmh && Number(speed_kmh) / KMH_IN_ONE_METRE_A_SECOND,
    columns: Object.keys(columns).length ? JSON.stringify(columns) : "",
    vehicles: fleet.length ? JSON.stringify(vehiclesOf(fleet)) : "",
    vehicles_bytes: fleetFile?.size ?? "",
  };
}

/** A reading has `warnings`, a `preview` if the file is a table, and either a `request` or an `error`. */
export async function readFile(file, settings, signal) {
  try {
    const contents = await Promise.all([file, settings.fleetFile].filter(Boolean).map(bytesOf));
    const response = await post("console/read", queryFor(file, settings), new Blob(contents), signal);
    return await response.json();
  } catch (error) {
    if (!(error instanceof ChangedFileError) && error.status !== 422) throw error;
    return refusal(error);
  }
}

export const refusal = (error) => ({ warnings: [], error: { code: error.code, detail: error.message, errors: [] } });

/** An error's message, with a line for each bad cell. */
export function linesOf({ detail, errors }) {
  return errors.length > 1 ? errors.map(({ field, message }) => `${field}: ${message}`).join("\n") : detail;
}
