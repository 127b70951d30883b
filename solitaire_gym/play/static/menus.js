// The menus of variants and agents.
import { insist } from "./api.js";
import { $, offer } from "./dom.js";

const LONGEST_NAME = 32;
let variants = [];
let chosenAgent = null;

export const findVariant = (name) => variants.find((variant) => variant.name === name);

/** The variant that a text names in its first word. */
export const variantIn = (text) => findVariant(text.trim().split(/\s/, 1)[0].toLowerCase())?.name;

/** Fill the menus, and return what the server was started with: {opening, records}. */
export async function loadMenus() {
  const menus = await insist("menus", {});
  variants = menus.variants;
  chosenAgent ||= $("agent").value; // After a restart the menu stays on its agent, wherever that now stands.
  offer($("variant"), variants);
  offer($("paste-variant"), variants);
  return menus;
}

/** Offer a variant's agents. The first that can play it leads, until the player picks one. */
export function offerAgents(variant) {
  const { agents } = findVariant(variant);
  const short = shortNames(agents.map(({ title }) => title));
  const choices = agents.map(({ name, title, note, plays }) => ({ name, title: short.get(title) + note, disabled: !plays }));
  const able = agents.filter(({ plays }) => plays);
  const { name, title } = able.find((agent) => agent.name === chosenAgent) ?? able[0];
  offer($("agent"), choices, name);
  $("agent").title = title;
}

/** Long names lose their middles, but never so that two look alike. */
export function shortNames(names) {
  const cut = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, 8)}…${name.slice(9 - LONGEST_NAME)}` : name);
  const alike = Map.groupBy(new Set(names), cut);
  return new Map(names.map((name) => [name, alike.get(cut(name)).length > 1 ? name : cut(name)]));
}

export function titleOf({ start }) {
  return `${findVariant(start.variant)?.title ?? start.variant} · ${start.deal ? `deal ${start.deal}` : "position"}`;
}

$("agent").addEventListener("change", ({ target }) => (chosenAgent = target.value));
