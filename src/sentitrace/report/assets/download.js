// Saves a slice's rows as CSV.

// As in the tables that `predict` writes, which tables/writers.py explains.
const FORMULA = /^([=+-]|@([^\p{L}\p{N}_]|[^\s(|]*[(|]|[\p{L}\p{N}_$.:!']+\s*[-+*/^&=<>%]|[a-z]{1,3}\$?\d+(:|$)))/iu;
const NUMBER = /^[-+]([.,]*\d[\d.,]*(e[-+]?\d+)?|[.,]*)%?$/i;

/** A cell that a spreadsheet would run as a formula gets an apostrophe in front. */
function csvCell(value) {
  const text = String(value ?? "");
  const inert = FORMULA.test(text.trim()) && !NUMBER.test(text.trim()) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Each column's name, and what gives a row's cell. One of ours gives way to a column of the user's. */
function csvColumns() {
  const theirs = [[about.columns.length === 1 ? about.columns[0] : "text", (row) => row.text]];
  if (about.ratingColumn !== null) theirs.push([about.ratingColumn, (row) => row.rating]);
  if (about.dateColumn !== null) theirs.push([about.dateColumn, (row) => (row.day === null ? null : isoDate(row.day))]);
  for (const grouping of about.groupings) {
    if (!theirs.some(([name]) => name === grouping.name)) theirs.push([grouping.name, (row) => groupOf(row, grouping)]);
  }
  const ours = (name, cellOf) => {
    const isTaken = theirs.some(([other]) => other === name);
    return isTaken ? ours(`sentitrace_${name}`, cellOf) : [name, cellOf];
  };
  const themesOf = (facet) => (row) => FACETS.get(facet).keysOf(row).join("; ");
  return [
    ours("row", (row) => row.number),
    ...theirs,
    ours(about.isOrdered ? "sentiment" : "label", (row) => row.verdict),
    ours("polarity", (row) => row.polarity),
    ours("praised", themesOf("praises")),
    ours("criticised", themesOf("criticises")),
  ];
}

function downloadRows(rows) {
  const columns = csvColumns();
  const lines = [columns.map(([name]) => csvCell(name))];
  for (const row of rows) lines.push(columns.map(([, cellOf]) => csvCell(cellOf(row))));
  // Without the byte order mark, Excel garbles everything outside ASCII.
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${about.file.replace(/\.\w+$/, "")}-view.csv` }).click();
  URL.revokeObjectURL(href);
}
