// Compares products, branches or other groups: which is worst, how sure that is, and why.

const FEWEST_GROUPS = 10;
const MORE_GROUPS = 40;
const GROUP_COMPLAINTS = 3;

/** The class whose share is compared: negative or, if the classes have no order, the file's commonest. */
const WATCHED_CLASS = about.isOrdered ? "negative" : (Slice.of([]).split("sentiment")[0]?.[0] ?? "");

// Each order's first direction. By the interval's lower end, a group of two is not put first by luck.
const GROUP_ORDERS = {
  surest: (a, b) => b.interval[0] - a.interval[0],
  name: (a, b) => a.value.localeCompare(b.value, "en", { numeric: true }),
  texts: (a, b) => b.texts.size - a.texts.size,
  share: (a, b) => b.share - a.share,
  rating: (a, b) => (a.rating ?? Number.MAX_VALUE) - (b.rating ?? Number.MAX_VALUE),
};

function measureGroups(texts, facet) {
  const watchedInAll = texts.where("sentiment", WATCHED_CLASS).size;
  const groups = texts.split(facet).map(([value, slice]) => {
    const watched = slice.where("sentiment", WATCHED_CLASS);
    return {
      value,
      texts: slice,
      watched,
      share: watched.size / slice.size,
      interval: wilsonInterval(watched.size, slice.size),
      rating: meanRating(slice),
      p: fisherTest(watched.size, slice.size, watchedInAll, texts.size),
      standing: null,
    };
  });
  const overall = watchedInAll / texts.size;
  for (const group of beyondChance(groups)) group.standing = group.share > overall ? "higher" : "lower";
  return { groups, overall };
}

/** `scale` has the share at its `end`, and the `overall` share. */
function intervalPlot({ share, interval: [low, high] }, scale) {
  const label = `The 95% interval is ${percent(low, 1)} to ${percent(high, 1)}`;
  const length = (value) => `${(100 * value) / scale.end}%`;
  return element(
    "div",
    { class: "interval", role: "img", "aria-label": label, title: label },
    element("span", { class: "overall", style: `left: ${length(scale.overall)}` }),
    element("span", { class: "range", style: `left: ${length(low)}; width: ${length(high - low)}` }),
    element("span", { class: "point", style: `left: ${length(share)}` }),
  );
}

function standingTag(standing) {
  if (standing === null) return null;
  if (!about.isOrdered) return element("span", { class: "tag" }, standing);
  const [side, word] = standing === "higher" ? ["negative", "worse"] : ["positive", "better"];
  return element("span", { class: `tag ${side}`, title: `${capitalised(word)} than the rest, beyond chance` }, word);
}

function groupRow(group, facet, scale) {
  const href = addressWithFilter(facet, group.value);
  // By its id, it keeps the focus when the other groups go.
  const id = `group-${encodeURIComponent(group.value)}`;
  const name = element("a", { id, href, title: "Filter the page to this group" }, groupName(group.value));
  const complaints = group.texts.split("criticises").slice(0, GROUP_COMPLAINTS);
  const reasons = complaints.map(([theme, slice]) => {
    return countLink(slice, [`${isolated(theme)} `, element("b", {}, wholeNumber(slice.size))]);
  });
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, name, " ", standingTag(group.standing)),
    element("td", { class: "number" }, countLink(group.texts)),
    element("td", { class: "number" }, shareLink(group.watched, group.texts)),
    element("td", { class: "plot" }, intervalPlot(group, scale)),
    RATINGS.length > 0 && element("td", { class: "number" }, ratingLink(group.texts)),
    HAS_OPINIONS && element("td", { class: "reasons" }, reasons),
  );
}

/** A sort is an order's name, after "-" if it is reversed. */
function sortHeading(order, label, style, sort) {
  const href = addressWithSetting("sort", sort === order ? `-${order}` : order);
  const isAscending = ["name", "rating"].includes(order) === (sort === order);
  const direction = sort.replace("-", "") === order && (isAscending ? "ascending" : "descending");
  const link = element("a", { id: `sort-${order}`, href }, label);
  return element("th", { scope: "col", class: style, "aria-sort": direction }, link);
}

