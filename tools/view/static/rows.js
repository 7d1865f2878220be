// The operands and the result of a step as rows of lanes, and the links between their lanes.

const LONGEST_GAP_SHOWN = 3;
const bitsOf = (dtype) => ({ bit: 1, int4: 4 })[dtype] ?? 8 * sizeOf(dtype);
const letterAt = (letters, length, lane, usual) => (length ? letters[lane % length] && String.fromCharCode(letters[lane % length]) : usual);

/** The lanes of a vector value: {dtype, count, data, states, notes}. A letter that was left out hides its lane. */
function valueLanes({ dtype, data, states, notes }) {
  const [bytes, size] = [run.blobs[data], sizeOf(dtype)];
  const letter = ([blob, length] = [], lane, usual) => letterAt(run.blobs[blob], length, lane, usual);
  return (lane) => {
    const [state, note] = [letter(states, lane, "a"), letter(notes, lane, ".")];
    const isKnown = state && note && (lane + 1) * size <= bytes.length;
    return { bits: isKnown ? bitsAt(bytes, lane * size, size) : null, dtype, state: state ?? "i", note: note ?? "." };
  };
}

/** An access to memory or registers, by lane: how many there are, where each lies, and what it holds. */
class PlacedLanes {
  constructor(access) {
    Object.assign(this, access, { width: bitsOf(access.dtype), starts: run.listed(access.area.starts) });
    this.elements = access.lanes && new Map(run.listed(access.lanes).map((lane, element) => [lane, element]));
    this.hasAllLanes = !access.lanes || run.holdsAll([access.lanes]);
  }

  elementOf(lane) {
    return this.elements ? this.elements.get(lane) : lane < this.count ? lane : undefined;
  }

  offsetOf(lane) {
    const byte = (this.elementOf(lane) * this.width) >> 3;
    const start = this.starts[Math.floor(byte / this.area.size)];
    return this.elementOf(lane) === undefined || start === undefined ? undefined : start + (byte % this.area.size);
  }

  /** Null for a lane that the access passed over. */
  lane(lane) {
    const element = this.elementOf(lane);
    if (element === undefined && this.hasAllLanes) return null;
    const [byte, size] = [(element * this.width) >> 3, Math.ceil(this.width / 8)];
    const [bytes, marks] = [run.blobs[this.data], run.blobs[this.marks]];
    const dtype = { bit: "bool", int4: "int8" }[this.dtype] ?? this.dtype;
    const note = marks?.subarray(byte, byte + size).some(Boolean) ? "u" : ".";
    if (element === undefined || byte + size > Math.min(bytes.length, marks?.length ?? Infinity)) return { bits: null, dtype, note: "." };
    const bits = bitsAt(bytes, byte, size) >> BigInt((element * this.width) % 8);
    return { bits: this.width === 4 ? BigInt.asUintN(8, BigInt.asIntN(4, bits)) : BigInt.asUintN(this.width, bits), dtype, note };
  }
}

