// Building elements. Text from a run only ever becomes a text node or an attribute's value, never markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const range = (start, stop) => Array.from({ length: Math.max(0, stop - start) }, (_, index) => start + index);
const grouped = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const baseName = (path) => path.split(/[\\/]/).pop();
const percent = (part, whole) => `${(100 * part) / (whole || 1)}%`;
const remInPixels = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
const stageWidth = () => byId("instruction").clientWidth;
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("div.cell.tail", {title, onclick, style}, ...children)`. Children that are null, false or "" are skipped. */
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const { style, dataset, ...rest } = properties ?? {};
  for (const [name, value] of Object.entries(style ?? {})) element.style.setProperty(name, value);
  Object.assign(element.dataset, dataset);
  Object.assign(element, rest);
  element.append(...present(children));
  return element;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Replace what an element holds. A section with nothing to say takes no room. */
function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

const heading = (title, ...rest) => el("h2", null, el("span", null, title), rest);
const remark = (...text) => el("p.remark", null, text);

/** How far along an element a click fell, from 0 to just under 1. */
function fractionAcross(event, element = event.currentTarget) {
  const box = element.getBoundingClientRect();
  return clamp((event.clientX - box.left) / box.width, 0, 0.999999);
}

/** How many of the ascending `items` have a key of at most `value`. */
function countUpTo(items, value, key = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}
