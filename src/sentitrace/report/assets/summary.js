// The top of the page, which says how people feel; and the notes at its foot.

const HEADLINE_THEMES = 3;
const LISTED_LANGUAGES = 6;

function showSource() {
  const model = about.model === null ? "a model that the results do not name" : about.model;
  const names = inWords(about.columns.map((name) => `“${isolated(name)}”`)).flat().join("");
  const column = names === "" ? "The texts" : `The ${HAS_SEVERAL_COLUMNS ? "columns" : "column"} ${names}`;
  document.getElementById("source").textContent = `${column}, read by ${model}`;
}

function classSlices(texts) {
  return about.classes.map((name) => [name, texts.where("sentiment", name)]);
}

function headline(texts, parts) {
  const hasSides = about.isOrdered && texts.where("sentiment", "neutral").size < texts.size;
  const telling = hasSides ? parts.filter(([name]) => name !== "neutral") : parts;
  const [first, second] = telling.toSorted(([, a], [, b]) => b.size - a.size);
  const share = ([, slice]) => countLink(slice, percent(slice.size, texts.size));
  const all = countLink(texts, counted(texts.size, "text"), { id: "total" });
  const runnerUp = second?.[1].size > 0 && [", and ", share(second), ` ${second[0]}`];
  const sentences = [share(first), " of ", all, ` ${texts.size === 1 ? "is" : "are"} ${first[0]}`, runnerUp, "."];
  const complaints = texts.split("criticises").slice(0, HEADLINE_THEMES);
  if (complaints.length > 0) {
    const names = complaints.map(([theme, slice]) => countLink(slice, isolated(theme)));
    const opening = names.length === 1 ? " The complaints are about " : " The main complaints are ";
    sentences.push(element("span", {}, opening, inWords(names), "."));
  }
  return element("p", { class: "headline" }, sentences);
}

function legend(texts, parts) {
  const items = parts.map(([name, slice]) => {
    const swatch = element("i", { style: `background: ${classColour(name)}` });
    return element("li", {}, swatch, `${capitalised(name)} `, shareLink(slice, texts));
  });
  const rating = ratingLink(texts);
  return element("ul", { class: "legend" }, items, rating && element("li", {}, "Mean rating ", rating));
}

function repeatsNote(filters) {
  const others = filters.filter(([facet]) => facet !== "repeat");
  const repeats = Slice.of(others).where("labelled", "yes").where("repeat", "yes");
  const isOnce = filters.some(([facet, key]) => facet === "repeat" && key === "no");
  if (repeats.size === 0 && !isOnce) return null;
  const onchange = (event) => goTo(addressWithFilter("repeat", event.target.checked ? "no" : null));
  const box = element("input", { id: "once", type: "checkbox", checked: isOnce, onchange });
  const link = countLink(repeats, counted(repeats.size, UNIT));
  const words = isOnce
    ? ["Left out: ", link, " with an earlier row’s text. "]
    : [link, ` ${repeats.size === 1 ? "repeats" : "repeat"} an earlier text. `];
  return element("span", {}, words, element("label", { class: "screen-only" }, box, "Count each text once"));
}

function unlabelledNote(scope) {
  const unlabelled = scope.where("labelled", "no");
  if (unlabelled.size === 0) return null;
  const link = countLink(unlabelled, counted(unlabelled.size, UNIT));
  return element("span", {}, "Not counted: ", link, " without a label.");
}

/** Says how many texts are left out for their language, and which model reads them. */
function unreadNote(scope) {
  const unread = scope.where("unread", "yes");
  if (unread.size === 0) return null;
  const languages = scope.split("unreadIn");
  const listed = languages.slice(0, LISTED_LANGUAGES).map(([name, slice]) => [countLink(slice), ` in ${name}`]);
  if (languages.length > LISTED_LANGUAGES) listed.push("others");
  const model = element("b", {}, about.multilingualModel);
  return element(
    "p",
    { id: "unread", class: "notice" },
    ["Not counted: ", countLink(unread, counted(unread.size, UNIT)), " not in English (", inWords(listed), "). "],
    ["This model knows only English. To count them, score the file with ", model, "."],
  );
}

/** The warnings that rows carry. Those on a tenth of the texts or more bear on every figure, so they stand on top. */
function warningNotes(scope, texts) {
  const notes = { major: [], minor: [] };
  for (const [key, slice] of scope.split("warning")) {
    const isRemark = about.remarks.includes(Number(key));
    const isMajor = !isRemark && texts.size > 0 && slice.where("labelled", "yes").size >= texts.size / 10;
    const words = [countLink(slice, counted(slice.size, UNIT)), `: ${about.warnings[Number(key)]}`];
    if (isMajor) notes.major.push(element("p", { class: "notice" }, words));
    else notes.minor.push(aside(words));
  }
  return notes;
}

function columnsNote() {
  const uses = [];
  if (about.ratingColumn !== null) uses.push(`ratings come from “${isolated(about.ratingColumn)}”`);
  if (about.dateColumn !== null) uses.push(`dates come from “${isolated(about.dateColumn)}”`);
  return uses.length > 0 && aside(`${capitalised(uses.join(", and "))}.`);
}

function sampleNote() {
  const labelled = Slice.of([["labelled", "yes"]]).size;
  if (about.detailed === labelled) return null;
  const sample = `a random sample of ${wholeNumber(about.detailed)} texts`;
  return aside(`Word effects and trees are kept for ${sample}. Every count, text and opinion covers all rows.`);
}

/** `scope` is the rows that pass the filters, and `texts` is those of them that have a label. */
function showSummary(view, scope, texts) {
  const parts = classSlices(texts);
  const warnings = warningNotes(scope, texts);
  const unread = unreadNote(scope);
  const lack = view.filters.length > 0 ? "No text matches." : "No text has a label.";
  const verdict =
    texts.size === 0
      ? element("p", { class: "headline" }, unread ? "No text in English is counted." : lack)
      : [headline(texts, parts), stackedBar(parts), legend(texts, parts)];
  const caveats = element("p", { class: "aside caveats" }, repeatsNote(view.filters), unlabelledNote(scope));
  fillSection("summary", verdict, caveats, unread, warnings.major);
  fillSection(
    "notes",
    warnings.minor,
    about.notes.map((note) => aside(note)),
    columnsNote(),
    sampleNote(),
    aside(
      "Labels and opinions come from a model, and some are wrong. ",
      element("span", { class: "screen-only" }, "Open any number to check its rows. "),
      `Made with sentitrace ${about.version}.`,
    ),
  );
}
