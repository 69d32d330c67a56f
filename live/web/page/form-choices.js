// What the site offers for the fields that are lists. A value that it does not offer is still kept.

/** @import {Choices, Template} from "./api-types.js" */
/** @import {Option} from "./form-fields.js" */

/**
 * Without `options` the value is typed.
 * @typedef {{options?: Option[], hint?: string, placeholder?: string}} Offer
 */

const USUAL_MOST_PRIORITY = 9;
const MAX_PRIORITIES_LISTED = 21;
const MAX_GROUPS_NAMED = 8;

/** The keys on which an offer depends. */
export const KEYS_BEHIND_OFFERS = ["template", "location"];

/**
 * @param {string} blank the label of no value
 * @param {string[]} names
 * @returns {Option[]}
 */
function optionsOf(blank, names) {
  return [["", blank], ...names.map((name) => /** @type {Option} */ ([name, name]))];
}

/**
 * @param {{name: string, is_default?: boolean}[]} items
 * @param {string} [name] of a default that goes before theirs
 */
function defaultLabel(items, name = items.find((item) => item.is_default)?.name) {
  return name ? `Default (${name})` : "Default";
}

/**
 * @param {Template | undefined} template
 * @returns {Offer}
 */
function priorities(template) {
  const most = template?.most_priority ?? USUAL_MOST_PRIORITY;
  const least = template?.least_priority ?? Math.min(0, most);
  const blank = `Default (${template?.default_priority ?? Math.min(Math.max(0, least), most)})`;
  if (least > most) return { placeholder: blank, hint: `${least} or more; higher goes first` };
  const hint =
    least === most ? `The template allows ${most}` : `${least} to ${most}; higher goes first`;
  if (most - least >= MAX_PRIORITIES_LISTED) return { placeholder: blank, hint };
  const numbers = Array.from({ length: most - least + 1 }, (_, index) => String(least + index));
  return { options: optionsOf(blank, numbers), hint };
}

/**
 * A job that names no location may run in any, so it is offered what they all have.
 * @param {Choices} choices
 * @param {string[]} locations those in which it may run
 * @returns {Offer}
 */
function images(choices, locations) {
  const stores = new Map(Object.entries(choices.images));
  const lists = (locations.length ? locations : [""]).map(
    (name) => stores.get(name) ?? stores.get("") ?? [],
  );
  const common = lists[0].filter((image) => lists.every((list) => list.includes(image)));
  const options = optionsOf("None", common);
  if (lists.some((list) => list.length > common.length)) {
    return { options, hint: "Choose a location to see all of its images" };
  }
  if (common.length) return { options, hint: "From the location's store" };
  // The store may lie on the nodes alone.
  if (stores.size)
    return { placeholder: "None", hint: "The store lists none, but you can name one" };
  return { options, hint: "This site has no store of images" };
}

/**
 * @param {string[]} features
 * @returns {Offer}
 */
function groups(features) {
  const more = features.length > MAX_GROUPS_NAMED ? " and others" : "";
  const names = features.slice(0, MAX_GROUPS_NAMED).join(", ");
  return names ? { hint: `The site has ${names}${more}. a&b needs both, and a|b either.` } : {};
}

/**
 * @param {string} key
 * @param {import("./form.js").Editor} editor
 * @returns {Offer}
 */
export function offerFor(key, { choices, draft: { keys: job }, surroundings }) {
  const template = choices.templates.find((each) =>
    job.template ? each.name === job.template : each.is_default,
  );
  const locations = template?.locations ?? choices.locations;
  const usual = template?.default_location;
  const location = job.location || usual;
  const namesOf = (/** @type {{name: string}[]} */ items) => items.map(({ name }) => name);
  switch (key) {
    case "template":
      return { options: optionsOf(defaultLabel(choices.templates), namesOf(choices.templates)) };
    case "queue":
      return {
        options: optionsOf(
          defaultLabel(choices.queues, template?.default_queue),
          namesOf(choices.queues).filter((name) => template?.queues?.includes(name) ?? true),
        ),
      };
    case "location":
      return { options: optionsOf(usual ? `Default (${usual})` : "Any", locations) };
    case "priority":
      return priorities(template);
    case "image":
      return images(choices, location ? [String(location)] : locations);
    case "directory":
      return { placeholder: String(surroundings.directory ?? choices.home) };
    case "features":
      return groups(choices.features);
    default:
      return {};
  }
}
