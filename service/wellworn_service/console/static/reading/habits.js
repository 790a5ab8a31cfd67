// What the user said about earlier files, so that tomorrow's export need not be explained again.
//
// A habit only supplies what a file lacks. It never takes the place of what a file says.

const STORED = "wellworn-habits";

const headingsOf = (preview) => JSON.stringify(preview.columns.map((column) => column.heading));

const habits = () => JSON.parse(localStorage.getItem(STORED)) ?? {};

export function rememberHabits({ depot, speed_kmh, columns, fleet }, preview) {
  const said = { depot, speed_kmh, fleet };
  const filled = Object.entries(said).filter(([, value]) => value.length > 0);
  const corrections = Object.keys(columns).length > 0 ? { columns, headings: headingsOf(preview) } : {};
  localStorage.setItem(STORED, JSON.stringify({ ...habits(), ...Object.fromEntries(filled), ...corrections }));
}

/** The settings from earlier files that this reading lacks. Columns come first, since they may supply the others. */
export function habitsFor({ preview, error }, alreadyOffered) {
  if (!preview) return {};
  const { depot, speed_kmh, fleet, columns, headings } = habits();
  if (headings === headingsOf(preview) && !alreadyOffered.has("columns")) return { columns };
  const lacking = {
    depot: error?.code === "needs_depot" && depot,
    speed_kmh: preview.needs_speed && preview.in_degrees && speed_kmh,
    fleet: fleet && lacksFleet(preview, error, fleet) && fleet,
  };
  return Object.fromEntries(Object.entries(lacking).filter(([name, value]) => value && !alreadyOffered.has(name)));
}

/** Whether the file is known to have no vehicles, and has loads if this fleet has capacities. */
function lacksFleet({ vehicles, columns }, error, fleet) {
  const wasReadWhole = !error || ["needs_speed", "needs_depot", "needs_capacity"].includes(error.code);
  const hasLoads = columns.some((column) => column.field === "demand");
  return wasReadWhole && vehicles === 0 && (hasLoads || fleet.every((row) => !row.capacity));
}
