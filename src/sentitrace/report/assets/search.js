// Finds whole words in a text, in any case, with or without accents and hyphens, and with either kind of apostrophe.

// Hebrew's and Arabic's vowel marks are as optional as accents.
const ACCENTS = "\\u0300-\\u036f\\u05b0-\\u05bd\\u05c1\\u05c2\\u064b-\\u0655\\u0670";
const ACCENT = new RegExp(`[${ACCENTS}]`, "g");
const LETTER = "[\\p{L}\\p{N}]";
// In these scripts, no space marks where a word ends. In the last three, articles and particles are joined to it.
const UNSPACED_SCRIPTS = "Han Hiragana Katakana Thai Lao Khmer Myanmar Hangul Arabic Hebrew".split(" ");
const UNSPACED = `[${UNSPACED_SCRIPTS.map((script) => `\\p{sc=${script}}`).join("")}ーｰ]`;
const SPACED_LETTER = `(?!${UNSPACED})${LETTER}`;
// A word in an Indian script may end in a vowel sign, which is a mark.
const IS_SPACED_LETTER = new RegExp(`(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}]`, "u");
const WORD_START = `(?<!${SPACED_LETTER}\\p{M}*)`;
// "Alexa" is in "Alexa's", but "can" is not in "can't".
const WORD_END = `(?!\\p{M}|${SPACED_LETTER}|'(?!s(?!${LETTER}))${LETTER})`;
// "wifi" and "wi-fi" are one word, but "15" and "1-5" are not.
const INNER_HYPHEN = /(?<=\p{L})-(?=\p{L})/gu;
const TWO_LETTERS = /^\p{L}{2}$/u;

function foldCharacter(character) {
  if ("‘’ʼ´".includes(character)) return "'";
  const bare = character.normalize("NFD").replace(ACCENT, "");
  return bare.length === character.length ? bare : character;
}

/** Offsets in the folded text are those of the text. Greek has a second small sigma, for the end of a word. */
function fold(text) {
  return text.replace(/[^\0-\x7f]/g, foldCharacter).toLowerCase().replaceAll("ς", "σ");
}

function termPattern(term) {
  const characters = [...term.replace(INNER_HYPHEN, "")];
  const pieces = characters.map((character, index) => {
    if (character === " ") return "\\s+";
    const hyphen = TWO_LETTERS.test(characters.slice(index, index + 2).join("")) ? "-?" : "";
    return character.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&") + `[${ACCENTS}]*${hyphen}`;
  });
  const start = IS_SPACED_LETTER.test(characters[0]) ? WORD_START : "";
  const end = IS_SPACED_LETTER.test(characters.at(-1)) ? WORD_END : "";
  return new RegExp(start + pieces.join("") + end, "gu");
}

/** A pattern for each word of a query, and for each phrase in quotation marks. */
function searchPatterns(query) {
  const plain = fold(query).replace(ACCENT, "").replace(/[“”]/g, '"');
  const patterns = [];
  for (const [, phrase, word] of plain.matchAll(/"([^"]*)"|([^\s"]+)/g)) {
    const term = (phrase ?? word).trim().replace(/\s+/g, " ");
    if (term) patterns.push(termPattern(term));
  }
  return patterns;
}

/** A test of whether a row has every word of a query. */
function searchTest(query) {
  const patterns = searchPatterns(query);
  return (row) => {
    row.folded ??= fold(row.text);
    return patterns.every((pattern) => row.folded.search(pattern) !== -1);
  };
}

/** Where a query's words stand in a text. */
function searchHits(text, query) {
  const folded = fold(text);
  const hits = [];
  for (const pattern of searchPatterns(query)) {
    for (const match of folded.matchAll(pattern)) hits.push({ start: match.index, end: match.index + match[0].length });
  }
  return hits;
}
