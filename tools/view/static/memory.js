// Global memory: each array as a bar with what is read and written, and the values of the arrays in use.

const MOST_ARRAYS = 8;
const MOST_MARKS = 400;
const keyOf = (label) => `${label.space.number}:${label.name}`;

/** The stretches of a label that a step touches, counted from the label's start: [{low, high, isWrite}]. */
function touchesOf(step, label) {
  const within = (accesses, isWrite) =>
    accesses
      .filter(({ area }) => area?.space === label.space.number && area.low < label.start + label.size && area.high > label.start)
      .flatMap(({ area }) => stretchesOf(area))
      .map(([low, high]) => ({ low: Math.max(low - label.start, 0), high: Math.min(high - label.start, label.size), isWrite }))
      .filter(({ low, high }) => low < high);
  return [...within(step.reads, false), ...within(step.writes, true)];
}

const positionAfter = (step) => Math.min(step.position + 1, run.stop);

const isPatchOf = (label, { area, role }) => role && area.low < label.start + label.size && area.high > label.start;

function lastPatchOf(label, position) {
  return patchesOf(label.space.number).findLast((patch) => patch.at <= position - !patch.isWrite && isPatchOf(label, patch));
}

/** Of a program's many segments, globals and heap blocks: those that the page's instructions touch, in that order. */
function ofInterest(labels) {
  if (!run.isCompiled) return labels;
  for (const label of labels) label.firstUse ??= patchesOf(label.space.number).find((patch) => isPatchOf(label, patch))?.at ?? -1;
  return labels.filter((label) => label.firstUse >= 0).toSorted((a, b) => a.firstUse - b.firstUse);
}

function drawMemory() {
  const step = currentStep();
  const arrays = ofInterest(run.labelsAfter(step).filter((label) => label.space.block === null));
  if (!arrays.length) return fill(byId("memory"));
  const after = positionAfter(step);
  const lastUse = new Map(arrays.map((label) => [label, lastPatchOf(label, after)?.at ?? -1]));
  const latest = arrays.toSorted((a, b) => lastUse.get(b) - lastUse.get(a));
  const recent = view.showsAllArrays ? arrays : latest.slice(0, MOST_ARRAYS);
  const shown = arrays.filter((label) => recent.includes(label));
  const hasRoom = shown.length <= 4 && run.vlen > 0;
  const lines = shown.map((label) => {
    const touches = touchesOf(step, label);
    const isOpen = hasRoom || touches.length > 0 || (run.vlen > 0 && label === latest[0]) || view.opened?.key === keyOf(label);
    return [arrayBar(label, touches, after), isOpen && valueLine(label, touches, after)];
  });
  const more = el("button.link", { onclick: () => change({ showsAllArrays: true }) }, `Show ${arrays.length - shown.length} more`);
  const hasStores = !step.isEnd && run.stepAt(after).stores.length > 0;
  const when = step.isEnd ? "" : `after this instruction${hasStores ? " and the scalar stores that follow it" : ""}`;
  fill(byId("memory"), heading(run.vlen ? "Memory" : "Global memory", when, accessKey("written earlier")), lines, shown.length < arrays.length && more);
  if (byId("memory").querySelector(".left-out") && !byId("lanes").querySelector(".left-out")) byId("memory").append(leftOutRemark());
}

function accessKey(earlier) {
  const entries = [["read", "read"], ["written", "written"], earlier && ["earlier", earlier]].filter(Boolean);
  return el("span.key", null, entries.map(([kind, name]) => el("span", null, el(`i.mark.${kind}`), name)));
}

const elementTypeOf = (label) => (label.dtype && bitsOf(label.dtype) >= 8 ? label.dtype : "uint8");

