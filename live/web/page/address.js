// What a screen keeps in the address, so that Back, a reload and a bookmark show the same.

/**
 * Rewrites what follows the "?" without leaving the screen. Values that are empty are left out.
 * @param {Record<string, string | number | boolean>} values
 * @param {{isStep: boolean}} options Back undoes a step.
 */
export function keepInAddress(values, { isStep }) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(values)) if (value) query.set(key, String(value));
  const address = location.hash.split("?")[0] + (query.size ? `?${query}` : "");
  if (address === location.hash) return;
  if (isStep) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}

/**
 * The address counts pages from 1, and the result from 0.
 * @param {URLSearchParams} query
 */
export function pageIn(query) {
  const text = query.get("page") ?? "";
  return /^[1-9]\d{0,6}$/.test(text) ? Number(text) - 1 : 0;
}
