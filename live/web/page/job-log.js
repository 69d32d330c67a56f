// A box that shows one output file. It follows the end for as long as the reader stays there.

import { call } from "./api.js";
import { element } from "./dom.js";
import { Excerpt, MOST_CHARACTERS, STEP_BACK_BYTES, readable } from "./job-excerpt.js";
import { messageOfRefusal } from "./job-parts.js";

/** @typedef {{job: number, attempt: number, vnode: number, stream: string}} Source */
/** @typedef {"start" | "earlier" | "later" | "end"} Move */

const SLACK_PX = 8;

/**
 * Replaces only what differs, so that a selection in the rest lasts.
 * @param {Text} node
 * @param {string} text
 */
function edit(node, text) {
  const old = node.data;
  const most = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < most && old[head] === text[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  if (old !== text)
    node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}

export class Log {
  /** @type {Excerpt | undefined} */
  excerpt;
  path = "";
  refusal = "";
  /** Whether the attempt had finished when the file was last read. */
  isFinished = false;
  /** @type {Move | undefined} Where the next reading takes it */
  move = "end";

  #text = new Text();
  element = element(
    "pre",
    {
      class: "job-log",
      hidden: true,
      tabindex: 0,
      role: "group",
      "aria-label": "Text of the output",
    },
    this.#text,
  );

  /**
   * @param {Source} source
   * @param {AbortSignal} signal
   */
  constructor(source, signal) {
    this.source = source;
    this.signal = signal;
  }

  get isAtEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.element;
    return scrollHeight - scrollTop - clientHeight < SLACK_PX;
  }

  get #isFollowed() {
    const selection = getSelection();
    return (
      this.isAtEnd && !(selection?.type === "Range" && selection.containsNode(this.#text, true))
    );
  }

  /** Whether the file may have more that fits. */
  get wantsMore() {
    const { excerpt, isFinished } = this;
    if (this.refusal || !excerpt) return false;
    return !excerpt.isFull && (!isFinished || excerpt.end < excerpt.size);
  }

  async read() {
    const { move, excerpt } = this;
    try {
      if (move === "start" || move === "end" || !excerpt) await this.#readAnew(move === "start");
      else if (move === "earlier") await this.#readEarlier(excerpt);
      else if (move === "later") await this.#readLater(excerpt);
      else if (!excerpt.isFull) await this.#readOn(excerpt);
      else if (this.#isFollowed) await this.#readLater(excerpt);
      this.refusal = "";
    } catch (error) {
      this.refusal = messageOfRefusal(error);
    }
    if (this.move === move) this.move = undefined;
  }

  /** @param {number | undefined} offset */
  async #fetch(offset) {
    const piece = await call("output", { ...this.source, offset }, this.signal);
    this.path = piece.path;
    this.isFinished = Boolean(piece.is_finished);
    if (this.excerpt) this.excerpt.size = piece.size;
    return piece;
  }

  /** Returns the height of the text. */
  #show() {
    edit(this.#text, readable(this.excerpt?.text ?? ""));
    this.element.hidden = this.#text.length === 0;
    return this.element.scrollHeight;
  }

  /** @param {boolean} isFromStart */
  async #readAnew(isFromStart) {
    this.excerpt = new Excerpt(await this.#fetch(isFromStart ? 0 : undefined));
    if (isFromStart) this.excerpt.keepStart();
    else this.excerpt.keepEnd();
    const height = this.#show();
    this.element.scrollTop = isFromStart ? 0 : height;
  }

  /** @param {Excerpt} excerpt */
  async #readEarlier(excerpt) {
    excerpt.prepend(await this.#fetch(Math.max(excerpt.start - STEP_BACK_BYTES, 0)));
    const height = this.element.scrollHeight;
    const seam = this.#show() - height;
    excerpt.keepStart();
    this.#show();
    this.element.scrollTop = seam - this.element.clientHeight / 2;
  }

  /** @param {Excerpt} excerpt */
  async #readLater(excerpt) {
    const piece = await this.#fetch(excerpt.end);
    if (piece.offset < excerpt.end) return this.#readAnew(true);
    excerpt.keepEnd(0.5);
    const seam = this.#show();
    excerpt.append(piece);
    excerpt.keepStart();
    this.#show();
    this.element.scrollTop = seam - this.element.clientHeight / 2;
  }

  /** @param {Excerpt} excerpt */
  async #readOn(excerpt) {
    if (this.isFinished && excerpt.end >= excerpt.size) return;
    const piece = await this.#fetch(excerpt.end);
    const isFollowed = this.#isFollowed;
    const hasShrunk = piece.offset < excerpt.end;
    if (hasShrunk || (isFollowed && piece.size - piece.next > MOST_CHARACTERS))
      return this.#readAnew(false);
    if (!piece.text) return;
    excerpt.append(piece);
    if (isFollowed) excerpt.keepEnd();
    else excerpt.keepStart();
    const height = this.#show();
    if (isFollowed) this.element.scrollTop = height;
  }
}
