// A sweep's figure against one key, with a curve for each value of another.
/* global limits, svg, linear, logarithmic, categories, axes, legend, marker, figure */
/* exported curvesFigure */

const curveColours = ["#333333", "#d55e00", "#56b4e9", "#7b3294", "#999933", "#882255", "#44aa99", "#aaaaaa"];

// Takes the number of a value to its place. Values that span a wide range get a logarithmic axis.
function scaleOf(key) {
  const numbers = key.values.map((each) => each.number);
  const labels = key.values.map((each) => each.label);
  if (numbers.includes(null) || numbers.length < 2) return categories(labels);
  const sorted = [...numbers].sort((a, b) => a - b);
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const isCrowded = low > 0 && high / low >= 8 && sorted[Math.floor((sorted.length - 1) / 2)] < 0.4 * high;
  const inner = isCrowded ? logarithmic(low, high) : linear(low, high);
  return {
    share: (index) => 0.04 + 0.92 * inner.share(numbers[index]),
    isNumeric: true,
    ticks: labels.map((each, index) => [index, each]).sort(([a], [b]) => numbers[a] - numbers[b])
  };
}

function predictionCaption(points) {
  return points.some((each) => each.predicted_cycles > 0)
      ? "The prediction is the compiler's, and leaves out scalar code outside regions. "
      : "There is no prediction: nothing is streamed, or only the run knows how often some loop goes round. ";
}

// `view` has the points, the figure to show, and the keys: `across`, and perhaps `second`.
function curvesFigure({points, metric, across, second}) {
  const all =
      points.flatMap((each) => [each[metric.name], each[metric.predicted]]).filter((each) => each > 0);
  const [least, most] =
      all.length ? [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))] : [1, 1];
  const scale = scaleOf(across);
  const up = most / least > 12 ? logarithmic(least / 1.3, most * 1.3) : linear(0, 1.08 * most);
  const plot = axes({left: 80, top: 14, width: 760, height: 360, margin: 80}, scale, across.name, up,
                    metric.label, scale.isNumeric === true);
  const x = (point) => plot.x(point.place[across.index]);
  const y = (value) => Math.min(plot.y(value), 374);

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

  const line = (curve, name, attributes) => {
    const known = curve.points.filter((each) => typeof each[name] === "number");
    const path = scale.isNumeric && known.length > 1
        ? known.map((each, index) => `${index ? "L" : "M"}${x(each).toFixed(1)} ${y(each[name]).toFixed(1)}`)
        : known.map((each) => `M${x(each) - 20} ${y(each[name])}h40`);
    return svg("path", {d: path.join(""), fill: "none", stroke: curve.colour, ...attributes});
  };
  const cross = "M-5-4-4-5 0-1 4-5 5-4 1 0 5 4 4 5 0 1-4 5-5 4-1 0Z";
  const mark = (point) => {
    const tip = svg("title", {}, point.description);
    if (point.status !== "ok") return marker(x(point), 22, cross, {fill: "#b00020"}, tip);
    const {shape, colour} = limits[point.limit];
    return point[metric.name] !== null &&
        marker(x(point), y(point[metric.name]), shape, {fill: colour, stroke: "#fff"}, tip);
  };
  const title = (label) => ({label, colour: "none"});
  const entries = [
    ...(second ? [title(second.name)] : []),
    ...curves,
    ...(points.some((each) => each[metric.predicted] > 0)
            ? [{label: "predicted", colour: "#333333", dashes: "5 4"}]
            : []),
    title(""),
    title("limited by"),
    ...Object.entries(limits).filter(([name]) => points.some((each) => each.limit === name)).map(([
                                                                                                   , each
                                                                                                 ]) => each),
    ...(points.some((each) => each.status !== "ok")
            ? [{label: "infeasible or failed", colour: "#b00020", shape: cross}]
            : []),
  ];
  return figure("curves",
                (metric.predicted ? predictionCaption(points) : "") +
                    (step > 1 ? `One value of ${second.name} in ${step} has a curve.` : ""))
      .draw(1120, scale.isNumeric ? 424 : 450, plot.parts,
            curves.map(
                (each) => [line(each, metric.predicted, {"stroke-dasharray": "5 4", "stroke-width": 1.3}),
                           line(each, metric.name, {"stroke-width": 2})]),
            curves.map((each) => each.points.map(mark)), legend(866, 24, entries));
}
