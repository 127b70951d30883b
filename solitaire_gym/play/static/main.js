// Wires the controls to the game.
import { ask } from "./api.js";
import { $, element } from "./dom.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { findVariant, loadMenus, offerAgents } from "./menus.js";
import { download, readRecords } from "./records.js";
import { cardsAt, drawTable, mark } from "./table.js";

const PAUSES = [1500, 800, 400, 200, 100, 40, 0];
const FINISH_PAUSE = 45;
const GIVING_UP = { repeats: "has no new move left", step_limit: "reached its step limit" };

const table = $("table");
const game = new Game();
/** Moves waiting to be shown, an agent's or Auto complete's: {steps, end, pause}. */
let script = null;
let running = false;
let timer = null;
let records = [];
let queue = Promise.resolve();

const say = (text) => ($("message").textContent = text);

/** Changes to the game run one after another, and their errors become messages. */
function change(work) {
  queue = queue.then(work).then(draw, (error) => {
    stop();
    say(error.message);
  });
  return queue;
}

/** A change that the player makes takes the game back from any agent. */
function byPlayer(work) {
  return change(async () => {
    stop();
    script = null;
    say("");
    await work();
  });
}

const hand = new Hand(table, {
  say,
  play(move) {
    const chosenIn = game.view;
    byPlayer(async () => {
      // The second click of a double click was aimed at a table that has since changed.
      if (game.view !== chosenIn && move !== "deal") return;
      await game.play(move);
      finishIfSure();
    });
  },
  get view() {
    return game.view;
  },
  get autoplay() {
    return $("autoplay").checked;
  },
});

function finishIfSure() {
  if (!$("auto-complete").checked || !game.view.finish.length) return;
  script = { steps: game.view.finish.map((move) => ({ move })), pause: FINISH_PAUSE };
  run();
}

function draw() {
  const { view, start, shown, moves } = game;
  if (!view) return;
  drawTable(table, view);
  hand.reset();
  offerAgents(start.variant);
  $("title").textContent = `${findVariant(start.variant).title} · ${start.deal ? `deal ${start.deal}` : "position"}`;
  $("score").textContent = view.score;
  $("count").textContent = shown;
  Object.assign($("timeline"), { max: moves.length, value: shown });
  $("undo").disabled = shown === 0;
  $("redo").disabled = shown === moves.length;
  $("ending").hidden = !view.won && !view.stuck;
  $("ending").textContent = view.won ? `Won in ${shown} moves!` : "Stuck: no move can help.";
  for (const id of ["hint", "fair-hint", "watch", "step"]) $(id).disabled = view.won || view.stuck;
  drawPolicy(script?.steps[0]);
}

function drawPolicy(step) {
  $("policy").hidden = !step?.odds;
  if (!step?.odds) return;
  $("value").textContent = step.value.toFixed(2);
  const rows = step.odds.map(([move, chance]) => {
    const meter = Object.assign(element("meter", ""), { value: chance });
    return element("li", "", element("span", "", move), meter, element("span", "", `${Math.round(100 * chance)}%`));
  });
  $("odds").replaceChildren(...rows);
}

/** Ask a slow question without holding up the game. Null if the game has moved on meanwhile. */
async function askSlowly(name, extra) {
  await queue;
  const askedIn = game.view;
  say("Thinking…");
  try {
    const answer = await ask(name, { ...game.request(), ...extra });
    if (game.view !== askedIn) return null;
    say("");
    return answer;
  } catch (error) {
    say(error.message);
    return null;
  }
}

async function showHint(fair) {
  const answer = await askSlowly("hint", { fair });
  if (!answer) return;
  const { text, source, target, count } = answer.move;
  const ends = text === "deal" ? [["stock", 1]] : [[source, count], [target, 1]];
  mark(table, "hinted", ends.flatMap(([place, cards]) => cardsAt(table, place, cards)));
  say(`Hint: ${text} (${answer.reason})`);
}

