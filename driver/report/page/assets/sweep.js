// The page of a sweep.
/* global data, html, table, section, choice, grouped, exact, keys, allPoints */
/* global curvesFigure, heatMaps, suiteFigure, frontFigure */

const metrics = [
  {name: "cycles", label: "cycles", predicted: "predicted_cycles"},
  {name: "seconds", label: "seconds"},
  {name: "gflops", label: "GFLOPS"},
  {name: "words.memory", label: "words of memory traffic"},
  {name: "srf_peak_bytes", label: "bytes of SRF in use at once"},
  {name: "strip.size", label: "points in a strip"},
  {name: "area.total_mm2", label: "mm² of the chip"},
  {name: "energy.total_joules", label: "joules"},
  {name: "watts", label: "watts"},
  ...data.columns.filter((name) => name.includes("_parts.")).map((name) => {
    const [, part, unit] = name.match(/\.(.*)_(.*)/);
    return {name, label: `${unit === "mm2" ? "mm²" : unit}: ${data.parts[part]}`};
  }),
];
const mostRowsListed = 2000;

// At first the numeric key with the most values runs across, and keys beyond the second are held as at the
// fastest point.
function figures() {
  const rank = (key) =>
      (key.values.length > 1 && key.values.every((each) => each.number !== null) ? 1e6 : 0) +
      key.values.length;
  let order = [...keys].sort((a, b) => rank(b) - rank(a));
  const time = (point) => point.status === "ok" ? point.seconds : Infinity;
  const held = [...allPoints.reduce((best, each) => time(each) < time(best) ? each : best).place];
  let metric = metrics[keys.some((key) => key.is_clock) ? 1 : 0];
  const holder = html("div", {});
  const draw = () => {
    const hasSecond = keys.filter((key) => key.values.length > 1).length > 1;
    const others = order.slice(hasSecond ? 2 : 1);
    const view = {
      metric,
      across: order[0],
      second: hasSecond && order[1],
      held: others,
      points: allPoints.filter((point) => others.every(({index}) => point.place[index] === held[index]))
    };
    const control = (label, options, chosen, take) => choice(label, options, chosen, (number) => {
      const menus = () => [...holder.querySelectorAll("select")];
      const focused = menus().indexOf(document.activeElement);
      take(number);
      draw();
      if (focused >= 0) menus()[focused].focus();
    });
    const keyControl = (label, place) =>
        control(label, keys.map((key) => key.name), order[place].index, (number) => {
          order = order.map((key) => key === keys[number] ? order[place]
                                : key === order[place]    ? keys[number]
                                                          : key);
        });
    holder.replaceChildren(html(
        "div", {},
        html("div", {class: "controls"},
             control("Show", metrics.map((each) => each.label), metrics.indexOf(metric),
                     (number) => (metric = metrics[number])),
             hasSecond && [keyControl("against", 0), keyControl("and", 1)],
             others.map(({name, values, index}) => control(`at ${name}`, values.map((each) => each.label),
                                                           held[index], (number) => (held[index] = number)))),
        hasSecond && heatMaps(view), curvesFigure(view)));
  };
  draw();
  return holder;
}

function pointTable() {
  const columns = [
    ["cycles", "cycles", grouped],
    ["predicted", "predicted_cycles", grouped],
    ["seconds", "seconds", exact],
    ["GFLOPS", "gflops", (each) => each.toFixed(3)],
    ["memory words", "words.memory", grouped],
    ["SRF bytes", "srf_peak_bytes", grouped],
    ["limit", "limit", String],
    ["strip", "strip.size", grouped],
    ["set by", "strip.limited_by", String],
    ["mm²", "area.total_mm2", (each) => each.toFixed(1)],
    ["joules", "energy.total_joules", (each) => each.toPrecision(4)],
    ["over its best", "normalised", (each) => each.toFixed(3)],
    ["front", "pareto", (each) => each === "true" ? "yes" : ""],
  ].filter(([, name]) => allPoints.some((each) => each[name] !== null));
  const row = (point) => html(
      "tr", {},
      [
        ...point.labels, ...columns.map(([, name, written]) => point[name] !== null && written(point[name]))
      ].map((each) => html("td", {}, each)),
      html("td", {class: "words"},
           point.status === "ok" ? point.message : `${point.status}: ${point.message}`));
  const names = [...keys.map((key) => key.name), ...columns.map(([label]) => label), ""];
  return [
    table({}, html("tr", {}, names.map((each) => html("th", {}, each))),
          allPoints.slice(0, mostRowsListed).map(row)),
    data.count > mostRowsListed &&
        html("p", {class: "aside"}, `The first ${grouped(mostRowsListed)} are listed; --csv has all.`)
  ];
}

function sections() {
  return [
    ["The suite", suiteFigure()], ["Figures", figures()], ["The front", frontFigure()],
    ["Points", pointTable()]
  ].map(([title, content]) => content && section(title, content));
}

document.title = data.title;
document.querySelector("main").append(
    html("div", {}, html("h1", {}, data.title),
         html("div", {class: "verdict"}, data.findings.map((each) => html("p", {}, each))),
         allPoints.length < data.count &&
             html("p", {class: "aside"},
                  `Only the first ${grouped(allPoints.length)} points are drawn, to keep the page small.`),
         allPoints.length > 0 && sections()));
