// A sweep's front of time against area or energy.
/* global html, svg, text, choice, exact, linear, scaleOfValues, axes, legend, marker, figure */
/* global keys, allPoints, isGood, settingsText, groupedBy */
/* exported frontFigure */

const prices = [
  {name: "area.total_mm2", label: "area", unit: "mm² of the chip"},
  {name: "energy.total_joules", label: "energy", unit: "joules"},
];

// Sets of points that can be compared: those of each problem, and first the means over them if it is a suite.
function comparableSets() {
  const good = allPoints.filter((each) => isGood(each) && each.watts !== null);
  const workKeys = keys.filter((key) => key.is_work);
  const sets = groupedBy(good, workKeys).map((points) => ({name: settingsText(points[0], workKeys), points}));
  const meanOf = (runs, name) =>
      Math.exp(runs.reduce((sum, each) => sum + Math.log(each[name]), 0) / runs.length);
  const means =
      groupedBy(good.filter((each) => each.geometric_mean !== null), keys.filter((key) => !key.is_work))
          .map((runs) => ({
                 ...runs[0],
                 seconds: meanOf(runs, "seconds"),
                 [prices[1].name]: meanOf(runs, prices[1].name)
               }));
  return [{name: "the geometric mean", points: means}, ...sets].filter((each) => each.points.length > 1);
}

function drawFront(target, {name, points}, price) {
  const cost = (point) => point[price.name];
  const sorted = [...points].sort((a, b) => cost(a) - cost(b) || a.seconds - b.seconds);
  const front = new Set();
  let last = null;
  for (const point of sorted) {
    if (last && point.seconds >= last.seconds && (point.seconds > last.seconds || cost(point) > cost(last)))
      continue;
    front.add(last = point);
  }
  const [low, high] = [cost(sorted[0]), cost(sorted[sorted.length - 1])];
  const margin = (high - low || high || 1) / 20;
  const plot =
      axes({left: 80, top: 34, width: 760, height: 360}, linear(Math.max(0, low - margin), high + margin),
           price.unit, scaleOfValues(points.map((each) => each.seconds)), "seconds");
  const y = (point) => Math.min(plot.y(point.seconds), 394);
  const stairs = [...front].map(
      (each, index) =>
          `${index ? "H" : "M"}${plot.x(cost(each)).toFixed(1)}${index ? "V" : " "}${y(each).toFixed(1)}`);
  const kinds = [
    {label: "beaten in both", colour: "#aaaaaa", shape: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"},
    {label: "on the front", colour: "#d55e00", shape: "M0-6 6 0 0 6-6 0Z"},
  ];
  const marks = ({colour, shape}, isOnFront) =>
      sorted.filter((each) => front.has(each) === isOnFront)
          .map((each) => marker(plot.x(cost(each)), y(each), shape, {fill: colour},
                                svg("title", {},
                                    `${settingsText(each, keys.filter((key) => !key.is_work))}; ${
                                        exact(each.seconds)} seconds; ${exact(cost(each))} ${price.unit}`)));
  target.draw(1120, plot.end, text(80, 12, name && `for ${name}`), plot.parts, marks(kinds[0], false),
              svg("path", {d: stairs.join(""), fill: "none", stroke: kinds[1].colour, "stroke-width": 1.5}),
              svg("g", {class: "front"}, marks(kinds[1], true)), legend(866, 44, kinds));
}

// Null if all the points are of one chip, unless --pareto asks for a front.
function frontFigure() {
  const sets = comparableSets();
  const isOneChip =
      sets.every(({points}) => points.every((each) => each[prices[0].name] === points[0][prices[0].name]));
  if (!sets.length || (isOneChip && allPoints.every((each) => each.pareto === null))) return null;
  const target = figure("front", "No other point is both as fast and as cheap as one on the front.");
  const chosen = {set: 0, price: isOneChip ? 1 : 0};
  const show = (change) => {
    Object.assign(chosen, change);
    drawFront(target, sets[chosen.set], prices[chosen.price]);
  };
  show({});
  return [
    html("div", {class: "controls"},
         choice("Time against", prices.map((each) => each.label), chosen.price, (price) => show({price})),
         sets.length > 1 && choice("for", sets.map((each) => each.name), 0, (set) => show({set}))),
    target
  ];
}
