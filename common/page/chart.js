// Draws each canvas from the description in its data-chart attribute.
(() => {
  "use strict";
  // After Okabe and Ito, whose colours stay apart for colour-blind readers.
  const palette = ["#0b5fa5", "#d55e00", "#009e73", "#b8569a", "#e69f00", "#56b4e9", "#6a4c93", "#7a5c2e"];
  const dashes = { dashed: [7, 4], dotted: [2, 3] };
  const colourOf = (series) => (series.colour < 0 ? "#6b7685" : palette[series.colour % palette.length]);
  const shorten = (name) => (name.length > 44 ? `${name.slice(0, 43)}…` : name);
  const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

  function scale(axis) {
    const options = {
      type: axis.logarithmic ? "logarithmic" : "linear",
      min: axis.least,
      max: axis.most,
      title: { display: axis.label !== "", text: axis.label },
      grid: { color: "#e8ecf1" },
      ticks: { format: { useGrouping: "min2" } }, // A year has no comma.
    };
    if (axis.ticks.length > 0) {
      options.afterBuildTicks = (built) => (built.ticks = axis.ticks.map((value) => ({ value })));
      options.ticks = { callback: number };
    }
    return options;
  }

  function lineDatasets(line) {
    const colour = colourOf(line);
    const drawn = {
      label: shorten(line.name),
      data: line.points,
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: line.stroke in dashes ? 1.5 : 2,
      borderDash: dashes[line.stroke],
      showLine: line.stroke !== "points",
      pointRadius: { marked: 4, points: 3 }[line.stroke] ?? 0,
      pointBackgroundColor: line.points.map((point) => (point.hollow ? "#fff" : colour)),
    };
    if (!line.points.some((point) => "low" in point)) return [drawn];
    const edge = (side) => ({
      data: line.points.map((point) => ({ x: point.x, y: point[side] ?? point.y })),
      showLine: true,
      borderWidth: line.points.length > 1 ? 0 : 2,
      borderColor: colour,
      pointStyle: "line",
      pointRadius: line.points.length > 1 ? 0 : 8,
    });
    return [drawn, edge("low"), { ...edge("high"), fill: "-1", backgroundColor: `${colour}26` }];
  }

  function lineChart({ x, y, lines }) {
    const label = ({ dataset, raw }) =>
      `${dataset.label}: ${number(raw.y)}${"low" in raw ? ` (${number(raw.low)} to ${number(raw.high)})` : ""}`;
    const title = ([item]) => item && `${x.label}: ${number(item.raw.x)}`;
    return {
      type: "scatter",
      data: { datasets: lines.flatMap(lineDatasets) },
      options: {
        scales: { x: scale(x), y: scale(y) },
        interaction: { mode: "nearest", intersect: false },
        plugins: { tooltip: { filter: (item) => item.dataset.label, callbacks: { label, title } } },
      },
    };
  }

  function barChart({ groups, y, bars, stacked }) {
    const dataset = (one) => ({
      label: shorten(one.name),
      data: one.values,
      backgroundColor: colourOf(one),
      maxBarThickness: 48,
    });
    return {
      type: "bar",
      data: { labels: groups.map(shorten), datasets: bars.map(dataset) },
      options: { scales: { x: { stacked, grid: { display: false } }, y: { ...scale(y), stacked } } },
    };
  }

  Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: "#46505e", locale: "en" });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.position = "bottom";
  Chart.defaults.plugins.legend.onClick = null;
  Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 18, boxHeight: 3, filter: (item) => item.text });

  const charts = [...document.querySelectorAll("canvas[data-chart]")].map((canvas) => {
    const description = JSON.parse(canvas.dataset.chart);
    return new Chart(canvas, description.lines ? lineChart(description) : barChart(description));
  });
  matchMedia("print").addEventListener("change", () => charts.forEach((chart) => chart.resize()));
})();
