// The lists beside and under the map. Text enters the page as text nodes, never as markup.

const FIRST_ROWS = 100;
const MOST_INDUSTRIES = 30;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== undefined));
  return made;
}

const byId = (id) => document.getElementById(id);
const heading = (text) => element("h3", {}, text);
const quiet = (text) => element("span", { className: "quiet" }, text);
const swatch = (colour) => element("i", { className: "swatch", style: `background: ${colour}` });
const link = (text, onclick) => element("button", { className: "link", type: "button", onclick }, text);
const shownConfidence = ({ confidence }) => confidence?.toFixed(2) ?? "–";

function row(colour, title, detail, figure, onclick) {
  const text = element("span", { className: "text" }, element("b", {}, title), " ", quiet(detail));
  const properties = { className: "row", type: "button", title: `${title} ${detail}`, onclick };
  return element("button", properties, swatch(colour), text, quiet(figure));
}

function companyRows(companies, detailOf = (company) => company.name) {
  const toRow = (company) =>
    row(colourOf(company), company.id, detailOf(company), shownConfidence(company), () =>
      select({ company: company.id }),
    );
  const rest = companies.slice(FIRST_ROWS);
  const more = link(`Show ${rest.length} more`, () => more.replaceWith(...rest.map(toRow)));
  return [...companies.slice(0, FIRST_ROWS).map(toRow), ...(rest.length ? [more] : [])];
}

function groupLabel(number, refit = state.refit) {
  return `${number} · ${DATA.refits[refit].groupNames[number] ?? ""}`;
}

const formerLabel = (company) => groupLabel(company.formerGroup, state.refit - 1);

// The companies of an industry, or only those of them that are in one group.
function selectIndustry(industry, number = null) {
  const title = (industry || "No code") + (number === null ? "" : ` in group ${number}`);
  const includes = (company) =>
    company.industry === industry && (number === null || company.group === number);
  select({ subset: { title, includes } });
}

function mixBar(group) {
  const part = ([industry, members]) =>
    element("i", {
      title: `${industry}: ${members.length}`,
      style: `flex: ${members.length}; background: ${industryColour(industry)}`,
    });
  return element("div", { className: "mix" }, group.mix.map(part));
}

function overviewPanel(view) {
  if (state.colour === "industry") {
    const members = collect(view.all, (company) => company.industry);
    const toRow = (industry) =>
      row(industryColour(industry), industry || "No code", "", members.get(industry).length, () =>
        selectIndustry(industry),
      );
    return [heading("Industries"), [...members.keys()].sort().map(toRow)];
  }
  if (state.colour === "confidence") {
    const stops = [0.5, 1].map(confidenceColour).join();
    const style = `background: linear-gradient(to right, ${stops})`;
    const scale = element("div", { className: "scale" }, "0.5 or less", element("i", { style }), "1");
    const weakest = [...view.all].sort((a, b) => (a.confidence ?? 2) - (b.confidence ?? 2));
    return [heading("Least confident first"), scale, companyRows(weakest)];
  }
  const toRow = ({ number, members }) => {
    const detail = members.slice(0, 8).map(({ id }) => id).join(", ");
    const pick = () => select({ group: number });
    const made = row(numberedColour(number), groupLabel(number), detail, members.length, pick);
    made.classList.add("tall");
    made.onpointerenter = () => map.show({ ...view, lit: members });
    made.onpointerleave = () => made.isConnected && map.show(view);
    return made;
  };
  return [heading(`${view.groups.size} groups`), [...view.groups.values()].map(toRow)];
}

function groupPanel(view, group) {
  const parts = [element("h3", {}, swatch(numberedColour(group.number)), groupLabel(group.number))];
  if (group.industry) {
    const elsewhere = view.all.filter(
      (company) => company.industry === group.industry && company.group !== group.number,
    );
    const fold = (id, title, rows) =>
      element("details", { id, open: rows.length <= 12 }, element("summary", {}, title), rows);
    const share = `${group.mix[0][1].length} of ${group.members.length} are ${group.industry}.`;
    const outsiders = companyRows(group.outsiders, ({ industry, name }) => `${industry} · ${name}`);
    const absent = companyRows(elsewhere, (company) => `in ${groupLabel(company.group)}`);
    parts.push(quiet("Its industries"), mixBar(group), element("p", {}, share));
    parts.push(fold("outsiders", `From other industries: ${group.outsiders.length}`, outsiders));
    parts.push(fold("elsewhere", `${group.industry} in other groups: ${elsewhere.length}`, absent));
  }
  const members = element("div", { id: "members" }, companyRows(group.members));
  return [...parts, heading(`${group.members.length} members, by confidence`), members];
}

