// Turns presses of a mouse or a finger into clicks and drops.
import { $ } from "./dom.js";
import { game } from "./game.js";
import { click, drop } from "./hand.js";
import { input } from "./queue.js";

/** A press that strays no further than so many pixels, or this share of a card's width, is a click. */
const SLIP = { pixels: 14, share: 0.3 };
/** Dropped cards may also go to a place that they cover this much, compared with the best covered. */
const LEAST_COVER = 0.4;
/** Nobody can aim at a card that came up less than so many milliseconds ago. */
const DOUBLE_CLICK = 300;

const table = $("table");
const drags = new Set();
let latest = null;

/** Where a card or an outline rests, even while it glides there. */
function boxOf(made) {
  const { left, top } = table.getBoundingClientRect();
  const [x, y] = made.dataset.dropped ? made.style.translate.split(" ").map(parseFloat) : [];
  return new DOMRect(left + made.offsetLeft + (x || 0), top + made.offsetTop - table.scrollTop + (y || 0), made.offsetWidth, made.offsetHeight);
}

function aimAt({ clientX: x, clientY: y }) {
  const all = [...table.querySelectorAll(".card, .slot"), ...table.querySelectorAll("[data-dropped]")];
  const under = all.findLast((made) => {
    const { left, right, top, bottom } = boxOf(made);
    return x >= left - 2 && x <= right + 2 && y >= top && y <= bottom;
  });
  const { place, index, card, dropped } = under?.dataset ?? {};
  return under && (dropped ? { place: dropped, card } : { place, card, index: index && Number(index) });
}

/** The cards that a drag carries, if the table shows them. */
function carried({ place, index, card }) {
  const cards = [...table.querySelectorAll(`.card[data-spot="${place}"]`)].slice(index);
  return card && index !== undefined && cards[0]?.dataset.card === card ? cards : [];
}

/** Call when the table has been drawn anew, so that the cards in the hand stay there. */
export function carry() {
  for (const { aim, x, y } of drags) {
    for (const card of carried(aim)) {
      card.classList.add("dragged");
      card.style.translate = `${x}px ${y}px`;
    }
  }
}

/** The places under a card, the best covered first. A column reaches to the bottom of the table. */
function placesUnder(card) {
  const covers = [...table.querySelectorAll(".slot")].map((slot) => {
    const [{ place }, box] = [slot.dataset, boxOf(slot)];
    const across = Math.min(card.right, box.right) - Math.max(card.left, box.left);
    const down = Math.min(card.bottom, isNaN(place) ? box.bottom : Infinity) - Math.max(card.top, box.top);
    return { place, area: Math.max(across, 0) * Math.max(down, 0) };
  });
  covers.sort((first, second) => second.area - first.area);
  return covers.filter(({ area }) => area > LEAST_COVER * covers[0].area).map(({ place }) => place);
}

/** `putBack()` draws the table again, with no card out of its place. */
export function listenToPointer(putBack) {
  table.addEventListener("pointerdown", (down) => down.button === 0 && !down.target.closest("button") && press(down, putBack));
  // The second click of a double click means the same card as the first.
  table.addEventListener("mousedown", ({ detail }) => {
    const { press: second, first } = latest ?? {};
    const isDouble = detail > 1 && second?.isMouse && first?.aim?.place === second.aim?.place && second.time - first.time < DOUBLE_CLICK;
    if (isDouble) second.aim = first.aim;
  });
}

function press(down, putBack) {
  const pressed = { aim: aimAt(down), time: down.timeStamp, isMouse: down.pointerType === "mouse", x: 0, y: 0 };
  latest = { press: pressed, first: latest?.press };
  table.classList.remove("by-keys");
  const lead = pressed.aim && carried(pressed.aim)[0];
  const from = lead && boxOf(lead);
  const slip = Math.max(SLIP.pixels, SLIP.share * (from?.width ?? 0));
  const wasEmpty = !game.view;
  let strayed = 0;

  const listening = new AbortController();
  const on = (type, listener) =>
    addEventListener(type, (event) => event.pointerId === down.pointerId && listener(event), { signal: listening.signal });
  function follow({ clientX, clientY }) {
    Object.assign(pressed, { x: clientX - down.clientX, y: clientY - down.clientY });
    strayed = Math.max(strayed, Math.hypot(pressed.x, pressed.y));
    if (lead && strayed > 3) drags.add(pressed);
    carry();
  }
  function letGo() {
    listening.abort();
    return drags.delete(pressed);
  }
  on("pointermove", follow);
  on("pointercancel", () => letGo() && putBack());
  on("pointerup", (up) => {
    follow(up);
    const wasCarried = letGo();
    if (lead && strayed > slip) {
      const targets = placesUnder(new DOMRect(from.x + pressed.x, from.y + pressed.y, from.width, from.height));
      for (const card of carried(pressed.aim)) card.dataset.dropped = targets[0] ?? pressed.aim.place;
      return input(() => drop(pressed.aim, targets).finally(() => game.isDrawn && putBack()));
    }
    if (wasCarried) putBack();
    if (wasEmpty) input(() => aimAt(down) && click(aimAt(down)));
    else if (pressed.aim && (strayed <= slip || aimAt(up)?.place === pressed.aim.place)) input(() => click(pressed.aim));
  });
}
