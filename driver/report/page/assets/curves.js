// A sweep's figure against one key, with a curve for each value of another.
/* global limits, svg, text, scaleOfKey, scaleOfValues, axes, legend, marker, figure */
/* global description, heldText, bestPoints, kneeBeside */
/* exported curvesFigure, curveColours, curveThrough, rings, ring */

const curveColours = ["#333333", "#d55e00", "#56b4e9", "#7b3294", "#999933", "#882255", "#44aa99", "#aaaaaa"];
const cross = "M-5-4-4-5 0-1 4-5 5-4 1 0 5 4 4 5 0 1-4 5-5 4-1 0Z";
const rings = {
  best: {label: "best", colour: "#222", outline: "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0"},
  knee: {label: "knee", colour: "#b00020", outline: "M-10-10h20v20h-20Z"},
};

function ring(name, x, y) {
  return marker(x, y, rings[name].outline,
                {class: name, fill: "none", stroke: rings[name].colour, "stroke-width": 1.5});
}

// Joins pairs of pixels, or gives each a dash of its own if the key's values have no order.
function curveThrough(places, scale, attributes) {
  const path = scale.isNumeric && places.length > 1
      ? [...places]
            .sort(([a], [b]) => a - b)
            .map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`)
      : places.map(([x, y]) => `M${x - 20} ${y}h40`);
  return svg("path", {d: path.join(""), fill: "none", ...attributes});
}

function predictionCaption(points) {
  return points.some((each) => each.predicted_cycles > 0)
      ? "The prediction is the compiler's, and leaves out scalar code outside regions. "
      : "There is no prediction: nothing is streamed, or only the run knows how often some loop goes round. ";
}

function curvesLegend({points, metric, second}, curves, marked) {
  const title = (label) => ({label, colour: "none"});
  return [
    second && title(second.name),
    ...curves,
    points.some((each) => each[metric.predicted] > 0) &&
        {label: "predicted", colour: "#333333", dashes: "5 4"},
    ...Object.keys(marked).map((name) => marked[name].length > 0 && rings[name]),
    title(""),
    title("limited by"),
    ...Object.keys(limits).map((name) => points.some((each) => each.limit === name) && limits[name]),
    points.some((each) => each.status !== "ok") &&
        {label: "infeasible or failed", colour: "#b00020", shape: cross},
  ].filter(Boolean);
}

// `view` has the points, the figure to show, and the keys: `across`, perhaps `second`, and those that are
// `held`.
function curvesFigure(view) {
  const {points, metric, across, second} = view;
  const scale = scaleOfKey(across);
  const up = scaleOfValues(points.flatMap((each) => [each[metric.name], each[metric.predicted]]));
  const plot = axes({left: 80, top: 34, width: 760, height: 360}, scale, across.name, up, metric.label,
                    scale.isNumeric === true);
  const x = (point) => plot.x(point.place[across.index]);
  const y = (value) => Math.min(plot.y(value), 394);

  const step = second ? Math.ceil(second.values.length / curveColours.length) : 1;
  const curves = (second ? second.values : [{label: ""}])
                     .map((value, index) => ({
                            label: second ? value.label : "simulated",
                            index,
                            colour: curveColours[Math.floor(index / step)],
                            dashes: "none",
                            points: points.filter((each) => !second || each.place[second.index] === index)
                                        .sort((a, b) => x(a) - x(b)),
                          }))
                     .filter((each) => each.index % step === 0);
  const line = (curve, name, attributes) => curveThrough(
      curve.points.filter((each) => typeof each[name] === "number").map((each) => [x(each), y(each[name])]),
      scale, {stroke: curve.colour, ...attributes});
  const mark = (point) => {
    const tip = svg("title", {}, description(point, metric));
    if (point.status !== "ok") return marker(x(point), 42, cross, {fill: "#b00020"}, tip);
    const {shape, colour} = limits[point.limit];
    return point[metric.name] !== null &&
        marker(x(point), y(point[metric.name]), shape, {fill: colour, stroke: "#fff"}, tip);
  };
  const best = bestPoints(points).filter((each) => each[metric.name] !== null);
  const marked = {
    best,
    knee: best.map((each) => kneeBeside(each, across)).filter((each) => each && each[metric.name] !== null)
  };
  return figure("curves",
                (metric.predicted ? predictionCaption(points) : "") +
                    (step > 1 ? `One value of ${second.name} in ${step} has a curve.` : ""))
      .draw(1120, plot.end, text(80, 12, heldText(view)), plot.parts,
            curves.map(
                (each) => [line(each, metric.predicted, {"stroke-dasharray": "5 4", "stroke-width": 1.3}),
                           line(each, metric.name, {"stroke-width": 2})]),
            Object.keys(marked).map(
                (name) => marked[name].map((each) => ring(name, x(each), y(each[metric.name])))),
            curves.map((each) => each.points.map(mark)), legend(866, 44, curvesLegend(view, curves, marked)));
}
