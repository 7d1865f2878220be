// The run that the page carries. capture.py and packing.py make it.

class RecordedRun {
  /** The payload is gzip in base64: one line of JSON, and then the blobs end to end. */
  static async unpack(base64) {
    const letters = atob(base64);
    const packed = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const lineEnd = bytes.indexOf(10);
    const [facts, lengths] = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
    let offset = lineEnd + 1;
    return new RecordedRun(facts, lengths.map((length) => bytes.subarray(offset, (offset += length))));
  }

  constructor(facts, blobs) {
    Object.assign(this, facts, { blobs });
    this.steps.forEach((step, index) => Object.assign(step, { ...EMPTY_STEP, ...step, position: this.first + index }));
    for (const label of this.labels.flat()) label.space = this.spaces[label.space];
    const instructions = this.steps.slice(0, -1);
    this.steps.at(-1).isEnd = true;
    this.stepsOfCore = new Map([...groupBy(instructions, (step) => step.core)].sort(([a], [b]) => a - b));
    const routeOf = (steps) => [...steps.map((step) => step.position), this.stop];
    this.routes = new Map([[null, instructions], ...this.stepsOfCore].map(([core, steps]) => [core, routeOf(steps)]));
    this.pipes = [...new Set(instructions.map((step) => step.pipe))].sort((a, b) => pipeRank(a) - pipeRank(b));
    this.hasLocals = this.steps.some((step) => step.frames.some((frame) => frame.locals.length));
    this.hasCalls = this.steps.some((step) => step.frames.length > 1);
    this.findingsByPosition = new Map();
    for (const finding of this.findings) {
      for (const position of finding.positions.filter((each) => this.shows(each))) {
        this.findingsByPosition.set(position, [...this.findingsAt(position), finding]);
      }
    }
    const compiled = new Map(instructions.filter((step) => step.pc !== null).map((step) => [step.pc, step]));
    this.isCompiled = compiled.size > 0;
    const lineOfStep = ({ site }) => `${this.sites[site].file}:${this.sites[site].line}`;
    this.assemblyOfLine = groupBy([...compiled.values()].sort((a, b) => a.pc - b.pc), lineOfStep);
  }

  stepAt(position) {
    return this.steps[position - this.first];
  }

  /** Whether the page has the instruction with this number. */
  holds(position) {
    return Number.isInteger(position) && position >= this.first && position < this.stop;
  }

  /** The same, but the end of the run counts too. */
  shows(position) {
    return this.holds(position) || (position === this.length && position === this.stop);
  }

  previousOf(step) {
    const previous = this.stepAt(step.position - 1);
    return previous?.block === step.block ? previous : undefined;
  }

  findingsAt(position) {
    return this.findingsByPosition.get(position) ?? [];
  }

  /** The labels in force once a step has run, in global memory and in its block's own spaces. */
  labelsAfter({ position, block }) {
    return this.labels
      .filter(([{ space }]) => space.block === null || space.block === block)
      .map((history) => history[countUpTo(history, position + 1, (label) => label.at) - 1])
      .filter((label) => label?.size);
  }

  /** Whether an area lies in a block's own space of this name. An array may have the same name. */
  isIn(area, name) {
    const space = this.spaces[area?.space];
    return space?.name === name && space.block !== null;
  }

  holdsAll(lists) {
    return lists.every((numbers) => !numbers.isCut && (numbers.axes || this.blobs[numbers.steps].length === 4 * numbers.count));
  }

  /** Numbers as an array: a grid in full, and a list as far as the page holds it. */
  listed({ start, axes, steps }) {
    if (axes) {
      const along = (values, [count, stride]) => values.flatMap((value) => range(0, count).map((index) => value + index * stride));
      return axes.reduce(along, [start]);
    }
    const bytes = this.blobs[steps];
    const differences = new Int32Array(bytes.slice(0, bytes.length & ~3).buffer);
    return Array.from(differences, (difference) => (start += difference));
  }
}

const EMPTY_STEP = { site: null, pc: null, waits: false, config: [], state: [], frames: [], reads: [], writes: [], footprints: [], stores: [] };

/** Pipes are listed in the order in which data passes through them. */
const pipeRank = (pipe) => ["scalar", "S", "MTE2", "memory", "vector", "V", "MTE3"].indexOf(pipe) >>> 0;
