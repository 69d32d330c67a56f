// Saves a job or a task to a file on the user's own computer, and loads one. The server knows the
// formats.

/** @import {Keys} from "./form-model.js" */
import { Refusal, call } from "./api.js";
import { element } from "./dom.js";
import { complain } from "./notices.js";

const MAX_FILE_MIB = 1;
const MAX_STEM_LENGTH = 64;
const DOWNLOAD_PATIENCE_MS = 60_000;

/**
 * Returns whether it was saved.
 * @param {"job" | "task"} kind
 * @param {Keys} keys
 */
export async function saveFile(kind, keys) {
  try {
    const { text } = await call("write-file", { [kind]: keys });
    const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    const stem = String(keys.name ?? kind).slice(0, MAX_STEM_LENGTH);
    element("a", { href, download: `${stem}.yaml` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_PATIENCE_MS);
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    complain(`Could not save the ${kind}: ${error.message}`);
    return false;
  }
}

/**
 * By its byte-order mark, which is dropped.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const mark = (bytes[0] << 8) | bytes[1];
  const encoding = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" }[mark] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/**
 * @param {File} file
 * @param {"job" | "task"} kind
 */
async function read(file, kind) {
  if (file.size > MAX_FILE_MIB * 2 ** 20)
    throw new RangeError(`it is over ${MAX_FILE_MIB} MiB, the most that the form reads`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  if (text === undefined) throw new RangeError("it is not text; save it as UTF-8");
  return call("read-file", { text, kind });
}

/**
 * Lets the user choose a file, and gives its keys to `take`, which may throw a RangeError.
 * @param {"job" | "task"} kind
 * @param {AbortSignal} signal
 * @param {(keys: Keys, warnings: string[]) => unknown} take
 */
export function chooseFile(kind, signal, take) {
  const input = element("input", { type: "file", accept: ".yaml,.yml,.json,.xml" });
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    try {
      const reply = await read(file, kind);
      if (!signal.aborted) await take(reply[kind] ?? {}, reply.warnings ?? []);
    } catch (error) {
      const isExpected = [Refusal, RangeError, DOMException].some((type) => error instanceof type);
      if (!isExpected) throw error;
      complain(`Could not load ${file.name}: ${/** @type {Error} */ (error).message}`);
    }
  });
  input.click();
}
