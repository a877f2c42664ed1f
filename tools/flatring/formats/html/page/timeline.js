// SPDX-License-Identifier: MIT
//
// The zoomable timeline: rows of spans, marks for lost events, and plots of memory and counters.

// Turns a row's flat numbers into blocks. A block is one span, or several that were merged;
// a count below 1 marks a span with a note.
function readBlocks(numbers) {
  const blocks = [];
  for (let at = 0, start = 0; at < numbers.length; at += 6) {
    const [step, length, name, count, run, instruction] = numbers.slice(at, at + 6);
    start += step;
    blocks.push({start, end: start + length, name: report.names[name], count, run, instruction});
  }
  return blocks;
}

// The index of the first item that passes, where all later ones pass too.
function firstPassing(items, passes) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(items[middle]))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

function stackRows(rulerHeight) {
  const rows = [];
  let top = rulerHeight;
  const add = (height, row) => {
    rows.push({...row, top, height});
    top += height;
  };
  for (const core of report.cores) {
    if (report.cores.length > 1) add(24, {label: core.name, heading: true});
    // Each task's waits stand below its spans. The row without a task is the processor's.
    const waits = [...core.schedule];
    const addBands = (label, task) => {
      const index = waits.findIndex((row) => row.task === task);
      if (index < 0) return;
      add(21, {label, soft: task !== undefined, blocks: readBands(waits.splice(index, 1)[0].bands)});
    };
    addBands("running");
    core.rows.forEach(({lane, depth, blocks}, index) => {
      if (depth === 0) top += 6;
      add(21, {label: depth === 0 ? taskLabel(lane) : "", blocks: readBlocks(blocks)});
      if (core.rows[index + 1]?.lane !== lane) addBands("  waits", lane);
    });
    for (const {task} of [...waits]) {
      top += 6;
      addBands(`${task} waits`, task);
    }
    top += 6;
    if (core.losses.length) add(18, {label: "lost events", losses: core.losses});
    for (const series of core.series) {
      add(46, {label: (series.memory ? "memory: " : "") + series.name, series});
    }
  }
  return rows;
}

class Timeline {
  static rulerHeight = 22;

  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.rows = stackRows(Timeline.rulerHeight);
    const last = this.rows.at(-1);
    this.height = (last ? last.top + last.height : Timeline.rulerHeight) + 4;
    this.length = Math.max(report.length, 1);
    canvas.style.height = `${this.height}px`;
    this.show(0, this.length);
    new ResizeObserver(() => this.draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    this.listen();
  }

  show(from, to) {
    const width = Math.min(Math.max(to - from, 10), this.length);
    this.from = Math.min(Math.max((from + to - width) / 2, 0), this.length - width);
    this.to = this.from + width;
    byId("view").value = `${duration(width)} of ${duration(report.length)}`;
    this.draw();
  }

  fit(start, end) {
    const margin = (end - start) * 0.02;
    this.show(start - margin, end + margin);
  }

  zoom(factor, centre = (this.from + this.to) / 2) {
    const limited = Math.max(factor, 10 / (this.to - this.from));
    this.show(centre + (this.from - centre) * limited, centre + (this.to - centre) * limited);
  }

  pan(pixels) {
    this.show(this.from + pixels / this.scale, this.to + pixels / this.scale);
  }

  x(time) {
    return Math.min(Math.max(this.left + (time - this.from) * this.scale, this.left), this.width);
  }

  time(x) {
    return this.from + (x - this.left) / this.scale;
  }

  draw() {
    const {canvas, pen} = this;
    const style = getComputedStyle(canvas);
    const colour = (name) => [name, style.getPropertyValue(`--${name}`)];
    this.colours = Object.fromEntries(["ink", "soft", "line", "accent", "bad", "waiting", "held"].map(colour));
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const labels =
      this.rows.map((row) => (row.heading ? 0 : pen.measureText(row.label).width + 12));
    this.left = Math.round(Math.min(Math.max(130, ...labels), this.width / 4));
    this.scale = (this.width - this.left) / (this.to - this.from);
    this.drawSlowestRun();
    this.drawRuler();
    for (const row of this.rows) {
      const room = row.heading ? this.width : this.left - 8;
      this.text(row.label, 0, row.top + 11, room, this.colours[row.heading ? "accent" : row.soft ? "soft" : "ink"]);
      if (row.blocks) this.drawBlocks(row);
      if (row.losses) this.drawLosses(row);
      if (row.series) this.drawSeries(row);
    }
  }

