// Lists of rows: at the foot of the page, and in the drawer that a number opens.

const PAGE_ROWS = 10;
const DRAWER_ROWS = 50;
const MORE_ROWS = 200;
// A list shows about this many characters of a much longer text, until the row is opened.
const EXCERPT_LENGTH = 600;

// It also finds the words of scripts without spaces.
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

const drawer = document.getElementById("drawer");

function clarity(slice, row) {
  return Math.max(...slice.remarksOf(row).map((remark) => fairness(row, remark)));
}

/** The orders that suit a slice, with its default first. Each has a label, and a rank that puts the lowest first. */
function rowOrders(slice) {
  const orders = [];
  if (slice.size > 0 && slice.remarksOf(slice.rows[0]).length > 0) {
    orders.push({ label: "Clearest first", rank: (row) => -clarity(slice, row) });
  }
  orders.push({ label: "In the file’s order", rank: (row) => row.index });
  if (about.isOrdered) {
    orders.push({ label: "Most negative first", rank: (row) => row.polarity ?? 0 });
    orders.push({ label: "Most positive first", rank: (row) => -(row.polarity ?? 0) });
  }
  if (about.dateColumn !== null) orders.push({ label: "Newest first", rank: (row) => -(row.day ?? -1e9) });
  return orders;
}

