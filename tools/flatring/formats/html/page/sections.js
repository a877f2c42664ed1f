// SPDX-License-Identifier: MIT
//
// Fills the page: headline figures, health, breakdown and the grids.

const list = (sentences) => element("ul", {}, ...sentences.map((text) => element("li", {}, text)));

function showFigures() {
  document.title = `${report.title} - flatring`;
  byId("title").textContent = report.title;
  const {health, runs} = report;
  const figures = [
    ["Traced time", duration(report.traced_time)],
    ["Events", fixed(report.events)],
    [
      runs.partial ? `Complete runs, of ${fixed(runs.complete + runs.partial)}` : "Runs",
      fixed(runs.complete)
    ],
    [
      "Lost events", (health.lost_is_lower_bound ? "\u2265 " : "") + fixed(health.lost),
      health.lost > 0
    ],
  ];
  const peaks = report.memory.map((row) => row.peak);
  if (peaks.length) figures.push(["Largest allocator peak", bytes(Math.max(...peaks))]);
  for (const [label, value, bad] of figures) {
    byId("figures").append(
      element("div", {}, label, element("b", {className: bad ? "bad" : ""}, value)));
  }
}

function showHealth() {
  const {lost, lost_is_lower_bound, damaged, dead_clock, doubts, checked, warnings} = report.health;
  const faults = [
    dead_clock && "The clock did not advance: no time here means anything.",
    doubts.length > 0 && "The figures are in doubt.",
    (lost > 0 || lost_is_lower_bound) && "Events were lost.",
    damaged > 0 && "Some of the input was damaged.",
  ].filter(Boolean);
  const verdict = faults.join(" ") || "No event was lost and no input was damaged.";
  const ticks =
    report.unit === "ticks" ? ["The clock rate is not known, so times are in ticks."] : [];
  byId("health").append(
    element("p", {className: faults.length ? "bad" : "good"}, verdict),
    list([...faultSentences(), ...warnings, ...ticks]),
    note(checked ? "Checksums cover the input." : "The input is unchecked: no checksum covers it."),
  );
}

function showBreakdown() {
  const {breakdown} = report;
  const runtime = breakdown.normalized_runtime ?? breakdown.total_runtime;
  const parts = [
    ["Kernels", breakdown.kernel_percent, "accent"],
    ["Copies", breakdown.memcpy_percent, "copy"],
    ["Overhead", breakdown.overhead_percent, "rest"],
    ["Other tasks and interrupts", breakdown.other_tasks_percent, "waiting"],
    ["Idle", breakdown.idle_percent, "line"],
  ].filter(([, share]) => share !== undefined);
  const bar = element("div", {className: "stack"});
  const legend = element("div", {className: "legend"});
  for (const [name, share, colour] of parts) {
    const background = `var(--${colour})`;
    bar.append(element("div", {style: {background, flexGrow: share}}));
    legend.append(element("span", {}, swatch(background), `${name} ${percent(share)}`));
  }
  legend.append(element("span", {className: "note"}, `of ${duration(runtime)}`));
  const content = runtime > 0 ? [bar, legend] : [note("The trace holds no timed kernel or copy.")];
  byId("breakdown").append(...content, list(report.findings));
}

const textColumn = (heading, key) => ({heading, text: true, value: (row) => row[key] ?? ""});
const column = (heading, key, show = fixed, help = "") => ({
  heading,
  help,
  value: (row) => row[key],
  show: (value) => show(value),
});

// `key` names a list of the report, which may have been cut to its largest rows.
function addGrid(key, title, remark, columns) {
  const rows = report[key];
  if (!rows.length) return;
  const grid = sortableGrid(rows, columns);
  const toolbar = element(
    "div", {className: "toolbar"}, element("h2", {}, title),
    element("span", {className: "note"}, remark));
  if (rows.length > 20) {
    const oninput = ({target}) => {
      for (const line of grid.querySelector("tbody").rows) {
        line.hidden = !line.cells[0].textContent.toLowerCase().includes(target.value.toLowerCase());
      }
    };
    toolbar.append(element("input", {type: "search", placeholder: "Filter by name", oninput}));
  }
  const more = report[`${key}_omitted`];
  const omitted = more ? [note(`${counted(more, "more row")} left out.`)] : [];
  document.querySelector("main").append(element("section", {id: key}, toolbar, grid, ...omitted));
}