  text(whole, x, y, room, colour) {
    const width = this.pen.measureText(whole).width;
    const kept = Math.floor((whole.length * (room - 14)) / width);
    if (width > room && kept < 3) return;
    this.pen.fillStyle = colour;
    this.pen.fillText(width > room ? `${whole.slice(0, kept)}\u2026` : whole, x, y, room);
  }

  drawSlowestRun() {
    const run = report.slowest_run;
    if (!run || run.duration <= run.typical) return;
    const x = this.x(run.start);
    this.pen.fillStyle = this.colours.bad;
    this.pen.fillRect(x, Timeline.rulerHeight - 4, this.x(run.end) - x, 3);
    this.pen.globalAlpha = 0.09;
    this.pen.fillRect(x, 0, this.x(run.end) - x, this.height);
    this.pen.globalAlpha = 1;
  }

  drawRuler() {
    const least = Math.max(110 / this.scale, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= least);
    const [unit, divisor] = timeUnit(this.to);
    const decimals = Math.max(0, Math.ceil(Math.log10(divisor / step) - 1e-9));
    const first = Math.ceil(this.from / step);
    for (let mark = 0; mark < 100 && (first + mark) * step <= this.to; mark++) {
      const time = (first + mark) * step;
      const x = Math.round(this.x(time));
      this.pen.fillStyle = this.colours.line;
      this.pen.fillRect(x, 2, 1, this.height);
      const label = `${fixed(time / divisor, decimals)} ${unit}`;
      if (x + 4 + this.pen.measureText(label).width > this.width) continue;
      this.text(label, x + 4, 10, this.width, this.colours.soft);
    }
  }

  drawBlocks({blocks, top, height}) {
    let drawnTo = -Infinity;
    for (let at = firstPassing(blocks, (block) => block.end >= this.from); at < blocks.length;
         at++) {
      const block = blocks[at];
      if (block.start > this.to) break;
      const x = Math.min(this.x(block.start), this.width - 1);
      const width = this.x(block.end) - x;
      if (block.toScale && width < 3) {
        this.pen.fillStyle = this.colours[block.tone] ?? colourOf(block.name);
        this.pen.fillRect(x, top, width, height - 1);
        continue;
      }
      if (x + width < drawnTo) continue;  // hidden by a neighbour in the same pixel
      drawnTo = x + Math.max(width, 1);
      const merged = block.count > 1;
      this.pen.globalAlpha = merged && width > 4 ? 0.55 : 1;
      this.pen.fillStyle = this.colours[block.tone] ?? colourOf(block.name);
      if (block.end === block.start) this.pen.fillRect(x - 2, top, 5.5, 5);  // an instant's flag
      this.pen.fillRect(x, top, width > 3 ? width - 1 : Math.max(width, 1.5), height - 1);
      this.pen.globalAlpha = 1;
      const open = block.count === 0 ? " (never ended)" : "";
      const label = merged ? counted(block.count, "span") : block.name + open;
      const ink = block.tone === "line" ? this.colours.soft : "#1c2330";
      if (width > 30) this.text(label, x + 4, top + height / 2, width - 8, ink);
    }
  }

  drawLosses({losses, top, height}) {
    this.pen.fillStyle = this.colours.bad;
    for (const {start, end} of losses) {
      if (end < this.from || start > this.to) continue;
      const x = Math.min(this.x(start), this.width - 4);
      this.pen.fillRect(x, top + 4, Math.max(this.x(end) - x, 4), height - 5);
    }
  }

