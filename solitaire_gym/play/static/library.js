// Putting a game on the table: a deal, a kept line, a record or a file. These run in the queue.
import { ask, insist } from "./api.js";
import { $, complain, counted, say } from "./dom.js";
import { download, readRecords } from "./files.js";
import { game } from "./game.js";
import { findVariant, loadMenus, offerAgents } from "./menus.js";
import { addSource, SERVER, showChosen } from "./picker.js";
import { drop, gameOf, keptLine, keptLines, linesLike, migrate, whose } from "./storage.js";

/** Show the line that the address names, or the server's records, or the latest game of the variant. */
export async function load() {
  migrate();
  const { opening, records } = await loadMenus();
  addSource(SERVER, records);
  const address = new URLSearchParams(location.search);
  const variant = findVariant(address.get("variant"))?.name;
  const named = keptLine(address.get("game"));
  const kept = named ?? keptLines().find(({ start, record }) => !record && start.variant === (variant ?? start.variant));
  $("variant").value = variant ?? opening;
  try {
    if (records.length && !named) return await openRecord(records[0]);
    if (kept) return await game.open(kept);
  } catch (error) {
    say(`That game cannot be opened. ${error.message}`);
  }
  await deal({ variant: variant ?? opening, kind: "random" });
}

/** The server may now have other agents and records. */
export async function reloadMenus() {
  const agent = $("agent").value;
  addSource(SERVER, (await loadMenus()).records);
  offerAgents(game.state.start.variant);
  if ($("agent").value !== agent) say("The server was started again with other agents, so the menu has changed.");
}

/** `choice` is {variant, kind, number}. Today's daily deal goes on where it was left. */
export async function deal(choice) {
  const { moves, ...start } = await ask("deal", choice);
  const own = linesLike({ start }).filter(({ record }) => !record);
  const kept = choice.kind === "daily" ? own[0] : own.find((line) => !line.moves.length);
  await game.open(kept ?? { start, moves });
  if (kept?.moves.length) say("Today's deal goes on where you left it. To start over, go back to its first move.");
}

export async function newGame(choice) {
  try {
    await deal(choice);
  } catch (error) {
    if (choice.kind !== "numbered") throw error;
    complain("number", error.message);
    return $("number").select();
  }
  showTable();
}

export function showTable() {
  $("table").focus({ preventScroll: true });
  scrollTo(0, 0);
}

export async function resume(id) {
  if (!keptLine(id)) throw new Error("That game is no longer in this browser.");
  await game.open(keptLine(id));
}

/** Drop the line on the table from the browser, or all the lines of its game, and show another. */
export async function forget(wholeGame) {
  const { state } = game;
  const ids = (wholeGame ? linesLike(state) : [state]).map(({ id }) => id);
  const what = wholeGame ? `this game${ids.length > 1 ? `, with its ${ids.length} lines,` : ""}` : "this line";
  if (!confirm(`Remove ${what} from the browser?`)) return;
  ids.forEach(drop);
  const others = keptLines();
  const next = others.find((line) => gameOf(line) === gameOf(state)) ?? others[0];
  const dealAnother = () => deal({ variant: state.start.variant, kind: "random" });
  await (next ? game.open(next).catch(dealAnother) : dealAnother());
}

/** A record of the picker's. All that is shown of it comes from the server's answer, and none from its place in a list. */
export async function openRecord(listed) {
  const { id, text } = listed;
  const { moves, agent, end, ending, real, ...start } = await ask(...(text ? ["open", { text }] : ["record", { id }]));
  const record = moves.length && !real ? { agent, end, ending } : undefined;
  const same = linesLike({ start }).find((line) => whose(line) === whose({ record }) && `${line.moves}` === `${moves}`);
  await game.open({ ...same, start, moves, record, shown: real ? moves.length : 0 });
  showChosen(listed);
  const ended = ending ? ` It ends after ${counted(moves.length, "move")}: ${ending}.` : "";
  if (real) say("The game goes on where it was saved.");
  else say(record ? `Step through the record with Redo or the slider, or play on from any move.${ended}` : "A position, with no moves yet.");
}

/** A file's games join those that are listed already. One that is refused leaves the table and the list as they are. */
export async function openFile(file) {
  const { records, unreadable } = await readRecords(file);
  if (records.length > 1) addSource(file.name, records); // If the first is refused, the others can still be picked.
  await openRecord(records[0]);
  addSource(file.name, records, true);
  showChosen(records[0]);
  if (unreadable) say(`Left out ${unreadable} of the lines, which hold no saved game.`);
}

export async function save() {
  const { start, moves, record } = game.state;
  const { text } = await insist("save", { ...start, moves, agent: record?.agent ?? undefined, end: record?.end });
  download(`${start.variant}-${start.deal ?? "position"}.jsonl`.replace(":", "-"), text);
}
