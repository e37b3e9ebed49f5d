// The investigation questions. All but a suspect text goes in the address, so that an answer can be linked to.

import { ask } from "./api.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { go, link } from "./route.js";
import { table } from "./table.js";
import { card, decisions, empty, field, form, heading, input, load, select, tenantField } from "./widgets.js";

const eventColumns = ["time", "tenant", "session_id", "seq", "user_id", "role", "control", "decision", "error_code", "rule_hits", "tool_names", "input_hash"];

// Every question also takes a tenant and a range of time.
const questions = [
  { name: "search", title: "Search", help: "Events that match, latest first.", takes: ["session", "user", "decision", "rule", "policy", "limit"], brief: eventColumns },
  { name: "hash", title: "Who else sent this", help: "The sessions that sent exactly this text. It is hashed with Weir's key, and not kept.", takes: ["text", "hash", "limit"] },
  { name: "risky-users", title: "Risky users", help: "The users whose sessions reached the highest risk.", takes: ["limit"] },
  { name: "risky-sessions", title: "Risky sessions", help: "The sessions that reached the highest risk.", takes: ["user", "limit"] },
  { name: "rules", title: "Noisy rules", help: "On how many events each rule acted, and fired in shadow.", takes: ["policy", "limit"] },
  { name: "refused-calls", title: "Refused calls", help: "The tool calls that were blocked, denied or held, and why.", takes: ["session", "user", "limit"] },
  { name: "restores", title: "Restores", help: "Who restored which placeholders.", takes: ["session", "user", "limit"] },
  { name: "usage", title: "Usage", help: "Tokens and cost by tenant.", takes: ["user", "limit"] },
  { name: "latency", title: "Latency", help: "Percentiles of the time in each stage, and from publish to record.", takes: ["policy"] },
];

const limits = ["100", "500", "2000"];
const fields = {
  text: () => h("label.field.wide", h("span", "Text"), h("textarea", { name: "text", rows: 3, spellcheck: "false" })),
  hash: (value) => field("Or its input hash", input("hash", value)),
  session: (value) => field("Session", input("session", value)),
  user: (value) => field("User", input("user", value)),
  decision: (value) => field("Decision", select("decision", ["", ...decisions], value)),
  rule: (value) => field("Rule", input("rule", value)),
  policy: (value) => field("Policy version", input("policy", value)),
  tenant: (value) => tenantField(value, "all"),
  since: (value) => field("Since", input("since", value, { placeholder: "24h, 7d…" })),
  until: (value) => field("Until", input("until", value, { placeholder: "now" })),
  limit: (value) => field("Rows", select("limit", limits, value)),
};

function answer(question, parameters, { columns, rows }) {
  if (!rows.length) return card(null, empty("Nothing matches", "Widen the range or drop a filter. An event takes a moment to reach the audit trail."));
  const body = h("div"), scope = { since: parameters.since, until: parameters.until, tenant: parameters.tenant };
  const show = (all) => fill(body, table(all ? columns : question.brief, rows, scope));
  show(!question.brief);
  return card(null,
    h("header",
      h("span.muted", { role: "status" }, count(rows.length, "row"), rows.length === Number(parameters.limit) && ", and there may be more"),
      question.brief && h("label.check", h("input", { type: "checkbox", onchange: (event) => show(event.target.checked) }), "All columns")),
    body);
}

export function audit(address, signal) {
  const question = questions.find(({ name }) => name === address.q) ?? questions[0];
  const names = Object.keys(fields).filter((name) => ["tenant", "since", "until", ...question.takes].includes(name));
  const given = Object.fromEntries(names.filter((name) => name !== "text" && address[name]).map((name) => [name, address[name]]));
  if (names.includes("limit") && !limits.includes(given.limit)) given.limit = limits[0];
  const results = h("div.results");
  const run = (parameters) => load(results, async () => answer(question, parameters, await ask(question.name, parameters, signal)));
  if (question.name !== "hash" || given.hash) run(given);
  else fill(results, card(null, empty("Paste a suspect text", "It must be the whole message, exactly as it was sent.")));

  const submit = ({ text, hash, ...rest }) => (text ? run({ text, ...rest }) : go(link("audit", { q: question.name, hash, ...rest })));
  return [
    heading("Audit", question.help),
    h("nav.tabs", { "aria-label": "Questions" }, questions.map(({ name, title }) => h("a", {
      href: link("audit", { q: name, tenant: given.tenant, since: given.since, until: given.until }),
      "aria-current": name === question.name && "page",
    }, title))),
    card(null, form(submit, names.map((name) => fields[name](given[name])), h("button.primary", "Ask"))),
    results,
  ];
}
