// A figure: a drawing that can be saved, and whose marks tell their details by pointer, touch or keyboard.
/* global html, svg, typeface */
/* exported figure */

// A drawing shrinks to this share of its size, and then scrolls.
const leastZoom = 0.9;

// Widens the drawing to what it holds, so that no long name is cut off. It can be measured only in the page.
function fit(drawing, width, height) {
  document.body.append(drawing);
  const box = drawing.getBBox();
  drawing.remove();
  const start = (from) => from < 0 ? Math.floor(from) - 4 : 0;
  const end = (to, least) => to > least ? Math.ceil(to) + 4 : Math.ceil(least);
  const frame = {x: start(box.x), y: start(box.y)};
  frame.width = end(box.x + box.width, width) - frame.x;
  frame.height = end(box.y + box.height, height) - frame.y;
  drawing.prepend(svg("rect", {...frame, fill: "#fff"}));
  drawing.setAttribute("viewBox", Object.values(frame).join(" "));
  for (const side of ["width", "height"]) drawing.setAttribute(side, frame[side]);
  return frame.width;
}

// A mark is an element with a title. A tap picks one, and the arrow keys step through them.
function detailsOf(holder) {
  const line = html("p", {class: "detail", "aria-live": "polite"});
  const marks = () => [...holder.querySelectorAll("title")].map((each) => each.parentNode);
  const pick = (mark) => {
    for (const each of holder.querySelectorAll(".picked")) each.classList.remove("picked");
    line.textContent = mark ? mark.textContent.replace(/\n/g, "; ") : "";
    if (mark) mark.classList.add("picked");
  };
  holder.addEventListener("click", ({clientX, clientY}) => {
    const under = document.elementsFromPoint(clientX, clientY);
    pick(under.find((each) => holder.contains(each) && each.querySelector(":scope > title")));
  });
  holder.addEventListener("keydown", (event) => {
    const all = marks();
    const now = all.findIndex((each) => each.classList.contains("picked"));
    const next = {ArrowRight: now + 1, ArrowLeft: now - 1, Home: 0, End: all.length - 1}[event.key];
    if (next === undefined || !all.length) return;
    event.preventDefault();
    const mark = all[Math.max(0, Math.min(all.length - 1, next))];
    pick(mark);
    mark.scrollIntoView({block: "nearest", inline: "nearest"});
  });
  return line;
}

// `draw` replaces the drawing. It has all its styles in attributes, so a saved one needs nothing else.
function figure(name, caption, kind = "") {
  const holder = html("div", {class: "drawing", tabindex: 0, role: "group", "aria-label": name});
  const save = () => {
    const source = new XMLSerializer().serializeToString(holder.firstChild);
    const address = URL.createObjectURL(new Blob([source], {type: "image/svg+xml"}));
    html("a", {href: address, download: name + ".svg"}).click();
    URL.revokeObjectURL(address);
  };
  const details = detailsOf(holder);
  const element = html("figure", {class: kind, "data-name": name}, holder, details,
                       html("figcaption", {}, html("button", {onclick: save}, "Save SVG"), caption));
  element.draw = (width, height, ...parts) => {
    const drawing =
        svg("svg", {role: "img", "aria-label": name, "font-family": typeface, "font-size": 13, fill: "#222"},
            parts);
    holder.style.setProperty("--least-width", `${leastZoom * fit(drawing, width, height)}px`);
    holder.replaceChildren(drawing);
    details.textContent = "";
    return element;
  };
  return element;
}
