// The terms that a text is known by, as neurowire/data/words/terms.py finds them.

const PIECE_SIZES = [2, 3, 4];
const PIECE = "##";

function byteCount(text) {
  return new TextEncoder().encode(text).length;
}

/** As much as fits in so many bytes, without half a letter at its end. */
function cutTo(room, text) {
  const bytes = new TextEncoder().encode(text.replace(/\0/g, " ").trim());
  return new TextDecoder().decode(bytes.slice(0, room), { stream: true }).trim();
}

/** JavaScript has no casefold. Going through capitals does the same, but for the dotless i. */
function folded(text) {
  const fold = (letter) => (letter === "ı" ? letter : letter.toLowerCase().toUpperCase().toLowerCase());
  return Array.from(text.normalize("NFKC"), fold).join("").replace(/’/g, "'");
}

function wordsIn(text) {
  const letter = "(?![\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff])[\\p{L}\\p{N}_]";
  const mark = "(?=\\p{M})[\\u0300-\\u1fff]";
  return folded(text).match(new RegExp(`(?:${letter}|${mark})+|\\S`, "gu")) || [];
}

function termsIn(text) {
  const words = wordsIn(text);
  const terms = new Set(words);
  words.slice(1).forEach((word, before) => terms.add(`${words[before]} ${word}`));
  for (const word of words.filter((one) => Array.from(one).length > 1)) {
    const edged = Array.from(`<${word}>`);
    for (const size of PIECE_SIZES) {
      for (let start = 0; start + size <= edged.length; start++) {
        terms.add(PIECE + edged.slice(start, start + size).join(""));
      }
    }
  }
  return terms;
}

/** The ids of the terms that the field knows, with the rarest first. */
function termIds(field, text) {
  if (!field.ids) field.ids = new Map(field.terms.map((term, id) => [term, id]));
  const known = Array.from(termsIn(text)).filter((term) => field.ids.has(term));
  return known.map((term) => field.ids.get(term)).sort((a, b) => a - b).slice(0, field.slots);
}