// One unit for all grids, so that their columns can be read against each other.
function gridTimes(longestMean) {
  const [unit, divisor] = timeUnit(longestMean / 10);
  const decimals = divisor === 1 ? 0 : longestMean / divisor >= 1000 ? 1 : 3;
  const show = (time) => {
    const value = time / divisor;
    const forTwoDigits = value > 0 && divisor !== 1 ? 1 - Math.floor(Math.log10(value)) : 0;
    return fixed(value, Math.min(Math.max(decimals, forTwoDigits), 12));
  };
  return [unit, show];
}

const placeOf = (chain, instruction) => (chain > 0 ? `${chain}:${instruction}` : `${instruction}`);

// The columns that no row fills are left out.
function showLayers(name, times, unit, time) {
  const rows = report.instructions;
  for (const row of rows) {
    row.shape_text = row.shapes?.map((sizes) => `[${sizes}]`).join(" ");
    if (row.operator !== row.name) row.other_operator = row.operator;
    if (row.work) row.macs = row.work;
    if (row.module === "") row.module = "(top level)";
  }
  const filled = (make, heading, key, show) =>
    rows.some((row) => row[key] !== undefined) ? [make(heading, key, show)] : [];
  const labels = [
    ["Model", "run_name"],
    ["Layer", "layer"],
    ["Operator", "other_operator"],
    ["Backend", "backend"],
    ["Module", "module"],
    ["Shapes", "shape_text"],
    ["Type", "dtype"],
  ].flatMap(([heading, key]) => filled(textColumn, heading, key));
  // Without labels, and with a name for each, it would add nothing.
  if (!labels.length && new Set(rows.map((row) => row.name)).size === rows.length) return;
  const peaks = report.models.filter((model) => model.activation_bytes).map((model) => {
    const whose = model.run_name ? ` of ${model.run_name}` : "";
    const place = `instruction ${placeOf(model.peak_chain, model.peak_instruction)}`;
    return ` Activations${whose} peak at ${place}, with ${fixed(model.activation_bytes)} bytes.`;
  });
  addGrid(
    "instructions", labels.length ? "Layers" : "Instructions",
    `Each kernel by its place in the program. Times in ${unit}.${peaks.join("")}`, [
      name,
      {...column("Instruction", "instruction"), show: (value, row) => placeOf(row.chain, value)},
      ...labels,
      ...filled(column, "MACs", "macs", (macs) => (macs === "unknown" ? macs : fixed(macs))),
      ...filled(column, "Ticks a MAC", "ticks_per_mac", real),
      column("Count", "count"),
      ...times(time, "total", "mean", "min", "p50", "p90", "p99", "max"),
      ...filled(column, "Activation bytes", "activation_bytes"),
      ...filled(textColumn, "Source", "source_line"),
    ]);
  for (const row of report.modules) row.module ||= "(top level)";
  addGrid("modules", "Modules", `Each kernel counts once. Times in ${unit}.`, [
    textColumn("Module", "module"),
    ...filled(textColumn, "Model", "run_name"),
    column("Count", "count"),
    column("Total", "total", time),
    column("Share", "percent", percent),
  ]);
}

// What the device counted itself. `times` makes columns.
function showLifetime(unit, time, name, times) {
  const {lifetime_health: health, worst_run: worst} = report;
  if (!health) return;
  const kept = worst?.whole ?
    ` The longest run was ${worst.name} ${worst.run}, of ${duration(worst.duration)}.` :
    "";
  if (worst?.duration > report.slowest_run?.duration) {
    byId("slowest")?.append(note(`The device kept a longer run than the ring holds.${kept} ` +
      "The command flatring explain shows it."));
  }
  const cover = health.whole ? "Every span is counted." : "These figures are not whole.";
  addGrid("lifetime", "Since attach()", `Counted on the device. ${cover}${kept} Times in ${unit}.`, [
    name,
    column("Instruction", "instruction", (value) => (value < 0 ? "" : String(value))),
    column("Count", "count"),
    ...times(time, "mean", "min", "p50", "p90", "p99", "max"),
    column("Error", "error_percent", percent, "The most that a percentile may be off by"),
    ...(worst ? [column("Longest run", "in_worst_run", time, "The total in that run")] : []),
  ]);
  (byId("lifetime") ?? byId("health")).append(list(health.warnings));
}

