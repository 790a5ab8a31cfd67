// Between the rows of a typed fleet and a request's vehicles.

import { timeOfDay } from "../words.js";

const DAY = 24 * 3600;

export function vehiclesOf(rows) {
  return rows.map((row) => {
    const vehicle = { ...JSON.parse(row.otherRules || "{}"), id: row.id, count: Number(row.count) };
    if (row.capacity) vehicle.capacity = row.capacity;
    const leaves = secondsOf(row.shiftStart || "00:00");
    if (row.shiftStart || row.shiftEnd) vehicle.shift = [leaves, row.shiftEnd ? nextAfter(leaves, row.shiftEnd) : leaves + DAY];
    if (row.breakMinutes) vehicle.breaks = [breakOf(row, vehicle.shift ?? [0, DAY])];
    return vehicle;
  });
}

/** What a row has no field for stays in its `otherRules`. */
export function rowsOf(vehicles) {
  return vehicles.map(({ id, count = 1, capacity = "", shift, ...others }, at) => {
    const isTypable = shift && shift[0] < DAY && shift[1] - shift[0] < DAY;
    const times = isTypable && { shiftStart: timeOfDay(shift[0]), shiftEnd: timeOfDay(shift[1]), isOvernight: shift[1] > DAY };
    return { id: id ?? at + 1, count, capacity, ...times, otherRules: JSON.stringify(isTypable ? others : { ...others, shift }) };
  });
}

/** What is wrong with a row's times, by part. Only a shift that is marked as overnight runs over midnight. */
export function slipsIn({ shiftStart, shiftEnd, isOvernight, breakFrom, breakBy }) {
  const endsFirst = shiftStart && shiftEnd && shiftEnd !== "00:00" && shiftEnd <= shiftStart;
  const isBreakBackwards = breakFrom && breakBy && breakBy < breakFrom;
  const isOverMidnight = isOvernight && breakFrom >= shiftStart && breakBy <= shiftEnd;
  return {
    shiftEnd: endsFirst && !isOvernight && "This is not after the start. For the next day, tick Overnight.",
    breakBy: isBreakBackwards && !isOverMidnight && "This is before the break may start.",
  };
}

/** On a night shift, a break at 02:00 is on the next day. */
function breakOf({ breakMinutes, breakFrom, breakBy }, [leaves, returns]) {
  const isAfterMidnight = secondsOf(breakFrom) < leaves && secondsOf(breakFrom) + DAY <= returns;
  const earliest = secondsOf(breakFrom) + (isAfterMidnight ? DAY : 0);
  const latest = breakBy === breakFrom ? earliest : nextAfter(earliest, breakBy);
  return { duration: 60 * Number(breakMinutes), window: [earliest, latest] };
}

/** The first second after `start` at which a clock shows this time. */
function nextAfter(start, time) {
  const sameDay = start - (start % DAY) + secondsOf(time);
  return sameDay > start ? sameDay : sameDay + DAY;
}

function secondsOf(time) {
  const [hours, minutes] = time.split(":").map(Number);
  return 3600 * hours + 60 * minutes;
}
