// The timeline and the SRF's occupancy, which zoom together.
/* global data, html, svg, text, widthOf, grouped, bytes, linear, categories, axes, legendRows, figure */
/* exported timeFigures */

const spanColours = ["#d55e00", "#e69f00", "#0072b2", "#56b4e9", "#888888", "#009e73"];
const arrayColours = [
  "#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#ee8833", "#44aa99", "#332288", "#bbbbbb"
];
const timeBox = {
  left: 92,
  width: 1010
};  // The width follows the page's.
const mostSpansDrawn = 4500;

// The bins that make one step of a curve.
function stepFor(from, to) {
  return Math.max(1, Math.round(2 * (to - from) / timeBox.width / data.timeline.bin));
}

// The mean of the bins in each column of pixels, or each bin if they are wider: [start, end, mean].
function columnsOf(bins, from, to) {
  const width = data.timeline.bin;
  const step = stepFor(from, to);
  const columns = [];
  for (let first = Math.floor(from / width / step) * step; first * width < to && first < bins.length;
       first += step) {
    const some = bins.slice(first, first + step);
    columns.push([
      Math.max(from, first * width), Math.min(to, (first + step) * width),
      some.reduce((a, b) => a + b) / some.length
    ]);
  }
  return columns;
}

// Each series lies on top of those before it.
function stacked(series, from, to, x, y) {
  const tops = [];
  return series
      .map(({bins, colour}) => {
        const steps = columnsOf(bins, from, to).map(([start, end, mean], column) => {
          tops[column] = (tops[column] || 0) + mean;
          return `H${x(start).toFixed(1)}V${y(tops[column]).toFixed(1)}H${x(end).toFixed(1)}`;
        });
        return svg("path", {d: `M${x(from)} ${y(0)}${steps.join("")}V${y(0)}Z`, fill: colour});
      })
      .reverse();
}

// The stretches that are in view, with their spans; those that touch are joined.
function detailIn(from, to) {
  const parts = [];
  for (const stretch of data.timeline.stretches.items) {
    if (stretch.end <= from || stretch.start >= to) continue;
    if (!parts.length || parts[parts.length - 1].end !== stretch.start)
      parts.push({start: stretch.start, spans: new Map()});
    const part = parts[parts.length - 1];
    part.end = stretch.end;
    for (const [track, kind, offset, cycles, words, label] of stretch.spans) {
      const start = stretch.start + offset;
      if (start >= to || start + cycles <= from) continue;
      part.spans.set(`${track} ${kind} ${start}`,
                     {track, kind, start, cycles, words, label: stretch.labels[label]});
    }
  }
  return parts;
}

// What lies between the parts, as pairs of cycles.
function gapsBetween(parts, from, to) {
  const ends = [from, ...parts.map((each) => each.end)];
  return ends.map((start, index) => [start, index < parts.length ? parts[index].start : to])
      .filter(([start, end]) => start < end);
}

function drawSpan({track, kind, start, cycles, words, label: [name, place]}, left, width, floor) {
  const facts =
      [name, place, words && `${grouped(words)} words`, `${grouped(cycles)} cycles from ${grouped(start)}`];
  return width > 0 && [
    svg("rect", {
      x: left,
      y: floor(track) - 30,
      width: width > 4 ? width - 1 : width,
      height: 30,
      fill: spanColours[kind]
    },
        svg("title", {}, facts.filter(Boolean).join("\n").replace(/(?!\n)\p{Cc}/gu, " "))),
    width > 20 && width > widthOf(name, 11) + 6 &&
        text(left + 3, floor(track) - 15, name, "start",
             {fill: "#fff", "font-size": 11, "pointer-events": "none"})
  ];
}

function drawTimeline(target, from, to) {
  const {tracks, kinds, loads, bin} = data.timeline;
  const key = legendRows(timeBox.left, 10, timeBox.width,
                         kinds.map((label, kind) => ({label, colour: spanColours[kind]})));
  const [top, height] = [key.end + 26, 38 * tracks.length];
  const plot = axes({...timeBox, top, height}, linear(from, to), "cycle", categories([...tracks].reverse()),
                    "", false);
  const floor = (track) => top + 38 * track + 34;
  const x = (cycle) => plot.x(Math.min(to, Math.max(from, cycle)));
  const overview = tracks.map(
      (_, track) => stacked(loads.filter((each) => each.track === track)
                                .map((each) => ({bins: each.percent, colour: spanColours[each.kind]})),
                            from, to, x, (share) => floor(track) - 0.3 * Math.min(share, 100)));

  const kept = detailIn(from, to);
  const shown = kept.reduce((count, part) => count + part.spans.size, 0) <= mostSpansDrawn ? kept : [];
  const band = (part, y, tall, fill) =>
      svg("rect", {x: x(part.start), y, width: Math.max(1, x(part.end) - x(part.start)), height: tall, fill});
  const bars = (part) => [...part.spans.values()].sort((a, b) => a.start - b.start).map((span) => {
    const left = x(Math.max(span.start, part.start));
    return drawSpan(span, left, x(Math.min(span.start + span.cycles, part.end)) - left, floor);
  });
  const hasMeans = gapsBetween(shown, from, to).some(([start, end]) => x(end) - x(start) >= 1);
  target.draw(timeBox.left + timeBox.width + 18, plot.end, svg("g", hasMeans ? {opacity: 0.6} : {}, overview),
              shown.map((part) => [band(part, top, height, "#fff"), bars(part)]),
              !isAllInDetail() && kept.map((part) => band(part, top - 5, 4, "#222")), plot.parts, key.parts,
              hasMeans &&
                  text(timeBox.left, top - 16,
                       `Pale: means over ${grouped(stepFor(from, to) * bin)} cycles, not instructions`,
                       "start", {"font-weight": "bold"}));
}