function showTimes() {
  const [unit, time] = gridTimes(Math.max(0, ...report.rows.map((row) => row.mean)));
  const name = {...textColumn("Name", "name"), show: (value) => [swatch(colourOf(value)), value]};
  const share = {
    heading: "Share",
    help: "Of the self time of all spans",
    value: (row) => row.self / (report.traced_time || 1),
    show: (value) => [percent(value * 100), meter(0, value)],
  };
  const spread = {
    heading: "Spread across runs",
    help: "Least and most time in one complete run, and the standard deviation over the mean",
    value: ({per_run}) =>
      (per_run?.runs > 1 && per_run.mean > 0 ? per_run.deviation / per_run.mean : undefined),
    show: (value, {per_run}) =>
      [element(
         "span", {className: "note"}, `${time(per_run.min)} \u2013 ${time(per_run.max)}\u2003`),
       `\u00b1${percent(value * 100)}`,
       meter(0, Math.min(value * 4, 1)),
  ],
  };
  const times = (show, ...keys) =>
    keys.map((key) => column(key[0].toUpperCase() + key.slice(1), key, show));
  addGrid(
    "rows", "Operators",
    `Times in ${unit}. Self is the time that a span ran, outside its children. Click a heading to sort.`, [
      name,
      column("Count", "count"),
      ...times(time, "total", "self"),
      share,
      ...(report.tasks.length ? times(time, "preempted", "blocked") : []),
      ...times(time, "mean", "min", "p50", "p99", "max"),
      ...(report.runs.complete > 1 ? [spread] : []),
    ]);
  showLifetime(unit, time, name, times);
  showTasks(unit, time);
  showLayers(name, times, unit, time);
  addGrid(
    "foreign_rows", "On other clocks", "In ticks of an unknown rate, and part of no total above.", [
      name,
      column("Count", "count"),
      ...times(fixed, "total", "mean", "min", "max"),
    ]);
  addGrid("open_spans", "Spans that never ended", "Outermost first.", [
    textColumn("Name", "name"),
    textColumn("Task", "task_name"),
    column("Instruction", "instruction", String),
    column("Open for", "age", duration),
  ]);
}

function showData() {
  for (const row of report.counters) {
    row.mean = typeof row.sum === "string" ? row.sum : row.sum / row.count;
  }
  addGrid("memory", "Memory", "In bytes. The timeline plots each allocator over time.", [
    textColumn("Allocator", "name"),
    column("Allocations", "allocations"),
    column("Frees", "frees"),
    column("Allocated", "bytes"),
    column("Peak", "peak"),
    column("Pool needed", "extent"),
    column("Capacity", "capacity"),
    column("Not freed", "unfreed"),
  ]);
  addGrid("counters", "Counters", "", [
    textColumn("Counter", "name"),
    textColumn("Kernel", "kernel"),
    column("Instruction", "instruction", String),
    column("Samples", "count"),
    column("Mean", "mean", real),
    column("Min", "min", real),
    column("Max", "max", real),
    textColumn("Unit", "unit"),
  ]);
  addGrid("tensors", "Tensors", "Over all runs, with scale and zero point applied.", [
    textColumn("Name", "name"),
    textColumn("Logged at", "site"),
    textColumn("Type", "type"),
    column("Count", "count"),
    column("Min", "min", real),
    column("Max", "max", real),
    column("Mean", "mean", real),
    column(
      "NaN", "nans", (count) => element("span", {className: count ? "bad" : ""}, fixed(count))),
    textColumn("Stored as", "stored"),
  ]);
}

function showTimelineLimits() {
  const remarks = [
    report.merged_below > 0 &&
      `Spans shorter than ${
        duration(
          report
            .merged_below)} are merged, except at the start, at the end and in the slowest run.`,
    report.timeline_omitted > 0 && `${counted(report.timeline_omitted, "more row")} left out.`,
  ].filter(Boolean);
  if (remarks.length)
    byId("timeline").append(note(`${remarks.join(" ")} A Perfetto export has every span.`));
}

showFigures();
showHealth();
showSlowestRun();
showBreakdown();
const timeline = new Timeline(document.querySelector("canvas"));
showWaitLegend();
showTimelineLimits();
showTimes();
showData();
