// The game on the table. Nothing else changes it.
//
// A move or a jump counts, and is stored, at once. The view follows when the server has answered,
// so a request that is cancelled or fails loses nothing.
import { ask } from "./api.js";
import { keep, keptGame, newId, tidy } from "./storage.js";

const MOST_MOVES_DROPPED = 10;

export class Game {
  /** {id, start, moves, shown}, and for a record also {record: {agent}}. It is replaced, never changed. */
  state = null;
  view = null;
  #viewed = null;
  #stored = null;
  /** The moves that were there before this tab opened the game, or that won it. They are never dropped. */
  #settled = 0;
  isKept = true;

  /** `drawn()` is called when a new view has arrived. */
  constructor(drawn) {
    this.drawn = drawn;
  }

  get isDrawn() {
    return this.state !== null && this.#viewed === this.state;
  }

  /** The game up to the position on the table, as the server takes it. */
  request({ start, moves, shown } = this.state) {
    return { ...start, moves: moves.slice(0, shown) };
  }

  /** Put another game on the table, if the server accepts it. The last one stays stored. */
  async open({ id = newId(), start, moves, shown = 0, record }, signal) {
    const state = { id, start, moves, shown, record };
    const view = await ask("view", this.request(state), signal);
    this.#stored = moves;
    this.#settled = moves.length;
    this.#set(state);
    tidy();
    this.#show(view);
  }

  /** Make a move that the server has offered. Leaving a record, or a line worth keeping, starts a copy. */
  play(move) {
    const { id, start, moves, shown, record } = this.state;
    if (moves[shown] === move) return this.go(shown + 1);
    const branches = record || shown < this.#settled || moves.length - shown > MOST_MOVES_DROPPED;
    if (branches) this.#settled = 0;
    this.#set({ id: branches ? newId() : id, start, moves: [...moves.slice(0, shown), move], shown: shown + 1 });
  }

  go(count) {
    const shown = Math.max(0, Math.min(count, this.state.moves.length));
    if (shown !== this.state.shown) this.#set({ ...this.state, shown });
  }

  /** Bring the view up to date. */
  async refresh(signal) {
    if (this.state && !this.isDrawn) this.#show(await ask("view", this.request(), signal));
  }

  #set(state) {
    // If another tab has played on in the same game, each goes its own way.
    const theirs = keptGame(state.id)?.moves;
    this.state = theirs && `${theirs}` !== `${this.#stored}` ? { ...state, id: newId() } : state;
    this.isKept = keep(this.state);
    if (this.isKept) this.#stored = state.moves;
    const address = `?variant=${state.start.variant}&game=${this.state.id}`;
    if (location.search !== address) history.replaceState(null, "", address);
  }

  #show(view) {
    if (view.won) this.#settled = this.state.moves.length;
    this.view = view;
    this.#viewed = this.state;
    this.drawn();
  }
}
