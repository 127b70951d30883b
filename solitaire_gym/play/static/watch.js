// An agent at play. The server plays the game out, and the page shows it move by move.
import { ask, pause } from "./api.js";
import { $, element, percent, say, sayLasting } from "./dom.js";
import { game } from "./game.js";
import { suggest } from "./hints.js";
import { enqueue, report } from "./queue.js";
import { need } from "./reasons.js";

const PAUSES = [1500, 800, 400, 200, 100, 40, 0];

/** What an agent will do from `state`: {agent, state, steps, ending}. */
let script = null;
let watching = null;
let stepping = null;

const hasScript = () => script?.state === game.state && script.agent === $("agent").value;

/** Make the agent's next move. Later input waits for it, so a slow agent can be stopped. */
export async function step() {
  stopWatching();
  await game.refresh();
  need("step");
  stepping = new AbortController();
  $("stop").hidden = hasScript();
  await think(stepping.signal).finally(() => ($("stop").hidden = true));
  advance();
}

export const stopStep = () => stepping?.abort();

export async function playOrPause() {
  if (watching) return stopWatching();
  await game.refresh();
  need("watch");
  watch();
}

export function changeAgent() {
  drawPolicy();
  if (!watching) return;
  stopWatching();
  watch();
}

export function stopWatching() {
  watching?.abort();
  watching = null;
  $("watch").textContent = "Play";
}

/** Thinking and pausing happen beside the queue, so the player can step in at any time. */
async function watch() {
  const { signal } = (watching = new AbortController());
  $("watch").textContent = "Pause";
  async function next() {
    if (signal.aborted || !hasScript() || !advance()) return false;
    return game.refresh();
  }
  try {
    await think(signal);
    while (await enqueue(next)) await pause(PAUSES[$("speed").value]);
  } catch (error) {
    report(error);
  }
  if (!signal.aborted) stopWatching();
}

async function think(signal) {
  if (hasScript()) return;
  const [agent, { state }] = [$("agent").value, game];
  const done = () => sayLasting("");
  suggest(null, "Thinking…");
  signal.addEventListener("abort", done);
  try {
    script = { ...(await ask("agent", { ...game.request(), agent }, signal)), agent, state };
  } finally {
    signal.removeEventListener("abort", done);
    if (!signal.aborted) done();
  }
}

/** Make the script's next move. Whether it has more. */
function advance() {
  const { steps, ending } = script;
  if (steps.length) game.play(steps.shift().move, "agent");
  script.state = game.state;
  if (steps.length) return true;
  if (ending) say(`The agent stops here: ${ending}.`);
  script = null;
  return false;
}

/** What the agent makes of the position, if it tells. */
function drawPolicy() {
  const { odds, value } = (game.isDrawn && hasScript() && script.steps[0]) || {};
  $("policy").hidden = !odds;
  if (!odds) return;
  $("value").textContent = value.toFixed(2);
  const rows = odds.map(([text, chance]) => {
    const meter = Object.assign(element("meter", ""), { value: chance });
    const { words } = game.view.moves.find((move) => move.text === text);
    return element("li", "", element("span", "", words), meter, element("span", "", percent(chance)));
  });
  $("odds").replaceChildren(...rows);
}

game.addEventListener("change", () => game.cause === "agent" || stopWatching());
game.addEventListener("draw", drawPolicy);
