// A Python kernel's vectors are values, and have no registers. This gives each a group, as a compiler might.

const REGISTERS = 32;
// From v8 up, as compilers go, which leaves v0 for masks as long as can be.
const PREFERRED = [...range(8, REGISTERS), ...range(1, 8), 0];
let placementOfValue = null;

const vectorsOf = (step) => present([step.reads, step.result]).filter((each) => Number.isInteger(each.value) && isVector(each));
const isVector = ({ value, role }) => (run.holds(value) ? run.stepAt(value).result?.value === value : role.startsWith("v"));

/** Each value that the page meets: its registers, their alignment, and the first and last step that need it. */
function lifetimes() {
  const lives = new Map();
  for (const step of run.steps) {
    for (const { value, role, dtype, count, shape } of vectorsOf(step)) {
      if (!lives.has(value)) {
        const fields = shape.length > 1 ? shape[0] : 1;
        const group = dtype === "bool" ? 1 : Math.ceil(((count / fields) * bitsOf(dtype)) / run.vlen);
        lives.set(value, { value, group, size: fields * group, born: Math.max(value, run.first - 1) });
      }
      const life = lives.get(value);
      life.last = step.position;
      life.isMask ||= role === "vm" || role === "v0";
    }
  }
  return [...lives.values()].sort((a, b) => a.born - b.born);
}

/** Sets `first` of each life, or leaves it undefined where no aligned group is free. */
function placeValues() {
  const lives = lifetimes();
  const busyUntil = new Array(REGISTERS).fill(-Infinity);
  for (const life of lives) {
    const aligned = [...(life.isMask ? [0] : []), ...PREFERRED].filter((first) => first % life.group === 0 && first + life.size <= REGISTERS);
    const freeBefore = (position) => aligned.find((first) => busyUntil.slice(first, first + life.size).every((until) => until < position));
    const old = run.stepAt(life.born)?.reads.find(({ role }) => role === "vd");
    const inherited = placementOfValue.get(old?.value);
    // A result takes over its old `vd`, or else a free group, or else that of an operand which is not needed again.
    life.first = inherited?.last === life.born && inherited.size === life.size ? inherited.first : undefined;
    life.first ??= freeBefore(life.born) ?? freeBefore(life.born + 1);
    if (life.first !== undefined) busyUntil.fill(life.last, life.first, life.first + life.size);
    placementOfValue.set(life.value, life);
  }
}

function illustrativeRegisters(step) {
  if (!placementOfValue) {
    placementOfValue = new Map();
    placeValues();
  }
  if (!placementOfValue.size || step.isEnd) return null;
  const live = [...placementOfValue.values()].filter(({ born, last }) => born <= step.position && step.position <= last);
  const made = live.find(({ born }) => born === step.position);
  const isOverwritten = (life) => life !== made && life.first < made?.first + made?.size && made.first < life.first + life.size;
  const nameOf = ({ value, born }) => valueName(value, born === step.position ? run.stepAt(born + 1) : step);
  const groups = live
    .filter((life) => life.first !== undefined && !isOverwritten(life))
    .map((life) => {
      const use = life === made ? "written" : step.reads.some(({ value }) => value === life.value) ? "read" : "";
      const properties = { disabled: !run.holds(life.value), onclick: () => goTo(life.value), dataset: { value: life.value } };
      return registerGroup(life.first, life.size, nameOf(life), use, properties);
    });
  const homeless = live.filter((life) => life.first === undefined);
  return [
    heading("Registers", "illustrative: a Python kernel has values, and a compiler may place them otherwise"),
    registerFile(groups),
    homeless.length > 0 && remark(`No aligned group is free for ${homeless.slice(0, 8).map(nameOf).join(", ")}${homeless.length > 8 ? " and more" : ""}: a compiler would have to move or spill.`),
  ];
}
