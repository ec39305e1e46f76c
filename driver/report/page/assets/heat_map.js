// A sweep's figure over two keys: simulated, predicted, and what limits each point.
/* global limits, html, svg, text, widthOf, brief, categories, axes, legendRows, figure */
/* global description, heldText, bestPoints */
/* exported heatMaps */

// From light to dark.
function shade(share) {
  const stops = [[255, 247, 208], [250, 190, 90], [222, 90, 60], [130, 30, 90], [40, 15, 70]];
  const place = Math.min(0.9999, share) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(place));
  return `rgb(${low.map((each, part) => Math.round(each + (place % 1) * (high[part] - each)))})`;
}

// Numbers rise along an axis, however they were typed.
function ranked(key) {
  const order = key.values.map((_, index) => index);
  if (key.values.every((each) => each.number !== null))
    order.sort((a, b) => key.values[a].number - key.values[b].number);
  const ranks = new Map(order.map((index, rank) => [index, rank]));
  return {
    scale: categories(order.map((index) => key.values[index].label)),
    of: (point) => ranks.get(point.place[key.index])
  };
}

// `look` gives a point's colour, the colour of its label, and the label.
function heatMap(name, caption, title, view, look, key) {
  const {points, metric, across, second} = view;
  const [columns, rows] = [ranked(across), ranked(second)];
  const left = 44 + second.values.reduce((most, each) => Math.max(most, widthOf(each.label)), 0);
  const box = {
    left,
    top: 48,
    width: Math.max(340, 540 - left),
    height: Math.min(340, Math.max(120, 40 * second.values.length))
  };
  const plot = axes(box, columns.scale, across.name, rows.scale, second.name, false);
  const [width, height] = [box.width / across.values.length, box.height / second.values.length];
  const gap = Math.min(width, height) > 8 ? 1 : 0;
  const cell = (point) => {
    const [fill, ink, label] = point.status === "ok" ? look(point) : ["#eeeeee", "#b00020", "\u00d7"];
    const [x, y] = [plot.x(columns.of(point)), plot.y(rows.of(point))];
    return [
      svg("rect", {x: x - width / 2, y: y - height / 2, width: width - gap, height: height - gap, fill},
          svg("title", {}, description(point, metric))),
      height > 13 && 6.3 * label.length < width &&
          text(x, y, label, "middle", {fill: ink, "font-size": 11, "pointer-events": "none"})
    ];
  };
  const best = bestPoints(points);
  const frame = (point) => svg("rect", {
    class: "best",
    x: plot.x(columns.of(point)) - width / 2,
    y: plot.y(rows.of(point)) - height / 2,
    width: width - gap,
    height: height - gap,
    fill: "none",
    stroke: "#000",
    "stroke-width": 2.5
  });
  const notes = [heldText(view), best.length > 0 && "the best is framed"].filter(Boolean).join("; ");
  return figure(name, caption)
      .draw(550, plot.end + 30, text(left, 13, title, "start", {"font-weight": "bold", "font-size": 14}),
            text(left, 33, notes), points.map(cell), best.map(frame), plot.parts, key(left, plot.end + 14));
}

function heatMaps(view) {
  const {points, metric} = view;
  const all =
      points.flatMap((each) => [each[metric.name], each[metric.predicted]]).filter((each) => each > 0);
  const [least, most] =
      all.length ? [all.reduce((a, b) => Math.min(a, b)), all.reduce((a, b) => Math.max(a, b))] : [0, 0];
  const by = (name) => (point) => {
    if (!(point[name] > 0)) return ["#eeeeee", "#222", point[name] === 0 ? "0" : ""];
    const share = Math.log(point[name] / least) / Math.log(most / least) || 0;
    return [shade(share), share > 0.42 ? "#fff" : "#222", brief(point[name])];
  };
  const ramp =
      (x, y) => [Array.from(
                     {length: 40},
                     (_, step) => svg(
                         "rect",
                         {x: x + 110 + 5 * step, y: y - 6, width: 5.5, height: 12, fill: shade(step / 39)})),
                 text(x + 104, y, brief(least), "end"),
                 text(x + 317, y, brief(most)),
  ];
  const byLimit = (point) => [limits[point.limit].colour, "#fff",
                              point[metric.name] === null ? "" : brief(point[metric.name])];
  return html(
      "div", {class: "side-by-side"},
      heatMap("heat-map", "The colours are on a logarithmic scale. A cross is a point without a result.",
              `${metric.label}, simulated`, view, by(metric.name), ramp),
      points.some((each) => each[metric.predicted] > 0) &&
          heatMap("heat-map-predicted", "On the same scale.", `${metric.label}, predicted`, view,
                  by(metric.predicted), ramp),
      heatMap(
          "limits", "The unit that is busy longest.", `${metric.label}, and what limits each point`, view,
          byLimit,
          (x, y) => legendRows(60, y, 480, Object.values(limits).map(({label, colour}) => ({label, colour})))
                        .parts));
}
