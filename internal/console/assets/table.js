// An audit answer as a table, in which each ID leads on to the next question.

import { h, quoted } from "./dom.js";
import { milliseconds, moment, number, words } from "./format.js";
import { link, sessionLink } from "./route.js";
import { badge } from "./widgets.js";

const titles = { session_id: "Session", user_id: "User", rule_hits: "Rules", shadow_hits: "Shadow rules", input_hash: "Input", latency_us: "Latency", call_decision: "Decision" };
const title = (column) => titles[column] ?? words(column).replace(/ us$/, " (µs)").replace(/ id$/, " ID").replace(/^P999/, "P99.9");

const time = (value) => h("time", { datetime: value, title: value }, moment(value));
const user = (id, row) => h("a", { href: link("audit", { user: id, tenant: row.tenant }) }, quoted(id));
const rule = (name, _, scope) => h("a.rule", { href: link("audit", { ...scope, rule: name }) }, name);

const cells = {
  time, first: time, last: time,
  user, user_id: user,
  rule, rule_hits: rule, shadow_hits: rule,
  decision: badge, call_decision: badge, tool_decisions: badge,
  session_id: (id, row) => h("a", { href: sessionLink(id, row.tenant, row.seq) }, quoted(id)),
  input_hash: (hash, row) => h("a", { href: link("audit", { q: "hash", hash, tenant: row.tenant }), title: "Who else sent this" }, h("code", hash.slice(0, 8))),
  latency_us: (us) => milliseconds(us / 1000),
};

const plain = (value) => (typeof value === "number" ? number(value) : quoted(typeof value === "string" ? value : JSON.stringify(value)));
const values = (cell) => [cell ?? []].flat().filter((value) => value !== "");

/** Leaves out the columns that are blank throughout. scope narrows the searches that rules link to. */
export function table(columns, rows, scope = {}) {
  const filled = columns.filter((column) => rows.some((row) => values(row[column]).length));
  const tag = (name, column) => (rows.some((row) => typeof row[column] === "number") ? `${name}.number` : name);
  const tags = filled.map((column) => tag("td", column));
  return h("div.scroll", { tabindex: 0 }, h("table",
    h("thead", h("tr", filled.map((column) => h(tag("th", column), { scope: "col" }, title(column))))),
    h("tbody", rows.map((row) => h("tr", filled.map((column, i) =>
      h(tags[i], { "data-column": column }, values(row[column]).map((value) => h("div", (cells[column] ?? plain)(value, row, scope))))))))));
}