/** A row is {role, name, dtype, count, lane(n), isResult, placed, parts}, and a field of a tuple has its `first` lane. */
function rowsOf(step) {
  const labels = run.labelsAfter(step);
  const result = step.result && { ...step.result, lane: valueLanes(step.result), isResult: true };
  const operands = step.reads.map((read) => {
    const placed = read.area && new PlacedLanes(read);
    const count = read.lanes && !read.links ? Math.max(read.span, result?.count ?? 0) : (read.span ?? read.count);
    return { ...read, count, placed, isOld: read.role === result?.role, lane: placed ? (lane) => placed.lane(lane) : valueLanes(read) };
  });
  const write = step.writes.findLast((each) => each.role === result?.role);
  if (write) result.placed = new PlacedLanes(write);
  const rows = present([operands, result]).filter((row) => row.count > 0);
  for (const row of rows) row.isSwept = step.footprints.some(({ role }) => role === row.role);
  for (const row of rows.filter(({ placed }) => run.isIn(placed?.area, "x"))) {
    const held = row.lane;
    row.lane = (lane) => ({ ...held(lane), isScalarRegister: true });
  }
  const links = linksOf(step, operands, result);
  for (const row of operands) giveStates(row, result, links, step.vl);
  for (const row of rows) {
    row.label = row.placed && labelAt(labels, row.placed.area.space, row.placed.area.low);
    row.name = row.label?.name ?? valueName(row.value, row.isResult ? run.stepAt(step.position + 1) : step);
    const isPart = row.label && !row.isResult && operands.filter(({ role }) => role === row.role).length > 1;
    if (isPart) row.name += `[${elementNumber(row.placed.area.low - row.label.start, row.placed.width / 8)}]`;
  }
  const fields = rows.flatMap(fieldsOf);
  fields.forEach((row, index) => Object.assign(row, { index, parts: partsOf(row, step) }));
  const locate = (whole, lane) => fields.findLast((row) => row.whole === whole && row.first <= lane);
  const located = links.flatMap(({ source, from, to }) => {
    const [fromRow, toRow] = [locate(source, from), locate(result, to)];
    return fromRow && toRow ? { fromRow: fromRow.index, from: from - fromRow.first, toRow: toRow.index, to: to - toRow.first } : [];
  });
  return { rows: fields, links: located };
}

/** `%7`, after the name of a local that holds it. */
function valueName(value, step) {
  const local = step.frames[0]?.locals.map((index) => run.pairs[index]).findLast(([, , maker]) => maker === value);
  return Number.isInteger(value) ? `${local?.[0] ?? ""} %${value}`.trim() : "";
}

const isGlobal = (placed) => run.spaces[placed.area.space].block === null;

/** RVV's loads and stores, and AscendC's gathers and scatters, show memory as it lies, so that its order can be seen. */
function isSpread({ placed, isSwept }) {
  if (!placed || placed.width < 8) return false;
  return run.vlen ? isGlobal(placed) : !isSwept && placed.area.count > 1 && 8 * placed.area.size === placed.width;
}

function linksOf(step, operands, result) {
  if (!result) return [];
  const active = () => range(0, result.count).filter((lane) => result.lane(lane).state === "a");
  const stored = isSpread(result) && (operands.find((row) => row.role === "vs3") ?? operands.findLast((row) => row.count === 1));
  return operands.flatMap((source) => {
    if (source.links) {
      const [to, from] = source.links.map((numbers) => run.listed(numbers));
      return range(0, Math.min(to.length, from.length)).map((index) => ({ source, from: from[index], to: to[index] }));
    }
    if (!isSpread(source) && source !== stored) return [];
    const placed = source === stored ? result.placed : source.placed;
    return active().flatMap((lane) => (placed.offsetOf(lane) === undefined ? [] : { source, from: lane, to: lane }));
  });
}

/** An operand's lanes show the part that they play in this instruction, whatever they were in the one that made them. */
function giveStates(row, result, links, vl) {
  const used = row.links && new Set(links.filter((link) => link.source === row).map((link) => link.from));
  const isCut = row.links && !run.holdsAll(row.links);
  const held = row.lane;
  const stateOf = (lane) => {
    const inResult = result && lane < result.count && row.count > 1 ? result.lane(lane).state : "a";
    if (row.keeps?.includes(inResult)) return "a";
    if (used) return used.has(lane) || isCut ? "a" : "i";
    if (vl === undefined || row.shape?.length > 1 || isSpread(row)) return inResult;
    return lane >= vl && row.count > 1 ? "t" : inResult === "m" ? "m" : "a";
  };
  row.lane = (lane) => {
    const found = held(lane);
    const state = stateOf(lane);
    return found ? { ...found, state, note: found.note === "u" ? "u" : "." } : { isBlank: true, state: state === "a" ? "i" : state };
  };
}

function fieldsOf(whole) {
  if (!run.vlen || !(whole.shape?.length > 1) || isSpread(whole)) return [{ ...whole, whole, first: 0 }];
  const count = whole.shape.at(-1);
  return range(0, whole.count / count).map((field) => {
    const first = field * count;
    return { ...whole, whole, first, count, field, fields: whole.count / count, role: `${whole.role}.${field}`, lane: (lane) => whole.lane(first + lane) };
  });
}

