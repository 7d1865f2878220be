// The register files of compiled code.

function drawRegisters() {
  const step = currentStep();
  const files = groupBy(run.labelsAfter(step).filter((label) => label.space.block !== null), (label) => label.space.name);
  if (step.pc === null && !files.has("x")) return fill(byId("registers"));
  const after = positionAfter(step);
  const vectors = (files.get("v") ?? []).toSorted((a, b) => a.start - b.start);
  const opened = vectors.find((label) => keyOf(label) === view.opened?.key);
  const scalars = ["x", "f"].flatMap((name) => (files.get(name) ?? []).toSorted((a, b) => a.start - b.start));
  fill(
    byId("registers"),
    heading("Registers", !step.isEnd && "after this instruction", accessKey()),
    vectors.length > 0 && el("div.register-file", null, vectors.map((label) => vectorRegister(label, step))),
    opened && [remark(`${opened.name} as ${elementTypeOf(opened)}`), valueLine(opened, touchesOf(step, opened), after)],
    el("div.scalars", null, scalars.map((label) => scalarRegister(label, step, after))),
  );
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
  const isAddress = view.format === "short" && !(dtype in FLOATS) && lane.bits >= 0x10000n && lane.bits < 1n << 48n && lane.note !== "u";
  const text = isAddress ? `0x${lane.bits.toString(16)}` : cellText(lane, view.format);
  return el(`span.register.${useOf(label, step)}`, { title: describeLane(lane), dataset: { name: label.name } }, el("span.name", null, label.name), el("span", null, text));
}
