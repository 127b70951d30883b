// All that a player can do. Each action takes the place of the one in flight.
import { NoAnswer, ask } from "./api.js";
import { $, say } from "./dom.js";
import { download, readRecords } from "./files.js";
import { Flight, pause } from "./flight.js";
import { opinionOf } from "./graph.js";
import { findVariant, loadMenus } from "./menus.js";
import { listRecords } from "./picker.js";
import { drop, keptGame, keptGames, migrate } from "./storage.js";

const PAUSES = [1500, 800, 400, 200, 100, 40, 0];
const FINISH_PAUSE = 60;
const RETRY_PAUSE = 1500;
const GIVING_UP = { repeats: "has no new move left", step_limit: "reached its step limit" };

export class Actions {
  /** What an agent will do from `state`: {agent, state, steps, end}. */
  #script = null;

  /** `screen` offers `putBack()`, `point(marks)`, `picked(index)` and `drawControls()`. */
  constructor(game, screen) {
    Object.assign(this, { game, screen });
    this.flight = new Flight(screen.drawControls, (error) => this.#failed(error));
  }

  /** The step that the chosen agent would take next, if it has been asked. */
  get nextStep() {
    return this.#hasScript ? this.#script.steps[0] : null;
  }

  get #hasScript() {
    return this.#script?.state === this.game.state && this.#script.agent === $("agent").value;
  }

