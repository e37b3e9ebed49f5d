// Why an event got its decision, and what the model saw.

import { fill, h, languageOf, quoted } from "./dom.js";
import { speaker } from "./entry.js";
import { count, number, sentence, unescaped, words } from "./format.js";
import { link } from "./route.js";
import { badge, facts, meter } from "./widgets.js";

function finding({ kind, type, rule, meaning, score, path, start, end, shadow, cue, became, match }) {
  return h("li.finding", { "data-tone": kind },
    h("header", h("code.key", rule), shadow && h("span.badge", { "data-tone": "duplicate", title: "Recorded, and not acted on" }, "shadow"),
      h("span.score", meter(score), score.toFixed(2))),
    h("p", sentence(meaning)),
    facts({
      Type: !became?.includes(type) && type,
      Became: became === "" ? "deleted" : became,
      "Context word": cue,
      "Span as sent": end > start && `${path} ${start}–${end}`,
      Matched: match,
    }));
}

const origins = { instructions: "the profile's instructions", note: "Weir's note on earlier turns", recall: "recalled by Weir", stub: "written by Weir", shortened: "shortened" };

const turn = ({ seq, role, origin, text, calls, tokens }) =>
  h("li.turn", { "data-origin": origin },
    h("header", h("strong", words(role)), h("span.muted", [seq && `#${seq}`, origins[origin]].filter(Boolean).join(", ")),
      calls && h("code", quoted(calls.join(", "))), h("span.muted.end", count(tokens, "token"))),
    h("div.text", { dir: "auto", lang: languageOf(text) }, calls || role === "tool" ? unescaped(text) : text));

const relations = {
  published: () => "The context in this event's record",
  answered: (seq) => `The context that it answered, from event ${seq}`,
  next: (seq) => `The first context after it, from event ${seq}`,
};

function modelSaw(entry) {
  const context = entry.model_saw, title = h("h3", "What the model saw");
  if (!context) return [title, h("p.absent", entry.kept || !entry.role ? "No context belongs to this event." : "Nothing: this message never reached the model.")];
  const body = h("div.context");
  const forms = { Messages: () => h("ol", context.turns.map(turn)), JSON: () => h("pre", context.json) };
  const buttons = Object.keys(forms).map((name) => h("button", { onclick: () => show(name) }, name));
  function show(name) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === name);
    fill(body, forms[name]());
  }
  show("Messages");
  return [
    h("header", title, h("div.segmented", buttons)),
    h("p.muted", `${relations[context.relation](context.seq)}: ${number(context.tokens)} of ${number(context.budget)} tokens, epoch ${context.epoch}`,
      context.omitted > 0 && `, ${count(context.omitted, "message")} left out`, "."),
    body,
  ];
}

export function explanation(entry) {
  const { findings, input_hash: hash, tenant } = entry;
  return h("div.explanation", { "data-row": entry.row },
    h("header", h("h2", entry.sent ? "Decision" : `${speaker(entry)}${entry.applied ? ` #${entry.seq}` : ""}`), badge(entry.decision)),
    h("p.why", quoted(entry.why)),
    facts({
      ...Object.fromEntries(Object.entries(entry.scores).map(([name, score]) => [`${words(name)} score`, score.toFixed(2)])),
      "Session risk": entry.risk.toFixed(2),
      Policy: h("code", entry.policy_version),
      "Event ID": entry.event_id,
    }),
    hash && h("p", h("a", { href: link("audit", { q: "hash", hash, tenant }) }, "Who else sent this text?")),
    findings.length > 0 && [h("h3", count(findings.length, "finding")), h("ul.findings", findings.map(finding))],
    entry.findings_omitted && h("p.muted", `${number(entry.findings_omitted)} more were found than a record can list.`),
    modelSaw(entry));
}
