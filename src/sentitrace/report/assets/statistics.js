// Intervals and tests for shares of texts.

const Z_95 = 1.959964;
const FALSE_ALARM_RATE = 0.05;

/** Wilson's 95% interval, which holds up for small groups and for shares near 0 or 1. */
function wilsonInterval(count, total) {
  const square = Z_95 ** 2;
  const centre = (count + square / 2) / (total + square);
  const reach = (Z_95 * Math.sqrt((count * (total - count)) / total + square / 4)) / (total + square);
  return [Math.max(0, centre - reach), Math.min(1, centre + reach)];
}

const logFactorials = [0];

function logChoose(total, count) {
  while (logFactorials.length <= total) {
    logFactorials.push(logFactorials.at(-1) + Math.log(logFactorials.length));
  }
  return logFactorials[total] - logFactorials[count] - logFactorials[total - count];
}

/**
 * Fisher's exact test of whether a part's share differs from the rest's: twice the smaller tail.
 * Of `total` texts, `count` have some property. The part has `partTotal` texts, and `partCount` with it.
 */
function fisherTest(partCount, partTotal, count, total) {
  const fewest = Math.max(0, count - (total - partTotal));
  const most = Math.min(count, partTotal);
  const outward = partCount * total >= count * partTotal ? 1 : -1;
  let tail = 0;
  for (let drawn = partCount; fewest <= drawn && drawn <= most; drawn += outward) {
    const ways = logChoose(count, drawn) + logChoose(total - count, partTotal - drawn);
    const chance = Math.exp(ways - logChoose(total, partTotal));
    tail += chance;
    if (chance <= tail * Number.EPSILON) break;
  }
  return Math.min(1, 2 * tail);
}

/** The findings, each with a `p`, that stand after Holm's correction for how many were tested. Surest first. */
function beyondChance(findings) {
  const sorted = findings.toSorted((a, b) => a.p - b.p);
  const firstToFail = sorted.findIndex((finding, rank) => finding.p * (sorted.length - rank) > FALSE_ALARM_RATE);
  return firstToFail === -1 ? sorted : sorted.slice(0, firstToFail);
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/**
 * The period from which a share differs most surely from before, given each period's count and total.
 * Its `p` has Bonferroni's correction for having tried every period.
 */
function likeliestChange(counts, totals) {
  const count = sum(counts);
  const total = sum(totals);
  let best = { period: null, p: Infinity };
  let countBefore = 0;
  let totalBefore = 0;
  for (let period = 1; period < counts.length; period++) {
    countBefore += counts[period - 1];
    totalBefore += totals[period - 1];
    const p = fisherTest(countBefore, totalBefore, count, total);
    if (p < best.p) best = { period, p };
  }
  return { period: best.period, p: Math.min(1, best.p * (counts.length - 1)) };
}