/** Names a group's commonest complaint, with those that tie with it. Of many that tie, none is the main one. */
function mainComplaints(group) {
  const complaints = group.texts.split("criticises");
  const main = complaints.filter(([, slice]) => slice.size === complaints[0][1].size);
  if (main.length === 0 || main.length > GROUP_COMPLAINTS) return null;
  const names = main.map(([theme, slice]) => countLink(slice, isolated(theme)));
  return [main.length === 1 ? " Its main complaint is " : " Its main complaints are ", inWords(names), "."];
}

/** A large group can have the interval with the highest lower end and still be better than the rest. */
function groupsFinding(groups, overall) {
  const ranked = groups.filter((group) => group.share > overall).sort(GROUP_ORDERS.surest);
  if (ranked.length === 0) return null;
  const worst = ranked.find((group) => group.standing === "higher") ?? ranked[0];
  const name = element("b", {}, groupName(worst.value));
  const share = [countLink(worst.watched, percent(worst.watched.size, worst.texts.size)), ` ${WATCHED_CLASS}`];
  const words =
    worst.standing === "higher"
      ? [name, " stands out, with ", share, "."]
      : [name, ` looks ${about.isOrdered ? "worst" : "highest"}, with `, share, ", but that could be chance."];
  return [words, mainComplaints(worst)];
}

function groupingMenu(chosen) {
  if (about.groupings.length === 1) return null;
  const choices = about.groupings.map(({ name }) => [name, name]);
  const attributes = { id: "compare", class: "screen-only", "aria-label": "Compare by" };
  return menu(attributes, choices, chosen, (name) => goTo(addressWithSetting("compare", name)));
}

function showGroups({ settings }, texts) {
  if (about.groupings.length === 0 || texts.size === 0) return fillSection("groups");
  const { name } = about.groupings.find((grouping) => grouping.name === settings.compare) ?? about.groupings[0];
  const facet = GROUP_PREFIX + name;
  const { groups, overall } = measureGroups(texts, facet);
  const sort = Object.hasOwn(GROUP_ORDERS, settings.sort?.replace("-", "")) ? settings.sort : "surest";
  groups.sort(GROUP_ORDERS[sort.replace("-", "")]);
  if (sort.startsWith("-")) groups.reverse();
  const shown = Math.max(FEWEST_GROUPS, Number(settings.groups) || 0);
  const listed = groups.slice(0, shown);
  const scale = { overall, end: scaleEnd(Math.max(overall, ...listed.map((group) => group.interval[1]))) };

  const headings = element(
    "tr",
    {},
    sortHeading("name", capitalised(name), null, sort),
    sortHeading("texts", "Texts", "number", sort),
    sortHeading("share", capitalised(WATCHED_CLASS), "number", sort),
    sortHeading("surest", `Likely share, 0 to ${percent(scale.end, 1)}`, "plot", sort),
    RATINGS.length > 0 && sortHeading("rating", "Rating", "number", sort),
    HAS_OPINIONS && element("th", { scope: "col", class: "reasons" }, "Main complaints"),
  );
  const rows = listed.map((group) => groupRow(group, facet, scale));
  const extent = { shown, total: groups.length, fewest: FEWEST_GROUPS, step: MORE_GROUPS };
  const cut = shown < groups.length ? `These are the first ${shown} groups of ${wholeNumber(groups.length)}. ` : "";
  fillSection(
    "groups",
    element("div", { class: "heading" }, element("h2", {}, `By ${isolated(name)}`), groupingMenu(name)),
    element("p", { class: "finding" }, groupsFinding(groups, overall)),
    element("table", {}, element("thead", {}, headings), element("tbody", {}, rows)),
    element(
      "div",
      { class: "ending" },
      aside(cut, "A band is the 95% interval, so a small group’s is wide. The line marks all the texts together."),
      moreLink("more-groups", "groups", extent),
    ),
  );
}
