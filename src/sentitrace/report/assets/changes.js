// What changed over time: a chart of one measure, and every measure that rose or fell by more than chance.

const MOST_TICKS = 6;
// A period with fewer texts is drawn pale.
const ENOUGH_TEXTS = 20;
// With more periods, there is no room for their numbers.
const MOST_LABELLED = 31;
const CHARTED_THEMES = 15;
// Fewer texts than this could not show a change, and testing them would only make the correction harsher.
const FEWEST_TO_TEST = 5;

/** What can be charted and tested. Each has an `id`, a `label`, a `criterion`, its `texts`, and the `side` it shows. */
function measuresOf(dated) {
  const measures = [];
  const add = (facet, key, texts, label, side) => {
    measures.push({ id: `${facet}:${key}`, label, criterion: [facet, key], texts, side });
  };
  for (const name of about.isOrdered ? ["negative", "positive"] : about.classes) {
    add("sentiment", name, dated.where("sentiment", name), `${capitalised(name)} texts`, about.isOrdered ? name : null);
  }
  for (const [name, texts] of dated.split("criticises")) {
    add("criticises", name, texts, `Complaints about ${isolated(name)}`, "negative");
  }
  for (const [name, texts] of dated.split("praises")) {
    add("praises", name, texts, `Praise of ${isolated(name)}`, "positive");
  }
  return measures;
}

function chartMenu(measures, chosen) {
  const largest = measures.toSorted((a, b) => b.texts.size - a.texts.size);
  const offered = new Set([chosen]);
  for (const facet of ["sentiment", "criticises", "praises"]) {
    const ofFacet = largest.filter((measure) => measure.criterion[0] === facet);
    for (const measure of ofFacet.slice(0, CHARTED_THEMES)) offered.add(measure);
  }
  const choices = measures.filter((measure) => offered.has(measure)).map(({ id, label }) => [id, label]);
  const attributes = { id: "chart", class: "screen-only", "aria-label": "What to chart" };
  return menu(attributes, choices, chosen.id, (id) => goTo(addressWithSetting("chart", id)));
}

/** One period: a bar for the measure's share with its interval, above the number of texts. `top` is the scale's. */
function chartColumn({ texts, part, title, tick }, top) {
  const label = element("span", { class: "tick" }, tick);
  if (texts.size === 0) return element("li", {}, element("span", { class: "bar" }), element("span"), label);
  const height = (share) => `${(100 * Math.min(share, top)) / top}%`;
  const [low, high] = wilsonInterval(part.size, texts.size);
  const share = percent(part.size, texts.size);
  const barHeight = height(part.size / texts.size);
  const pieces = [
    element("span", { class: "fill", style: `height: ${barHeight}` }),
    element("span", { class: "whisker", style: `bottom: ${height(low)}; top: calc(100% - ${height(high)})` }),
    element("span", { class: "value", style: `bottom: ${barHeight}` }, share),
  ];
  const words = `${capitalised(title)}: ${wholeNumber(part.size)} of ${counted(texts.size, "text")}, ${share}`;
  const bar = countLink(part, pieces, { class: "count bar", title: words, "aria-label": words });
  const volume = countLink(texts, wholeNumber(texts.size), { class: "count volume" });
  return element("li", { class: texts.size < ENOUGH_TEXTS && "few" }, bar, volume, label);
}

function chart(measure, step, periods) {
  const tickEvery = Math.ceil(periods.length / MOST_TICKS);
  const columns = periods.map(({ first, texts }, index) => ({
    texts,
    part: texts.where(...measure.criterion),
    title: step.title(first),
    tick: index % tickEvery === 0 ? step.tick(first) : "",
  }));
  const highest = Math.max(...columns.map(({ texts, part }) => part.size / texts.size || 0));
  const top = scaleEnd(1.2 * highest);
  const volumes = periods.length <= MOST_LABELLED && element("span", {}, "Texts");
  const scale = [top, top / 2, 0].map((share) => element("span", {}, percent(share, 1)));
  return element(
    "div",
    { class: `chart ${measure.side ?? "neutral"}` },
    element("div", { class: "scale", "aria-hidden": "true" }, element("div", {}, scale), volumes),
    element("ol", {}, ...columns.map((column) => chartColumn(column, top))),
  );
}

