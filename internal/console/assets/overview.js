// Live charts of traffic, decisions, latency and lag.

import { ask, get, now } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { clock, milliseconds, number } from "./format.js";
import { go, link } from "./route.js";
import { table } from "./table.js";
import { card, decisions, empty, form, heading, load, poll, tenantField } from "./widgets.js";

// In seconds. A long range is asked for less often, since it reads more rows.
const ranges = new Map([
  ["5m", { length: 300, step: 5, bucket: "5 s", pause: 2 }],
  ["1h", { length: 3600, step: 60, bucket: "minute", pause: 5 }],
  ["6h", { length: 21600, step: 300, bucket: "5 minutes", pause: 15 }],
  ["24h", { length: 86400, step: 1800, bucket: "30 minutes", pause: 30 }],
  ["7d", { length: 604800, step: 10800, bucket: "3 hours", pause: 60 }],
]);

// The server keeps no history of lag, so the chart has what this tab has seen.
const lagWindow = 300_000;
let lagSamples = [];

/** Returns a point for every bucket of the range, since the answer leaves out the empty ones. */
function buckets(rows, range) {
  const step = range.step * 1000, last = Math.floor(now() / step) * step, first = last - range.length * 1000 + step;
  const byTime = new Map(rows.map((row) => [Date.parse(row.bucket), row]));
  const none = { events: 0, p50_ms: null, p99_ms: null, ...Object.fromEntries(decisions.map((decision) => [decision, 0])) };
  const points = [];
  for (let time = first; time <= last; time += step) points.push({ ...none, ...byTime.get(time), time });
  return { points, from: first - step / 2, to: last + step / 2 };
}

function tile(name, label, href) {
  const value = h("strong", "–"), note = h("span.muted");
  return {
    element: h(href ? "a.card.tile" : "div.card.tile", { href, "data-tile": name }, h("span.key", { "data-tone": name }, label), value, note),
    show: (text, detail) => [fill(value, text), fill(note, detail)],
  };
}

export function overview({ range: chosen, tenant }, signal) {
  const since = ranges.has(chosen) ? chosen : "5m", range = ranges.get(since);
  const search = (decision) => link("audit", { since, tenant, decision });
  const tiles = {
    events: tile("events", "Events", search()),
    sanitize: tile("sanitize", "Sanitized", search("sanitize")),
    review: tile("review", "Held", search("review")),
    block: tile("block", "Blocked", search("block")),
    lag: tile("lag", "Lag"),
  };
  const charts = {
    traffic: chart({ name: "traffic", title: "Traffic", series: [{ key: "events", label: "events", tone: "events" }] }),
    decisions: chart({ name: "decisions", title: "Decisions", bars: true, series: decisions.map((key) => ({ key, label: key, tone: key })) }),
    latency: chart({
      name: "latency", title: "Latency", format: milliseconds, least: 0.1,
      series: [{ key: "p50_ms", label: "median", tone: "events" }, { key: "p99_ms", label: "99th percentile", tone: "lag" }],
    }),
    lag: chart({ name: "lag", title: "Lag", series: [{ key: "lag", label: "input offsets not yet committed", tone: "lag" }] }),
  };
  const status = h("span", "Connecting…"), trafficNotice = h("div"), statusNotice = h("div"), rules = h("div"), risky = h("div");

  poll(signal, range.pause * 1000, () => load(trafficNotice, async () => {
    const { rows } = await ask("traffic", { since, tenant, step: `${range.step}s` }, signal);
    const data = buckets(rows, range), sum = (key) => data.points.reduce((total, point) => total + point[key], 0);
    charts.traffic.show({ ...data, caption: `events per ${range.bucket}` });
    charts.decisions.show({ ...data, caption: `events per ${range.bucket}` });
    charts.latency.show({ ...data, caption: "from publish to record" });
    tiles.events.show(number(sum("events")), `in the last ${since}`);
    for (const decision of ["sanitize", "review", "block"]) {
      tiles[decision].show(number(sum(decision)), `${((100 * sum(decision)) / (sum("events") || 1)).toFixed(1)}% of events`);
    }
    return !rows.length && h("div.notice", `No events in the last ${since}. Choose a longer range, or publish some with `, h("code", "processor send"), ".");
  }));

  poll(signal, 2000, () => load(statusNotice, async () => {
    const { lag, partitions, policy, instance, version } = await get("status", {}, signal).catch((error) => {
      fill(status, "Not live");
      throw error;
    });
    const to = now();
    lagSamples = [...lagSamples.filter(({ time }) => time > to - lagWindow), { time: to, lag }];
    charts.lag.show({ points: lagSamples, from: Math.min(lagSamples[0].time, to - 60_000), to, caption: "all tenants, while this view is open" });
    tiles.lag.show(number(lag), `over ${partitions.length} partitions`);
    fill(status, h("span.key", { "data-tone": "allow" }, `Live at ${clock(to)}`), " · policy ", h("code", policy.version),
      policy.candidate && [", with ", h("code", policy.candidate), ` in ${policy.percent}% of sessions`], ` · instance ${instance}, version ${version}`);
  }));

  const top = (element, question, columns, nothing) => load(element, async () => {
    const { rows } = await ask(question, { since, tenant, limit: "5" }, signal);
    return rows.length ? table(columns, rows, { since, tenant }) : empty(nothing);
  });
  poll(signal, range.pause * 5000, () => Promise.all([
    top(rules, "rules", ["rule", "acted", "shadow", "blocked"], "No rule has fired"),
    top(risky, "risky-sessions", ["session_id", "user", "peak_risk", "blocked"], "No session is at risk"),
  ]));

  return [
    heading("Overview", status,
      form((fields) => go(link("overview", { range: since, ...fields })), tenantField(tenant, "all")),
      h("nav.segmented", { "aria-label": "Range" }, [...ranges.keys()].map((name) =>
        h("a", { href: link("overview", { range: name, tenant }), "aria-current": name === since && "true" }, name)))),
    statusNotice, trafficNotice,
    h("div.tiles", Object.values(tiles).map(({ element }) => element)),
    h("div.pairs", Object.values(charts).map(({ element }) => element), card("Noisiest rules", rules), card("Riskiest sessions", risky)),
  ];
}
