// Addresses of views, as #/view?name=value. They only ever show something: no address acts.

export function link(view, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${view}${query && "?"}${query}`;
}

export const sessionLink = (id, tenant, seq) => link("sessions", { id, tenant, seq });

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** Shows an address, afresh if it is the current one. */
export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
