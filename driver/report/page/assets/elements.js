// The page's data, its elements and its numbers. Text from the data only ever becomes a text node.
/* exported data, limits, html, svg, text, widthOf, section, choice, table */
/* exported typeface, grouped, brief, exact, bytes, percent */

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

const typeface = "Helvetica, Arial, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(words, size = 13) {
  ruler.font = `${size}px ${typeface}`;
  return ruler.measureText(words).width;
}

// It scrolls in its own box if the page is too narrow.
function table(attributes, ...rows) {
  return html("div", {class: "scrolls", tabindex: 0}, html("table", attributes, rows));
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

function exact(number) {
  return number.toLocaleString("en-US", {maximumSignificantDigits: Number.isInteger(number) ? 21 : 7});
}

function bytes(number) {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log2(number) / 10)));
  return +(number / 1024 ** power).toPrecision(4) + [" B", " KiB", " MiB", " GiB"][power];
}

function percent(part, whole) {
  return (whole ? 100 * part / whole : 0).toFixed(1) + "%";
}
