// The part of an output file that the page keeps, and how it is made readable.

/** @import {Output} from "./api-types.js" */

export const MOST_CHARACTERS = 512 * 1024;
const MOST_LINES = 10000;
/** So far back one step goes. It is less than a reply may hold, so the reply reaches the excerpt. */
export const STEP_BACK_BYTES = 128 * 1024;

const ESC = "\u001b";
const BELL = "\u0007";
/** ECMA-48's control sequences, commands such as a window's title, and short escapes. */
const ESCAPES = new RegExp(
  `${ESC}(?:\\[[0-?]*[ -/]*(?:[@-~]|$)|\\][^${BELL}${ESC}\n]*${BELL}?|[ -/]*[0-~]|$)`,
  "g",
);
const UNSEEN = /[^\P{Cc}\t\n]|\p{Bidi_Control}/gu;
const CONTROL_PICTURES = 0x2400;

/**
 * What a terminal would leave of a line: its last draft, less what was rubbed out.
 * @param {string} line
 */
function lastDraft(line) {
  const draft = line.split("\r").findLast((part) => part) ?? "";
  if (!draft.includes("\b")) return draft;
  const kept = [];
  for (const character of draft) {
    if (character === "\b") kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}

/**
 * Drops colours and other escapes, keeps the last state of a progress bar, and shows the remaining
 * control characters as signs.
 * @param {string} text
 */
export function readable(text) {
  return text
    .replace(ESCAPES, "")
    .split("\n")
    .map(lastDraft)
    .join("\n")
    .replace(UNSEEN, (character) =>
      character < " " ? String.fromCharCode(CONTROL_PICTURES + character.charCodeAt(0)) : "\ufffd",
    );
}

/**
 * How many bytes of the file a character stands for. The server gives U+FFFD for a stray byte.
 * @param {string} character
 */
function bytesOfCharacter(character) {
  if (character < "\u0080" || character === "\ufffd") return 1;
  if (character < "\u0800") return 2;
  return character.length === 1 ? 3 : 4;
}

/** @param {string} text */
function bytesOf(text) {
  let bytes = 0;
  for (const character of text) bytes += bytesOfCharacter(character);
  return bytes;
}

/**
 * @param {string} text
 * @param {number} bytes
 */
function firstBytes(text, bytes) {
  let length = 0;
  let left = bytes;
  for (const character of text) {
    left -= bytesOfCharacter(character);
    if (left < 0) break;
    length += character.length;
  }
  return text.slice(0, length);
}

/**
 * @param {string} text
 * @param {number} lines
 */
function lastLines(text, lines) {
  const kept = text.slice(-MOST_CHARACTERS).split("\n").slice(-lines).join("\n");
  return kept.replace(/^\p{Cs}/u, "");
}

/** @param {string} text */
function firstLines(text) {
  const kept = text.slice(0, MOST_CHARACTERS).split("\n", MOST_LINES).join("\n");
  return kept.replace(/\p{Cs}$/u, "");
}

/** The bytes of a file from `start` to `end`, as `text`. */
export class Excerpt {
  /** @param {Output} piece */
  constructor(piece) {
    this.text = piece.text;
    this.start = piece.offset;
    this.end = piece.next;
    this.size = piece.size;
  }

  /** Whether text from the end was let go, and no more fits. */
  isFull = false;

  /** @param {Output} piece That which starts at `end` */
  append(piece) {
    this.text += piece.text;
    this.end = piece.next;
  }

  /** @param {Output} piece One that starts before `start`, and reaches it */
  prepend(piece) {
    const earlier = firstBytes(piece.text, this.start - piece.offset);
    const kept = lastLines(earlier, MOST_LINES / 2);
    this.text = kept + this.text;
    this.start = piece.offset + bytesOf(earlier.slice(0, earlier.length - kept.length));
  }

  /** @param {number} [share] Of the most lines, to leave room for more */
  keepEnd(share = 1) {
    const kept = lastLines(this.text.slice(-MOST_CHARACTERS * share), MOST_LINES * share);
    this.start += bytesOf(this.text.slice(0, this.text.length - kept.length));
    this.text = kept;
    this.isFull = false;
  }

  keepStart() {
    const kept = firstLines(this.text);
    this.isFull ||= kept.length < this.text.length;
    this.end -= bytesOf(this.text.slice(kept.length));
    this.text = kept;
  }
}
