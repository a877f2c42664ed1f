// SPDX-License-Identifier: MIT
//
// Who ran and who waited: the timeline's bands, the slowest run and its causes, and their grids.

// By band_tone in schedule_data.hpp. A task that runs has its name's colour.
const bandTones = [undefined, "line", "waiting", "line", "held"];

// "interrupt 9" as "audio (interrupt 9)", where that number has one handler.
function taskLabel(name) {
  const own = report.interrupts.filter(({task}) => name === `interrupt ${task - 0x8000}`);
  return new Set(own.map((row) => row.name)).size === 1 ? `${own[0].name} (${name})` : name;
}

// Turns a row's flat numbers into bands: turns on the processor, or the waits of one task.
function readBands(numbers) {
  const bands = [];
  for (let at = 0, start = 0; at < numbers.length; at += 5) {
    const [step, length, id, count, tone] = numbers.slice(at, at + 5);
    start += step;
    const name = report.names[id];
    const what = count > 1 ? `${fixed(count)} merged; the longest: ${name}` : name;
    const text = `${what}\n${duration(length)}, from ${duration(start)}`;
    // Only a wait for a holder is widened to stay visible. Many short waits would look like one.
    const toScale = bandTones[tone] !== "held";
    bands.push({start, end: start + length, name, count: 1, tone: bandTones[tone], text, toScale});
  }
  return bands;
}

// Two bars on one scale, the slowest run and a typical one, each divided among its causes.
function showSlowestRun() {
  const slowest = report.slowest_run;
  if (!slowest || slowest.duration <= slowest.typical) return byId("slowest").remove();
  const colourOfCause = ({kind, name, held}) => ({
    own: "#c3c9d4",
    task: "var(--waiting)",
    blocked: held ? "var(--held)" : "#e2e5ea",
  })[kind] ?? colourOf(name);
  const bar = (label, key, whole) => {
    const parts = slowest.causes.filter((cause) => cause[key] > 0).reverse().map((cause) => {
      const share = cause[key] / slowest.duration;
      const style = {background: colourOfCause(cause), width: `${share * 100}%`};
      const title = `${duration(cause[key])} ${cause.text}`;
      return element("div", {style, title}, share > 0.14 ? title : share > 0.03 ? cause.name : "");
    });
    return element(
      "div", {className: "causes"}, element("span", {}, `${label}, ${duration(whole)}`),
      element("div", {}, ...parts));
  };
  byId("slowest").append(
    element("p", {}, slowest.text),
    bar(`Run ${slowest.run}`, "time", slowest.duration),
    bar("Typical", "typical", slowest.typical),
  );
}

function showWaitLegend() {
  if (!report.cores.some((core) => core.schedule.length > 1)) return;
  const tones = [["held", "Waits for a holder"], ["waiting", "Preempted"], ["line", "Blocked or idle"]];
  const entries = tones.map(([tone, text]) => element("span", {}, swatch(`var(--${tone})`), text));
  byId("timeline").append(element("div", {className: "legend"}, ...entries));
}

function showTasks(unit, time) {
  const source = report.cores.length > 1 ? [textColumn("Capture", "source")] : [];
  const load = column("Load", "percent", (value) => [percent(value), meter(0, value / 100)]);
  const waits = (heading, key) =>
    ({...column(heading, key, time), value: (row) => (row.idle ? undefined : row[key])});
  const hasStacks = report.tasks.some((row) => row.stack_headroom !== undefined);
  addGrid("tasks", "Tasks", `Times in ${unit}. A preempted task was ready to run.`, [
    {...textColumn("Task", "name"), show: (name, row) => (row.idle ? `${name} (idle)` : taskLabel(name))},
    ...source,
    column("Priority", "priority", String),
    column("Running", "running", time),
    load,
    waits("Preempted", "preempted"),
    waits("Blocked", "blocked"),
    ...(hasStacks ? [column("Stack left", "stack_headroom", bytes)] : []),
  ]);
  addGrid("interrupts", "Interrupts", "A period is from one start to the next.", [
    textColumn("Handler", "name"),
    ...source,
    column("Count", "count"),
    column("Least period", "period_min", duration),
    column("Mean", "period_mean", duration),
    column("Most", "period_max", duration),
    column("Jitter", "jitter", duration),
  ]);
}

// The sentences that Health gives to faults.
const faultSentences = () => report.faults.map((fault) => {
  const place = (address, name) => (name ? `${name} (${address})` : address);
  return `Fault in ${fault.task_name}: ${fault.name} at ${place(fault.pc, fault.function)}, ` +
    `called from ${place(fault.lr, fault.caller)}, with cause 0x${fault.cause.toString(16)}.`;
});
