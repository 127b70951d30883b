// The dialog that takes a position as text.
import { ask } from "./api.js";
import { $, complain } from "./dom.js";
import { game } from "./game.js";
import { hint } from "./hints.js";
import { showTable } from "./library.js";
import { variantIn } from "./menus.js";
import { input } from "./queue.js";

const [dialog, field, menu] = ["paste-dialog", "position", "paste-variant"].map($);
let reading = null;
let variantWasChosen = false;

/** It starts from the position on the table. */
export async function openPaste() {
  field.defaultValue = (await game.refresh()).text;
  $("paste-form").reset();
  menu.value = game.state.start.variant;
  variantWasChosen = false;
  reading = new AbortController();
  complain("position", "");
  dialog.showModal();
  field.setSelectionRange(0, 0);
}

async function read(request, signal) {
  try {
    const { moves, ...start } = await ask("position", request, signal);
    await game.open({ start, moves });
  } catch (error) {
    if (!signal.aborted) complain("position", error.message);
    return;
  }
  dialog.close();
  showTable();
  await hint(true);
}

$("paste-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const [request, { signal }] = [{ text: field.value, variant: menu.value, chosen: variantWasChosen }, reading];
  input(() => read(request, signal));
});
$("paste-cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || reading.abort());
$("paste-clear").addEventListener("click", () => {
  field.value = "";
  field.focus();
});

// A whole position, pasted before anything was typed, takes the place of the table's.
field.addEventListener("paste", ({ clipboardData }) => {
  if (field.value === field.defaultValue && /\S\s*\n\s*\S|^\s*\{/.test(clipboardData.getData("text"))) field.select();
});

// The menu and the variant that the text names follow each other.
field.addEventListener("input", () => (menu.value = variantIn(field.value) ?? menu.value));
menu.addEventListener("change", () => {
  variantWasChosen = true;
  if (variantIn(field.value)) field.value = field.value.replace(/\S+/, menu.value);
});
