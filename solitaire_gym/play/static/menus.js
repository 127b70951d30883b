// The menus of variants and agents, filled from the server's tables.
import { ask } from "./api.js";
import { $ } from "./dom.js";

let variants = [];

export const findVariant = (name) => variants.find((variant) => variant.name === name);

/** Show these choices in a menu. It stays on the same one if it can. */
function offer(menu, choices) {
  const chosen = menu.value;
  menu.replaceChildren(...choices.map(({ name, title }) => new Option(title, name, false, name === chosen)));
}

export async function loadMenus() {
  ({ variants } = await ask("menus", {}));
  offer($("variant"), variants);
}

/** Offer the agents that can play the variant on the table. */
export function offerAgents(name) {
  if ($("agent").dataset.variant === name) return;
  $("agent").dataset.variant = name;
  offer($("agent"), findVariant(name).agents);
}
