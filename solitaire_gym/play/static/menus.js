// The menus of variants, agents and kept games.
import { ask } from "./api.js";
import { $, offer } from "./dom.js";
import { keptGames } from "./storage.js";

let variants = [];
let agentWasChosen = false;

export const findVariant = (name) => variants.find((variant) => variant.name === name);

/** Fill the menus, and return what the server was started with: {opening, records}. */
export async function loadMenus(signal) {
  const menus = await ask("menus", {}, signal);
  variants = menus.variants;
  offer($("variant"), variants);
  offer($("paste-variant"), variants);
  $("agent").addEventListener("change", () => (agentWasChosen = true));
  return menus;
}

/** Offer the agents that can play a variant. The first leads, until the player picks one. */
export function offerAgents(name) {
  const { agents } = findVariant(name);
  offer($("agent"), agents, agentWasChosen ? $("agent").value : agents[0].name);
}

export function titleOf({ start }) {
  return `${findVariant(start.variant)?.title ?? start.variant} · ${start.deal ? `deal ${start.deal}` : "position"}`;
}

/** The order is that of the games' beginnings, so that it holds still while one steps through them. */
export function offerGames(current) {
  const games = [...keptGames().filter(({ id }) => id !== current.id), current];
  const choices = games.map((game) => {
    const who = game.record ? `record${game.record.agent ? ` of ${game.record.agent}` : ""}, ` : "";
    const moves = `${game.moves.length} move${game.moves.length === 1 ? "" : "s"}`;
    return { name: game.id, title: `${titleOf(game)} (${who}${moves})` };
  });
  offer($("games"), choices.sort((first, second) => second.name.localeCompare(first.name)), current.id);
}
