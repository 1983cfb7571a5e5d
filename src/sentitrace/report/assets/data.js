// Reads the page's data: what it is about, and one table of all rows. records.py describes the tuples.

const SIDES = ["negative", "neutral", "positive"];
const DAY_MILLISECONDS = 86_400_000;

const about = JSON.parse(document.getElementById("about").textContent);
// With several text columns, each of a row's texts has a record of its own, and that is what is counted.
const HAS_SEVERAL_COLUMNS = about.columns.length > 1;
const UNIT = HAS_SEVERAL_COLUMNS ? "text" : "row";

/** A day is a number of days since 1970. */
function dayOf(isoDate) {
  return Date.parse(isoDate) / DAY_MILLISECONDS;
}

function readRemark(tuple, subject) {
  return {
    name: subject.name,
    isGeneral: subject.isGeneral,
    side: SIDES[tuple[1]],
    strength: tuple[2] / 100,
    start: tuple[3],
    end: tuple[4],
    targetStart: tuple[5],
    targetEnd: tuple[6],
    quoteStart: tuple[7],
    quoteEnd: tuple[8],
    quotePolarity: fraction(tuple[9]),
  };
}

function fraction(hundredths) {
  return hundredths === null ? null : hundredths / 100;
}

function readRows() {
  const days = about.dates.values.map((date) => (date === null ? null : dayOf(date)));
  const aspects = about.aspects.map((name) => ({ name, isGeneral: false }));
  const rows = [];
  for (const block of document.querySelectorAll(".records")) {
    for (const record of JSON.parse(block.text)) {
      const [number, text, verdict, polarity, original, opinions, mentions, warnings, unreadLanguage] = record;
      const index = rows.length;
      rows.push({
        index,
        number,
        text,
        verdict,
        polarity: fraction(polarity),
        original,
        copies: 0,
        opinions: opinions.map((tuple) => readRemark(tuple, about.themes[tuple[0]])),
        mentions: mentions.map((tuple) => readRemark(tuple, aspects[tuple[0]])),
        warnings,
        unreadLanguage,
        day: days[about.dates.indices[index]] ?? null,
        rating: about.ratings[index] ?? null,
      });
      rows[original].copies += 1;
    }
  }
  return rows;
}

const ROWS = readRows();
const RATINGS = [...new Set(about.ratings)].filter((rating) => rating !== null).sort((a, b) => a - b);
const HAS_OPINIONS = about.whyNoOpinions === null;

/** Where a text stands in the file: its row's number, and its column if there are several. */
function placeOf(row) {
  return HAS_SEVERAL_COLUMNS ? `${row.number}, ${about.columns[row.index % about.columns.length]}` : String(row.number);
}

function groupOf(row, grouping) {
  return grouping.values[grouping.indices[row.index]];
}

let details = null;

/** A row's words and trees, by sentence; undefined if it is not in the sample. They are read when first needed. */
function detailOf(row) {
  details ??= JSON.parse(document.getElementById("details").text);
  return details[row.index];
}
