// What the compiler made of the program: the D&C matrices, the schedules and the annotated source.
/* global data, limits, html, svg, text, table, grouped, percent, figure, choice */
/* exported matrixFigures, scheduleFigure, sourceListing */

function omissions(list, what, remedy) {
  return list.omitted > 0 &&
      html("p", {class: "aside"},
           `${grouped(list.omitted)} ${what} are left out, to keep the page small; ${remedy}.`);
}

// A table with its top left corner at `y`. `colourOf` gives the background of a cell. The first row and the
// first column are groups of their own, which can stay in view.
function grid(rows, y, colourOf) {
  const widths = rows[0].map((_, column) => 12 +
                                 7.3 * rows.reduce((most, row) => Math.max(most, row[column].length), 2));
  const cells = rows.map((row, number) => {
    let x = 0;
    return row.map((cell, column) => {
      const fill = colourOf(cell, number, column);
      const left = x;
      x += widths[column];
      return cell !== "." && [
        fill && svg("rect", {x: left, y: y + 20 * number, width: widths[column] - 1, height: 19, fill}),
        text(left + 6, y + 20 * number + 10, cell)
      ];
    });
  });
  const [top, ...rest] = cells;
  return {
    width: widths.reduce((a, b) => a + b),
    height: 20 * rows.length,
    drawing: svg("g", {"font-family": "Menlo, Consolas, monospace", "font-size": 12},
                 rest.map((row) => row.slice(1)), svg("g", {class: "side"}, rest.map((row) => row[0])),
                 svg("g", {class: "top"}, top.slice(1), svg("g", {class: "side"}, top[0])))
  };
}

function matrixFigure(stage, title, caption) {
  const colourOf = (cell, row, column) => {
    if (column === 0 || !/[RW]$/.test(cell)) return "#eeeeee";
    return !cell.includes("W") ? "#b9dcf2" : cell.includes("R") ? "#d9c2e9" : "#f9d49a";
  };
  const list = data.matrices[stage];
  if (!list.items.length) return omissions(list, "matrices", "--emit dc has all");
  let [width, y] = [300, 26];
  const parts = list.items.map(({heading, cells}) => {
    const cellGrid = grid(cells, y + 22, colourOf);
    const label = text(0, y + 10, heading.replace(/^region at (.*\/)?/, ""), "start", {fill: "#555"});
    width = Math.max(width, cellGrid.width, 7 * label.textContent.length);
    y += cellGrid.height + 34;
    return [label, cellGrid.drawing];
  });
  return html("div", {style: "max-width: 100%"},
              figure("dc-matrix-" + stage, caption, "grid")
                  .draw(Math.ceil(width), y,
                        text(0, 12, title, "start", {"font-weight": "bold", "font-size": 14}), parts),
              omissions(list, "matrices", "--emit dc has all"));
}

function matrixFigures() {
  return [
    html("p", {},
         "A row is an array, and a column a nest of loops. " +
             "A cell counts the nest's reads (R) and writes (W) of the array."),
    html("div", {class: "side-by-side"}, matrixFigure("before", "Before", "As the source has it."),
         matrixFigure("after", "After", "With the loops rewritten."),
         matrixFigure("streamed", "As streamed", "Fused nests share a column, and cells count transfers."))
  ];
}

