// The source with its current line, and under a line of compiled code the instructions that it became.

const LINES_AROUND = 400;
const MOST_ASSEMBLY = 12;
let shownSource = null;

function drawSource() {
  const step = currentStep();
  const site = run.sites[step.frames[view.frame]?.site ?? step.site];
  if (!site) return fill(byId("source"), heading("Source"), (shownSource = null));
  if (shownSource?.file !== site.file || !shownSource.lines.has(site.line)) shownSource = layOutSource(site);
  const { scroller, lines } = shownSource;
  scroller.querySelector(".line.current")?.classList.remove("current");
  for (const old of scroller.querySelectorAll(".assembly")) old.remove();
  const line = lines.get(site.line);
  const assembly = assemblyOf(site, step);
  line.classList.add("current");
  line.after(...assembly);
  const bottom = assembly.at(-1) ?? line;
  const margin = Math.min(2 * line.offsetHeight, scroller.clientHeight / 4);
  const [top, end] = [line.offsetTop, bottom.offsetTop + bottom.offsetHeight];
  if (top < scroller.scrollTop + margin || end > scroller.scrollTop + scroller.clientHeight - margin) {
    scroller.scrollTop = Math.min(top, (top + end - scroller.clientHeight) / 2);
  }
}

/** A file whose text was not kept shows just the lines that issued instructions. */
function layOutSource({ file, line }) {
  const sites = run.sites.filter((site) => site.file === file);
  const texts = new Map(run.files[file].lines?.map((text, index) => [index + 1, text]));
  for (const site of sites) if (!texts.has(site.line)) texts.set(site.line, site.text);
  const ran = new Set(run.steps.map((step) => run.sites[step.site]).flatMap((site) => (site?.file === file ? site.line : [])));
  const numbers = [...texts.keys()].filter((number) => Math.abs(number - line) <= LINES_AROUND).sort((a, b) => a - b);
  const lines = new Map(numbers.map((number) => [number, sourceLine(file, number, texts.get(number), ran.has(number))]));
  const scroller = el("div.lines", null, [...lines.values()]);
  const { name } = run.files[file];
  fill(byId("source"), heading("Source", el("span", { title: name }, baseName(name))), scroller);
  return { file, lines, scroller };
}

function sourceLine(file, line, text, hasRun) {
  const finding = run.findings.find((each) => run.sites[each.site].file === file && run.sites[each.site].line === line);
  const isHere = (step) => run.sites[step.site]?.file === file && run.sites[step.site].line === line;
  const properties = hasRun && {
    title: "Go to this line's next instruction (with Shift, its last one before now)",
    onclick: (event) => getSelection().isCollapsed || event.shiftKey ? seekAround(isHere, event.shiftKey ? -1 : 1) : null,
  };
  const selector = `div.line${hasRun ? ".ran" : ""}${finding ? `.flagged.${finding.severity}` : ""}`;
  const [indent] = text.match(/^\s*/);
  const style = { "--indent": Math.min(indent.replaceAll("\t", "    ").length, 24) };
  return el(selector, { style, dataset: { line }, ...properties }, indent, el("span", null, text.slice(indent.length)));
}

function assemblyOf(site, step) {
  const all = run.assemblyOfLine.get(`${site.file}:${site.line}`) ?? [];
  const here = all.findIndex((each) => each.pc === step.pc);
  const first = clamp(here - MOST_ASSEMBLY / 2, 0, Math.max(0, all.length - MOST_ASSEMBLY));
  return all.slice(first, first + MOST_ASSEMBLY).map(({ pc, name, text }) =>
    el(
      pc === step.pc ? "div.assembly.current" : "div.assembly",
      { onclick: () => seekAround((each) => each.pc === pc) },
      `${pc.slice(2)}  ${name} ${text}`,
    ),
  );
}
