// One session: its events in order, beside the explanation of the chosen one.

import { get, may, sessionPath } from "./api.js";
import { fill, h, quoted } from "./dom.js";
import { entryItem } from "./entry.js";
import { explanation } from "./explanation.js";
import { count, moment } from "./format.js";
import { revealer } from "./reveal.js";
import { go, link, sessionLink } from "./route.js";
import { empty, facts, heading, load } from "./widgets.js";

const pageSize = 100;
const narrow = matchMedia("(max-width: 1050px)"); // as in timeline.css

function summary(session) {
  const { session_id: id, tenant, user_id: user } = session;
  return h("section.card.summary",
    facts({
      User: user && h("a", { href: link("audit", { user, tenant }) }, quoted(user)),
      Tenant: tenant, Profile: session.profile, Tier: session.tier, Stage: session.stage, Format: session.format,
      Started: session.started && moment(session.started), Events: session.events, Epoch: session.epoch, Risk: session.risk.toFixed(2),
      State: session.revoked && "revoked",
    }),
    h("div.constraints", h("span.muted", count(session.constraints.length, "active constraint")),
      session.constraints.map(({ text, seq, kind }) => h("a.chip", { href: sessionLink(id, tenant, seq), title: `${kind}, from event ${seq}` }, quoted(text)))));
}

function view(session, seq, signal) {
  const { session_id: id, tenant } = session;
  const list = h("ol.entries"), panel = h("aside.card.panel", { "aria-label": "Explanation" });
  const earlier = h("div.more"), later = h("div.more"), reveal = revealer(session, list, signal);
  const split = h("div.split", h("div", earlier, list, later));

  // With no room beside the list, the explanation goes under its event.
  const place = () => ((narrow.matches && list.querySelector("[aria-current]")) || split).append(panel);
  narrow.addEventListener("change", place, { signal });

  function choose(item, entry) {
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    item.setAttribute("aria-current", "true");
    place();
    history.replaceState(null, "", sessionLink(id, tenant, entry.applied && entry.seq));
    // An input that was not applied has no number to ask by, and no context either.
    load(panel, async () => explanation(entry.applied ? await get(`${sessionPath(id)}/events/${entry.seq}`, { tenant }, signal) : { ...entry, tenant }));
  }

  const items = (entries) => entries.map((entry) => {
    const item = entryItem(entry);
    item.addEventListener("focusin", () => item.hasAttribute("aria-current") || choose(item, entry));
    return item;
  });

  /** Offers the page of up to limit entries after a row, for add to put in the list. */
  function offer(slot, label, after, limit, add) {
    const fetchPage = () => load(slot, async () => {
      const page = await get(sessionPath(id), { tenant, after, limit }, signal);
      reveal.hide();
      return add(page);
    });
    return h("button", { onclick: fetchPage }, label);
  }
  const offerLater = ({ next }) => next && offer(later, "Show later events", next, pageSize, (page) => {
    list.append(...items(page.entries));
    return offerLater(page);
  });
  // A page of large messages ends early, so going back starts the list afresh and leaves no gap.
  const offerEarlier = ({ entries: [first] }) => first?.row > 1 && offer(earlier, "Show earlier events", Math.max(0, first.row - 1 - pageSize / 2), pageSize, (page) => {
    fill(list, items(page.entries));
    place();
    fill(later, offerLater(page));
    return offerEarlier(page);
  });

  fill(list, items(session.entries));
  fill(earlier, offerEarlier(session));
  fill(later, offerLater(session));
  const wanted = session.entries.findIndex((entry) => entry.applied && entry.seq === seq);
  const first = Math.max(0, wanted);
  choose(list.children[first], session.entries[first]);
  if (wanted > 0) requestAnimationFrame(() => list.children[wanted].scrollIntoView({ block: wanted > 3 ? "center" : "nearest" }));

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { j: 1, k: -1, ...(list.contains(event.target) && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
    if (!step) return;
    event.preventDefault();
    list.children[[...list.children].indexOf(list.querySelector("[aria-current]")) + step]?.focus();
  }, { signal });

  return [
    heading(quoted(id), null,
      h("a.button", { href: link("audit", { session: id, tenant }) }, "Audit rows"),
      reveal.button,
      h("button.danger", { disabled: !may("erase"), title: !may("erase") && "Needs the right erase", onclick: () => go(link("erase", { session: id, tenant })) }, "Erase…")),
    reveal.notice,
    summary(session),
    split,
  ];
}

export function timeline({ id, tenant, seq }, signal) {
  const page = h("div.stack"), wanted = Number(seq) || undefined;
  load(page, () => get(sessionPath(id), { tenant, seq: wanted, limit: pageSize }, signal).then((session) => view(session, wanted, signal), (error) => {
    if (error.code !== "unknown_session") throw error;
    return [heading(quoted(id)), h("section.card", empty("There is no such session", [
      "It may be in another tenant, or have expired or been erased. ", h("a", { href: link("audit", { session: id }) }, "Look for it in the audit trail"), ".",
    ]))];
  }));
  return page;
}
