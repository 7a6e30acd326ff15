// Mark a label's reasons in a text.

import { html } from "./dom.js";
import { Component } from "./vendor/preact.module.js";

// Further on, marks would cost more time than they are worth.
const MARKED_LENGTH = 30_000;
const SPACED = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]/u;
const LETTER = "[\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\d]";

const folded = (text) => text.normalize("NFKC").toLowerCase();

/** Reasons are spelled as the model read them, so each folded character keeps its place in the text. */
function foldedWithPlaces(text) {
  const found = { text: "", starts: [], ends: [] };
  for (const match of text.slice(0, MARKED_LENGTH).matchAll(/.[\p{M}\uff9e\uff9f]*/gsu)) {
    const piece = folded(match[0]);
    found.text += piece;
    found.starts.push(...Array(piece.length).fill(match.index));
    found.ends.push(...Array(piece.length).fill(match.index + match[0].length));
  }
  return found;
}

function pattern(word) {
  const spaced = SPACED.test(word.at(-1));
  const stem = spaced && word.length > 4 ? word.replace(/e?s$/, "") : word;
  const literal = stem.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/ /g, "\\s+");
  const before = SPACED.test(word[0]) ? `(?<!${LETTER})` : "";
  return new RegExp(before + literal + (spaced ? `(?:e?s?|ed|ing)(?!${LETTER})` : ""), "gu");
}

function spans(source, words) {
  const found = words.flatMap((word) => [...source.text.matchAll(pattern(folded(word)))])
    .map((match) => [source.starts[match.index], source.ends[match.index + match[0].length - 1]])
    .sort((a, b) => a[0] - b[0]);
  const merged = [];
  for (const [start, end] of found) {
    if (start <= merged.at(-1)?.[1]) merged.at(-1)[1] = Math.max(end, merged.at(-1)[1]);
    else merged.push([start, end]);
  }
  return merged;
}

function marked(text, words) {
  let done = 0;
  const pieces = spans(foldedWithPlaces(text), words).map(([start, end]) =>
    [text.slice(done, start), html("mark", {}, text.slice(start, (done = end)))]);
  return [pieces, text.slice(done)];
}

/** Marking a long text is slow, so it is done only when the text or the words change. */
class Marked extends Component {
  shouldComponentUpdate({ text, words }) {
    return text !== this.props.text || words.join("\n") !== this.props.words.join("\n");
  }

  render({ text, words }) {
    return marked(text, words);
  }
}

export const markedText = (text, words) => html(Marked, { text, words });
