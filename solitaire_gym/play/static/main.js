// Wires the controls to the actions, and the game to the screen.
import { Actions } from "./actions.js";
import { Chances } from "./chances.js";
import { $, say } from "./dom.js";
import { Game } from "./game.js";
import { drawGraph, moveAt } from "./graph.js";
import { Hand } from "./hand.js";
import { offerGames } from "./menus.js";
import { drawCursor, drawPanels, drawPolicy, showRules } from "./panels.js";
import { chosenRecord, narrow, showChosen } from "./picker.js";
import { setSetting, setting } from "./storage.js";
import { drawTable, mark } from "./table.js";

const table = $("table");
const game = new Game(drawGame);
const chances = new Chances(drawChances);
const actions = new Actions(game, { putBack, point, picked: showChosen, drawControls });
const hand = new Hand(table, game, { attempt: (move) => actions.attempt(move), putBack });
let start = null;
let id = null;
let pointedAt = [];

function drawGame() {
  const isNew = start !== game.state.start;
  if (!isNew && id !== game.state.id) say("Playing on in a copy. The other line stays whole, under Your games.");
  ({ start, id } = game.state);
  if (isNew) $("variant").value = start.variant;
  if (isNew || !game.state.record) showChosen(null);
  pointedAt = [];
  drawPanels(game);
  drawCards({ animate: !isNew });
  hand.reset();
  chances.follow(game.state);
  drawChances();
  drawControls();
}

function drawCards(options) {
  if (!game.view) return;
  drawTable(table, game.view, options);
  mark(table, "moved", game.view.last?.marks ?? []);
  mark(table, "hinted", pointedAt);
  hand.lift(hand.lifted);
}

function putBack() {
  drawCards({ animate: true });
}

function point(marks) {
  pointedAt = marks;
  mark(table, "hinted", marks)[0]?.scrollIntoView({ block: "nearest" });
}

function drawChances() {
  drawGraph(chances, game.state.shown, (fall) => actions.study(fall));
}

function drawControls() {
  $("watch").textContent = actions.flight.kind === "watch" ? "Pause" : "Play";
  if (game.state) drawCursor(game.state);
  if (game.isDrawn) drawPolicy(actions.nextStep, game.view);
  if (game.state && !actions.flight.kind) {
    // A choice in one of these menus may have been cancelled or refused.
    offerGames(game.state);
    showChosen();
  }
}

/** Listen for an event that means something only once a game is on the table. */
function on(name, type, listener) {
  $(name).addEventListener(type, (event) => game.state && listener(event));
}

const CLICKS = {
  undo: () => actions.go(game.state.shown - 1),
  redo: () => actions.go(game.state.shown + 1),
  hint: () => actions.hint(false),
  "fair-hint": () => actions.hint(true),
  watch: () => (actions.flight.kind === "watch" ? actions.stop() : actions.watch()),
  step: () => actions.step(),
  again: () => newGame($("kind").value === "winnable" ? "winnable" : "random"),
  graph: (event) => actions.go(moveAt(event, game.state.moves.length)),
  rules: () => showRules(start.variant),
  open: () => $("file").click(),
  save: () => actions.save(),
  forget: () => confirm("Remove this game from the browser?") && actions.forget(),
  paste() {
    $("paste-dialog").returnValue = "";
    $("position").defaultValue = game.view.text; // Text that the player has typed stays.
    $("paste-variant").value = start.variant;
    $("paste-error").textContent = "";
    $("paste-dialog").showModal();
    $("position").select();
  },
  "paste-cancel": () => $("paste-dialog").close(),
};
for (const [name, listener] of Object.entries(CLICKS)) on(name, "click", listener);

async function newGame(kind) {
  if (!$("variant").value) return; // The menus are still on their way.
  await actions.deal(kind);
  table.focus();
}

$("new-game").addEventListener("submit", (event) => {
  event.preventDefault();
  newGame($("kind").value);
});
$("paste-form").addEventListener("submit", (event) => {
  event.preventDefault();
  actions.paste($("position").value, $("paste-variant").value);
});
on("paste-dialog", "close", ({ target }) => !target.returnValue && actions.flight.kind === "paste" && actions.stop());
$("kind").addEventListener("change", () => ($("number").hidden = $("kind").value !== "numbered"));
on("agent", "change", () => (actions.flight.kind === "watch" ? actions.watch() : actions.stop()));
on("timeline", "input", ({ target }) => actions.go(target.valueAsNumber));
on("games", "change", ({ target }) => actions.resume(target.value));
on("records", "change", () => actions.openRecord(chosenRecord()));
for (const name of ["by-agent", "by-result", "by-deal"]) on(name, "input", narrow);
on("file", "change", ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) actions.openFile(file);
});

for (const name of ["autoplay", "auto-complete"]) {
  $(name).checked = setting(name);
  $(name).addEventListener("change", () => setSetting(name, $(name).checked));
}
on("auto-complete", "change", () => actions.finish());

const SHORTCUTS = { u: "undo", r: "redo", h: "hint", f: "fair-hint", p: "watch", s: "step", "?": "rules" };
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest?.("dialog, #new-game select, input:not([type])");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || !game.state) return;
  const key = event.key.toLowerCase();
  if (key !== "d" && !Object.hasOwn(SHORTCUTS, key)) return;
  event.preventDefault(); // Or a menu that has the focus would jump to that letter.
  if (event.repeat && !"urs".includes(key)) return;
  if (key === "d") actions.attempt({ source: "stock", count: 1 });
  else $(SHORTCUTS[key]).click();
});
addEventListener("storage", () => game.state && offerGames(game.state));
table.addEventListener("scroll", () => table.classList.toggle("scrolled", table.scrollTop > 0));
new ResizeObserver(() => drawCards({ animate: false })).observe(table);

actions.load();
table.focus();
