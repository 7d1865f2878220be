// What is in view, the moves that change it, and the link to it in the URL's fragment.

const view = { position: 0, core: null, lane: null, row: null, format: "short", frame: 0, zoom: 1, opened: null };

const currentStep = () => run.stepAt(view.position);

/** The positions that the scrubber passes through: those of the chosen core, and then the end. */
const route = () => run.routes.get(view.core);
const placeOnRoute = () => Math.max(0, countUpTo(route(), view.position) - 1);

function change(changes) {
  Object.assign(view, changes);
  draw();
  rememberInLink();
}

function goTo(position, changes = {}) {
  const step = run.stepAt(clamp(position, run.first, run.stop));
  const core = view.core === null || step.isEnd ? view.core : step.core;
  change({ position: step.position, core, frame: 0, lane: null, row: null, ...changes });
}

function moveBy(count) {
  goTo(route()[clamp(placeOnRoute() + count, 0, route().length - 1)]);
}

/** Go to the nearest step in one direction that passes the test. Returns whether there was one. */
function seek(direction, test) {
  const positions = route();
  for (let place = placeOnRoute() + direction; place >= 0 && place < positions.length; place += direction) {
    if (test(run.stepAt(positions[place]))) {
      goTo(positions[place]);
      return true;
    }
  }
  return false;
}

/** Go to the next step that passes the test, starting again from the top if need be. */
function seekAround(test, direction = 1) {
  if (seek(direction, test)) return;
  const steps = [...route().map((position) => run.stepAt(position)), ...run.steps];
  const found = direction > 0 ? steps.find(test) : steps.findLast(test);
  if (found) goTo(found.position);
}

/** Cores run side by side, so another core is met at the same cycle. */
function chooseCore(core) {
  if (core === null) return change({ core });
  const steps = run.stepsOfCore.get(core);
  const now = currentStep();
  const met = now.core === core || now.isEnd ? now : (steps.find((step) => step.start >= now.start) ?? steps.at(-1));
  goTo(met.position, { core });
}

let linkTimer;

/** Browsers limit how often a page may change its address, so this waits for a pause. */
function rememberInLink() {
  clearTimeout(linkTimer);
  if (location.protocol === "about:") return; // A notebook's frame has no address of its own.
  const parts = { at: view.position, core: view.core, lane: view.lane, row: view.row, format: view.format };
  const given = Object.entries(parts).filter(([, value]) => value !== null && value !== "short");
  linkTimer = setTimeout(() => history.replaceState(null, "", `#${new URLSearchParams(given)}`), 120);
}

function followLink() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const number = (name) => (/^\d+$/.test(parts.get(name)) ? Number(parts.get(name)) : null);
  view.core = run.routes.has(number("core")) ? number("core") : null;
  view.format = Object.hasOwn(FORMATS, parts.get("format")) ? parts.get("format") : "short";
  goTo(number("at") ?? run.opening, { lane: number("lane"), row: number("row") });
}
