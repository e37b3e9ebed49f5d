// Calls to the API. The token lives in this tab's sessionStorage, and travels only in a header.

const tokenKey = "weir.token";

/** The token's name, rights and tenant, once signed in. */
export let me = null;
export const may = (right) => me.rights.includes(right);
export const savedToken = () => sessionStorage.getItem(tokenKey);

let skew = 0;
/** The server's time, since charts and deadlines must not depend on this machine's clock. */
export const now = () => Date.now() + skew;

// Keeps the spelling of a number that a double would change, such as an account number in a call's arguments.
const exactNumbers = (_, value, context) =>
  JSON.rawJSON && Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value;

async function request(path, { query, body, signal, token = savedToken() }) {
  const search = String(new URLSearchParams(Object.entries(query ?? {}).filter(([, value]) => value !== undefined)));
  let response;
  try {
    response = await fetch(`v1/${path}${search && "?"}${search}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal,
    });
  } catch (error) {
    throw signal?.aborted ? error : new Error("Weir did not answer. Check that it is running.");
  }
  const offset = Date.parse(response.headers.get("Date")) - Date.now();
  skew = Math.abs(offset) > 3000 ? offset : 0; // the header has only whole seconds
  const text = await response.text();
  signal?.throwIfAborted();
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text, exactNumbers) : null;
  if (response.ok && answer) return answer;
  if (response.status === 401 && me) signOut("The token is no longer accepted.");
  throw Object.assign(new Error(answer?.error?.message ?? `The server answered with status ${response.status}.`), {
    status: response.status,
    code: answer?.error?.code,
  });
}

export const get = (path, query, signal) => request(path, { query, signal });
export const post = (path, body, signal) => request(path, { body, signal });

/** Asks an audit question, and returns its columns and its rows as objects. */
export async function ask(question, parameters, signal) {
  const { columns, rows } = await post(`audit/${question}`, parameters, signal);
  return { columns, rows: rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]]))) };
}

// The server trims IDs, and the space keeps a browser from reading the ID ".." as a step up.
export const sessionPath = (id) => `sessions/${encodeURIComponent(` ${id}`)}`;

export async function signIn(token) {
  if (!/^[\x20-\x7e]+$/.test(token)) throw new Error("A token has only ASCII letters, digits and marks.");
  me = await request("me", { token });
  sessionStorage.setItem(tokenKey, token);
}

export function signOut(reason) {
  me = null;
  sessionStorage.removeItem(tokenKey);
  dispatchEvent(new CustomEvent("signedout", { detail: reason }));
}
