// The controls that choose which rows the page counts. They are built once, so that they keep the focus.

const TYPING_PAUSE = 250;
const MOST_MENU_CHOICES = 500;

// Each control has a `facet`, a `node`, and `show`, which takes that facet's key or null.
const controls = [];

function searchControl() {
  let timer = null;
  // One step of Back undoes a whole search, and not each pause in typing it.
  let isRefining = false;
  const labels = { placeholder: "Search", "aria-label": "Search" };
  const node = element("input", { id: "search", type: "search", dir: "auto", ...labels });
  const apply = () => {
    clearTimeout(timer);
    timer = null;
    goTo(addressWithFilter("search", node.value.trim() || null), { replace: isRefining });
    isRefining = true;
  };
  node.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE);
  });
  node.addEventListener("change", () => {
    if (timer !== null) apply();
    isRefining = false;
  });
  const show = (query) => {
    if (timer !== null || node.value.trim() === (query ?? "")) return;
    node.value = query ?? "";
    isRefining = false;
  };
  return { facet: "search", node, show };
}

/** A menu of a facet's keys. Their places stand for them, since a key may be blank. */
function menuControl(facet, name, keys, labelOf) {
  const choices = keys.map((key, place) => [String(place), labelOf(key)]);
  const choose = (place) => goTo(addressWithFilter(facet, place === "" ? null : keys[Number(place)]));
  const node = menu({ "aria-label": name }, [["", `Any ${isolated(name)}`], ...choices], "", choose);
  const show = (key) => {
    if (key !== null && !keys.includes(key)) {
      node.append(element("option", { value: keys.length }, labelOf(key)));
      keys.push(key);
    }
    node.value = key === null ? "" : String(keys.indexOf(key));
  };
  return { facet, node, show };
}

function groupControl(grouping) {
  const facet = GROUP_PREFIX + grouping.name;
  const largest = Slice.of([]).split(facet).slice(0, MOST_MENU_CHOICES);
  const values = largest.map(([value]) => value).sort(new Intl.Collator("en", { numeric: true }).compare);
  return menuControl(facet, grouping.name, values, groupName);
}

function dateControl(facet, label) {
  const dates = about.dates.values.filter(Boolean).sort();
  const input = element("input", { type: "date", min: dates[0], max: dates.at(-1) });
  input.addEventListener("change", () => {
    // While a year is being typed, it passes through 0002, 0020 and 0202.
    if (!input.value.startsWith("0")) goTo(addressWithFilter(facet, input.value || null));
  });
  const show = (date) => {
    if (input.value !== (date ?? "")) input.value = date ?? "";
  };
  return { facet, node: element("label", {}, label, input), show };
}

function buildFilters() {
  const verdict = about.isOrdered ? "sentiment" : "label";
  controls.push(searchControl(), menuControl("sentiment", verdict, [...about.classes], capitalised));
  controls.push(...about.groupings.map(groupControl));
  if (RATINGS.length > 0) controls.push(menuControl("rating", "rating", RATINGS.map(String), (key) => `Rated ${key}`));
  if (about.dateColumn !== null) controls.push(dateControl("from", "From"), dateControl("to", "To"));
  fillSection("filters", ...controls.map((control) => control.node));
}

function filterChip(criterion, filters) {
  const href = addressWith({ filters: filters.filter((other) => other !== criterion) });
  const cross = element("span", { class: "screen-only", "aria-hidden": "true" }, " ×");
  return element("a", { href, class: "chip", title: "Remove this filter" }, describeCriterion(criterion), cross);
}

function showFilters(filters) {
  for (const { facet, show } of controls) show(filters.findLast(([name]) => name === facet)?.[1] ?? null);
  const chips = filters.filter(describeCriterion).map((criterion) => filterChip(criterion, filters));
  const clear = element("a", { href: addressWith({ filters: [] }), class: "screen-only" }, "Clear all");
  fillSection("chips", chips.length > 0 && [element("span", { class: "aside" }, "Filtered:"), chips, clear]);
}
