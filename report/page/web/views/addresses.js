// Address against time for each traced array, and the working set over the same time.
/* global report, views, html, svg, plot, paged, needsPolicy, expand, byteSize */

const historyWidth = 1100;

/** A plot over the trace's time, with a line at the start of each launch. `draw` adds what lies under those. */
function timePlot(height, label, y, draw) {
  const { workingSets, sliceTime, launches } = report.trace, slices = Math.max(1, workingSets.length);
  const [unit, scale] = sliceTime * slices >= 1e7 ? ['ms', 1e6] : ['µs', 1e3];
  const perSlice = sliceTime ? sliceTime / scale : 100 / slices;
  const x = d3.scaleLinear().domain([0, slices * perSlice]), at = slice => x(slice * perSlice);
  const picture = plot(historyWidth, height, label, { scale: x, format: '~f',
    label: sliceTime ? `${unit} in kernels` : '% of the simulated run' }, y);
  draw((attributes, slice, from, to, title) => picture.append(svg('rect', { ...attributes, x: at(slice),
    width: at(1) - at(0), y: y.scale(to), height: y.scale(from) - y.scale(to) }, svg('title', {}, title))));
  const [bottom, top] = y.scale.range();
  launches.forEach(({ kernel, slice }, index) => {
    const room = at(index + 1 < launches.length ? launches[index + 1].slice : slices) - at(slice);
    picture.append(svg('line', { class: 'launch', x1: at(slice), x2: at(slice), y1: top - 8, y2: bottom },
      svg('title', {}, kernel)));
    if (room > 40) picture.append(svg('text', { x: at(slice) + 3, y: top - 2 }, kernel.slice(0, room / 7)));
  });
  return picture;
}

function historyFigure(array) {
  const { bands } = report.trace, perBand = array.bandBytes / array.elementBytes;
  const elements = Math.ceil(array.bytes / array.elementBytes);
  const [reads, writes] = [array.reads, array.writes].map(map => expand(map ? map.history : []));
  const most = d3.max([...reads, ...writes]), y = d3.scaleLinear().domain([0, elements]);
  const axis = { scale: y, label: 'element', format: '~s', values: y.ticks(4).filter(Number.isInteger) };
  const picture = timePlot(220, `Address against time of ${array.name}`, axis, bar => {
    for (let cell = 0; cell < Math.max(reads.length, writes.length); ++cell) {
      const read = reads[cell] || 0, written = writes[cell] || 0, first = cell % bands * perBand;
      const end = Math.min(first + perBand, elements);
      const opacity = 0.3 + 0.7 * Math.sqrt(Math.max(read, written) / most);
      if (read + written > 0 && first < end)
        bar({ class: !written ? 'read' : read ? 'both' : 'written', opacity },
          Math.floor(cell / bands), first, end,
          `Elements ${first} to ${end - 1}: ${byteSize(read)} read, ${byteSize(written)} written`);
    }
  });
  return html('section', {}, html('h2', {}, array.title), picture, array.requestPeriod > 1 &&
    html('p', { class: 'faint' }, `Ever fewer requests were sampled, at the end one in ${array.requestPeriod}.`));
}

function workingSetFigure() {
  const { workingSets, linePeriod } = report.trace, most = d3.max(workingSets) || 1;
  const [unit, scale] = most >= 2 ** 21 ? ['MiB', 2 ** 20] : ['KiB', 2 ** 10];
  const y = { scale: d3.scaleLinear().domain([0, most / scale]), label: unit, format: '~f' };
  return html('figure', {}, html('h2', {}, 'Working set'),
    timePlot(170, 'Working set', y, bar => workingSets.forEach((bytes, slice) =>
      bytes && bar({ class: 'bar' }, slice, 0, bytes / scale, byteSize(bytes)))),
    html('figcaption', {}, 'The cache lines used in each slice of time',
      linePeriod > 1 && `, estimated from one in ${linePeriod}`, '.'));
}

views.push({
  order: 10,
  id: 'addresses',
  label: 'Addresses',
  isEmpty: !report.trace,
  lack: () => needsPolicy('trace', 'address against time'),
  draw() {
    const { arrays, isMerged } = report.trace, list = html('div');
    const key = (kind, text) => [html('span', { class: `swatch ${kind}` }), text];
    return [workingSetFigure(),
      html('p', { class: 'legend' }, key('read', 'read'), key('written', 'written'), key('both', 'both')),
      html('p', { class: 'faint' }, 'Stronger colour is more bytes. A loop with regular addresses is drawn whole ',
        'at the time when its warp entered it. Pauses between launches are left out. ',
        isMerged && 'This is the first rank.'),
      list, paged(list, arrays, 4, historyFigure)];
  },
});
