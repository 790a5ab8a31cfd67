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
    fleet: preview.vehicles === 0 && fleet,
  };
  return Object.fromEntries(Object.entries(lacking).filter(([name, value]) => value && !alreadyOffered.has(name)));
}