  drawSeries({series, top, height}) {
    const {pen} = this;
    const {points, low, high} = series;
    const y = (value) => top + height - 3 - ((value - low) / (high - low || 1)) * (height - 10);
    const first = Math.max(firstPassing(points, ([time]) => time > this.from) - 1, 0);
    this.text(
      `peak ${seriesValue(series, series.peak)}`, 0, top + 27, this.left - 8, this.colours.soft);
    pen.beginPath();
    pen.moveTo(this.x(points[first][0]), y(0));
    for (let at = first; at < points.length && points[at][0] <= this.to; at++) {
      const [time, value] = points[at];
      pen.lineTo(this.x(time), y(value));
      pen.lineTo(this.x(points[at + 1]?.[0] ?? this.length), y(value));
    }
    pen.strokeStyle = pen.fillStyle = this.colours.accent;
    pen.stroke();
    pen.lineTo(this.width, y(0));
    pen.globalAlpha = 0.18;
    pen.fill();
    pen.globalAlpha = 1;
  }

  // What is under the pointer, as {text, start, end}.
  find({offsetX, offsetY}) {
    const row = this.rows.find(({top, height}) => offsetY >= top && offsetY < top + height);
    if (!row) return undefined;
    if (offsetX < this.left) return row.label ? {text: row.label} : undefined;
    const time = this.time(offsetX);
    if (row.series) {
      const point = row.series.points[firstPassing(row.series.points, ([at]) => at > time) - 1];
      return point && {text: `${row.label}\n${seriesValue(row.series, point[1])}`};
    }
    const items = row.blocks ?? row.losses ?? [];
    const within = (slack) =>
      items.find((item) => item.start - slack <= time && time <= item.end + slack);
    const item = within(0) ?? within(4 / this.scale);
    return item && {...item, text: item.text ?? describeBlock(item)};
  }

  listen() {
    const {canvas} = this;
    const tooltip = byId("tooltip");
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      this.lastX = event.clientX;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const found = event.buttons ? undefined : this.find(event);
      tooltip.hidden = !found;
      if (canvas.hasPointerCapture(event.pointerId)) {
        dragged += Math.abs(this.lastX - event.clientX);
        this.pan(this.lastX - event.clientX);
        this.lastX = event.clientX;
      } else if (found) {
        tooltip.textContent = found.text;
        tooltip.style.left =
          `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20)}px`;
        tooltip.style.top = `${event.clientY + 16}px`;
      }
    };
    canvas.onpointerleave = () => (tooltip.hidden = true);
    canvas.onclick = (event) => {
      const found = dragged < 4 && this.find(event);
      if (found && found.end > found.start) this.fit(found.start, found.end);
    };
    const onWheel = (event) => {
      const zooms = event.ctrlKey || event.metaKey;
      if (!zooms && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;  // the page scrolls
      event.preventDefault();
      if (zooms)
        this.zoom(
          Math.exp(Math.max(-0.5, Math.min(event.deltaY / 100, 0.5))), this.time(event.offsetX));
      else
        this.pan(event.deltaX);
    };
    canvas.addEventListener("wheel", onWheel, {passive: false});
    canvas.onkeydown = ({key}) => {
      const factor = {"+": 0.5, "=": 0.5, w: 0.5, "-": 2, s: 2}[key];
      const pixels = {ArrowLeft: -80, a: -80, ArrowRight: 80, d: 80}[key];
      if (factor) this.zoom(factor);
      if (pixels) this.pan(pixels);
    };
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("zoom-all").onclick = () => this.show(0, this.length);
    byId("zoom-slowest").hidden = !report.slowest_run;
    byId("zoom-slowest").onclick = () => this.fit(report.slowest_run.start, report.slowest_run.end);
  }
}

function seriesValue({memory, unit}, value) {
  return memory ? bytes(value) : `${real(value)} ${unit}`;
}

function describeBlock({name, start, end, count, run, instruction}) {
  const when = `${duration(end - start)}, from ${duration(start)}`;
  if (count > 1) return `${counted(count, "span")}, merged; the longest is ${name}\n${when}`;
  const where = `run ${run}${instruction < 0 ? "" : `, instruction ${instruction}`}`;
  const notes = {
    0: `never ended; open for ${when}`,
    "-1": `${duration(end - start)}; its start is not known`,
    "-2": "timed by a clock of unknown rate",
  };
  return `${name}\n${notes[count] ?? when}\n${where}`;
}
