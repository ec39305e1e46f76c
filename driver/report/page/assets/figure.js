// Elements, scales, axes and legends. Text from the data only ever becomes a text node.
/* exported data, limits, html, svg, text, grouped, brief, bytes, percent, linear */
/* exported logarithmic, categories, axes, legend, marker, figure, choice, section */

const data = JSON.parse(document.getElementById("data").textContent);

// Okabe and Ito's colours, and shapes for print in grey.
const limits = {
  compute: {label: "compute", colour: "#009e73", shape: "M0-6 6 0 0 6-6 0Z"},
  srf_bandwidth: {label: "SRF bandwidth", colour: "#cc79a7", shape: "M0-6 6 5H-6Z"},
  memory: {label: "memory", colour: "#0072b2", shape: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"},
  host: {label: "host", colour: "#e69f00", shape: "M-4.5-4.5h9v9h-9Z"},
};

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  for (const child of children.flat(Infinity))
    if (child) element.append(child);
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// XML has no way to write control characters.
function text(x, y, words, anchor = "start", attributes = {}) {
  return svg("text", {x, y, dy: "0.35em", "text-anchor": anchor, ...attributes},
             String(words).replace(/\p{Cc}/gu, " "));
}

function section(title, ...children) {
  return html("section", {}, html("h2", {}, title), children);
}

// Gives the number of the option to `take`.
function choice(label, options, chosen, take) {
  const list = html("select", {onchange: () => take(list.selectedIndex)},
                    options.map((each) => html("option", {}, each)));
  list.selectedIndex = chosen;
  return html("label", {}, label + " ", list);
}

function grouped(number) {
  return Math.round(number).toLocaleString("en-US");
}

function brief(number, digits = 3) {
  const power = Math.min(4, Math.max(0, Math.floor(Math.log10(Math.abs(number)) / 3)));
  return +(number / 1000 ** power).toPrecision(digits) + ["", " k", " M", " G", " T"][power];
}

function bytes(number) {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log2(number) / 10)));
  return +(number / 1024 ** power).toPrecision(4) + [" B", " KiB", " MiB", " GiB"][power];
}

function percent(part, whole) {
  return (whole ? 100 * part / whole : 0).toFixed(1) + "%";
}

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

// The frame of a plot in `box`. Labels that would collide are left out. `x` and `y` take values to pixels.
function axes(box, across, acrossTitle, up, upTitle, hasGrid = true) {
  const bottom = box.top + box.height;
  const x = (value) => box.left + box.width * across.share(value);
  const y = (value) => bottom - box.height * up.share(value);
  const line = (path, stroke) => svg("path", {d: path, stroke, fill: "none"});
  const parts = [];
  const isSlanted =
      !hasGrid && across.ticks.some(([, label]) => 7.5 * label.length > box.width / across.ticks.length);
  let free = -Infinity;
  for (const [value, label] of across.ticks) {
    const half = isSlanted ? 8 : 3.7 * label.length + 3;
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
  const longest = Math.max(0, ...up.ticks.map(([, label]) => label.length));
  const turned = `translate(${Math.max(box.left - 7.2 * longest - 26, box.left - box.margin + 8)} ${
      bottom - box.height / 2})`;
  parts.push(line(`M${box.left} ${box.top}V${bottom}h${box.width}`, "#444"),
             text(box.left + box.width / 2, bottom + (isSlanted ? 62 : 36), acrossTitle, "middle",
                  {"font-size": 14}),
             text(0, 0, upTitle, "middle", {transform: turned + "rotate(-90)", "font-size": 14}));
  return {x, y, parts};
}

function marker(x, y, shape, attributes, ...children) {
  return svg("path", {d: shape, transform: `translate(${x.toFixed(1)} ${y.toFixed(1)})`, ...attributes},
             children);
}

// An entry has a label, a colour, and perhaps a shape or the dashes of a line. They run down, or along.
function legend(x, y, entries, isRow = false) {
  return entries.map(({label, colour, shape = "M-6-6h12v12h-12Z", dashes}) => {
    const parts = [
      dashes ? marker(x + 8, y, "M-10 0h20", {stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes})
             : marker(x + 8, y, shape, {fill: colour}),
      text(x + 24, y, label),
    ];
    if (isRow) x += 44 + 6.8 * label.length;
    else y += 20;
    return parts;
  });
}

// `draw` replaces the drawing. It has all its styles in attributes, so a saved one needs nothing else.
function figure(name, caption, kind = "") {
  const drawing = html("div", {class: "drawing"});
  const save = () => {
    const source = new XMLSerializer().serializeToString(drawing.firstChild);
    const address = URL.createObjectURL(new Blob([source], {type: "image/svg+xml"}));
    html("a", {href: address, download: name + ".svg"}).click();
    URL.revokeObjectURL(address);
  };
  const element = html("figure", {class: kind, "data-name": name}, drawing,
                       html("figcaption", {}, html("button", {onclick: save}, "Save SVG"), caption));
  element.draw = (width, height, ...parts) => {
    drawing.replaceChildren(svg("svg", {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": name,
      "font-family": "Helvetica, Arial, sans-serif",
      "font-size": 13,
      fill: "#222"
    },
                                svg("rect", {width, height, fill: "#fff"}), parts));
    return element;
  };
  return element;
}
