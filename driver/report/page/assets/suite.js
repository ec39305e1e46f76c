// A suite's figure: each program's time over its best, their geometric mean, and the knee.
/* global html, svg, text, choice, exact, scaleOfKey, linear, logarithmic, axes, legend, marker, figure */
/* global keys, allPoints, settingsText, heldText, groupedBy, curveColours, curveThrough, rings, ring */
/* exported suiteFigure */

function drawSuite(target, knee, across) {
  const workKeys = keys.filter((key) => key.is_work);
  const held = keys.filter((key) => !key.is_work && key !== across);
  const points = allPoints.filter((each) => each.normalised !== null &&
                                      held.every(({index}) => each.place[index] === knee.place[index]));
  const most = points.reduce((value, each) => Math.max(value, each.normalised), 1.1);
  const scale = scaleOfKey(across);
  const plot = axes({left: 80, top: 34, width: 760, height: 360}, scale, across.name,
                    most > 3 ? logarithmic(0.9, 1.1 * most) : linear(0.95, 1.04 * most),
                    "time, over the program's best", scale.isNumeric === true);
  const at = (point, name) => [plot.x(point.place[across.index]), plot.y(point[name])];
  const draw =
      ({label, colour, dashes, own, name},
       width) => [curveThrough(own.map((each) => at(each, name)), scale,
                               {stroke: colour, "stroke-width": width, "stroke-dasharray": dashes}),
                  own.map((each) => marker(
                              ...at(each, name), "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", {fill: colour},
                              svg("title", {},
                                  `${label}, ${settingsText(each, [across])}: ${exact(each[name])}`)))];
  const colours = curveColours.slice(1);
  const programs =
      groupedBy(points, workKeys).map((own, number) => ({
                                        label: workKeys.map((key) => own[0].labels[key.index]).join(" "),
                                        colour: colours[number % colours.length],
                                        dashes:
                                            ["none", "6 3", "2 3"][Math.floor(number / colours.length) % 3],
                                        own,
                                        name: "normalised"
                                      }));
  const designs =
      groupedBy(points.filter((each) => each.geometric_mean !== null), [across]).map(([first]) => first);
  const mean =
      {label: "geometric mean", colour: "#000", dashes: "none", own: designs, name: "geometric_mean"};
  const best = designs.reduce((least, each) => each.geometric_mean < least.geometric_mean ? each : least);
  target.draw(1120, plot.end, text(80, 12, heldText({points, held})), plot.parts,
              programs.map((each) => draw(each, 1.3)), draw(mean, 3.5), ring("best", ...at(best, mean.name)),
              ring("knee", ...at(knee, mean.name)),
              legend(866, 44, [mean, rings.best, rings.knee, ...programs]));
}

// Null if the sweep is not of several programs on several designs.
function suiteFigure() {
  const knee = allPoints.find((each) => each.knee === "true");
  const designKeys = keys.filter((key) => !key.is_work && key.values.length > 1)
                         .sort((a, b) => b.values.length - a.values.length);
  if (!knee || !designKeys.length) return null;
  const target = figure("suite", "The knee is the smallest chip whose mean is within 5% of the best.");
  const show = (number) => drawSuite(target, knee, designKeys[number]);
  show(0);
  return [
    designKeys.length > 1 &&
        html("div", {class: "controls"}, choice("Along", designKeys.map((key) => key.name), 0, show)),
    target
  ];
}
