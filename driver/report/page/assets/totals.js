// The figures of a run's totals: where the cycles went, the roofline, the traffic and the cost.
/* global data, svg, text, grouped, brief, percent, linear */
/* global logarithmic, categories, axes, legendRows, marker, figure */
/* exported breakdownFigure, rooflineFigure, trafficFigure, costFigure */

function bar(plot, row, from, to, colour, label) {
  return [
    svg("rect",
        {x: plot.x(from), y: plot.y(row) - 10, width: plot.x(to) - plot.x(from), height: 20, fill: colour}),
    text(plot.x(to) + 6, plot.y(row), label)
  ];
}

function breakdownFigure() {
  const {breakdown, busy, cycles} = data.result;
  const colours = ["#009e73", "#8fd3bd", "#cc79a7", "#888888", "#0072b2", "#e69f00", "#d55e00"];
  const panel = (box, title, rows) => {
    rows.reverse();
    const plot = axes(box, linear(0, 100, (each) => each + "%"), title,
                      categories(rows.map(([label]) => label)), "", false);
    return [
      plot.parts,
      rows.map(([, count, colour, label], row) =>
                   bar(plot, row, 0, 100 * count / Math.max(1, cycles), colour, label))
    ];
  };
  const causes = Object.values(breakdown).map(
      (count,
       cause) => [data.causes[cause], count, colours[cause], `${percent(count, cycles)}, ${grouped(count)}`]);
  const units = [
    ["clusters", busy.clusters, colours[0]], ["memory", busy.memory, colours[4]],
    ["host", busy.host, colours[5]]
  ];
  return figure("cycle-breakdown",
                "Each cycle counts under the first cause that applies. " +
                    "The unit that is busy longest is the limit.")
      .draw(1120, 240,
            panel({left: 185, top: 6, width: 390, height: 182}, "share of the cycles, by cause", causes),
            panel({left: 800, top: 6, width: 260, height: 182}, "share of the cycles in which a unit is busy",
                  units.map((each) => [...each, percent(each[1], cycles)])));
}

function rooflineFigure() {
  const {flops, words, gflops, machine} = data.result;
  const result = figure("roofline",
                        "A mark is the whole run, at its operations for each word of that level. " +
                            "It cannot lie above the line of its colour.");
  if (!gflops || !words.memory) {
    return result.draw(550, 60,
                       text(10, 30,
                            gflops ? "Nothing is streamed, so there is no roofline."
                                   : "There are no floating-point operations, so there is no roofline."));
  }
  const giga = machine.clock_mhz / 1e3;
  const peak = data.peaks.flops * giga;
  const levels = [
    {
      key: "memory",
      label: data.peaks.generators < data.peaks.dram ? "address generators" : "DRAM",
      colour: "#0072b2"
    },
    {key: "srf", label: "SRF's port", colour: "#cc79a7"}
  ].map((each) => ({...each, intensity: flops.source / words[each.key], slope: data.peaks[each.key] * giga}));
  const landmarks = levels.flatMap((each) => [each.intensity, peak / each.slope]);
  const [left, right] = [Math.min(...landmarks) / 4, Math.max(...landmarks) * 4];
  const floor = Math.min(gflops, peak / 10) / 2;
  const plot = axes({left: 66, top: 10, width: 470, height: 270}, logarithmic(left, right),
                    "floating-point operations for each word moved", logarithmic(floor, 2 * peak), "GFLOPS");
  const roof = ({slope, colour}) => {
    const start = Math.max(left, floor / slope);
    return svg("path", {
      d: `M${plot.x(start)} ${plot.y(start * slope)}L${plot.x(peak / slope)} ${plot.y(peak)}`,
      stroke: colour,
      "stroke-width": 2
    });
  };
  const mark = ({
    intensity,
    colour
  }) => [marker(plot.x(intensity), plot.y(gflops), "M0-7 7 0 0 7-7 0Z", {fill: colour}),
         text(plot.x(intensity), plot.y(gflops) + 16, brief(intensity, 2), "middle", {fill: colour})];
  const corner = plot.x(peak / Math.max(...levels.map((each) => each.slope)));
  const rate = (each) => `${each.label}, ${brief(each.slope * machine.word_bits / 8)} GB/s`;
  return result.draw(
      550, 350, plot.parts, levels.map(roof),
      svg("path", {d: `M${corner} ${plot.y(peak)}H${plot.x(right)}`, stroke: "#009e73", "stroke-width": 2}),
      text(plot.x(right), plot.y(peak) - 11, `peak, ${brief(peak)} GFLOPS`, "end", {fill: "#007a59"}),
      levels.map(mark),
      legendRows(66, 340, 470,
                 levels.map((each) => ({label: rate(each), colour: each.colour, dashes: "none"})))
          .parts);
}

