// The menu of a file's records, narrowed by agent, result and deal.
import { $, offer } from "./dom.js";

const MOST_LISTED = 500;
let records = [];
let current = "";

const resultOf = ({ won, played }) => (won ? "won" : played ? "not won" : "position");

/** Each record is {agent, deal, won, played}, with its `text` unless the server holds it. */
export function listRecords(given) {
  records = given.map((record, index) => ({ ...record, index }));
  const agents = [...new Set(records.map(({ agent }) => agent).filter(Boolean))].slice(0, MOST_LISTED);
  offer($("by-agent"), [{ name: "", title: "Any agent" }, ...agents.map((name) => ({ name, title: name }))], "");
  $("by-result").value = $("by-deal").value = current = "";
  $("picker").hidden = !records.length;
  narrow();
}

export const chosenRecord = () => records[$("records").value];

/** Show which record is on the table, or with null that none is. */
export function showChosen(index = current) {
  $("records").value = current = `${index ?? ""}`;
  if ($("records").selectedIndex < 0) $("records").value = "";
}

export function narrow() {
  const [agent, result, deal] = ["by-agent", "by-result", "by-deal"].map((id) => $(id).value);
  const fitting = records.filter(
    (record) =>
      (!agent || record.agent === agent) &&
      (!result || resultOf(record) === result) &&
      (record.deal ?? "").toLowerCase().includes(deal.trim().toLowerCase()),
  );
  const choices = fitting.slice(0, MOST_LISTED).map((record) => {
    const parts = [record.agent, record.deal && `deal ${record.deal}`, resultOf(record)];
    return { name: `${record.index}`, title: `${record.index + 1}. ${parts.filter(Boolean).join(", ")}` };
  });
  const count = `${fitting.length.toLocaleString("en")} game${fitting.length === 1 ? "" : "s"}`;
  const title = fitting.length > MOST_LISTED ? `The first ${MOST_LISTED} of ${count}` : count;
  offer($("records"), [...choices, { name: "", title }]);
  $("records").lastChild.disabled = true;
  showChosen();
}
