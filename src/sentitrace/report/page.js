"use strict";
const PAGE = 50;
const CONTROLS = ["search", "verdict", "group", "theme", "order"];
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId("data").textContent);
for (const row of rows) row.plain = row.pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("").toLowerCase();
let found = [];

// Users' text only ever reaches the page as text nodes.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const signed = (number) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(2);

function marked(piece, strongest) {
  if (!Array.isArray(piece)) return piece;
  const [word, hundredths] = piece;
  const mark = element("mark", hundredths > 0 ? "up" : "down", word);
  mark.title = `effect ${signed(hundredths / 100)}`;
  mark.style.setProperty("--strength", (0.4 * Math.abs(hundredths)) / strongest);
  return mark;
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const svg = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  return new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
}

function drawRow(row) {
  const strongest = Math.max(1, ...row.pieces.filter(Array.isArray).map((piece) => Math.abs(piece[1])));
  const verdict = row.polarity === null ? row.verdict : `${row.verdict} ${signed(row.polarity)}`;
  const summary = element(
    "summary",
    "",
    element("b", row.polarity === null ? "" : row.verdict, verdict),
    ...row.pieces.map((piece) => marked(piece, strongest)),
    element("span", "aside", ` · row ${row.row}${row.group && `, ${row.group}`}`),
  );
  const details = element("details", "", summary);
  details.addEventListener("toggle", async () => details.append(element("div", "drawing", await unpack(row.drawing))), { once: true });
  return details;
}

function showMore() {
  const shown = byId("rows").childElementCount;
  byId("rows").append(...found.slice(shown, shown + PAGE).map(drawRow));
  byId("more").hidden = shown + PAGE >= found.length;
}

function filter() {
  const [search, verdict, group, theme, order] = CONTROLS.map((id) => byId(id).value);
  const wanted = search.trim().toLowerCase();
  found = rows.filter((row) => row.plain.includes(wanted) && (!verdict || row.verdict === verdict) && (!group || row.group === group));
  if (theme) found = found.filter((row) => row.themes.includes(theme));
  found.sort((first, second) => order * (first.polarity - second.polarity));
  byId("found").textContent = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} texts`;
  byId("rows").replaceChildren();
  showMore();
}

for (const id of CONTROLS) byId(id).addEventListener("input", filter);
byId("more").addEventListener("click", showMore);
for (const button of document.querySelectorAll("[data-search], [data-theme]")) {
  button.addEventListener("click", () => {
    byId("search").value = button.dataset.search ?? "";
    byId("theme").value = button.dataset.theme ?? "";
    byId("verdict").value = byId("group").value = "";
    filter();
    byId("texts").scrollIntoView();
  });
}
filter();
