// Why one text got its label: its opinions, then each word's effect, and a tree for the sentence that is asked for.

// In thousandths. A text whose strongest word is fainter than this is not shaded as though that word were strong.
const FAINTEST_FULL_EFFECT = 100;
// A word's effect is written out if it reaches this share of the full shade.
const WRITTEN_SHARE = 0.25;

function opinionItem(row, opinion) {
  const target = row.text.slice(opinion.targetStart, opinion.targetEnd);
  const expression = row.text.slice(opinion.start, opinion.end);
  const tag = element("span", { class: `tag ${opinion.side}` }, opinion.side);
  const words = target ? `${target}: ${expression}` : expression;
  const theme = element("b", { dir: "auto" }, capitalised(opinion.name));
  return element("li", {}, tag, " ", theme, " ", element("q", { dir: "auto" }, words));
}

/** The style of something shaded by a value from -1 to 1. */
function shade(value) {
  return `background: color-mix(in srgb, var(--${sideOf(value)}) ${Math.round(50 * Math.abs(value))}%, transparent)`;
}

function shadedWords(row, words, fullEffect) {
  return words.map(([start, end, effect], index) => {
    const gap = index > 0 && start > words[index - 1][1] ? " " : "";
    const text = row.text.slice(start, end);
    if (effect === null) return gap + text;
    const value = signed(effect / 1000);
    const written = Math.abs(effect) >= WRITTEN_SHARE * fullEffect && element("small", { dir: "ltr" }, value);
    return [gap, element("span", { class: "word", style: shade(effect / fullEffect), title: value }, text, written)];
  });
}

/** Each node's height above the words. A node comes before those within it, so the list is read backwards. */
function nodeHeights(tree, wordCount) {
  const skyline = new Array(wordCount).fill(0);
  const heights = tree.toReversed().map(([first, end]) => {
    const height = Math.max(0, ...skyline.slice(first, end)) + 1;
    skyline.fill(height, first, end);
    return height;
  });
  return heights.reverse();
}

/** A grid with the sentence's words along its top, and cells below them. */
function wordGrid(row, words, cells, label) {
  const heads = words.map(([start, end]) => element("b", { style: "grid-row: 1" }, row.text.slice(start, end)));
  const style = `grid-template-columns: repeat(${words.length}, auto)`;
  const grid = element("div", { style }, heads, cells);
  return element("figure", { class: "grid", dir: "auto", tabindex: 0, "aria-label": label }, grid);
}

function treeDrawing(row, { words, tree }) {
  const heights = nodeHeights(tree, words.length);
  const boxes = tree.map(([first, end, value], index) => {
    const isLabel = typeof value === "string";
    const place = `grid-area: ${heights[index] + 1} / ${first + 1} / auto / ${end + 1}`;
    const phrase = row.text.slice(words[first][0], words[end - 1][1]);
    const attributes = { style: isLabel ? place : `${place}; ${shade(value / 100)}`, title: phrase };
    return element("span", attributes, element("i", { dir: "ltr" }, isLabel ? value : signed(value / 100, 1)));
  });
  const meaning = about.isOrdered ? "its polarity, from −1 to +1" : "its label";
  const caption = aside(`Each box is the phrase above it, with ${meaning}. The lowest is the whole sentence.`);
  const remarks = row.warnings.filter((key) => about.remarks.includes(key)).map((key) => aside(about.warnings[key]));
  return [wordGrid(row, words, boxes, "The sentence’s tree"), caption, remarks];
}

function layersDrawing(row, { words, layers }) {
  const cells = [];
  for (const [layer, weights] of layers.entries()) {
    for (const [word, weight] of weights.entries()) {
      const style = `grid-area: ${layer + 2} / ${word + 1}; background: rgb(128 128 128 / ${0.7 * weight}%)`;
      cells.push(element("span", { style, title: `Layer ${layer + 1}` }, String(weight)));
    }
  }
  const caption = aside("Each line is a layer, from the first down: how much it dwells on each word, out of 100.");
  return [wordGrid(row, words, cells, "The sentence’s layers"), caption];
}

/** A button that shows and hides what `build` makes, and the place where that stands. */
function disclosure(label, build, attributes = {}) {
  const place = element("div", { hidden: true });
  const onclick = () => {
    if (!place.hasChildNodes()) fill(place, build());
    place.hidden = !place.hidden;
    button.setAttribute("aria-expanded", String(!place.hidden));
  };
  const closed = { type: "button", class: "quiet", "aria-expanded": "false" };
  const button = element("button", { ...closed, ...attributes, onclick }, label);
  return { button, place };
}

function sentenceItem(row, sentence, fullEffect) {
  const words = element("p", { dir: "auto" }, shadedWords(row, sentence.words, fullEffect));
  const hasTree = sentence.tree.length > 0;
  if (!hasTree && sentence.layers.length === 0) return element("li", {}, words);
  const draw = hasTree ? treeDrawing : layersDrawing;
  const { button, place } = disclosure(hasTree ? "Tree" : "Layers", () => draw(row, sentence));
  return element("li", {}, words, button, place);
}

function effectsCaption(row, hasEffects) {
  if (!hasEffects) return "The model gave no word effects.";
  if (row.polarity === null) return "Each word’s push toward the label.";
  return `How far each word pushes the text’s polarity, which runs from −1 to +1, and here is ${signed(row.polarity)}.`;
}

function wordEffects(row) {
  const sentences = detailOf(row);
  if (sentences === undefined) {
    return aside("To keep this page small, only a random sample of texts has word effects and trees. This is not one.");
  }
  const words = sentences.flatMap((sentence) => sentence.words);
  const fullEffect = words.reduce((most, [, , effect]) => Math.max(most, Math.abs(effect)), FAINTEST_FULL_EFFECT);
  const hasEffects = words.some(([, , effect]) => effect !== null);
  const items = sentences.map((sentence) => sentenceItem(row, sentence, fullEffect));
  return [aside(effectsCaption(row, hasEffects)), element("ol", { class: "sentences" }, items)];
}

function reader(row) {
  const items = row.opinions.map((opinion) => opinionItem(row, opinion));
  const opinions = items.length > 0 ? element("ul", { class: "opinions" }, items) : aside("None was found.");
  return element(
    "div",
    { class: "reader" },
    HAS_OPINIONS && [element("h4", {}, "Opinions"), opinions],
    element("h4", {}, "Word effects"),
    wordEffects(row),
  );
}
