// The page of a sweep.
/* global data, html, section, choice, grouped, curvesFigure, heatMaps */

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

const keys = data.keys.map((key, index) => ({...key, index}));
const allPoints = data.points.map((row) => {
  const point = Object.fromEntries(data.columns.map((name, column) => [name, row[keys.length + column]]));
  point.place = row.slice(0, keys.length);
  point.labels = keys.map((key) => key.values[row[key.index]].label);
  point.description =
      [
        keys.map((key) => `${key.name}=${point.labels[key.index]}`).join(", "),
        point.status === "ok" ? `${grouped(point.cycles)} cycles, limited by ${point.limit}` : point.status,
        point.message
      ].filter(Boolean)
          .join("; ")
          .replace(/\p{Cc}/gu, " ");
  return point;
});

// At first the numeric key with the most values runs across, and keys beyond the second are held as at the
// fastest point.
function figures() {
  const rank = (key) =>
      (key.values.length > 1 && key.values.every((each) => each.number !== null) ? 1e6 : 0) +
      key.values.length;
  let order = [...keys].sort((a, b) => rank(b) - rank(a));
  const time = (point) => point.status === "ok" ? point.seconds : Infinity;
  const held = [...allPoints.reduce((best, each) => time(each) < time(best) ? each : best).place];
  let metric = metrics[keys.some((key) => ["machine", "clock_mhz"].includes(key.name)) ? 1 : 0];
  const holder = html("div", {});
  const draw = () => {
    const hasSecond = keys.filter((key) => key.values.length > 1).length > 1;
    const others = order.slice(hasSecond ? 2 : 1);
    const view = {
      metric,
      across: order[0],
      second: hasSecond && order[1],
      points: allPoints.filter((point) => others.every(({index}) => point.place[index] === held[index]))
    };
    const control = (label, options, chosen, take) => choice(label, options, chosen, (number) => {
      take(number);
      draw();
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
  const count = (number) => number === null ? "" : grouped(number);
  const row = (point) =>
      html("tr", {},
           [
             ...point.labels, count(point.cycles), count(point.predicted_cycles),
             point.gflops === null ? "" : point.gflops.toFixed(3), count(point["words.memory"]), point.limit,
             count(point["strip.size"]), point["strip.limited_by"],
             ...(point.watts === null
                     ? ["", ""]
                     : [point["area.total_mm2"].toFixed(1), point["energy.total_joules"].toPrecision(4)])
           ].map((each) => html("td", {}, each)),
           html("td", {class: "words"},
                point.status === "ok" ? point.message : `${point.status}: ${point.message}`));
  const names = [
    ...keys.map((key) => key.name), "cycles", "predicted", "GFLOPS", "memory words", "limit", "strip",
    "set by", "mm²", "joules", ""
  ];
  return [
    html("table", {}, html("tr", {}, names.map((each) => html("th", {}, each))),
         allPoints.slice(0, mostRowsListed).map(row)),
    data.count > mostRowsListed &&
        html("p", {class: "aside"}, `The first ${grouped(mostRowsListed)} are listed; --csv has all.`)
  ];
}

document.title = data.title;
document.querySelector("main").append(
    html("div", {}, html("h1", {}, data.title),
         html("div", {class: "verdict"}, data.findings.map((each) => html("p", {}, each))),
         allPoints.length < data.count &&
             html("p", {class: "aside"},
                  `Only the first ${grouped(allPoints.length)} points are drawn, to keep the page small.`),
         allPoints.length > 0 && [section("Figures", figures()), section("Points", pointTable())]));
