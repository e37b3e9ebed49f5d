// The small pieces that every view shares.

import { me } from "./api.js";
import { fill, h, quoted } from "./dom.js";
import { sentence } from "./format.js";

export const decisions = ["allow", "sanitize", "review", "block", "reject", "duplicate"];

export const badge = (decision) => h("span.badge", { "data-tone": decision }, decision);

export const heading = (title, subtitle, ...actions) =>
  h("header.heading", h("div", h("h1", title), subtitle && h("p.muted", subtitle)), h("div.actions", actions));

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

export const empty = (title, hint) => h("div.empty", h("strong", title), hint && h("p", hint));

export const failure = (error) => h("div.notice", { role: "alert", "data-tone": "block" }, sentence(error.message));

export const field = (label, control) => h("label.field", h("span", label), control);

export const input = (name, value, attributes) => h("input", { name, value, autocomplete: "off", spellcheck: "false", ...attributes });

export function select(name, options, value) {
  const element = h("select", { name }, options.map((option) => h("option", { value: option }, option || "any")));
  element.value = options.includes(value) ? value : options[0];
  return element;
}

/** A token that is bound to a tenant has no choice of one. */
export const tenantField = (value, placeholder) =>
  field("Tenant", input("tenant", me.tenant ?? value, { placeholder, disabled: me.tenant !== undefined }));

/** A form that hands over its fields, less the blank ones. */
export function form(submit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value.trim())));
  };
  return h("form.fields", { onsubmit }, content);
}

/** Names with their values. A pair with no value is left out. */
export const facts = (pairs) =>
  h("dl.facts", Object.entries(pairs).map(([name, value]) =>
    (value || value === 0) && h("div", h("dt", name), h("dd", typeof value === "string" ? quoted(value) : value))));

export function meter(share) {
  const bar = h("span");
  bar.style.width = `${Math.min(1, share) * 100}%`;
  return h("span.meter", { "aria-hidden": "true" }, bar);
}

const latest = new WeakMap();

/** Fills an element with what work returns, or with its error. Only the latest load of an element counts. */
export async function load(element, work) {
  latest.set(element, work);
  element.setAttribute("aria-busy", "true");
  const content = await work().catch((error) => error.name !== "AbortError" && failure(error));
  if (latest.get(element) === work) fill(element, content).removeAttribute("aria-busy");
}

/** Runs work now, and again after each pause while the tab is in sight, until the signal ends it. */
export async function poll(signal, pause, work) {
  for (let first = true; !signal.aborted; first = false) {
    if (first || !document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