function companyPanel(view) {
  const { id, name, industry } = view.selected;
  const facts = [industry, `confidence ${shownConfidence(view.selected)}`].filter(Boolean);
  const step = (_, index) => {
    const group = companiesAt(index).get(id)?.group;
    const where = group === undefined ? "no group" : groupLabel(group, index);
    return element("i", {
      title: `${DATA.refits[index].date}: ${where}`,
      style: `flex: 1; background: ${group === undefined ? "#eee" : numberedColour(group)}`,
    });
  };
  const history = element("div", { className: "mix" }, DATA.refits.map(step));
  return [
    element("h3", {}, id, " ", quiet(name)),
    element("p", {}, facts.join(" · ")),
    DATA.refits.length > 1 ? [quiet("Its group at each date"), history] : [],
  ];
}

function sidePanel(view) {
  const back = link("← Everything", () => select({}));
  if (state.query) return [back, heading(`${view.lit.length} found`), companyRows(view.lit)];
  if (state.subset) {
    const rows = companyRows(view.lit, ({ name, group }) => `${name} in ${groupLabel(group)}`);
    return [back, heading(`${state.subset.title}: ${view.lit.length}`), rows];
  }
  if (!view.group) return overviewPanel(view);
  const correct = link(view.selected ? "Move or exclude…" : "Merge…", () => {
    byId("correct").scrollIntoView({ block: "nearest" });
    byId("action").focus();
  });
  const actions = element("div", { className: "actions" }, back, correct);
  return [actions, view.selected ? companyPanel(view) : [], groupPanel(view, view.group)];
}

function movesPanel(view) {
  if (state.refit === 0) return [quiet("This is the first date.")];
  const { movers, stayed, before, all } = view;
  const share = ((100 * movers.length) / (stayed.length || 1)).toFixed(1);
  const summary =
    `Since ${DATA.refits[state.refit - 1].date}, ${movers.length} of ${stayed.length} moved ` +
    `(${share}%), ${all.length - stayed.length} entered and ${before.size - stayed.length} left.`;
  const toRow = (members) => {
    const { formerGroup, group } = members[0];
    const includes = (company) => company.formerGroup === formerGroup && company.group === group;
    const subset = { title: `From group ${formerGroup} to ${group}`, includes };
    const path = `${shortened(formerLabel(members[0]), 40)} → ${groupLabel(group)}`;
    const ids = members.map(({ id }) => id).join(", ");
    const made = row(numberedColour(group), ids, path, members.length, () => select({ subset }));
    made.prepend(swatch(numberedColour(formerGroup)));
    made.classList.add("tall");
    return made;
  };
  const flows = [...collect(movers, ({ formerGroup, group }) => `${formerGroup} ${group}`).values()];
  flows.sort((a, b) => b.length - a.length);
  const everyMover = { title: "Moved", includes: hasMoved };
  const show = movers.length ? link("Show them on the map", () => select({ subset: everyMover })) : null;
  return [element("p", {}, summary, " ", show), element("div", { className: "list" }, flows.map(toRow))];
}

function crossingTable(view) {
  // Where there are many, the smallest industries are left to each group's own panel.
  const sizes = collect(view.all, (company) => company.industry);
  const size = (industry) => sizes.get(industry)?.length ?? 0;
  const shown = [...INDUSTRIES].sort((a, b) => size(b) - size(a)).slice(0, MOST_INDUSTRIES).sort();
  const toRow = ({ number, members, mix }) => {
    const inIndustry = new Map(mix);
    const cell = (industry) => {
      if (!inIndustry.has(industry)) return element("td", {});
      const count = inIndustry.get(industry).length;
      const style = `background: rgb(60 125 205 / ${0.07 + (0.6 * count) / members.length})`;
      const onclick = () => selectIndustry(industry, number);
      return element("td", {}, element("button", { style, onclick }, String(count)));
    };
    const pick = () => select({ group: number });
    const name = row(numberedColour(number), groupLabel(number), "", "", pick);
    return element("tr", {}, element("th", {}, name), shown.map(cell));
  };
  const header = element("tr", {}, ["", ...shown].map((industry) => element("th", {}, industry)));
  return [element("thead", {}, header), element("tbody", {}, [...view.groups.values()].map(toRow))];
}

function correctionRows() {
  const date = DATA.refits[state.refit].date;
  const toRow = (correction) => {
    const undo = () => {
      const added = state.added.filter((other) => other !== correction);
      update({ added, isExported: false });
    };
    const cells = COLUMNS.map((column) => element("td", {}, correction[column]));
    const waiting = date && correction.date > date ? quiet("after the date shown ") : null;
    const source = state.added.includes(correction) ? link("Undo", undo) : quiet("from the file");
    return element("tr", {}, cells, element("td", {}, waiting, source));
  };
  return inDateOrder([...DATA.corrections, ...state.added]).map(toRow);
}