async function handOver() {
  script ??= await askSlowly("agent", { agent: $("agent").value });
  return script !== null;
}

async function advance() {
  if (!script) return;
  const step = script.steps.shift();
  if (step) await game.play(step.move);
  if (script?.steps.length) return;
  if (script?.end in GIVING_UP) say(`The agent ${GIVING_UP[script.end]}.`);
  script = null;
  stop();
}

function run() {
  running = true;
  $("watch").textContent = "Pause";
  clearTimeout(timer);
  timer = setTimeout(async () => {
    await change(advance);
    if (running) run();
  }, script?.pause ?? PAUSES[$("speed").value]);
}

function stop() {
  running = false;
  $("watch").textContent = "Play";
  clearTimeout(timer);
}

async function begin(name, request) {
  const { moves, ...start } = await ask(name, request);
  await game.set(start, moves, 0);
  $("variant").value = start.variant;
  history.replaceState(null, "", `?variant=${start.variant}`);
}

const newGame = () => begin("deal", { variant: $("variant").value, kind: $("kind").value, number: $("number").value });

async function openRecord() {
  await begin("open", { text: records[$("records").selectedIndex].text });
  say(`${game.moves.length} moves. Step through them with Redo or the slider.`);
}

const CLICKS = {
  undo: () => byPlayer(() => game.show(game.shown - 1)),
  redo: () => byPlayer(() => game.show(game.shown + 1)),
  hint: () => showHint(false),
  "fair-hint": () => showHint(true),
  async watch() {
    if (running) stop();
    else if (await handOver()) run();
  },
  async step() {
    stop();
    if (await handOver()) change(advance);
  },
  open: () => $("file").click(),
  save: () =>
    change(async () => {
      const name = `${game.start.variant}-${game.start.deal ?? "position"}.jsonl`.replace(":", "-");
      download(name, (await ask("save", game.request())).text);
    }),
};
for (const [id, action] of Object.entries(CLICKS)) $(id).addEventListener("click", action);

$("new-game").addEventListener("submit", (event) => {
  event.preventDefault();
  byPlayer(newGame).then(() => table.focus());
});
$("kind").addEventListener("change", () => ($("number").hidden = $("kind").value !== "numbered"));
$("agent").addEventListener("change", () => byPlayer(() => {}));
$("timeline").addEventListener("input", ({ target: { valueAsNumber } }) => byPlayer(() => game.show(valueAsNumber)));
$("records").addEventListener("change", () => byPlayer(openRecord));
$("file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (!file) return;
  byPlayer(async () => {
    records = await readRecords(file);
    $("records").replaceChildren();
    for (const { label } of records) $("records").add(new Option(label));
    $("records").hidden = false;
    await openRecord();
  });
});

for (const id of ["autoplay", "auto-complete"]) {
  const key = `solitaire-gym/${id}`;
  $(id).checked = localStorage.getItem(key) !== "false";
  $(id).addEventListener("change", () => localStorage.setItem(key, $(id).checked));
}
$("auto-complete").addEventListener("change", () => byPlayer(finishIfSure));

const SHORTCUTS = { u: "undo", r: "redo", h: "hint", f: "fair-hint", p: "watch", s: "step" };
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, #number")) return;
  const key = event.key.toLowerCase();
  if (key === "d") hand.deal();
  else if (Object.hasOwn(SHORTCUTS, key)) $(SHORTCUTS[key]).click();
});
addEventListener("resize", draw);

change(async () => {
  await loadMenus();
  const saved = Game.saved();
  const wanted = new URLSearchParams(location.search).get("variant") ?? saved?.start?.variant;
  if (findVariant(wanted)) $("variant").value = wanted;
  if (saved?.start?.variant === $("variant").value) {
    await game.set(saved.start, saved.moves, saved.shown).catch(newGame);
  } else {
    await newGame();
  }
  table.focus();
});
