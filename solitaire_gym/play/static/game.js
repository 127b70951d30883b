// The line on the table. Only work in the queue changes it.
//
// A move or a jump counts, and is stored, at once: the game then sends "change". The view follows
// when the server has answered, and the game sends "draw". So a slow or failed reply loses nothing.
import { insist } from "./api.js";
import { say } from "./dom.js";
import { drop, keep, keptLine, linesLike, newId, noteStanding, sharedMoves, tidy } from "./storage.js";

class Game extends EventTarget {
  /** A line, as storage.js describes it. It is replaced, never changed. */
  state = null;
  view = null;
  /** What made the last change: "open", "jump", "player" or "agent". */
  cause = null;
  isKept = true;
  #viewed = null;
  #stored = null;

  get isDrawn() {
    return this.state !== null && this.#viewed === this.state;
  }

  /** The game up to the position on the table, as the server takes it. */
  request({ start, moves, shown } = this.state) {
    return { ...start, moves: moves.slice(0, shown) };
  }

  /** Put another line on the table, if the server accepts it. The last one stays stored. */
  async open(line) {
    const state = { id: newId(), shown: 0, played: Date.now(), ...line };
    const view = await insist("view", this.request(state));
    this.#stored = state.moves;
    this.#set(state, "open");
    tidy();
    this.#show(view);
  }

  /** Put these in place of the line's start and moves. It is replaced only if none of its moves is lost. */
  async correct({ start, moves }) {
    const old = this.state;
    await this.open({ start, moves, shown: Math.min(old.shown, moves.length) });
    if (this.isKept && moves.length === old.moves.length && !old.record) drop(old.id);
  }

  /** Make a move that the server has offered. A line only ever grows, so leaving it starts another. */
  play(move, cause = "player") {
    const { id, start, moves, shown, record } = this.state;
    if (moves[shown] === move) return this.#set({ ...this.state, shown: shown + 1 }, cause);
    const grown = { start, moves: [...moves.slice(0, shown), move], shown: shown + 1, played: Date.now() };
    if (!record && shown === moves.length) return this.#set({ id, ...grown }, cause);
    const known = linesLike(grown).find((line) => !line.record && sharedMoves(grown.moves, line.moves) > shown);
    this.#stored = known?.moves;
    this.#set(known ? { ...known, shown: shown + 1 } : { id: newId(), ...grown }, cause);
    say(`Playing on in ${known ? "an earlier line" : "a copy"}. The other line stays whole, under Your games.`);
  }

  go(count) {
    const shown = Math.max(0, Math.min(count, this.state.moves.length));
    if (shown !== this.state.shown) this.#set({ ...this.state, shown }, "jump");
  }

  /** Bring the view up to date, and give it. */
  async refresh() {
    if (this.state && !this.isDrawn) this.#show(await insist("view", this.request()));
    return this.view;
  }

  #set(state, cause) {
    // If another tab has played on in the same line, each goes its own way.
    const theirs = keptLine(state.id);
    const isShared = !theirs || `${theirs.moves}` === `${this.#stored}`;
    const standing = isShared && state.moves.length === theirs?.moves.length ? theirs.standing : undefined;
    this.state = { ...state, id: isShared ? state.id : newId(), standing, time: Date.now() };
    this.cause = cause;
    this.isKept = keep(this.state);
    if (this.isKept) this.#stored = state.moves;
    this.dispatchEvent(new Event("change"));
    const address = `?variant=${state.start.variant}&game=${this.state.id}`;
    if (location.search !== address) history.replaceState(null, "", address);
  }

  #show(view) {
    if (this.state.shown === this.state.moves.length) noteStanding(this.state, view.standing);
    this.view = view;
    this.#viewed = this.state;
    this.dispatchEvent(new Event("draw"));
  }
}

export const game = new Game();
