// The controls: each changes the state, and the page is drawn again from it.

const form = byId("correct");
const map = new MapCanvas(byId("map"), hover, (company) => select({ company: company?.id ?? null }));
let view;

function update(changes) {
  Object.assign(state, changes);
  view = currentView();
  map.show(view);
  byId("panel").replaceChildren(...sidePanel(view).flat(2));
  byId("moves").replaceChildren(...movesPanel(view));
  byId("corrections").replaceChildren(...correctionRows());
  byId("crossing").replaceChildren(...crossingTable(view));
  byId("summary").textContent = summary(view);
  byId("shown-date").textContent = DATA.refits[state.refit].date ?? "";
  byId("unsaved").hidden = state.isExported;
  byId("export").disabled = !DATA.corrections.length && !state.added.length;
  byId("corrections").closest("table").hidden = byId("export").disabled;
}

function summary({ all, groups }) {
  const { date } = DATA.refits[state.refit];
  const counts = `${all.length.toLocaleString("en")} companies in ${groups.size} groups`;
  return `${counts}${date ? ` as of ${date}` : ""} · method: ${DATA.method}`;
}

function select(choice) {
  byId("search").value = "";
  update({ company: null, group: null, subset: null, query: "", ...choice });
  byId("panel").scrollTop = 0;
  if (view.lit) byId("map").scrollIntoView({ block: "nearest" });
  if (!view.group) return;
  byId("company").value = (view.selected ?? view.group.members[0]).id;
  if (!view.selected) byId("action").value = "merge";
  else if (byId("action").value === "merge") byId("action").value = "move";
  refreshForm();
}

function hover(company, event) {
  const tip = byId("tip");
  tip.hidden = !company;
  byId("map").style.cursor = company ? "pointer" : "grab";
  if (!company) return;
  const lines = [company.name, company.industry, `Group ${groupLabel(company.group)}`];
  if (hasMoved(company)) lines.push(`Was in ${formerLabel(company)}`);
  lines.push(`Confidence ${shownConfidence(company)}`);
  const details = lines.filter(Boolean).map((line) => element("div", {}, line));
  tip.replaceChildren(element("b", {}, company.id), ...details);
  const { clientWidth, clientHeight } = byId("map");
  tip.style.left = Math.min(event.offsetX + 14, clientWidth - tip.offsetWidth) + "px";
  tip.style.top = Math.min(event.offsetY + 14, clientHeight - tip.offsetHeight) + "px";
}

// Offer each group's most confident member as a target: it is the likeliest to stay there.
function refreshForm() {
  const suggestion = ({ number, members }) => new Option(groupLabel(number), members[0].id);
  byId("targets").replaceChildren(...[...view.groups.values()].map(suggestion));
  byId("target").disabled = byId("action").value === "exclude";
  byId("problem").textContent = "";
}

function problemWith({ action, company, target }) {
  const named = action === "exclude" ? [company] : [company, target];
  const unknown = named.find((id) => !view.companies.has(id));
  if (unknown !== undefined) return `${unknown} is not the id of a company on this map.`;
  if (company === target) return "The target must be another company.";
  const isAnchor = (row) =>
    row.target === company || (row.action === "merge" && row.company === company);
  if (action === "exclude" && state.added.some(isAnchor)) {
    return `A new correction names its group by ${company}. Undo that one and name another member.`;
  }
  return "";
}

form.onsubmit = (event) => {
  event.preventDefault();
  const typed = (column) => (byId(column).disabled ? "" : byId(column).value.trim());
  const correction = Object.fromEntries(COLUMNS.map((column) => [column, typed(column)]));
  byId("problem").textContent = problemWith(correction);
  if (byId("problem").textContent) return;
  update({ added: [...state.added, correction], isExported: false });
  for (const column of ["company", "target", "reason"]) byId(column).value = "";
  refreshForm();
};

byId("export").onclick = () => {
  const href = URL.createObjectURL(new Blob([correctionsFile()], { type: "text/csv" }));
  element("a", { href, download: "corrections.csv" }).click();
  update({ isExported: true });
};
addEventListener("beforeunload", (event) => state.isExported || event.preventDefault());
addEventListener("keydown", (event) => event.key === "Escape" && select({}));

byId("action").onchange = refreshForm;
byId("search").oninput = ({ target }) => update({ query: target.value.trim() });
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter" && state.query && view.lit.length) select({ company: view.lit[0].id });
};
byId("colour").onchange = ({ target }) => update({ colour: target.value });
byId("perplexity").onchange = ({ target }) => update({ perplexity: target.selectedIndex });
byId("refit").oninput = ({ target }) => {
  update({ refit: target.valueAsNumber });
  refreshForm();
};
byId("zoom-in").onclick = () => map.zoomBy(1.6);
byId("zoom-out").onclick = () => map.zoomBy(1 / 1.6);
byId("zoom-reset").onclick = () => map.look(1, 0, 0);

if (!INDUSTRIES.length) byId("colour").querySelector("[value=industry]").remove();
byId("crossing").closest("section").hidden = !INDUSTRIES.length;
byId("ids").append(...DATA.ids.map((id, position) => new Option(DATA.names[position], id)));
byId("date").value = DATA.refits.at(-1).date ?? new Date().toISOString().slice(0, 10);
update({});
refreshForm();
