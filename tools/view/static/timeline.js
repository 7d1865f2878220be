// When each pipe of the current core is busy, around the current instruction.

const INSTRUCTIONS_IN_VIEW = 40;

function drawTimeline() {
  const now = currentStep();
  const core = view.core ?? now.core;
  const steps = run.stepsOfCore.get(core);
  if (!steps) return fill(byId("timeline"));
  const [from, until] = cyclesInView(steps, now);
  const inView = groupBy(
    steps.filter((step) => step.end >= from && step.start <= until),
    (step) => step.pipe,
  );
  const hasWaits = steps.some((step) => step.waits);
  const zoom = (key, text, title) => el("button", { onclick: () => KEYS[key].act(), title, ariaLabel: title }, text);
  const corner = [zoom("[", "−", "More cycles ([)"), " ", zoom("]", "+", "Fewer cycles (])")];
  fill(
    byId("timeline"),
    el("span.pipe-name", null, corner, run.stepsOfCore.size > 1 && ` core ${core}`),
    el("div.axis", null, ticks(from, until, hasWaits ? 0.82 : 0.96), hasWaits && el("small", null, "dotted: waiting")),
    run.pipes.map((pipe) => [
      el("span.pipe-name", null, pipe),
      el("div.pipe", { dataset: { pipe } }, [true, false].map((waits) => bars(inView.get(pipe) ?? [], waits, from, until))),
    ]),
  );
}

/** The span moves on by half its length at a time, so that the picture holds still from step to step. */
function cyclesInView(steps, now) {
  const first = steps.reduce((least, step) => Math.min(least, step.start), Infinity);
  const last = steps.reduce((most, step) => Math.max(most, step.end), first + 1);
  const usual = (last - first) * Math.min(1, (INSTRUCTIONS_IN_VIEW * (run.pipes.length > 3 ? 3 : 1)) / steps.length);
  const length = clamp(usual * view.zoom, Math.min(8, last - first), last - first);
  view.zoom = length / usual;
  const cycle = now.isEnd ? last : now.start;
  const from = clamp(first + (Math.floor((2 * (cycle - first)) / length - 0.5) * length) / 2, first, last - length);
  return [from, from + length];
}

/** They reach over this `share` of the axis. */
function ticks(from, until, share) {
  const rough = Math.max(1, (until - from) / clamp(innerWidth / (10 * remInPixels()), 2, 8));
  const gap = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  return range(Math.ceil(from / gap), Math.ceil((from + share * (until - from)) / gap)).map((index, order) =>
    el("span", { style: { left: percent(index * gap - from, until - from) } }, !order && "cycle ", grouped(index * gap)),
  );
}

/** Those that wait, or those that work. Of instructions that end within one pixel, only one is drawn. */
function bars(all, waits, from, until) {
  const steps = all.filter((step) => step.waits === waits);
  const pixelsPerCycle = (innerWidth - 10 * remInPixels()) / (until - from);
  const letterWidth = 0.56 * remInPixels();
  let reached = -Infinity;
  return steps.map((step, index) => {
    const isCurrent = step.position === view.position;
    if (!isCurrent && (step.end - reached) * pixelsPerCycle < 1 && step.end >= reached) return null;
    reached = step.end;
    const start = Math.max(step.start, from);
    const style = { left: percent(start - from, until - from), width: percent(step.end - start, until - from) };
    const uncovered = (isCurrent ? step.end : Math.min(step.end, steps[index + 1]?.start ?? until)) - start;
    return el(
      `div.work.${waits ? "waiting" : ""}.${isCurrent ? "current" : step.position > view.position ? "later" : ""}`,
      { style, title: `${step.position} ${step.name}${waits ? " waits or signals" : ""}: cycles ${step.start} to ${step.end}`, onclick: () => goTo(step.position) },
      (isCurrent || !waits) && uncovered * pixelsPerCycle > (step.name.length + 1) * letterWidth && step.name,
    );
  });
}
