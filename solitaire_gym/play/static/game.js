// The game on the table: where it began, its moves, and how many of them are shown.
import { ask } from "./api.js";

const STORAGE_KEY = "solitaire-gym/game/1";

export class Game {
  start = null;
  moves = [];
  shown = 0;
  view = null;

  /** The game as the server takes it. */
  request(start = this.start, moves = this.moves.slice(0, this.shown)) {
    return { ...start, moves };
  }

  /** Nothing changes unless the server accepts the moves. */
  async set(start, moves, shown) {
    this.view = await ask("view", this.request(start, moves.slice(0, shown)));
    Object.assign(this, { start, moves, shown });
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ start, moves, shown }));
    } catch {
      // Without storage the game still works; it only will not outlast a reload.
    }
  }

  play(move) {
    const follows = this.moves[this.shown] === move;
    const moves = follows ? this.moves : [...this.moves.slice(0, this.shown), move];
    return this.set(this.start, moves, this.shown + 1);
  }

  show(count) {
    return this.set(this.start, this.moves, Math.max(0, Math.min(count, this.moves.length)));
  }

  /** The game that was on the table before a reload, if any. */
  static saved() {
    try {
      return JSON.parse(localStorage.getItem(STORAGE_KEY));
    } catch {
      return null;
    }
  }
}
