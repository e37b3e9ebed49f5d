// The tool calls that wait for a person.

import { get, may, now, post } from "./api.js";
import { fill, h, languageOf, quoted } from "./dom.js";
import { count, duration, indented, moment, sentence } from "./format.js";
import { go, link, sessionLink } from "./route.js";
import { badge, card, empty, facts, form, heading, load, poll, tenantField } from "./widgets.js";

function reviewCard({ session_id, tenant, user_id, call_id, seq, name, arguments: input, reason, confidence, expires_at }) {
  const footer = h("div.actions"), problem = h("div"), left = h("time", { title: moment(expires_at) });
  const text = indented(typeof input === "string" ? input : JSON.stringify(input));
  let state = "waiting";

  function close(...outcome) {
    state = "closed";
    element.classList.add("closed");
    fill(left, "–");
    fill(footer, h("span.outcome", { role: "status" }, outcome));
  }

  const settle = (approved) => load(problem, async () => {
    state = "sending";
    for (const button of buttons) button.disabled = true;
    try {
      const record = await post("approvals", { session_id, tenant, call_id, seq, approved });
      const [call] = record.tool_calls ?? [];
      if (call) close(badge(call.decision), " ", sentence(call.reason));
      else if (record.error?.code === "unknown_review") close("No longer waiting");
      else throw new Error(`The session did not take it: ${record.error?.message ?? record.findings?.[0]?.rule ?? record.decision}`);
    } catch (error) {
      state = "waiting";
      for (const button of buttons) button.disabled = false;
      throw error;
    }
  });

  const buttons = [["button.primary", "Approve", true], ["button.danger", "Deny", false]].map(([selector, label, approved]) =>
    h(selector, { disabled: !may("review"), title: !may("review") && "Needs the right review", onclick: () => settle(approved) }, label));
  const element = h("li.card.review", { "data-call": call_id },
    h("header", h("h2", h("code", quoted(name))), fill(footer, buttons)),
    h("p.why", "Held because ", quoted(reason), "."),
    h("pre", { lang: languageOf(text) }, text),
    facts({
      Session: may("read") ? h("a", { href: sessionLink(session_id, tenant, seq) }, quoted(session_id)) : session_id,
      User: user_id, Tenant: tenant, Call: call_id, Confidence: confidence.toFixed(2), "Denied in": left,
    }),
    problem);

  return {
    element,
    update(waiting) {
      if (state !== "waiting") return;
      if (waiting) fill(left, duration(Math.max(0, Date.parse(expires_at) - now())));
      else close("No longer waiting");
    },
  };
}

export function reviews({ tenant }, signal) {
  const list = h("ol.stack"), notice = h("div"), subtitle = h("span", "Loading…");
  // Cards are only ever added at the end, so that a button never changes its meaning under the pointer.
  const cards = new Map();
  poll(signal, 2000, () => load(notice, async () => {
    const { reviews, more } = await get("reviews", { tenant }, signal);
    const waiting = new Map(reviews.map((review) => [JSON.stringify([review.tenant, review.session_id, review.seq, review.call_id]), review]));
    for (const [key, review] of waiting) {
      if (!cards.has(key)) list.append(cards.set(key, reviewCard(review)).get(key).element);
    }
    for (const [key, { update }] of cards) update(waiting.has(key) || more);
    fill(subtitle, `${more ? "More than " : ""}${count(reviews.length, "tool call")} waiting. A call that nobody settles is denied.`);
    return !cards.size && card(null, empty("Nothing is waiting", "A tool call that the policy holds for a person appears here by itself."));
  }));
  return [heading("Reviews", subtitle, form((fields) => go(link("reviews", fields)), tenantField(tenant, "all"))), list, notice];
}
