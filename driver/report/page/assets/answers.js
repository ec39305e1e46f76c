// What a run's page leads with: the verdict, and the loops that cost the most.
/* global data, limits, html, table, grouped, percent */
/* exported verdictBox, loopTable */

const loopsShownAtFirst = 8;

function verdictBox() {
  return html("div", {class: "verdict"}, data.verdict.map((each) => html("p", {}, each)));
}

function loopRow(loop, number) {
  const words = (content) => html("td", {class: "words"}, content);
  const figures = (content) => html("td", {}, content);
  return html(
      "tr", number < loopsShownAtFirst ? {} : {hidden: ""}, words(loop.label), figures(grouped(loop.cycles)),
      figures(percent(loop.cycles, data.result.cycles)), words(loop.runs_on), words(limits[loop.limit].label),
      figures(loop.strip && grouped(loop.strip.size)), words(loop.strip && loop.strip.limited_by),
      words(loop.gave_up.map((each) => html("div", {}, `${each.what}, for want of ${each.for_want_of}`))));
}

function loopTable() {
  const loops = data.loops.items.filter((each) => each.cycles > 0);
  if (!loops.length) return html("p", {}, "No loop ran.");
  const rows = loops.map(loopRow);
  const heading = ["loop", "cycles", "share", "runs on", "limit", "strip", "set by", "given up"].map(
      (each) => html("th", ["cycles", "share", "strip"].includes(each) ? {} : {class: "words"}, each));
  const showAll = ({target}) => {
    for (const row of rows) row.hidden = false;
    target.remove();
  };
  return [
    table({class: "loops"}, html("tr", {}, heading), rows),
    loops.length > loopsShownAtFirst &&
        html("button", {onclick: showAll}, `Show ${grouped(loops.length - loopsShownAtFirst)} more`),
    data.loops.omitted > 0 && html("p", {class: "aside"}, "The cheapest loops are left out; --json has all.")
  ];
}
