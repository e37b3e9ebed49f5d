// A time chart in SVG: lines or stacked bars, with axes, a legend, and values under the pointer or the arrow keys.

import { fill, h, svg } from "./dom.js";
import { clock, compact, day, moment } from "./format.js";

const height = 180;
const margin = { top: 10, right: 10, bottom: 22, left: 52 };
const second = 1000, minute = 60 * second, hour = 60 * minute;
const tickSteps = [10 * second, 30 * second, minute, 2 * minute, 5 * minute, 15 * minute, 30 * minute, 3 * hour, 6 * hour, 12 * hour, 24 * hour, 48 * hour];

function valueTicks(highest, least) {
  const rough = Math.max(highest / 4, least), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((n) => n * power >= rough);
  return Array.from({ length: Math.max(1, Math.ceil(highest / step)) + 1 }, (_, i) => i * step);
}

function timeTicks(from, to, most) {
  const step = tickSteps.find((step) => (to - from) / step <= most) ?? tickSteps.at(-1);
  const zone = new Date(from).getTimezoneOffset() * minute;
  const label = (time) => (step >= 24 * hour ? day(time).slice(5) : clock(time).slice(0, step < minute ? 8 : 5));
  const ticks = [];
  for (let time = Math.ceil((from - zone) / step) * step + zone; time <= to; time += step) ticks.push([time, label(time)]);
  return ticks;
}

/**
 * Each of series is {key, label, tone}. show takes points, oldest first, that each have a time and a value or null
 * for each key, and the range of time to draw. least is the smallest step of the value axis.
 */
export function chart({ name, title, series, bars = false, format = compact, least = 1 }) {
  const drawing = svg("svg", { height, role: "img", "aria-label": title });
  const cursor = svg("line.cursor", { y1: margin.top, y2: height - margin.bottom });
  const tip = h("div.tip", { role: "status" });
  const caption = h("span.muted");
  const hidden = new Set();
  const shown = () => series.filter(({ key }) => !hidden.has(key));
  let points = [], from = 0, to = 1, pointed = null;

  const x = (time) => margin.left + ((time - from) / (to - from)) * (plot.clientWidth - margin.left - margin.right);

  function point(index) {
    pointed = points[index]?.time ?? null;
    plot.classList.toggle("pointed", pointed !== null);
    if (pointed === null) return;
    const at = x(pointed), values = points[index];
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, at);
    fill(tip, h("time", moment(pointed)), shown().map(({ key, label, tone }) =>
      h("div", h("span.key", { "data-tone": tone }, label), h("b", values[key] === null ? "–" : format(values[key])))));
    tip.style.left = `${at > plot.clientWidth / 2 ? at - tip.offsetWidth - 12 : at + 12}px`;
  }

  const pointedIndex = () => points.findIndex(({ time }) => time === pointed);

  function stacks(y) {
    const width = Math.max(1, (x(to) - x(from)) / points.length - 2);
    return points.map((values) => {
      let below = 0;
      return shown().filter(({ key }) => values[key] > 0).map(({ key, tone }) => {
        const bottom = y(below), top = y((below += values[key]));
        return svg("rect.bar", { "data-tone": tone, x: x(values.time) - width / 2, y: top, width, height: bottom - top });
      });
    });
  }

  function line({ key, tone }, y) {
    const known = (i) => (points[i]?.[key] ?? null) !== null;
    const d = points.map((values, i) => (known(i) ? `${known(i - 1) ? "L" : "M"}${x(values.time)},${y(values[key])}` : "")).join("");
    return [
      series.length === 1 && svg("path.area", { "data-tone": tone, d: `${d}V${y(0)}H${x(points[0].time)}Z` }),
      svg("path.line", { "data-tone": tone, d }),
      points.map((values, i) => known(i) && !known(i - 1) && !known(i + 1) && svg("circle", { "data-tone": tone, cx: x(values.time), cy: y(values[key]), r: 2.5 })),
    ];
  }

  function draw() {
    if (!points.length || !plot.clientWidth) return;
    const top = (values) => shown().reduce((most, { key }) => (bars ? most + values[key] : Math.max(most, values[key])), 0);
    const ticks = valueTicks(Math.max(...points.map(top)), least);
    const y = (value) => height - margin.bottom - (value / ticks.at(-1)) * (height - margin.top - margin.bottom);
    fill(drawing,
      ticks.map((value) => [
        svg("line.grid", { x1: x(from), x2: x(to), y1: y(value), y2: y(value) }),
        svg("text", { x: margin.left - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
      ]),
      timeTicks(from, to, plot.clientWidth / 80).filter(([time]) => x(time) < plot.clientWidth - 24)
        .map(([time, label]) => svg("text", { x: x(time), y: height - 5, "text-anchor": "middle" }, label)),
      bars ? stacks(y) : shown().map((one) => line(one, y)),
      cursor);
    point(pointedIndex());
  }

  const plot = h("div.plot", {
    tabindex: 0,
    onpointermove(event) {
      const distances = points.map(({ time }) => Math.abs(x(time) - event.clientX + plot.getBoundingClientRect().left));
      point(distances.indexOf(Math.min(...distances)));
    },
    onpointerleave: () => point(-1),
    onfocus: () => pointed ?? point(points.length - 1),
    onblur: () => point(-1),
    onkeydown(event) {
      const next = pointedIndex() + { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (points[next]) point(next);
    },
  }, drawing, tip);
  new ResizeObserver(draw).observe(plot);

  const legend = series.map(({ key, label, tone }) => h("button.key", {
    "data-tone": tone,
    "aria-pressed": "true",
    onclick(event) {
      if (!hidden.delete(key)) hidden.add(key);
      event.currentTarget.setAttribute("aria-pressed", !hidden.has(key));
      draw();
    },
  }, label));

  return {
    element: h("section.card.chart", { "data-chart": name }, h("header", h("h2", title), caption), plot, h("div.legend", legend)),
    show(data) {
      ({ points, from, to } = data);
      fill(caption, data.caption);
      draw();
    },
  };
}
