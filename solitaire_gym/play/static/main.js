// Wires the controls to the queue, and the game to the screen.
import { server } from "./api.js";
import { Chances } from "./chances.js";
import { $, complain } from "./dom.js";
import { game } from "./game.js";
import { drawGraph, opinionOf, shareAt } from "./graph.js";
import { markHand } from "./hand.js";
import { hint, markHint, suggest } from "./hints.js";
import { listenToKeys } from "./keys.js";
import { forget, load, newGame, openFile, openRecord, reloadMenus, resume, save, showTable } from "./library.js";
import { learnStandings, offerLines } from "./lines.js";
import { finish, redo, undo } from "./moves.js";
import { drawPanels, showRules } from "./panels.js";
import { openPaste } from "./paste.js";
import { chosenRecord, showChosen } from "./picker.js";
import { carry, listenToPointer } from "./pointer.js";
import { enqueue, input, isIdle, queue } from "./queue.js";
import { correct, enterOpening } from "./real.js";
import { dimButtons } from "./reasons.js";
import { setSetting, setting } from "./storage.js";
import { drawTable, mark } from "./table.js";
import { changeAgent, playOrPause, step, stopStep, stopWatching } from "./watch.js";

const table = $("table");
const chances = new Chances(drawChances);
/** The menu of variants follows the table, unless the player has picked one for the next game. */
let nextVariant = null;

function drawGame() {
  const isNew = game.cause === "open";
  if (isNew) $("variant").value = nextVariant ?? game.state.start.variant;
  if (isNew || !game.state.record) showChosen(null);
  drawPanels(game);
  drawCards({ animate: !isNew });
  dimButtons();
  chances.follow(game.state);
  drawChances();
}

function drawCards(options) {
  if (!game.view) return;
  drawTable(table, game.view, options);
  mark(table, "moved", game.view.last?.marks ?? []);
  markHint();
  markHand();
  carry();
}

function drawChances() {
  drawGraph(chances, game.state.shown, (fall) => input(() => study(fall)));
}

/** The menus and the slider are left alone while input waits, since the player may still be moving them. */
function drawChoices() {
  if (!game.state || !isIdle()) return;
  Object.assign($("timeline"), { max: game.state.moves.length, value: game.state.shown });
  offerLines();
  showChosen();
}

/** Go to the position before a fall, and point at the planner's move. */
async function study(fall) {
  game.go(fall.index);
  await game.refresh();
  suggest(fall.preferred ?? null, `Move ${fall.index + 1}. ${opinionOf(fall)}`);
}

function askForHint(fair) {
  stopWatching();
  return hint(fair);
}

/** The work of each button that needs nothing from the moment of its click. */
const BUTTONS = {
  undo,
  redo,
  hint: () => askForHint(false),
  "fair-hint": () => askForHint(true),
  watch: playOrPause,
  step,
  correct: () => correct(),
  rules: () => showRules(game.state.start.variant),
  again: () => newGame({ variant: game.state.start.variant, kind: $("kind").value === "winnable" ? "winnable" : "random" }),
  save,
  paste: openPaste,
  forget: () => forget(true),
  "forget-line": () => forget(false),
};
for (const [name, work] of Object.entries(BUTTONS)) $(name).addEventListener("click", () => input(work));

/** Enqueue `work` with what `read` finds at the moment of the event. */
function on(name, type, read, work) {
  $(name).addEventListener(type, (event) => {
    const found = read(event);
    input(() => work(found));
  });
}

/** Before the menus have come, it is left to be read in its turn. */
function takeVariant() {
  const chosen = $("variant").value;
  nextVariant = null;
  return () => chosen || $("variant").value;
}

function readNewGame(event) {
  event.preventDefault();
  complain("number", "");
  return { variant: takeVariant(), kind: $("kind").value, number: $("number").value };
}

function takeFile({ target }) {
  const [file] = target.files;
  target.value = "";
  return file;
}

on("new-game", "submit", readNewGame, (choice) => newGame({ ...choice, variant: choice.variant() }));
on("real", "click", takeVariant, (variant) => enterOpening(variant()).then(showTable));
on("timeline", "input", ({ target }) => target.valueAsNumber, (count) => game.go(count));
on("graph", "click", shareAt, (share) => game.go(Math.round(share * game.state.moves.length)));
for (const name of ["games", "lines"]) on(name, "change", ({ target }) => target.value, resume);
on("records", "change", chosenRecord, openRecord);
on("file", "change", takeFile, (file) => file && openFile(file));
$("agent").addEventListener("change", () => input(changeAgent));
$("auto-complete").addEventListener("change", () => input(finish));
$("variant").addEventListener("change", ({ target }) => (nextVariant = target.value));
$("open").addEventListener("click", () => $("file").click());
$("stop").addEventListener("click", stopStep);

for (const name of ["autoplay", "auto-complete"]) {
  $(name).checked = setting(name);
  $(name).addEventListener("change", () => setSetting(name, $(name).checked));
}

// A control that was worked with the pointer hands the keys back to the table.
let byPointer = false;
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (byPointer = type === "pointerdown"), true);
for (const [type, controls] of [["click", "button:not(#start), [type=checkbox]"], ["change", "#agent, #games, #lines, #records"]]) {
  const handBack = ({ target }) => byPointer && target.closest(controls) && !target.closest("dialog") && table.focus({ preventScroll: true });
  addEventListener(type, handBack, true);
}

game.addEventListener("draw", drawGame);
queue.addEventListener("idle", drawChoices);
queue.addEventListener("idle", learnStandings);
server.addEventListener("restart", () => enqueue(reloadMenus));
addEventListener("storage", drawChoices);
table.addEventListener("scroll", () => table.classList.toggle("scrolled", table.scrollTop > 0));
new ResizeObserver(() => drawCards({ animate: false })).observe(table);
listenToPointer(() => drawCards({ animate: true }));
listenToKeys(BUTTONS);

enqueue(load);
if (document.activeElement === document.body) table.focus();
dispatchEvent(new Event("listening"));