function scheduleFigure() {
  const kernels = data.schedules.items;
  if (!kernels.length)
    return omissions(data.schedules, "kernels", "--emit schedule has all") || html("p", {}, "No kernel ran.");
  const target = figure("schedule",
                        "A row is one VLIW word, and a column a unit or a stream. In a software pipeline, " +
                            "the number before a colon and the colour give the stage.",
                        "grid schedule");
  const holder = target.firstChild;
  let headerRow = 0;
  holder.onscroll = () => {
    holder.style.setProperty("--down", `${Math.max(0, holder.scrollTop - headerRow)}px`);
    holder.style.setProperty("--along", `${holder.scrollLeft}px`);
  };
  const stageColours = ["#bfe6da", "#b9dcf2", "#f9d49a", "#e9c7da", "#e6e6a8", "#d0c8ee"];
  const show = (number) => {
    const {heading, rows} = kernels[number];
    const lines = heading.trimEnd().split("\n");
    headerRow = 18 * lines.length + 10;
    const cellGrid = grid(rows, headerRow, (cell, row, column) => {
      if (row === 0 || column < 2) return row === 0 || rows[row][1] ? "#dddddd" : "#ffffff";
      return /^\d+:/.test(cell) ? stageColours[parseInt(cell) % stageColours.length] : "#eeeeee";
    });
    target.draw(Math.ceil(Math.max(cellGrid.width, ...lines.map((each) => 7.3 * each.length))),
                cellGrid.height + 18 * lines.length + 12,
                lines.map((each, row) => text(7 * each.search(/\S/), 18 * row + 10, each.trim())),
                cellGrid.drawing);
    holder.scrollTo(0, 0);
  };
  show(0);
  const labels = kernels.map(
      ({name, calls, cycles}) =>
          `${name}: ${percent(cycles, data.result.cycles)} of the cycles, in ${grouped(calls)} calls`);
  return [
    html("div", {class: "controls"}, choice("Kernel", labels, 0, show)), target,
    omissions(data.schedules, "kernels", "--emit schedule has all")
  ];
}

function sourceRows({line, text: code = "", busy = [0, 0, 0], regions = [], remarks = []}) {
  const cycles = data.result.cycles;
  const banner = (region) =>
      html("tr", {class: "region"},
           html("td", {colspan: 6},
                `Region to line ${region.last_line}: ${grouped(region.cycles)} cycles (${
                    percent(region.cycles, cycles)}), ` +
                    `limited by ${limits[region.limit].label}` +
                    (region.predicted ? `; predicted ${grouped(region.predicted)}` : "")));
  const heat = (count, unit) => {
    const strength =
        Math.round(150 * Math.sqrt(Math.min(1, count / cycles) || 0)).toString(16).padStart(2, "0");
    return html(
        "td", {style: `background: ${[limits.compute, limits.memory, limits.host][unit].colour}${strength}`},
        count > 0 && grouped(count));
  };
  const isHot = Math.max(...busy) > cycles / 5;
  const remark = ({text: words, notes, warns}) => !notes.length
      ? html("div", {class: warns ? "warning" : ""}, words)
      : html("details", {class: warns ? "warning" : "", ...(isHot || warns ? {open: ""} : {})},
             html("summary", {}, words), html("ul", {}, notes.map((each) => html("li", {}, each))));
  return [
    regions.map(banner),
    html("tr", {}, busy.map(heat), html("td", {class: "number"}, String(line)),
         html("td", {class: "code"}, code), html("td", {class: "words"}, remarks.map(remark)))
  ];
}

function sourceListing() {
  const {files, annotated, others} = data.source;
  const lines = [...annotated.items, ...others.items.map(([file, line, code]) => ({file, line, text: code}))];
  lines.sort((a, b) => a.line - b.line);
  const heading = () =>
      html("tr", {}, ["clusters", "memory", "host", "line"].map((each) => html("th", {}, each)),
           ["source", "remarks"].map((each) => html("th", {class: "words"}, each)));
  const listing = (name, file) => {
    const own = lines.filter((each) => each.file === file);
    return own.length > 0 && [html("h3", {}, name), table({class: "source"}, heading(), own.map(sourceRows))];
  };
  return [
    html("p", {},
         "Beside each line are the cycles for which it kept a unit busy. " +
             "Units work side by side, and the transfers of different lines overlap."),
    files.map(listing),
    omissions({omitted: annotated.omitted + others.omitted}, "lines", "the busiest are kept")
  ];
}
