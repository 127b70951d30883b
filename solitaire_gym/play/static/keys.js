// The keyboard. One table binds the keys and lists them. A key gets its meaning in its turn in the
// queue, so cards can be typed ahead of the question that asks for them.
import { $, element } from "./dom.js";
import { clickCursor, lift, pointAt, shiftCursor } from "./hand.js";
import { attempt } from "./moves.js";
import { question, typeKey } from "./question.js";
import { input, isIdle } from "./queue.js";
import { stopStep } from "./watch.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const REPEATING = [...Object.keys(ARROWS), "u", "r", "s", "Ctrl+z", "Ctrl+y", "Backspace"];

/** The keys that each kind of control needs for itself. The others reach the table from anywhere. */
const OWN_KEYS = {
  "dialog *, input:not([type]), #new-game select": /./,
  select: /^(Arrow.*|Enter| |Escape)$/,
  "#speed": /^Arrow/,
  "button, [type=checkbox]": /^(Enter| )$/,
};

/** `buttons` has the work of each button, by its id. */
export function listenToKeys(buttons) {
  const atCursor = (work) => (key) => {
    $("table").classList.add("by-keys");
    return work(key);
  };
  const bindings = [
    ["Arrows", Object.keys(ARROWS), "choose cards", atCursor((key) => shiftCursor(...ARROWS[key]))],
    ["0-9", [..."0123456789"], "a column", atCursor(pointAt)],
    ["W", ["w"], "the waste", atCursor(pointAt)],
    ["A", ["a"], "the foundations", atCursor(() => pointAt("f"))],
    ["Enter", ["Enter"], "click", atCursor(() => clickCursor($("autoplay").checked))],
    ["Space", [" "], "lift or drop", atCursor(() => clickCursor(false))],
    ["Esc", ["Escape"], "put back or stop", () => lift(null)],
    ["D", ["d"], "deal", () => attempt({ place: "stock", count: 1 })],
    ["U or Ctrl+Z", ["u", "Ctrl+z"], "undo", buttons.undo],
    ["R or Ctrl+Y", ["r", "Ctrl+y"], "redo", buttons.redo],
    ["H", ["h"], "hint", buttons.hint],
    ["F", ["f"], "fair hint", buttons["fair-hint"]],
    ["P", ["p"], "play or pause", buttons.watch],
    ["S", ["s"], "step", buttons.step],
    ["E", ["e"], "correct a card", buttons.correct],
    ["?", ["?"], "rules", buttons.rules],
  ];
  $("keys").replaceChildren(...bindings.map(([name, , does]) => element("span", "", element("kbd", "", name), ` ${does}`)));

  addEventListener("keydown", (event) => {
    const key = nameOf(event);
    const isOwn = Object.entries(OWN_KEYS).some(([control, keys]) => event.target.matches(control) && keys.test(key));
    let [, , , work] = bindings.find(([, keys]) => keys.includes(key)) ?? [];
    if (isOwn || event.altKey || !(work || /^([tjqkc]|Backspace)$/.test(key))) return;
    event.preventDefault();
    // A key that is held down must not pile up work that goes on after it is let go.
    if (event.repeat && !(REPEATING.includes(key) && isIdle())) return;
    if (key === "Escape") stopStep();
    if (event.target.id === "timeline" && key in ARROWS) work = Math.max(...ARROWS[key]) ? buttons.redo : buttons.undo;
    else if (/^(Arrow.*|[\dwa])$/.test(key)) $("table").focus({ preventScroll: true });
    input(async () => (question && (await typeKey(key))) || work?.(key));
  });
}

function nameOf({ key = "", ctrlKey, metaKey, shiftKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey && name === "z" ? "y" : name}` : name;
}
