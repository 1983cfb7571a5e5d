// The main complaints and praises, and the user's own aspects.

const FEWEST_THEMES = 5;
const MORE_THEMES = 10;
const THEME_LISTS = [
  { id: "complaints", title: "Complaints", facet: "criticises", side: "negative", verb: "criticise" },
  { id: "praises", title: "Praise", facet: "praises", side: "positive", verb: "praise" },
];

/** `largest` is the size of the theme whose bar is full. */
function themeItem([name, slice], texts, largest, usedQuotes) {
  const figures = element("span", { class: "figures" }, shareLink(slice, texts), ratingLink(slice));
  const title = element("h3", {}, countLink(slice, capitalised(name)));
  const bar = element("span", { style: `width: ${(100 * slice.size) / largest}%` });
  const meter = element("div", { class: "meter" }, bar);
  return element("li", {}, element("div", { class: "theme" }, title, meter, figures), quotation(slice, usedQuotes));
}

function themeList(list, texts, { shown, largest, usedQuotes }) {
  const { themes } = list;
  const items = themes.slice(0, shown).map((theme) => themeItem(theme, texts, largest, usedQuotes));
  const general = texts.where("general", list.side);
  const extent = { shown, total: themes.length, fewest: FEWEST_THEMES, step: MORE_THEMES };
  const columns = RATINGS.length > 0 ? "Texts, share, mean rating" : "Texts, share";
  return element(
    "section",
    { id: list.id, class: list.side },
    element("div", { class: "heading" }, element("h2", {}, list.title), items.length > 0 && aside(columns)),
    items.length > 0 ? element("ol", { class: "themes" }, items) : aside("Nothing in particular."),
    element(
      "div",
      { class: "ending" },
      general.size > 0 && aside(`Texts that ${list.verb} it as a whole: `, countLink(general)),
      moreLink(`more-${list.id}`, "themes", extent),
    ),
  );
}

function showThemes(view, texts) {
  if (!HAS_OPINIONS) return fillSection("themes", element("p", { class: "notice" }, about.whyNoOpinions));
  const shown = Math.max(FEWEST_THEMES, Number(view.settings.themes) || 0);
  const lists = THEME_LISTS.map((list) => ({ ...list, themes: texts.split(list.facet) }));
  // Both lists' bars are on one scale.
  const largest = Math.max(...lists.map(({ themes }) => themes[0]?.[1].size ?? 0));
  const shared = { shown, largest, usedQuotes: new Set() };
  fillSection("themes", texts.size > 0 && lists.map((list) => themeList(list, texts, shared)));
}

function aspectItem(term, texts, usedQuotes) {
  const mentioning = texts.where("mentions", term);
  const title = element("h3", {}, capitalised(term));
  if (mentioning.size === 0) return element("li", {}, title, aside("No text mentions it."));
  const figures = element("span", { class: "figures" }, shareLink(mentioning, texts), ratingLink(mentioning));
  if (!about.isOrdered) return element("li", {}, element("div", { class: "theme" }, title, figures));
  const parts = SIDES.map((side) => [side, texts.where("aspect", `${side} on ${term}`)]);
  const counts = parts.map(([side, slice]) => [countLink(slice), ` ${side}`, side === "neutral" && " or mixed"]);
  const quotes = parts.filter(([side]) => side !== "neutral").map(([, slice]) => quotation(slice, usedQuotes));
  const heading = element("div", { class: "theme" }, title, stackedBar(parts), figures);
  return element("li", {}, heading, aside(inWords(counts)), quotes);
}

function showAspects(texts) {
  if (about.aspects.length === 0 || texts.size === 0) return fillSection("aspects");
  const usedQuotes = new Set();
  const items = about.aspects.map((term) => aspectItem(term, texts, usedQuotes));
  fillSection("aspects", element("h2", {}, "Your aspects"), element("ul", { class: "themes pair" }, items));
}
