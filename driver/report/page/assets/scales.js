// Scales, axes and legends.
/* global svg, text, widthOf, brief */
/* exported linear, logarithmic, categories, scaleOfKey, scaleOfValues, axes, marker, legend, legendRows */

// A scale takes a value to a share of its axis, and has ticks: pairs of a value and a label.

function linear(low, high, label = null) {
  const span = high - low || 1;
  const decade = 10 ** Math.floor(Math.log10(span / 8));
  const step = decade * [1, 2, 5, 10].find((each) => span / (each * decade) <= 8);
  const digits = Math.max(3, Math.ceil(Math.log10(Math.abs(high) / step + 1)) + 1);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; ++count) {
    ticks.push([count * step, label ? label(count * step) : brief(count * step, digits)]);
  }
  return {share: (value) => (value - low) / span, ticks};
}

function logarithmic(low, high) {
  const steps = high / low > 1e3 ? [1] : high / low > 4 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; ++power) {
    for (const value of steps.map((each) => each * 10 ** power)) {
      if (value >= low && value <= high) ticks.push([value, brief(value)]);
    }
  }
  return {share: (value) => Math.log(value / low) / Math.log(high / low), ticks};
}

function categories(labels) {
  return {share: (index) => (index + 0.5) / labels.length, ticks: labels.map((each, index) => [index, each])};
}

// Takes the number of a swept key's value to its place. Values that span a wide range get a logarithmic axis.
function scaleOfKey(key) {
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

// One that holds those of the values that are positive, from 0 unless they span a wide range.
function scaleOfValues(values) {
  const sorted = values.filter((each) => each > 0).sort((a, b) => a - b);
  const [least, most] = sorted.length ? [sorted[0], sorted[sorted.length - 1]] : [1, 1];
  return most / least > 12 ? logarithmic(least / 1.3, most * 1.3) : linear(0, 1.08 * most);
}

// The frame of a plot in `box`. Labels that would collide are left out. `x` and `y` take values to pixels,
// and `end` is the first free row of them below.
function axes(box, across, acrossTitle, up, upTitle, hasGrid = true) {
  const bottom = box.top + box.height;
  const x = (value) => box.left + box.width * across.share(value);
  const y = (value) => bottom - box.height * up.share(value);
  const line = (path, stroke) => svg("path", {d: path, stroke, fill: "none"});
  const widest = (scale) => scale.ticks.reduce((most, [, label]) => Math.max(most, widthOf(label)), 0);
  const parts = [];
  const isSlanted = !hasGrid && widest(across) + 6 > box.width / across.ticks.length;
  let free = -Infinity;
  for (const [value, label] of across.ticks) {
    const half = isSlanted ? 14 : widthOf(label) / 2 + 3;
    if (x(value) - half < free) continue;
    free = x(value) + half;
    parts.push(line(`M${x(value)} ${bottom}v4`, "#444"),
               isSlanted ? text(0, 0, label, "end",
                                {transform: `translate(${x(value) + 3} ${bottom + 11})rotate(-30)`})
                         : text(x(value), bottom + 14, label, "middle"));
  }
  let last = Infinity;
  for (const [value, label] of up.ticks) {
    if (Math.abs(y(value) - last) < 14) continue;
    last = y(value);
    parts.push(hasGrid && line(`M${box.left} ${last}h${box.width}`, "#e6e6e6"),
               text(box.left - 6, last, label, "end"));
  }
  const titleRow = bottom + (isSlanted ? 30 + widest(across) / 2 : 36);
  const turned = `translate(${box.left - widest(up) - 22} ${bottom - box.height / 2})rotate(-90)`;
  parts.push(line(`M${box.left} ${box.top}V${bottom}h${box.width}`, "#444"),
             text(box.left + box.width / 2, titleRow, acrossTitle, "middle", {"font-size": 14}),
             upTitle && text(0, 0, upTitle, "middle", {transform: turned, "font-size": 14}));
  return {x, y, parts, end: titleRow + 12};
}

function marker(x, y, shape, attributes, ...children) {
  return svg("path", {d: shape, transform: `translate(${x.toFixed(1)} ${y.toFixed(1)})`, ...attributes},
             children);
}

// An entry has a label and a colour, and perhaps a shape, an `outline` or the dashes of a line.
function legendEntry(x, y, {label, colour, shape = "M-6-6h12v12h-12Z", outline, dashes}) {
  const look = dashes ? {stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes}
      : outline       ? {stroke: colour, "stroke-width": 1.5, fill: "none"}
                      : {fill: colour};
  return [marker(x + 8, y, dashes ? "M-10 0h20" : outline || shape, look), text(x + 24, y, label)];
}

// The entries run down.
function legend(x, y, entries) {
  return entries.map((each, row) => legendEntry(x, y + 22 * row, each));
}

// The entries run along, in rows of that width. `end` is the first free row of pixels below.
function legendRows(left, top, width, entries) {
  let [x, y] = [left, top];
  const parts = entries.map((each) => {
    const own = 24 + widthOf(each.label);
    if (x > left && x + own > left + width) [x, y] = [left, y + 20];
    x += own + 20;
    return legendEntry(x - own - 20, y, each);
  });
  return {parts, end: y + 12};
}
