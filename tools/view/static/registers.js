// The register files. Those of compiled code are real; placement.js makes one up for a Python kernel.

function drawRegisters() {
  const step = currentStep();
  const files = groupBy(run.labelsAfter(step).filter((label) => label.space.block !== null), (label) => label.space.name);
  if (!files.has("x")) return fill(byId("registers"), run.vlen > 0 && illustrativeRegisters(step));
  const after = positionAfter(step);
  const vectors = (files.get("v") ?? []).toSorted((a, b) => a.start - b.start);
  const opened = vectors.find((label) => keyOf(label) === view.opened?.key);
  const scalars = ["x", "f"].flatMap((name) => (files.get(name) ?? []).toSorted((a, b) => a.start - b.start));
  fill(
    byId("registers"),
    heading("Registers", !step.isEnd && "after this instruction", accessKey()),
    vectors.length > 0 && registerFile(groupsInUse(step), vectors.map((label) => vectorRegister(label, step))),
    opened && [remark(`${opened.name} as ${elementTypeOf(opened)}`), valueLine(opened, touchesOf(step, opened), after)],
    el("div.scalars", null, scalars.map((label) => scalarRegister(label, step, after))),
  );
}

/** The 32 vector registers, with `groups` above them. */
function registerFile(groups, registers = range(0, REGISTERS).map((number) => el("span.buffer.unused", null, `v${number}`))) {
  return el("div.register-file", null, el("div.groups", null, groups), registers);
}

function registerGroup(first, size, name, use, properties) {
  const span = size > 1 ? `v${first}–v${first + size - 1}` : `v${first}`;
  const style = { "grid-column": `${first + 1} / span ${size}` };
  const letters = (size * stageWidth()) / REGISTERS / (0.5 * remInPixels());
  const text = [name, ...name.split(" ")].find((each) => each.length <= letters) ?? name.split(" ").at(-1);
  return el(`button.buffer.${use}`, { style, title: `${name} in ${span}`, ...properties }, text);
}

/** The groups that an instruction names. One that it both reads and writes shows once. */
function groupsInUse(step) {
  const named = (accesses, use) => accesses.filter(({ area }) => run.isIn(area, "v") && area.high > area.low).map((access) => ({ ...access, use }));
  const bytes = run.vlen / 8;
  const spanOf = ({ area }) => `${Math.floor(area.low / bytes)} ${Math.ceil(area.high / bytes)}`;
  return [...groupBy([...named(step.writes, "written"), ...named(step.reads, "read")], spanOf)]
    .map(([span, accesses]) => [...span.split(" ").map(Number), accesses])
    .sort(([a], [b]) => a - b)
    .map(([first, end, accesses]) => registerGroup(first, end - first, [...new Set(accesses.map(({ role }) => role))].join(" "), accesses[0].use));
}

function useOf(label, step) {
  const touches = touchesOf(step, label);
  return `${touches.some((each) => !each.isWrite) ? "read" : ""}.${touches.some((each) => each.isWrite) ? "written" : ""}`;
}

function vectorRegister(label, step) {
  const onclick = () => change({ opened: { key: keyOf(label), offset: 0 } });
  const isUsed = lastPatchOf(label, positionAfter(step));
  return el(`button.buffer.${useOf(label, step)}.${isUsed ? "" : "unused"}`, { onclick, title: `See ${label.name}` }, label.name);
}

/** A register that is zero and has not been used is not worth its room. */
function scalarRegister(label, step, position) {
  const dtype = label.dtype || "int64";
  const lane = contentsOf(label.space.number, label.start, label.start + label.size, position)(label.start, dtype);
  if (!lastPatchOf(label, position) && (lane.bits === 0n || lane.note === "u")) return null;
  const text = cellText({ ...lane, isScalarRegister: true }, view.format);
  return el(`span.register.${useOf(label, step)}.${text.length > 14 ? "wide" : ""}`, { title: describeLane(lane), dataset: { name: label.name } }, el("span.name", null, label.name), el("span", null, text));
}
