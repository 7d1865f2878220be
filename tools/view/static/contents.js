// What memory and registers hold at a position, worked out by looking back for each byte's last write.

const [UNSEEN, UNKNOWN, DEFINED, UNDEFINED] = [0, 1, 2, 3];
let patchesOfSpace = null;

/** A patch says what some bytes hold from position `at` on. Reads count too, for bytes that were otherwise left out. */
function patchesOf(space) {
  const stamped = (accesses, at, isWrite) => accesses.filter((each) => each.area).map((each) => ({ ...each, at, isWrite }));
  patchesOfSpace ??= groupBy(
    [
      ...stamped(run.initial, run.first, false),
      ...run.steps.flatMap(({ position, stores, reads, writes }) => [
        ...stamped(stores, position, true),
        ...stamped(reads, position, false),
        ...stamped(writes, position + 1, true),
      ]),
    ],
    (patch) => patch.area.space,
  );
  return patchesOfSpace.get(space) ?? [];
}

/** Returns a function that gives the element at an offset between `low` and `high`, as a lane. */
function contentsOf(space, low, high, position) {
  const bytes = new Uint8Array(high - low);
  const status = new Uint8Array(high - low);
  const patches = patchesOf(space);
  let missing = bytes.length;
  for (let index = countUpTo(patches, position, (patch) => patch.at) - 1; index >= 0 && missing; index--) {
    const { area } = patches[index];
    if (area.low < high && area.high > low) missing -= applyPatch(patches[index], low, bytes, status);
  }
  return (offset, dtype) => {
    const marks = status.subarray(offset - low, offset - low + sizeOf(dtype));
    const isKnown = marks.length === sizeOf(dtype) && marks.every((mark) => mark >= DEFINED);
    const bits = isKnown ? bitsAt(bytes, offset - low, marks.length) : null;
    return { bits, dtype, state: "i", note: isKnown && marks.includes(UNDEFINED) ? "u" : "." };
  };
}

/** Fill in the bytes that no later patch has, and count them. A write whose data was left out hides older values. */
function applyPatch({ area, data, marks, isWrite }, low, bytes, status) {
  const starts = run.listed(area.starts);
  const [values, undefinedBytes] = [run.blobs[data], run.blobs[marks]];
  const known = Math.min(values.length, undefinedBytes?.length ?? Infinity);
  let filled = 0;
  const cover = (start, size, source) => {
    for (let at = Math.max(start - low, 0); at < Math.min(start + size - low, bytes.length); at++) {
      const index = source + at + low - start;
      if (status[at] !== UNSEEN || (index >= known && !isWrite)) continue;
      status[at] = index >= known ? UNKNOWN : undefinedBytes?.[index] ? UNDEFINED : DEFINED;
      bytes[at] = values[index];
      filled++;
    }
  };
  starts.forEach((start, piece) => cover(start, area.size, piece * area.size));
  if (starts.length < area.count) cover(area.low, area.high - area.low, Infinity);
  return filled;
}

/** The stretches [low, high) of an area, in order and joined. Where its pieces were left out, its whole extent. */
function stretchesOf(area) {
  const starts = run.listed(area.starts).sort((a, b) => a - b);
  if (starts.length < area.count) return [[area.low, area.high]];
  const stretches = [];
  for (const start of starts) {
    if (stretches.at(-1)?.[1] >= start) stretches.at(-1)[1] = start + area.size;
    else stretches.push([start, start + area.size]);
  }
  return stretches;
}

/** The smallest label that covers a byte. */
function labelAt(labels, space, offset) {
  const covering = labels.filter((label) => label.space.number === space && offset >= label.start && offset < label.start + label.size);
  return covering.reverse().sort((a, b) => a.size - b.size || b.at - a.at)[0];
}
