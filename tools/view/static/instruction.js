// The current instruction's name and configuration, the machine's state, and findings.

const SIGNS = { error: "✖", warning: "▲" };

function drawInstruction() {
  const step = currentStep();
  if (step.isEnd) {
    const { title, text, isError } = run.ending;
    const note = isError ? el("div.alert.error", null, el("p.headline", null, text)) : remark(text);
    return fill(byId("instruction"), el("div.title", null, el("strong", null, title)), note);
  }
  const where = [
    step.scope,
    run.stepsOfCore.size > 1 && `core ${step.core}`,
    step.block !== step.core && `block ${step.block}`,
    `${step.pipe} pipe`,
    `cycles ${grouped(step.start)}–${grouped(step.end)}`,
  ];
  fill(
    byId("instruction"),
    el("div.title", null, el("strong", null, step.name), el("code", null, step.text)),
    el("div.settings", null, pairList(step.config), el("span.where", null, present(where).join(" · "))),
  );
}

function drawState() {
  const step = currentStep();
  if (!step.state.length) return fill(byId("state"));
  fill(byId("state"), heading("Machine state", !step.isEnd && "before this instruction"), pairList(step.state, run.previousOf(step)?.state));
}

function drawFindings() {
  fill(byId("alerts"), run.findingsAt(view.position).map(alertOf));
  fill(byId("findings"), run.findings.length > 0 && [heading("Findings"), run.findings.map(findingLink)]);
}

function placeText(index) {
  const site = run.sites[index];
  return `${baseName(run.files[site.file].name)}:${site.line}`;
}

const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", null, part) : part));
const findingTitle = ({ severity, code }) => el("b", null, `${SIGNS[severity]} ${severity}[${code}] `);

function alertOf(finding) {
  const [headline, ...notes] = finding.message.split("\n");
  const related = finding.related.map(({ message, site }) => {
    const isThere = (step) => step.site !== null && placeText(step.site) === placeText(site);
    const link = el("button.link", { onclick: () => seekAround(isThere, -1) }, placeText(site));
    return el("p", null, `${message}: `, link, " ", el("code", null, run.sites[site].text.trim()));
  });
  return el(
    `div.alert.${finding.severity}`,
    null,
    el("p.headline", null, findingTitle(finding), withCode(headline)),
    finding.count > 1 && el("p", null, `This line drew it ${grouped(finding.count)} times. The text is of the first.`),
    notes.map((note) => el("p", null, withCode(note))),
    related,
    finding.help && el("p", null, el("b", null, "Help: "), withCode(finding.help)),
  );
}

function findingLink(finding) {
  const inside = finding.positions.filter((position) => run.shows(position));
  const outside = finding.positions.length ? `at instruction ${finding.positions[0]}, outside this page` : "";
  return el(
    `button.finding.${finding.severity}`,
    { disabled: !inside.length, onclick: () => goTo(inside.find((position) => position > view.position) ?? inside[0]) },
    findingTitle(finding),
    withCode(finding.message.split("\n")[0]),
    el("span.where", null, ` ${placeText(finding.site)} ${inside.length ? "" : outside}`),
  );
}
