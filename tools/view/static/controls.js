// Keys, buttons and the scrubber.

const PLAY_INTERVAL_MS = 700;
let player = null;

const lineOf = (step) => (step.site === null ? "" : placeText(step.site));
const isOnAnotherLine = (step) => lineOf(step) !== lineOf(currentStep());
const hasFinding = (step) => run.findingsAt(step.position).length > 0;
const nextOf = (choices, choice) => choices[(choices.indexOf(choice) + 1) % choices.length];

// A key with a `help` starts a row of the list of keys, and those without one join that row.
const KEYS = {
  ArrowLeft: { label: "←", help: "Back, or on, by one instruction", act: () => moveBy(-1) },
  ArrowRight: { label: "→", act: () => moveBy(1) },
  ArrowUp: { label: "↑", help: "By one source line", act: () => seek(-1, isOnAnotherLine) },
  ArrowDown: { label: "↓", act: () => seek(1, isOnAnotherLine) },
  p: { help: "To the previous or next pass through this instruction", act: () => seekSameInstruction(-1) },
  n: { act: () => seekSameInstruction(1) },
  PageUp: { help: "By one instruction, as a presenter's remote sends", act: () => moveBy(-1) },
  PageDown: { act: () => moveBy(1) },
  Home: { help: "To the start or the end", act: () => moveBy(-Infinity) },
  End: { act: () => moveBy(Infinity) },
  " ": { label: "Space", help: "Play or pause", act: () => setPlaying(!player) },
  f: { help: "To the next finding", act: () => seekAround(hasFinding) },
  ",": { help: "Pick the previous or next lane", act: () => pickLane(-1) },
  ".": { act: () => pickLane(1) },
  "<": { help: "Show earlier or later lanes", act: () => pickLane(-lanesInView) },
  ">": { act: () => pickLane(lanesInView) },
  Escape: { label: "Esc", help: "Pick no lane", act: () => change({ lane: null, row: null, opened: null }) },
  c: { help: "Next core", act: () => chooseCore(nextOf([...run.routes.keys()], view.core)) },
  v: { help: "Next format of values", act: () => change({ format: nextOf(Object.keys(FORMATS), view.format) }) },
  "[": { help: "More or fewer cycles in the timeline", act: () => change({ zoom: view.zoom * 2 }) },
  "]": { act: () => change({ zoom: view.zoom / 2 }) },
  "-": { help: "Smaller or larger text", act: () => rescale(1 / 1.1) },
  "+": { act: () => rescale(1.1) },
  t: { help: "Light or dark", act: switchTheme },
  "?": { help: "This list", act: () => byId("keys").showModal() },
};

function seekSameInstruction(direction) {
  const { site, name, pc } = currentStep();
  seek(direction, (step) => step.site === site && step.name === name && step.pc === pc);
}

function setPlaying(isOn) {
  clearInterval(player);
  const advance = () => {
    moveBy(1);
    if (currentStep().isEnd) setPlaying(false);
  };
  player = isOn ? setInterval(advance, PLAY_INTERVAL_MS) : null;
  byId("play").textContent = isOn ? "Pause" : "Play";
}

function rescale(factor) {
  const { style } = document.documentElement;
  style.setProperty("--scale", clamp((style.getPropertyValue("--scale") || 1) * factor, 0.6, 2));
  draw();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function onKey(event) {
  const belongsToControl = event.target.matches("select") || (event.key === " " && event.target.matches("button:focus-visible"));
  if (event.ctrlKey || event.metaKey || event.altKey || belongsToControl || byId("keys").open) return;
  if (!Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key].act();
}

function keyTable() {
  const rows = [];
  for (const [key, { label, help }] of Object.entries(KEYS)) {
    if (help) rows.push(el("tr", null, el("td"), el("td", null, help)));
    rows.at(-1).firstChild.append(el("kbd", null, label ?? key));
  }
  return el("table", null, rows);
}

function connectControls() {
  const cores = [...run.routes.keys()];
  fill(byId("core"), cores.map((core) => el("option", { value: core ?? "" }, core ?? "all")));
  fill(byId("format"), Object.entries(FORMATS).map(([value, name]) => el("option", { value }, name)));
  fill(byId("keys"), keyTable(), remark("Click a source line, an instruction, a lane, an array or a bar of the timeline."));
  byId("core-choice").hidden = run.stepsOfCore.size < 2;
  byId("core").onchange = (event) => chooseCore(cores[event.target.selectedIndex]);
  byId("format").onchange = (event) => change({ format: event.target.value });
  byId("scrubber").oninput = (event) => goTo(route()[event.target.valueAsNumber]);
  byId("theme").onclick = switchTheme;
  byId("help").onclick = KEYS["?"].act;
  byId("keys").onclick = () => byId("keys").close();
  for (const button of document.querySelectorAll("[data-key]")) button.onclick = KEYS[button.dataset.key].act;
  // A menu or button that kept the focus would take the arrow keys or the space bar for itself.
  addEventListener("change", (event) => event.target.matches("select") && event.target.blur());
  addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  addEventListener("keydown", onKey);
  addEventListener("hashchange", followLink);
  addEventListener("resize", draw);
}

function drawControls() {
  const positions = route();
  const last = positions.length - 1;
  Object.assign(byId("scrubber"), { min: 0, max: last, value: placeOnRoute() });
  byId("core").value = view.core ?? "";
  byId("format").value = view.format;
  byId("position").value = `${grouped(view.position)} of ${grouped(run.length)}`;
  const flags = new Map();
  for (const [position, [{ severity, code }]] of run.findingsByPosition) {
    const place = countUpTo(positions, position) - 1;
    const spot = Math.round((100 * place) / last);
    if (positions[place] !== position || flags.has(spot)) continue;
    const properties = { style: { left: percent(place, last) }, title: code, tabIndex: -1, onclick: () => goTo(position) };
    flags.set(spot, el(`button.${severity}`, properties, SIGNS[severity]));
  }
  fill(byId("flags"), [...flags.values()]);
}
