// SPDX-License-Identifier: MIT
//
// The report's data, number formats and sortable grids.
// Text from a trace reaches the page only as text nodes, never as markup.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const {style, ...rest} = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.style, style);
  node.append(...children);
  return node;
}

const note = (text) => element("p", {className: "note"}, text);
const swatch = (background) => element("span", {className: "swatch", style: {background}});

const numberFormats = [];
function fixed(number, decimals = 0) {
  const digits = {minimumFractionDigits: decimals, maximumFractionDigits: decimals};
  return (numberFormats[decimals] ??= new Intl.NumberFormat("en-US", digits)).format(number);
}

const counted = (number, noun) => `${fixed(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (number) => `${fixed(number, 1)}%`;

// JSON has no NaN or infinity: those arrive as strings.
function real(number) {
  if (typeof number === "string") return number;
  return Number.isInteger(number) && Math.abs(number) < 1e15 ?
    fixed(number) :
    String(Number(number.toPrecision(5)));
}

function bytes(number) {
  const power = Math.min(Math.floor(Math.log2(Math.max(number, 1)) / 10), 3);
  return `${fixed(number / 1024 ** power, power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

// The unit for a time of that size, as [name, divisor]. Ticks stay ticks.
function timeUnit(size) {
  if (report.unit === "ticks") return ["ticks", 1];
  const units = [["s", 1e9], ["ms", 1e6], ["\u00b5s", 1e3]];
  return units.find(([, divisor]) => size >= divisor) ?? ["ns", 1];
}

function duration(time) {
  const [name, divisor] = timeUnit(time);
  return `${fixed(time / divisor, divisor === 1 ? 0 : 2)} ${name}`;
}

// Names get hues by rank, so the largest are far apart. Each is light enough for dark text.
const hues = new Map(report.rows.map((row, rank) => [row.name, rank]));
function colourOf(name) {
  if (!hues.has(name)) hues.set(name, hues.size);
  return `hsl(${(215 + hues.get(name) * 137.5) % 360} 62% 74%)`;
}

// A bar from `from` to `to`, both in 0..1.
function meter(from, to) {
  const style = {left: `${from * 100}%`, width: `${(to - from) * 100}%`};
  return element("span", {className: "meter"}, element("i", {style}));
}

// A column has a heading and value(row), by which it sorts; show(value, row) may dress it up.
function sortableGrid(rows, columns) {
  const body = element("tbody");
  const lines = rows.map((row) => {
    const values = columns.map((column) => column.value(row));
    const cells = columns.map(({show, text}, index) => {
      const value = values[index];
      const content = value === undefined ? "" : show ? show(value, row) : value;
      return element("td", {className: text ? "text" : ""}, ...[content].flat());
    });
    return {values, node: element("tr", {}, ...cells)};
  });
  const special = {inf: Infinity, "-inf": -Infinity};
  const rank = (value) => (typeof value === "number" ? value : special[value] ?? -Infinity);
  const headings = columns.map(({heading, text, help = ""}, index) => {
    const sort = () => {
      const before = cell.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : Boolean(text);
      for (const other of headings) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const order = (first, second) =>
        text ? first.localeCompare(second, "en", {numeric: true}) : rank(first) - rank(second) || 0;
      lines.sort((a, b) => order(a.values[index], b.values[index]) * (ascending ? 1 : -1));
      body.replaceChildren(...lines.map((line) => line.node));
    };
    const properties = {className: text ? "text" : "", title: help, onclick: sort};
    const cell = element("th", properties, element("button", {}, heading));
    return cell;
  });
  body.append(...lines.map((line) => line.node));
  const head = element("thead", {}, element("tr", {}, ...headings));
  return element("div", {className: "scroll"}, element("table", {}, head, body));
}
