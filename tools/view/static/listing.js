// The instructions around the current one, and the locals of the code that issued it.

function drawListing() {
  const rows = innerHeight < 48 * remInPixels() ? 5 : 7;
  const positions = route();
  const first = clamp(placeOnRoute() - (rows >> 1), 0, Math.max(0, positions.length - rows));
  const entries = positions.slice(first, first + rows).map((position) => entryOf(run.stepAt(position)));
  fill(byId("listing"), heading("Instructions"), el("div.entries", null, entries));
}

function entryOf(step) {
  const [finding] = run.findingsAt(step.position);
  return el(
    step.position === view.position ? "div.entry.current" : "div.entry",
    { onclick: () => goTo(step.position), title: step.text ?? "" },
    el("span.number", null, step.position),
    finding && el(`span.sign.${finding.severity}`, { title: finding.code }, SIGNS[finding.severity]),
    step.isEnd ? el("i", null, run.ending.title) : [el("b", null, step.name), el("span.operands", null, step.text)],
  );
}

function drawLocals() {
  const step = currentStep();
  if (!(run.hasLocals || run.hasCalls) || (step.isEnd && !step.frames.length)) return fill(byId("locals"));
  const frame = step.frames[view.frame];
  const before = run.previousOf(step)?.frames.at(view.frame - step.frames.length);
  const options = step.frames.map(({ name, site }, index) =>
    el("option", { selected: index === view.frame }, `${name}, line ${run.sites[site].line}`),
  );
  const choose = (event) => change({ frame: event.target.selectedIndex });
  const choice = options.length > 1 ? el("select", { onchange: choose, ariaLabel: "Frame" }, options) : frame?.name;
  const earlier = before?.name === frame?.name ? before?.locals : undefined;
  fill(byId("locals"), heading(run.hasLocals ? "Locals" : "Function", choice), run.hasLocals && pairList(frame?.locals ?? [], earlier));
  if (frame) revealLocalsOf(run.sites[frame.site].text);
}

/** Where not all fit, the last one that the line names is scrolled into view. */
function revealLocalsOf(line) {
  const words = new Set(line.match(/\w+/g));
  const pair = [...byId("locals").querySelectorAll(".pair")].findLast((each) => words.has(each.dataset.name.split(".").at(-1)));
  if (pair) pair.parentNode.scrollTop = pair.offsetTop + pair.offsetHeight - pair.parentNode.clientHeight;
}

/** Names and values. Those that differ from `earlier` stand out, and a vector leads to the instruction that made it. */
function pairList(pairs, earlier = pairs) {
  const items = pairs.map((index) => {
    const [name, text, maker] = run.pairs[index];
    const value = run.holds(maker) ? el("button.link", { onclick: () => goTo(maker) }, text) : el("span", null, text);
    const selector = earlier.includes(index) ? "span.pair" : "span.pair.changed";
    return el(selector, { dataset: { name } }, el("span.name", null, name), " ", value);
  });
  return el("div.pairs", null, items);
}
