// Every count on the page is the size of a Slice, and a count's link holds that slice's criteria.
// So a number opens exactly the rows that it counts.

const GROUP_PREFIX = "by.";

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function groupName(value) {
  return value === "" ? "(blank)" : isolated(value);
}

/** A facet of opinions or mentions. `keyOf` gives the key under which one of those puts its row, or null. */
function remarkFacet(field, keyOf, describe) {
  const keysOf = (row) => {
    const keys = [];
    for (const remark of row[field]) {
      const key = keyOf(remark);
      if (key !== null && !keys.includes(key)) keys.push(key);
    }
    return keys;
  };
  return { keysOf, describe, remarksOf: (row, key) => row[field].filter((remark) => keyOf(remark) === key) };
}

function themeFacet(side, verb) {
  const keyOf = (opinion) => (opinion.side === side && !opinion.isGeneral ? opinion.name : null);
  return remarkFacet("opinions", keyOf, (name) => `${verb} ${isolated(name)}`);
}

/** A facet in which a row has one key, or null for none. Its test makes no list, since it runs on every row. */
function simpleFacet(keyOf, describe) {
  const keysOf = (row) => (keyOf(row) === null ? [] : [keyOf(row)]);
  return { keysOf, describe, test: (key) => (row) => keyOf(row) === key };
}

/** A facet whose keys are "yes" and "no", with the words for each. */
function yesOrNoFacet(holds, yes, no) {
  return simpleFacet(
    (row) => (holds(row) ? "yes" : "no"),
    (key) => (key === "yes" ? yes : no),
  );
}

/** A text in a language that the model does not know is neither, since it is counted apart. */
function labelledKey(row) {
  if (row.unreadLanguage !== null) return null;
  return row.verdict === null ? "no" : "yes";
}

function dayFacet(word, holds) {
  return {
    test: (date) => {
      const day = dayOf(date);
      return (row) => row.day !== null && holds(row.day, day);
    },
    describe: (date) => `${word} ${Number.isFinite(dayOf(date)) ? longDate(dayOf(date)) : date}`,
  };
}

// A facet has `keysOf`, which gives a row's keys; or `test`, which makes a test of rows from a key; or both.
// `describe` says what a key means.
const FACETS = new Map(
  Object.entries({
    labelled: simpleFacet(labelledKey, (key) => (key === "yes" ? "" : "Without a label")),
    unread: yesOrNoFacet((row) => row.unreadLanguage !== null, "Not in English", ""),
    unreadIn: simpleFacet(
      (row) => row.unreadLanguage,
      (language) => `In ${language}`,
    ),
    sentiment: simpleFacet((row) => row.verdict, capitalised),
    criticises: themeFacet("negative", "Criticising"),
    praises: themeFacet("positive", "Praising"),
    general: remarkFacet(
      "opinions",
      (opinion) => (opinion.isGeneral ? opinion.side : null),
      (side) => (side === "negative" ? "Criticising it as a whole" : "Praising it as a whole"),
    ),
    mentions: remarkFacet(
      "mentions",
      (mention) => mention.name,
      (term) => `Mentioning ${isolated(term)}`,
    ),
    aspect: remarkFacet("mentions", (mention) => `${mention.side} on ${mention.name}`, capitalised),
    rating: simpleFacet(
      (row) => row.rating?.toString() ?? null,
      (key) => `Rated ${key}`,
    ),
    rated: yesOrNoFacet((row) => row.rating !== null, "With a rating", "Without a rating"),
    dated: yesOrNoFacet((row) => row.day !== null, "With a date", "Without a date"),
    from: dayFacet("From", (day, first) => day >= first),
    to: dayFacet("Up to", (day, last) => day <= last),
    search: { test: searchTest, describe: (query) => `With “${isolated(query)}”` },
    repeat: yesOrNoFacet((row) => row.original !== row.index, "Repeating an earlier text", "Repeats counted once"),
    same: simpleFacet(
      (row) => placeOf(ROWS[row.original]),
      (place) => `With the text of row ${place}`,
    ),
    warning: { keysOf: (row) => row.warnings.map(String), describe: (key) => about.warnings[Number(key)] ?? key },
    row: simpleFacet(
      (row) => String(row.number),
      (number) => `Row ${number}`,
    ),
  }),
);

for (const grouping of about.groupings) {
  const describe = (value) => `${isolated(grouping.name)}: ${groupName(value)}`;
  FACETS.set(GROUP_PREFIX + grouping.name, simpleFacet((row) => groupOf(row, grouping), describe));
}

function describeCriterion([facet, key]) {
  return FACETS.get(facet).describe(key);
}

/** The rows that meet some criteria. A criterion is the name of a facet, and a key. */
class Slice {
  constructor(criteria, rows) {
    this.criteria = criteria;
    this.rows = rows;
  }

  static of(criteria) {
    return criteria.reduce((slice, [facet, key]) => slice.where(facet, key), new Slice([], ROWS));
  }

  get size() {
    return this.rows.length;
  }

  /** Those of its rows that also meet one more criterion. */
  where(facet, key) {
    const { test, keysOf } = FACETS.get(facet);
    const meets = test ? test(key) : (row) => keysOf(row).includes(key);
    return this.#narrowed(facet, key, this.rows.filter(meets));
  }

  /** `where` for each key that its rows have, in one pass: a list of the keys and their slices, largest first. */
  split(facet) {
    const { keysOf } = FACETS.get(facet);
    const rowsByKey = new Map();
    for (const row of this.rows) {
      for (const key of keysOf(row)) {
        if (!rowsByKey.has(key)) rowsByKey.set(key, []);
        rowsByKey.get(key).push(row);
      }
    }
    const parts = [...rowsByKey].map(([key, rows]) => [key, this.#narrowed(facet, key, rows)]);
    return parts.sort(([firstKey, first], [secondKey, second]) => {
      return second.size - first.size || firstKey.localeCompare(secondKey);
    });
  }

  /** Its rows in each of some periods, which have a `first` and a `last` day. */
  byPeriod(periods) {
    const rowsByDay = new Map();
    for (const row of this.rows) {
      if (!rowsByDay.has(row.day)) rowsByDay.set(row.day, []);
      rowsByDay.get(row.day).push(row);
    }
    return periods.map(({ first, last }) => {
      const days = Array.from({ length: last - first + 1 }, (_, ahead) => rowsByDay.get(first + ahead) ?? []);
      return new Slice([...this.criteria, ["from", isoDate(first)], ["to", isoDate(last)]], days.flat());
    });
  }

  /** The opinions and mentions for which a row is in it. */
  remarksOf(row) {
    return this.criteria.flatMap(([facet, key]) => FACETS.get(facet).remarksOf?.(row, key) ?? []);
  }

  /** The criterion comes last even if a filter has it already, since the last one says what is quoted. */
  #narrowed(facet, key, rows) {
    const others = this.criteria.filter((criterion) => criterion[0] !== facet || criterion[1] !== key);
    return new Slice([...others, [facet, key]], rows);
  }
}

/** The mean of the rows that have a rating; null if none has. */
function meanRating(slice) {
  const rated = slice.where("rated", "yes");
  return rated.size === 0 ? null : sum(rated.rows.map((row) => row.rating)) / rated.size;
}
