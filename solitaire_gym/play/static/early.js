// Runs before the page's modules have loaded, and holds back the input that comes meanwhile.
{
  const held = [];
  const listening = new AbortController();
  const WAITS = {
    click: (target) => target.closest("button"),
    keydown: (target) => !target.closest("button, input, select"),
    pointerdown: (target) => target.id === "table",
    pointerup: (target) => target.id === "table",
    change: () => true,
  };
  for (const [type, waits] of Object.entries(WAITS)) {
    function hold(event) {
      if (!waits(event.target)) return;
      if (type === "click") event.preventDefault();
      held.push(event);
    }
    addEventListener(type, hold, { capture: true, signal: listening.signal });
  }
  addEventListener("listening", () => {
    listening.abort();
    for (const event of held) event.target.dispatchEvent(new event.constructor(event.type, event));
  });
}
