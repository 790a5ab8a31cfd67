// Figures for people.

const DAY = 24 * 3600;
const MOMENT = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };

export const PROBLEMS = { cvrp: "fleet", tsp: "one tour" };

export const count = (number, decimals = 0) =>
  number.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (fraction) => (fraction === null ? "–" : `${(100 * fraction).toFixed(2)}%`);

export const share = (fraction) => `${Math.round(100 * fraction)}%`;

/** A difference of two gaps in percentage points, with its sign. */
export function points(change) {
  const size = Math.abs(100 * change).toFixed(2);
  return Number(size) === 0 ? "0.00" : `${change < 0 ? "−" : "+"}${size}`;
}

export function elapsed(ms) {
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

function hours(seconds) {
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, "0")} min`;
}

/** Minutes below an hour, and seconds below a minute. */
export function lasting(seconds) {
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  return seconds < 3570 ? `${Math.round(seconds / 60)} min` : hours(seconds);
}

export const amount = (number) => number.toLocaleString("en", { maximumFractionDigits: Math.abs(number) < 10 ? 4 : 2 });

export const kilometres = (metres) => `${count(metres / 1000, 1)} km`;

/** A difference with its sign, and its size in the words of `format`. */
export const signed = (difference, format) => `${difference < 0 ? "−" : "+"}${format(Math.abs(difference))}`;

export const moment = (iso) => new Date(iso).toLocaleString(undefined, MOMENT).replaceAll(" ", "\u00a0");

export function timeOfDay(seconds) {
  const minutes = Math.floor((seconds % DAY) / 60);
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

/** Now, like "2026-03-09 07:45". */
export const localTime = () => new Date().toLocaleString("sv").slice(0, 16);

/** A small number with either decimal mark, or null for no text. An input for numbers would drop a comma unseen. */
export function typedNumber(text, what) {
  if (text.trim() === "") return null;
  if (!/^\s*(\d+[.,]?\d*|[.,]\d+)\s*$/.test(text)) throw new Error(`${what} is not a number.`);
  return Number(text.replace(",", "."));
}

/** The parts that are there, on one line. */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
