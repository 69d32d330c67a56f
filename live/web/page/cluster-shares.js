// What each account and user is due, against what they have used.

/** @import {Share, Shares} from "./api-types.js" */
import { element, keyedList, setAttributes, setText } from "./dom.js";
import { formatCores, formatNumber, formatPercent, plural } from "./format.js";
import { cssPercent, listTable, meter, twoLineCell } from "./lists.js";
import { pagedList } from "./pager.js";
import { info } from "./session.js";

const PAGE_SIZE = 20;
const DEEPEST_INDENT = 5;

/** @param {Share} share */
function describeUsage({ usage, target }) {
  return [
    usage !== undefined && `used ${formatPercent(usage)}`,
    target !== undefined && `target ${formatPercent(target)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @param {Share} share */
function shareRow({ kind, name }) {
  const isOwn = kind === "user" && name === info.user;
  const label = element("div", { class: `share-${kind}` }, name, " ");
  label.append(element("span", { class: "hint" }, isOwn ? "you" : kind));
  const bar = meter();
  const mark = element("div", { class: "meter-mark" });
  bar.element.append(mark);
  const usage = element("div", { class: "hint" });
  const factor = element("span");
  const now = twoLineCell();
  return {
    element: element(
      "tr",
      {},
      element("th", { scope: "row" }, label),
      element("td", {}, usage, bar.element),
      element("td", {}, element("div", { class: "narrow-label" }, "Priority factor"), factor),
      now.element,
    ),
    /** @param {Share} share */
    update(share) {
      const { target, depth = 0, running = 0, waiting = 0, millicores = 0 } = share;
      label.style.paddingLeft = `${Math.min(depth, DEEPEST_INDENT)}rem`;
      bar.update(share.usage ?? 0);
      setAttributes(bar.element, {
        class: `meter${(share.usage ?? 0) > (target ?? 1) ? " warning" : ""}`,
      });
      mark.hidden = target === undefined;
      mark.style.left = cssPercent(target ?? 0);
      setText(usage, describeUsage(share));
      setText(factor, share.factor?.toFixed(2) ?? "");
      const jobs = `${formatNumber(running)} running, ${formatNumber(waiting)} waiting`;
      now.update([formatCores(millicores), jobs]);
    },
  };
}

/** @param {Shares} reply */
function describeShares({ has_fairshare, shares = [], shares_left_out, surveyed_ms }) {
  if (!surveyed_ms) return "Working out the shares…";
  return [
    has_fairshare
      ? "The bar is recent usage and the mark is the target. Usage above it lowers the priority factor."
      : "This cluster does not order its queue by fair shares.",
    shares.length === 0 && "Nobody is using it now.",
    shares_left_out && `Left out: ${plural(shares_left_out, "more share")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function sharesPanel() {
  const columns = ["Account or user", "Usage against target", "Priority factor", "Now"];
  const { table, body } = listTable("shares-table", "Shares", columns);
  const keyOf = (/** @type {Share} */ { kind, parent, name }) =>
    JSON.stringify([kind, parent, name]);
  const pages = pagedList("shares", PAGE_SIZE, keyedList(body, keyOf, shareRow));
  const note = element("p", { class: "hint" }, "Loading…");
  return {
    content: [note, table, pages.element],
    /** @param {Shares} reply */
    update(reply) {
      pages.update(reply.shares ?? []);
      table.hidden = !reply.shares?.length;
      table.classList.toggle("has-no-targets", !reply.has_fairshare);
      setText(note, describeShares(reply));
    },
  };
}
