// The small pieces that the sections are built from. Text enters the page only as text nodes, never as markup.

/** An element. An attribute named "on…" is a listener. Attributes and children that are null or false are left out. */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) node.append(child);
  }
}

/** Fills one of the page's sections, and hides it if that leaves it empty. */
function fillSection(id, ...children) {
  const section = document.getElementById(id);
  fill(section, ...children);
  section.hidden = !section.hasChildNodes();
}

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** A user's words among ours, where no element can hold them. If they run right to left, they reorder nothing else. */
function isolated(text) {
  return RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;
}

function aside(...children) {
  return element("p", { class: "aside" }, ...children);
}

const wholeNumber = new Intl.NumberFormat("en").format;

function counted(count, noun) {
  return `${wholeNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A share in per cent, which is never rounded to none or to all. */
function percent(count, total) {
  const rounded = Math.round((100 * count) / total) || 0;
  if (rounded === 0 && count > 0) return "<1%";
  if (rounded === 100 && count < total) return ">99%";
  return `${rounded}%`;
}

/** A round share for the end of a scale that must hold `highest`. */
function scaleEnd(highest) {
  return [0.1, 0.2, 0.4, 0.6].find((share) => share >= highest) ?? 1;
}

function signed(value, decimals = 2) {
  const size = Math.abs(value).toFixed(decimals);
  if (Number(size) === 0) return size;
  return (value > 0 ? "+" : "−") + size;
}

function sideOf(value) {
  return SIDES[Math.sign(value) + 1];
}

/** Items with commas between them, and "and" before the last. */
function inWords(items) {
  return items.map((item, index) => {
    if (index === 0) return item;
    return [index === items.length - 1 ? " and " : ", ", item];
  });
}

function sliceTitle(slice) {
  return slice.criteria.map(describeCriterion).filter(Boolean).join(" · ") || "All texts";
}

/** A link that opens a slice's rows. It shows their number, unless it is given something else to show. */
function countLink(slice, content = wholeNumber(slice.size), attributes = {}) {
  const href = addressWith({ opened: slice.criteria });
  const title = `${sliceTitle(slice)}: ${counted(slice.size, UNIT)}`;
  return element("a", { href, title, class: "count", "data-count": slice.size, ...attributes }, content);
}

/** A slice's count, and its share of a whole. */
function shareLink(slice, whole) {
  const share = element("span", { class: "share" }, percent(slice.size, whole.size));
  return countLink(slice, [element("b", {}, wholeNumber(slice.size)), " ", share]);
}

/** A slice's mean rating, which opens those of its rows that have one. */
function ratingLink(slice) {
  const mean = meanRating(slice);
  if (mean === null) return null;
  const rated = slice.where("rated", "yes");
  const title = `The mean rating of ${counted(rated.size, "text")}`;
  return countLink(rated, `★ ${mean.toFixed(1)}`, { class: "count rating", title });
}

function classColour(name) {
  if (about.isOrdered) return `var(--${name})`;
  return `oklch(0.62 0.12 ${250 + (360 * about.classes.indexOf(name)) / about.classes.length})`;
}

/** A bar of slices, each given with its class, in proportion to their sizes. */
function stackedBar(parts) {
  const filled = parts.filter(([, slice]) => slice.size > 0);
  const pieces = filled.map(([name, slice]) => {
    return element("span", { style: `flex: ${slice.size}; background: ${classColour(name)}` });
  });
  return element("div", { class: "stack", "aria-hidden": "true" }, pieces);
}

/** A menu of pairs of a value and a label. */
function menu(attributes, choices, chosen, onChoice) {
  const options = choices.map(([value, label]) => element("option", { value, selected: value === chosen }, label));
  return element("select", { ...attributes, onchange: (event) => onChoice(event.target.value) }, options);
}

/** A link that shows more of a list, or fewer again. The setting holds how many are shown. */
function moreLink(id, setting, { shown, total, fewest, step }) {
  if (total <= fewest) return null;
  const hasMore = shown < total;
  const href = addressWithSetting(setting, hasMore ? shown + step : fewest);
  return element("a", { id, href, class: "more screen-only" }, hasMore ? "Show more" : "Show fewer");
}

/** Part of a text, with some spans marked. Each has a `start`, an `end` and the `style` classes of its mark. */
function markedText(text, spans, start = 0, end = text.length) {
  const edges = new Set([start, end]);
  for (const span of spans) edges.add(span.start).add(span.end);
  const cuts = [...edges].filter((edge) => start <= edge && edge <= end).sort((a, b) => a - b);
  return cuts.slice(1).map((to, index) => {
    const from = cuts[index];
    const over = spans.filter((span) => span.start <= from && to <= span.end);
    if (over.length === 0) return text.slice(from, to);
    const attributes = { class: over.map((span) => span.style).join(" "), title: over[0].title ?? null };
    return element("mark", attributes, text.slice(from, to));
  });
}

/** The spans that mark some opinions or mentions, and their targets. */
function remarkSpans(remarks) {
  const spans = [];
  for (const remark of remarks) {
    const title = `${isolated(remark.name)}: ${remark.side}`;
    spans.push({ start: remark.start, end: remark.end, style: `expression ${remark.side}`, title });
    if (remark.targetEnd > remark.targetStart) {
      spans.push({ start: remark.targetStart, end: remark.targetEnd, style: "target", title });
    }
  }
  return spans;
}