  /** Start an action. It begins with the table up to date. */
  #act(work, kind) {
    say("");
    return this.flight.start(async (signal) => {
      await this.game.refresh(signal);
      await work?.(signal);
    }, kind);
  }

  #failed(error) {
    say(error.message);
    if (!(error instanceof NoAnswer) || !this.game.state || this.game.isDrawn) return;
    this.flight.start(async (signal) => {
      await pause(RETRY_PAUSE, signal);
      await this.game.refresh(signal);
      say("");
    });
  }

  /** Show the game that the address names, or the server's records, or the latest game of the variant. */
  load() {
    return this.#act(async (signal) => {
      migrate();
      const { opening, records } = await loadMenus(signal);
      listRecords(records);
      const address = new URLSearchParams(location.search);
      const variant = findVariant(address.get("variant"))?.name;
      $("variant").value = variant ?? opening;
      const named = keptGame(address.get("game"));
      const kept = named ?? keptGames().find(({ start, record }) => !record && start.variant === (variant ?? start.variant));
      if (!kept && !records.length) return this.#deal("random", signal);
      try {
        if (records.length && !named) return await this.#openRecord({ ...records[0], index: 0 }, signal);
        await this.game.open(kept, signal);
      } catch (error) {
        if (signal.aborted || error instanceof NoAnswer) throw error;
        await this.#deal("random", signal);
        return say(`That game cannot be opened. ${error.message}`);
      }
      if (!kept.record && kept.shown > 0 && kept.shown === kept.moves.length) await this.#finish(signal);
    });
  }

  /** Make the move that the player means, or say why there is none. A click has no target. */
  attempt({ source, target, count }) {
    if (!this.game.isDrawn) {
      // It was aimed at a table that is out of date. The action in flight is about to draw the new one.
      this.screen.putBack();
      return this.flight.kind === "watch" ? this.stop() : say("The table was still changing, so that move was not made.");
    }
    const starts = (move) => `${move.source ?? "stock"}` === source && move.count === count;
    const move = this.game.view.moves.find((each) => starts(each) && (!target || `${each.target}` === target));
    if (move?.playable) {
      this.game.play(move.text);
      return this.#act((signal) => this.#finish(signal));
    }
    this.screen.putBack();
    return this.#act(async (signal) => {
      const tried = { source, target: target ?? move?.target?.toString(), count };
      const { reason } = await ask("refusal", { ...this.game.request(), ...tried }, signal);
      say(tried.target || ["stock", "f"].includes(source) ? reason : `That cannot move. ${reason}`);
    });
  }

  go(count) {
    this.game.go(count);
    return this.#act();
  }

  /** Go to the position before a fall, and point at the planner's move. */
  study(fall) {
    this.game.go(fall.index);
    return this.#act(() => {
      say(`Move ${fall.index + 1}. ${opinionOf(fall)}`);
      this.screen.point(fall.preferred?.marks ?? []);
    });
  }

  hint(fair) {
    return this.#act((signal) => this.#hint(fair, signal));
  }

  async #hint(fair, signal) {
    const { move, words } = await this.#think("hint", { fair }, signal);
    say(`Hint: ${move.words}. ${words}`);
    this.screen.point(move.marks);
  }

  async #think(name, extra, signal) {
    say("Thinking…");
    const answer = await ask(name, { ...this.game.request(), ...extra }, signal);
    say("");
    return answer;
  }

  stop() {
    return this.#act();
  }

  watch() {
    return this.#act(async (signal) => {
      while (await this.#advance(signal)) await pause(PAUSES[$("speed").value], signal);
    }, "watch");
  }

  step() {
    return this.#act((signal) => this.#advance(signal));
  }

  /** Make the agent's next move. Whether it has more. */
  async #advance(signal) {
    const agent = $("agent").value;
    if (!this.#hasScript) this.#script = { ...(await this.#think("agent", { agent }, signal)), agent };
    const { steps, end } = this.#script;
    if (steps.length) this.game.play(steps.shift().move);
    this.#script.state = this.game.state;
    await this.game.refresh(signal);
    if (steps.length) return true;
    if (end in GIVING_UP) say(`The agent ${GIVING_UP[end]}.`);
    this.#script = null;
    return false;
  }

  finish() {
    return this.#act((signal) => this.#finish(signal));
  }

  async #finish(signal) {
    if (!$("auto-complete").checked) return;
    for (const move of this.game.view.finish) {
      await pause(FINISH_PAUSE, signal);
      this.game.play(move);
      await this.game.refresh(signal);
    }
  }

  deal(kind) {
    return this.#act((signal) => this.#deal(kind, signal));
  }

  #deal(kind, signal) {
    return this.#begin("deal", { variant: $("variant").value, kind, number: $("number").value }, signal);
  }

  async #begin(name, request, signal, record) {
    const { moves, ...start } = await ask(name, request, signal);
    await this.game.open({ start, moves, record: moves.length ? record : undefined }, signal);
  }

  resume(id) {
    return this.#act((signal) => this.game.open(keptGame(id) ?? this.game.state, signal));
  }

  /** Drop the game on the table from the browser, and show the latest other one. */
  forget() {
    return this.#act(async (signal) => {
      const { id } = this.game.state;
      const next = keptGames().find((game) => game.id !== id);
      await (next ? this.game.open(next, signal) : this.#deal("random", signal));
      drop(id);
    });
  }

  openRecord(record) {
    return this.#act((signal) => this.#openRecord(record, signal));
  }

  async #openRecord({ text, index, agent }, signal) {
    await this.#begin(...(text ? ["open", { text }] : ["record", { index }]), signal, { agent: agent === "page" ? null : agent });
    this.screen.picked(index);
    const { length } = this.game.state.moves;
    say(length ? "Step through the record with Redo or the slider, or play on from any move." : "A position, with no moves yet.");
  }

  /** A file that holds no game leaves the table and the menu as they are. */
  openFile(file) {
    return this.#act(async (signal) => {
      const { records, unreadable } = await readRecords(file);
      signal.throwIfAborted();
      if (records.length === 1) await ask("open", { text: records[0].text }, signal);
      listRecords(records);
      await this.#openRecord({ ...records[0], index: 0 }, signal);
      if (unreadable) say(`Left out ${unreadable} of the lines, which hold no saved game.`);
    });
  }

  /** Put a position on the table, and give a fair hint. A mistake stays in the dialog, with its text. */
  paste(text, variant) {
    return this.#act(async (signal) => {
      try {
        await this.#begin("position", { text, variant }, signal);
      } catch (error) {
        if (!signal.aborted) $("paste-error").textContent = error.message;
        return;
      }
      $("paste-dialog").close("done");
      $("paste-form").reset();
      $("table").focus();
      await this.#hint(true, signal);
    }, "paste");
  }

  /** It changes nothing, so it neither cancels an action nor is cancelled. */
  async save() {
    const { start, moves, record } = this.game.state;
    try {
      const { text } = await ask("save", { ...start, moves, agent: record?.agent ?? undefined });
      download(`${start.variant}-${start.deal ?? "position"}.jsonl`.replace(":", "-"), text);
    } catch (error) {
      say(error.message);
    }
  }
}
