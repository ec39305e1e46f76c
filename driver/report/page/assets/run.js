// The page of one run.
/* global data, html, section, breakdownFigure, rooflineFigure, trafficFigure, costFigure */
/* global verdictBox, loopTable, timeFigures, matrixFigures, scheduleFigure, sourceListing */

document.title = data.headline[0];
document.querySelector("main").append(
    html("div", {}, html("h1", {}, data.headline[0]),
         data.headline.slice(1).map((each) => html("p", {class: "lead"}, each)), verdictBox(),
         section("The costliest loops", loopTable()), section("Where the cycles went", breakdownFigure()),
         section("Over time", timeFigures()),
         section("Against the machine's limits",
                 html("div", {class: "side-by-side"}, rooflineFigure(), trafficFigure())),
         section("Area and energy", costFigure()), section("Source", sourceListing()),
         Object.values(data.matrices).some((each) => each.items.length + each.omitted > 0) &&
             section("D&C matrices", matrixFigures()),
         section("Kernel schedules", scheduleFigure())));
