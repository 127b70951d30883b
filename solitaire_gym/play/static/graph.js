// Draws the graph of the chance of winning, and the list of its largest falls.
import { $, element, percent } from "./dom.js";

let fallsDrawn = "";

/** `choose(fall)` is called when a fall is clicked. */
export function drawGraph(chances, shown, choose) {
  const { values, moves, falls, error } = chances;
  const across = (index) => index / Math.max(moves.length, 1);
  const at = (index, chance) => `${across(index)} ${1 - chance}`;
  // A move slopes to the chance before its cards are seen. What they then do is a step in another colour.
  const outline = (step) => values.map(({ chance, blind }, index) => `${at(index, blind ?? chance)} ${step} ${at(index, chance)}`).join(" L ");
  const luck = values.map(({ chance, blind }, index) => (blind === null ? "" : `M ${at(index, blind)} V ${1 - chance}`));
  $("curve").setAttribute("d", values.length ? `M ${outline("M")}` : "");
  $("area").setAttribute("d", values.length ? `M 0 1 L ${outline("L")} V 1 Z` : "");
  $("luck").setAttribute("d", luck.join(" ").trim());
  $("now").setAttribute("d", `M ${across(shown)} 0 V 1`);
  const figure = shown < values.length ? percent(values[shown].chance) : error ? "not known" : "…";
  $("chance").textContent = `Planner's fair chance of winning: ${figure}`;

  // Drawing the buttons anew would take the keyboard's focus from them.
  if (fallsDrawn === (fallsDrawn = JSON.stringify([falls, moves.length]))) return;
  const heading = ({ index, from, to }) => `Move ${index + 1}: ${percent(from)} to ${percent(to)}`;
  function button(fall, className, ...children) {
    const made = element("button", `${className} ${fall.cause ?? ""}`, ...children);
    made.addEventListener("click", (event) => {
      event.stopPropagation();
      choose(fall);
    });
    return made;
  }
  const dots = falls.map((fall) => {
    const dot = Object.assign(button(fall, "dot"), { title: `${heading(fall)}. ${opinionOf(fall)}`, tabIndex: -1 });
    Object.assign(dot.style, { left: `${100 * across(fall.index)}%`, top: `${100 * (1 - fall.from)}%` });
    return dot;
  });
  $("dots").replaceChildren(...dots);
  $("falls").replaceChildren(
    ...falls.map((fall) => element("li", "", button(fall, "", element("b", "", heading(fall)), opinionOf(fall)))),
  );
  $("worst").hidden = !falls.length;
}

export const opinionOf = ({ words }) => words ?? "Asking the planner…";

/** How far along the game a click on the graph is, from 0 to 1. */
export function shareAt({ clientX }) {
  const box = $("graph").getBoundingClientRect();
  return (clientX - box.left) / box.width;
}