/** How a row divides into the registers of its group, or into repeats: {lanes, noun, first}. */
function partsOf(row, step) {
  const width = row.dtype === "bool" ? 1 : bitsOf(row.dtype);
  if (!run.vlen) {
    const lanes = step.result?.shape.length > 1 && !row.links && row.count === step.result.count ? step.result.shape.at(-1) : 0;
    return lanes ? { lanes, noun: "repeat ", first: 0 } : null;
  }
  const lanes = run.vlen / width;
  const isInRegisters = run.isIn(row.placed?.area, "v");
  if (isInRegisters && row.count > lanes) return { lanes, noun: "v", first: Math.floor((8 * row.placed.area.low) / run.vlen + row.first / lanes) };
  return row.count > lanes && !isSpread(row) ? { lanes, noun: "register ", first: 1, suffix: ` of ${row.count / lanes}` } : null;
}

const partName = ({ noun, first, suffix = "" }, part) => `${noun}${first + part}${suffix}`;

/** A row laid out in columns, one for each lane. */
class Track {
  isSpread = false;

  constructor(row) {
    this.row = row;
    this.length = row.count;
  }

  columnOf = (lane) => lane;
  lanesAt = (column) => [column];
  captionAt = (column) => column;
  laneAt = (column) => this.row.lane(column);

  nameOf(lane) {
    const { placed, label, first } = this.row;
    const offset = placed?.offsetOf(first + lane);
    if (offset === undefined || !label || (run.vlen && !this.isSpread)) return this.row.count > 1 ? `lane ${lane}` : "";
    return `lane ${lane} at ${label.name}[${elementNumber(offset - label.start, placed.width / 8)}]`;
  }
}

const elementNumber = (bytes, size) => (bytes % size ? `${bytes}B` : bytes / size);

/** A row in memory laid out by address, with the elements between those that it touches. Long gaps are folded. */
class SpreadTrack extends Track {
  isSpread = true;

  constructor(row, position) {
    super(row);
    const { placed, label } = row;
    const size = placed.width / 8;
    const touched = range(0, row.count).filter((lane) => placed.offsetOf(lane) !== undefined);
    const columns = [];
    for (const [offset, lanes] of [...groupBy(touched, (lane) => placed.offsetOf(lane))].sort(([a], [b]) => a - b)) {
      const from = (columns.at(-1)?.offset ?? offset - size) + size;
      const gap = (offset - from) / size;
      if (Number.isInteger(gap) && gap <= LONGEST_GAP_SHOWN) columns.push(...range(0, gap).map((index) => ({ offset: from + index * size })));
      else if (gap > 0) columns.push({ skipped: elementNumber(offset - from, size) });
      columns.push({ offset, lanes });
    }
    const columnOfLane = new Map(columns.flatMap(({ lanes = [] }, column) => lanes.map((lane) => [lane, column])));
    this.length = columns.length;
    this.columnOf = (lane) => columnOfLane.get(lane) ?? 0;
    this.lanesAt = (column) => columns[column].lanes ?? [];
    this.captionAt = (column) => (columns[column].skipped ? "" : elementNumber(columns[column].offset - (label?.start ?? 0), size));
    this.laneAt = (column) => {
      const { offset, lanes, skipped } = columns[column];
      if (skipped) return { isBlank: true, skipped };
      return lanes ? row.lane(lanes.at(-1)) : contentsOf(placed.area.space, offset, offset + size, position)(offset, placed.dtype);
    };
  }
}

let laidOut = null;

function layoutOf(step) {
  if (laidOut?.step !== step) {
    const { rows, links } = rowsOf(step);
    const tracks = rows.map((row) => (isSpread(row) ? new SpreadTrack(row, step.position) : new Track(row)));
    const shown = tracks.filter((track) => track.length > 0);
    const isShown = (index) => tracks[index].length > 0;
    laidOut = { step, tracks: shown, links: links.filter((link) => isShown(link.fromRow) && isShown(link.toRow)) };
  }
  return laidOut;
}
