// The menu of records, narrowed by file, agent, result and deal.
//
// A record is {id, agent, deal, won, played}, with its `text` unless the server holds it.
import { $, counted, offer } from "./dom.js";
import { shortNames } from "./menus.js";

export const SERVER = "--records";
const MOST_LISTED = 500;
const sources = new Map();
let current = null;

const resultOf = ({ won, played }) => (won ? "won" : played ? "not won" : "position");
const listed = () => sources.get($("by-file").value) ?? [];

/** List a file's records beside the others, in place of an earlier file of that name. */
export function addSource(name, records, isChosen = false) {
  if (records.length) sources.set(name, records);
  else sources.delete(name);
  offer($("by-file"), [...sources.keys()].map((each) => ({ name: each, title: each })), isChosen ? name : undefined);
  $("by-file").hidden = sources.size < 2;
  $("picker").hidden = !sources.size;
  if ($("by-file").value === name || !records.length) chooseSource();
}

export const chosenRecord = () => listed().find(({ id }) => id === $("records").value);

/** Show which record is on the table, or with null that none is. */
export function showChosen(record = current) {
  current = record;
  $("records").value = record?.id ?? "";
  if ($("records").selectedIndex < 0) $("records").value = "";
}

const agentNames = () => shortNames([...new Set(listed().map(({ agent }) => agent).filter(Boolean))]);

function chooseSource() {
  const agents = [...agentNames()].slice(0, MOST_LISTED).map(([name, title]) => ({ name, title }));
  offer($("by-agent"), [{ name: "", title: "Any agent" }, ...agents], "");
  $("by-result").value = $("by-deal").value = "";
  narrow();
}

function narrow() {
  const [agent, result, deal] = ["by-agent", "by-result", "by-deal"].map((id) => $(id).value);
  const fitting = [...listed().entries()].filter(
    ([, record]) =>
      (!agent || record.agent === agent) &&
      (!result || resultOf(record) === result) &&
      (record.deal ?? "").toLowerCase().includes(deal.trim().toLowerCase()),
  );
  const names = agentNames();
  const choices = fitting.slice(0, MOST_LISTED).map(([index, record]) => {
    const parts = [names.get(record.agent), record.deal && `deal ${record.deal}`, resultOf(record)];
    return { name: record.id, title: `${index + 1}. ${parts.filter(Boolean).join(", ")}` };
  });
  const title = `${fitting.length > MOST_LISTED ? `The first ${MOST_LISTED} of ` : ""}${counted(fitting.length, "game")}`;
  offer($("records"), [...choices, { name: "", title, disabled: true }]);
  showChosen();
}

$("by-file").addEventListener("change", chooseSource);
for (const name of ["by-agent", "by-result", "by-deal"]) $(name).addEventListener("input", narrow);