function inOrder(rows, { rank }) {
  const ranked = rows.map((row) => ({ row, rank: rank(row) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

/** What to mark in a row: the words searched for, and the opinions that put it in the slice, or else all of them. */
function rowSpans(row, slice) {
  const remarks = slice.remarksOf(row);
  const spans = [];
  for (const [facet, query] of slice.criteria) {
    if (facet !== "search") continue;
    for (const hit of searchHits(row.text, query)) spans.push({ ...hit, style: "hit" });
  }
  return remarks.length > 0 ? [...remarkSpans(remarks), ...spans] : [...spans, ...remarkSpans(row.opinions)];
}

/** The part of a long text around its first mark, cut between words. */
function excerpt(text, spans) {
  if (text.length <= 1.5 * EXCERPT_LENGTH) return markedText(text, spans);
  const [first = { start: 0, end: 0 }] = spans;
  const lead = first.end <= EXCERPT_LENGTH ? 0 : Math.max(0, first.start - EXCERPT_LENGTH / 3);
  const words = WORDS.segment(text);
  const start = words.containing(lead).index;
  const last = words.containing(Math.max(start + EXCERPT_LENGTH, first.end));
  const end = last === undefined ? text.length : last.index + last.segment.trimEnd().length;
  return [start > 0 && "… ", markedText(text, spans, start, end), end < text.length && " …"];
}

function verdictTag(row) {
  if (row.unreadLanguage !== null) return element("span", { class: "tag" }, `Not counted: ${row.unreadLanguage}`);
  if (row.verdict === null) return element("span", { class: "tag" }, "No label");
  if (!about.isOrdered) return element("span", { class: "tag" }, row.verdict);
  // A text that is positive on the whole can still hold a complaint.
  return element("span", { class: `tag ${row.verdict}` }, `${capitalised(row.verdict)} overall`);
}

function rowFacts(row) {
  const facts = [`Row ${row.number}`];
  if (row.rating !== null) facts.push(`★ ${row.rating}`);
  if (row.day !== null) facts.push(longDate(row.day));
  for (const grouping of about.groupings) facts.push(groupOf(row, grouping));
  const original = ROWS[row.original];
  if (original.copies > 1) {
    const copies = Slice.of([["same", placeOf(original)]]);
    const saying = HAS_SEVERAL_COLUMNS ? "cells have this text" : "rows have this text";
    facts.push(countLink(copies, `${wholeNumber(copies.size)} ${saying}`));
  }
  return facts.filter(Boolean).map((fact) => element("span", { dir: "auto" }, fact));
}

function rowItem(row, slice) {
  const spans = rowSpans(row, slice);
  const text = element("p", { class: "text", dir: "auto" }, excerpt(row.text, spans));
  const open = () => {
    fill(text, markedText(row.text, [...spans, ...remarkSpans(row.opinions)]));
    return reader(row);
  };
  const { button, place } = disclosure("Why?", open, { "aria-label": `Why? Row ${row.number}` });
  const facts = element("p", { class: "facts" }, verdictTag(row), rowFacts(row), row.verdict !== null && button);
  const warnings = row.warnings.filter((key) => !about.remarks.includes(key)).map((key) => aside(about.warnings[key]));
  if (slice.size === 1 && row.verdict !== null) button.click();
  return element("li", { class: "row", "data-row": row.number, tabindex: -1 }, facts, text, warnings, place);
}

/** A slice's rows, so many at first; a menu of their orders; and what gives them all, in the chosen order. */
function rowList(slice, atFirst) {
  const orders = rowOrders(slice);
  let rows = [];
  const list = element("ol", { class: "rows" });
  const more = element("button", { type: "button", class: "more-rows screen-only" }, "Show more");
  const progress = aside();

  const extend = (count) => {
    const shown = list.children.length;
    const items = rows.slice(shown, shown + count).map((row) => rowItem(row, slice));
    list.append(...items);
    more.hidden = progress.hidden = list.children.length === rows.length;
    progress.textContent = `The first ${wholeNumber(list.children.length)} of ${wholeNumber(rows.length)}`;
    return items[0];
  };
  const sort = (place) => {
    rows = inOrder(slice.rows, orders[Number(place)]);
    list.replaceChildren();
    extend(atFirst);
  };
  more.addEventListener("click", () => extend(MORE_ROWS).focus());
  sort("0");

  const choices = orders.map(({ label }, place) => [String(place), label]);
  return {
    orderMenu: slice.size > 1 && menu({ class: "screen-only", "aria-label": "Order" }, choices, "0", sort),
    body: [list, element("div", { class: "ending" }, progress, more)],
    orderedRows: () => rows,
  };
}

function showTexts(texts) {
  if (texts.size === 0) return fillSection("texts");
  const { orderMenu, body } = rowList(texts, PAGE_ROWS);
  fillSection("texts", element("div", { class: "heading" }, element("h2", {}, "The texts"), orderMenu), body);
}

function drawerHeader(slice, { orderMenu, orderedRows }) {
  const mean = meanRating(slice);
  const size = element("b", { id: "drawer-count" }, counted(slice.size, UNIT));
  const rating = slice.size > 1 && mean !== null && `, with a mean rating of ${mean.toFixed(1)}`;
  const filters = slice.criteria.filter(([facet]) => facet !== "labelled");
  const canFilter = slice.size > 1 && slice.rows[0].verdict !== null && filters.length > 0;
  const narrow = () => goTo(addressWith({ filters }));
  return element(
    "header",
    {},
    element("h2", { id: "drawer-title", tabindex: -1 }, sliceTitle(slice)),
    element("button", { type: "button", class: "screen-only", onclick: shutDrawer }, "Close"),
    aside(size, rating, `, in ${isolated(about.file)}`),
    element(
      "div",
      { class: "actions screen-only" },
      orderMenu,
      canFilter && element("button", { type: "button", onclick: narrow }, "Filter the page to these"),
      element("button", { type: "button", onclick: () => downloadRows(orderedRows()) }, "Download CSV"),
      element("button", { type: "button", onclick: () => print() }, "Print"),
    ),
  );
}

function shutDrawer() {
  goTo(addressWith({}));
}

function showDrawer(criteria) {
  if (criteria.length === 0) {
    drawer.close();
    return drawer.replaceChildren();
  }
  const slice = Slice.of(criteria);
  const list = rowList(slice, DRAWER_ROWS);
  fill(drawer, element("div", {}, drawerHeader(slice, list), list.body));
  if (!drawer.open) drawer.showModal();
  drawer.scrollTop = 0;
  document.getElementById("drawer-title").focus();
}
