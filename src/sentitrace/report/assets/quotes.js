// Chooses the quotation for a theme: whole sentences that the model is sure of, that the rest of their row bears out,
// and that say what the theme's other texts say.

const SHORTEST_GOOD_QUOTE = 35;
const LONGEST_GOOD_QUOTE = 120;
const LONGEST_QUOTE = 400;
// Only this many are compared for how typical they are.
const SHORTLIST = 200;

/** A rating's place from -1 to 1, among the file's; 0 for none. */
function ratingPlace(rating) {
  if (rating === null || RATINGS.length < 2) return 0;
  return (2 * (rating - RATINGS[0])) / (RATINGS.at(-1) - RATINGS[0]) - 1;
}

/**
 * How fairly a remark stands for its side. One that its own sentence, text and rating all contradict is often about
 * a rival, or about what might have been.
 */
function fairness(row, remark) {
  const direction = SIDES.indexOf(remark.side) - 1;
  const polarity = row.polarity ?? 0;
  const support = 0.4 * (remark.quotePolarity ?? polarity) + 0.3 * polarity + 0.3 * ratingPlace(row.rating);
  const isMixed = row.opinions.some((other) => {
    return other.side !== remark.side && remark.quoteStart <= other.start && other.end <= remark.quoteEnd;
  });
  return remark.strength + direction * support - (isMixed ? 0.3 : 0);
}

/** What a quotation loses for being a fragment, long, or a question. */
function awkwardness(row, remark) {
  const length = remark.quoteEnd - remark.quoteStart;
  const lacking = Math.max(0, SHORTEST_GOOD_QUOTE - length) / SHORTEST_GOOD_QUOTE;
  const excess = Math.max(0, length - LONGEST_GOOD_QUOTE) / LONGEST_GOOD_QUOTE;
  return lacking + excess + (row.text[remark.quoteEnd - 1] === "?" ? 0.3 : 0);
}

/** A stem of five letters is enough to join "connects" and "connection". Very short words say little. */
function stems(text) {
  const words = fold(text).match(/[\p{L}\p{M}]{4,}|\p{sc=Han}{2}/gu) ?? [];
  return new Set(words.map((word) => word.slice(0, 5)));
}

/** For each of some phrases, from 0 to 1, how many of the others share its commonest word. */
function typicalities(phrases) {
  const stemSets = phrases.map(stems);
  const counts = new Map();
  for (const stemSet of stemSets) {
    for (const stem of stemSet) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  // A word that only a few of many share is not typical, even if no other is commoner.
  const most = Math.max(2, phrases.length / 3, ...counts.values());
  return stemSets.map((stemSet) => {
    const commonest = Math.max(1, ...[...stemSet].map((stem) => counts.get(stem)));
    return (commonest - 1) / (most - 1);
  });
}

function quoteText({ row, remark }) {
  return row.text.slice(remark.quoteStart, remark.quoteEnd);
}

/** The best quotation for a slice's last criterion, or null. `used` holds those on the page so far, and gains it. */
function chooseQuote(slice, used) {
  const [facet, key] = slice.criteria.at(-1);
  const candidates = [];
  const seen = new Set();
  for (const row of slice.rows) {
    if (seen.has(row.original)) continue;
    seen.add(row.original);
    for (const remark of FACETS.get(facet).remarksOf(row, key)) {
      if (remark.quoteEnd - remark.quoteStart > LONGEST_QUOTE) continue;
      candidates.push({ row, remark, merit: fairness(row, remark) - awkwardness(row, remark) });
    }
  }
  const shortlist = candidates.sort((a, b) => b.merit - a.merit).slice(0, SHORTLIST);
  const things = typicalities(shortlist.map(({ row, remark }) => row.text.slice(remark.targetStart, remark.targetEnd)));
  const sayings = typicalities(shortlist.map(({ row, remark }) => row.text.slice(remark.start, remark.end)));
  for (const [index, candidate] of shortlist.entries()) {
    candidate.merit += 0.2 * things[index] + 0.3 * sayings[index] - (used.has(quoteText(candidate)) ? 1 : 0);
  }
  const [best = null] = shortlist.sort((a, b) => b.merit - a.merit);
  if (best) used.add(quoteText(best));
  return best;
}

/** A slice's quotation, with a link to its row. */
function quotation(slice, used) {
  const quote = chooseQuote(slice, used);
  if (quote === null) return null;
  const { row, remark } = quote;
  const words = markedText(row.text, remarkSpans([remark]), remark.quoteStart, remark.quoteEnd);
  const href = addressWith({ opened: [["row", String(row.number)]] });
  const source = element("a", { href, class: "source" }, `row ${row.number}`);
  return element("p", { class: "quote" }, element("q", { dir: "auto" }, words), " ", source);
}
