// Cuts a span of days into days, weeks, months, quarters or years. All dates are in UTC, so that no zone moves them.

function dateOf(day) {
  return new Date(day * DAY_MILLISECONDS);
}

function isoDate(day) {
  return dateOf(day).toISOString().slice(0, 10);
}

function dateFormat(parts) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });
  return (day) => format.format(dateOf(day));
}

const longDate = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const shortDate = dateFormat({ day: "numeric", month: "short" });
const monthName = dateFormat({ month: "short", year: "numeric" });
const yearName = dateFormat({ year: "numeric" });

function quarterName(day) {
  return `Q${Math.floor(dateOf(day).getUTCMonth() / 3) + 1} ${yearName(day)}`;
}

/** Gives the first day of the run of so many months that holds a day, or of the run that is `ahead` of that. */
function startOfMonths(months) {
  return (day, ahead) => {
    const date = dateOf(day);
    const month = months * (Math.floor(date.getUTCMonth() / months) + ahead);
    return Date.UTC(date.getUTCFullYear(), month) / DAY_MILLISECONDS;
  };
}

function startOfWeek(day, ahead) {
  const daysSinceMonday = (dateOf(day).getUTCDay() + 6) % 7;
  return day - daysSinceMonday + 7 * ahead;
}

// `longest` is the span, in days, up to which a chart takes that step.
const STEPS = [
  { name: "day", longest: 35, start: (day, ahead) => day + ahead, tick: shortDate, title: longDate },
  { name: "week", longest: 140, start: startOfWeek, tick: shortDate, title: (day) => `the week of ${longDate(day)}` },
  { name: "month", longest: 1100, start: startOfMonths(1), tick: monthName, title: monthName },
  { name: "quarter", longest: 3700, start: startOfMonths(3), tick: quarterName, title: quarterName },
  { name: "year", longest: Infinity, start: startOfMonths(12), tick: yearName, title: yearName },
];

/** The step that suits some days, and every period from the first of them to the last. */
function periodsOver(days) {
  const first = days.reduce((a, b) => Math.min(a, b));
  const last = days.reduce((a, b) => Math.max(a, b));
  const namesOnlyMonths = days.every((day) => dateOf(day).getUTCDate() === 1);
  const steps = namesOnlyMonths ? STEPS.slice(STEPS.findIndex((step) => step.name === "month")) : STEPS;
  const step = steps.find((candidate) => last - first <= candidate.longest);
  const periods = [];
  for (let start = step.start(first, 0); start <= last; start = step.start(start, 1)) {
    periods.push({ first: start, last: step.start(start, 1) - 1 });
  }
  return { step, periods };
}
