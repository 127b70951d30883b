// Your games: a menu of the games, and one of the lines of the game on the table.
import { ask } from "./api.js";
import { $, counted, offer } from "./dom.js";
import { game } from "./game.js";
import { titleOf } from "./menus.js";
import { gameOf, keptLines, noteStanding, sharedMoves, whose } from "./storage.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const asked = new Set();

const byAge = (first, second) => first.id.localeCompare(second.id);
const progress = (line) => [whose(line), counted(line.moves.length, "move"), line.standing].filter(Boolean).join(", ");
const when = ({ played }) => (played ? CLOCK.format(played) : "");

/** A game's entry stands for the line that was last on the table. The order holds still while one steps through a menu. */
export function offerLines() {
  const { state } = game;
  const kept = keptLines();
  const current = (game.isKept && kept.find(({ id }) => id === state.id)) || state;
  const games = Map.groupBy([current, ...kept.filter(({ id }) => id !== state.id)], gameOf);
  const entries = [...games.values()].map((lines) => {
    const [latest] = lines;
    const parts = [`${titleOf(latest)} (${progress(latest)})`, lines.length > 1 && counted(lines.length, "line"), when(latest)];
    return { name: latest.id, title: parts.filter(Boolean).join(" · "), id: lines.sort(byAge)[0].id };
  });
  offer($("games"), entries.sort(byAge).reverse(), state.id);

  const lines = games.get(gameOf(state));
  const choices = lines.map((line, index) => {
    const shared = Math.max(...lines.slice(0, index).map(({ moves }) => sharedMoves(line.moves, moves)));
    return { name: line.id, title: `Line ${index + 1}${index ? `, from move ${shared + 1}` : ""} (${progress(line)}) · ${when(line)}` };
  });
  offer($("lines"), choices, state.id);
  $("lines").hidden = $("forget-line").hidden = lines.length === 1;
  $("standing").textContent = `${progress(current)} · ${when(current)}`;
}

/** Find out how the lines stand whose ends have not been on this table, such as records. */
export async function learnStandings() {
  for (const line of keptLines()) {
    const key = `${line.id} ${line.moves.length}`;
    if (line.standing || asked.has(key)) continue;
    asked.add(key);
    const view = await ask("view", { ...line.start, moves: line.moves }).catch(() => null);
    if (view) noteStanding(line, view.standing);
    if (view) dispatchEvent(new Event("storage"));
  }
}