function isAllInDetail() {
  const {items, omitted} = data.timeline.stretches;
  return !omitted && items.every((each, index) => index === 0 || items[index - 1].end === each.start);
}

function drawOccupancy(target, from, to) {
  const size = data.result.machine.srf.size;
  const quarters = {
    share: (value) => value / size,
    ticks: [0, 1, 2, 3, 4].map((each) => [each * size / 4, bytes(each * size / 4)])
  };
  const series =
      data.srf.map(({name, bytes: bins}, index) => ({label: name, bins, colour: arrayColours[index]}));
  const key = legendRows(timeBox.left, 12, timeBox.width, series);
  const box = {...timeBox, top: key.end + 10, height: 190};
  const plot = axes(box, linear(from, to), "cycle", quarters, "live data in the SRF");
  const columns = series.map((each) => columnsOf(each.bins, from, to));
  const reading = ([start, end], column) => {
    const means = columns.map((each) => each[column][2]);
    const facts = [
      `cycles ${grouped(start)} to ${grouped(end)}: ${grouped(means.reduce((a, b) => a + b))} bytes`,
      ...series.map(({label}, index) => means[index] >= 0.5 && `${label}: ${grouped(means[index])}`)
    ];
    return svg("rect", {
      x: plot.x(start),
      y: box.top,
      width: plot.x(end) - plot.x(start),
      height: box.height,
      "fill-opacity": 0
    },
               svg("title", {}, facts.filter(Boolean).join("\n")));
  };
  target.draw(timeBox.left + timeBox.width + 18, plot.end, plot.parts,
              stacked(series, from, to, plot.x, plot.y), key.parts, (columns[0] || []).map(reading));
}

function timeFigures() {
  const cycles = Math.max(1, data.result.cycles);
  const timeline = figure(
      "timeline",
      "From afar, the height of a colour is its share of the time. Closer in, each bar is one instruction." +
          (isAllInDetail()
               ? ""
               : " Of this long run, only the stretches under the black marks have bars; --trace has all."),
      "zoomable");
  const occupancy = figure("srf-occupancy",
                           "A word is live from when it is written until it is last read. " +
                               `The axis ends at the SRF's size, and each step is a mean over ${
                                   grouped(data.timeline.bin)} cycles or more.`,
                           "zoomable");
  let from = 0;
  let to = cycles;
  const show = (start, end) => {
    const span = Math.min(cycles, Math.max(20, end - start));
    from = Math.max(0, Math.min(cycles - span, start));
    to = from + span;
    timeBox.width = Math.max(300, document.querySelector("main").clientWidth - timeBox.left - 18);
    drawTimeline(timeline, from, to);
    drawOccupancy(occupancy, from, to);
  };
  const zoom = (factor, centre = (from + to) / 2) =>
      show(centre - factor * (centre - from), centre + factor * (to - centre));
  const pan = (share) => show(from + share * (to - from), to + share * (to - from));
  const nextDetail = () => {
    const {items} = data.timeline.stretches;
    const next = items.find((each) => each.start > from + 1) || items[0];
    show(next.start, next.end);
  };

  for (const drawing of [timeline.firstChild, occupancy.firstChild]) {
    const pixel = ({clientX, clientY}) =>
        new DOMPoint(clientX, clientY).matrixTransform(drawing.firstChild.getScreenCTM().inverse()).x;
    const cycleAt = (x) => from + (to - from) * (x - timeBox.left) / timeBox.width;
    drawing.onpointerdown = (down) => {
      const start = pixel(down);
      const veil = drawing.firstChild.appendChild(svg("rect", {height: "100%", fill: "#0003"}));
      drawing.setPointerCapture(down.pointerId);
      drawing.onpointermove = (move) => {
        veil.setAttribute("x", Math.min(start, pixel(move)));
        veil.setAttribute("width", Math.abs(pixel(move) - start));
      };
      drawing.onpointerup = drawing.onpointercancel = (up) => {
        drawing.onpointermove = drawing.onpointerup = drawing.onpointercancel = null;
        veil.remove();
        const ends = [start, pixel(up)].map(cycleAt).sort((a, b) => a - b);
        if (up.type === "pointerup" && Math.abs(pixel(up) - start) > 3) show(...ends);
      };
    };
    drawing.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoom(event.deltaY > 0 ? 1.4 : 1 / 1.4, cycleAt(pixel(event)));
    }, {passive: false});
  }
  show(0, cycles);
  window.addEventListener("resize", () => show(from, to));
  const actions = {
    "Zoom in": () => zoom(1 / 3),
    "Zoom out": () => zoom(3),
    "Earlier": () => pan(-0.5),
    "Later": () => pan(0.5),
    "Next close-up": nextDetail,
    "Whole run": () => show(0, cycles)
  };
  return [
    html(
        "div", {class: "controls"},
        Object.entries(actions).map(([label, onclick]) => html("button", {onclick}, label)),
        html(
            "span", {class: "aside"},
            "Drag across a stretch to zoom to it, or turn the wheel with Ctrl. A tap, or the arrow keys, give a bar's details.")),
    timeline, occupancy
  ];
}