function trafficFigure() {
  const {words, cycles, seconds, machine} = data.result;
  const rows = [
    [
      "memory", words.memory, "#0072b2",
      [["DRAM's", data.peaks.dram, data.dram_words], ["generators'", data.peaks.generators]]
    ],
    ["SRF", words.srf, "#cc79a7", [["port's", data.peaks.srf]]], ["LRF", words.lrf, "#009e73", []]
  ];
  const most = Math.max(1, ...rows.map((each) => each[1]));
  const plot = axes({left: 70, top: 10, width: 330, height: 270}, linear(0, most), "words moved",
                    categories(rows.map(([label]) => label)), "", false);
  const level = ([, count, colour, peaks], row) => {
    const rate = seconds ? count * machine.word_bits / 8 / seconds / 1e9 : 0;
    return [
      bar(plot, row, 0, count, colour, `${brief(count)} words`),
      text(76, plot.y(row) + 22,
           `${brief(rate)} GB/s` +
               peaks
                   .map(([whose, peak, own = count]) =>
                            `, ${percent(own, peak * cycles)} of the ${whose} peak`)
                   .join(""),
           "start", {fill: "#555"})
    ];
  };
  return figure("traffic", "The local registers (LRF) should carry the most, and memory the least.")
      .draw(550, 350, plot.parts, rows.map(level));
}

function costFigure() {
  const {area, energy, area_parts: areas, energy_parts: energies, watts, machine} = data.result;
  const panel = (box, title, parts, suffix, total, colour, amount) => {
    const rows = data.parts.filter(([key]) => key + suffix in parts).reverse();
    const plot = axes(box, linear(0, 100, (each) => each + "%"), title,
                      categories(rows.map(([, label]) => label)), "", false);
    const share = ([key], row) => {
      const own = parts[key + suffix];
      return bar(plot, row, 0, total ? 100 * own / total : 0, colour,
                 `${percent(own, total)}, ${amount(own)}`);
    };
    return [plot.parts, rows.map(share)];
  };
  const mm2 = (each) => `${Number(each.toPrecision(3))} mm²`;
  const joules = (each) => {
    const [scale, unit] = each >= 1 ? [1, "J"] : each >= 1e-3 ? [1e3, "mJ"] : [1e6, "µJ"];
    return `${Number((each * scale).toPrecision(3))} ${unit}`;
  };
  return figure("area-and-energy",
                `Estimates for ${
                    machine.technology.node_nm} nm, without the host. They are better for comparing ` +
                    `designs than as absolute values. The SRF's array takes ${
                        data.result.srf_access_ns.toFixed(2)} ns for an access.`)
      .draw(1120, 370,
            panel({left: 185, top: 6, width: 290, height: 312}, `share of the chip's ${mm2(area.total_mm2)}`,
                  areas, "_mm2", area.total_mm2, "#0072b2", mm2),
            panel({left: 745, top: 6, width: 290, height: 312},
                  `share of ${joules(energy.total_joules)}, at ${watts.toFixed(2)} W`, energies, "_joules",
                  energy.total_joules, "#d55e00", joules));
}
