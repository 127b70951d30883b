// The games and settings that the browser keeps. Each game has a key of its own, so tabs cannot clash.

const GAMES = "solitaire-gym/games/";
const FIRST_RELEASE = "solitaire-gym/game/1";
const UNTOUCHED_KEPT = 10;

/** Later games have later ids. */
export const newId = () => `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 4)}`;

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
const isGame = (game) => typeof game?.start?.variant === "string" && Array.isArray(game.moves);

export const setting = (name) => read(`solitaire-gym/${name}`) !== false;
export const setSetting = (name, value) => write(`solitaire-gym/${name}`, value);

export function keptGame(id) {
  const game = read(GAMES + id);
  return isGame(game) ? game : null;
}

/** Whether there was room for it. */
export const keep = (game) => write(GAMES + game.id, { ...game, time: Date.now() });

export const drop = (id) => orElse(null, () => localStorage.removeItem(GAMES + id));

/** The latest first. */
export function keptGames() {
  const keys = orElse([], () => Object.keys(localStorage)).filter((key) => key.startsWith(GAMES));
  return keys.map(read).filter(isGame).sort((first, second) => second.time - first.time);
}

/** Drop the older ones of the deals without a move, and of the records, which are still in their files. */
export function tidy() {
  const untouched = keptGames().filter((game) => game.record || (game.start.deal && !game.moves.length));
  for (const { id } of untouched.slice(UNTOUCHED_KEPT)) drop(id);
}

/** The first release kept one game under one key. */
export function migrate() {
  const game = read(FIRST_RELEASE);
  if (isGame(game) && keep({ ...game, id: newId() })) localStorage.removeItem(FIRST_RELEASE);
}
