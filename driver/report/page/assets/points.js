// A sweep's keys and points, and how they compare.
/* global data, grouped, exact */
/* exported keys, allPoints, isGood, description, settingsText, heldText, groupedBy, bestPoints, kneeBeside */

const keys = data.keys.map((key, index) => ({...key, index}));
const allPoints = data.points.map((row) => {
  const point = Object.fromEntries(data.columns.map((name, column) => [name, row[keys.length + column]]));
  point.place = row.slice(0, keys.length);
  point.labels = keys.map((key) => key.values[row[key.index]].label);
  return point;
});

function isGood(point) {
  return point.status === "ok";
}

function settingsText(point, someKeys = keys) {
  return someKeys.map((key) => `${key.name}=${point.labels[key.index]}`).join(", ");
}

// With the exact value of the figure that is shown.
function description(point, metric) {
  const value = metric.name === "cycles" ? null : point[metric.name];
  return [
    settingsText(point), value !== null && `${exact(value)} ${metric.label}`,
    isGood(point) ? `${grouped(point.cycles)} cycles, limited by ${point.limit}` : point.status, point.message
  ].filter(Boolean)
      .join("; ")
      .replace(/\p{Cc}/gu, " ");
}

function heldText({points, held}) {
  return held.length && points.length ? `at ${settingsText(points[0], held)}` : "";
}

// The sets of points that agree in those keys.
function groupedBy(points, someKeys) {
  const groups = new Map();
  for (const point of points) {
    const name = someKeys.map((key) => point.place[key.index]).join();
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(point);
  }
  return [...groups.values()];
}

// The fastest of each set of them that do the same work.
function bestPoints(points) {
  return groupedBy(points.filter(isGood), keys.filter((key) => key.is_work))
      .filter((each) => each.length > 1)
      .map((each) => each.reduce((best, point) => point.seconds < best.seconds ? point : best));
}

// Along a key from the best point: the least value that is nearly as fast, or the greatest if the small
// values are the good ones. Null if all are, or only the last.
function kneeBeside(best, key) {
  const number = (point) => key.values[point.place[key.index]].number;
  if (key.is_work || key.values.some((each) => each.number === null)) return null;
  const line =
      allPoints
          .filter((each) => isGood(each) &&
                      keys.every(({index}) => index === key.index || each.place[index] === best.place[index]))
          .sort((a, b) => number(a) - number(b));
  const near = line.filter((each) => each.seconds <= data.near_best * best.seconds);
  if (line.length < 3 || near.length === line.length) return null;
  const [first, last] = [line[0], line[line.length - 1]];
  const [knee, end] = near.includes(first) && !near.includes(last) ? [near.pop(), first] : [near[0], last];
  return knee === end ? null : knee;
}
