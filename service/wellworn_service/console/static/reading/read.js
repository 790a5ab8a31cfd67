// Has the service read a file, with what the user has said about it.

import { post } from "../api.js";
import { ChangedFileError, bytesOf } from "../files.js";
import { amount } from "../words.js";
import { vehiclesOf } from "./vehicles.js";

const KMH_IN_ONE_METRE_A_SECOND = 3.6;

/** The fields that the dialogs for a day and for an update share. */
export const FILE_FIELDS = ["depot", "speed", "capacity", "metric", "date", "vehicles_sheet", "hidden_rows", "decimal", "timezone", "traffic", "site"];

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

/** From text like `Paino=demand; Hinta=notes`. */
export function typedColumns(text) {
  const pairs = text.replaceAll("'", "").split(";").filter((pair) => pair.trim());
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(?=[^=]*$)/)).map(([heading, field = ""]) => [heading.trim(), field.trim()]));
}

/** Posts a file with its settings, and its file of vehicles after it. Resolves to the answer. */
export async function postFile(path, file, settings, signal) {
  const { columns, fleet, fleetFile, ...others } = { ...NO_SETTINGS, ...settings };
  const query = {
    name: file.name,
    ...others,
    columns: Object.keys(columns).length ? JSON.stringify(columns) : "",
    vehicles: fleet.length ? JSON.stringify(vehiclesOf(fleet)) : "",
    vehicles_bytes: fleetFile?.size ?? "",
  };
  const contents = await Promise.all([file, fleetFile].filter(Boolean).map(bytesOf));
  const response = await post(path, query, new Blob(contents), signal);
  return response.json();
}

/** What a day takes from a file that was read without fault. */
export function sourceOf(file, settings, { request, warnings, preview }) {
  return { name: file.name, file, settings, request, warnings, load_units: preview?.load_units ?? [] };
}

/** A site's settings, each as the text that a person would type. */
export function siteValues({ speed, vehicles, ...others }) {
  const kind = ({ id, count = 1, capacity }) => `${count} × ${id ?? "vehicle"}${capacity ? ` (${capacity})` : ""}`;
  return { ...others, speed: speed && amount(speed * KMH_IN_ONE_METRE_A_SECOND), vehicles: vehicles?.map(kind).join(", ") };
}

/** A reading has `warnings`, a `preview` and what came `from_site` if the file is a table, and either a `request` or an `error`. */
export async function readFile(file, settings, signal) {
  try {
    return await postFile("console/read", file, settings, signal);
  } catch (error) {
    if (!(error instanceof ChangedFileError) && error.status !== 422) throw error;
    return refusal(error);
  }
}

export const refusal = (error) => ({ warnings: [], error: { code: error.code, detail: error.message, errors: [] } });

/** An error's message, with a line for each fault. One that many rows have is said once. */
export function linesOf({ detail, errors }) {
  if (errors.length < 2) return detail;
  const line = ([message, [first, ...others]]) => `${first.field}${others.length ? ` and ${others.length} more` : ""}: ${message}`;
  return [...Map.groupBy(errors, ({ message }) => message)].map(line).join("\n");
}
