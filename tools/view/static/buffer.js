// Ascend's unified buffer: its named buffers, and the 32-byte blocks that each repeat or burst of an instruction touches.

const BLOCK = 32;
const BLOCK_LINES = 2;
const SHADES = 2;

function drawBuffer() {
  const step = currentStep();
  const space = Object.values(run.spaces).find((each) => each.name === "ub" && each.block === step.block);
  if (!space) return fill(byId("buffer"));
  const buffers = run.labelsAfter(step).filter((label) => label.space === space).sort((a, b) => a.start - b.start);
  const uses = usesOf(step, space);
  const opened = buffers.find((label) => keyOf(label) === view.opened?.key);
  const taken = Math.max(0, ...buffers.map((label) => label.start + label.size));
  const extent = Math.max(taken, BLOCK, ...uses.map((use) => use.area.high));
  fill(
    byId("buffer"),
    heading("Unified buffer", `the first ${grouped(extent)} of ${grouped(space.size)} bytes`, accessKey()),
    el("div.buffers", null, buffers.map((label) => bufferBox(label, extent, touchesOf(step, label)))),
    opened && [remark(`${opened.name}, after this instruction`), valueLine(opened, touchesOf(step, opened), positionAfter(step))],
    uses.map((use) => footprintLines(use, buffers, step)),
    uses.length > 0 && remark("A square is a 32-byte block, numbered by the repeat or burst that reaches it (+ if several do). Dashed ones are masked off."),
  );
}

function usesOf(step, space) {
  const inSpace = (accesses, isWrite) =>
    accesses
      .filter(({ area }) => area?.space === space.number && area.high > area.low)
      .map((access) => ({ ...access, isWrite, footprint: footprintOf(step, access) }));
  return [...inSpace(step.reads, false), ...inSpace(step.writes, true)];
}

/** A call that sweeps an operand in several parts has a footprint for each. */
function footprintOf(step, { role, area }) {
  const own = step.footprints.filter((each) => each.role === role);
  return own.findLast(({ start }) => start <= area.low) ?? own[0];
}

function bufferBox(label, extent, touches) {
  const kind = touches.length ? (touches.at(-1).isWrite ? "written" : "read") : "";
  const onclick = (event) => change({ opened: { key: keyOf(label), offset: event.detail ? fractionAcross(event) * label.size : 0 } });
  const title = `${label.name}: ${grouped(label.size)} bytes from byte ${grouped(label.start)}. Click to see its values`;
  const style = { left: percent(label.start, extent), width: percent(label.size, extent) };
  return el(`button.buffer.${kind}`, { style, title, onclick }, label.name);
}

/** For each block that an access reaches: the repeats or bursts that cover it, and which of its bytes are touched. */
function blocksOf({ area, footprint }) {
  const blocks = new Map();
  const blockAt = (offset) => {
    const number = Math.floor(offset / BLOCK);
    if (!blocks.has(number)) blocks.set(number, { turns: new Set(), touched: [] });
    return blocks.get(number);
  };
  const cover = (low, high, visit) => {
    for (let at = low; at < high; at += BLOCK - (at % BLOCK)) visit(blockAt(at), at % BLOCK, Math.min(BLOCK, (at % BLOCK) + high - at));
  };
  for (const [low, high] of stretchesOf(area)) cover(low, high, (block, from, until) => block.touched.push([from, until]));
  if (footprint) {
    const { start, repeats, repeat_stride, blocks: count, block_stride, block_bytes } = footprint;
    run.listed({ start, axes: [[repeats, repeat_stride], [count, block_stride]] }).forEach((first, index) => {
      cover(first, first + block_bytes, (block) => block.turns.add(Math.floor(index / count)));
    });
  } else if (area.size >= BLOCK) {
    run.listed(area.starts).forEach((first, burst) => cover(first, first + area.size, (block) => block.turns.add(burst)));
  }
  return blocks;
}

function footprintLines(use, buffers, step) {
  const blocks = blocksOf(use);
  const [lowest, highest] = [...blocks.keys()].reduce(([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, 0]);
  const perLine = Math.max(8, 8 * Math.floor((stageWidth() / remInPixels() - LABEL_REM) / (8 * 1.25)));
  const perPage = perLine * BLOCK_LINES;
  const placed = new PlacedLanes(use);
  const picked = view.lane === null ? undefined : Math.floor(placed.offsetOf(view.lane) / BLOCK);
  const first = lowest + Math.floor(((picked || lowest) - lowest) / perPage) * perPage;
  const shown = range(first, Math.min(highest + 1, first + perPage));
  const noun = use.footprint ? "repeat" : "burst";
  const pick = (number) => {
    const lane = range(0, use.count).find((each) => Math.floor(placed.offsetOf(each) / BLOCK) === number);
    if (lane !== undefined) change({ lane, row: layoutOf(step).tracks.find(({ row }) => row.role === use.role)?.row.index ?? null });
  };
  const squares = shown.map((number) => blockSquare(number, blocks.get(number), noun, number === picked, () => pick(number)));
  const name = labelAt(buffers, use.area.space, use.area.low)?.name;
  return el(
    `div.footprint.${use.isWrite ? "written" : "read"}`,
    { dataset: { role: use.role } },
    el("span.label", { title: name ?? "" }, el("b", null, use.role), el("small", null, name)),
    el("div.blocks", { style: { "--columns": perLine } }, squares),
    el("p.caption", null, footprintCaption(use, shown, lowest, highest)),
  );
}

function blockSquare(number, block, noun, isPicked, onclick) {
  const place = `block ${number}, at byte ${number * BLOCK}`;
  if (!block) return el("span.block.gap", { title: `${place}: passed over`, dataset: { block: number } });
  const turns = [...block.turns];
  const parts = block.touched.map(([from, until]) => el("i", { style: { left: percent(from, BLOCK), width: percent(until - from, BLOCK) } }));
  const title = `${place}${turns.length ? `: ${noun} ${turns.slice(0, 16).join(", ")}${turns.length > 16 ? " and more" : ""}` : ""}`;
  const selector = `span.block.shade-${(turns[0] ?? 0) % SHADES}.${isPicked ? "related" : ""}.${parts.length ? "" : "unused"}`;
  return el(selector, { title, onclick, dataset: { block: number } }, parts, el("span", null, turns[0], turns.length > 1 && "+"));
}

function footprintCaption({ footprint, area }, shown, lowest, highest) {
  const inBlocks = (bytes) => (bytes % BLOCK ? counted(bytes, "byte") : counted(bytes / BLOCK, "block"));
  const shape = footprint
    ? [counted(footprint.repeats, "repeat"), `repeat stride ${inBlocks(footprint.repeat_stride)}`, footprint.blocks > 1 && `block stride ${inBlocks(footprint.block_stride)}`]
    : [`${counted(area.count, area.size >= BLOCK ? "burst" : "piece")} of ${inBlocks(area.size)}`];
  const span = shown.length > highest - lowest ? "" : `showing ${shown[0]}–${shown.at(-1)} of `;
  const doubt = !run.holdsAll([area.starts]) && "which bytes are touched was left out to keep this page small";
  return present([shape, lowest === highest ? `block ${lowest}` : `${span}blocks ${lowest}–${highest}`, doubt]).join(" · ");
}
