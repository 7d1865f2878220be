// One lane or element as a cell. A lane is {bits, dtype, state, note}, and its bits are null if they were left out.
// One that `isBlank` has no value to show.

const STATE_NAMES = { a: "active", m: "masked", t: "tail", i: "idle" };
const NOTE_NAMES = { u: "undefined", c: "clamped" };
const LEFT_OUT = "⋯";

function cellText(lane, format) {
  if (lane.isBlank) return "";
  if (lane.bits === null) return LEFT_OUT;
  const showsBits = format === "hex" || format === "binary";
  if (lane.note === "u" && !showsBits) return "?";
  const text = textOf(lane.bits, lane.dtype, format);
  const mayBeAddress = lane.isScalarRegister && format === "short" && !(lane.dtype in FLOATS) && text.length > 7;
  return mayBeAddress ? `0x${lane.bits.toString(16)}` : text;
}

function describeLane(lane) {
  if (lane.isBlank) return "not read";
  const words = { a: "", m: "masked off", t: "tail", u: "undefined", c: "did not fit, and was clamped or wrapped" };
  const value =
    lane.bits === null
      ? "left out of this page"
      : `${textOf(lane.bits, lane.dtype, "exact")} (0x${textOf(lane.bits, lane.dtype, "hex")})`;
  return [value, words[lane.state], words[lane.note]].filter(Boolean).join(", ");
}

function cell(lane, format, properties) {
  const classes = [STATE_NAMES[lane.state], NOTE_NAMES[lane.note], lane.bits === null && "left-out"];
  const selector = `span.cell.${classes.filter(Boolean).join(".")}`;
  return el(selector, { title: describeLane(lane), ...properties }, cellText(lane, format));
}

/** The width in pixels of a column that holds any of these lanes. */
function columnWidth(lanes, format) {
  const longest = lanes.reduce((most, lane) => Math.max(most, cellText(lane, format).length), 3);
  return (longest * 0.59 + 0.7) * remInPixels();
}

function leftOutRemark() {
  return remark(
    `${LEFT_OUT} marks values that were left out to keep this page small. A narrower `,
    el("code", null, "--range"),
    " keeps more of them.",
  );
}
