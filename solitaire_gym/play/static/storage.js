// The lines of play and the settings that the browser keeps. Each line has a key of its own, so tabs cannot clash.
//
// A line is {id, start, moves, shown, played, time}: it was last played on at `played`, and last on
// the table at `time`. A record also has {record: {agent, end, ending}}. `standing` says how its last
// position stands, once that is known. The lines with the same `start` make up one game.

const LINES = "solitaire-gym/games/";
const FIRST_RELEASE = "solitaire-gym/game/1";
const UNTOUCHED_KEPT = 10;

/** Later lines have later ids. */
export const newId = () => `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 4)}`;

/** What the lines of one game share. */
export const gameOf = ({ start }) => JSON.stringify([start.variant, start.deal, start.position]);

/** Such as "record of ppo", or nothing for a line of the player's own. */
export const whose = ({ record }) => record && `record${record.agent ? ` of ${record.agent}` : ""}`;

/** How many moves two lines share before they part. */
export function sharedMoves(first, second) {
  const parting = first.findIndex((move, index) => move !== second[index]);
  return parting < 0 ? first.length : parting;
}

/** A browser may forbid storage. The page then works, and keeps nothing. */
function orElse(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const read = (key) => orElse(null, () => JSON.parse(localStorage.getItem(key)));
const write = (key, value) => orElse(false, () => localStorage.setItem(key, JSON.stringify(value)) ?? true);
const isLine = (line) => typeof line?.start?.variant === "string" && Array.isArray(line.moves);

export const setting = (name) => read(`solitaire-gym/${name}`) !== false;
export const setSetting = (name, value) => write(`solitaire-gym/${name}`, value);

export function keptLine(id) {
  const line = read(LINES + id);
  return isLine(line) ? line : null;
}

/** Whether there was room for it. */
export const keep = (line) => write(LINES + line.id, line);

export const drop = (id) => orElse(null, () => localStorage.removeItem(LINES + id));

/** The one that was last on the table comes first. */
export function keptLines() {
  const keys = orElse([], () => Object.keys(localStorage)).filter((key) => key.startsWith(LINES));
  return keys.map(read).filter(isLine).sort((first, second) => second.time - first.time);
}

export const linesLike = (line) => keptLines().filter((other) => gameOf(other) === gameOf(line));

/** Note how a line stands after these moves, if they are still its moves. */
export function noteStanding({ id, moves }, standing) {
  const line = keptLine(id);
  if (`${line?.moves}` === `${moves}`) keep({ ...line, standing });
}

/** Drop the older ones of the deals without a move, and of the records, which are still in their files. */
export function tidy() {
  const untouched = keptLines().filter((line) => line.record || (line.start.deal && !line.moves.length));
  for (const { id } of untouched.slice(UNTOUCHED_KEPT)) drop(id);
}

/** Earlier releases kept one game under one key, and then lines with no time of play. */
export function migrate() {
  const only = read(FIRST_RELEASE);
  if (isLine(only) && keep({ ...only, id: newId(), time: Date.now() })) localStorage.removeItem(FIRST_RELEASE);
  for (const line of keptLines()) if (!line.played) keep({ ...line, played: line.time });
}
