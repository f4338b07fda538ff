// Looks at the report in each frame as a reader would, and writes what it finds as JSON.

function overlap(a, b) {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
}

// Charts are laid out for the widths of Helvetica, so without it or a twin their text proves nothing.
function hasHelveticaWidths() {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = "100px Helvetica, Arial, 'Liberation Sans', sans-serif";
  return Math.abs(pen.measureText("0000000000").width - 556) < 6;
}

function faultsOfChart(chart) {
  const [frame, name] = [chart.getBoundingClientRect(), chart.querySelector("title").textContent];
  const texts = [...chart.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
  const faults = frame.width < 300 ? [`${name} is ${frame.width} pixels wide`] : [];
  if (!hasHelveticaWidths()) return faults;
  texts.forEach(([text, box], index) => {
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) {
      faults.push(`${name}: ${text} is cut off`);
    }
    faults.push(...texts.slice(0, index).filter(other => overlap(box, other[1])).map(other => `${name}: ${text} lies on ${other[0]}`));
  });
  return faults;
}

function inspect({ contentDocument: page }) {
  page.querySelectorAll("details").forEach(part => (part.open = true));
  const charts = [...page.querySelectorAll("figure > svg")];
  const faults = charts.flatMap(faultsOfChart);
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) faults.push("the page scrolls sideways");
  faults.push(...[...page.querySelectorAll("script, link, [src]")].map(element => `there is a ${element.tagName}`));
  return { title: page.title, text: page.querySelector("table").innerText, charts: charts.length, faults };
}

addEventListener("load", () => {
  const findings = JSON.stringify([...document.querySelectorAll("iframe")].map(inspect));
  const plain = findings.replace(/[^ -~]|[<>&]/g, character => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0"));
  document.body.replaceChildren(Object.assign(document.createElement("pre"), { textContent: plain }));
});