/** The measures that changed beyond chance, each with the period from which it differs. */
function findChanges(measures, periods) {
  const periodOfDay = new Map();
  for (const [index, { texts }] of periods.entries()) {
    for (const row of texts.rows) periodOfDay.set(row.day, index);
  }
  const totals = periods.map(({ texts }) => texts.size);
  const tested = measures.filter((measure) => measure.texts.size >= FEWEST_TO_TEST);
  const findings = tested.map((measure) => {
    const counts = periods.map(() => 0);
    for (const row of measure.texts.rows) counts[periodOfDay.get(row.day)] += 1;
    return { measure, ...likeliestChange(counts, totals) };
  });
  return beyondChance(findings);
}

function changeRow({ measure, period }, texts, step, periods) {
  const start = periods[period].first;
  const [before, after] = [texts.where("to", isoDate(start - 1)), texts.where("from", isoDate(start))].map((whole) => {
    return { whole, part: whole.where(...measure.criterion) };
  });
  const rose = after.part.size / after.whole.size > before.part.size / before.whole.size;
  const isBad = rose === (measure.side === "negative");
  const side = measure.side === null ? "neutral" : sideOf(isBad ? -1 : 1);
  const name = element("a", { href: addressWithSetting("chart", measure.id), title: "Chart this" }, measure.label);
  const cells = [before, after].map(({ whole, part }) => {
    const share = countLink(part, element("b", {}, percent(part.size, whole.size)));
    return element("td", { class: "number" }, share, aside(countLink(part), " of ", countLink(whole)));
  });
  const tag = element("span", { class: `tag ${side}` }, rose ? "▲ rose" : "▼ fell");
  const since = element("td", {}, capitalised(step.title(start)));
  return element("tr", {}, element("th", { scope: "row" }, name, " ", tag), since, cells);
}

function showRisesAndFalls(texts, measures, step, allPeriods) {
  const periods = allPeriods.filter((period) => period.texts.size > 0);
  if (periods.length < 2) return fillSection("changes");
  const rows = findChanges(measures, periods).map((change) => changeRow(change, texts, step, periods));
  const headings = ["What", "Since", "Before", "After"].map((label, index) => {
    return element("th", { scope: "col", class: index >= 2 && "number" }, label);
  });
  const table = element("table", {}, element("thead", {}, element("tr", {}, headings)), element("tbody", {}, rows));
  const hasRepeats = texts.rows.some((row) => row.original !== row.index);
  fillSection(
    "changes",
    element("h2", {}, "What rose or fell"),
    rows.length > 0 ? table : element("p", { class: "finding" }, "Nothing rose or fell by more than chance."),
    aside(
      `Each share is tested from every ${step.name} on against the time before, allowing for the number of tests.`,
      hasRepeats && rows.length > 0 && " Repeated texts can look like a change, so try counting each once.",
    ),
  );
}

function showChanges({ settings }, texts) {
  const dated = texts.where("dated", "yes");
  const days = new Set(dated.rows.map((row) => row.day));
  if (days.size < 2) {
    fillSection("trend");
    return fillSection("changes");
  }
  const { step, periods } = periodsOver([...days]);
  for (const [index, slice] of texts.byPeriod(periods).entries()) periods[index].texts = slice;
  const measures = measuresOf(dated);
  const chosen =
    measures.find(({ id }) => id === settings.chart) ?? measures.find(({ id }) => id === `sentiment:${WATCHED_CLASS}`);
  const undated = texts.where("dated", "no");
  const title = element("h2", {}, `${chosen.label} by ${step.name}`);
  fillSection(
    "trend",
    element("div", { class: "heading" }, title, chartMenu(measures, chosen)),
    chart(chosen, step, periods),
    aside(
      `A bar is the share of that ${step.name}’s texts, from ${step.title(periods[0].first)} to `,
      `${step.title(periods.at(-1).first)}. Its line is the 95% interval, and it is pale under ${ENOUGH_TEXTS} texts.`,
      undated.size > 0 && [" Not shown: ", countLink(undated, counted(undated.size, "text")), " without a date."],
    ),
  );
  showRisesAndFalls(texts, measures, step, periods);
}
