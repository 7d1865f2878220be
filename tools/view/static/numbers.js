// The bits of one element as text, in each of the formats on offer.

const FORMATS = {
  short: "Rounded",
  exact: "Exact",
  hex: "Hex",
  binary: "Binary",
  signed: "Signed",
  unsigned: "Unsigned",
};

// Bits of exponent and of fraction.
const FLOATS = { float16: [5, 10], bfloat16: [8, 7], float32: [8, 23], float64: [11, 52] };
const SHORT_DIGITS = 3;

const sizeOf = (dtype) => (dtype === "bool" ? 1 : Number(dtype.match(/\d+$/)[0]) / 8);

function bitsAt(bytes, offset, size) {
  let bits = 0n;
  for (let index = size - 1; index >= 0; index--) bits = (bits << 8n) | BigInt(bytes[offset + index]);
  return bits;
}

function floatOf(bits, dtype) {
  const [exponentBits, fractionBits] = FLOATS[dtype];
  const top = 2 ** exponentBits - 1;
  const sign = bits >> BigInt(exponentBits + fractionBits) ? -1 : 1;
  const exponent = Number((bits >> BigInt(fractionBits)) & BigInt(top));
  const fraction = Number(BigInt.asUintN(fractionBits, bits)) / 2 ** fractionBits;
  if (exponent === top) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - (top >> 1));
}

/** The fewest digits that tell this value from its neighbours in its own type. */
function shortestDecimal(bits, dtype) {
  const value = floatOf(bits, dtype);
  if (dtype === "float64" || (Number.isInteger(value) && Math.abs(value) < 1e7)) return value;
  const gaps = [bits - 1n, bits + 1n].map((other) => Math.abs(floatOf(other, dtype) - value));
  const tolerance = Math.min(...gaps) / 2;
  const candidates = range(1, 10).map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.abs(candidate - value) < tolerance) ?? value;
}

function floatText(bits, dtype, isShort) {
  const value = floatOf(bits, dtype);
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  if (value === 0) return Object.is(value, -0) ? "-0" : "0";
  const size = Math.abs(value);
  const isPlain = size >= 1e-3 && size < 1e7;
  const decimal = shortestDecimal(bits, dtype);
  const exact = isPlain ? String(decimal) : decimal.toExponential().replace("+", "");
  if (!isShort || exact.replace("-", "").length <= SHORT_DIGITS + 2) return exact;
  if (!isPlain) return value.toExponential(SHORT_DIGITS - 1).replace("+", "");
  // Zeros at the end stay, so that a rounded 1.00 is not taken for an exact 1.
  return size >= 99.95 ? value.toFixed(Number.isInteger(value) ? 0 : 1) : value.toPrecision(SHORT_DIGITS);
}

function textOf(bits, dtype, format) {
  const width = 8 * sizeOf(dtype);
  if (dtype === "bool") return String(bits);
  if (format === "hex") return bits.toString(16).padStart(width / 4, "0");
  if (format === "binary") return bits.toString(2).padStart(width, "0");
  if (format === "unsigned") return String(bits);
  if (format === "signed" || dtype.startsWith("int")) return String(BigInt.asIntN(width, bits));
  return dtype in FLOATS ? floatText(bits, dtype, format === "short") : String(bits);
}