function arrayBar(label, touches, position) {
  const mark = (kind, { low, high }) => el(`i.mark.${kind}`, { style: { left: percent(low, label.size), width: percent(high - low, label.size) } });
  const every = Math.ceil(touches.length / MOST_MARKS);
  const marks = touches.filter((_, index) => index % every === 0).map((each) => mark(each.isWrite ? "written" : "read", each));
  const onclick = (event) => change({ opened: { key: keyOf(label), offset: fractionAcross(event) * label.size } });
  const dtype = elementTypeOf(label);
  const extent = label.shape.length > 1 ? label.shape.join("×") : grouped(Math.floor(label.size / sizeOf(dtype)));
  return el(
    "div.array",
    { dataset: { name: label.name } },
    el("span.label", { title: label.name }, el("b", null, label.name)),
    el("div.bar", { onclick, title: "Click to see the values here" }, writtenSoFar(label, position).map((each) => mark("earlier", each)), marks),
    el("span.type", null, `${extent} ${dtype}`),
  );
}

/** The parts of an array that writes on this page have reached, to the nearest small fraction of its length. */
function writtenSoFar(label, position) {
  const unit = Math.max(sizeOf(elementTypeOf(label)), label.size / MOST_MARKS);
  const reached = new Uint8Array(Math.ceil(label.size / unit) + 1);
  for (const patch of patchesOf(label.space.number)) {
    if (patch.at > position) break;
    for (const [low, high] of patch.isWrite ? (patch.stretches ??= stretchesOf(patch.area)) : []) {
      reached.fill(1, Math.max(0, (low - label.start) / unit), clamp(Math.ceil((high - label.start) / unit), 0, reached.length - 1));
    }
  }
  const stretches = [];
  reached.forEach((isReached, index) => {
    if (isReached && !reached[index - 1]) stretches.push({ low: index * unit, high: Math.min(reached.indexOf(0, index) * unit, label.size) });
  });
  return stretches;
}

/** One line of a label's elements: where it was clicked, or else where it was last used. */
function valueLine(label, touches, position) {
  const dtype = elementTypeOf(label);
  const [size, isOpened] = [sizeOf(dtype), view.opened?.key === keyOf(label)];
  const count = Math.floor(label.size / size);
  const used = touches[0]?.low ?? (lastPatchOf(label, position)?.area.low ?? 0) - label.start;
  const focus = clamp(Math.floor((isOpened ? view.opened.offset : used) / size), 0, count - 1);
  const [from, until] = [Math.max(0, focus - 64), Math.min(count, focus + 64)];
  const elementAt = contentsOf(label.space.number, label.start + from * size, label.start + until * size, position);
  const laneAt = (index) => elementAt(label.start + index * size, dtype);
  const width = columnWidth(range(Math.max(from, focus - 16), Math.min(until, focus + 32)).map(laneAt), view.format) * 0.85;
  const room = stageWidth() - LABEL_REM * remInPixels();
  const columns = clamp(Math.floor(room / (width + COLUMN_GAP)), 1, 32);
  const first = clamp(focus - (columns >= 8 ? focus % 4 : 0), 0, Math.max(0, count - columns));
  const shown = range(first, Math.min(count, first + columns));
  const cells = shown.map((index) => {
    const touch = touches.findLast(({ low, high }) => low < (index + 1) * size && high > index * size);
    const made = cell({ ...laneAt(index), state: touch ? "a" : "i" }, view.format, { dataset: { index } });
    made.classList.toggle("written", touch?.isWrite === true);
    return made;
  });
  const turn = (sign, text, title, isPossible) => {
    const onclick = () => change({ opened: { key: keyOf(label), offset: (first + sign * Math.max(1, columns - (columns % 4))) * size } });
    return count > columns && el("button", { onclick, title, ariaLabel: title, disabled: !isPossible }, text);
  };
  const pager = [turn(-1, "‹", "Earlier elements", first > 0), turn(1, "›", "Later elements", first + columns < count)];
  const style = { "--columns": columns, "--width": `${room / columns - COLUMN_GAP}px`, "--cell-size": "0.85rem" };
  return el(
    "div.values",
    { style, dataset: { name: label.name } },
    el("div.lane-line.cells", null, el("span.label.pager", null, pager), cells),
    el("div.lane-line.numbers", null, el("span.label"), shown.map((index) => el("span", null, index))),
  );
}
